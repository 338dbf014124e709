"""What a prefix cache does with one request. Both `bill` and `audit` ask it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ctxviz.cache.causes import Cause
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.counter import Counter


class Stored(NamedTuple):
    """A prefix of this request that an earlier one left in the cache."""

    tokens: int
    idle_seconds: float
    lifetime_seconds: float

    @property
    def is_alive(self) -> bool:
        return self.idle_seconds <= self.lifetime_seconds


class Arrival(NamedTuple):
    """A request as the cache meets it."""

    input_tokens: int
    offered_tokens: int  # the prefix that it asks to have stored
    long_tokens: int = 0  # the part of that which is to get the longer lifetime
    earlier: int | None = None  # the number of the request that it follows on from
    shared_tokens: int = 0
    resent_tokens: int = 0  # sent before, whether or not in the same place
    change: Cause | None = None  # what differs where the shared prefix ends
    stored: Iterable[Stored] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Served:
    """Uncached, cached and written tokens add up to the input."""

    input_tokens: int
    cached_tokens: int = 0
    written_tokens: int = 0
    long_written_tokens: int = 0  # those of the written tokens that got the longer lifetime
    shared_tokens: int = 0
    resent_tokens: int = 0
    earlier: int | None = None
    cause: Cause | None = None  # why some resent tokens were not a hit

    @property
    def uncached_tokens(self) -> int:
        return self.input_tokens - self.cached_tokens - self.written_tokens

    @property
    def lost_tokens(self) -> int:
        """Resent tokens that a cache could have served, but for the cause."""
        return self.resent_tokens - self.cached_tokens if self.cause else 0


def serve(arrival: Arrival, rules: Rules) -> Served:
    stored = list(arrival.stored)
    alive = max((prefix.tokens for prefix in stored if prefix.is_alive), default=0)
    cached = _billable(alive, rules)
    unexpired = _billable(max((prefix.tokens for prefix in stored), default=0), rules)
    pays_to_write = rules.write_share is not None and arrival.offered_tokens >= rules.minimum
    resent = max(arrival.resent_tokens, arrival.shared_tokens)
    return Served(
        input_tokens=arrival.input_tokens,
        cached_tokens=cached,
        written_tokens=max(0, arrival.offered_tokens - cached) * pays_to_write,
        long_written_tokens=max(0, arrival.long_tokens - cached) * pays_to_write,
        shared_tokens=arrival.shared_tokens,
        resent_tokens=resent,
        earlier=arrival.earlier,
        cause=_cause(arrival, rules, resent, cached, unexpired) if cached < resent else None,
    )


def _billable(tokens: int, rules: Rules) -> int:
    if rules.reuse == "nothing" or tokens < rules.minimum:
        return 0
    return tokens - tokens % rules.step


def _cause(arrival: Arrival, rules: Rules, resent: int, cached: int, unexpired: int) -> Cause:
    """Of several, the one that must be cured first for any other cure to help."""
    if rules.reuse == "nothing":
        return "unpromised"
    if resent < rules.minimum:
        return "short"
    if not arrival.offered_tokens:
        return "unmarked"
    if unexpired > cached:
        return "expired"
    if _billable(resent, rules) == cached:
        return "rounded"
    if arrival.change and resent > arrival.shared_tokens:
        return arrival.change
    return "unmarked" if rules.reuse == "marks" else "rounded"


def common_length(one: str, other: str) -> int:
    """How many leading characters are equal. Halving keeps the comparing out of Python's own loop."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def common_tokens(counter: Counter, one: str, other: str, most: int) -> int:
    """What a cache that works to the token can reuse of a message that changed part of the way in."""
    length = common_length(one, other)
    return min(most, counter.text(one[:length])) if length else 0
