"""Count a request in the portable shape, without going through all of its history.

The chat is shaped once, in stretches that each start at a reply. Only a request's ends are shaped anew.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ctxviz.chat import Message
from ctxviz.engine import portable
from ctxviz.engine.ledger import Ledger, Run, Track
from ctxviz.engine.portable import Part
from ctxviz.providers.counter import Counter

PartAt = Callable[[Track, int], Part]


@dataclass(slots=True)
class _Shaped:
    """A track of the ledger in the portable shape, without its instructions."""

    track: Track = field(default_factory=Track)
    starts: list[int] = field(default_factory=list)  # the chat's position at which each stretch starts
    places: list[int] = field(default_factory=list)  # and its place on the shaped track
    read: int = 0
    speaker: str = ""  # of the last message read that is no instruction


class Shaper:
    def __init__(
        self, ledger: Ledger, counter: Counter, *, clock_leads: bool, fills_after_result: bool
    ) -> None:
        self._ledger = ledger
        self._clock_leads = clock_leads
        self._fills = fills_after_result
        self._count: Callable[[Message], int] = lru_cache(maxsize=64)(counter.message)
        self._shaped: dict[int, _Shaped] = {}

    def groups(self, parts: list[Part]) -> list[list[Part]]:
        """A whole request's parts, as those that are sent as one message."""
        leading = [part for part in parts if self._leads(part)]
        rest = (part for part in parts if not self._leads(part))
        turns = portable.turns(rest, opening=self._ledger.prompt_end, fills_after_result=self._fills)
        return [leading, *turns] if leading else turns

    def shape(self, pieces: list[Part | Run], part_at: PartAt) -> list[Part | Run]:
        leading: list[Part] = []
        stretches: list[list[Part]] = [[]]
        between: list[Run] = []
        for piece in pieces:
            for each in [piece] if isinstance(piece, Part) else self._opened(piece, part_at):
                if isinstance(each, Run):
                    between.append(each)
                    stretches.append([])
                else:
                    (leading if self._leads(each) else stretches[-1]).append(each)
        shaped: list[Part | Run] = [self._part(leading, "system")] if leading else []
        for number, stretch in enumerate(stretches):
            opening = None if number else self._ledger.prompt_end
            shaped += map(
                self._part, portable.turns(stretch, opening=opening, fills_after_result=self._fills)
            )
            shaped += between[number : number + 1]
        return shaped

    def _leads(self, part: Part) -> bool:
        return portable.is_instruction(part, clock_leads=self._clock_leads)

    def _opened(self, run: Run, part_at: PartAt) -> Iterator[Part | Run]:
        """The run's two ends and its instructions as parts, and its middle as a run of the shaped track."""
        inner = range(0)
        if run.track is not self._ledger.held:
            shaped = self._up_to(run.track, run.stop)
            first, last = bisect_right(shaped.starts, run.start), bisect_left(shaped.starts, run.stop) - 1
            if first < last:
                inner = range(shaped.starts[first], shaped.starts[last])
        yield from (part_at(run.track, at) for at in range(run.start, inner.start if inner else run.stop))
        if inner:
            held = self._ledger.held
            positions = held.positions[held.before(inner.start) : held.before(inner.stop)]
            yield from (part_at(run.track, at) for at in positions if run.track.messages[at].is_instruction)
            yield Run(shaped.track, shaped.places[first], shaped.places[last])
            yield from (part_at(run.track, at) for at in range(inner.stop, run.stop))

    def _up_to(self, track: Track, stop: int) -> _Shaped:
        shaped = self._shaped.setdefault(id(track), _Shaped())
        for position in range(shaped.read, stop):
            message = track.messages[position]
            if message.is_instruction:
                continue
            if message.role == "assistant" and shaped.speaker not in ("", "assistant"):
                self._add_stretch(shaped, track, position)
            shaped.speaker = message.role
        shaped.read = max(shaped.read, stop)
        return shaped

    def _add_stretch(self, shaped: _Shaped, track: Track, stop: int) -> None:
        span = range(shaped.starts[-1], stop) if shaped.starts else ()
        said = [at for at in span if not track.messages[at].is_instruction]
        parts = [Part(track.messages[at], track.between(at, at + 1), "", at) for at in said]
        for group in portable.turns(parts, opening=None, fills_after_result=self._fills):
            part = self._part(group)
            shaped.track.add(-1 if part.position is None else part.position, part.message, part.tokens)
        shaped.starts.append(stop)
        shaped.places.append(len(shaped.track.messages))

    def _part(self, group: list[Part], role: str = "") -> Part:
        """A joined message is named for its largest member, or for the question if it holds that."""
        main = max(group, key=lambda part: (part.section == "question", part.tokens))
        message = portable.joined(group, role)
        is_unchanged = (
            len(group) == 1 and main.position is not None and message.role == self._role_at(main.position)
        )
        return Part(
            message, main.tokens if is_unchanged else self._count(message), main.section, main.position
        )

    def _role_at(self, position: int) -> str:
        return self._ledger.whole.messages[position].role
