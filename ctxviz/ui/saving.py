"""Save the scenario as a file, and erase what the browser holds."""

import streamlit as st

from ctxviz.scenario import Scenario, codec, saved
from ctxviz.ui import state, text
from ctxviz.ui.state import Slot

WANTS_ERASING = Slot("erase_storage", False)  # for `storage` to act on


def file_button(scenario: Scenario, label: str = "Save as a file", *, key: str) -> None:
    st.download_button(
        label,
        lambda: codec.encode_whole(scenario),
        saved.file_name(scenario),
        "application/json",
        key=key,
        on_click="ignore",
        icon=":material/download:",
    )


@state.dialog("Save this scenario")
def dialog() -> None:
    text.say("The file holds the chat, the facts, the record and every setting. Open reads it back.")
    file_button(state.scenario(), key="save_file")
    text.heading("In this browser")
    text.caption(
        "Your own desk, and your changes to a desk from a link, are kept here as you work. The server "
        "keeps nothing. On a shared computer, erase them before you leave."
    )
    sure = st.checkbox("I want to erase them, which cannot be undone")
    if st.button("Erase from this browser", disabled=not sure):
        WANTS_ERASING.set(True)
        st.rerun()
