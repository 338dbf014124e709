"""The desk: what is the model sent on this turn, and what has it lost?"""

from collections.abc import Callable
from html import escape

import streamlit as st

from ctxviz.chat import plural
from ctxviz.desk import recorded, sentences
from ctxviz.engine import Replay, Request
from ctxviz.scenario import Scenario
from ctxviz.ui import state, text, watch, written
from ctxviz.ui.desk import compactions, fill, log, memory, panels, sent, talk, timeline, transcript, tray

_TABS = {
    "Chat": transcript.show,
    "What was sent": sent.show,
    "Memory": memory.show,
    "Watched": watch.editor,
    "What fills it": fill.show,
}
_RECORDED_TABS = {
    "Chat": transcript.show,
    log.FILLED: fill.show,
    log.COMPACTIONS: compactions.show,
    "What was sent": sent.show,
    "Watched": watch.editor,
}
# The tab that takes another's place, on the way to a what-if and back.
_COUNTERPARTS = {"Memory": log.COMPACTIONS, "What fills it": log.FILLED}
_COUNTERPARTS |= {recorded_tab: tab for tab, recorded_tab in _COUNTERPARTS.items()}
OPEN_TAB = log.OPEN_TAB


def show(aside: Callable[[Replay, Request], str] = timeline.show) -> None:
    """`aside` draws what stands beside the chat, and returns any words to put under it."""
    top, middle = st.container(key="tray", gap="xsmall"), st.container(key="desk")
    # The input stands last but runs first, so that a typed turn is drawn in the same run.
    with st.container(key="talk", gap="xsmall"), state.refusals_told():
        talk.show()

    scenario, replay, request = state.scenario(), state.replay(), state.selected()
    with top:
        st.html(_headline_html(scenario, replay, request))
        tray.show(replay, request)
    tabs = _RECORDED_TABS if replay.setup.as_recorded else _TABS
    if (open_tab := OPEN_TAB.get()) and open_tab not in tabs:
        OPEN_TAB.set(_COUNTERPARTS.get(open_tab, "Chat"))
    with middle:
        for tab, body in zip(
            st.tabs(list(tabs), key=OPEN_TAB.key, on_change="rerun"), tabs.values(), strict=True
        ):
            if tab.open:
                with tab, panels.refusal_in_place():
                    body()
    with middle.container(key="side", gap="xsmall"), panels.refusal_in_place():
        finding = aside(replay, request)
        if notes := _notes_html(replay, request, finding):
            st.html(notes)


def _headline_html(scenario: Scenario, replay: Replay, request: Request) -> str:
    if replay.setup.as_recorded:
        happened = recorded.headline(replay, request, log.marked_events(replay))
        return log.switch_html(replay) + text.headline_html(
            happened, recorded.bill_sentence(replay, log.paid())
        )
    switch = log.switch_html(replay) if scenario.chat.log else ""
    return switch + text.headline_html(*sentences.headline(replay, request, scenario.watched))


def _notes_html(replay: Replay, request: Request, finding: str) -> str:
    """All under the chart is one element, since every typed turn draws it."""
    if replay.setup.as_recorded and replay.billed(request):
        warnings = []  # the bill has counted what we cannot
    else:
        warnings = [sentences.estimate_warning(replay, request), sentences.uncounted(replay, request)]
    if not replay.setup.as_recorded and (unused := len(written.unused())):
        warnings.append(f"Kept, but not in use: {plural(unused, 'stored text')}. See Memory.")
    alerts = watch.alert_html() + "".join(text.notice_html(each, "warning") for each in warnings if each)
    if replay.setup.as_recorded:
        totals = log.paid().totals
        alerts = log.answers_html(replay) + alerts
        finding = " ".join((*(totals.caveats() if totals else ()), finding))
    caption = f'<p class="cv-caption">{escape(finding)}</p>' * bool(finding)
    return f'<div class="cv-alerts">{alerts}{caption}</div>' if alerts else caption
