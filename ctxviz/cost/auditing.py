"""`audit`: where the cache broke in a log of requests, why, and what that cost."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import chain, repeat

from ctxviz.cache.cures import Edit
from ctxviz.cache.logged import LogCache
from ctxviz.cache.simulator import Served
from ctxviz.chat import Json, Logged, excerpt
from ctxviz.cost.bills import priced
from ctxviz.cost.pricing import Pricing
from ctxviz.errors import InputError
from ctxviz.providers.blocks import Memo
from ctxviz.providers.counting import itemize


@dataclass(frozen=True, slots=True, kw_only=True)
class Audited(Served):
    """One logged request. Dollars are for its input, and are None where no price is listed."""

    model: str
    place: str  # where it first differs from the request numbered `earlier`, such as "messages[1]"
    estimated: bool
    uncounted: tuple[str, ...]  # what the tokens leave out
    dollars: float | None = None
    lost_dollars: float | None = None  # what the cause added
    setting: str = ""  # the one that changed, where that is the cause


def audit(requests: Iterable[Json], *, times: Sequence[float | str | datetime | None] = ()) -> list[Audited]:
    """The best case for each of these request bodies, sent in order to an empty cache.

    `times` says when each was sent: in seconds, in ISO 8601 or as a datetime. Where none is given, no time
    passes and nothing expires.
    """
    if isinstance(requests, Mapping | str | bytes) or not isinstance(requests, Iterable):
        raise InputError("audit takes a list of request bodies, in the order in which they were sent.")
    seconds = [None if time is None else _seconds(time) for time in times]
    known = [time for time in seconds if time is not None]
    if known and known[-1] < known[0] and known == sorted(known, reverse=True):
        raise InputError("The times run backwards. Give the requests and their times oldest first.")
    audited = []
    sent = zip(requests, chain(seconds, repeat(None)), strict=False)
    log = (Logged(body, number, time) for number, (body, time) in enumerate(sent, 1))
    for number, each in enumerate(attempts(log, Pricing()), 1):
        if isinstance(each, InputError):
            raise InputError(f"Request {number:,}: {each}")
        audited.append(each)
    return audited


def attempts(
    log: Iterable[Logged], pricing: Pricing, edit: Edit | None = None
) -> Iterator[Audited | InputError]:
    """A body that cannot be read gives its error, and the cache never sees it. `edit` tries a cure."""
    cache, memo = LogCache(), Memo()
    for logged, time in _clocked(log):
        try:
            request = itemize(logged.body, memo)
        except InputError as error:
            yield error
            continue
        model, rules, _ = pricing.of_request(logged)
        served, place, setting = cache.send(edit(request, rules) if edit else request, time, rules)
        each = Audited(
            **asdict(served),
            model=request.model,
            place=place,
            setting=setting,
            estimated=not request.exact,
            uncounted=request.uncounted,
        )
        if model:
            line = priced(0, served, model, rules)
            each = replace(each, dollars=line.dollars, lost_dollars=line.lost_dollars)
        yield each


def _seconds(time: object) -> float:
    with suppress(ValueError):
        time = datetime.fromisoformat(time) if isinstance(time, str) else time
    if isinstance(time, datetime):
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    if isinstance(time, int | float) and math.isfinite(time):
        return time
    raise InputError(f"The time {excerpt(repr(time))} cannot be read. Give seconds, or ISO 8601.")


def _clocked(log: Iterable[Logged]) -> Iterator[tuple[Logged, float]]:
    """Seconds since the first known time. A missing time is the one before it, and none runs backwards."""
    start, now = None, 0.0
    for logged in log:
        if logged.time is not None:
            start = logged.time if start is None else start
            now = max(now, logged.time - start)
        yield logged, now
