"""Price a what-if from a log's own bill, so that only the change itself can save anything.

Each request starts from what it was billed: its size, prices, output and fees. It misses the cache where the
log did, and also where the change breaks the prefix. Calls beside the chat, such as delegated ones, stay.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ctxviz.cache.recorded import idle_seconds
from ctxviz.cache.simulator import Served
from ctxviz.chat import Chat
from ctxviz.cost import recorded
from ctxviz.cost.bills import Bill, Line, priced
from ctxviz.cost.calls import Row, line_of, table_of
from ctxviz.cost.pricing import Pricing
from ctxviz.engine import Replay, Request, Setup, SummaryCall
from ctxviz.engine.recorded import recorded_setup
from ctxviz.providers.models import Model

LEAST_BILLED = 0.95  # of the requests

_SLIGHT_MISS = 0.05  # of a request; it is at the end of the prefix, however long that is

# The misses that an app's own handling of its history caused. A what-if has its own in their place.
_OWN_DOING = ("compaction", "cleared", "cut", "summary", "record", "retrieved")


class Step(NamedTuple):
    """One request of a what-if, in tokens as the log was billed for them."""

    tokens: int
    shared: int | None = None  # with the request before it; None where it begins with all of that one
    spared: int = 0  # of what was new in the recorded request
    summary_call: SummaryCall | None = None


@dataclass(frozen=True, eq=False)
class Anchor:
    replay: Replay  # as recorded
    explained: Bill  # a line for each request, with the cause of its miss
    rows: dict[int, Row]  # by the number of the request
    others: Sequence[Row]

    @classmethod
    def of(cls, chat: Chat, setup: Setup, model: Model | None) -> "Anchor | None":
        """None unless the chat is a log with the usage of nearly every request."""
        if not (chat.log and any(message.usage for message in chat.messages)):
            return None
        replay = Replay.of(chat, recorded_setup(setup.window, setup.model))
        own, others = recorded.placed(replay, table_of([chat], model).rows)
        bill = recorded.from_usage(replay, recorded.pricing_for(chat, model) if model else Pricing())
        answered = sum(request.reply_tokens is not None for request in replay.requests)
        if bill is None or len(own) < LEAST_BILLED * answered:
            return None
        return cls(replay, bill, {request.number: row for request, row in own}, others)

    @cached_property
    def as_it_was(self) -> Bill:
        return self._bill([row.line for row in self.rows.values()])

    @property
    def is_priced(self) -> bool:
        return any(row.tariff.model for row in self.rows.values())

    def steps(self, what_if: Replay) -> list[Step]:
        """A policy's requests: each is the billed one, less what it leaves out and plus what it adds."""
        messages = what_if.chat.messages
        # What the recorded replay counts beyond a policy's: sealed reasoning, and the weight of tool use.
        extra = [
            self.replay.tokens(at)
            - what_if.tokens(at)
            + message.unlogged_tokens * (message.role == "assistant")
            for at, message in enumerate(messages)
        ]
        sums = [0, *accumulate(extra)]
        results = [0, *accumulate(n * (m.role == "tool") for n, m in zip(extra, messages, strict=True))]

        def beyond(request: Request) -> int:
            if what_if.setup.as_recorded:
                whole = (p.position for p in what_if.parts(request) if p.position is not None)
                return sum(extra[at] for at in whole if what_if.verdict(request, at) == "kept")
            cleared = results[max(request.cleared, request.cut)] - results[request.cut]
            return sums[request.end] - sums[request.cut] - cleared

        def kept_prefix(request: Request) -> int | None:
            shared = what_if.shared(request)
            if not shared.earlier:
                return None
            at = shared.earlier.position
            if at is None or at <= request.cut or what_if.setup.as_recorded:
                return shared.tokens
            # It breaks within the history, so what was billed for the history before that is shared too.
            then = recorded_requests[max(0, bisect_right(ends, at) - 1)]
            hidden = min(then.sections.hidden, recorded_requests[request.number].sections.hidden)
            before = request._replace(end=at, cleared=min(at, request.cleared))
            return shared.tokens - request.sections.hidden + hidden + beyond(before)

        recorded_requests, steps = self.replay.requests, []
        ends = [request.end for request in recorded_requests]
        for request, was in zip(what_if.requests, self.replay.requests, strict=True):
            logged = self.replay.logged_tokens(was)
            change = request.input_tokens - request.sections.hidden + beyond(request) - logged
            if change < 0:  # where our count is above the bill, what is left out was billed for less too
                change = round(change * min(1, was.input_tokens / max(logged, 1)))
            steps.append(Step(was.input_tokens + change, kept_prefix(request), 0, request.summary_call))
        return steps

    def bill(self, steps: Sequence[Step]) -> Bill:
        return self._bill(list(self._lines(steps)))

    def rewrote_history(self, number: int) -> bool:
        """Whether the log's own app compacted, cleared or cut just before a request."""
        return number in self._rewrites

    @cached_property
    def _rewrites(self) -> set[int]:
        requests = self.replay.requests
        return {request.number for request in requests[1:] if self.replay.shared(request).earlier}

    def _bill(self, lines: Sequence[Line]) -> Bill:
        return Bill(
            lines=tuple(lines),
            other_lines=tuple(row.line for row in self.others),
            rules=self.explained.rules,
            estimated=True,
            hits_known=self.explained.hits_known,
        )

    def _lines(self, steps: Sequence[Step]) -> Iterator[Line]:
        """A request with no usage is in neither bill, but its summary is in the what-if's."""
        tariff, before, long_share = next(iter(self.rows.values())).tariff, 0, 0.0
        for number, step in enumerate(steps):
            served, output, fees = Served(input_tokens=0), 0, 0.0
            if row := self.rows.get(number):
                was, tariff = row.line, row.tariff
                output, fees = was.output_tokens, was.fee_dollars
                if was.written_tokens:
                    long_share = was.long_written_tokens / was.written_tokens
                cached = self._cached(number, step, before, row)
                fresh = step.tokens - cached
                written = max(0, fresh - was.uncached_tokens) if self.explained.written_tokens else 0
                served = Served(
                    input_tokens=step.tokens,
                    cached_tokens=cached,
                    written_tokens=written,
                    long_written_tokens=round(written * long_share),
                )
            before = step.tokens
            if tariff.model:
                yield priced(number, served, tariff.model, tariff.rules, output, step.summary_call, fees)
            else:
                yield line_of(number, served, tariff, output)

    def _cached(self, number: int, step: Step, before: int, row: Row) -> int:
        was, rules, cause = row.line, row.tariff.rules, self.explained.lines[number].cause
        is_rewritten = self.rewrote_history(number)
        if not self.explained.cached_tokens:
            return 0
        if cause in _OWN_DOING or (is_rewritten and cause is None):
            requests = self.replay.requests
            idle = idle_seconds(self.replay, requests[number - 1], requests[number]) or 0
            most = before if idle <= rules.lifetime_seconds else was.cached_tokens
        elif self.explained.lines[number].lost_tokens <= _SLIGHT_MISS * was.input_tokens:
            most = step.tokens - max(0, was.input_tokens - was.cached_tokens - step.spared)
        else:
            most = min(was.cached_tokens, before)
        if step.shared is not None:
            most = min(most, step.shared)
        most = max(0, min(most, step.tokens))
        return most if most >= min(rules.minimum, was.cached_tokens or rules.minimum) else 0
