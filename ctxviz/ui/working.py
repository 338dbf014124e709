"""Long work on any page shows its progress and can be stopped.

Streamlit ends a run only when it next draws, so the drawing is also what ends the work of a visitor who left.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.engine.progress import reported_to
from ctxviz.ui import state, text

QUIET_SECONDS = 0.7  # a bar that came and went with every turn would make the page jump
_EVERY_SECONDS = 0.25

_STOPPED: state.Slot[object] = state.Slot("stopped_work")  # the page and the desk for which it was


class _Stopped(Exception):
    pass


class _Work:
    def __init__(self, place: DeltaGenerator, what: object) -> None:
        self._place, self._what = place, what
        self._due: float | None = None
        self._bar: DeltaGenerator | None = None
        self.slot: DeltaGenerator | None = None
        self.stage: tuple[float, str] | None = None

    def advance(self, done: int, of: int) -> None:
        now = time.monotonic()
        self._due = now + QUIET_SECONDS if self._due is None else self._due
        if now < self._due:
            return
        self._due = now + _EVERY_SECONDS
        if _STOPPED.get() == self._what:
            raise _Stopped
        if state.HAS_DIALOG.get():  # which may not draw a button outside itself
            return
        if self._bar is None:
            self.slot = self._place.empty()
            row = self.slot.container(horizontal=True, vertical_alignment="center")
            self._bar = row.empty()
            row.button("Stop", key="stop_work", on_click=_STOPPED.set, args=(self._what,))
        share, label = self.stage or (done / of, "")
        where = [label] * bool(label) + [f"message {done:,} of {of:,}"] * bool(done)
        self._bar.progress(share, f"Replaying the chat: {', '.join(where)}")


_work: ContextVar[_Work | None] = ContextVar("work", default=None)


@contextmanager
def in_view(place: DeltaGenerator, page: str) -> Iterator[None]:
    """Around a page. What was stopped stays so until the visitor goes on or changes the desk."""
    work = _Work(place, (page, state.scenario()))
    token = _work.set(work)
    try:
        with reported_to(work.advance):
            yield
    except _Stopped:
        text.notice("You stopped this replay. Your chat is kept, and a shorter one would be quicker.")
        st.button("Go on", key="resume_work", type="primary", on_click=_STOPPED.clear)
    finally:
        _work.reset(token)
    if work.slot:
        work.slot.empty()


def stage(share: float, label: str) -> None:
    """For work of many replays: how much of it is done, and which is next."""
    if work := _work.get():
        work.stage = (share, label)
        work.advance(0, 1)
