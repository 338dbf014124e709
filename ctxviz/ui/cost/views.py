"""What the Cost and Cache pages share: their tabs, the desk's bills, and the small print."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.calls import Table, table_of
from ctxviz.cost.replayed import bill_for
from ctxviz.engine import Replay, Setup
from ctxviz.policy import PRESETS
from ctxviz.providers.cache_rules import ASSUMED
from ctxviz.providers.models import Model
from ctxviz.providers.teaching import TEACHING
from ctxviz.ui import model_picker, state, text
from ctxviz.ui.cost.charts import Unit

RECORDED = "As recorded"
_UNITS: tuple[Unit, Unit] = ("Dollars", "Tokens")
_NAMED_PRICES = 3
_PAUSES = (5, 30, 120, 360, 900, 2700, 7200, 86400)


class Finding(NamedTuple):
    sentence: str
    detail: str = ""


def priced_model() -> Model | None:
    """The desk's model. A round teaching price is not what a log was billed, so there the page asks."""
    if not (model := model_picker.priced_model()):
        return None
    totals = billed_calls(model).totals if state.scenario().chat.log else None
    if totals and totals.requests and totals.dollars is None and not state.scenario().chat.model:
        text.headline(totals.sentence(), "The log does not name its model, so what that cost is not known.")
        model_picker.name_other_models()
        return None
    return model


def has_only_a_total(bill: Bill) -> bool:
    return bill.source == "usage" and not any(line.input_tokens for line in bill.lines)


def tabs(key: str, views: dict[str, Callable[[], Finding]], top: DeltaGenerator | None = None) -> None:
    """Only the open tab is drawn, and its finding heads the page."""
    top = top or st.container(key="finding")
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                finding = view()
            with top:
                text.headline(*finding)


def desk_bill(model: Model) -> Bill:
    replay, pause = state.replay(), state.scenario().pause_seconds
    return state.memo(
        "desk_bill", (replay, model, pause), lambda: bill_for(replay, model, pause_seconds=pause)
    )


def recorded_bill(model: Model) -> Bill | None:
    """What the chat's log recorded, even while the desk shows a what-if. None where there is no log."""
    scenario = state.scenario()
    if scenario.as_recorded:
        return desk_bill(model)
    if not (recorded := scenario.recorded):
        return None
    return state.memo(
        "recorded_bill",
        (recorded.chat, recorded.setup, model, recorded.pause_seconds),
        lambda: bill_for(recorded.replay(), model, pause_seconds=recorded.pause_seconds),
    )


def billed_calls(model: Model | None) -> Table:
    chat = (state.scenario().recorded or state.scenario()).chat
    return state.memo("billed_calls", (chat, model), lambda: table_of([chat], model))


def bill_under(name: str, setup: Setup, model: Model) -> tuple[Bill, int]:
    """The desk's chat under another setup: its bill, and how many of its requests overflow."""
    chat, pause = state.scenario().chat, state.scenario().pause_seconds

    def compute() -> tuple[Bill, int]:
        replay = Replay.of(chat, setup)
        return bill_for(replay, model, pause_seconds=pause), sum(not each.fits for each in replay.requests)

    return state.memo(f"bill_{name}", (chat, setup, model, pause), compute)


def own_requests(bill: Bill) -> Bill:
    """Without delegated and other calls, which no policy replays, so that a what-if can stand beside it."""
    return replace(bill, other_lines=())


def truth_switch(page: str) -> None:
    """Says whether a log is shown as recorded or as a what-if, and goes from one to the other."""
    scenario = state.scenario()
    if scenario.chat.log:
        choices = (RECORDED, f"What if: {policy_label()}")
        st.segmented_control(
            "Show the log",
            choices,
            required=True,
            label_visibility="collapsed",
            **state.bind(
                f"{page}_truth",  # a widget that comes to a new page with its old key shows no value
                choices[not scenario.as_recorded],
                lambda choice: state.change(as_recorded=choice == RECORDED),
            ),
        )


def policy_label() -> str:
    own = state.scenario().policy.preset_name
    return PRESETS[own].label if own else "Your own policy"


def supposing() -> str:
    """The words that open a sentence on someone's own chat, and say which kind of truth it is."""
    scenario = state.scenario()
    if scenario.as_recorded:
        return RECORDED
    under = f"“{policy_label()}” at a window of {scenario.window:,}"
    return f"What if: under {under}" if scenario.chat.log else "" if scenario.example else f"Under {under}"


def price(bill: Bill) -> str:
    """Its dollars, with the word that says how far to trust them."""
    if bill.source != "usage":
        return "about " * (bill.estimated or bill.cached_tokens > 0) + money(bill.dollars)
    return "at most " * (not bill.hits_known) + money(bill.dollars)


def unit_switch(key: str) -> Unit:
    chosen = st.segmented_control(
        "Unit", _UNITS, default=_UNITS[0], required=True, key=key, label_visibility="collapsed"
    )
    return chosen or _UNITS[0]


def pause_box(page: str, *, is_timed: bool = False) -> None:
    """The pause decides what expires. Where the messages carry times, those decide."""
    pause = state.scenario().pause_seconds
    st.selectbox(
        "Pause between turns",
        sorted({*_PAUSES, pause}),
        format_func=(lambda _: "As in the log") if is_timed else findings.duration,
        disabled=is_timed,
        filter_mode=None,
        width=150,
        **state.bind(f"{page}_pause_{is_timed}", pause, lambda seconds: state.change(pause_seconds=seconds)),
    )


def small_print(bill: Bill, model: Model) -> str:
    if bill.source == "usage":
        sources = dict.fromkeys(each.price_source for each in sorted(bill.models, key=lambda each: each.name))
        first = list(sources)[:_NAMED_PRICES]
        more = f" And {len(sources) - len(first):,} more." * (len(sources) > len(first))
        return f"Tokens are the log's own. Each call has its own model's prices. {' '.join(first)}{more}"
    marks_are_known = bill.source == "bodies"
    counts = " Token counts are estimates." * bill.estimated
    rules = bill.rules
    if rules is TEACHING:
        assumed = (
            f" Teaching cache rule: a hit costs {rules.read_share:g} of the input price, a write "
            f"{rules.write_share:g}, and it lasts {findings.lifetime(rules)}."
        )
    else:
        assumed = f" {rules.note}" * (rules.reuse == "nothing" or rules is ASSUMED)
        assumed += " Output is not priced." * (model.prices.output_mtok is None)
    if rules.reuse == "marks" and not marks_are_known:
        assumed += " The app is taken to set its cache marks in the best places."
    if not marks_are_known and any(line.long_written_tokens for line in bill.lines):
        assumed += f" Writes last {findings.duration(rules.long_lifetime_seconds)}, as in the log."
    if marks_are_known:
        assumed += (
            " The log has no usage, so this is predicted from its bodies, each under its model's rules."
        )
    return f"{model.price_source}{assumed} Cache hits are a best case.{counts}"


def lines_download(bill: Bill, file_name: str) -> None:
    text.csv_button(
        "Each request, as CSV", file_name, findings.LINE_HEADER, lambda: map(findings.line_row, bill.lines)
    )
