"""Rank the policies over many chats, by adding up their comparisons."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import fsum

from ctxviz.compare.outcomes import Comparison, Outcome, Recorded
from ctxviz.compare.savings import Saving
from ctxviz.watch import Status


def combined(comparisons: Sequence[Comparison]) -> Comparison:
    """A detail counts once for each chat that can lose it. "As recorded" needs a bill for every chat."""
    first = comparisons[0]
    if len(comparisons) == 1:
        return first
    outcomes = {name: _outcome([each.outcomes[name] for each in comparisons]) for name in first.outcomes}
    details = tuple(dict.fromkeys(detail for each in comparisons for detail in each.terms.details))
    recorded = _recorded(comparisons)
    return Comparison(
        replace(first.terms, details=details),
        outcomes,
        recorded,
        estimated=any(each.estimated for each in comparisons),
        requests=sum(each.requests for each in comparisons),
        savings=_savings(comparisons, recorded.dollars) if recorded and recorded.dollars else (),
        chats=len(comparisons),
    )


def _outcome(each: Sequence[Outcome]) -> Outcome:
    said = {status.detail for one in each for status in one.statuses if status.occurs}
    unsaid = {status.detail: status for one in each for status in one.statuses if status.detail not in said}
    return replace(
        next((one for one in each if one.overflows), each[0]),
        statuses=(*(status for one in each for status in one.scored), *unsaid.values()),
        given={},
        sent_tokens=sum(one.sent_tokens for one in each),
        summarizing_tokens=sum(one.summarizing_tokens for one in each),
        largest_tokens=max(one.largest_tokens for one in each),
        overflows=sum(one.overflows for one in each),
        broken=sum(one.broken for one in each),
        dollars=_sum(one.dollars for one in each),
        hit_rate=_hit_rate(each),
    )


def _recorded(comparisons: Sequence[Comparison]) -> Recorded | None:
    each = [one.recorded for one in comparisons if one.recorded]
    if len(each) < len(comparisons):
        return None
    said = {status.detail for one in each for status in one.statuses or () if status.occurs}
    statuses: list[Status] = []
    for comparison, one in zip(comparisons, each, strict=True):
        given = next(iter(comparison.outcomes.values())).given
        # A chat cannot lose what only another chat says.
        own = (status for status in one.statuses or () if status.occurs or status.detail not in said)
        statuses += (status for status in own if status.detail not in given)
    return Recorded(
        requests=sum(one.requests for one in each),
        sent_tokens=sum(one.sent_tokens for one in each),
        largest_tokens=max(one.largest_tokens for one in each),
        dollars=_sum(one.dollars for one in each),
        hit_rate=_hit_rate(each),
        other_models=tuple(sorted({name for one in each for name in one.other_models})),
        delegated=sum(one.delegated for one in each),
        is_floor=any(one.is_floor for one in each),
        statuses=tuple(statuses) if all(one.is_anchored for one in comparisons) else None,
    )


def _savings(comparisons: Sequence[Comparison], whole: float) -> tuple[Saving, ...]:
    by_name: dict[str, list[Saving]] = {}
    for saving in (saving for comparison in comparisons for saving in comparison.savings):
        by_name.setdefault(saving.name, []).append(saving)
    found = []
    for name, each in by_name.items():
        dollars, action = fsum(one.dollars for one in each), max(each, key=lambda one: one.dollars).action
        if name == "compact" and any(one.action != action for one in each):
            action = "Compacting earlier"
        found.append(Saving(name, action, dollars, dollars / whole, each[0].catch))
    return tuple(sorted(found, key=lambda saving: -saving.dollars))


def _sum(figures: Iterable[float | None]) -> float | None:
    known = list(figures)
    return None if None in known else fsum(figure or 0 for figure in known)


def _hit_rate(each: Sequence[Outcome | Recorded]) -> float | None:
    hits = _sum(None if one.hit_rate is None else one.hit_rate * one.sent_tokens for one in each)
    return None if hits is None else hits / max(1, sum(one.sent_tokens for one in each))
