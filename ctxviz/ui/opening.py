"""Open a chat file or pasted text. Nothing is written to disk, and a failure leaves the desk as it was."""

from typing import NoReturn

import streamlit as st
from starlette.formparsers import MultiPartParser

from ctxviz import files
from ctxviz.chat import Chat, excerpt, plural
from ctxviz.errors import InputError
from ctxviz.files import Loaded
from ctxviz.scenario import Scenario, saved
from ctxviz.ui import linked, state, text
from ctxviz.ui.state import Slot

_LISTED_CHATS = 200

# Streamlit's web server would otherwise spool any upload past 1 MB to a temporary file.
MultiPartParser.spool_max_size = 2 * files.MAX_BYTES

_UPLOAD_READ: Slot[str | None] = Slot("upload_read")  # the id of the last upload that was read
_LOADED: Slot[Loaded | None] = Slot("loaded")
_REQUEST_LOG: Slot[tuple[Chat, Loaded] | None] = Slot("request_log")


@state.dialog("Open a chat", width="medium")
def dialog() -> None:
    text.caption(
        "A saved scenario, an export from ChatGPT or Claude (the ZIP too), a Claude Code or Codex log, "
        "request bodies, LangChain messages, traces, a CSV or a transcript. The format is worked out for you."
    )
    upload = st.file_uploader("A file", key="upload")
    with st.form("paste_chat", border=False):
        pasted = st.text_area("Or paste a chat", height=90, placeholder="User: Hello\nAssistant: Hi!")
        submitted = st.form_submit_button("Open the pasted text")
    is_new_upload = upload is not None and upload.file_id != _UPLOAD_READ.get()
    if submitted or is_new_upload:
        _LOADED.clear()
        _UPLOAD_READ.set(upload.file_id if upload else None)
        try:
            with st.spinner("Reading"):
                _LOADED.set(_read(upload.getvalue() if upload and not submitted else pasted))
        except InputError as error:
            text.notice(f"{error} The desk is as it was.", "error")
    # A file of many chats stays listed, so that another can be chosen without reading it again.
    if loaded := _LOADED.get():
        if len(loaded.chats) == 1:
            _LOADED.clear()
            _put_on_desk(loaded, 0)
        else:
            _choose(loaded)


def _read(given: bytes | str) -> Loaded:
    opened = saved.read(given)
    if isinstance(opened, Scenario):
        _open(
            opened,
            f"Opened a saved scenario of {plural(len(opened.chat.messages), 'message')}, with its "
            "settings. Undo brings back the desk before it.",
        )
    return opened


def _choose(loaded: Loaded) -> None:
    text.heading(f"{loaded.format}: {plural(len(loaded.chats), 'chat')}")
    wanted = st.text_input("Search the titles", key="chat_search").casefold()
    found = [at for at, listed in enumerate(loaded.listing) if wanted in listed.title.casefold()]
    if not found:
        text.notice("No title has those words. Try fewer.")
        return

    def describe(at: int) -> str:
        title, messages, characters = loaded.listing[at]
        return f"{at + 1}. {excerpt(title)} · {plural(messages, 'message')}, {characters:,} characters"

    chosen = st.selectbox("Chat", found[:_LISTED_CHATS], format_func=describe)
    if len(found) > _LISTED_CHATS:
        text.caption(f"The first {_LISTED_CHATS} of {len(found):,} are listed. Search to reach the others.")
    if st.button("Put it on the desk", type="primary"):
        _put_on_desk(loaded, chosen)


def _put_on_desk(loaded: Loaded, number: int) -> None:
    try:
        with st.spinner("Counting"):
            scenario = saved.scenario_for(loaded.chats[number])
    except InputError as error:
        text.notice(f"{error} The desk is as it was.", "error")
        return
    _REQUEST_LOG.set((scenario.chat, loaded) if loaded.log else None)
    _open(
        scenario,
        f"Read “{excerpt(loaded.listing[number].title)}” ({loaded.format}): "
        f"{plural(len(scenario.chat.messages), 'message')}, counted as {excerpt(scenario.model)}. "
        + (
            "It is shown as recorded. "
            if scenario.as_recorded
            else f"The window is set to {scenario.window:,} so that there is something to see. "
        )
        + " ".join(loaded.notices),
    )


def _open(scenario: Scenario, report: str, page: str = "") -> NoReturn:
    """Ends the run. A lesson's desk is not kept, so what is opened there goes to the visitor's own."""
    if state.in_use() == state.LESSON:
        state.use(linked.home())
        page = page or "pages/desk.py"
    state.update(scenario)
    state.select(None)
    state.tell(report, "good")
    if page:
        st.switch_page(page)
    st.rerun()


def request_log() -> Loaded | None:
    """The log of requests, as they were really sent, from which the chat on the desk was read."""
    chat, loaded = _REQUEST_LOG.get() or (None, None)
    return loaded if chat is state.scenario().chat else None
