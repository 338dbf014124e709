"""A desk opened from a link. It has a workspace of its own, so the visitor's own desk is never touched."""

import hashlib
import re

import streamlit as st

from ctxviz.errors import InputError
from ctxviz.scenario import links
from ctxviz.ui import saving, state, text
from ctxviz.ui.state import Slot

REQUEST = "request"  # the parameter that names one, counted from 1 as on the desk

_OPEN_LINK = Slot("link", factory=str)
_FOLLOWED: Slot[str | None] = Slot("link_followed")  # the link last seen in the address
_HAS_FOLLOWED = Slot("has_followed_link", False)
_ASKED_REQUEST: Slot[int | None] = Slot("link_request")


def packed() -> str:
    """The open link's parameter. Empty while the visitor is at their own desk."""
    return _OPEN_LINK.get()


def home() -> str:
    """The workspace that every page but Lessons shows: an open link's, a served log's or the visitor's."""
    if packed():
        return f"link:{hashlib.sha256(packed().encode()).hexdigest()[:16]}"
    return state.SERVED if state.SERVED in state.workspaces() and not state.LEFT_SERVED.get() else state.OWN


def is_in_use() -> bool:
    return bool(packed()) and state.in_use() == home()


def follow_address() -> None:
    given = st.query_params.get(links.PARAMETER)
    if given != _FOLLOWED.get():
        _FOLLOWED.set(given)
        _HAS_FOLLOWED.set(True)
        if given is not None:
            _ASKED_REQUEST.set(asked_request())
            _open(given)


def number_in_address(name: str) -> int | None:
    """What a chat app adds after it, such as a full stop, is ignored."""
    found = re.fullmatch(r"([0-9]{1,7})\W*", st.query_params.get(name, ""))
    return int(found[1]) if found else None


def asked_request() -> int | None:
    return number - 1 if (number := number_in_address(REQUEST)) else None


def go_to_request() -> None:
    """Select the request that the link names, until the browser has said what it holds of this desk."""
    asked = _ASKED_REQUEST.get() if state.is_provisional() else _ASKED_REQUEST.take()
    if asked is not None and is_in_use():
        state.select(asked)


def resume(earlier: str) -> None:
    """Go back to the link that this tab showed, since a change of page takes it out of the address."""
    if earlier and not _HAS_FOLLOWED.get():
        _open(earlier)


def leave() -> None:
    _OPEN_LINK.clear()
    for name in (links.PARAMETER, REQUEST):
        st.query_params.pop(name, None)


def banner() -> None:
    if not is_in_use():
        return
    space, own = state.workspace(), state.workspaces()[state.OWN]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="linked"):
        st.html('<p class="cv-linked"><b>From a link.</b> <span>Your own desk is untouched.</span></p>')
        if space.scenario != space.start:
            st.button("Reset", key="reset_link", size="small", on_click=state.update, args=(space.start,))
        if own.scenario in (own.start, space.scenario):
            st.button("Keep as my desk", key="keep_link", size="small", on_click=_keep)
        elif st.button("Keep as my desk", key="keep_link", size="small"):
            _confirm_keeping()
        st.button("Back to my desk", key="leave_link", size="small", on_click=leave)


def _open(given: str) -> None:
    try:
        scenario = links.unpack(given)
    except InputError as error:
        state.tell(f"{error} This is your own desk, as you left it.", "error")
        leave()
    else:
        _OPEN_LINK.set(given)
        state.workspaces().setdefault(home(), state.Workspace(scenario))


def _keep() -> None:
    scenario = state.scenario()
    leave()
    state.use(state.OWN)
    state.open_desk(scenario)
    state.tell("This is now your own desk. Undo brings back the one before it.", "good")


@state.dialog("Replace your own desk?")
def _confirm_keeping() -> None:
    text.say("Your own desk has work on it, and this one would take its place.")
    with st.container(horizontal=True):
        saving.file_button(state.workspaces()[state.OWN].scenario, "Save my desk first", key="save_own")
        if st.button("Replace it", type="primary"):
            _keep()
            st.rerun()
