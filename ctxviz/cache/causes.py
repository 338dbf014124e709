"""Why text that was sent before was not a hit, and what to do about it."""

from typing import Literal, NamedTuple

Cause = Literal[
    "cut",
    "summary",
    "record",
    "retrieved",
    "cleared",
    "timestamp",
    "system",
    "tools",
    "reordered",
    "schema",
    "settings",
    "edited",
    "varying",
    "model",
    "unmarked",
    "short",
    "expired",
    "rounded",
    "unpromised",
    "compaction",
    "unknown",
]


class Explained(NamedTuple):
    what: str  # a clause, to follow "because"
    cure: str


CAUSES: dict[Cause, Explained] = {
    "cut": Explained("the cut moved", "Trim in large chunks, so that the start of history seldom moves."),
    "summary": Explained("the summary was rewritten", "Summarize more at a time, and so less often."),
    "record": Explained("the record was rewritten", "Send the record after the history, or update it less."),
    "retrieved": Explained(
        "the retrieved text changed", "Send it last, where it costs no more than the turn before."
    ),
    "cleared": Explained("old tool results changed", "Clear many results at once, and so less often."),
    "timestamp": Explained(
        "the timestamp changed", "Send it last, where it costs no more than the turn before, or drop it."
    ),
    "system": Explained("the system prompt changed", "Keep it fixed, and send what varies at the end."),
    "tools": Explained("the tools changed", "Send the same definitions with every request."),
    "reordered": Explained("the tools were reordered", "Sort the definitions, and their keys, one way."),
    "schema": Explained("the response schema changed", "Keep one schema for the whole chat."),
    "settings": Explained(
        "a setting changed", "Keep tool_choice, thinking, effort, speed and the cache key the same all chat."
    ),
    "edited": Explained("an earlier message changed", "Only append: send old messages exactly as before."),
    "varying": Explained(
        "what varies comes before what is shared", "Send the shared text first, and what varies after it."
    ),
    "model": Explained("the model changed", "Stay with one model: each has a cache of its own."),
    "unmarked": Explained(
        "no mark was set there", "Mark the end of the system prompt, of any shared text, and of each request."
    ),
    "short": Explained("the prefix was too short", "Leave it, as caching starts by itself at the minimum."),
    "expired": Explained(
        "the cache had expired", "Send less after a pause, or buy a longer lifetime if one is sold."
    ),
    "rounded": Explained("hits are counted in steps", "Leave it, as under one step a request is lost."),
    "unpromised": Explained("no hit is promised on this model", "Read the cached tokens off a real bill."),
    "compaction": Explained("the history was compacted", "Leave it: later requests are smaller for it."),
    "unknown": Explained(
        "of something that the log does not show",
        "Not known. A provider may drop an entry early, and only request bodies show every change.",
    ),
}
