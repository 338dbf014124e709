"""The three memories behind a request: the summary, the shelf and the record."""

import streamlit as st

from ctxviz.chat import excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.memory import summary as summaries
from ctxviz.memory.notes import SUMMARY_HEADING
from ctxviz.scenario import edits
from ctxviz.ui import live, state, text, written
from ctxviz.ui.desk import panels, shelf

_LISTED = 40


def show() -> None:
    replay, request = state.replay(), state.selected()
    policy = replay.setup.policy
    memories = [
        (policy.summary_share, _summary),
        (policy.retrieve_share, shelf.show),
        (policy.record, _record),
    ]
    with st.container(key="panel", gap="xsmall"):
        written.show()
        # Those that the policy uses come first.
        for _, panel in sorted(memories, key=lambda pair: not pair[0]):
            with panels.refusal_in_place():
                panel(replay, request)


def _summary(replay: Replay, request: Request) -> None:
    summary, rewrite = request.summary, replay.last_rewrite(request)
    if not replay.setup.policy.summary_share:
        text.heading("Summary", "Off. The policies Summarize and Hybrid write one.")
        return
    if rewrite is None or rewrite.summary_call is None:
        text.heading("Summary", "None yet: nothing has crossed the cut.")
        return
    call = rewrite.summary_call
    text.heading(
        "Summary", plural(summary.tokens, "token") if summary else "Empty: no room, or nothing to keep."
    )
    author = {"": "offline, and billed as if a model wrote it", "person": "by you"}.get(call.author)
    text.caption(
        f"Written at turn {rewrite.turn} {author or f'by {call.author}'}: one more call, "
        f"of {call.input_tokens:,} tokens in and {call.output_tokens:,} out."
    )

    def store(words: str | None) -> None:
        state.update(edits.rewrite_summary(state.scenario(), rewrite, words))

    body = summary.text.removeprefix(SUMMARY_HEADING).strip() if summary else ""
    st.text_area(
        "Rewrite it, even wrongly: the model will trust it",
        height=130,
        **state.bind("summary_text", body, store),
    )
    with st.container(horizontal=True, gap="xsmall"):
        if call.author:
            st.button("Back to the offline summary", size="small", on_click=store, args=(None,))
        live.summary_button(request)
    if summary and st.toggle("Where it came from, and what it left out", key="summary_sources"):
        _sources(replay, request, summary)


def _sources(replay: Replay, request: Request, summary: summaries.Summary) -> None:
    kept: dict[int, list[str]] = {}
    for line in summary.lines:
        kept.setdefault(line.source, []).append(line.text)
    newest = range(max(0, request.cut - _LISTED), request.cut)
    rows = [
        (
            replay.turn_of(position),
            replay.chat.messages[position].role,
            " ".join(kept.get(position, ())) or "nothing",
            excerpt(" ".join(summaries.left_out(summary, position, replay.chat.messages[position])), 200),
        )
        for position in sorted({*newest, *kept} - {-1})
        if position in kept or replay.verdict(request, position) in ("summarized", "retrieved")
    ]
    text.table("Sources of the summary", ("Turn", "From", "Kept", "Left out"), rows)
    if newest.start:
        text.caption(f"Before the last {_LISTED} summarized messages, only those that it quotes are listed.")


def _record(replay: Replay, request: Request) -> None:
    entries = replay.known(request.end)
    sent = f"sent with every request, {plural(request.record.tokens, 'token')}"
    off = "Not sent. The policies Keep a record and Hybrid send it."
    text.heading("Record", sent if replay.setup.policy.record else off)
    if warning := request.record.warning:
        text.notice(warning, "warning")
    rows = {
        "What": [entry.key for entry in entries] or [""],
        "Value": [entry.value for entry in entries] or [""],
        "Since": [f"turn {replay.turn_of(e.source)}" if e.source >= 0 else "the start" for e in entries]
        or [""],
    }
    with st.form("record", border=False):
        # The key follows the entries, so that old edits are never applied to new rows.
        edited = st.data_editor(
            rows, num_rows="dynamic", disabled=["Since"], key=f"record_{hash(entries)}", alt="The record"
        )
        saved = st.form_submit_button("Save the record")
    live.record_button()
    if saved:
        wanted = edits.checked_rows(zip(map(_cell, edited["What"]), map(_cell, edited["Value"]), strict=True))
        state.update(edits.set_record(state.scenario(), replay, request.end, wanted))
        st.rerun()


def _cell(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
