"""Open chat files or pasted text. Nothing is written to disk, and a failure leaves the desk as it was."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from ctxviz.chat import Chat, excerpt, plural
from ctxviz.cost import calls
from ctxviz.cost.folders import sources
from ctxviz.errors import InputError
from ctxviz.files import MAX_BYTES, Loaded, formats, host
from ctxviz.files.loaded import Reading, Shelf
from ctxviz.files.opening import read_several
from ctxviz.scenario import Scenario, saved
from ctxviz.ui import linked, opened_logs, state, text, uploads
from ctxviz.ui.state import Slot

_LISTED_CHATS = 200
_KEPT_SHARE = 200  # a list stays after a choice only if its texts take under this share of the host's memory


class _Opened(NamedTuple):
    """What was read, while the visitor has yet to choose a chat of it."""

    loaded: Loaded
    bill: calls.Table | None  # of the chats in `loaded.billed`, where there are several


_OPENED: Slot[_Opened | None] = Slot("opened")
_GIVEN: Slot[Path | None] = Slot("given_path")
_SEARCH = Slot("chat_search", "")


@state.dialog("Open a chat", width="medium")
def dialog() -> None:
    files = uploads.box("A file, several, or a ZIP of a folder")
    # Always in one place, so that what was typed stays when a list appears.
    listing, rest = st.container(), st.container()
    with rest:
        with st.form("paste_chat", border=False):
            pasted = st.text_area("Or paste a chat", height=90, placeholder="User: Hello\nAssistant: Hi!")
            submitted = st.form_submit_button("Open the pasted text")
        text.caption(
            f"The format is worked out for you. Besides its own saved files, {formats.what_is_read()}"
        )
    with listing:
        try:
            if path := _GIVEN.take():
                _read(_files_under(path), lists_one=True)
            elif files or submitted:
                _read(files or pasted)
            if opened := _OPENED.get():
                _choose(opened)
        except InputError as error:
            text.notice(f"{error} The desk is as it was.", "error")


def give(path: Path) -> None:
    """Have the dialog open with the logs at the server's own PATH."""
    _GIVEN.set(path)


def _files_under(path: Path) -> list[tuple[str, bytes]]:
    files = {each.name: each.content for each in sources([path]) if isinstance(each.content, Path)}
    try:
        if sum(file.stat().st_size for file in files.values()) > MAX_BYTES:
            raise InputError("These logs are too large to list here. `ctxviz bill` lists any number.")
        return [(name, file.read_bytes()) for name, file in files.items()]
    except OSError as error:
        raise InputError(f"A log cannot be read: {error.strerror}.") from None


def _read(given: list[tuple[str, bytes]] | str, *, lists_one: bool = False) -> None:
    _OPENED.clear()
    _SEARCH.set("")
    with uploads.watched() as watcher:
        if isinstance(given, str) or len(given) == 1:
            read = saved.read(given if isinstance(given, str) else given[0][1], watcher)
        else:
            read = read_several(given, Reading(watcher=watcher, shelves=True))
        if isinstance(read, Loaded) and (lists_one or len(read.chats) > 1):
            _OPENED.set(_Opened(read, _bill(read)))
            return
        if isinstance(read, Loaded):
            _put_on_desk(read, 0, read.chats[0])
        else:
            size = plural(len(read.chat.messages), "message")
            _open(
                read,
                f"Opened a saved scenario of {size}, with its settings. Undo brings back the desk before it.",
            )
    st.rerun()


def _bill(loaded: Loaded) -> calls.Table | None:
    billed = loaded.billed
    table = calls.table_of(billed.values(), names=[loaded.listing[at].title for at in billed])
    return table if table.totals.requests else None


def _choose(opened: _Opened) -> None:
    loaded, title = opened.loaded, f"{opened.loaded.format}: {plural(len(opened.loaded.chats), 'chat')}"
    if not opened.bill:
        text.heading(title)
        _search(loaded)
    elif opened_logs.show(opened.bill, _open_log) < len(loaded.chats):
        with st.expander(f"Find any of the {len(loaded.chats):,} chats", type="compact"):
            _search(loaded)
    if loaded.notices:
        text.caption(" ".join(loaded.notices))


def _search(loaded: Loaded) -> None:
    wanted = st.text_input("Search the titles", key=_SEARCH.key).casefold()
    found = [at for at, listed in enumerate(loaded.listing) if wanted in listed.title.casefold()]
    if not found:
        text.notice("No title has those words. Try fewer.")
        return
    # Streamlit keeps `format_func`, which therefore must not hold the whole file.
    labels = {
        at: f"{at + 1}. {excerpt(title)} · {plural(messages, 'message')}, {characters:,} characters"
        for at in found[:_LISTED_CHATS]
        for title, messages, characters in [loaded.listing[at]]
    }
    chosen = st.selectbox("Chat", list(labels), format_func=labels.__getitem__)
    if len(found) > _LISTED_CHATS:
        text.caption(f"The first {_LISTED_CHATS} of {len(found):,} are listed. Search to reach the others.")
    if st.button("Put it on the desk", type="primary"):
        with st.spinner("Counting"):
            _open_chat(chosen)
        st.rerun()


def _open_log(place: int) -> None:
    if opened := _OPENED.get():
        _open_chat(list(opened.loaded.billed)[place])


def _open_chat(number: int) -> None:
    """A small file stays listed, so that another of its chats can be chosen without reading it again."""
    if not (opened := _OPENED.get()):
        return
    loaded, bill = opened
    chat, places = loaded.chats[number], list(loaded.billed)
    for group in bill.grouped() if bill else ():
        if bill and group.log is not None and places[group.log] == number:
            chat = saved.with_delegated(chat, group, bill)
    _put_on_desk(loaded, number, chat)
    size = sum(listed.characters for listed in loaded.listing)
    if isinstance(loaded.chats, Shelf) or size * _KEPT_SHARE > host.memory_bytes():
        _OPENED.clear()


def _put_on_desk(loaded: Loaded, number: int, chat: Chat) -> None:
    scenario = saved.scenario_for(chat)
    size = plural(len(chat.messages), "message")
    format = chat.log.app if chat.log else loaded.format
    read = f"Read “{excerpt(loaded.listing[number].title)}” ({format}): {size}"
    _open(
        scenario,
        " ".join(
            [f"{read}, counted as {excerpt(scenario.model)}.", saved.setting(scenario), *loaded.notices]
        ),
    )


def _open(scenario: Scenario, report: str) -> None:
    """A lesson's desk is not kept, so what is opened there goes to the visitor's own."""
    if is_lesson := state.in_use() == state.LESSON:
        state.use(linked.home())
    state.open_desk(scenario)
    if is_lesson:
        state.defer(partial(_go_to_desk, report))
    else:
        state.tell(report, "good")


def _go_to_desk(report: str) -> None:
    state.tell(report, "good")
    st.switch_page("pages/desk.py")
