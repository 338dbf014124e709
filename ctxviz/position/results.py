"""The trials of one test, and their tallies. A failed call is never a miss."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

from ctxviz.chat import Json, plural
from ctxviz.live.receipt import looks_cut
from ctxviz.position.plan import DEPTHS

# Digits in groups of three, as in 123,456 or 123 456, are one number.
_NUMBER = re.compile(r"\d{1,3}(?:[,.' \u00a0\u202f-]\d{3})+(?!\d)|\d+")
_Z = 1.96  # 95% of a normal distribution lies within this many standard deviations


class Trial(NamedTuple):
    tokens: int
    depth: float
    value: str
    reply: str = ""
    error: str = ""
    cut_short: bool = False
    server_tokens: int | None = None

    @property
    def answer(self) -> str | None:
        """The first number of the code's length is the answer, so that reciting every code is no find."""
        numbers = (re.sub(r"\D", "", number) for number in _NUMBER.findall(self.reply))
        return next((number for number in numbers if len(number) == len(self.value)), None)

    @property
    def found(self) -> bool:
        return not self.error and self.answer == self.value


class Tally(NamedTuple):
    trials: int  # calls that were answered
    found: int
    failed: int

    @property
    def share(self) -> float | None:
        return self.found / self.trials if self.trials else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share."""
        if not self.trials:
            return 0.0, 1.0
        middle = self.found + _Z**2 / 2
        spread = _Z * sqrt(self.found * (self.trials - self.found) / self.trials + _Z**2 / 4)
        whole = self.trials + _Z**2
        return max(0.0, (middle - spread) / whole), min(1.0, (middle + spread) / whole)

    def __str__(self) -> str:
        return f"{self.found:,} of {self.trials:,}"


@dataclass
class Results:
    model: str
    date: str
    lengths: tuple[int, ...]
    planned: int
    calls: list[Trial] = field(default_factory=list)
    look_alikes: bool = False

    def tally(self, *, tokens: int | None = None, depth: float | None = None) -> Tally:
        chosen = [t for t in self.calls if tokens in (None, t.tokens) and depth in (None, t.depth)]
        failed = sum(bool(trial.error) for trial in chosen)
        return Tally(len(chosen) - failed, sum(trial.found for trial in chosen), failed)

    @property
    def setting(self) -> str:
        return "among look-alikes" if self.look_alikes else "among dull notes"

    @property
    def has_dip(self) -> bool:
        """Whether the middle is worse than the better end by more than chance would explain."""
        start, middle, end = (self.tally(depth=depth).interval for depth in (0.0, 0.5, 1.0))
        return middle[1] < max(start[0], end[0])

    @property
    def finding(self) -> str:
        if not (whole := self.tally()).trials:
            return "No call was answered, so nothing was measured."
        start, middle, end = (self.tally(depth=depth) for depth in (0.0, 0.5, 1.0))
        return (
            f"{self.model} found the value in {whole.found:,} of {plural(whole.trials, 'trial')}: "
            f"{start} at the start, {middle} in the middle and {end} at the end."
        )

    @property
    def caveats(self) -> list[str]:
        notes = []
        if len(self.calls) < self.planned:
            notes.append(f"Stopped after {len(self.calls):,} of {plural(self.planned, 'call')}.")
        if errors := [trial.error for trial in self.calls if trial.error]:
            notes.append(f"{plural(len(errors), 'call')} failed; a failed call is not a miss. {errors[-1]}")
        if cut := sum(trial.cut_short and trial.answer is None for trial in self.calls):
            notes.append(f"In {cut:,} of the misses, the reply was cut short before it gave a code.")
        if short := sum(looks_cut(t.server_tokens, t.tokens) for t in self.calls if t.server_tokens):
            notes.append(
                f"In {plural(short, 'call')} the server counted far fewer tokens than were sent. "
                "It may have cut the prompt silently, and the value with it."
            )
        return notes

    def to_json(self) -> Json:
        return {
            "model": self.model,
            "date": self.date,
            "lengths": list(self.lengths),
            "planned": self.planned,
            "look_alikes": self.look_alikes,
            "results": [{"depth": depth, **self.tally(depth=depth)._asdict()} for depth in DEPTHS],
            "calls": [{**trial._asdict(), "found": trial.found} for trial in self.calls],
        }

    @classmethod
    def from_json(cls, saved: Json) -> Results:
        calls = [Trial(*(call[name] for name in Trial._fields)) for call in saved["calls"]]
        lengths, look_alikes = tuple(saved["lengths"]), saved.get("look_alikes", False)
        return cls(saved["model"], saved["date"], lengths, saved["planned"], calls, look_alikes)
