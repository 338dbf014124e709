"""Keep a recorded replay up with a log whose last messages still change, as a reply is logged in pieces."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from typing import Self

from ctxviz.chat import Chat
from ctxviz.engine.recorded import RecordedPlanner, _key
from ctxviz.engine.replaying import Replay, _planned
from ctxviz.engine.request import Setup


class _Revisable(RecordedPlanner):
    def revised(self, chat: Chat, start: int) -> Self | None:
        """Its successor, which has counted the messages from `start` again."""
        if self._read > start:  # the record has been read, and cannot be unread
            return None
        for position in range(start, len(self.ledger)):
            self._places[_key(self.ledger.whole.messages[position])].pop()
        for sums in self._sums.values():
            del sums[start + 1 :]
        self.ledger.forget_from(start)
        logged = chat.log.requests if chat.log else ()
        self._bodies = {each.end: each for each in logged if each.end is not None}
        self.extend(chat.messages[start:])
        return copy(self)  # a new lineage, since more has changed than that requests were added


def revised(old: Replay | None, chat: Chat, setup: Setup) -> Replay:
    """The same as `Replay.of`, planning only from the reply before the first change.

    It uses `old` up. Any message objects that the two chats share must be their first ones.
    """
    if not setup.as_recorded:
        return old.updated(chat, setup) if old else Replay.of(chat, setup)
    if old and isinstance(old._planner, _Revisable) and setup == old.setup:
        start = _start(old, chat)
        if start and (planner := old._planner.revised(chat, start)):
            kept = bisect_left(old.requests, start, key=lambda request: request.end)
            return _planned(chat, setup, planner, old.requests[:kept])
    return _planned(chat, setup, _Revisable(chat, setup), ())


def unchanged(was: Sequence[object], now: Sequence[object]) -> int:
    """How many first items are the very same objects. Of requests, all that is said of them still holds."""
    return bisect_left(range(min(len(was), len(now))), True, key=lambda at: was[at] is not now[at])


def _start(old: Replay, chat: Chat) -> int:
    """Where the block of the last unchanged reply begins. 0 if nothing can be kept."""
    was, now, ledger = old.chat.messages, chat.messages, old._planner.ledger
    if (chat.facts, chat.tools, len(ledger)) != (old.chat.facts, old.chat.tools, len(was)):
        return 0
    both = range(min(len(was), len(now)))
    same = next((at for at in both[unchanged(was, now) :] if was[at] != now[at]), len(both))
    bodies, new_bodies = (each.log.requests if each.log else () for each in (old.chat, chat))
    if new_bodies[: len(bodies)] != bodies or bool(bodies) != bool(new_bodies):
        return 0
    same = min([same, *(each.end for each in new_bodies[len(bodies) :] if each.end is not None)])
    reply = next((at for at in range(same - 1, 0, -1) if was[at].role == "assistant"), 0)
    return reply and ledger.block_start(reply)
