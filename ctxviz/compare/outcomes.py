"""The figures of one policy on a chat, and those that its log recorded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ctxviz.chat import Message
from ctxviz.compare.function import broken_requests
from ctxviz.compare.savings import Saving
from ctxviz.compare.terms import MEANING, Terms
from ctxviz.cost.anchored import Anchor
from ctxviz.cost.calls import table_of
from ctxviz.cost.replayed import best_case
from ctxviz.engine import Replay, Request, Setup
from ctxviz.policy import PRESETS
from ctxviz.watch import Place, Status, Watch
from ctxviz.watch.status import watch_of

Progress = Callable[[float, str], object]  # the share done, and what is being worked on
Fate = Literal["unsaid", "sent", "carried", "outdated", "lost"]

MOST_REQUESTS_FOLLOWED = 200
FUNCTION = "your-function"

_LABELS = {MEANING: "Retrieve by meaning too", FUNCTION: "Your function"}


class Stretch(NamedTuple):
    """Requests in a row, from 0, in which a detail has one fate."""

    fate: Fate
    start: int
    stop: int


Survival = tuple[tuple[Stretch, ...], ...]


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
    statuses: tuple[Status, ...] | None = None  # of each detail, where every what-if is priced from this bill


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    name: str
    setup: Setup
    last: Request
    sent: tuple[Message, ...]  # the messages of the last request
    statuses: tuple[Status, ...]  # of each detail, in the last request
    given: Mapping[str, Place]  # the details that every policy sends anyway, and where
    sent_tokens: int
    summarizing_tokens: int
    largest_tokens: int
    overflows: int
    first_overflow: Request | None
    dollars: float | None
    hit_rate: float | None
    broken: int = 0  # requests that part a tool call from its result, which only a user's function can do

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
    requests: int
    savings: tuple[Saving, ...] = ()
    chats: int = 1

    @property
    def is_anchored(self) -> bool:
        return self.recorded is not None and self.recorded.statuses is not None

    @property
    def kept_as_recorded(self) -> int:
        statuses = (self.recorded and self.recorded.statuses) or ()
        given = next(iter(self.outcomes.values())).given
        return sum(status.kept for status in statuses if status.detail not in given)


def label_of(name: str) -> str:
    return PRESETS[name].label if name in PRESETS else _LABELS.get(name) or name.capitalize()


def fate(status: Status) -> Fate:
    if status.stale:
        return "outdated"
    if not status.sent:
        return "lost" if status.occurs else "unsaid"
    return "carried" if status.place in ("record", "summary", "retrieved") else "sent"


def stride(requests: int) -> int:
    """In a long chat, details are looked for in only every so many requests, and in the last."""
    return -(-requests // MOST_REQUESTS_FOLLOWED)


def outcome_of(name: str, replay: Replay, terms: Terms, watch: Watch, anchor: Anchor | None) -> Outcome:
    """With an anchor, its tokens and dollars are worked out from the log's own bill."""
    requests = replay.requests
    calls = [request.summary_call for request in requests if request.summary_call]
    sizes = [request.input_tokens for request in requests]
    if anchor:
        steps = anchor.steps(replay)
        bill, sizes = anchor.bill(steps), [step.tokens for step in steps]
        sent, dollars = bill.input_tokens, bill.dollars if anchor.is_priced else None
        hit_rate = bill.hit_rate if bill.hits_known else None
    elif terms.model:
        bill = best_case(replay, terms.model, pause_seconds=terms.pause_seconds)
        sent, dollars, hit_rate = sum(sizes), bill.dollars, bill.hit_rate
    else:
        sent, dollars, hit_rate = sum(sizes), None, None
    places = {each: watch.sightings(replay.chat, each).given(replay, requests[-1]) for each in terms.details}
    return Outcome(
        name=name,
        setup=replay.setup,
        last=requests[-1],
        sent=tuple(replay.sent(requests[-1])),
        statuses=statuses_of(replay, terms, watch),
        given={detail: place for detail, place in places.items() if place},
        sent_tokens=sent,
        summarizing_tokens=sum(call.input_tokens + call.output_tokens for call in calls),
        largest_tokens=max(sizes),
        overflows=sum(not request.fits for request in requests),
        first_overflow=next((request for request in requests if not request.fits), None),
        dollars=dollars,
        hit_rate=hit_rate,
        broken=broken_requests(replay) if name == FUNCTION else 0,
    )


def statuses_of(replay: Replay, terms: Terms, watch: Watch) -> tuple[Status, ...]:
    return tuple(watch.check(replay, replay.requests[-1], detail) for detail in terms.details)


def survival_of(replay: Replay, details: Sequence[str]) -> Survival:
    """For each detail, what became of it from the first request to the last."""
    return tuple(_survival(replay, detail, watch_of(replay)) for detail in details)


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


def recorded_of(terms: Terms) -> Recorded | None:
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
