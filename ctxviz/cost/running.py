"""What a log's calls cost so far. As the log grows, only its new replies are priced."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

from ctxviz.chat import Call
from ctxviz.cost.bills import Bill, Line
from ctxviz.cost.calls import Row, Table, log_of, table, table_of
from ctxviz.cost.recorded import NOT_BILLED, placed
from ctxviz.engine import Replay, Request
from ctxviz.engine.revising import unchanged
from ctxviz.providers.models import Model


@dataclass(frozen=True, eq=False)
class Running:
    requests: tuple[Request, ...]
    terms: object  # all else on which a price depends
    table: Table  # its rows are the replies' in order, and then `others`
    numbers: list[int]  # of the request that each reply answers
    others: list[Row]
    lines: tuple[Line, ...]  # one for each request
    first_seen: dict[object, int]  # the request in which each call's name, and each model's, first stood

    @cached_property
    def bill(self) -> Bill:
        """Its misses are not explained, which would take every request's body."""
        return Bill(
            lines=self.lines,
            other_lines=tuple(row.line for row in self.others),
            rules=self.table.rows[len(self.numbers) - 1].tariff.rules,
            estimated=False,
            hits_known=self.table.totals.hit_rate is not None,
            source="usage",
        )


def running(replay: Replay, chosen: Model | None, earlier: Running | None = None) -> Running:
    """The same whatever `earlier` is. It is quick if that was of the same log, a little shorter."""
    chat = replay.chat
    terms = (chosen, chat.model, chat.log and chat.log.other_calls)
    if earlier and earlier.terms == terms and (grown := _grown(earlier, replay)):
        return grown
    whole = table_of([chat], chosen)
    own, others = placed(replay, whole.rows)
    first_seen = dict.fromkeys((_name(row.call) for row in others), -1)
    return _with(Running((), terms, whole, [], others, (), first_seen), replay, own, whole)


def _grown(earlier: Running, replay: Replay) -> Running | None:
    """None where a new reply could change an older one's row: it repeats that call, or brings a model."""
    if not (kept := unchanged(earlier.requests, replay.requests)):
        return None
    new = table([log_of(replay.chat, replay.requests[kept - 1].end + 1)], earlier.table.pricing)
    for call in (row.call for row in new.rows):
        is_repeat = call.usage.call and earlier.first_seen.get(_name(call), kept) < kept
        if is_repeat or earlier.first_seen.get(call.usage.model, kept) >= kept:
            return None
    numbers = earlier.numbers[: bisect_left(earlier.numbers, kept)]
    before = replace(earlier, numbers=numbers, lines=earlier.lines[:kept])
    return _with(before, replay, placed(replay, new.rows, kept)[0], new)


def _with(before: Running, replay: Replay, own: list[tuple[Request, Row]], newest: Table) -> Running:
    first_seen, lines = dict(before.first_seen), {request.number: row.line for request, row in own}
    for request, row in own:
        for key in (_name(row.call), row.call.usage.model):
            first_seen[key] = min(first_seen.get(key, request.number), request.number)
    rows = [*before.table.rows[: len(before.numbers)], *(row for _, row in own), *before.others]
    numbers = range(len(before.lines), len(replay.requests))
    return replace(
        before,
        requests=replay.requests,
        table=replace(newest, rows=rows),
        numbers=[*before.numbers, *lines],
        lines=before.lines + tuple(replace(lines.get(n, NOT_BILLED), number=n) for n in numbers),
        first_seen=first_seen,
    )


def _name(call: Call) -> object:
    return call.usage.call, call.usage.input_tokens
