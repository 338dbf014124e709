"""Search old messages and the facts by words, by meaning or by both, and send the best in one note."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, NamedTuple

from ctxviz.chat import Message
from ctxviz.errors import InputError
from ctxviz.memory.bm25 import Index
from ctxviz.memory.notes import CHARACTERS_PER_TOKEN, RETRIEVED_HEADING, NoteCost, pack, speaker
from ctxviz.text import cues
from ctxviz.text.sections import facts_sections, sections, split
from ctxviz.text.words import ideographs, stems, terms, words

if TYPE_CHECKING:
    from ctxviz.memory.meaning import Vectors

SECTION_LENGTH = 800  # A message of more characters is searched by sections.
# The share of a score that goes to each neighbour: an answer seldom repeats the words of its question.
SPREAD = ((-2, 0.3), (-1, 0.4), (0, 1.0), (1, 0.5), (2, 0.3))
NAMED_SPEAKER = 1.9  # The factor for a message whose speaker the question names.
WEAK_MESSAGE = 0.1  # Shares of the best score under which a match stays behind.
WEAK_FACTS = 0.7
NEW_WORDS_IN_FACTS = 0.5
LEAST_LIKENESS = 0.15  # The cosine under which a text is taken to be about something else.
EXACT_CODE = 1.5  # What a search by both adds for holding the question's rarest word, if that is a code.
MOST_CANDIDATES = 256  # However large the allowance, so that a search's work has a bound.
MOST_PLACED = 150
PASSED_SHOWN = 5
SHORTEST_PART = 60  # characters

_CODE = re.compile(r"(?=\D*\d).{4}")
_WORD = re.compile(r"(\w+)(['’]s)?")

Scorer = Callable[[str, list[str]], Sequence[float]]  # a score for each text, given the question


class _Match(NamedTuple):
    place: int  # sorts matches into the order sent
    source: int
    title: str
    text: str
    score: float
    whole: bool
    by_words: float
    by_meaning: float | None

    @property
    def line(self) -> str:
        if self.source >= 0:
            return f"{self.title}: {self.text}"
        untitled = self.text.startswith(self.title.removesuffix("…"))
        return f"Facts: {self.text}" if untitled else f"Facts ({self.title}): {self.text}"


_match = partial(tuple.__new__, _Match)  # A search makes hundreds, and this is twice as fast.


@dataclass(frozen=True, slots=True)
class Hit:
    source: int  # the message's index, or -1 for the facts
    title: str  # the speaker, or the title of a section of the facts
    text: str
    score: float
    whole: bool  # False for a part of a message, or of a section of the facts
    by_words: float = 0  # its own BM25 score, with nothing from its neighbours
    by_meaning: float | None = None  # its cosine with the question; None after a search by words alone


class Placed(NamedTuple):
    """A passage on a map with the question at its centre."""

    source: int
    text: str
    x: float
    y: float


# A replay keeps dozens of hits a request. As plain tuples, they cost the garbage collector nothing.
_Rows = tuple[tuple[int, str, str, float, bool, float, float | None], ...]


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


class _Scores(NamedTuple):
    """Of the facts' sections or of the messages' passages, by their number."""

    fused: dict[int, float]
    words: dict[int, float]
    meaning: Sequence[float] | None

    def of(self, n: int) -> tuple[float, float | None]:
        return self.words.get(n, 0.0), None if self.meaning is None else float(self.meaning[n])


def passages(message: Message) -> list[str]:
    text = message.text.strip()
    return list(filter(None, [text] if len(text) <= SECTION_LENGTH else sections(text, SECTION_LENGTH)))


class Shelf:
    """The facts and messages that can be searched. A search sees only those before its cut."""

    def __init__(self, facts: str = "", search: str = "words", own: Scorer | None = None) -> None:
        self._facts = facts_sections(facts)
        self._facts_index = Index()
        for title, text in self._facts:
            self._facts_index.add(2 * terms(title) + terms(text), ideographs(text))
        self._passages: list[_Passage] = []
        self._sources = array("i")
        self._spoken_by: dict[str, set[int]] = defaultdict(set)  # passages, by a term of the speaker's name
        self._first_spoken: dict[str, int] = {}  # the first of those, for people and not tools
        self._index = Index()
        self._tool_names: dict[str, str] = {}
        self._uses_words = search != "meaning"
        self._texts: list[str] = []
        self._vectors: Vectors | None = None
        self._facts_vectors: Vectors | None = None
        self._own = own
        if search != "words" and not own:
            from ctxviz.memory import meaning  # only now, as it loads a model

            self._vectors = meaning.Vectors(self._texts)
            self._facts_vectors = meaning.Vectors([text for _, text in self._facts])

    def add(self, index: int, message: Message) -> None:
        """Shelve the chat's next message."""
        if message.calls:
            self._tool_names = {call.id: call.name for call in message.calls}
        name = self._tool_names.get(message.call_id, message.name) if message.role == "tool" else message.name
        label, name_terms = speaker(message.role, name), frozenset(terms(name))
        text = message.text.strip()
        for part in passages(message):
            for term in name_terms:
                self._spoken_by[term].add(len(self._passages))
                if message.role != "tool":
                    self._first_spoken.setdefault(term, len(self._passages))
            self._passages.append(_Passage(index, label, part, text))
            self._sources.append(index)
            self._texts.append(part)
            self._index.add(terms(part), [*name_terms, *ideographs(part)])

    def search(self, question: str, cut: int, skip: Container[int], budget: int, cost: NoteCost) -> Retrieval:
        """The best of the facts, and of the messages before `cut` that are not in `skip`."""
        searched = list(dict.fromkeys(words(cues.REQUEST.sub(" ", question))))
        asked = list(dict.fromkeys(stems(searched)))
        limit = min(MOST_CANDIDATES, 24 + max(0, budget) // 16)
        facts, weak_facts = self._search_facts(question, asked, limit)
        messages, weak_messages = self._search_messages(question, asked, cut, skip, limit, budget)

        def choose(room: int) -> list[_Match]:
            return _fill(facts, messages, room, asked)

        sent, text, tokens = pack(choose, _write, RETRIEVED_HEADING, budget, cost)
        places = {match.place for match in sent}
        behind = [m for m in (*facts, *weak_facts, *messages, *weak_messages) if m.place not in places]
        passed = sorted(behind, key=attrgetter("score"), reverse=True)[:PASSED_SHOWN]
        return Retrieval(_rows(sent), _rows(passed), text, tokens, tuple(searched))

    def map(self, question: str, cut: int) -> list[Placed]:
        """The passages closest to the question in meaning, of those that a search at this cut sees."""
        if self._vectors is None or self._facts_vectors is None or not question.strip():
            return []
        from ctxviz.memory.meaning import closest

        size, placed = bisect_left(self._sources, cut), []
        spoken = self._as_spoken(question, size)
        if chosen := closest(self._vectors.likeness(spoken, size), MOST_PLACED, -1):
            points = zip(chosen, self._vectors.around(spoken, chosen), strict=True)
            placed += [Placed(self._sources[n], self._texts[n], *point) for n, point in points]
        if chosen := closest(self._facts_vectors.likeness(question, len(self._facts)), MOST_PLACED, -1):
            points = zip(chosen, self._facts_vectors.around(question, chosen), strict=True)
            placed += [Placed(-1, self._facts[n][1], *point) for n, point in points]
        return placed

    def _as_spoken(self, question: str, size: int) -> str:
        """Speakers call themselves "I". Their name would draw the question toward those who greet them."""
        speakers = {term for term, first in self._first_spoken.items() if first < size}
        if self._vectors is None or not speakers:
            return question
        return _WORD.sub(
            lambda word: word[0] if speakers.isdisjoint(terms(word[1])) else "my" if word[2] else "I",
            question,
        )

    def _score(
        self,
        index: Index,
        vectors: Vectors | None,
        question: str,
        weights: dict[str, float],
        size: int,
        limit: int,
        allowed: Callable[[int], bool] = lambda _: True,
    ) -> _Scores:
        """To be fused, words and meaning are each scaled so that their own best match scores 1."""
        words = index.scores(index.candidates(weights, size, limit, allowed), weights, size)
        if vectors is None:
            return _Scores(words, words, None)
        from ctxviz.memory.meaning import closest

        likeness = vectors.likeness(question, size)
        near = list(filter(allowed, closest(likeness, limit, LEAST_LIKENESS)))
        words |= index.scores(near, weights, size)
        best = max(words.values(), default=0) or 1
        fused = {n: score / best for n, score in words.items()} if self._uses_words else {}
        for n in [*fused, *(n for n in near if n not in fused)] if near else ():
            lead = max(0, likeness[n] - LEAST_LIKENESS) / (likeness[near[0]] - LEAST_LIKENESS or 1)
            fused[n] = fused.get(n, 0) + float(lead)
        if self._uses_words:
            # One code is much like another in meaning, so an exact match must not be outvoted.
            rarest = max(weights.values(), default=0)
            for code in (term for term, weight in weights.items() if weight == rarest and _CODE.match(term)):
                fused |= {n: fused[n] + EXACT_CODE for n in fused if index.holds(n, code)}
        return _Scores(fused, words, likeness)  # type: ignore[arg-type]

    def _search_facts(self, question: str, asked: list[str], limit: int) -> tuple[list[_Match], list[_Match]]:
        """A section is wanted if it nears the best, or answers a part of the question that none has yet."""
        index, size = self._facts_index, len(self._facts)
        if not size and self._facts_vectors is None:
            return [], []
        weights = index.weights(asked, size)
        if self._own:
            weights, found = {}, _own_scores(self._own, question, [text for _, text in self._facts])
        else:
            found = self._score(index, self._facts_vectors, question, weights, size, limit)
        scores = found.fused
        best, best_by_words = max(scores.values(), default=0), max(found.words.values(), default=0)
        wanted, weak = [], []
        for n in sorted(scores, key=lambda n: (-scores[n], n)):
            match = _Match(n - size, -1, *self._facts[n], scores[n], True, *found.of(n))
            in_title = not weights.keys().isdisjoint(terms(match.title))
            adds = in_title or index.scores([n], weights, size)[n] >= NEW_WORDS_IN_FACTS * best_by_words > 0
            if (adds and self._uses_words) or scores[n] >= WEAK_FACTS * best:
                wanted.append(match)
                weights = {term: weight for term, weight in weights.items() if not index.holds(n, term)}
            else:
                weak.append(match)
        return wanted, weak

    def _search_messages(
        self, question: str, asked: list[str], cut: int, skip: Container[int], limit: int, budget: int
    ) -> tuple[list[_Match], list[_Match]]:
        size = bisect_left(self._sources, cut)

        def allowed(n: int) -> bool:
            return 0 <= n < size and self._sources[n] not in skip

        if self._own:
            found = _own_scores(self._own, question, self._texts[:size])
            ranked = _best_first(found.fused)
        else:
            weights, spoken = self._index.weights(asked, size), self._as_spoken(question, size)
            found = self._score(self._index, self._vectors, spoken, weights, size, limit, allowed)
            ranked = self._rank(found.fused, weights, limit)
        floor = WEAK_MESSAGE * next((score for score, n in ranked if allowed(n)), 0)
        passages, by_words, by_meaning = self._passages, found.words.get, found.meaning
        room = budget * CHARACTERS_PER_TOKEN
        wanted: list[_Match] = []
        weak: list[_Match] = []
        sent_whole, characters = set(), 0
        for score, n in ranked:
            if not 0 <= n < size:
                continue
            source, label, text, message_text = passages[n]
            if source in sent_whole or source in skip:
                continue
            # A message that takes a small part of the budget is not worth breaking up.
            if whole := text == message_text or 4 * len(message_text) <= room:
                sent_whole.add(source)
                text = message_text
            likeness = None if by_meaning is None else float(by_meaning[n])
            row = (n, source, label, text, score, whole, by_words(n, 0.0), likeness)
            (wanted if score >= floor else weak).append(_match(row))
            characters += len(text)
            if characters > 2 * room and len(wanted) + len(weak) > 4 * PASSED_SHOWN:
                break
        return wanted, weak

    def _rank(self, own: dict[int, float], asked: Iterable[str], limit: int) -> list[tuple[float, int]]:
        """Scores and their passages, best first. A match's neighbour need not be allowed."""
        scores: dict[int, float] = defaultdict(float)
        for score, n in _best_first(own)[: limit // 2]:
            for step, share in SPREAD:
                scores[n + step] += share * score
        named = (self._spoken_by[term] for term in asked if term in self._spoken_by)
        for n in {n for spoken in named for n in scores if n in spoken}:
            scores[n] *= NAMED_SPEAKER
        return _best_first(scores)


def _own_scores(scorer: Scorer, question: str, texts: list[str]) -> _Scores:
    given = scorer(question, texts) if texts else ()
    try:
        scores = {n: float(score) for n, (score, _) in enumerate(zip(given, texts, strict=True))}
    except (TypeError, ValueError):
        raise InputError(f"`search` must give one number for each of the {len(texts):,} texts.") from None
    return _Scores({n: score for n, score in scores.items() if score > 0}, {}, None)


def _fill(facts: list[_Match], messages: list[_Match], room: int, asked: list[str]) -> list[_Match]:
    """The matches that fit in so many characters. The kinds take turns, so neither crowds out the other."""
    leaders = sorted(facts[:1] + messages[:1], key=lambda match: len(match.text))
    turns = zip_longest(facts[1:], messages[1:])
    others = [match for pair in turns for match in pair if match] if facts[1:] else messages[1:]
    chosen: dict[str, _Match] = {}
    for position, match in enumerate(leaders + others):
        if position < len(leaders) and len(match.line) > room:
            match = _best_part(match, room, asked)
        if len(match.text) <= room and len(line := match.line) <= room and line not in chosen:
            chosen[line] = match
            room -= len(line) + 1
    return sorted(chosen.values(), key=itemgetter(0))


def _write(matches: list[_Match]) -> str:
    return "\n".join([match.line for match in matches])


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
    return tuple([match[1:] for match in matches])
