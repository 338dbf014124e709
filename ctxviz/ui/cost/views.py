"""What the Cost and Cache pages share: their tabs, the desk's bills, and the small print."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.cost import findings
from ctxviz.cost.bills import Bill
from ctxviz.cost.logged import Sent, as_sent
from ctxviz.cost.replayed import as_recorded, bill_for
from ctxviz.errors import InputError
from ctxviz.files import Loaded
from ctxviz.policy import PRESETS
from ctxviz.providers.cache_rules import ASSUMED
from ctxviz.providers.models import Model
from ctxviz.providers.teaching import TEACHING
from ctxviz.ui import state, text
from ctxviz.ui.cost.charts import Unit

_UNITS: tuple[Unit, Unit] = ("Dollars", "Tokens")
_PAUSES = (5, 30, 120, 360, 900, 2700, 7200, 86400)


class Finding(NamedTuple):
    sentence: str
    detail: str = ""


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
    replay = state.replay()
    return state.memo("recorded_bill", (replay, model), lambda: as_recorded(replay, model))


def sent(log: Loaded, model: Model) -> Sent | None:
    """The log's requests as they were sent. None, with a notice, if none of them can be read."""

    def follow() -> Sent | str:
        try:
            with st.spinner("Following the cache through the log"):
                return as_sent(log.log, model)
        except InputError as error:
            return str(error)

    found = state.memo("sent_log", (log, model), follow)
    if isinstance(found, str):
        text.notice(f"The log cannot be shown as it was sent. {found}", "warning")
        return None
    return found


def policy_label() -> str:
    own = state.scenario().policy.preset_name
    return PRESETS[own].label if own else "Your own policy"


def supposing() -> str:
    """The words “Under this policy and window”, which mark a replay of someone's own chat as a what-if."""
    scenario = state.scenario()
    return "" if scenario.example else f"Under “{policy_label()}” at a window of {scenario.window:,}"


def unit_switch(key: str) -> Unit:
    chosen = st.segmented_control(
        "Unit", _UNITS, default=_UNITS[0], required=True, key=key, label_visibility="collapsed"
    )
    return chosen or _UNITS[0]


def pause_box(*, is_timed: bool = False) -> None:
    """The pause decides what expires. Where the messages carry times, those decide."""
    pause = state.scenario().pause_seconds
    st.selectbox(
        "Pause between turns",
        sorted({*_PAUSES, pause}),
        format_func=(lambda _: "As in the log") if is_timed else findings.duration,
        disabled=is_timed,
        filter_mode=None,
        width=150,
        **state.bind(f"pause_{is_timed}", pause, lambda seconds: state.change(pause_seconds=seconds)),
    )


def small_print(bill: Bill, model: Model, *, marks_are_known: bool = False) -> str:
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
    return f"{model.price_source}{assumed} Cache hits are a best case.{counts}"


def lines_download(bill: Bill, file_name: str) -> None:
    text.csv_button(
        "Each request, as CSV", file_name, findings.LINE_HEADER, lambda: map(findings.line_row, bill.lines)
    )
