"""The one table of billed calls, which feeds every recorded dollar on every page and command."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from math import fsum
from typing import Literal, NamedTuple

from ctxviz.cache.simulator import Served
from ctxviz.chat import Call, Chat, Usage, excerpt, plural
from ctxviz.cost.bills import Line, money, priced
from ctxviz.cost.findings import percent
from ctxviz.cost.pricing import Pricing, Tariff
from ctxviz.files.agent_calls import Billed, billed_of, once
from ctxviz.providers.models import Model, Prices
from ctxviz.providers.table import provider_of
from ctxviz.text.tables import Cell, rounded

By = Literal["log", "day", "model"]

HEADER = ("Calls", "Input", "Output", "Peak", "Hits", "Compactions", "Price")
_NAMED = 3
_FREE = Model(name="", prices=Prices(0, 0))


class Row(NamedTuple):
    """One billed call."""

    log: int  # its log's place among those that the table was made of
    call: Call
    tariff: Tariff
    line: Line  # its tokens and dollars by bucket. All dollars are 0 where `tariff.model` is None.
    lacks: str  # what it was billed for that has no known price


@dataclass(frozen=True, slots=True)
class Totals:
    requests: int  # every billed call, delegated ones too
    input_tokens: int  # with the cached and written ones
    cached_tokens: int
    written_tokens: int
    output_tokens: int
    dollars: float | None  # None where no call has a price
    fee_dollars: float  # the part of `dollars` that is not for tokens
    compactions: int
    peak_tokens: int
    hit_rate: float | None  # None where no call has a cached figure
    delegated_requests: int
    delegated_dollars: float
    unpriced_requests: int  # left out of `dollars`, wholly or in part
    unpriced: tuple[str, ...]  # what they lack a price for
    unbilled_requests: int  # answered, but logged without usage, and so in no other figure
    output_is_floor: bool
    is_floor: bool  # the real bill was at least `dollars`

    @property
    def price(self) -> str:
        if self.dollars is None:
            return "no price"
        return f"at least {money(self.dollars)}" if self.is_floor else money(self.dollars)

    def sentence(self) -> str:
        if not self.requests:
            return "No usage is recorded, so the bill is not known."
        calls = plural(self.requests, "call")
        if self.delegated_requests:
            calls += f" ({self.delegated_requests:,} delegated)"
        hits = "" if self.hit_rate is None else f", {percent(self.hit_rate)} of them cache hits"
        sent = f"sent {plural(self.input_tokens, 'input token')}{hits}"
        if self.dollars is None:
            return f"As recorded, {calls} {sent}."
        return f"As recorded, {calls} cost {self.price} and {sent}."

    def caveats(self) -> list[str]:
        """Why the dollars are only a floor, or are not known."""
        found = []
        if self.unpriced:
            names = "; ".join(self.unpriced[:_NAMED])
            more = f"; and {len(self.unpriced) - _NAMED:,} more" * (len(self.unpriced) > _NAMED)
            found.append(f"No price is known for {plural(self.unpriced_requests, 'call')}: {names}{more}.")
        if self.unbilled_requests and self.requests:
            found.append(f"The log lacks the usage of {plural(self.unbilled_requests, 'more request')}.")
        if self.output_is_floor:
            found.append("Some replies were logged before they had ended, so the output was more than this.")
        return found

    def cells(self) -> list[Cell]:
        """To stand under `HEADER`."""
        hits = None if self.hit_rate is None else percent(self.hit_rate)
        price = (
            None
            if self.dollars is None
            else rounded("≥ " * self.is_floor + money(self.dollars), self.dollars)
        )
        sizes = (self.requests, self.input_tokens, self.output_tokens, self.peak_tokens or None)
        return [*sizes, hits, self.compactions, price]


class Group(NamedTuple):
    name: str
    totals: Totals  # with those of its children
    log: int | None = None  # by log: its place among those that the table was made of
    children: tuple["Group", ...] = ()  # by log: delegated work that has logs of its own


@dataclass(frozen=True, eq=False)
class Table:
    logs: Sequence[Billed]  # each call and compaction is in only one of them
    names: Sequence[str]
    rows: Sequence[Row]
    pricing: Pricing

    @cached_property
    def totals(self) -> Totals:
        return self._of_logs(self.rows, self.logs)

    @cached_property
    def _children(self) -> set[int]:
        """A fork stands on its own, and so does a log whose parent was not opened."""
        known = {log.id for log in self.logs if log.id}
        return {
            at
            for at, log in enumerate(self.logs)
            if log.parent in known and log.parent != log.id and not log.is_fork
        }

    def grouped(self, by: By = "log") -> list[Group]:
        """The dearest first, but days in their order. A log with no call of its own is left out."""
        if by == "log":
            return self._by_log()
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in self.rows:
            rows[_day(row.call.time) if by == "day" else row.call.usage.model or "not named"].append(row)
        compactions = Counter(self._compactions(by))
        groups = [Group(name, self._totals(rows[name], compactions[name])) for name in rows | compactions]
        return sorted(groups, key=lambda group: group.name) if by == "day" else _dearest(groups)

    def _compactions(self, by: By) -> Iterator[str]:
        """Each one's day, or the model of the last reply before it."""
        for log in self.logs:
            replies = [call for call in log.calls if call.kind == "reply"] or log.calls
            for each in log.compactions:
                before = [call for call in replies if (call.time or 0) <= (each.time or 0)] or replies[:1]
                yield _day(each.time) if by == "day" else (before and before[-1].usage.model) or "not named"

    def _by_log(self) -> list[Group]:
        rows: dict[int, list[Row]] = defaultdict(list)
        for row in self.rows:
            rows[row.log].append(row)
        # Of two copies of a session, the one that kept its calls is the parent.
        by_size = sorted(range(len(self.logs)), key=lambda at: len(self.logs[at].calls))
        places = {self.logs[at].id: at for at in by_size if self.logs[at].id}
        families: dict[int, list[int]] = defaultdict(list)
        for at in range(len(self.logs)):
            line = [at]
            while line[-1] in self._children and (parent := places[self.logs[line[-1]].parent]) not in line:
                line.append(parent)
            families[line[-1]].append(at)

        def group(at: int, members: list[int]) -> Group:
            calls = [row for each in members for row in rows[each]]
            totals = self._of_logs(calls, [self.logs[each] for each in members])
            children = (group(each, [each]) for each in members if each != at and rows[each])
            return Group(self.names[at], totals, at, tuple(_dearest(children)))

        return _dearest(
            each for at, members in families.items() if (each := group(at, members)).totals.requests
        )

    def _of_logs(self, rows: Sequence[Row], logs: Sequence[Billed]) -> Totals:
        return self._totals(
            rows, sum(len(log.compactions) for log in logs), sum(log.unbilled for log in logs)
        )

    def _totals(self, rows: Sequence[Row], compactions: int, unbilled: int = 0) -> Totals:
        lines = [row.line for row in rows]
        sent, cached = sum(line.input_tokens for line in lines), sum(line.cached_tokens for line in lines)
        delegated = [row for row in rows if row.call.kind == "delegated" or row.log in self._children]
        unpriced = Counter(row.lacks for row in rows if row.lacks)
        output_is_floor = any(row.call.usage.output_is_floor for row in rows)
        return Totals(
            requests=sum(row.call.requests for row in rows),
            input_tokens=sent,
            cached_tokens=cached,
            written_tokens=sum(line.written_tokens for line in lines),
            output_tokens=sum(line.output_tokens for line in lines),
            dollars=fsum(line.dollars for line in lines) if any(row.tariff.model for row in rows) else None,
            fee_dollars=fsum(line.fee_dollars for line in lines),
            compactions=compactions,
            peak_tokens=max((row.line.input_tokens for row in rows if row.call.kind != "total"), default=0),
            hit_rate=cached / sent if sent and any(row.call.usage.cache_reported for row in rows) else None,
            delegated_requests=len(delegated),
            delegated_dollars=fsum(row.line.dollars for row in delegated),
            unpriced_requests=sum(row.call.requests for row in rows if row.lacks),
            unpriced=tuple(name for name, _ in unpriced.most_common()),
            unbilled_requests=unbilled,
            output_is_floor=output_is_floor,
            is_floor=bool(unpriced or unbilled) or output_is_floor,
        )


def table(logs: Sequence[Billed], pricing: Pricing | None = None, names: Sequence[str] = ()) -> Table:
    pricing, logs = pricing or Pricing(), once(logs)
    rows = [row_of(call, pricing, at) for at, log in enumerate(logs) for call in log.calls]
    names = names or [log.title or log.id or f"Chat {n:,}" for n, log in enumerate(logs, 1)]
    return Table(logs, names, rows, pricing)


def table_of(chats: Iterable[Chat], chosen: Model | None = None, names: Sequence[str] = ()) -> Table:
    """`chosen` is the model of a page. It brings the user's own prices."""
    logs = list(map(log_of, chats))
    if chosen and (own := provider_of(chosen.name).model(chosen.name)) and own.prices == chosen.prices:
        chosen = None  # a round teaching price is not what anyone was billed
    return table(logs, Pricing.of(chosen, (call.usage.model for log in logs for call in log.calls)), names)


def log_of(chat: Chat, start: int = 0) -> Billed:
    """A call that names no model is the chat's, but a delegated one may have been any model's."""
    log = billed_of(chat, start)
    calls = [
        call
        if call.usage.model or call.kind == "delegated"
        else replace(call, usage=replace(call.usage, model=chat.model))
        for call in log.calls
    ]
    return replace(log, calls=calls)


def row_of(call: Call, pricing: Pricing, log: int = 0) -> Row:
    usage, tariff = call.usage, pricing.tariff(call.usage, call.time)
    model, lacks, fees = tariff.model, tariff.lacks, 0.0
    if model:
        fees = model.request_dollars + usage.searches * (model.search_dollars or 0)
        if usage.searches and model.search_dollars is None:
            lacks = f"web searches on {excerpt(model.name)}"
        if usage.output_tokens and model.prices.output_mtok is None:
            lacks = f"the output of {excerpt(model.name)}"
        if call.kind == "total":  # a sum of requests says nothing of how long each was
            tariff = tariff._replace(model=replace(model, tiers=()))
    return Row(log, call, tariff, line_of(0, served_of(usage), tariff, usage.output_tokens, fees), lacks)


def line_of(number: int, served: Served, tariff: Tariff, output_tokens: int = 0, fees: float = 0) -> Line:
    return priced(number, served, tariff.model or _FREE, tariff.rules, output_tokens, fee_dollars=fees)


def served_of(usage: Usage) -> Served:
    cached = min(usage.cached_tokens, usage.input_tokens)
    written = min(usage.written_tokens, usage.input_tokens - cached)
    return Served(
        input_tokens=usage.input_tokens,
        cached_tokens=cached,
        written_tokens=written,
        long_written_tokens=min(usage.long_written_tokens, written),
        shared_tokens=cached,
        resent_tokens=cached,  # the least that it can be: a bill does not say
    )


def _dearest(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: (-(group.totals.dollars or 0), -group.totals.input_tokens))


def _day(time: float | None) -> str:
    with suppress(OverflowError, OSError, ValueError):
        if time is not None:
            return datetime.fromtimestamp(time, UTC).date().isoformat()
    return "no date"
