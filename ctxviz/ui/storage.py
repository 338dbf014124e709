"""Keep a visitor's desks in their own browser. docs/contributing/storage.md describes the protocol.

A new session draws at once and asks the script what it holds. On the answer, the stored desk takes the
place of the first one, and any turn typed meanwhile is taken again. Only then is anything written.
"""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.chat import Json, excerpt
from ctxviz.errors import InputError
from ctxviz.scenario import journal
from ctxviz.scenario.journal import Journal
from ctxviz.text import caching
from ctxviz.ui import buttons, earlier, linked, live, presenter, saving, state, styles, text
from ctxviz.ui.desk import talk
from ctxviz.ui.state import Slot

_SCRIPT = styles.script("storage.js")
_TAB = "tab"
_LESSONS = "lessons"
_EARLIER = "earlier"
_CHOICES = "choices"  # what a new tab must also know
_NOTES = (_TAB, _LESSONS, _EARLIER, _CHOICES)
_VERSION = {"version": 1}  # of those texts; a desk carries its scenario's
_PLAIN_TAB = {"link": "", "presenting": False, "qr_code": True, "real_model": True, "tokens": {}}
# It runs as soon as it is drawn, before the example is. storage.js takes the class off again.
_VEIL = """<p class="cv-loading-note" role="status">Opening your desk…</p><script>try {
const held = (name) => sessionStorage.getItem("ctxviz:" + name) || localStorage.getItem("ctxviz:" + name);
const classes = document.documentElement.classList;
if (held("NAME") || JSON.parse(held("tab") || "{}").link) classes.add("cv-loading");
setTimeout(() => classes.remove("cv-loading"), 60000);
} catch {}</script>"""
_ASIDE = "Another tab had other work on this desk"
_FAULTS = {
    "full": "This browser's storage is full",
    "blocked": "This browser blocks storage",
    "large": "This chat is too large for a browser's storage",
}


@dataclass
class Note:
    """A short text in the browser, sent whole each time it changes."""

    text: str = ""
    revision: int = 0
    missed: bool = False

    def write(self, text: str) -> Json:
        if text == self.text and not self.missed:
            return {"revision": self.revision}
        self.text, self.revision, self.missed = text, self.revision + 1, False
        return {"revision": self.revision, "text": text}


@dataclass
class Keeper:
    """What one session has sent to the browser's storage, and heard back from it."""

    erase: bool = False
    session: str = field(default_factory=lambda: secrets.token_hex(8))
    asks: int = 0
    journals: dict[str, Journal] = field(default_factory=dict)  # for each workspace that has been restored
    notes: dict[str, Note] = field(default_factory=dict)  # by their names in _NOTES, once restored
    turns: list[str] = field(default_factory=list)  # typed before the desk was restored
    fault: str = ""
    aside: Json | None = None  # another tab's text that was written over: its id, name and text
    dropped: str = ""  # the id of the last one that was opened or discarded
    found_lessons: str = ""  # for the Lessons page to take
    lessons: str = ""
    earlier: str = ""
    real_model: bool = True  # as this tab last knew it, so that only a flip of the switch is written
    choices: str = ""
    found_tokens: Json = field(default_factory=dict)  # for the Tokens page to take
    tokens: Json = field(default_factory=dict)


_KEEPER = Slot("keeper", factory=Keeper)


def restore() -> None:
    """Act on a link in the address and on the script's reply. Call it before anything is drawn."""
    if saving.WANTS_ERASING.take():
        _erase()
    keeper, reply = _KEEPER.get(), state.storage_reply()
    linked.follow_address()
    if reply.get("session") == keeper.session:
        keeper.fault = str(reply.get("fault", keeper.fault))
        for name in keeper.journals.keys() & reply.get("full", ()):
            keeper.journals[name].give_up()
        for name in reply.get("missed", ()):
            if copy := keeper.journals.get(name) or keeper.notes.get(name):
                copy.missed = True
        _take_stored(keeper, reply.get("stored", {}))
        keeper.aside = reply.get("aside", keeper.aside)
    state.AWAITS_STORAGE.set(bool(_awaited(keeper)))
    with state.borrowing(linked.home()):
        live.collect()
        if state.AWAITS_STORAGE.get():
            # The first desk may refuse a turn that the restored one has room for.
            keeper.turns += filter(None, [talk.UNSENT.get()])
        else:
            _take_turns_again(keeper)


def veil() -> None:
    """Hide the example from a visitor whose own desk is about to take its place. Call it before the page."""
    if state.is_provisional():
        st.html(_VEIL.replace("NAME", linked.home()), unsafe_allow_javascript=True)


def ask_to_reopen() -> None:
    """What stands in the place of a page whose chat the browser could not keep."""
    scenario = state.scenario()
    name = f"“{excerpt(scenario.chat.title)}”" if scenario.chat.title else "Your chat"
    text.headline(f"{name} must be opened again.", "It was too large for this browser to keep.")
    st.html(buttons.row("reopen", buttons.html("Open a file", "open", primary=True)))


def keep(place: DeltaGenerator) -> None:
    """Send the script what has changed. Call it once the page has run."""
    keeper, spaces = _KEEPER.get(), state.workspaces()
    copies = {name: kept.write(spaces[name].scenario) for name, kept in keeper.journals.items()}
    if keeper.notes:
        tab: Json = {
            "link": linked.packed(),
            "presenting": presenter.is_on(),
            "qr_code": presenter.shows_code(),
        }
        if (is_on := live.IS_ON.get()) != keeper.real_model:
            keeper.real_model, keeper.choices = is_on, _text({"real_model": is_on})
        if (desks := earlier.take_changes()) is not None:
            keeper.earlier = _text(desks)
        tab |= {"real_model": is_on, "tokens": keeper.tokens}
        texts = (_text(tab), keeper.lessons, keeper.earlier, keeper.choices)
        copies |= {name: keeper.notes[name].write(each) for name, each in zip(_NOTES, texts, strict=True)}
    data: Json = {"session": keeper.session, "erase": keeper.erase, "drop": keeper.dropped, "copies": copies}
    data["logs"] = [
        name for name, kept in keeper.journals.items() if kept.scenario.chat.log and not kept.too_large
    ]
    if names := _awaited(keeper):
        keeper.asks += 1  # a new number is answered again, in case an answer was lost
        data["ask"] = {"number": keeper.asks, "names": names}
    with place:
        # In a list, since Streamlit would import pandas to look for tables in a dict.
        st.components.v2.component("storage", js=_SCRIPT)(
            key=state.STORAGE, data=[data], on_reply_change=lambda: None
        )


def take_lessons() -> Json:
    """The progress in the lessons that the browser holds, once, when it has answered."""
    keeper = _KEEPER.get()
    found, keeper.found_lessons = keeper.found_lessons, ""
    return _object(found)


def keep_lessons(progress: Json) -> None:
    _KEEPER.get().lessons = _text(progress)


def take_tokens() -> Json:
    """What this tab had on the Tokens page, once, when the browser has answered."""
    keeper = _KEEPER.get()
    found, keeper.found_tokens = keeper.found_tokens, {}
    return found


def keep_tokens(chosen: Json) -> None:
    _KEEPER.get().tokens = chosen


def fault() -> str:
    """What is wrong with the browser's copy of the desk on screen, if anything."""
    keeper = _KEEPER.get()
    if (kept := keeper.journals.get(state.in_use())) is None:
        return ""
    is_offered = keeper.aside is not None and keeper.aside["name"] == state.in_use()
    return _FAULTS.get("large" if kept.too_large else keeper.fault, _ASIDE * is_offered)


def warning() -> None:
    if not (cause := fault()):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="not_kept"):
        if cause == _ASIDE:
            text.notice(f"{cause}. It has been set aside.", "warning")
            st.button("Open it", key="open_aside", size="small", on_click=_open_aside)
            st.button("Discard it", key="drop_aside", size="small", on_click=_drop_aside)
        else:
            is_log = cause == _FAULTS["large"] and state.scenario().chat.log
            result = (
                "after a reload it must be opened again" if is_log else "a reload would lose your latest work"
            )
            text.notice(f"{cause}, so {result}.", "warning")
            saving.file_button(state.scenario(), key="save_not_kept")


def _open_aside() -> None:
    with state.refusals_told():
        if aside := _KEEPER.get().aside:
            state.open_desk(journal.read(aside["text"]))
            state.tell("This is the other tab's desk. Undo brings back the one before it.", "good")
            _drop_aside()


def _drop_aside() -> None:
    keeper = _KEEPER.get()
    if keeper.aside:
        keeper.dropped, keeper.aside = keeper.aside["id"], None


def _erase() -> None:
    live.stop()
    state.erase()
    caching.forget()
    _KEEPER.set(Keeper(erase=True))
    talk.UNSENT.set("")
    state.tell("Everything that ctxviz kept in this browser is erased.", "good")
    # Leaving the page also empties its address, and the boxes that would send their text again.
    st.switch_page("pages/desk.py")


def _awaited(keeper: Keeper) -> list[str]:
    kept = (name for name in dict.fromkeys((state.OWN, linked.home())) if name != state.SERVED)
    desks = [name for name in kept if name not in keeper.journals]
    return [*_NOTES] * (not keeper.notes) + desks


def _take_stored(keeper: Keeper, stored: dict[str, str]) -> None:
    names, shown = [name for name in _awaited(keeper) if name in stored], linked.home()
    if _TAB in names:
        names = [name for name in names if name not in _NOTES]
        keeper.found_lessons = keeper.lessons = stored.get(_LESSONS, "")
        tab = _PLAIN_TAB | _object(stored[_TAB])
        if isinstance(tab["tokens"], dict):
            keeper.found_tokens = keeper.tokens = tab["tokens"]
        keeper.notes = {
            _TAB: Note(_text(tab)),
            _LESSONS: Note(keeper.lessons),
            _EARLIER: Note(),
            _CHOICES: Note(),
        }
        earlier.restore(_object(stored.get(_EARLIER, "")))
        if not (tab["real_model"] and _object(stored.get(_CHOICES, "")).get("real_model", True)):
            keeper.real_model = False
            live.IS_ON.set(False)
        linked.resume(str(tab["link"]))
        if tab["presenting"]:
            presenter.start()
        presenter.show_code(bool(tab["qr_code"]))
    for name in names:
        space = state.workspaces()[name]
        keeper.journals[name] = _resumed(stored[name]) or Journal(space.start)
        if stored[name] or shown != linked.home():
            messages = space.scenario.chat.messages
            typed = sorted(at for at in space.scenario.typed if at >= len(space.start.chat.messages))
            keeper.turns += (messages[at].text for at in typed)
            space.scenario, space.selected = keeper.journals[name].scenario, None
            space.earlier.clear()
        elif name == shown:
            keeper.turns.clear()  # the first desk was the right one, so its refusals stand


def _text(note: Json) -> str:
    return json.dumps(_VERSION | note)


def _object(stored: str) -> Json:
    with suppress(ValueError):
        if isinstance(found := json.loads(stored), dict) and _VERSION.items() <= found.items():
            return found
    return {}


def _resumed(stored: str) -> Journal | None:
    try:
        return Journal.resume(stored) if stored else None
    except InputError as error:
        state.tell(
            f"The desk kept in this browser was not opened, and your next change replaces it. {error}",
            "error",
        )
        return None


def _take_turns_again(keeper: Keeper) -> None:
    if keeper.turns and state.scenario().too_large:
        talk.UNSENT.set(" ".join(keeper.turns))
        keeper.turns.clear()
    while keeper.turns:
        state.forget_messages()
        talk.UNSENT.set("")  # empties the input, where a refused turn was put back
        try:
            talk.send(keeper.turns[0])
        except InputError as error:
            state.tell(str(error), "error")
            talk.UNSENT.set(keeper.turns[0])
        del keeper.turns[0]
