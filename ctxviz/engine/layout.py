"""The order in which a request is sent, and how much of it another request shares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.engine.ledger import Ledger, Run, Track
from ctxviz.engine.portable import Part
from ctxviz.engine.request import Request, as_sent
from ctxviz.engine.shaping import Shaper
from ctxviz.memory.notes import NoteCost
from ctxviz.policy import Policy
from ctxviz.text.caching import remembered

__all__ = ["Frame", "Part", "Run", "Shared"]

_LONGEST_NOTE = 20_000  # characters


class Frame(NamedTuple):
    """What all requests of one replay have in common."""

    ledger: Ledger
    policy: Policy
    facts: Message | None
    facts_tokens: int
    note_tokens: NoteCost
    recorded: dict[int, list[Part | Run]] | None = None  # as recorded, each request's pieces, by its end
    shaper: Shaper | None = None  # only for the portable shape


class Shared(NamedTuple):
    """The leading whole messages that two requests have in common. Tools count toward `tokens`."""

    messages: int
    tokens: int
    # The first messages that differ. None where a request has no more.
    earlier: Part | None
    later: Part | None


@remembered(64, _LONGEST_NOTE)  # Most requests send the notes of the last.
def note(text: str) -> Message:
    return Message("system", text)


def parts(frame: Frame, request: Request) -> Iterator[Part]:
    """Each message and note by itself, whatever the request's shape makes of them."""
    return _each(frame, request, _pieces(frame, request))


def sent(frame: Frame, request: Request) -> Iterator[Part]:
    return _each(frame, request, _shaped(frame, request))


def groups(frame: Frame, request: Request) -> list[list[Part]]:
    """The parts that make up each message that is sent."""
    each = list(parts(frame, request))
    return frame.shaper.groups(each) if frame.shaper else [[part] for part in each]


def shape_tokens(frame: Frame, request: Request) -> int:
    """What the shape adds to the parts. Below 0 where joining saves more than marks and fillers cost."""
    pieces = _pieces(frame, request)
    return _tokens(_shaped(frame, request, pieces)) - _tokens(pieces)


def _tokens(pieces: list[Part | Run]) -> int:
    return sum(p.tokens if isinstance(p, Part) else p.track.between(p.start, p.stop) for p in pieces)


def _shaped(frame: Frame, request: Request, pieces: list[Part | Run] | None = None) -> list[Part | Run]:
    pieces = pieces or _pieces(frame, request)
    return frame.shaper.shape(pieces, partial(_part, frame, request)) if frame.shaper else pieces


def _each(frame: Frame, request: Request, pieces: list[Part | Run]) -> Iterator[Part]:
    for piece in pieces:
        if isinstance(piece, Part):
            yield piece
        else:
            yield from (_part(frame, request, piece.track, at) for at in range(piece.start, piece.stop))


def first_message(frame: Frame, request: Request) -> Message | None:
    return next((part.message for part in sent(frame, request)), None)


def shared(frame: Frame, earlier: Request, later: Request) -> Shared:
    """Stretches that both requests take from the same place are skipped by their running sums."""
    messages = 0
    tokens = min(earlier.sections.tools, later.sections.tools)
    tokens += min(earlier.sections.hidden, later.sections.hidden)
    old, new = _shaped(frame, earlier)[::-1], _shaped(frame, later)[::-1]
    while old and new:
        a, b = old[-1], new[-1]
        if isinstance(a, Run) and isinstance(b, Run) and a.track is b.track and a.start == b.start:
            step = min(a.stop, b.stop) - a.start
            tokens += a.track.between(a.start, a.start + step)
        else:
            left, right = _head(frame, earlier, a), _head(frame, later, b)
            if as_sent(left.message) != as_sent(right.message):
                return Shared(messages, tokens, left, right)
            step = 1
            tokens += right.tokens
        messages += step
        _advance(old, step)
        _advance(new, step)
    return Shared(
        messages,
        tokens,
        _head(frame, earlier, old[-1]) if old else None,
        _head(frame, later, new[-1]) if new else None,
    )


def _pieces(frame: Frame, request: Request) -> list[Part | Run]:
    if frame.recorded is not None:
        return frame.recorded[request.end]
    ledger, policy, held = frame.ledger, frame.policy, frame.ledger.held
    cut, question = request.cut, request.question
    pieces: list[Part | Run] = []

    def add_note(section: str, text: str, tokens: int) -> None:
        if text:
            pieces.append(Part(note(text), tokens, section, None))

    def add_run(track: Track, start: int, stop: int) -> None:
        if start < stop:
            pieces.append(Run(track, start, stop))

    def add_history(start: int, stop: int) -> None:
        add_run(ledger.stubbed, start, min(stop, request.cleared))
        add_run(ledger.whole, max(start, request.cleared), stop)

    if policy.timestamp == "top":
        add_note("clock", request.clock, frame.note_tokens(request.clock))
    add_run(ledger.whole, 0, ledger.prompt_end)
    if frame.facts:
        pieces.append(Part(frame.facts, frame.facts_tokens, "facts", None))
    if request.retrieval and policy.retrieved_first:
        add_note("retrieved", request.retrieval.text, request.retrieval.tokens)
    add_note("record", request.record.text, request.record.tokens)
    add_run(held, 0, held.before(question if 0 <= question < cut else cut))
    if request.summary:
        add_note("summary", request.summary.text, request.summary.tokens)
    turn_start = ledger.block_start(question) if question >= cut else cut
    add_history(cut, turn_start)
    if request.retrieval and not policy.retrieved_first:
        add_note("retrieved", request.retrieval.text, request.retrieval.tokens)
    if policy.timestamp == "end":
        add_note("clock", request.clock, frame.note_tokens(request.clock))
    if 0 <= question < cut:
        add_run(ledger.whole, question, question + 1)
        add_run(held, held.before(question + 1), held.before(cut))
    add_history(turn_start, request.end)
    return pieces


def _part(frame: Frame, request: Request, track: Track, at: int) -> Part:
    message, position = track.messages[at], track.positions[at]
    if position < 0:
        return Part(message, track.between(at, at + 1), "filler", None)
    if position == request.question:
        section = "question"
    elif frame.recorded is not None and message.injected == "compaction":
        section = "summary"
    elif position in frame.ledger.held_positions:
        section = "system" if message.is_instruction else "pinned"
    else:
        section = "results" if message.role == "tool" else "history"
    return Part(message, track.between(at, at + 1), section, position)


def _head(frame: Frame, request: Request, piece: Part | Run) -> Part:
    return piece if isinstance(piece, Part) else _part(frame, request, piece.track, piece.start)


def _advance(stack: list[Part | Run], step: int) -> None:
    piece = stack.pop()
    if isinstance(piece, Run) and piece.start + step < piece.stop:
        stack.append(Run(piece.track, piece.start + step, piece.stop))
