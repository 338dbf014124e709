"""`audit`: where the cache broke in a log of requests, why, and what that cost."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache

from ctxviz.cache.logged import LogCache
from ctxviz.cache.simulator import Served
from ctxviz.chat import Json, excerpt
from ctxviz.cost.bills import priced
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.blocks import Memo
from ctxviz.providers.counting import itemize
from ctxviz.providers.models import Model
from ctxviz.providers.table import rules_for, rules_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Audited(Served):
    """One logged request. Dollars are for its input, and are None where no price is listed."""

    model: str
    place: str  # where it first differs from the request numbered `earlier`, such as "messages[1]"
    estimated: bool
    uncounted: tuple[str, ...]  # what the tokens leave out
    dollars: float | None = None
    lost_dollars: float | None = None  # what the cause added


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
    for number, each in enumerate(attempts(requests, seconds), 1):
        if isinstance(each, InputError):
            raise InputError(f"Request {number:,}: {each}")
        audited.append(each)
    return audited


def attempts(requests: Iterable[Json], times: Sequence[float | None]) -> Iterator[Audited | InputError]:
    """A body that cannot be read gives its error, and the cache never sees it."""
    cache, memo, listed = LogCache(), Memo(), lru_cache(256)(_listed)
    for body, time in zip(requests, _clock(times), strict=False):
        try:
            request = itemize(body, memo)
            model = listed(request.model)
        except InputError as error:
            yield error
            continue
        rules = rules_of(model) if model else rules_for(request.model)
        served, place = cache.send(request, time, rules)
        each = Audited(
            **asdict(served),
            model=request.model,
            place=place,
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


def _listed(name: str) -> Model | None:
    with suppress(catalog.UnknownModel):
        return catalog.lookup(name)
    return None


def _clock(times: Sequence[float | None]) -> Iterator[float]:
    """A missing time is the one before it, and time never runs backwards."""
    now = next((time for time in times if time is not None), 0.0)
    for time in times:
        now = now if time is None else max(now, time)
        yield now
    while True:
        yield now
