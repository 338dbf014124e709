"""Which of a search's matches are sent, and how the note words them."""

from __future__ import annotations

from itertools import zip_longest
from typing import NamedTuple

from ctxviz.text.sections import split
from ctxviz.text.words import terms

SHORTEST_PART = 60  # characters


class Match(NamedTuple):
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


def fill(facts: list[Match], messages: list[Match], room: int, asked: list[str]) -> list[Match]:
    """The matches that fit in so many characters. The kinds take turns, so neither crowds out the other."""
    leaders = sorted(facts[:1] + messages[:1], key=lambda match: len(match.text))
    others = [match for pair in zip_longest(facts[1:], messages[1:]) for match in pair if match]
    chosen: dict[str, Match] = {}
    for position, match in enumerate(leaders + others):
        if position < len(leaders) and len(match.line) > room:
            match = _best_part(match, room, asked)
        if len(line := match.line) <= room and line not in chosen:
            chosen[line] = match
            room -= len(line) + 1
    return sorted(chosen.values())


def write(matches: list[Match]) -> str:
    return "\n".join(match.line for match in matches)


def _best_part(match: Match, room: int, asked: list[str]) -> Match:
    """The part of a match that fits and shares most with the question, or else the match unchanged."""
    length = room - len(f"Facts ({match.title}): ")
    if length < SHORTEST_PART:
        return match
    part = max(split(match.text, length), key=lambda part: len(set(terms(part)).intersection(asked)))
    return match._replace(text=part, whole=False)
