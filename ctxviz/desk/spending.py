"""Where a chat's money went: what each tool, file and result cost over all the requests that sent it.

A request's new messages pay what it paid for tokens that were not cached, and its older ones share the
rest of its input's price. So the parts of a request add up to its bill, and never to more.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, groupby
from typing import NamedTuple

from ctxviz.chat import Message, ToolCall, excerpt
from ctxviz.cost.bills import Bill, Dollars
from ctxviz.cost.calls import Totals
from ctxviz.engine import Replay

_PATH_KEYS = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "filename", "file")
_PATH_CHARACTERS = 36
_KINDS = {"tool": "Tool results", "assistant": "Replies and tool calls, resent", "user": "Your messages"}


class Spent(NamedTuple):
    name: str
    tokens: int  # its size, counted once
    sent_tokens: int  # over all the requests that sent it
    dollars: float


class Spending(NamedTuple):
    """Each list runs from the dearest down. `by_kind` adds up to the whole bill."""

    by_kind: list[Spent]
    by_tool: list[Spent]
    by_file: list[Spent]
    by_result: list[Spent]


def spending(replay: Replay, bill: Bill | None, recorded: Totals | None = None) -> Spending:
    """`recorded` says which other calls were delegated. With no bill, all dollars are 0."""
    messages, each = replay.chat.messages, _messages(replay, bill)
    tools: list[Spent] = []
    files: list[Spent] = []
    results: list[Spent] = []
    calls: dict[str, ToolCall] = {}
    for position, (message, spent) in enumerate(zip(messages, each, strict=True)):
        calls |= {call.id: call for call in message.calls}
        uses = [(call, _part(spent, call, message)) for call in message.calls]
        if message.role == "tool":
            call = calls.get(message.call_id) or ToolCall("", message.name or "unnamed", "")
            uses.append((call, spent))
            name = f"{call.name} {_subject(call)} (turn {max(1, replay.turn_of(position))})"
            results.append(spent._replace(name=name))
        for call, part in uses:
            tools.append(part._replace(name=call.name))
            if path := _path(call):
                files.append(part._replace(name=path))
    kinds = [*each, *_beyond_messages(replay, each, bill, recorded)]
    by_file = [spent._replace(name=_end_of(spent.name)) for spent in _summed(files)]
    return Spending(_summed(kinds), _summed(tools), by_file, _dearest(results))


def input_tokens(replay: Replay, bill: Bill | None) -> int:
    """Of the chat's own requests. One that was never billed has an empty line."""
    return sum(each.input_tokens for each in (bill.lines if bill else replay.requests))


def _messages(replay: Replay, bill: Bill | None) -> list[Spent]:
    """What each message cost, named by its kind."""
    count, messages = len(replay.requests), replay.chat.messages
    sizes = [
        replay.tokens(at) + m.unlogged_tokens * replay.setup.as_recorded for at, m in enumerate(messages)
    ]
    spans = [list(_sent_in(replay, position)) for position in range(len(messages))]
    new, steps = [0] * count, [0] * (count + 1)
    for size, its in zip(sizes, spans, strict=True):
        for span in its:
            new[span.start] += size
            steps[span.start] += size
            steps[span.stop] -= size
    carried = list(accumulate(steps))
    # Where we count more than a request had, each message shrinks alike.
    scales = [min(1, r.input_tokens / (carried[r.number] or 1)) for r in replay.requests]
    new_rates, old_rates = [0.0] * count, [0.0] * count
    for line in bill.lines if bill else ():
        number, missed = line.number, line.input_tokens - line.cached_tokens
        scale = scales[number] = min(1, line.input_tokens / (carried[number] or 1))
        missed_dollars, fresh = line.buckets.uncached + line.buckets.written, new[number] * scale
        fresh_dollars = missed_dollars * min(1, fresh / (missed or 1))
        fresh_dollars += line.buckets.cached * max(0, fresh - missed) / (line.cached_tokens or 1)
        rest = missed_dollars + line.buckets.cached - fresh_dollars
        new_rates[number] = fresh_dollars / (new[number] or 1)
        old_rates[number] = scale * rest / max(1, line.input_tokens - fresh)
    rates, times = [0.0, *accumulate(old_rates)], [0.0, *accumulate(scales)]
    return [
        Spent(
            _kind(message),
            size,
            int(size * sum(times[span.stop] - times[span.start] for span in its) + 1e-6),
            size * sum(new_rates[span.start] + rates[span.stop] - rates[span.start + 1] for span in its),
        )
        for message, size, its in zip(messages, sizes, spans, strict=True)
    ]


def _sent_in(replay: Replay, position: int) -> Iterator[range]:
    """Runs of the requests that send a message whole. Only a log of bodies can have more than one."""
    if not (replay.setup.as_recorded and replay.chat.log and replay.chat.log.requests):
        yield from filter(None, [replay.sent_whole_in(position)])
        return
    for is_sent, run in groupby(replay.requests, key=lambda r: replay.verdict(r, position) == "kept"):
        if is_sent:
            numbers = [request.number for request in run]
            yield range(numbers[0], numbers[-1] + 1)


def _beyond_messages(
    replay: Replay, messages: list[Spent], bill: Bill | None, recorded: Totals | None
) -> Iterator[Spent]:
    lacks = any(request.sections.hidden for request in replay.requests)
    name = "Not in the log (prompt, tools)" if lacks else "Tool definitions and the app's notes"
    sent = input_tokens(replay, bill) - sum(each.sent_tokens for each in messages)
    if bill is None:
        yield Spent(name, 0, sent, 0)
        return
    paid = Dollars(*map(sum, zip(*(line.buckets for line in bill.lines), strict=True)))
    rest = paid.uncached + paid.cached + paid.written - sum(each.dollars for each in messages)
    yield Spent(name, 0, sent, max(0, rest))
    yield Spent("Output: writing the replies", 0, 0, paid.output)
    yield Spent("Writing summaries", 0, 0, paid.summarizing)
    yield Spent("Fees", 0, 0, sum(line.fee_dollars for line in bill.lines))
    others = sum(line.dollars for line in bill.other_lines)
    delegated = min(others, recorded.delegated_dollars if recorded else 0)
    yield Spent("Delegated calls", 0, 0, delegated)
    yield Spent("Retried, rewound and other calls", 0, 0, others - delegated)


def _kind(message: Message) -> str:
    if message.injected:
        return "The app's summaries" if message.injected == "compaction" else "Notes that the app added"
    return _KINDS.get(message.role, "System prompt")


def _part(spent: Spent, call: ToolCall, message: Message) -> Spent:
    """A call's share of its message, by length. What a call writes to a file is resent too."""
    whole = len(message.text) + len(message.reasoning) + sum(len(each.arguments) for each in message.calls)
    share = len(call.arguments) / (whole or 1) * max(0, 1 - message.unlogged_tokens / (spent.tokens or 1))
    return Spent("", int(spent.tokens * share), int(spent.sent_tokens * share), spent.dollars * share)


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


def _summed(parts: Iterable[Spent]) -> list[Spent]:
    named: dict[str, list[Spent]] = defaultdict(list)
    for part in parts:
        named[part.name].append(part)
    return _dearest(
        Spent(name, sum(p.tokens for p in its), sum(p.sent_tokens for p in its), sum(p.dollars for p in its))
        for name, its in named.items()
    )


def _dearest(parts: Iterable[Spent]) -> list[Spent]:
    counted = (part for part in parts if part.sent_tokens > 0 or part.dollars > 1e-9)
    return sorted(counted, key=lambda part: (-part.dollars, -part.sent_tokens))
