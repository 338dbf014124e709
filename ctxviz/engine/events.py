"""What a log's own app did to its history between two requests: compactions, clearings and trims."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ctxviz.engine.recorded import RecordedPlanner
from ctxviz.engine.replaying import Replay
from ctxviz.engine.request import Request


class Event(NamedTuple):
    kind: Literal["compaction", "clearing", "trim"]  # a trim leaves messages out and writes no summary
    before: Request | None  # None where the log opens with a summary
    after: Request
    summary: str  # as the app wrote it; empty where it is encrypted
    summary_at: int | None  # its position; None where only a request's body has it
    positions: tuple[int, ...]  # of the messages that were replaced, cleared or left out
    tokens_freed: int  # our count of those messages, less what took their place


class Move(NamedTuple):
    """A message begins or ceases to be sent whole."""

    number: int  # of the first request of which that is so
    position: int
    sign: Literal[1, -1]


def events(replay: Replay, start: int = 0) -> list[Event]:
    """In order, from the request numbered `start` on. A replay under a policy has none."""
    if not replay.setup.as_recorded:
        return []
    return [event for before, after in _pairs(replay, start) for event in _between(replay, before, after)]


def moves(replay: Replay, start: int = 0) -> Iterator[Move]:
    """From the request numbered `start` on, in no order."""
    if isinstance(planner := replay._planner, RecordedPlanner):
        for before, after in _pairs(replay, start):
            for at in planner.changed(before, after):
                yield Move(after.number, at, 1 if replay.verdict(after, at) == "kept" else -1)
        return
    for at in range(len(replay.chat.messages)):
        if span := replay.sent_whole_in(at):
            both = Move(span.start, at, 1), Move(span.stop, at, -1)
            yield from (move for move in both if start <= move.number < len(replay.requests))


def _pairs(replay: Replay, start: int) -> Iterator[tuple[Request | None, Request]]:
    return ((replay.requests[r.number - 1] if r.number else None, r) for r in replay.requests[start:])


def _between(replay: Replay, before: Request | None, after: Request) -> Iterator[Event]:
    messages, reply = replay.chat.messages, replay.reply(after)
    new = range(before.end if before else 0, after.end)
    summaries = [at for at in new if messages[at].injected == "compaction"]
    was = (before.summary, before.cleared, replay.left_out(before)) if before else (None, 0, 0)
    if not (summaries or (reply and reply.clears)) and was == (
        after.summary,
        after.cleared,
        replay.left_out(after),
    ):
        return
    sizes = (_sizes(replay, before) if before else {}) | {at: replay.tokens(at) for at in new}
    now = _sizes(replay, after)
    gone = sorted(sizes.keys() - now.keys())
    for at in summaries:
        replaced, gone = tuple(p for p in gone if p < at), [p for p in gone if p >= at]
        freed = sum(sizes[p] for p in replaced) - sizes[at]
        yield Event("compaction", before, after, messages[at].text, at, replaced, freed)
    old, summary, freed = before.summary if before else None, after.summary, sum(sizes[p] for p in gone)
    if summary and not summaries and summary.text != (old and old.text):
        freed += (old.tokens if old else 0) - summary.tokens
        yield Event("compaction", before, after, summary.text, None, tuple(gone), freed)
    elif gone:
        yield Event("trim", before, after, "", None, tuple(gone), freed)
    cleared = tuple(
        at
        for at in sorted(sizes.keys() & now.keys())
        if replay.verdict(after, at) == "cleared" and not (before and replay.verdict(before, at) == "cleared")
    )
    if cleared:
        yield Event("clearing", before, after, "", None, cleared, sum(sizes[at] - now[at] for at in cleared))


def _sizes(replay: Replay, request: Request) -> dict[int, int]:
    return {part.position: part.tokens for part in replay.parts(request) if part.position is not None}
