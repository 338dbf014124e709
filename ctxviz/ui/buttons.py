"""Buttons as plain HTML, for the rows that every typed turn draws.

Each Streamlit element costs the server about the same, so a whole row is one element, and one script
reports every click.
"""

from collections.abc import Callable
from html import escape

import streamlit as st

from ctxviz.ui import state, styles
from ctxviz.ui.state import Slot

_SCRIPT = styles.script("buttons.js")
_KEY = "buttons"
_ON_CLICK: Slot[dict[str, Callable[[], object]]] = Slot("on_click", factory=dict)
_LAST_STEP = Slot("last_step", 0, outlives_erasing=True)


def html(
    label: str,
    name: str,
    on_click: Callable[[], object] | None = None,
    *,
    disabled: bool = False,
    primary: bool = False,
    short: str = "",
) -> str:
    """`on_click` runs before the next run draws anything. With none, ask `clicked`. A phone shows `short`."""
    if on_click:
        _ON_CLICK.get()[name] = on_click
    marks = ' class="cv-primary"' * primary + " disabled" * disabled
    words = escape(label)
    if short:
        marks += f' aria-label="{words}"'
        words = f'<span class="cv-roomy">{words}</span><span class="cv-tight">{escape(short)}</span>'
    return f'<button type="button" data-button="{name}"{marks}>{words}</button>'


def row(name: str, *buttons: str) -> str:
    return f'<div class="cv-buttons cv-{name}">{"".join(buttons)}</div>'


def clicked(name: str) -> bool:
    """Whether a click on this button started the run."""
    return _click() == name


def listen() -> None:
    st.components.v2.component(_KEY, js=_SCRIPT)(key=_KEY, on_click_change=_act)


def _click() -> object:
    return state.triggered(_KEY, "click")


def _act() -> None:
    clicked = _click()
    names = [clicked]
    if isinstance(clicked, dict):  # the latest presses of Next and Back, since quick ones share one run
        names = [name for time, name in clicked["steps"] if time > _LAST_STEP.get()]
        _LAST_STEP.set(clicked["steps"][-1][0])
    for name in names:
        if act := _ON_CLICK.get().get(str(name)):
            with state.refusals_told():
                act()
