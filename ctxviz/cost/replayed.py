"""The bill for a replay, and the bill that a log recorded."""

from collections.abc import Iterator

from ctxviz.cache.replayed import arrivals
from ctxviz.cache.simulator import Served, serve
from ctxviz.cost import recorded
from ctxviz.cost.bills import Bill, Line, priced
from ctxviz.engine import Replay, Request
from ctxviz.providers.models import Model
from ctxviz.providers.table import rules_of


def bill_for(replay: Replay, model: Model, *, pause_seconds: float, caching: bool = True) -> Bill:
    """As recorded, the log's own bill, or else what its bodies predict. Under a policy, a best case.

    `pause_seconds` passes between turns wherever messages carry no time.
    """
    if replay.setup.as_recorded and caching:
        pricing = recorded.pricing_for(replay.chat, model)
        if bill := recorded.from_usage(replay, pricing) or recorded.from_bodies(replay, pricing):
            return bill
    return best_case(replay, model, pause_seconds=pause_seconds, caching=caching)


def best_case(replay: Replay, model: Model, *, pause_seconds: float, caching: bool = True) -> Bill:
    """By the provider's rules alone, whatever a log says."""
    lines = tuple(best_lines(replay, model, pause_seconds=pause_seconds, caching=caching))
    return Bill(lines=lines, rules=rules_of(model), estimated=not replay.counter.exact)


def best_lines(
    replay: Replay, model: Model, *, pause_seconds: float, caching: bool = True, since: int = 0
) -> Iterator[Line]:
    """The best case's lines from the request `since` on, each priced when it is asked for."""
    rules = rules_of(model)
    met = arrivals(replay, rules, pause_seconds, since)
    for request, arrival in zip(replay.requests[since:], met, strict=True):
        if caching:
            served = serve(arrival, rules)
        else:
            served = Served(
                input_tokens=arrival.input_tokens,
                shared_tokens=arrival.shared_tokens,
                resent_tokens=arrival.resent_tokens,
                earlier=arrival.earlier,
            )
        output = _output_tokens(replay, request)
        yield priced(request.number, served, model, rules, output, request.summary_call)


def as_recorded(replay: Replay, model: Model) -> Bill | None:
    """The usage that a log recorded, under any policy. A request with no priced usage has no line."""
    return recorded.from_usage(replay, recorded.pricing_for(replay.chat, model), only_priced=True)


def _output_tokens(replay: Replay, request: Request) -> int:
    """A recorded figure includes reasoning, which is billed but is not in the reply."""
    usage = replay.billed(request)
    return (usage.output_tokens if usage else 0) or request.reply_tokens or 0
