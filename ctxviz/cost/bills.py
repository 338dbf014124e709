"""A bill: one priced line for each request, and their totals."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import TYPE_CHECKING, Literal, NamedTuple

from ctxviz.cache.causes import Cause
from ctxviz.cache.simulator import Served
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.models import Model
from ctxviz.text.tables import rounded

if TYPE_CHECKING:
    from ctxviz.engine import SummaryCall

_MILLION = 1_000_000


class Dollars(NamedTuple):
    uncached: float = 0
    cached: float = 0
    written: float = 0
    output: float = 0
    summarizing: float = 0


class Rates(NamedTuple):
    """Dollars a token."""

    input: float
    read: float
    write: float
    long_write: float
    output: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Line(Served):
    number: int  # of the request, from 0
    output_tokens: int
    summarizing_tokens: int  # input and output of the call that rewrote the summary
    buckets: Dollars
    resent_dollars: float
    lost_dollars: float  # what the cause added
    dollars_without_cache: float
    fee_dollars: float = 0  # such as for hosted web searches

    @property
    def dollars(self) -> float:
        return sum(self.buckets) + self.fee_dollars


class Miss(NamedTuple):
    """All the requests that one cause hit."""

    cause: Cause
    numbers: tuple[int, ...]
    tokens: int
    dollars: float


@dataclass(frozen=True, kw_only=True)
class Bill:
    lines: tuple[Line, ...]
    rules: Rules
    estimated: bool  # the token counts are estimates. A predicted hit is always a best case.
    hits_known: bool = True  # False for recorded usage that has no cached figure
    models: frozenset[Model] = frozenset()  # of a log, which may have used several
    # "usage" is what a log recorded. The others are predictions: from a log's request bodies, or a replay.
    source: Literal["usage", "bodies", "replay"] = "replay"
    other_lines: tuple[Line, ...] = ()  # calls that are no request of the chat, such as delegated ones

    @property
    def all_lines(self) -> tuple[Line, ...]:
        """Every total is of these."""
        return self.lines + self.other_lines

    def other_models(self, chosen: Model) -> tuple[str, ...]:
        """The log's models whose prices are not those of the one that a replay is given."""
        others = (m for m in self.models if m.prices != chosen.prices and m.name != chosen.name)
        return tuple(sorted({model.name for model in others}))

    @cached_property
    def input_tokens(self) -> int:
        """Of the requests themselves. The summarizer's calls are in `summarizing_tokens`."""
        return sum(line.input_tokens for line in self.all_lines)

    @cached_property
    def cached_tokens(self) -> int:
        return sum(line.cached_tokens for line in self.all_lines)

    @cached_property
    def written_tokens(self) -> int:
        return sum(line.written_tokens for line in self.all_lines)

    @property
    def uncached_tokens(self) -> int:
        return self.input_tokens - self.cached_tokens - self.written_tokens

    @cached_property
    def output_tokens(self) -> int:
        return sum(line.output_tokens for line in self.all_lines)

    @cached_property
    def summarizing_tokens(self) -> int:
        return sum(line.summarizing_tokens for line in self.all_lines)

    @cached_property
    def resent_tokens(self) -> int:
        return sum(line.resent_tokens for line in self.all_lines)

    @property
    def hit_rate(self) -> float:
        return self.cached_tokens / self.input_tokens if self.input_tokens else 0.0

    @cached_property
    def buckets(self) -> Dollars:
        return Dollars(*map(fsum, zip(*(line.buckets for line in self.all_lines), strict=True)))

    @cached_property
    def fee_dollars(self) -> float:
        return fsum(line.fee_dollars for line in self.all_lines)

    @property
    def dollars(self) -> float:
        return fsum(self.buckets) + self.fee_dollars

    @cached_property
    def resent_dollars(self) -> float:
        return fsum(line.resent_dollars for line in self.all_lines)

    @cached_property
    def dollars_without_cache(self) -> float:
        return fsum(line.dollars_without_cache for line in self.all_lines)

    @property
    def saved_dollars(self) -> float:
        """Below 0 where writing to the cache cost more than reading from it saved."""
        return round(self.dollars_without_cache - self.dollars, 12)

    @cached_property
    def misses(self) -> tuple[Miss, ...]:
        """By cause, the dearest first."""
        hit_by: dict[Cause, list[Line]] = defaultdict(list)
        for line in self.lines:
            if line.cause:
                hit_by[line.cause].append(line)
        misses = (
            Miss(
                cause,
                tuple(line.number for line in lines),
                sum(line.lost_tokens for line in lines),
                fsum(line.lost_dollars for line in lines),
            )
            for cause, lines in hit_by.items()
        )
        return tuple(sorted(misses, key=lambda miss: (-miss.dollars, -miss.tokens)))


def rates(model: Model, rules: Rules, input_tokens: int = 0) -> Rates:
    prices = model.prices_for(input_tokens)
    base = prices.input_mtok or 0
    read, write = prices.cache_read_mtok, prices.cache_write_mtok
    return Rates(
        input=base / _MILLION,
        read=(base * rules.read_share if read is None else read) / _MILLION,
        write=(base * (rules.write_share or 1) if write is None else write) / _MILLION,
        long_write=base * rules.long_write_share / _MILLION,
        output=(prices.output_mtok or 0) / _MILLION,
    )


def priced(
    number: int,
    served: Served,
    model: Model,
    rules: Rules,
    output_tokens: int = 0,
    summary_call: SummaryCall | None = None,
    fee_dollars: float = 0,
) -> Line:
    rate = rates(model, rules, served.input_tokens)
    written, long = served.written_tokens, served.long_written_tokens
    summarizing = 0.0
    if call := summary_call:
        its = rates(model, rules, call.input_tokens)
        summarizing = call.input_tokens * its.input + call.output_tokens * its.output
    buckets = Dollars(
        served.uncached_tokens * rate.input,
        served.cached_tokens * rate.read,
        (written - long) * rate.write + long * rate.long_write,
        output_tokens * rate.output,
        summarizing,
    )
    # Resent text that missed stands right after the hit, so it is the first to be written.
    missed = served.resent_tokens - served.cached_tokens
    rewritten = min(missed, written)
    missed_dollars = (missed - rewritten) * rate.input + buckets.written * rewritten / max(written, 1)
    return Line(
        number=number,
        input_tokens=served.input_tokens,
        cached_tokens=served.cached_tokens,
        written_tokens=written,
        long_written_tokens=long,
        shared_tokens=served.shared_tokens,
        resent_tokens=served.resent_tokens,
        earlier=served.earlier,
        cause=served.cause,
        output_tokens=output_tokens,
        summarizing_tokens=call.input_tokens + call.output_tokens if call else 0,
        buckets=buckets,
        resent_dollars=buckets.cached + missed_dollars,
        lost_dollars=missed_dollars - missed * rate.read if served.cause else 0.0,
        dollars_without_cache=served.input_tokens * rate.input + buckets.output + summarizing + fee_dollars,
        fee_dollars=fee_dollars,
    )


def money(dollars: float) -> str:
    """To the cent from a dollar up, and to three figures below it, as one chat costs so little."""
    size = abs(dollars)
    if size >= 1000:
        shown = f"{size:,.0f}"
    elif size >= 0.9995:
        shown = f"{size:.2f}"
    else:
        places = min(8, 2 - int(f"{size:.2e}".partition("e")[2]))
        shown = f"{size:.{places}f}"
        if float(shown) == round(size, 2):
            shown = f"{size:.2f}"
    return rounded(f"{'−' * (dollars < 0 and shown != '0.00')}${shown}", dollars)
