"""The chat, as one block of HTML with its own scroll: each message coloured by its verdict."""

from bisect import bisect_left
from html import escape
from itertools import islice

import streamlit as st

from ctxviz import watch
from ctxviz.chat import plural
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.scenario import edits
from ctxviz.ui import state, styles, text
from ctxviz.ui.desk import cards, folding, log, reply
from ctxviz.ui.state import Slot

_SEARCHABLE_FROM = 60
_FRAME = '<div class="cv-chat" tabindex="0" role="log" aria-label="The chat">\n<div></div></div>'
_SCRIPT = styles.script("desk/transcript.js")
_UNFOLDED = Slot("unfolded", ("", range(0)))  # the place in the chat, and the messages unfolded there
_EDITING: Slot[int | None] = Slot("editing")
_SEARCH = Slot("chat_find", "")


def show() -> None:
    replay, request = state.replay(), state.selected()
    wanted = ""
    if len(replay.chat.messages) >= _SEARCHABLE_FROM:
        label = f"Search {len(replay.chat.messages):,} messages"
        wanted = st.text_input(
            label, key=_SEARCH.key, placeholder=label, label_visibility="collapsed"
        ).strip()
    place = f"{request.number}/{len(replay.chat.messages)}"
    if _UNFOLDED.get()[0] != place:
        _UNFOLDED.clear()
    html = _matches(replay, request, wanted) if wanted else _chat(replay, request)
    component = st.components.v2.component("transcript", html=_FRAME, js=_SCRIPT, isolate_styles=False)
    component(key="transcript", data={"html": html, "place": place}, on_act_change=_act)
    if (position := _EDITING.take()) is not None:
        _edit(position)


def _chat(replay: Replay, request: Request) -> str:
    scenario = state.scenario()
    page = _open_page()
    statuses = (watch.check(replay, request, detail) for detail in scenario.watched)
    behind = [status.said_at for status in statuses if status.said_at is not None and status.left_at][:3]
    typed = folding.newest_typed(scenario.typed, request.end)
    in_focus = {request.question, *behind, *typed, *(position + 1 for position in typed)}
    blocks = []
    events = log.marked_events(replay) if replay.setup.as_recorded else []
    summaries = [e.summary_at for e in events if e.summary_at is not None and e.summary_at < request.end]
    for row in folding.rows(replay, request, scenario.typed, (*behind, *summaries[-1:], *page)):
        if request.left_out_tokens and request.cut == (row.start if isinstance(row, range) else row):
            blocks.append(_cut_line(request))
        if isinstance(row, range):
            label = f"⋮ {folding.describe(replay, request, row)}"
            blocks.append(
                f'<div class="cv-fold">{cards.button(label, "unfold", f"{row.start}:{row.stop}")}</div>'
            )
            continue
        if page and row == page.start:
            blocks.append('<div class="cv-unfolded"></div>')
        blocks.append(cards.message_card(replay, request, row, in_focus=row in in_focus))
    if request.cut == request.end and request.left_out_tokens:
        blocks.append(_cut_line(request))
    blocks.append(reply.html(replay, request))
    if (later := len(replay.chat.messages) - request.end - 1) > 0:
        label = f"⋮ {plural(later, 'later message')}: go to the newest"
        blocks.append(
            f'<div class="cv-fold">{cards.button(label, "go", len(replay.chat.messages) - 1)}</div>'
        )
    return "".join(blocks)


def _cut_line(request: Request) -> str:
    summary = f"stand as a summary of {request.summary.tokens:,}" if request.summary else "are not sent"
    if not request.summary and request.retrieval:
        summary = "are sent only if a search finds them"
    return f'<div class="cv-cut">✂ the cut: {request.left_out_tokens:,} older tokens {summary}</div>'


def _matches(replay: Replay, request: Request, wanted: str) -> str:
    folded = wanted.casefold()
    found = [
        at for at, message in enumerate(replay.chat.messages) if folded in cards.content(message).casefold()
    ]
    shown = "".join(cards.message_card(replay, request, at) for at in islice(found, folding.PAGE))
    some = f" The first {folding.PAGE} are shown." if len(found) > folding.PAGE else ""
    return (
        f'{shown}<div class="cv-fold">“{escape(wanted)}” is in {plural(len(found), "message")}.{some}</div>'
    )


def _open_page() -> range:
    return _UNFOLDED.get()[1]


def _act() -> None:
    clicked = state.reported("transcript").get("act")
    if not clicked:
        return
    action, value = clicked["action"], clicked["value"]
    scenario, replay = state.scenario(), state.replay()
    with state.refusals_told():
        if action in reply.ACTIONS:
            reply.ACTIONS[action](value)
        elif action == "unfold":
            place = f"{state.selected().number}/{len(replay.chat.messages)}"
            _UNFOLDED.set((place, folding.page_of(range(*map(int, value.split(":"))), _open_page())))
        elif (position := int(value)) >= len(replay.chat.messages):
            return  # a click on a chat that has since been replaced
        elif action == "pin":
            state.update(edits.toggle_pin(scenario, position))
        elif action == "delete":
            state.update(edits.delete(scenario, position))
        elif action == "edit":
            _EDITING.set(position)
        elif action == "go":
            _SEARCH.set("")
            state.select(bisect_left(replay.requests, position, key=lambda request: request.end))


@state.dialog("Edit the message", width="medium")
def _edit(position: int) -> None:
    with st.form("edit", border=False):
        edited = st.text_area("Its text", state.scenario().chat.messages[position].text, height=220)
        submitted = st.form_submit_button("Save the message", type="primary")
    if submitted:
        try:
            state.update(edits.edit(state.scenario(), position, edited))
        except InputError as error:
            text.notice(str(error), "error")
        else:
            st.rerun()
