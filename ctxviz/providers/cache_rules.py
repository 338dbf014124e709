"""The terms in which a provider states the rules of its prefix cache."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

READ_ON = "December 2026"
MINUTE, HOUR = 60, 3600
MOST_MARKS = 4
LOOKBACK = 20  # how many places a read checks for each mark, the marked one included


class Setting(NamedTuple):
    """Part of a request that is not text, yet loses the cache when it changes."""

    name: str
    value: str
    loses: Literal["everything", "system", "messages"]  # and all that follows it


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """A share is of the input price, and is used only where the model has no price of its own."""

    name: str
    # What can be read back: any prefix, one of whole messages, or one that was written at a mark.
    reuse: Literal["tokens", "messages", "marks", "nothing"]
    note: str
    minimum: int = 0
    step: int = 1
    lifetime_seconds: float = math.inf  # of idleness: each use renews it
    read_share: float = 1
    write_share: float | None = None  # None where a write costs nothing extra
    long_ttl: str = ""  # what a request says to get the longer lifetime
    long_lifetime_seconds: float = 0
    long_write_share: float = 1
    marks_itself: bool = False  # the newest user message or tool result is marked by default
    in_memory_seconds: float = 10 * MINUTE  # the most for a request that declines longer retention


ASSUMED = Rules(
    name="An assumed rule",
    reuse="tokens",
    minimum=1024,
    step=128,
    lifetime_seconds=5 * MINUTE,
    note="This model has a cache price, but its rules are not known here. These are typical ones.",
)
NO_CACHE = Rules(name="No known cache", reuse="nothing", note="No cache is known for this model.")
