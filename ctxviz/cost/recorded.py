"""The bill of a log's own requests, with its misses explained, and what a cure would have saved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ctxviz.cache.causes import Cause
from ctxviz.cache.cures import REMEDIES, Edit, with_marks
from ctxviz.cache.recorded import Paid, explained, idle_seconds
from ctxviz.cache.simulator import Served
from ctxviz.chat import Chat, Logged
from ctxviz.cost.auditing import Audited, attempts
from ctxviz.cost.bills import Bill, Line, money
from ctxviz.cost.calls import Row, line_of, log_of, served_of, table
from ctxviz.cost.pricing import Pricing, Tariff
from ctxviz.engine import Replay, Request
from ctxviz.providers.blocks import Itemized
from ctxviz.providers.cache_rules import NO_CACHE, Rules
from ctxviz.providers.models import Model

NOT_BILLED = line_of(0, Served(input_tokens=0), Tariff(None, NO_CACHE))


class Cured(NamedTuple):
    """The same log without and with a cure. Both bills are worked out alike, so they can be compared."""

    action: str
    before: Bill
    after: Bill

    @property
    def saved_dollars(self) -> float:
        return round(self.before.dollars - self.after.dollars, 12)

    def sentence(self) -> str:
        if self.saved_dollars > 0:
            return f"{self.action} would save {money(self.saved_dollars)} at best."
        if self.saved_dollars < 0:
            return f"{self.action} would cost {money(-self.saved_dollars)} more than it saves."
        return f"{self.action} would save nothing."


class _Predicted(NamedTuple):
    number: int | None  # of its request in the replay; None for one that was sent again
    audited: Audited
    tariff: Tariff


def pricing_for(chat: Chat, chosen: Model) -> Pricing:
    names = [call.usage.model for call in log_of(chat).calls]
    bodies = chat.log.requests if chat.log else ()
    return Pricing.of(chosen, names or (str(each.body.get("model") or "") for each in bodies))


def from_usage(replay: Replay, pricing: Pricing, *, only_priced: bool = False) -> Bill | None:
    """The table of billed calls, by request. One with no usage has an empty line, unless `only_priced`."""
    own, others = placed(replay, table([log_of(replay.chat)], pricing).rows)
    rows = [*(row for _, row in own), *others]
    if not any(row.tariff.model or not only_priced for row in rows):
        return None
    paid = [
        Paid(request, row.call.usage, served_of(row.call.usage), row.tariff.rules) for request, row in own
    ]
    predicted = {each.number: each.audited for each in _predicted(replay, pricing) if each.number is not None}
    lines = {
        request.number: line_of(
            request.number, served, row.tariff, row.line.output_tokens, row.line.fee_dollars
        )
        for (request, row), served in zip(own, explained(replay, paid, predicted), strict=True)
        if row.tariff.model or not only_priced
    }
    return Bill(
        lines=tuple(lines.values()) if only_priced else _for_each_request(replay, lines),
        other_lines=tuple(row.line for row in others if row.tariff.model or not only_priced),
        rules=own[-1][1].tariff.rules if own else rows[-1].tariff.rules,
        estimated=False,
        hits_known=any(row.call.usage.cache_reported for row in rows),
        models=frozenset(row.tariff.model for row in rows if row.tariff.model),
        source="usage",
    )


def from_bodies(replay: Replay, pricing: Pricing, edit: Edit | None = None) -> Bill | None:
    """What `audit` predicts of the chat's request bodies, with the output of their replies."""
    if not (predicted := _predicted(replay, pricing, edit)):
        return None
    lines, others = {}, []
    for number, audited, tariff in predicted:
        if number is None:
            others.append(line_of(0, audited, tariff))
        else:
            lines[number] = line_of(number, audited, tariff, replay.requests[number].reply_tokens or 0)
    return Bill(
        lines=_for_each_request(replay, lines),
        other_lines=tuple(others),
        rules=predicted[-1].tariff.rules,
        estimated=any(each.audited.estimated for each in predicted),
        models=frozenset(each.tariff.model for each in predicted if each.tariff.model),
        source="bodies",
    )


def cured(replay: Replay, model: Model, cause: Cause) -> Cured | None:
    """Send a log again with a cause cured. None where the log does not hold enough to try."""
    if not (remedy := REMEDIES.get(cause)):
        return None
    pricing = pricing_for(replay.chat, model)
    if (before := from_bodies(replay, pricing)) and (after := from_bodies(replay, pricing, remedy.edit)):
        is_possible = cause != "expired" or before.rules.long_ttl or after.lines != before.lines
        return Cured(remedy.action, before, after) if is_possible else None
    if cause == "expired" and (before := from_usage(replay, pricing)) and before.rules.long_ttl:
        longer = _with_longer_lifetime(replay, pricing, before)
        return Cured(remedy.action, before, longer) if longer.lines != before.lines else None
    return None


def _with_longer_lifetime(replay: Replay, pricing: Pricing, bill: Bill) -> Bill:
    """By the log's own times: a pause within that lifetime loses nothing, but each write costs more."""
    lines = list(bill.lines)
    for request, row in placed(replay, table([log_of(replay.chat)], pricing).rows)[0]:
        line, rules = lines[request.number], row.tariff.rules
        if not rules.long_ttl:
            continue
        if line.cause == "expired" and line.earlier is not None:
            idle = idle_seconds(replay, replay.requests[line.earlier], request) or 0
            if idle <= rules.long_lifetime_seconds and line.shared_tokens < line.resent_tokens:
                written = max(0, line.written_tokens - line.lost_tokens)
                line = replace(line, cached_tokens=line.resent_tokens, written_tokens=written, cause=None)
        line = replace(line, long_written_tokens=line.written_tokens)
        lines[request.number] = line_of(line.number, line, row.tariff, line.output_tokens, line.fee_dollars)
    return replace(bill, lines=tuple(lines))


def placed(
    replay: Replay, rows: Sequence[Row], start: int = 0
) -> tuple[list[tuple[Request, Row]], list[Row]]:
    """The rows of the chat's own replies, each with its request from `start` on, and all the others."""
    billed = ((request, usage) for request in replay.requests[start:] if (usage := replay.billed(request)))
    own = [
        (next(request for request, usage in billed if usage.call == row.call.usage.call), row)
        for row in rows
        if row.call.kind == "reply"
    ]
    return own, [row for row in rows if row.call.kind != "reply"]


def _for_each_request(replay: Replay, lines: dict[int, Line]) -> tuple[Line, ...]:
    return tuple(lines.get(n) or replace(NOT_BILLED, number=n) for n in range(len(replay.requests)))


def _predicted(replay: Replay, pricing: Pricing, edit: Edit | None = None) -> list[_Predicted]:
    log = replay.chat.log.requests if replay.chat.log else ()
    tariffs = [pricing.of_request(each) for each in log]
    if any(each.usage and each.usage.written_tokens for each in log):
        edit = _marked_if_bare(edit)
    numbers = {request.end: request.number for request in replay.requests}
    results = attempts(_renamed(log, tariffs), pricing, edit)
    read = [each for each in zip(log, results, tariffs, strict=True) if isinstance(each[1], Audited)]
    # A request that was sent again stands for the one that was kept, which is the next with a place.
    stands_for, number = [], None
    for logged, *_ in reversed(read):
        stands_for.append(number := numbers.get(-1 if logged.end is None else logged.end, number))
    stands_for.reverse()
    return [
        _Predicted(
            numbers.get(-1 if logged.end is None else logged.end),
            replace(audited, earlier=None if audited.earlier is None else stands_for[audited.earlier]),
            tariff,
        )
        for logged, audited, tariff in read
        if isinstance(audited, Audited)
    ]


def _renamed(log: Sequence[Logged], tariffs: Sequence[Tariff]) -> Iterator[Logged]:
    for each, tariff in zip(log, tariffs, strict=True):
        yield replace(each, body=each.body | {"model": tariff.model.name}) if tariff.model else each


def _marked_if_bare(then: Edit | None) -> Edit:
    """A bill with writes shows that there were marks, though a trace's copy of the request has none."""

    def edit(request: Itemized, rules: Rules) -> Itemized:
        if not (rules.marks_itself or any(block.mark for block in request.blocks)):
            request = with_marks(request, rules)
        return then(request, rules) if then else request

    return edit
