"""The log that `ctxviz serve` was given. It has a workspace of its own, which no browser stores."""

import time
from dataclasses import dataclass
from html import escape
from urllib.parse import urlsplit

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.chat import Chat, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.follow import desks, outlook
from ctxviz.follow.served import LOOPBACK, served
from ctxviz.follow.tail import Tail
from ctxviz.scenario import Scenario, saved
from ctxviz.ui import buttons, linked, opening, state, text
from ctxviz.ui.state import Slot

_POLL_SECONDS = 1
_REST = 2  # times as long as the page took to draw, so that a very long log leaves it usable
_LONGEST_REST = 5  # seconds


@dataclass
class _Following:
    tail: Tail
    follows: bool
    shown: Chat | None = None  # the last state of the log that was put on the desk
    name: str = ""
    fault: str = ""
    began: float = 0  # the last run of the page
    rests_until: float = 0
    is_page_run: bool = False  # and not a run of the banner alone


_FOLLOWING: Slot[_Following | None] = Slot("following")


def prepare() -> None:
    """Bring the log's workspace up to date. Call it before any workspace is chosen."""
    if not (following := _FOLLOWING.get()):
        if not (given := served()) or not _is_addressed_rightly():
            return
        _FOLLOWING.set(following := _Following(Tail(given.path), given.follows))
        state.workspaces()[state.SERVED] = state.Workspace(Scenario())
        following.tail.poll()
        if following.tail.notices and not given.follows:
            state.tell(" ".join(following.tail.notices))
    following.began = time.monotonic()
    if linked.home() == state.SERVED:
        _catch_up(following)


def is_waiting() -> bool:
    """True where the page would have nothing to draw."""
    following = _FOLLOWING.get()
    return following is not None and following.shown is None and state.in_use() == state.SERVED


def show_waiting() -> None:
    if following := _FOLLOWING.get():
        sentence = "Waiting for the first request." if following.follows else "The log could not be opened."
        text.headline(sentence, following.fault or following.tail.fault)


def banner(place: DeltaGenerator) -> None:
    if not (following := _FOLLOWING.get()) or state.in_use() not in (state.OWN, state.SERVED):
        return
    now = time.monotonic()
    following.is_page_run, following.rests_until = (
        True,
        now + min(_REST * (now - following.began), _LONGEST_REST),
    )
    with place.container(key="following", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if state.in_use() == state.OWN:
            st.html(buttons.row("served", buttons.html("Back to the log", "to_log", _go_to_log)))
            return
        st.fragment(_status, run_every=_POLL_SECONDS if following.follows else None)(following)
        choices = [buttons.html("My desk", "leave_log", lambda: state.LEFT_SERVED.set(True))]
        if following.tail.given.is_dir() or following.tail.chats > 1:
            choices.insert(0, buttons.html("All logs", "all_logs"))
        if _is_changed(following):
            choices.insert(0, buttons.html("Back to the log", "to_log", _start_again, primary=True))
        elif following.follows and state.workspace().selected is not None:
            choices.insert(0, buttons.html("Newest", "to_newest", lambda: state.select(None), primary=True))
        st.html(buttons.row("served", *choices), width="content")
    if buttons.clicked("all_logs"):
        opening.give(following.tail.given)
        opening.dialog()


def _is_addressed_rightly() -> bool:
    """A web page that points its own name at this computer still sends that name."""
    host = urlsplit(f"//{st.context.headers.get('Host', 'localhost')}").hostname
    return host in LOOPBACK or st.get_option("server.address") not in LOOPBACK


def _go_to_log() -> None:
    state.LEFT_SERVED.set(False)


def _start_again() -> None:
    if following := _FOLLOWING.get():
        following.shown = None
        state.workspaces()[state.SERVED].selected = None


def _is_changed(following: _Following) -> bool:
    """Whether the visitor has typed into the chat, or edited it."""
    chat = state.workspaces()[state.SERVED].scenario.chat
    return following.shown is not None and chat is not following.shown and chat != following.shown


def _catch_up(following: _Following) -> bool:
    """True if the desk changed."""
    space, tail = state.workspaces()[state.SERVED], following.tail
    if following.follows:
        tail.poll()
    if (chat := tail.chat) is None or chat is following.shown or _is_changed(following):
        return False
    is_same = following.shown is not None and desks.is_same_chat(following.shown, chat)
    if not is_same and space.selected is not None:
        return False
    replay, space.replay = space.replay, None
    try:
        if is_same and following.shown and following.shown.log:
            space.scenario, space.replay = desks.moved_on(space.scenario, replay, chat)
        else:
            space.scenario = saved.scenario_for(chat)
    except InputError as error:
        following.fault = str(error)
        return False
    space.start, following.shown, following.fault = space.scenario, chat, ""
    following.name = tail.file.name if tail.file else ""
    space.earlier.clear()  # Undo would bring back an older state of the log
    return True


def _status(following: _Following) -> None:
    is_page_run, following.is_page_run = following.is_page_run, False
    is_due = not is_page_run and time.monotonic() >= following.rests_until
    # Drawing the page again would close an open dialog.
    if is_due and not state.HAS_DIALOG.get() and _catch_up(following):
        st.rerun()
    tail, scenario = following.tail, state.scenario()
    name = excerpt(clean(following.name or tail.given.name), 28)
    newest = f", the newest of {tail.chats:,} chats" * (tail.chats > 1)
    lines = [("Following" if following.follows else "Opened", f"{name}{newest}.")]
    if following.shown is None:
        pass
    elif fault := following.fault or tail.fault:
        lines.append(("Not up to date.", fault))
    elif following.follows and _is_changed(following):
        lines.append(("Paused,", "as you have changed the chat."))
    elif tail.chat is not following.shown and not _is_changed(following):
        lines.append(("A newer chat has begun.", "Press Newest to go on to it."))
    elif following.follows and scenario.as_recorded:
        with state.refusals_told():
            replay = state.replay()
            lines.append(("Window:", outlook.window_sentence(replay)))
            lines.append(("Cache:", outlook.cache_sentence(replay, scenario.prices, time.time())))
    said = " ".join(f"<span><b>{label}</b> {escape(words)}</span>" for label, words in lines)
    st.html(f'<p class="cv-following">{said}</p>')
