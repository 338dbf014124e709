"""The Real model switch, and how many calls this visitor has left."""

from dataclasses import replace
from html import escape

import streamlit as st

from ctxviz import live
from ctxviz.chat import excerpt
from ctxviz.engine.request import Shape
from ctxviz.errors import InputError
from ctxviz.live import Caller, Quota
from ctxviz.providers.table import provider_of
from ctxviz.ui import state, text
from ctxviz.ui.state import Slot

_ALL_VISITORS = Quota()
_QUOTA = Slot("live_quota", factory=Quota, outlives_erasing=True)
IS_ON = Slot("use_real_model", True, outlives_erasing=True)


def caller() -> Caller | None:
    """What calls the real model. None if no model is set, or it is set wrongly, which `switch` explains."""
    try:
        host = live.configured()
    except InputError:
        return None
    return Caller(host, _QUOTA.get(), _ALL_VISITORS) if host else None


def chosen() -> Caller | None:
    """The real model, if it is to answer typed turns."""
    return caller() if IS_ON.get() else None


def caps(line: Caller) -> str:
    host = line.host
    return (
        f"Calls left: {line.calls_left:,}. The caps are {host.visitor_calls:,} for each visitor and "
        f"{host.total_calls:,} in all, each with up to {host.input_tokens:,} tokens in and "
        f"{host.output_tokens:,} out."
    )


def switch() -> None:
    try:
        live.configured()
    except InputError as error:
        text.notice(str(error), "warning", title="The real model is off.")
    if line := caller():
        st.toggle(
            "Real model",
            help="On, a real model is sent each request, with its history. "
            f"Off, the stand-in answers. {caps(line)}",
            **state.bind("real_model_switch", IS_ON.get(), _flip),
        )
        who = excerpt(line.host.model, 30) if chosen() else "the stand-in answers"
        st.html(
            f'<span class="cv-caption">{escape(who)} · {line.calls_left:,} calls left</span>', width="content"
        )


def _flip(is_on: bool) -> None:
    IS_ON.set(is_on)
    if is_on and state.scenario().typed:
        state.tell(
            "Your next turn sends the real model this chat's history, with anything typed while it was off.",
            "warning",
        )


def follow_shape() -> None:
    """Count and show each request in the shape in which it would be sent."""
    space, line = state.workspace(), chosen()
    shape: Shape = provider_of(line.host.model).shape if line else "auto"
    if space.scenario.shape != shape:
        space.scenario = replace(space.scenario, shape=shape)
