"""How each request of a replay meets the cache. The app is taken to set any marks in the best places."""

from collections.abc import Iterator
from itertools import islice

from ctxviz.cache.causes import Cause
from ctxviz.cache.prefixes import NEAR_MISSES
from ctxviz.cache.simulator import Arrival, Stored, common_length, common_tokens
from ctxviz.engine import Replay, Request, Shared
from ctxviz.engine.layout import note
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.table import rules_for

_NOTES: dict[str, Cause] = {
    "clock": "timestamp",
    "retrieved": "retrieved",
    "record": "record",
    "summary": "summary",
}


def sent_at(replay: Replay, request: Request) -> float | None:
    """The time of the last message that a request holds, or else of its reply."""
    around = replay.chat.messages[max(0, request.end - 1) : request.end + 1]
    return next((message.time for message in around if message.time is not None), None)


def arrivals(replay: Replay, rules: Rules, pause_seconds: float, since: int = 0) -> Iterator[Arrival]:
    """Of the requests from the number `since` on."""
    clock = list(_clock(replay, pause_seconds))
    is_long = list(_long_lifetimes(replay, rules))
    lifetimes = [rules.long_lifetime_seconds if each else rules.lifetime_seconds for each in is_long]
    # Notes that stand before the history can change and change back, which makes an older prefix whole.
    latest_with: dict[tuple[str, ...], Request] = {}
    for request in replay.requests:
        notes = _leading_notes(replay, request)
        if request.number < since:
            latest_with[notes] = request
            continue
        offered = request.input_tokens - replay.counter.request_tokens
        long = offered * is_long[request.number]
        twin, latest_with[notes] = _most_alike(replay, rules, latest_with, notes), request
        if request.number == 0:
            yield Arrival(request.input_tokens, offered, long)
            continue
        previous = replay.requests[request.number - 1]
        shared = replay.shared(request)
        prefixes = {previous.number: prefix_tokens(replay, shared, rules)}
        if twin and twin is not previous:
            prefixes[twin.number] = prefix_tokens(replay, replay.shared(request, twin), rules)
        earlier = max(prefixes, key=prefixes.__getitem__)
        resent = offered - _new_tokens(replay, request, previous) if shared.earlier else 0
        yield Arrival(
            request.input_tokens,
            offered,
            long,
            earlier=earlier,
            shared_tokens=prefixes[earlier],
            resent_tokens=max(resent, prefixes[earlier]),
            change=_recorded_change(shared) if replay.setup.as_recorded else _change(shared),
            stored=[
                Stored(tokens, clock[request.number] - clock[number], lifetimes[number])
                for number, tokens in prefixes.items()
            ],
        )


def _most_alike(
    replay: Replay, rules: Rules, latest_with: dict[tuple[str, ...], Request], notes: tuple[str, ...]
) -> Request | None:
    """A cache that works to the token also reuses search results that only start alike."""
    if notes not in latest_with and rules.reuse == "tokens" and replay.setup.policy.retrieved_first:
        recent = islice(reversed(latest_with), NEAR_MISSES)
        notes = max(recent, key=lambda earlier: common_length(earlier[0], notes[0]), default=notes)
    return latest_with.get(notes)


def _long_lifetimes(replay: Replay, rules: Rules) -> Iterator[bool]:
    """Whether each request buys the longer lifetime: as the latest write in the log did, on that provider."""
    is_long = False
    for request in replay.requests:
        if (usage := replay.billed(request)) and usage.written_tokens:
            is_long = 2 * usage.long_written_tokens > usage.written_tokens and bool(rules.long_ttl)
            is_long = is_long and rules_for(usage.model or replay.chat.model).long_ttl == rules.long_ttl
        yield is_long


def _clock(replay: Replay, pause_seconds: float) -> Iterator[float]:
    """Seconds since the first request. The tool calls of one turn follow each other at once."""
    seconds, last_time, last_turn = 0.0, None, None
    for request in replay.requests:
        time = sent_at(replay, request)
        if time is not None and last_time is not None:
            seconds += max(0, time - last_time)
        elif last_turn not in (None, request.turn):
            seconds += pause_seconds
        last_time, last_turn = time, request.turn
        yield seconds


def _leading_notes(replay: Replay, request: Request) -> tuple[str, ...]:
    retrieval = request.retrieval if replay.setup.policy.retrieved_first else None
    summary = request.summary
    return retrieval.text if retrieval else "", request.record.text, summary.text if summary else ""


def prefix_tokens(replay: Replay, shared: Shared, rules: Rules) -> int:
    if rules.reuse != "tokens" or not (shared.earlier and shared.later):
        return shared.tokens
    old, new = shared.earlier.message, shared.later.message
    if (old.role, old.name) != (new.role, new.name):
        return shared.tokens
    return shared.tokens + common_tokens(replay.counter, old.text, new.text, shared.later.tokens)


def _new_tokens(replay: Replay, request: Request, previous: Request) -> int:
    """Of the messages and notes that the previous request did not have."""
    since = range(previous.end, request.end)
    tokens = sum(replay.tokens(at) for at in since if replay.verdict(request, at) in ("kept", "pinned"))
    notes = zip(
        (request.record, request.summary, request.retrieval),
        (previous.record, previous.summary, previous.retrieval),
        strict=True,
    )
    tokens += sum(new.tokens for new, old in notes if new and not (old and old.text == new.text))
    if request.clock != previous.clock:
        tokens += replay.counter.message(note(request.clock))
    return tokens


def _change(shared: Shared) -> Cause | None:
    if shared.earlier is None or shared.later is None:
        return None
    sections = (shared.earlier.section, shared.later.section)
    if changed := next((cause for section, cause in _NOTES.items() if section in sections), None):
        return changed
    return "cleared" if shared.earlier.position == shared.later.position else "cut"


def _recorded_change(shared: Shared) -> Cause | None:
    change = _change(shared)
    return "compaction" if change == "summary" else change
