"""Save the scenario as a file, and erase what the browser holds."""

from collections.abc import Iterator
from contextlib import suppress

import streamlit as st

from ctxviz.chat import plural
from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, codec, journal, saved
from ctxviz.ui import earlier, state, styles, text
from ctxviz.ui.state import Slot

WANTS_ERASING = Slot("erase_storage", False)  # for `storage` to act on
_SCRIPT = styles.script("saving.js")
_OTHERS = "other_desks"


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
def dialog(home: str) -> None:
    """`home` names the workspace that every page but Lessons shows."""
    text.say("The file holds the chat, the facts, the record and every setting. Open reads it back.")
    spaces, is_lesson = state.workspaces(), state.in_use() == state.LESSON
    with st.container(horizontal=True):
        file_button(spaces[home].scenario, key="save_file")
        if is_lesson:
            file_button(state.scenario(), "Save the lesson's desk", key="save_lesson")
    if is_lesson:
        text.caption("The first is your desk, as you left it for the lessons.")
    text.heading("In this browser")
    text.caption(
        "Your own desk, and your changes to a desk from a link, are kept here as you work. The server "
        "keeps nothing. On a shared computer, erase them before you leave."
    )
    _other_desks(home)
    sure = st.checkbox("I want to erase them, which cannot be undone")
    if st.button("Erase from this browser", disabled=not sure):
        WANTS_ERASING.set(True)
        st.rerun()


def _other_desks(home: str) -> None:
    """Erasing takes these too, so each can be saved first."""
    others = [
        ("Your own desk" if name == state.OWN else "A desk from a link", space.scenario)
        for name, space in state.workspaces().items()
        if name not in (home, state.LESSON) and space.scenario != space.start
    ]
    for key, label in earlier.labels().items():
        with suppress(InputError):
            others.append((f"Earlier: {label}", earlier.scenario(key)))
    others += _only_in_browser()
    if others:
        text.caption("Erasing also removes these, which that file does not hold:")
    for number, (name, scenario) in enumerate(others):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.say(name)
            file_button(scenario, "Save it", key=f"save_other_{number}")


def _only_in_browser() -> Iterator[tuple[str, Scenario]]:
    desks = (state.reported(_OTHERS) or {}).get("desks") or ()
    data = {"held": list(state.workspaces()), "is_answered": bool(desks)}
    st.components.v2.component(_OTHERS, js=_SCRIPT)(key=_OTHERS, data=data, on_desks_change=lambda: None)
    for desk in desks:
        with suppress(InputError):
            scenario = journal.read(desk["text"])
            size = plural(len(scenario.chat.messages), "message")
            name = "Another tab's desk" if desk["kind"] == "aside" else "A desk from a link"
            yield f"{name}, {size}", scenario
