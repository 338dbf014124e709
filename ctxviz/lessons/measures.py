"""What a lesson can read off a desk, for its text, its answers and its checks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from ctxviz import standin, watch
from ctxviz.cost.bills import Bill
from ctxviz.cost.replayed import bill_for
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.lessons.desks import Desk, build, shown
from ctxviz.live import answers
from ctxviz.position import placing
from ctxviz.providers import catalog
from ctxviz.scenario import Scenario
from ctxviz.tokens import Copies

Value = int | float | str

_MILLION = 1_000_000


@dataclass(frozen=True)
class Reading:
    """One request of a scenario. A desk's document and its copies come from `desk`."""

    desk: Desk
    scenario: Scenario
    replay: Replay
    request: Request

    @classmethod
    def of(cls, desk: Desk, scenario: Scenario, *, reminded: bool) -> "Reading":
        replay = scenario.replay()
        request = shown(desk, replay)
        if reminded and (note := placing.reminder(replay, request, scenario.watched)):
            replay, request = placing.with_reminder(replay, request, note)
        return cls(desk, scenario, replay, request)

    @cached_property
    def bill(self) -> Bill:
        model = catalog.lookup(self.scenario.model, self.scenario.prices)
        return bill_for(self.replay, model, pause_seconds=self.scenario.pause_seconds)

    def statuses(self) -> list[watch.Status]:
        return [watch.check(self.replay, self.request, detail) for detail in self.details]

    def places(self) -> list[placing.Placed]:
        return placing.place(self.replay, self.request, self.details)

    @property
    def details(self) -> tuple[str, ...]:
        """The lesson's own, whatever a visitor has chosen to watch since."""
        return build(self.desk).watched


def _answer(reading: Reading) -> str:
    """A real model's, if one was asked this very request."""
    real = answers.stored(reading.scenario, reading.replay, reading.request)
    return (real or standin.answer(reading.replay.sent(reading.request))).text


def _whole_turns(replay: Replay, request: Request) -> int:
    behind = range(request.cut)
    broken = {replay.turn_of(at) for at in behind if replay.verdict(request, at) not in ("kept", "pinned")}
    return request.turn - 1 - len(broken - {0, request.turn})


def _turns_sent(reading: Reading) -> int:
    """The fewest whole earlier turns in any request that leaves something out."""
    replay = reading.replay
    cut = [request for request in replay.requests if request.left_out_tokens]
    return min(_whole_turns(replay, request) for request in cut or replay.requests[-1:])


def _first_rejected(reading: Reading) -> int:
    return next((each.turn for each in reading.replay.requests if reading.replay.reply_room(each) < 0), 0)


def _million_turn(reading: Reading) -> int:
    requests = reading.replay.requests
    totals = accumulate(request.input_tokens for request in requests)
    return next((each.turn for each, total in zip(requests, totals, strict=True) if total > _MILLION), 0)


def _depth(reading: Reading) -> float:
    depths = [depth for placed in reading.places()[:1] for depth in placed.depths]
    if not depths:
        raise InputError("The measure depth needs a watched detail that is sent.")
    return depths[-1]


def _copies(reading: Reading) -> Copies:
    if not reading.desk.document:
        raise InputError("This desk has no document to count copies of.")
    return Copies.of(reading.desk.document, reading.scenario.model)


def _fixed_share(reading: Reading) -> float:
    fixed = sum(each.sections.system + each.sections.facts for each in reading.replay.requests)
    return fixed / reading.bill.input_tokens


MEASURES: dict[str, Callable[[Reading], Value]] = {
    "window": lambda r: r.scenario.window,
    "may_send": lambda r: r.scenario.window - r.scenario.reserve,
    "turn": lambda r: r.request.turn,
    "sent": lambda r: r.request.input_tokens,
    "reply_room": lambda r: r.replay.reply_room(r.request),
    "answer": _answer,
    "earlier_turns": lambda r: _whole_turns(r.replay, r.request),
    "first_rejected": _first_rejected,
    "turns_sent": _turns_sent,
    "kept": lambda r: sum(status.kept for status in r.statuses()),
    "fetched": lambda r: sum(status.place == "retrieved" for status in r.statuses()),
    "missing": lambda r: " and ".join(f"“{each.detail}”" for each in r.statuses() if not each.kept),
    "depth": _depth,
    "buried": lambda r: sum(placed.is_buried for placed in r.places()),
    "timestamps": lambda r: int(bool(r.request.clock)),
    "total_sent": lambda r: r.bill.input_tokens + r.bill.summarizing_tokens,
    "million_turn": _million_turn,
    "fixed_share": _fixed_share,
    "output_share": lambda r: r.bill.buckets.output / r.bill.dollars_without_cache,
    "dollars": lambda r: r.bill.dollars,
    "dollars_without_cache": lambda r: r.bill.dollars_without_cache,
    "hit_rate": lambda r: r.bill.hit_rate,
    "characters": lambda r: len(r.desk.document),
    "copies": lambda r: r.desk.copies,
    "copies_fitting": lambda r: _copies(r).fitting(r.scenario.window),
    "copies_leave": lambda r: r.scenario.window - _copies(r).tokens(r.desk.copies),
}
TEXT_MEASURES = frozenset(("answer", "missing"))


@lru_cache(maxsize=1024)
def measured(desk: Desk, measure: str) -> Value:
    """On the desk as its file describes it, so the same for every visitor."""
    return MEASURES[measure](Reading.of(desk, build(desk), reminded=desk.reminder))
