"""What a bill shows, in the words and tables that the pages and the command share."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ctxviz.cache.causes import CAUSES, Cause
from ctxviz.chat import excerpt, plural
from ctxviz.cost.bills import Bill, Line, Miss, money
from ctxviz.providers.cache_rules import HOUR, MINUTE, Rules
from ctxviz.text.tables import Cell, rounded

if TYPE_CHECKING:
    from ctxviz.cost.auditing import Audited

_SHORTFALL = 0.15  # of a request; a prediction is seldom further than this from its bill

MISS_HEADER = ("Cause", "Requests", "First at", "Tokens", "Price", "Cure")
LINE_HEADER = (
    *("Request", "Input tokens", "Uncached", "Cached", "Written", "Output", "Summarizing", "Resent"),
    *("Uncached $", "Cached $", "Written $", "Output $", "Summarizing $", "Total $", "Miss", "Miss $"),
)


def percent(share: float) -> str:
    """Never rounded to all or nothing: near either end it has a decimal."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return rounded(f"{min(max(share, 0.001), 0.999):.1%}", share)
    return rounded(f"{share:.0%}", share)


def cache_finding(bill: Bill) -> str:
    if not bill.lines:
        return "There is no request yet, so nothing is cached."
    if len(bill.lines) == 1:
        return "Nothing is cached: a hit needs an earlier request to match, and this is the only one."
    if not bill.cached_tokens and bill.rules.reuse == "nothing":
        shared = sum(line.shared_tokens for line in bill.lines) / max(bill.input_tokens, 1)
        return f"{percent(shared)} of the input is a shared prefix, but this model promises no cache hit."
    if not bill.cached_tokens:
        why = CAUSES[bill.misses[0].cause].what if bill.misses else "no request starts like an earlier one"
        extra = f", and writing to it adds {money(-bill.saved_dollars)}" * (bill.saved_dollars < 0)
        return f"The cache never hits, because {why}{extra}."
    hits = f"At best {percent(bill.hit_rate)} of the input is a cache hit"
    if bill.saved_dollars < 0:
        return f"{hits}, and the writes cost {money(-bill.saved_dollars)} more than that saves."
    return f"{hits}, which saves {money(bill.saved_dollars)} of {money(bill.dollars_without_cache)}."


def recorded_finding(recorded: Bill) -> str:
    if not recorded.hits_known:
        return "As recorded, the cache hits are not known: the log has no cached figure."
    if not recorded.cached_tokens:
        return "As recorded, none of the input was a cache hit."
    hits = f"As recorded, {percent(recorded.hit_rate)} of the input was a cache hit"
    if recorded.saved_dollars < 0:
        return f"{hits}, and the writes cost {money(-recorded.saved_dollars)} more than that saved."
    return f"{hits}, which saved {money(recorded.saved_dollars)} of {money(recorded.dollars_without_cache)}."


def shortfall(predicted: Bill, recorded: Bill) -> str:
    """Names the requests that were billed far fewer hits than their own text allows."""
    shares = {line.number: line.cached_tokens / max(line.input_tokens, 1) for line in predicted.lines}
    numbers = [
        line.number
        for line in recorded.lines
        if line.cached_tokens < (shares[line.number] - _SHORTFALL) * line.input_tokens
    ]
    if not numbers:
        return ""
    others = f" and {len(numbers) - 1:,} more" * (len(numbers) > 1)
    return (
        f"Request {numbers[0] + 1:,}{others} got fewer hits than predicted: "
        "the provider missed, or the cache expired sooner."
    )


def breaks(bill: Bill) -> list[Miss]:
    """The misses worth naming: rounding down to a step is in nearly every hit."""
    return [miss for miss in bill.misses if miss.cause != "rounded"]


def miss_finding(bill: Bill, cured: Container[Cause] = ()) -> str:
    """The dearest miss and its cure. A cure that is already in force is not prescribed again."""
    if not (misses := breaks(bill)):
        return "No request broke the cache." if bill.cached_tokens and len(bill.lines) > 1 else ""
    cause, numbers, _, dollars = next((miss for miss in misses if miss.cause not in cured), misses[0])
    if cause == "unpromised":
        return f"So none is counted. {CAUSES[cause].cure}"
    which = f"Request {numbers[0] + 1:,}" if len(numbers) == 1 else plural(len(numbers), "request")
    price = f", which cost {money(dollars)}" * (dollars > 0)
    if cause == "unknown":
        return f"{which} missed{price}. Why is not known: the log does not show it."
    if cause in cured:
        return f"{which} still missed because {CAUSES[cause].what}{price}."
    return f"{which} missed because {CAUSES[cause].what}{price}. {cure(cause)}"


def miss_rows(bill: Bill, cured: Mapping[Cause, str] | None = None) -> Iterator[list[Cell]]:
    """`cured` says what each cure that is in force saved."""
    for cause, numbers, tokens, dollars in bill.misses:
        what, cure = CAUSES[cause]
        what = "not known" if cause == "unknown" else what
        cure = f"This is what is left. {cured[cause]}" if cured and cause in cured else cure
        yield [what[0].upper() + what[1:], len(numbers), numbers[0] + 1, tokens, money(dollars), cure]


def line_row(line: Line) -> list[Cell]:
    return [
        *(line.number + 1, line.input_tokens, line.uncached_tokens, line.cached_tokens, line.written_tokens),
        *(line.output_tokens, line.summarizing_tokens, line.resent_tokens),
        *(round(dollars, 10) for dollars in (*line.buckets, line.dollars)),
        CAUSES[line.cause].what if line.cause else "",
        round(line.lost_dollars, 10),
    ]


def uncounted(audited: Sequence[Audited]) -> str:
    """Names what the counts leave out, if anything."""
    partial = [(number, each.uncounted) for number, each in enumerate(audited, 1) if each.uncounted]
    if not partial:
        return ""
    number, names = partial[0]
    return (
        f"The counts of {plural(len(partial), 'request')} leave out what cannot be counted, "
        f"starting with {excerpt(names[0])} of request {number:,}."
    )


def duration(seconds: float) -> str:
    for size, unit in ((HOUR, "hour"), (MINUTE, "minute")):
        if seconds >= size and seconds % size == 0:
            return plural(int(seconds // size), unit)
    return plural(round(seconds), "second")


def lifetime(rules: Rules) -> str:
    if rules.lifetime_seconds == float("inf"):
        return "not stated"
    longer = f" or {duration(rules.long_lifetime_seconds)}" if rules.long_ttl else ""
    return duration(rules.lifetime_seconds) + longer


def cure(cause: Cause) -> str:
    sentence = CAUSES[cause].cure
    return f"Cure: {sentence[0].lower()}{sentence[1:]}"
