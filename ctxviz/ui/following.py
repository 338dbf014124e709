"""The log that `ctxviz serve` was given. It has a workspace of its own, which no browser stores."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from math import inf
from typing import NamedTuple
from urllib.parse import urlsplit

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.chat import Chat, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.follow import desks, outlook
from ctxviz.follow.folder import Followed
from ctxviz.follow.served import LOOPBACK, served
from ctxviz.scenario import Scenario, saved
from ctxviz.ui import buttons, linked, opening, state, text
from ctxviz.ui.desk.log import marked_events
from ctxviz.ui.state import Slot

_POLL_SECONDS = 1
_REST = 2  # times as long as a slow page took to draw an update, so that it can be used in between


@dataclass
class _Following:
    log: Followed
    follows: bool
    shown: Chat | None = None  # the last state of the log that was put on the desk
    refused: Chat | None = None  # and the last that could not be, for which `fault` gives the cause
    fault: str = ""
    name: str = ""
    awaited: str = ""  # the cause that the page gives for having nothing to draw
    began: float | None = None  # to draw an update that is not yet drawn
    rest: tuple[str | None, float] = (None, 0)  # the page, and until when
    is_page_run: bool = False  # and not a run of the banner alone
    # A run that a click has replaced goes on beside the new one until it next draws.
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def cause(self) -> str:
        return self.fault or self.log.fault


class _Line(NamedTuple):
    label: str
    words: str
    warns: bool = False


_FOLLOWING: Slot[_Following | None] = Slot("following")


def prepare() -> None:
    """Bring the log's workspace up to date. Call it before any workspace is chosen."""
    if not (following := _FOLLOWING.get()):
        if not (given := served()) or not _is_addressed_rightly():
            return
        (log := Followed(given.path)).poll()
        if log.tail and log.tail.notices and not given.follows:
            state.tell(" ".join(log.tail.notices))
        state.workspaces()[state.SERVED] = state.Workspace(Scenario())
        _FOLLOWING.set(following := _Following(log, given.follows))
    if linked.home() == state.SERVED:
        space, began = state.workspaces()[state.SERVED], time.monotonic()
        with following.lock:
            if chat := _newer(following, space):
                if following.shown:
                    following.began, following.rest = began, (st.context.url, inf)
                _put_on_desk(following, space, chat)


def is_waiting() -> bool:
    """True where the page would have nothing to draw."""
    following = _FOLLOWING.get()
    return following is not None and following.shown is None and state.in_use() == state.SERVED


def show_waiting() -> None:
    if following := _FOLLOWING.get():
        sentence = "Waiting for the first request." if following.follows else "The log could not be opened."
        text.headline(sentence, following.cause)


def banner(place: DeltaGenerator) -> None:
    if not (following := _FOLLOWING.get()):
        return
    if following.began is not None:
        took, following.began = time.monotonic() - following.began, None
        following.rest = (following.rest[0], time.monotonic() + _REST * took * (took > _POLL_SECONDS))
    if state.in_use() not in (state.OWN, state.SERVED):
        return
    following.awaited = following.cause
    following.is_page_run, space = True, state.workspaces()[state.SERVED]
    with place.container(key="following", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if state.in_use() == state.OWN:
            st.html(buttons.row("served", buttons.html("Back to the log", "to_log", _go_to_log)))
            return
        st.fragment(_status, run_every=_POLL_SECONDS if following.follows else None)(following)
        choices = [buttons.html("My desk", "leave_log", lambda: state.LEFT_SERVED.set(True))]
        if (tail := following.log.tail) and (tail.chats > 1 or following.log.path.is_dir()):
            choices.insert(0, buttons.html("All logs", "all_logs"))
        if _is_changed(following, space):
            choices.insert(0, buttons.html("Back to the log", "to_log", _start_again, primary=True))
        elif following.follows and space.selected is not None:
            choices.insert(0, buttons.html("Newest", "to_newest", lambda: state.select(None), primary=True))
        st.html(buttons.row("served", *choices), width="content")
    if buttons.clicked("all_logs"):
        opening.give(following.log.path)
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


def _is_changed(following: _Following, space: state.Workspace) -> bool:
    """Whether the visitor has typed into the chat, or edited it."""
    chat = space.scenario.chat
    return following.shown is not None and chat is not following.shown and chat != following.shown


def _is_held(following: _Following, space: state.Workspace) -> bool:
    """Whether another chat has begun while the visitor has stepped back in this one."""
    shown, chat = following.shown, following.log.chat
    return bool(shown and chat and space.selected is not None and not desks.is_same_chat(shown, chat))


def _newer(following: _Following, space: state.Workspace) -> Chat | None:
    """The state of the log that should take the place of the one on the desk, if any."""
    page, until = following.rest
    if following.follows and (page != st.context.url or time.monotonic() >= until):
        following.log.poll()
    chat = following.log.chat
    is_known = chat is following.shown or chat is following.refused
    return None if is_known or _is_changed(following, space) or _is_held(following, space) else chat


def _put_on_desk(following: _Following, space: state.Workspace, chat: Chat) -> None:
    shown, replay, space.replay = following.shown, space.replay, None
    try:
        if shown and shown.log and desks.is_same_chat(shown, chat):
            space.scenario, space.replay = desks.moved_on(space.scenario, replay, chat)
        else:
            space.scenario = saved.scenario_for(chat)
            if chat.log:  # so that its first update is as quick as the others
                space.scenario, space.replay = desks.moved_on(space.scenario, None, chat)
    except InputError as error:
        following.refused, following.fault = chat, str(error)
        return
    if space.replay and (space.selected or 0) >= len(space.replay.requests):
        space.selected = None  # that request went with a rewind, or with the file
    space.start, following.shown, following.fault = space.scenario, chat, ""
    following.name = following.log.tail.file.name if following.log.tail else ""
    space.earlier.clear()  # Undo would bring back an older state of the log


def _status(following: _Following) -> None:
    is_page_run, following.is_page_run = following.is_page_run, False
    space, tail = state.workspaces()[state.SERVED], following.log.tail
    # Drawing the page again would close an open dialog.
    if not (is_page_run or state.HAS_DIALOG.get()):
        with following.lock:
            is_behind = _newer(following, space) is not None
        if is_behind or (following.shown is None and following.cause != following.awaited):
            st.rerun()
    name = excerpt(clean(following.name or following.log.path.name), 28)
    newest = f", the newest of {tail.chats:,} chats" if tail and tail.chats > 1 else ""
    lines = [_Line("Following" if following.follows else "Opened", f"{name}{newest}.")]
    lines += _news(following, space) if following.shown else []
    lines += [_Line("Left out:", tail.gap)] if tail and tail.gap else []
    lines += [_Line("The last call failed.", tail.failure, warns=True)] if tail and tail.failure else []
    said = " ".join(f"<span><b>{line.label}</b> {escape(line.words)}</span>" for line in lines)
    st.html(f'<p class="cv-following{" cv-heed" * any(line.warns for line in lines)}">{said}</p>')


def _news(following: _Following, space: state.Workspace) -> Iterator[_Line]:
    if following.cause:
        yield _Line("Not up to date.", excerpt(following.cause, 160), warns=True)
    elif following.follows and _is_changed(following, space):
        yield _Line("Paused,", "as you have changed the chat.", warns=True)
    elif _is_held(following, space):
        yield _Line("A newer chat has begun.", "Press Newest to go on to it.")
    elif not space.scenario.chat.log and space.scenario == space.start:
        yield _Line("A what-if, since it records no requests.", saved.setting(space.scenario))
    elif following.follows and space.scenario.as_recorded:
        with state.refusals_told():
            replay = state.replay()
            happened, prices = marked_events(replay), space.scenario.prices
            warns = outlook.is_nearly_full(replay, happened)
            yield _Line(
                "Filling up:" if warns else "Window:", outlook.window_sentence(replay, happened), warns
            )
            yield _Line("Cache:", outlook.cache_sentence(replay, happened, prices, time.time()))
