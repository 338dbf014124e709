"""The stored summaries and real answers that no request on the desk uses."""

import streamlit as st

from ctxviz.chat import excerpt, plural
from ctxviz.scenario import written
from ctxviz.scenario.written import Unused
from ctxviz.ui import state, text

_OPEN_UP_TO = 3


def unused() -> list[Unused]:
    scenario, replay = state.scenario(), state.replay()
    if not (scenario.summaries or scenario.answers):
        return []
    inputs = (replay, scenario.summaries, scenario.answers)
    return state.memo("unused_texts", inputs, lambda: written.unused(scenario, replay))


def show() -> None:
    """A fold, which is drawn only where there is something in it."""
    if not (found := unused()):
        return
    title = f"{plural(len(found), 'stored text')}, not in use"
    with st.expander(title, len(found) <= _OPEN_UP_TO, type="compact", key="unused_texts"):
        text.caption(
            "Each was written for one exact request, which is no longer built: the chat, a setting or "
            "ctxviz itself has changed."
        )
        for number, each in enumerate(found):
            with st.container(border=True, gap="xsmall"):
                _one(number, each)


def _one(number: int, each: Unused) -> None:
    replay = state.replay()
    author = "you" if each.stored.author == "person" else excerpt(each.stored.author, 40)
    turn = "" if each.place is None else f", at turn {replay.turn_of(each.place - 1)}"
    text.heading(each.kind.capitalize(), f"by {author}{turn}")
    st.text(each.stored.text)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if each.kind == "summary":
            request = None if replay.setup.as_recorded else written.target(replay, each, state.selected())
            if request:
                label = f"Use it at turn {request.turn}"
                st.button(label, key=f"use_text_{number}", size="small", on_click=_use, args=(each,))
            else:
                text.caption("To use it again, choose a policy and a window that write a summary.")
        st.button("Remove", key=f"remove_text_{number}", type="tertiary", on_click=_remove, args=(each,))


def _use(each: Unused) -> None:
    with state.refusals_told():
        if request := written.target(state.replay(), each, state.selected()):
            state.update(written.apply_again(state.scenario(), each.key, request))


def _remove(each: Unused) -> None:
    state.update(written.without(state.scenario(), {each.key}))
