"""The buttons that have a real model write the summary and keep the record."""

from collections.abc import Iterator

import streamlit as st

from ctxviz.chat import plural
from ctxviz.engine import Replay, Request
from ctxviz.live import answers, records
from ctxviz.scenario import Scenario
from ctxviz.ui import state, text
from ctxviz.ui.live import streaming
from ctxviz.ui.live.session import caller

# Each call has a replay of its own, as the page may extend the desk's while the thread reads it.


def summary_button(request: Request) -> None:
    if (line := caller()) is None or not (numbers := answers.offline_rewrites(state.replay(), request)):
        return
    pressed = st.button(
        f"Have the real model write the summary ({plural(len(numbers), 'call')})",
        key="write_summary",
        size="small",
        help="Each rewrite builds on the one before, so they are written in order.",
        disabled=streaming.is_busy(),
    )
    if pressed and not streaming.is_busy():
        streaming.start(
            line,
            "is summarizing",
            lambda call: answers.write_summaries(
                call.line, call.before, call.before.replay(), request, call.show
            ),
            desk=state.scenario(),
            unchanged="The summary was not written, and the chat is untouched.",
        )


def record_button() -> None:
    """With what its calls have used, which is shown even where no model is set any more."""
    scenario, line = state.scenario(), caller()
    if line and (unread := records.unread(scenario)):
        pressed = st.button(
            "Have the real model keep the record (1 call)",
            key="keep_record",
            size="small",
            help=f"It is sent {plural(len(unread), 'message')} of the user's, and can only add entries.",
            disabled=streaming.is_busy(),
        )
        if pressed and not streaming.is_busy():
            streaming.start(
                line, "is reading for the record", _keep, desk=scenario, unchanged="The record is as it was."
            )
    if billed := records.bill_sentence(scenario):
        text.caption(billed)


def _keep(call: streaming.Call) -> Iterator[Scenario]:
    desk = call.before
    scenario, call.notice = records.keep(call.line, desk, Replay.of(desk.chat, desk.what_if), call.show)
    yield scenario
