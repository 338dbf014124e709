"""Why a billed request resent text that was not a hit. It names only what the log shows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ctxviz.cache.causes import Cause
from ctxviz.cache.replayed import sent_at
from ctxviz.cache.simulator import Served
from ctxviz.chat import Usage
from ctxviz.engine import Replay, Request
from ctxviz.providers.cache_rules import Rules

_CLOSING_TOKENS = 32  # the few that end a request are never cached


class Paid(NamedTuple):
    """A request with its bill."""

    request: Request
    usage: Usage
    served: Served
    rules: Rules


def explained(replay: Replay, paid: list[Paid], predicted: Mapping[int, Served]) -> Iterator[Served]:
    """Each bill with what was resent and why it missed. `predicted` is from the bodies, by request number."""
    previous, is_long = None, False
    for each in paid:
        served = each.served
        if each.usage.cache_reported and (best := predicted.get(each.request.number)):
            yield _by_body(each, best)
        elif each.usage.cache_reported and previous:
            yield _by_events(replay, previous, each, is_long)
        else:
            yield served
        previous = each
        if served.written_tokens:
            is_long = 2 * served.long_written_tokens > served.written_tokens


def idle_seconds(replay: Replay, earlier: Request, later: Request) -> float | None:
    before, after = sent_at(replay, earlier), sent_at(replay, later)
    return None if before is None or after is None else after - before


def _by_body(paid: Paid, best: Served) -> Served:
    """The body's own cause holds only if it accounts for most of what the bill missed."""
    served = paid.served
    scale = served.input_tokens / max(best.input_tokens, 1)
    resent = max(served.cached_tokens, min(served.input_tokens, round(best.resent_tokens * scale)))
    shared = max(served.cached_tokens, min(resent, round(best.shared_tokens * scale)))
    missed = resent - served.cached_tokens
    cause: Cause | None = None
    if best.cause and missed and 2 * best.lost_tokens * scale >= missed:
        cause = best.cause
    elif missed > max(paid.rules.step, _CLOSING_TOKENS, resent // 20):  # our count of the prefix may be off
        cause = "unknown"
    return replace(served, shared_tokens=shared, resent_tokens=resent, earlier=best.earlier, cause=cause)


def _by_events(replay: Replay, previous: Paid, paid: Paid, is_long: bool) -> Served:
    served, rules, before = paid.served, paid.rules, previous.served
    event = _event(replay, previous.request, paid.request)
    resent = min(before.input_tokens, served.input_tokens)
    if event or served.input_tokens < before.input_tokens:
        resent = min(resent, served.input_tokens - _new_tokens(replay, previous.request, paid.request))
    resent = max(resent, served.cached_tokens)
    missed = resent - served.cached_tokens
    idle = idle_seconds(replay, previous.request, paid.request)
    lifetime = max(rules.lifetime_seconds, rules.long_lifetime_seconds * is_long)
    stored = before.cached_tokens + before.written_tokens
    cause: Cause | None
    if missed <= _CLOSING_TOKENS:
        cause = None
    elif paid.usage.model != previous.usage.model:
        cause = "model"
    elif resent < rules.minimum:
        cause = "short"
    elif rules.reuse == "tokens" and missed < rules.step + _CLOSING_TOKENS:
        cause = "rounded"
    elif rules.reuse == "marks" and not rules.marks_itself and served.cached_tokens >= stored:
        cause = "short" if before.input_tokens < rules.minimum else "unmarked"  # all that was stored was read
    elif idle is not None and idle > lifetime:
        cause = "expired"
    elif (paid.usage.speed, paid.usage.tier) != (previous.usage.speed, previous.usage.tier):
        cause = "settings"
    else:
        cause = event or "unknown"
    return replace(served, resent_tokens=resent, earlier=previous.request.number, cause=cause)


def _event(replay: Replay, earlier: Request, later: Request) -> Cause | None:
    since = replay.chat.messages[earlier.end + 1 : later.end + 1]
    if any(message.injected == "compaction" for message in since):
        return "compaction"
    return "cleared" if any(message.clears for message in since) else None


def _new_tokens(replay: Replay, earlier: Request, later: Request) -> int:
    """Of what came after the earlier request, all from the last compaction on."""
    messages, since = replay.chat.messages, range(earlier.end, later.end)
    start = max((at for at in since if messages[at].injected == "compaction"), default=earlier.end)
    return sum(
        replay.tokens(at) + messages[at].unlogged_tokens
        for at in since
        if at >= start or messages[at].survives
    )
