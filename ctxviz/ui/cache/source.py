"""The requests that the Cache page shows: the desk's replay, or a log as it was really sent."""

from collections.abc import Callable
from typing import NamedTuple

from ctxviz.cache.pairs import Pair, logged_pair, replayed_pair
from ctxviz.cost.bills import Bill
from ctxviz.cost.logged import Sent
from ctxviz.providers.models import Model
from ctxviz.ui import state
from ctxviz.ui.cost import views


class Requests(NamedTuple):
    bill: Bill
    pair: Callable[[int, int], Pair]  # from the numbers of an earlier and a later request
    model: Model  # whose rules the bill names
    assumptions: str
    recorded: Bill | None  # where the log says how much was a hit
    supposing: str = ""  # the policy and window of a replay, where the chat came from a file
    is_as_sent: bool = False


def replayed(model: Model) -> Requests:
    replay, bill, recorded = state.replay(), views.desk_bill(model), views.recorded_bill(model)
    requests = replay.requests
    return Requests(
        bill,
        lambda earlier, later: replayed_pair(replay, requests[earlier], requests[later], bill.rules),
        model,
        views.small_print(bill, model),
        recorded if recorded and recorded.hits_known else None,
        views.supposing(),
    )


def logged(sent: Sent) -> Requests:
    return state.memo("logged_requests", sent, lambda: _logged(sent))


def _logged(sent: Sent) -> Requests:
    bill, last, log = sent.bill(), sent.models[-1], sent.log
    notes = [views.small_print(bill, last, marks_are_known=True), "Only input is priced.", *sent.notes]
    if all(each.time is None for each in log):
        notes.append("The log has no times, so nothing is taken to expire.")
    return Requests(
        bill,
        lambda earlier, later: logged_pair(log[earlier].body, log[later].body),
        last,
        " ".join(notes),
        sent.recorded(),
        is_as_sent=True,
    )
