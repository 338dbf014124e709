"""Presenter mode: large type, few controls, keys that step through requests or lessons, and a QR code."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Lock

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.ui import sharing, state, styles, text
from ctxviz.ui.state import Slot

_SCRIPT = styles.script("presenter.js")
_DENSE_CHARACTERS = 400  # past this, a module of the small code is under 3 pixels on a projector
_IS_ON = Slot("presenting", False)
_SHOWS_CODE = Slot("shows_qr_code", True)
_KEYS = state.CLICKER


@dataclass
class _Clicker:
    """The script reports all its presses each time, so none is lost when a run overtakes another."""

    name: str = field(default_factory=lambda: secrets.token_hex(8))
    obeyed: int = 0
    lock: Lock = field(default_factory=Lock)
    move: Callable[[int], None] | None = None  # the Lessons page's
    options: Callable[[], None] | None = None


_CLICKER = Slot("clicker", factory=_Clicker)


def start() -> None:
    _IS_ON.set(True)


def is_on() -> bool:
    return _IS_ON.get()


def shows_code() -> bool:
    return _SHOWS_CODE.get()


def show_code(wanted: bool) -> None:
    _SHOWS_CODE.set(wanted)


def lead(move: Callable[[int], None], options: Callable[[], None]) -> None:
    """The Lessons page takes the clicker: `move` gets 1 or -1 for each press. `options` draws in the bar."""
    clicker = _CLICKER.get()
    clicker.move, clicker.options = move, options


def show(place: DeltaGenerator) -> None:
    clicker = _CLICKER.get()
    with place:
        st.components.v2.component("presenter", js=_SCRIPT)(
            key=_KEYS, data={"clicker": clicker.name, "obeyed": clicker.obeyed}, on_pressed_change=_obey
        )
    state.PRESSES_DRAWN.set((state.reported(_KEYS) or {}).get("pressed"))
    with place.container(key="presenter"):
        with st.container(horizontal=True, gap="xsmall", width="content", key="presenter_bar"):
            if clicker.options and state.in_use() == state.LESSON:
                clicker.options()
            st.button(
                "Hide QR code" if shows_code() else "Show QR code",
                key="toggle_qr_code",
                size="small",
                on_click=show_code,
                args=(not shows_code(),),
            )
            st.button("Leave (Esc)", key="leave_presenter", size="small", on_click=_IS_ON.clear)
        if shows_code():
            with st.container(gap="xsmall", key="presenter_code"):
                _code()


def _obey() -> None:
    clicker, pressed = _CLICKER.get(), (state.reported(_KEYS) or {}).get("pressed")
    if not isinstance(pressed, dict) or pressed.get("clicker") != clicker.name:
        return
    keys, move = str(pressed.get("keys")), clicker.move
    if move is None or state.in_use() != state.LESSON:
        move = partial(_step, state.workspace(), state.newest())
    # An overtaken run may still be here, and is stopped only where it touches the session. So no move does.
    with clicker.lock:
        for key in keys[clicker.obeyed :]:
            move(1 if key == ">" else -1)
            clicker.obeyed += 1


def _step(space: state.Workspace, last: int, by: int) -> None:
    number = max(0, (last if space.selected is None else space.selected) + by)
    space.selected = number if number < last else None


def _code() -> None:
    offer, is_lesson = sharing.shared(), state.in_use() == state.LESSON
    sharing.qr_code(offer, key="save_unpresented")
    if offer.qr_code:
        st.html(f'<p class="cv-scan">Scan to open this {"step" if is_lesson else "page"}</p>')
        dense = " Enlarge it first: it is dense." * (len(offer.link) > _DENSE_CHARACTERS)
        text.caption(f"{'' if is_lesson else 'Whoever scans it can read this chat.'} {offer.note}{dense}")
        if st.button("Enlarge", key="enlarge_qr_code", size="small", width="stretch"):
            _enlarged()
    text.caption(
        f"← and →, or a clicker, step through the {'lesson' if is_lesson else 'requests on the desk'}."
    )


@state.dialog("Scan to open it", width="medium")
def _enlarged() -> None:
    with st.container(key="large_code"):
        sharing.qr_code(sharing.shared(), key="save_enlarged")
