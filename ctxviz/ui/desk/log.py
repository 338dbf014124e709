"""A log on the desk: the switch between the record and a what-if, and short answers that open the panels."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

from ctxviz.chat import excerpt, plural
from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.desk import losses, recorded
from ctxviz.engine import Replay
from ctxviz.engine.events import Event
from ctxviz.scenario.saved import has_known_window
from ctxviz.ui import buttons, state
from ctxviz.ui.state import Slot

if TYPE_CHECKING:
    from ctxviz.desk.spending import Spending

OPEN_TAB: Slot[str | None] = Slot("desk_tab")
COMPACTIONS, FILLED = "Compactions", "What filled it"
CHOSEN_EVENT: Slot[int | None] = Slot("chosen_event")  # its place in `marked_events`
FILL_VIEW = Slot("fill_view", "Whole bill")
_LAST: Slot[dict[str, Any]] = Slot("desk_last_results", factory=dict)

T = TypeVar("T")


def _kept_up(name: str, inputs: object, compute: Callable[[T | None], T]) -> T:
    """A memo whose last result is handed on, so that a log that grew costs only what is new."""
    last = _LAST.get()
    last[name] = result = state.memo(name, inputs, lambda: compute(last.get(name)))
    return result


def paid() -> recorded.Money:
    scenario, replay = state.scenario(), state.replay()
    inputs = (replay, scenario.prices, scenario.pause_seconds)
    return _kept_up("desk_money", inputs, lambda last: recorded.money_of(scenario, replay, last))


def spent() -> "Spending":
    from ctxviz.desk.spending import Spending  # only for a log, as numpy is slow to load

    replay, its = state.replay(), paid()
    return _kept_up("desk_spending", (replay, its), lambda last: Spending(replay, its.bill, its.totals, last))


def _marks(replay: Replay) -> recorded.Marks:
    return _kept_up("desk_marks", replay, lambda last: recorded.marks_of(replay, last))


def marked_events(replay: Replay) -> list[Event]:
    return _marks(replay).events


def said_before(replay: Replay, number: int) -> list[losses.Said]:
    marks = _marks(replay)
    if number not in marks.losses:
        marks.losses[number] = losses.losses(replay, marks.events[number])
    return marks.losses[number]


def open_event(number: int) -> None:
    events = marked_events(state.replay())
    if number < len(events):
        state.select(events[number].after.number)
        CHOSEN_EVENT.set(number)
        OPEN_TAB.set(COMPACTIONS)


def switch_html(replay: Replay) -> str:
    scenario = state.scenario()
    is_recorded, name = scenario.as_recorded, f"What if: {recorded.policy_name(scenario.policy)}"
    is_aside = is_recorded and has_known_window(scenario)
    if is_aside:
        note = "What the log says was sent and billed."
    else:
        note = f"The window of {scenario.window:,} is assumed." if is_recorded else _beside(replay)
    return buttons.row(
        "truth",
        buttons.html("As recorded", "as_recorded", partial(_show, True), primary=is_recorded),
        buttons.html(name, "what_if", partial(_show, False), primary=not is_recorded),
        f'<span class="{"cv-quiet cv-roomy" if is_aside else ""}">{escape(note)}</span>',
    )


def _show(as_recorded: bool) -> None:
    state.change(as_recorded=as_recorded)


def _beside(replay: Replay) -> str:
    if (log := state.scenario().recorded) is None:
        return ""
    was = state.memo("desk_recorded", (log.chat, log.setup), log.replay)
    its = state.memo("desk_recorded_money", (was, log.prices), lambda: recorded.money_of(log, was))
    return recorded.beside(replay, paid(), was, its)


def answers_html(replay: Replay) -> str:
    """What filled the window, what compaction threw away and where the money went, a line each."""
    rows = []
    ranks, total = spent(), paid().dollars if paid().bill else None
    sent = ranks.input_tokens or 1
    if ranks.by_kind:
        top = max(ranks.by_kind, key=lambda each: each.sent_tokens)
        said = f"{top.name}: about {percent(top.sent_tokens / sent)} of input."
        if tool := max(ranks.by_tool, key=lambda each: each.sent_tokens, default=None):
            said += f" Top tool: {excerpt(tool.name, 24)}, {percent(tool.sent_tokens / sent)}."
        rows.append(
            _row("Filled by", said, "see_tools", partial(_open_view, "Tools" if tool else "Whole bill"))
        )
    events = marked_events(replay)
    if numbers := [number for number, event in enumerate(events) if event.kind == "compaction"]:
        found = {number: said_before(replay, number) for number in numbers}
        worst = max(numbers, key=lambda n: sum(s.is_rule and s.finding == "not found" for s in found[n]))
        last_found = {each.sentence: each for number in numbers for each in found[number]}
        said = f"{plural(len(numbers), 'compaction')}. {recorded.loss_sentence(list(last_found.values()))}"
        rows.append(_row("Compacted", said, "see_compactions", partial(open_event, worst)))
    elif events:
        said = f"Tool results, {plural(len(events), 'time')}. There was no compaction."
        rows.append(_row("Cleared", said, "see_compactions", partial(open_event, 0)))
    if total and ranks.by_kind:
        top = ranks.by_kind[0]
        said = f"{top.name}: about {money(top.dollars)}, or {percent(top.dollars / total)}."
        rows.append(_row("Dearest", said, "see_money", partial(_open_view, "Whole bill")))
    return f'<div class="cv-answers">{"".join(rows)}</div>'


def _row(label: str, said: str, name: str, act: partial[None]) -> str:
    return buttons.row("answer-row", buttons.html(f"{label} ▸", name, act), f"<span>{escape(said)}</span>")


def _open_view(view: str) -> None:
    FILL_VIEW.set(view)
    OPEN_TAB.set(FILLED)
