"""What a log's last requests say of its next ones: when the window will be full, and the cache gone."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise

from ctxviz.cache.replayed import sent_at
from ctxviz.chat import Chat, plural
from ctxviz.cost import calls
from ctxviz.cost.bills import money, rates
from ctxviz.cost.findings import percent
from ctxviz.engine import Replay
from ctxviz.engine.events import Event
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.cache_rules import ASSUMED, HOUR, MINUTE
from ctxviz.providers.models import Prices
from ctxviz.scenario.saved import window_source

PACE_REQUESTS = 10
_FEWEST_STEPS = 2
_SEARCHED = 50  # requests, for the last bill and the last write to the cache
_EARLIEST = 1e9  # a smaller time is no date


def window_sentence(replay: Replay, happened: Sequence[Event]) -> str:
    if not replay.requests:
        return "No request yet."
    if _is_just_compacted(replay, happened):
        return "The app has just compacted. How full it is now is not known until the next bill."
    last, window = replay.requests[-1], replay.setup.window
    if not (source := window_source(replay.chat, replay.setup.model, window)):
        return "Its size is not known, and so neither is how full it is."
    about, assumed = "About " * (not replay.billed(last)), " of an assumed size" * (source == "family")
    full = f"{about}{percent(last.input_tokens / window)} full{assumed}."
    if last.cut_cause == "app":
        return f"{full} The app trims, so when it will be full is not known."
    if (growth := pace(replay)) is None:
        return f"{full} The pace is not known yet."
    left = plural(max(0, window - last.input_tokens) // growth, "more request")
    sooner = "An app may compact sooner."
    if (size := _last_compacted_at(happened)) is not None:
        sooner = f"The app last compacted at {percent(size / window)}."
    return f"{full} Estimate: room for {left} at {growth:,} tokens each. {sooner}"


def is_nearly_full(replay: Replay, happened: Sequence[Event]) -> bool:
    """Whether a few more requests would fill the window, or reach the size that was last compacted."""
    window = replay.setup.window
    if not (replay.requests and window_source(replay.chat, replay.setup.model, window)):
        return False
    if replay.requests[-1].cut_cause == "app" or _is_just_compacted(replay, happened):
        return False
    size, reach = replay.requests[-1].input_tokens, PACE_REQUESTS * (pace(replay) or 0)
    was = _last_compacted_at(happened)  # well past it, that one was asked for and was no limit
    return size + reach >= window or (was is not None and abs(was - size) <= reach)


def _last_compacted_at(happened: Sequence[Event]) -> int | None:
    sizes = (
        each.before.input_tokens for each in reversed(happened) if each.kind == "compaction" and each.before
    )
    return next(sizes, None)


def _is_just_compacted(replay: Replay, happened: Sequence[Event]) -> bool:
    """After a summary an app adds text that it does not log, so no earlier bill says what is sent now."""
    last = next((each.after for each in reversed(happened) if each.kind == "compaction"), None)
    if last is None or (replay.chat.log and replay.chat.log.requests):  # a body holds all of it
        return False
    return last.number == len(replay.requests) - 1 and not replay.billed(last)


def pace(replay: Replay) -> int | None:
    """The tokens that a recent request added, on average. A compaction is no part of the pace."""
    recent = replay.requests[-PACE_REQUESTS - 2 :]
    billed = [request for request in recent if replay.billed(request)] or recent
    steps = [
        (later.input_tokens - earlier.input_tokens) / (later.number - earlier.number)
        for earlier, later in pairwise(billed)
        if later.input_tokens >= earlier.input_tokens and later.summary == earlier.summary
    ][-PACE_REQUESTS:]
    return round(sum(steps) / len(steps)) or None if len(steps) >= _FEWEST_STEPS else None


def cache_sentence(replay: Replay, happened: Sequence[Event], prices: Prices, now: float) -> str:
    if _is_just_compacted(replay, happened):
        return "The summary is not in it yet, so the next request will miss from there on."
    recent = islice(reversed(replay.requests), _SEARCHED)
    paid = [(request, usage) for request in recent if (usage := replay.billed(request))]
    if not paid or not paid[0][1].cache_reported:
        return "Not known, as the log has no cache figures."
    (request, usage), chosen = paid[0], None
    with suppress(InputError):
        chosen = catalog.lookup(replay.setup.model, prices)
    last = Chat((replay.chat.messages[request.end],), model=replay.chat.model)
    model, rules, _ = calls.table_of([last], chosen).rows[0].tariff
    if rules.name == ASSUMED.name or math.isinf(rules.lifetime_seconds):
        return "Its lifetime is not known for this model."
    stored = usage.cached_tokens + usage.written_tokens
    if rules.reuse != "marks":
        stored = usage.input_tokens * (usage.input_tokens >= rules.minimum)
    if not stored:
        return "The last request left nothing in it."
    if (sent := sent_at(replay, request)) is None or sent < _EARLIEST:
        return "When it expires is not known, as the log has no times."
    write = next((each for _, each in paid if each.written_tokens), None)
    is_long = write is not None and 2 * write.long_written_tokens > write.written_tokens
    left = sent + max(rules.lifetime_seconds, rules.long_lifetime_seconds * is_long) - now
    when = f"expires in {_span(left)}. Resending then" if left > 0 else "has expired. Resending now"
    if model is None:
        return f"Estimate: it {when} has a price that is not known."
    rate = rates(model, rules, usage.input_tokens)
    cold, warm = stored * (rate.long_write if is_long else rate.write), stored * rate.read
    return f"Estimate: it {when} costs {money(cold)}, where a hit costs {money(warm)}."


def _span(seconds: float) -> str:
    if seconds > 2 * HOUR:
        return f"{seconds // HOUR:,.0f} hours"
    return f"{seconds // MINUTE:.0f} min" if seconds >= MINUTE else "under a minute"
