"""How many copies of a text fit in the desk's window, and sending them there."""

import streamlit as st

from ctxviz.chat import plural
from ctxviz.errors import InputError
from ctxviz.providers.table import counter_for
from ctxviz.scenario import edits
from ctxviz.tokens import Copies
from ctxviz.ui import state, text
from ctxviz.ui.desk import talk
from ctxviz.ui.state import Slot

COUNT: Slot[int | None] = Slot("copy_count")


def show(typed: str, *, may_send: bool = True) -> None:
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
        f"{how} as bare text, with the sidebar's window and its model, “{model}”.",
    )
    count = st.number_input("Copies", 1, 100_000_000, key=COUNT.key, width=180)
    used = copies.tokens(count)
    _bar(used, window)
    taken = f"{'One copy takes' if count == 1 else f'{count:,} copies take'} {plural(used, 'token')}"
    if used <= window:
        text.say(f"{taken}, which leaves {window - used:,} for the reply.")
    else:
        text.notice(f"{taken}: {used - window:,} over the window, so the request is rejected.", "warning")
    if may_send:
        _offer_to_send(typed, count)


def _offer_to_send(typed: str, count: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        as_facts = st.button("Send to the desk as facts", type="primary")
        as_message = st.button("Send to the desk as a message")
    text.caption("Facts go with every request. A message goes only until the policy drops it.")
    if as_facts or as_message:
        try:
            _send(typed, count, as_facts=as_facts)
        except InputError as error:
            text.notice(str(error), "error")
        else:
            st.switch_page("pages/desk.py")


def _bar(used: int, window: int) -> None:
    st.html(
        f'<div class="cv-fill" aria-hidden="true"><span class="{"cv-over" * (used > window)}" '
        f'style="width: {min(1, used / window):.2%}"></span></div>'
    )


def _send(typed: str, count: int, *, as_facts: bool) -> None:
    if len(typed) * count > edits.MAX_TEXT_CHARACTERS:
        raise InputError(
            f"Those copies have {len(typed) * count:,} characters, and the desk takes "
            f"{edits.MAX_TEXT_CHARACTERS:,} at once. Send fewer."
        )
    joined = edits.checked_text(typed * count, "text")
    if as_facts:
        scenario = state.scenario()
        state.update(edits.set_facts(scenario, "\n\n".join(filter(None, (scenario.chat.facts, joined)))))
    else:
        talk.send(joined, "document")
