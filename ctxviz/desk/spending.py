"""Where a chat's money went: what each tool, file and result cost over all the requests that sent it.

A request's new messages pay what it paid for tokens that were not cached, and its older ones share the
rest of its input's price. So the parts of a request add up to its bill, and never to more.

Each message and request is measured once, as a row of an array. A log that grew only adds rows.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxviz.chat import Message, ToolCall, excerpt
from ctxviz.cost.bills import Bill, Dollars, Line
from ctxviz.cost.calls import Totals
from ctxviz.engine import Replay, Request
from ctxviz.engine.events import moves
from ctxviz.engine.revising import unchanged

Array = NDArray[Any]

_PATH_KEYS = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "filename", "file")
_PATH_CHARACTERS = 36
_KINDS = {"tool": "Tool results", "assistant": "Replies and tool calls, resent", "user": "Your messages"}


class Spent(NamedTuple):
    name: str
    tokens: int  # its size, counted once
    sent_tokens: int  # over all the requests that sent it
    dollars: float


class _Measured(NamedTuple):
    requests: Sequence[Request] = ()
    lines: Sequence[Line | Request] = ()  # the requests again, where there is no bill
    paid: Array = np.zeros((0, 8))  # for each line: input and cached tokens, its `Dollars`, and its fees
    moves: Array = np.zeros((0, 3), int)  # each is a `Move`
    messages: Array = np.zeros((0, 2), int)  # size, kind
    uses: Array = np.zeros((0, 4))  # for each call and result: position, share of that message, tool, file
    names: dict[str, int] = {}  # noqa: RUF012  # the number of each kind, tool and file
    calls: dict[str, ToolCall] = {}  # noqa: RUF012
    results: dict[int, str] = {}  # noqa: RUF012  # their names, by position


class Spending:
    """Each list runs from the dearest down. `by_kind` adds up to the whole bill.

    `recorded` says which other calls were delegated. With no bill, all dollars are 0.
    `earlier` changes no result. It spares the work on requests that it shares.
    """

    def __init__(
        self, replay: Replay, bill: Bill | None, recorded: Totals | None, earlier: Spending | None = None
    ) -> None:
        self._measured: _Measured = _measured(replay, bill, earlier._measured if earlier else _Measured())
        self._each = _each_message(self._measured)
        self.input_tokens = int(self._measured.paid[:, 0].sum())  # of the chat's own requests
        kinds = self._summed(self._measured.messages[:, 1], self._each)
        self.by_kind = _dearest([*kinds, *self._beyond(kinds, bill, recorded)])

    @cached_property
    def by_tool(self) -> list[Spent]:
        return _dearest(self._by_use(2))

    @cached_property
    def by_file(self) -> list[Spent]:
        return _dearest(each._replace(name=_end_of(each.name)) for each in self._by_use(3) if each.name)

    @cached_property
    def by_result(self) -> list[Spent]:
        each = self._each.tolist()
        return _dearest(_spent(name, *each[at]) for at, name in self._measured.results.items())

    def _by_use(self, column: int) -> list[Spent]:
        uses = self._measured.uses
        parts = self._each[uses[:, 0].astype(int)] * uses[:, 1:2]
        parts[:, :2] = np.floor(parts[:, :2])
        return self._summed(uses[:, column].astype(int), parts)

    def _summed(self, groups: Array, parts: Array) -> list[Spent]:
        names = self._measured.names
        sums = (np.bincount(groups, column, len(names)).tolist() for column in parts.T)
        return list(map(_spent, names, *sums))

    def _beyond(self, kinds: list[Spent], bill: Bill | None, recorded: Totals | None) -> Iterator[Spent]:
        lacks = any(request.sections.hidden for request in self._measured.requests)
        *buckets, fees = self._measured.paid[:, 2:].sum(axis=0).tolist()
        paid = Dollars(*buckets)
        yield Spent(
            "Not in the log (prompt, tools)" if lacks else "Tool definitions and the app's notes",
            0,
            self.input_tokens - sum(each.sent_tokens for each in kinds),
            max(0, paid.uncached + paid.cached + paid.written - sum(each.dollars for each in kinds)),
        )
        yield Spent("Output: writing the replies", 0, 0, paid.output)
        yield Spent("Writing summaries", 0, 0, paid.summarizing)
        yield Spent("Fees", 0, 0, fees)
        others = sum(line.dollars for line in bill.other_lines) if bill else 0
        delegated = min(others, recorded.delegated_dollars if recorded else 0)
        yield Spent("Delegated calls", 0, 0, delegated)
        yield Spent("Retried, rewound and other calls", 0, 0, others - delegated)


def _measured(replay: Replay, bill: Bill | None, old: _Measured) -> _Measured:
    lines: Sequence[Line | Request] = bill.lines if bill else replay.requests
    priced, kept = unchanged(old.lines, lines), unchanged(old.requests, replay.requests)
    start, old = (replay.requests[kept - 1].end, old) if kept else (0, _Measured(paid=old.paid))
    names, calls, results = dict(old.names), dict(old.calls), dict(old.results)
    for position in range(start, len(old.messages)):
        results.pop(position, None)

    def number(name: str) -> int:
        return names.setdefault(name, len(names))

    messages, uses = [], []
    for position, message in enumerate(replay.chat.messages[start:], start):
        size = replay.tokens(position) + message.unlogged_tokens * replay.setup.as_recorded
        messages.append((size, number(_kind(message))))
        calls |= {call.id: call for call in message.calls}
        shares = [(call, _share(call, message, size)) for call in message.calls]
        if message.role == "tool":
            call = calls.get(message.call_id) or ToolCall("", message.name or "unnamed", "")
            shares.append((call, 1))
            results[position] = f"{call.name} {_subject(call)} (turn {max(1, replay.turn_of(position))})"
        uses += [(position, share, number(call.name), number(_path(call))) for call, share in shares]
    return _Measured(
        replay.requests,
        lines,
        _joined(old.paid[:priced], map(_paid, lines[priced:])),
        _joined(old.moves[old.moves[:, 0] < kept], moves(replay, kept)),
        _joined(old.messages[:start], messages),
        _joined(old.uses[old.uses[:, 0] < start], uses),
        names,
        calls,
        results,
    )


def _joined(old: Array, new: Iterable[Sequence[float]]) -> Array:
    return np.concatenate([old, np.array(list(new), old.dtype).reshape(-1, old.shape[1])])


def _paid(line: Line | Request) -> Sequence[float]:
    if isinstance(line, Request):
        return line.input_tokens, 0, *Dollars(), 0
    return line.input_tokens, line.cached_tokens, *line.buckets, line.fee_dollars


def _each_message(measured: _Measured) -> Array:
    """Its size, the tokens that were sent of it, and their price."""
    sizes, (numbers, positions, signs) = measured.messages[:, 0], measured.moves.T
    sent, cached, uncached_dollars, cached_dollars, written_dollars = measured.paid.T[:5]
    new = np.bincount(numbers, sizes[positions] * (signs > 0), len(sent))
    carried = np.bincount(numbers, sizes[positions] * signs, len(sent)).cumsum()
    # Where we count more than a request had, each message shrinks alike.
    scales = np.minimum(1, sent / np.maximum(1, carried))
    missed, missed_dollars, fresh = sent - cached, uncached_dollars + written_dollars, new * scales
    fresh_dollars = missed_dollars * np.minimum(1, fresh / np.maximum(1, missed))
    fresh_dollars += cached_dollars * np.maximum(0, fresh - missed) / np.maximum(1, cached)
    old_rates = scales * (missed_dollars + cached_dollars - fresh_dollars) / np.maximum(1, sent - fresh)

    def summed(rates: Array, first_rates: Array) -> Array:
        """A message that enters pays for all requests from there on. One that leaves is repaid the rest."""
        rest = rates[::-1].cumsum()[::-1]
        each = signs * rest[numbers] + (signs > 0) * (first_rates - rates)[numbers]
        total: Array = sizes * np.bincount(positions, each, len(sizes))
        return total

    dollars = summed(old_rates, fresh_dollars / np.maximum(1, new))
    return np.column_stack([sizes, np.floor(summed(scales, scales) + 1e-3), np.maximum(0, dollars)])


def _spent(name: str, tokens: float, sent_tokens: float, dollars: float) -> Spent:
    return Spent(name, int(tokens), int(sent_tokens), dollars)


def _kind(message: Message) -> str:
    if message.injected:
        return "The app's summaries" if message.injected == "compaction" else "Notes that the app added"
    return _KINDS.get(message.role, "System prompt")


def _share(call: ToolCall, message: Message, size: int) -> float:
    """A call's share of its message, by length. What a call writes to a file is resent too."""
    whole = len(message.text) + len(message.reasoning) + sum(len(each.arguments) for each in message.calls)
    return len(call.arguments) / (whole or 1) * max(0, 1 - message.unlogged_tokens / (size or 1))


def _arguments(call: ToolCall) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call.arguments), dict):
            return arguments
    return {}


def _path(call: ToolCall) -> str:
    return next((path for path in map(_arguments(call).get, _PATH_KEYS) if isinstance(path, str)), "")


def _subject(call: ToolCall) -> str:
    first = next((value for value in _arguments(call).values() if isinstance(value, str)), call.arguments)
    return _end_of(_path(call)) or excerpt(first, _PATH_CHARACTERS)


def _end_of(path: str) -> str:
    """Its last folders, whole where they fit."""
    if len(path) <= _PATH_CHARACTERS:
        return path
    end = path[-_PATH_CHARACTERS:]
    return f"…{end[end.index('/') :] if '/' in end else end}"


def _dearest(parts: Iterable[Spent]) -> list[Spent]:
    counted = (part for part in parts if part.sent_tokens > 0 or part.dollars > 1e-9)
    return sorted(counted, key=lambda part: (-part.dollars, -part.sent_tokens))
