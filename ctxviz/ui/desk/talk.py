"""Typing a turn, and the buttons that change the chat."""

from functools import partial

import streamlit as st

from ctxviz.desk import turns
from ctxviz.errors import InputError
from ctxviz.scenario import edits, examples
from ctxviz.ui import buttons, live, state, text
from ctxviz.ui.state import Slot

UNSENT: Slot[str | None] = Slot("unsent")  # a refused turn, to put back in the input; "" empties the input
_DOCUMENT = Slot("refused_document", "")
_INPUT: Slot[str | None] = Slot("typed_turn")


def show() -> None:
    if live.caller():
        # Last of all, so that the new turn is on the desk, and kept, while its reply streams in.
        state.defer(partial(live.stream_pending, st.empty()))
    row = st.container(horizontal=True, gap="xsmall", key="chat_buttons")
    if (unsent := UNSENT.take()) is not None:
        _INPUT.set(unsent)
    # Presenter mode and some lessons hide the switch, so the input itself says where a turn goes.
    turn = "a turn for the real model" if live.chosen() else "the next turn, such as “My name is Ana”"
    typed = st.chat_input(f"Type {turn}", key=_INPUT.key)
    if typed is not None:
        try:
            send(typed)
        except InputError as error:
            state.tell(str(error), "error")
            if len(typed) <= edits.MAX_TEXT_CHARACTERS:
                UNSENT.set(typed)
                st.rerun()
    with row:
        st.html(_buttons(), width="content")
        live.switch()
    if buttons.clicked("paste"):
        _paste_document()


def _buttons() -> str:
    return buttons.row(
        "chat-buttons",
        buttons.html("Add 5 turns of small talk", "small_talk", _add_small_talk, short="Small talk"),
        buttons.html("Paste a document", "paste", short="Paste"),
        buttons.html("Undo", "undo", state.undo, disabled=not state.workspace().earlier),
        buttons.html("New chat", "new_chat", _new_chat),
        buttons.html("Empty desk", "empty_desk", _empty_desk, short="Empty"),
    )


def send(typed: str, kind: turns.Kind = "message") -> None:
    if live.chosen() is None or state.is_provisional():
        state.update(*turns.take_turn(state.scenario(), state.replay(), typed, kind))
        return
    state.update(*turns.ask(state.scenario(), state.replay(), typed, kind))
    if state.replay().reply_room(state.replay().requests[-1]) >= 0:
        live.ask_turn()


def _add_small_talk() -> None:
    state.update(edits.add_small_talk(state.scenario()))


def _new_chat() -> None:
    state.open_desk(edits.new_chat(state.scenario(), state.replay()))
    if state.scenario().record and state.scenario().policy.record:
        state.tell(
            "A new chat, with the same record: that is long-term memory. Undo brings the old chat back."
        )


def _empty_desk() -> None:
    state.open_desk(examples.example("empty"))
    if state.REPLACED.get():
        state.tell("Your last desk is kept in the sidebar, under Example.")


@state.dialog("Paste a document", width="medium")
def _paste_document() -> None:
    text.caption("It becomes one of your messages, so it rides along on every later turn until it is cut.")
    with st.form("document", border=False):
        document = st.text_area("The document's text", _DOCUMENT.get(), height=240, key="document_text")
        submitted = st.form_submit_button("Add it to the chat", type="primary")
    if submitted:
        try:
            send(document, "document")
        except InputError as error:
            _DOCUMENT.set(document)
            text.notice(f"{error} Your text waits here if you close this.", "error")
        else:
            _DOCUMENT.clear()
            st.rerun()
