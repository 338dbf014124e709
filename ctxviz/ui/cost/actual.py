"""What a chat from a log really cost: as its bills record, or else as its requests were sent."""

from typing import NamedTuple

from ctxviz.chat import plural
from ctxviz.cost.bills import Bill, money
from ctxviz.providers.models import Model
from ctxviz.ui import opening, state
from ctxviz.ui.cost import views


class Actual(NamedTuple):
    name: str
    bill: Bill
    sentence: str
    scope: str = ""  # what it covers, where that is not what the replay does
    is_this_chat: bool = True


def actual_bill(model: Model, replayed: Bill) -> Actual | None:
    count = len(replayed.lines)
    if bill := views.recorded_bill(model):
        scope = f"{len(bill.lines):,} of {count:,} requests" * (len(bill.lines) < count)
        cost = f"{'at most ' * (not bill.hits_known)}{money(bill.dollars)}"
        sentence = f"As recorded, {scope or 'this chat'} cost {cost} for {_tokens(bill)}."
        return Actual("As recorded", bill, sentence, scope)
    if not (log := opening.request_log()) or not (sent := views.sent(log, model)):
        return None
    # A log of one chat has the same replies as its replay.
    is_this_chat = len(log.chats) == 1 and len(sent.log) == count
    outputs = [line.output_tokens for line in replayed.lines] if is_this_chat else []
    bill = state.memo("sent_bill", (sent, outputs), lambda: sent.bill(outputs))
    what = "this chat" if is_this_chat else f"the input of the log's {plural(len(sent.log), 'request')}"
    sentence = f"As sent, {what} cost about {money(bill.dollars)} for {_tokens(bill)}."
    return Actual("As sent", bill, sentence, "" if is_this_chat else "the whole log's input", is_this_chat)


def _tokens(bill: Bill) -> str:
    return plural(bill.input_tokens, "input token")
