"""Turn messages into the lines that a summary chooses among: whole sentences or clauses, and tool gists."""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxviz.chat import Message, Role, ToolCall, excerpt
from ctxviz.text.own_words import own_words
from ctxviz.text.sections import split
from ctxviz.text.words import sentences
from ctxviz.text.worth import PERSONAL, Worth, is_pleasantry, weigh

LINE_LENGTH = 200  # A sentence of more characters is taken clause by clause.
GIST_LENGTH = 100

_BULLET = re.compile(r"(?:[-*•>]+|#{1,6}|\d{1,2}[.)])\s+")
_CLAUSE_END = re.compile(r"(?<=[,;])\s+|(?<=[，；])")
_JSON_MARKS = re.compile(r'\\?"|[{}\[\]]')
_OUTCOME = re.compile(
    r"(?i)error|exception|\b(?:fail(?:s|ed|ure)?|fatal|denied|refused|not found|timed out|warning|passed"
    r"|succe(?:ss|eded)|total|must|never|do not)\b|错误|失败|成功"
)


@dataclass(frozen=True, slots=True)
class Line:
    source: int  # the message's index, or -1 in a summary that a person or a model wrote
    role: Role
    text: str
    tool: str = ""
    pasted: bool = False  # from a document that the user pasted, not from their own words
    gap: str = " "  # in a written summary, the white space before it


def lines_of(crossed: Sequence[tuple[int, Message]]) -> Iterator[Line]:
    calls: dict[str, ToolCall] = {}
    answered = {message.call_id for _, message in crossed if message.role == "tool"}
    for index, message in crossed:
        if message.role == "tool":
            call = calls.get(message.call_id) or ToolCall("", message.name, "")
            yield from (Line(index, "tool", text, call.name) for text in _gist(call, message.text))
            continue
        own = set(sentences(own_words(message.text))) if message.role == "user" else None
        for sentence in sentences(message.text):
            pasted = own is not None and sentence not in own
            yield from (Line(index, message.role, text, pasted=pasted) for text in clauses(sentence))
        for call in message.calls:
            calls[call.id] = call
            if call.id not in answered:
                yield Line(index, "tool", f"{_arguments(call)} called".strip(), call.name)


def clauses(sentence: str) -> list[str]:
    """What a summary may quote of a sentence: all but the pleasantries at its ends, in parts if long."""
    if bullet := _BULLET.match(sentence):
        sentence = sentence[bullet.end() :]
    sentence = " ".join(sentence.split())
    if len(sentence) > LINE_LENGTH:
        return split(sentence, LINE_LENGTH)
    edges = [0, *(edge.end() for edge in _CLAUSE_END.finditer(sentence)), len(sentence)]
    while len(edges) > 2 and is_pleasantry(sentence[edges[0] : edges[1]]):
        del edges[0]
    while len(edges) > 2 and is_pleasantry(sentence[edges[-2] : edges[-1]]):
        del edges[-1]
    return [sentence[edges[0] : edges[-1]].rstrip(" ,;，；") or sentence]


def _gist(call: ToolCall, result: str) -> list[str]:
    """What was asked and how the result opens, then up to two later parts that tell an outcome or a rule."""
    if result.lstrip().startswith(("{", "[")):
        result = _unmarked(result)
    pieces = (" ".join(part.split()) for line in sentences(result) for part in split(line, GIST_LENGTH))
    parts = [part for part in dict.fromkeys(pieces) if any(map(str.isalnum, part))] or ["no output"]
    opening, rest = parts[0], 1
    while rest < len(parts) and len(opening) + len(parts[rest]) < GIST_LENGTH:
        opening += ("; " if opening[-1].isalnum() else " ") + parts[rest]
        rest += 1
    outcomes = [part for part in parts[rest:] if _OUTCOME.search(part)]
    best = sorted(outcomes, key=lambda part: weigh(part).lasting)[-2:]
    return [f"{_arguments(call)} {opening}".strip(), *(part for part in outcomes if part in best)]


def _unmarked(json: str) -> str:
    """JSON as plain "key: value, key: value", which is shorter and reads more easily."""
    spaced = json.replace('":', '": ').replace(',"', ', "').replace("\\n", " ")
    return " ".join(_JSON_MARKS.sub("", spaced).split())


def _arguments(call: ToolCall) -> str:
    shown = excerpt(_unmarked(call.arguments[:400]), 60)
    return f"({shown})" if shown else ""


SHORT_CORRECTION = 3  # terms, as in "Sorry, I meant pecans"

_REFERS_BACK = re.compile(r"(?:It|Its|They|That|This|These|Those|Both|Each|He|She)\b")


def needs(lines: Sequence[Line], worths: Sequence[Worth]) -> dict[int, list[int]]:
    """For each line, those that must be kept with it: what corrects it, and what it refers back to."""
    needed = defaultdict(list)
    for earlier, later in _corrections(lines, worths):
        needed[earlier].append(later)
    first = 0
    for n, line in enumerate(lines):
        if line.source != lines[first].source:
            first = n
        elif n > first and line.role == "tool":
            needed[n].append(first)
        elif n > first and line.role == "assistant" and _REFERS_BACK.match(line.text):
            needed[n].append(n - 1)
    return needed


def _corrections(lines: Sequence[Line], worths: Sequence[Worth]) -> Iterator[tuple[int, int]]:
    """Pairs of a line and a later one of the user's that may correct it."""
    latest: dict[object, int] = {}  # the newest line with each term, record key and wording
    previous: list[int] = []
    with_kind: dict[float, list[int]] = defaultdict(list)
    for n, (line, worth) in enumerate(zip(lines, worths, strict=True)):
        typed = line.role == "user" and not line.pasted
        if not (typed or line.source < 0) or not (said := worth.topic | worth.values):
            continue
        subjects: list[object] = [("key", key) for key in worth.keys]
        if worth.topic and worth.values:  # "The launch is on Monday", then "The launch is on Friday".
            subjects.append(worth.topic)
        corrected = {latest[subject] for subject in subjects if subject in latest}
        if worth.corrects:
            nearby = {latest[term] for term in said if term in latest}
            nearby.update(*(with_kind[kind][-2:] for kind in worth.kinds))
            corrected.update(earlier for earlier in nearby if _could_replace(worth, worths[earlier]))
            corrected.update(previous if len(said) <= SHORT_CORRECTION else ())
        if typed:
            yield from ((earlier, n) for earlier in corrected)
        latest |= dict.fromkeys([*subjects, *said], n)
        previous = [n]
        for kind in worth.kinds:
            with_kind[kind].append(n)


def _could_replace(later: Worth, earlier: Worth) -> bool:
    """A constraint or a preference needs a close match, or a run of unrelated changes would drag it out."""
    before = earlier.topic | earlier.values
    shared = len(before & (later.topic | later.values))
    if earlier.lasting >= PERSONAL:
        return 2 * shared >= len(before) or bool(shared and later.kinds & earlier.kinds)
    return 3 * shared >= len(before) or bool(later.kinds & earlier.kinds)


SPEAKER_WEIGHT = {"user": 1.0, "tool": 0.15, "assistant": 0.1}
PASTED_WEIGHT = 0.2
# Bytes added to each line's size, so that scraps do not beat sentences. A reply's scraps mean least alone.
USER_OVERHEAD, OTHER_OVERHEAD = 16, 60
MOST_FOR_WORDS = 16  # A row of figures must not outweigh a constraint.
REPEATED = 0.15  # The share of its worth that a line keeps when others have used all its words.
NEW_TOOL = 8  # That a tool was called at all is news.
RECENCY = 0.1  # How much more the newest line is worth than the oldest.


class Ranking:
    """Lines in order of worth, under one rule: none is kept without the lines that it needs."""

    def __init__(self, lines: Sequence[Line]) -> None:
        # Of lines said twice, the later stays: it may undo what came between.
        last = {(line.role, line.tool, line.text): n for n, line in enumerate(lines)}
        self._lines = [
            line
            for n, line in enumerate(lines)
            if line.source < 0 or last[line.role, line.tool, line.text] == n
        ]
        self._worths = [weigh(line.text) for line in self._lines]
        self._needs = needs(self._lines, self._worths)
        self._order = [n for n, line in enumerate(self._lines) if line.source < 0] + list(self._by_worth())

    def choose(self, room: int) -> list[Line]:
        """The best lines that fit in so many characters, in the order they were said."""
        chosen: set[int] = set()
        labels = set()
        written_cut = False
        for first in self._order:
            line = self._lines[first]
            if line.source >= 0 and len(line.text) > room:
                continue
            if first in chosen or (written_cut and line.source < 0):
                continue
            # The user's label is mostly shared. Another speaker's line also breaks the user's run.
            label = len(line.role) + len(line.tool) + 2 if line.source >= 0 else 0
            label = label * (line.role not in labels) if line.role == "user" else label * 3 // 2
            if group := self._with_needs(first, chosen, room + 1 - label):
                chosen |= group
                labels.add(line.role)
                room -= label + sum(len(self._lines[n].text) + 1 for n in group)
            elif line.source < 0:
                written_cut = True
        return [self._lines[n] for n in sorted(chosen)]

    def _with_needs(self, first: int, chosen: set[int], room: int) -> set[int]:
        """A line with all that it needs and is not yet chosen, or nothing if they do not fit."""
        group, waiting = set(), [first]
        while waiting:
            if (n := waiting.pop()) in chosen or n in group:
                continue
            if (room := room - len(self._lines[n].text) - 1) < 0:
                return set()
            group.add(n)
            waiting += self._needs.get(n, ())
        return group

    def _by_worth(self) -> Iterator[int]:
        """Best first. Worth only falls as words get covered, so a line is weighed again at the top."""
        covered: set[str] = set()
        heap = [(-self._density(n, covered), n) for n, line in enumerate(self._lines) if line.source >= 0]
        heapq.heapify(heap)
        while heap:
            _, n = heapq.heappop(heap)
            if not (density := self._density(n, covered)):
                continue
            if heap and density < -heap[0][0]:
                heapq.heappush(heap, (-density, n))
                continue
            covered.update(self._weights(n))
            yield n

    def _weights(self, n: int) -> dict[str, float]:
        weights, tool = self._worths[n].weights, self._lines[n].tool
        return {**weights, f"tool {tool}": NEW_TOOL} if tool else weights

    def _density(self, n: int, covered: set[str]) -> float:
        line, worth, weights = self._lines[n], self._worths[n], self._weights(n)
        if not (total := sum(weights.values())):
            return 0.0
        new = sum(weight for term, weight in weights.items() if term not in covered)
        share = REPEATED + (1 - REPEATED) * new / total
        gain = (min(total, MOST_FOR_WORDS) + worth.lasting) * share
        weight = PASTED_WEIGHT if line.pasted else SPEAKER_WEIGHT.get(line.role, PASTED_WEIGHT)
        overhead = USER_OVERHEAD if line.role == "user" else OTHER_OVERHEAD
        recency = 1 + RECENCY * n / len(self._lines)
        return gain * weight * recency / (len(line.text.encode(errors="replace")) + overhead)
