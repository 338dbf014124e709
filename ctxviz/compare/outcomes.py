"""Replay each policy, and take its figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ctxviz.chat import Message
from ctxviz.compare.terms import Terms
from ctxviz.cost.calls import table_of
from ctxviz.cost.replayed import bill_for
from ctxviz.engine import Replay, Request, Setup
from ctxviz.policy import PRESETS, Policy
from ctxviz.watch import Place, Status, Watch

Progress = Callable[[float, str], object]  # the share done, and what is being worked on
Fate = Literal["unsaid", "sent", "carried", "outdated", "lost"]

MOST_REQUESTS_FOLLOWED = 200


class Stretch(NamedTuple):
    """Requests in a row, from 0, in which a detail has one fate."""

    fate: Fate
    start: int
    stop: int


class Recorded(NamedTuple):
    """What a log says was really billed."""

    requests: int
    sent_tokens: int
    largest_tokens: int
    dollars: float | None
    hit_rate: float | None  # None where the log has no cached figure
    other_models: tuple[str, ...]  # those in the bill whose prices are not the ones that the policies get
    delegated: int = 0  # of the requests; no policy replays these
    is_floor: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    name: str
    setup: Setup
    last: Request
    sent: tuple[Message, ...]  # the messages of the last request
    statuses: tuple[Status, ...]  # of each detail, in the last request
    survival: tuple[tuple[Stretch, ...], ...]  # of each detail
    given: Mapping[str, Place]  # the details that every policy sends anyway, and where
    sent_tokens: int
    summarizing_tokens: int
    largest_tokens: int
    overflows: int
    first_overflow: Request | None
    dollars: float | None
    hit_rate: float | None

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def scored(self) -> list[Status]:
        """A detail that never occurs, or that no policy can lose, counts for none."""
        return [status for status in self.statuses if status.occurs and status.detail not in self.given]

    @property
    def kept(self) -> int:
        return sum(status.kept for status in self.scored)

    @property
    def total(self) -> int:
        return len(self.scored)

    @property
    def all_tokens(self) -> int:
        return self.sent_tokens + self.summarizing_tokens


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    terms: Terms
    outcomes: dict[str, Outcome]
    recorded: Recorded | None
    estimated: bool

    @property
    def requests(self) -> int:
        return next(iter(self.outcomes.values())).last.number + 1


def compare(
    terms: Terms,
    progress: Progress | None = None,
    *,
    policies: Mapping[str, Policy] | None = None,
    slow_replays: dict[str, Replay] | None = None,
) -> Comparison:
    """By default of every preset, and of the desk's own policy if that is fine-tuned.

    `slow_replays` keeps those that summarize or search from one call to the next, so that a new detail,
    price or turn does not repeat their work.
    """
    policies = policies or terms.policies
    watch, outcomes = Watch(), dict[str, Outcome]()
    for name, policy in policies.items():
        if progress:
            progress(len(outcomes) / len(policies), label_of(name))
        setup, earlier = replace(terms.setup, policy=policy), (slow_replays or {}).get(name)
        replay = earlier.updated(terms.chat, setup) if earlier else Replay.of(terms.chat, setup)
        if slow_replays is not None and (policy.summary_share or policy.retrieve_share):
            slow_replays[name] = replay
        outcomes[name] = _outcome(name, replay, terms, watch)
    given = {
        detail: place
        for detail, place in outcomes[name].given.items()
        if all(detail in each.given for each in outcomes.values())
    }
    outcomes = {name: replace(outcome, given=given) for name, outcome in outcomes.items()}
    return Comparison(terms, outcomes, _recorded(terms), not replay.counter.exact)


def label_of(name: str) -> str:
    return PRESETS[name].label if name in PRESETS else name.capitalize()


def fate(status: Status) -> Fate:
    if status.stale:
        return "outdated"
    if not status.sent:
        return "lost" if status.occurs else "unsaid"
    return "carried" if status.place in ("record", "summary", "retrieved") else "sent"


def stride(requests: int) -> int:
    """In a long chat, details are looked for in only every so many requests, and in the last."""
    return -(-requests // MOST_REQUESTS_FOLLOWED)


def _outcome(name: str, replay: Replay, terms: Terms, watch: Watch) -> Outcome:
    requests = replay.requests
    calls = [request.summary_call for request in requests if request.summary_call]
    bill = bill_for(replay, terms.model, pause_seconds=terms.pause_seconds) if terms.model else None
    places = {each: watch.sightings(replay.chat, each).given(replay, requests[-1]) for each in terms.details}
    return Outcome(
        name=name,
        setup=replay.setup,
        last=requests[-1],
        sent=tuple(replay.sent(requests[-1])),
        statuses=tuple(watch.check(replay, requests[-1], detail) for detail in terms.details),
        survival=tuple(_survival(replay, detail, watch) for detail in terms.details),
        given={detail: place for detail, place in places.items() if place},
        sent_tokens=sum(request.input_tokens for request in requests),
        summarizing_tokens=sum(call.input_tokens + call.output_tokens for call in calls),
        largest_tokens=max(request.input_tokens for request in requests),
        overflows=sum(not request.fits for request in requests),
        first_overflow=next((request for request in requests if not request.fits), None),
        dollars=bill.dollars if bill else None,
        hit_rate=bill.hit_rate if bill else None,
    )


def _survival(replay: Replay, detail: str, watch: Watch) -> tuple[Stretch, ...]:
    count, step = len(replay.requests), stride(len(replay.requests))
    stretches: list[Stretch] = []
    for number in range((count - 1) % step, count, step):
        now = fate(watch.check(replay, replay.requests[number], detail))
        if stretches and stretches[-1].fate == now:
            stretches[-1] = stretches[-1]._replace(stop=number + 1)
        else:
            stretches.append(Stretch(now, stretches[-1].stop if stretches else 0, number + 1))
    return tuple(stretches)


def _recorded(terms: Terms) -> Recorded | None:
    table = table_of([terms.chat], terms.model)
    if not (totals := table.totals).input_tokens:
        return None
    billed = {row.tariff.model for row in table.rows if row.tariff.model}
    others = {model.name for model in billed if terms.model and model.prices != terms.model.prices}
    return Recorded(
        requests=totals.requests,
        sent_tokens=totals.input_tokens,
        largest_tokens=totals.peak_tokens,
        dollars=totals.dollars,
        hit_rate=totals.hit_rate,
        other_models=tuple(sorted(others)),
        delegated=totals.delegated_requests,
        # A teaching price leaves output out of every row alike.
        is_floor=totals.is_floor and any(model.prices.output_mtok is not None for model in billed),
    )
