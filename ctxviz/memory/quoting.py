"""Choose what the offline summary quotes: the sentences that say the most that is new for their length.

A statement is kept together with its later correction. A tool's result is cut down to its gist.
"""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxviz.chat import Message, Role, ToolCall, excerpt
from ctxviz.text import cues
from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.corrections import Reader
from ctxviz.text.own_words import own_words
from ctxviz.text.sections import split
from ctxviz.text.words import has_word, sentences
from ctxviz.text.worth import quotable, weigh

GIST_LENGTH = 100
SPEAKER_WEIGHT = {"user": 1.0, "tool": 0.15, "assistant": 0.1}
PASTED_WEIGHT = 0.2
# Bytes added to each line's size, so that scraps do not beat sentences. A reply's scraps mean least alone.
USER_OVERHEAD, OTHER_OVERHEAD = 16, 60
MOST_FOR_WORDS = 16  # A row of figures must not outweigh a constraint.
REPEATED = 0.15  # The share of its worth that a line keeps when others have used all its words.
NEW_TOOL = 8  # That a tool was called at all is news.
RECENCY = 0.1  # How much more the newest line is worth than the oldest.

_JSON_MARKS = re.compile(r'\\?"|[{}\[\]]')


class Line(NamedTuple):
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
        for text, pasted in _quotes(message.text, message.role == "user"):
            yield Line(index, message.role, text, "", pasted)
        for call in message.calls:
            calls[call.id] = call
            if call.id not in answered:
                yield Line(index, "tool", f"{_arguments(call)} called".strip(), call.name)


@remembered(4096, SENTENCE)
def _quotes(text: str, is_users: bool) -> tuple[tuple[str, bool], ...]:
    """What may be quoted of a message, and whether each part was pasted."""
    said = sentences(text)
    own = set(sentences(own_words(text)) if is_users else said)
    return tuple([(part, sentence not in own) for sentence in said for part in quotable(sentence)])


def _gist(call: ToolCall, result: str) -> list[str]:
    """What was asked and how the result opens, then up to two later parts that tell an outcome or a rule."""
    if result.lstrip().startswith(("{", "[")):
        result = _unmarked(result)
    pieces = (" ".join(part.split()) for line in sentences(result) for part in split(line, GIST_LENGTH))
    parts = [part for part in dict.fromkeys(pieces) if has_word(part)] or ["no output"]
    opening, rest = parts[0], 1
    while rest < len(parts) and len(opening) + len(parts[rest]) < GIST_LENGTH:
        opening += ("; " if opening[-1].isalnum() else " ") + parts[rest]
        rest += 1
    outcomes = [part for part in parts[rest:] if cues.OUTCOME.search(part)]
    best = sorted(outcomes, key=lambda part: weigh(part).lasting)[-2:]
    return [f"{_arguments(call)} {opening}".strip(), *(part for part in outcomes if part in best)]


def _unmarked(json: str) -> str:
    """JSON as plain "key: value, key: value", which is shorter and reads more easily."""
    spaced = json.replace('":', '": ').replace(',"', ', "').replace("\\n", " ")
    return " ".join(_JSON_MARKS.sub("", spaced).split())


def _arguments(call: ToolCall) -> str:
    shown = excerpt(_unmarked(call.arguments[:400]), 60)
    return f"({shown})" if shown else ""


def _kept_together(lines: Sequence[Line]) -> dict[int, list[int]]:
    """For each line, those that must be kept with it: what corrects it, and what it refers back to."""
    needed, reader = defaultdict(list), Reader()
    for n, line in enumerate(lines):
        if line.source < 0:
            reader.overhear(line.text, n)
        elif line.role == "user" and not line.pasted:
            for change in reader.hear(line.text, n).changes:
                needed[change.was.position].append(n)
                needed[n] += [] if change.stands_alone else [change.was.position]
    first = 0
    for n, line in enumerate(lines):
        if line.source != lines[first].source:
            first = n
        elif n > first and line.role == "tool":
            needed[n].append(first)
        elif n > first and line.role == "assistant" and cues.SUMMARY_PRONOUN.match(line.text):
            needed[n].append(n - 1)
    return needed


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
        self._needs = _kept_together(self._lines)
        # Each with the least room at which it is looked at. A written line that does not fit ends its text.
        self._order = [(n, -1) for n, line in enumerate(self._lines) if line.source < 0]
        self._order += [(n, len(self._lines[n].text)) for n in self._by_worth()]

    def choose(self, room: int) -> list[Line]:
        """The best lines that fit in so many characters, in the order they were said."""
        chosen: set[int] = set()
        labels = set()
        written_cut, lines, needs = False, self._lines, self._needs
        for first, least in self._order:
            if least > room or first in chosen:
                continue
            line = lines[first]
            if written_cut and line.source < 0:
                continue
            # The user's label is mostly shared. Another speaker's line also breaks the user's run.
            label = len(line.role) + len(line.tool) + 2 if line.source >= 0 else 0
            label = label * (line.role not in labels) if line.role == "user" else label * 3 // 2
            if first not in needs and len(line.text) + label <= room:
                chosen.add(first)
                labels.add(line.role)
                room -= label + len(line.text) + 1
            elif first in needs and (group := self._with_needs(first, chosen, room + 1 - label)):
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
        scales = {
            n: scale
            for n, line in enumerate(self._lines)
            if line.source >= 0 and (scale := _scale(line.text, line.role, line.tool, line.pasted)).total
        }

        count = len(self._lines)

        def density(n: int, new: float) -> float:
            _, total, gain, weight, size = scales[n]
            return (
                gain * (REPEATED + (1 - REPEATED) * new / total) * weight * (1 + RECENCY * n / count) / size
            )

        heap = [(-density(n, scale.total), n) for n, scale in scales.items()]
        heapq.heapify(heap)
        while heap:
            _, n = heapq.heappop(heap)
            weights = scales[n].weights
            if heap and not covered.isdisjoint(weights):
                now = density(n, sum([weight for term, weight in weights.items() if term not in covered]))
                if now < -heap[0][0]:
                    heapq.heappush(heap, (-now, n))
                    continue
            covered.update(weights)
            yield n


class _Scale(NamedTuple):
    """What a line's worth depends on, apart from the other lines."""

    weights: dict[str, float]
    total: float
    gain: float
    weight: float  # of its speaker
    size: int


@remembered(4096)  # Each roll weighs again the lines that it carries forward. Lines are short.
def _scale(text: str, role: Role, tool: str, pasted: bool) -> _Scale:
    worth = weigh(text)
    weights = {**worth.weights, f"tool {tool}": NEW_TOOL} if tool else worth.weights
    total = sum(weights.values())
    return _Scale(
        weights,
        total,
        min(total, MOST_FOR_WORDS) + worth.lasting,
        PASTED_WEIGHT if pasted else SPEAKER_WEIGHT.get(role, PASTED_WEIGHT),
        len(text.encode(errors="replace")) + (USER_OVERHEAD if role == "user" else OTHER_OVERHEAD),
    )
