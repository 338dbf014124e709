"""Search old messages and the facts for the question's words, and send the best matches in one note."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.memory.bm25 import Index
from ctxviz.memory.notes import CHARACTERS_PER_TOKEN, RETRIEVED_HEADING, NoteCost, pack, speaker
from ctxviz.text import cues
from ctxviz.text.sections import facts_sections, sections, split
from ctxviz.text.words import ideographs, stems, terms, words

SECTION_LENGTH = 800  # A message of more characters is searched by sections.
# The share of a score that goes to each neighbour: an answer seldom repeats the words of its question.
SPREAD = ((-2, 0.3), (-1, 0.4), (0, 1.0), (1, 0.5), (2, 0.3))
NAMED_SPEAKER = 1.9  # The factor for a message whose speaker the question names.
WEAK_MESSAGE = 0.1  # Shares of the best score under which a match stays behind.
WEAK_FACTS = 0.7
NEW_WORDS_IN_FACTS = 0.5
PASSED_SHOWN = 5
SHORTEST_PART = 60  # characters


class _Match(NamedTuple):
    place: int  # sorts matches into the order sent
    source: int
    title: str
    text: str
    score: float
    whole: bool

    @property
    def line(self) -> str:
        if self.source >= 0:
            return f"{self.title}: {self.text}"
        untitled = self.text.startswith(self.title.removesuffix("…"))
        return f"Facts: {self.text}" if untitled else f"Facts ({self.title}): {self.text}"


@dataclass(frozen=True, slots=True)
class Hit:
    source: int  # the message's index, or -1 for the facts
    title: str  # the speaker, or the title of a section of the facts
    text: str
    score: float
    whole: bool  # False for a part of a message, or of a section of the facts


# A replay keeps dozens of hits a request. As plain tuples, they cost the garbage collector nothing.
_Rows = tuple[tuple[int, str, str, float, bool], ...]


@dataclass(frozen=True)
class Retrieval:
    _sent: _Rows = ()
    _passed: _Rows = ()
    text: str = ""
    tokens: int = 0
    searched: tuple[str, ...] = ()

    @cached_property
    def hits(self) -> tuple[Hit, ...]:
        """In the order sent: the facts, then the chat."""
        return tuple(Hit(*row) for row in self._sent)

    @cached_property
    def passed(self) -> tuple[Hit, ...]:
        """The best matches that stayed behind, best first."""
        return tuple(Hit(*row) for row in self._passed)


class _Passage(NamedTuple):
    source: int
    label: str
    text: str
    message_text: str


class Shelf:
    """The facts and messages that can be searched. A search sees only those before its cut."""

    def __init__(self, facts: str = "") -> None:
        self._facts = facts_sections(facts)
        self._facts_index = Index()
        for title, text in self._facts:
            self._facts_index.add(2 * terms(title) + terms(text), ideographs(text))
        self._passages: list[_Passage] = []
        self._sources = array("i")
        self._spoken_by: dict[str, set[int]] = defaultdict(set)  # passages, by a term of the speaker's name
        self._index = Index()
        self._tool_names: dict[str, str] = {}

    def add(self, index: int, message: Message) -> None:
        """Shelve the chat's next message."""
        if message.calls:
            self._tool_names = {call.id: call.name for call in message.calls}
        name = self._tool_names.get(message.call_id, message.name) if message.role == "tool" else message.name
        label, name_terms = speaker(message.role, name), frozenset(terms(name))
        text = message.text.strip()
        parts = [text] if len(text) <= SECTION_LENGTH else sections(text, SECTION_LENGTH)
        for part in filter(None, parts):
            for term in name_terms:
                self._spoken_by[term].add(len(self._passages))
            self._passages.append(_Passage(index, label, part, text))
            self._sources.append(index)
            self._index.add(terms(part), [*name_terms, *ideographs(part)])

    def search(self, question: str, cut: int, skip: Container[int], budget: int, cost: NoteCost) -> Retrieval:
        """The best of the facts, and of the messages before `cut` that are not in `skip`."""
        searched = list(dict.fromkeys(words(cues.REQUEST.sub(" ", question))))
        asked = list(dict.fromkeys(stems(searched)))
        limit = min(1000, 24 + max(0, budget) // 16)
        facts, weak_facts = self._search_facts(asked, limit)
        messages, weak_messages = self._search_messages(asked, cut, skip, limit, budget)

        def choose(room: int) -> list[_Match]:
            return _fill(facts, messages, room, asked)

        sent, text, tokens = pack(choose, _write, RETRIEVED_HEADING, budget, cost)
        places = {match.place for match in sent}
        behind = [m for m in (*facts, *weak_facts, *messages, *weak_messages) if m.place not in places]
        passed = sorted(behind, key=lambda match: -match.score)[:PASSED_SHOWN]
        return Retrieval(_rows(sent), _rows(passed), text, tokens, tuple(searched))

    def _search_facts(self, asked: list[str], limit: int) -> tuple[list[_Match], list[_Match]]:
        """A section is wanted if it nears the best, or answers a part of the question that none has yet."""
        index, size = self._facts_index, len(self._facts)
        weights = index.weights(asked, size)
        scores = index.scores(index.candidates(weights, size, limit), weights, size)
        best = max(scores.values(), default=0)
        wanted, weak = [], []
        for n in sorted(scores, key=lambda n: (-scores[n], n)):
            match = _Match(n - size, -1, *self._facts[n], scores[n], whole=True)
            in_title = not weights.keys().isdisjoint(terms(match.title))
            adds = in_title or index.scores([n], weights, size)[n] >= NEW_WORDS_IN_FACTS * best
            if adds or scores[n] >= WEAK_FACTS * best:
                wanted.append(match)
                weights = {term: weight for term, weight in weights.items() if not index.holds(n, term)}
            else:
                weak.append(match)
        return wanted, weak

    def _search_messages(
        self, asked: list[str], cut: int, skip: Container[int], limit: int, budget: int
    ) -> tuple[list[_Match], list[_Match]]:
        size = bisect_left(self._sources, cut)

        def allowed(n: int) -> bool:
            return 0 <= n < size and self._sources[n] not in skip

        ranked = self._rank(asked, size, limit, allowed)
        floor = WEAK_MESSAGE * next((score for score, n in ranked if allowed(n)), 0)
        wanted: list[_Match] = []
        weak: list[_Match] = []
        sent_whole, characters = set(), 0
        for score, n in (each for each in ranked if allowed(each[1])):
            source, label, text, message_text = self._passages[n]
            if source in sent_whole:
                continue
            # A message that takes a small part of the budget is not worth breaking up.
            if whole := text == message_text or 4 * len(message_text) <= budget * CHARACTERS_PER_TOKEN:
                sent_whole.add(source)
            match = _Match(n, source, label, message_text if whole else text, score, whole)
            (wanted if score >= floor else weak).append(match)
            characters += len(match.text)
            if characters > 2 * budget * CHARACTERS_PER_TOKEN and len(wanted) + len(weak) > 4 * PASSED_SHOWN:
                break
        return wanted, weak

    def _rank(
        self, asked: list[str], size: int, limit: int, allowed: Callable[[int], bool]
    ) -> list[tuple[float, int]]:
        """Scores and their passages, best first. A match's neighbour need not be allowed."""
        weights = self._index.weights(asked, size)
        own = self._index.scores(self._index.candidates(weights, size, limit, allowed), weights, size)
        scores: dict[int, float] = defaultdict(float)
        for score, n in _best_first(own)[: limit // 2]:
            for step, share in SPREAD:
                scores[n + step] += share * score
        named = (self._spoken_by[term] for term in weights if term in self._spoken_by)
        for n in {n for spoken in named for n in scores if n in spoken}:
            scores[n] *= NAMED_SPEAKER
        return _best_first(scores)


def _fill(facts: list[_Match], messages: list[_Match], room: int, asked: list[str]) -> list[_Match]:
    """The matches that fit in so many characters. The kinds take turns, so neither crowds out the other."""
    leaders = sorted(facts[:1] + messages[:1], key=lambda match: len(match.text))
    others = [match for pair in zip_longest(facts[1:], messages[1:]) for match in pair if match]
    chosen: dict[str, _Match] = {}
    for position, match in enumerate(leaders + others):
        if position < len(leaders) and len(match.line) > room:
            match = _best_part(match, room, asked)
        if len(line := match.line) <= room and line not in chosen:
            chosen[line] = match
            room -= len(line) + 1
    return sorted(chosen.values())


def _write(matches: list[_Match]) -> str:
    return "\n".join(match.line for match in matches)


def _best_part(match: _Match, room: int, asked: list[str]) -> _Match:
    """The part of a match that fits and shares most with the question, or else the match unchanged."""
    length = room - len(f"Facts ({match.title}): ")
    if length < SHORTEST_PART:
        return match
    part = max(split(match.text, length), key=lambda part: len(set(terms(part)).intersection(asked)))
    return match._replace(text=part, whole=False)


def _best_first(scores: dict[int, float]) -> list[tuple[float, int]]:
    return sorted(zip(scores.values(), scores, strict=True), reverse=True)


def _rows(matches: list[_Match]) -> _Rows:
    return tuple(match[1:] for match in matches)
