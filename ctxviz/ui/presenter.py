"""Presenter mode: large type, few controls, keys that step through the requests, and a QR code."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.ui import sharing, state, styles, text
from ctxviz.ui.state import Slot

_SCRIPT = styles.script("presenter.js")
_DENSE_CHARACTERS = 400  # past this, a module of the small code is under 3 pixels on a projector
_IS_ON = Slot("presenting", False)
_SHOWS_CODE = Slot("shows_qr_code", True)


def start() -> None:
    _IS_ON.set(True)


def is_on() -> bool:
    return _IS_ON.get()


def shows_code() -> bool:
    return _SHOWS_CODE.get()


def show_code(wanted: bool) -> None:
    _SHOWS_CODE.set(wanted)


def show(place: DeltaGenerator) -> None:
    """presenter.css turns the mode on wherever it finds the bar that this draws."""
    with place:
        st.components.v2.component("presenter", js=_SCRIPT)(key="presenter_keys")
    with place.container(key="presenter"):
        with st.container(horizontal=True, gap="xsmall", width="content", key="presenter_bar"):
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


def _code() -> None:
    offer, is_lesson = _offer(), state.in_use() == state.LESSON
    sharing.qr_code(offer, key="save_unpresented")
    if offer.qr_code:
        st.html(f'<p class="cv-scan">Scan to open this {"lesson" if is_lesson else "desk"}</p>')
        dense = " Enlarge it first: it is dense." * (len(offer.link) > _DENSE_CHARACTERS)
        text.caption(f"{'' if is_lesson else 'Whoever scans it can read this chat.'} {offer.note}{dense}")
        if st.button("Enlarge", key="enlarge_qr_code", size="small", width="stretch"):
            _enlarged()
    text.caption(
        f"← and →, or a clicker, step through the {'lesson' if is_lesson else 'requests on the desk'}."
    )


def _offer() -> sharing.Shared:
    if state.in_use() != state.LESSON:
        return sharing.shared()
    return sharing.shared_page(f"lessons?lesson={st.query_params.get('lesson', 1)}")


@state.dialog("Scan to open it", width="medium")
def _enlarged() -> None:
    with st.container(key="large_code"):
        sharing.qr_code(_offer(), key="save_enlarged")
