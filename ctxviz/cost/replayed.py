"""The bill for a replay, and the bill that a log recorded."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ctxviz.cache.replayed import arrivals
from ctxviz.cache.simulator import Served, serve
from ctxviz.chat import Usage
from ctxviz.cost.bills import Bill, priced
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.models import Model
from ctxviz.providers.table import rules_of


def bill_for(replay: Replay, model: Model, *, pause_seconds: float, caching: bool = True) -> Bill:
    """A best case. `pause_seconds` passes between turns wherever messages carry no time."""
    rules = rules_of(model)
    lines = []
    for request, arrival in zip(replay.requests, arrivals(replay, rules, pause_seconds), strict=True):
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
        lines.append(priced(request.number, served, model, rules, output, request.summary_call))
    return Bill(lines=tuple(lines), rules=rules, estimated=not replay.counter.exact)


def as_recorded(replay: Replay, model: Model) -> Bill | None:
    """The usage that a log recorded. A request with none has no line."""
    usages = {each.number: usage for each in replay.requests if (usage := replay.billed(each))}
    names = {number: usage.model or replay.chat.model for number, usage in usages.items()}
    models = own_models(names.values(), model)
    return recorded_bill([(n, usages[n], models[name]) for n, name in names.items() if name in models])


def recorded_bill(usages: Sequence[tuple[int, Usage, Model]]) -> Bill | None:
    """Each numbered request's usage, at the prices of the model beside it."""
    lines = []
    for number, usage, model in usages:
        cached = min(usage.cached_tokens, usage.input_tokens)
        written = min(usage.written_tokens, usage.input_tokens - cached)
        served = Served(
            input_tokens=usage.input_tokens,
            cached_tokens=cached,
            written_tokens=written,
            long_written_tokens=min(usage.long_written_tokens, written),
            shared_tokens=cached,
            resent_tokens=cached,  # the least that it can be: a bill does not say
        )
        rules = rules_of(model)
        lines.append(priced(number, served, model, rules, usage.output_tokens))
    if not lines:
        return None
    known = any(usage.cache_reported for _, usage, _ in usages)
    models = frozenset(model for *_, model in usages)
    return Bill(lines=tuple(lines), rules=rules, estimated=False, hits_known=known, models=models)


def own_models(names: Iterable[str], chosen: Model | None) -> dict[str, Model]:
    """The models of a log that have a price, by name.

    The chosen model brings its own prices, and stands in where no model is named or none is listed.
    """
    distinct, models = dict.fromkeys(names), {}
    for name in distinct:
        if chosen and name in ("", chosen.name):
            models[name] = chosen
        else:
            with suppress(InputError):
                models[name] = catalog.lookup(name)
    return models or (dict.fromkeys(distinct, chosen) if chosen else {})


def _output_tokens(replay: Replay, request: Request) -> int:
    """A recorded figure includes reasoning, which is billed but is not in the reply."""
    usage = replay.billed(request)
    return (usage.output_tokens if usage else 0) or request.reply_tokens or 0
