"""The requests that the Cache page shows: those of the desk's replay, as recorded or under its policy."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ctxviz.cache.pairs import Pair, logged_pair, replayed_pair
from ctxviz.cost.bills import Bill
from ctxviz.engine import Replay
from ctxviz.errors import InputError
from ctxviz.providers.models import Model
from ctxviz.ui import state
from ctxviz.ui.cost import views


class Requests(NamedTuple):
    bill: Bill
    pair: Callable[[int, int], Pair]  # from the numbers of an earlier and a later request
    model: Model  # the desk's
    assumptions: str


def replayed(model: Model) -> Requests:
    replay, bill = state.replay(), views.desk_bill(model)
    assumptions = views.small_print(bill, model)
    if bill.source == "bodies" and replay.chat.log and not any(x.time for x in replay.chat.log.requests):
        assumptions += " The log has no times, so nothing is taken to expire."
    return Requests(bill, partial(_pair, replay, bill), model, assumptions)


def _pair(replay: Replay, bill: Bill, *numbers: int) -> Pair:
    """A log's own bodies also show its tools and settings."""
    earlier, later = (replay.requests[number] for number in numbers)
    logged = replay.chat.log.requests if replay.chat.log and replay.setup.as_recorded else ()
    bodies = {each.end: each.body for each in logged}
    if earlier.end in bodies and later.end in bodies:
        with suppress(InputError):
            return logged_pair(*({"model": replay.setup.model} | bodies[x.end] for x in (earlier, later)))
    return replayed_pair(replay, earlier, later, bill.rules)
