"""The desk: what is the model sent on this turn, and what has it lost?"""

from collections.abc import Callable

import streamlit as st

from ctxviz.desk import sentences
from ctxviz.engine import Replay, Request
from ctxviz.ui import state, text, watch
from ctxviz.ui.desk import fill, memory, panels, sent, talk, timeline, transcript, tray
from ctxviz.ui.state import Slot

_TABS = {
    "Chat": transcript.show,
    "What was sent": sent.show,
    "Memory": memory.show,
    "Watched": watch.editor,
    "What fills it": fill.show,
}
OPEN_TAB: Slot[str | None] = Slot("desk_tab")


def show(aside: Callable[[Replay, Request], str] = timeline.show) -> None:
    """`aside` draws what stands beside the chat, and returns any words to put under it."""
    top, middle = st.container(key="tray", gap="xsmall"), st.container(key="desk")
    # The input stands last but runs first, so that a typed turn is drawn in the same run.
    with st.container(key="talk", gap="xsmall"), state.refusals_told():
        talk.show()

    replay, request = state.replay(), state.selected()
    with top:
        text.headline(*sentences.headline(replay, request, state.scenario().watched))
        tray.show(replay, request)
    with middle:
        for tab, body in zip(
            st.tabs(list(_TABS), key=OPEN_TAB.key, on_change="rerun"), _TABS.values(), strict=True
        ):
            if tab.open:
                with tab, panels.refusal_in_place():
                    body()
    with middle.container(key="side", gap="xsmall"), panels.refusal_in_place():
        finding = aside(replay, request)
        warnings = filter(
            None, (sentences.estimate_warning(replay, request), sentences.uncounted(replay, request))
        )
        if alerts := watch.alert_html() + "".join(text.notice_html(each, "warning") for each in warnings):
            st.html(f'<div class="cv-alerts">{alerts}</div>')
        if finding:
            text.caption(finding)
