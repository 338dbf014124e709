"""How many copies of a text fit in the desk's window, and sending them there."""

import streamlit as st

from ctxviz.chat import plural
from ctxviz.desk import turns
from ctxviz.errors import InputError
from ctxviz.providers.table import counter_for
from ctxviz.scenario import edits
from ctxviz.tokens import Copies, on_desk
from ctxviz.ui import state, text
from ctxviz.ui.desk import talk
from ctxviz.ui.state import Slot

COUNT: Slot[int | None] = Slot("copy_count")


def show(typed: str, tokenizer: str) -> None:
    if not typed.strip():
        text.caption("There is no text yet.")
        return
    desk = on_desk.counted_with(state.scenario(), tokenizer)
    most = state.memo("copies_on_desk", (typed, desk), lambda: on_desk.fitting(desk, typed))
    fit = {0: "Not one copy of this text fits", 1: "One copy of this text fits"}
    limit = " That is all the text that the desk takes at once." * (
        most == on_desk.most_sendable(desk, typed)
    )
    text.heading(
        f"{fit.get(most, f'{most:,} copies of this text fit')} on the desk, in a window of {desk.window:,}.",
        f"Counted with {tokenizer}, beside the reserve and all that the desk must send.{limit}",
    )
    count = st.number_input("Copies", 1, 100_000_000, key=COUNT.key, width=180)
    _bar(count, most or 0.5)
    if count > most:
        text.notice(f"That is {count - most:,} more than fit. Send fewer, or raise the window.", "warning")
    _offer_to_send(typed, count, tokenizer)


def show_bare(typed: str) -> None:
    """For a lesson: the copies alone in the window."""
    if not typed:
        text.caption("There is no text yet.")
        return
    window, model = state.scenario().window, state.scenario().model
    copies = state.memo("copies", (typed, model), lambda: Copies.of(typed, model))
    most = copies.fitting(window)
    fit = {0: "Not one copy of this text fits", 1: "One copy of this text fits"}
    how = "Counted" if counter_for(model).exact else "Estimated"
    text.heading(
        f"{fit.get(most, f'{most:,} copies of this text fit')} in a window of {window:,}.",
        f"{how} as bare text.",
    )
    count = st.number_input("Copies", 1, 100_000_000, key=COUNT.key, width=180)
    used = copies.tokens(count)
    _bar(used, window)
    taken = f"{'One copy takes' if count == 1 else f'{count:,} copies take'} {plural(used, 'token')}"
    if used <= window:
        text.say(f"{taken}, which leaves {window - used:,} for the reply.")
    else:
        text.notice(f"{taken}: {used - window:,} over the window, so the request is rejected.", "warning")


def _offer_to_send(typed: str, count: int, tokenizer: str) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        as_facts = st.button("Send to the desk as facts", type="primary")
        as_message = st.button("Send to the desk as a message")
    text.caption("Facts go with every request. A message goes only until the policy drops it.")
    if as_facts or as_message:
        try:
            _send(typed, count, tokenizer, as_facts=as_facts)
        except InputError as error:
            text.notice(str(error), "error")
        else:
            st.switch_page("pages/desk.py")


def _bar(used: int, window: float) -> None:
    st.html(
        f'<div class="cv-fill" aria-hidden="true"><span class="{"cv-over" * (used > window)}" '
        f'style="width: {min(1, used / window):.2%}"></span></div>'
    )


def _send(typed: str, count: int, tokenizer: str, *, as_facts: bool) -> None:
    if len(typed) * count > edits.MAX_TEXT_CHARACTERS:
        raise InputError(
            f"Those copies have {len(typed) * count:,} characters, and the desk takes "
            f"{edits.MAX_TEXT_CHARACTERS:,} at once. Send fewer."
        )
    joined, before = edits.checked_text(typed * count, "text"), state.scenario()
    desk = on_desk.counted_with(before, tokenizer)
    if as_facts:
        state.update(on_desk.with_facts(desk, joined))
    else:
        if desk is not before:
            turns.ask(desk, desk.replay(), joined, "document")  # a refusal leaves the desk as it was
            state.update(desk)
        talk.send(joined, "document")
    if desk is not before:
        state.tell(f"The desk now counts with {tokenizer}, as Tokens did.")
