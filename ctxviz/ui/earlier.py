"""The desks that a file, an example or an empty desk took the place of. The browser keeps the newest few."""

import time
from dataclasses import dataclass, field

from ctxviz.chat import Json, clean, excerpt, plural
from ctxviz.scenario import Scenario, codec, examples, written
from ctxviz.ui import state
from ctxviz.ui.state import Slot

MOST = 5
MOST_CHARACTERS = 2_000_000  # of them all, which leaves the browser room for the desk in use
_TUNED = "settings_only"  # marks an example that holds no text of the visitor's


@dataclass
class _Desks:
    """By keys that sort oldest first. None removes one, since the browser joins what every tab sends."""

    held: dict[str, dict[str, str] | None] = field(default_factory=dict)
    scenarios: dict[str, Scenario] = field(default_factory=dict)  # those put away since the page loaded
    is_changed: bool = False


_DESKS = Slot("earlier_desks", factory=_Desks)


def restore(stored: Json) -> None:
    for key, desk in stored.items():
        if isinstance(desk, dict) and all(isinstance(desk.get(name), str) for name in ("label", "text")):
            _DESKS.get().held.setdefault(key, desk)


def labels() -> dict[str, str]:
    """Newest first."""
    return {key: clean(desk["label"]) for key, desk in _listed().items()}


def scenario(key: str) -> Scenario:
    return codec.decode(_listed()[key]["text"])


def reopen(key: str) -> None:
    if key in _listed():
        state.open_desk(scenario(key))
        _remove(key)


def follow() -> None:
    """Keep each desk that has been replaced, unless Undo has brought it back."""
    desks = _DESKS.get()
    for replaced in state.REPLACED.take() or ():
        _put_away(desks, replaced)
    for key, each in list(desks.scenarios.items()):
        if each is state.scenario():
            _remove(key)


def take_changes() -> Json | None:
    """What to tell the browser, once after each change."""
    follow()
    desks = _DESKS.get()
    is_changed, desks.is_changed = desks.is_changed, False
    return desks.held if is_changed else None


def _listed() -> dict[str, dict[str, str]]:
    return {key: desk for key, desk in sorted(_DESKS.get().held.items(), reverse=True) if desk}


def _remove(key: str) -> None:
    desks = _DESKS.get()
    desks.held[key], desks.is_changed = None, True
    desks.scenarios.pop(key, None)


def _put_away(desks: _Desks, replaced: Scenario) -> None:
    messages = replaced.chat.messages
    is_large = sum(len(message.text) for message in messages) > MOST_CHARACTERS
    if is_large or len(text := codec.encode(replaced)) > MOST_CHARACTERS:
        state.tell(
            "The desk before this one is too large to keep beside it: only Undo brings it back.", "warning"
        )
        return
    name = excerpt(replaced.chat.title.partition(":")[0], 24) or "Your chat"
    newest = f"{time.time_ns():020}"
    label = f"{name}, {plural(len(messages), 'message')}"
    desks.held[newest] = {"label": label, "text": text} | ({_TUNED: "yes"} if _is_tuned(replaced) else {})
    desks.scenarios[newest], desks.is_changed = replaced, True
    room, kept = MOST_CHARACTERS, 0
    # Trying settings on the examples must not push out what the visitor wrote.
    for key, desk in sorted(_listed().items(), key=lambda each: each[0] != newest and _TUNED in each[1]):
        if key != newest and desk["text"] == text:
            _remove(key)
        elif kept < MOST and len(desk["text"]) <= room:
            room, kept = room - len(desk["text"]), kept + 1
        else:
            _remove(key)
            if _TUNED not in desk:
                said = f"To make room, the earlier desk “{clean(desk['label'])}” is no longer kept."
                state.tell(f"{said} Save keeps a desk for good.", "warning")


def _is_tuned(desk: Scenario) -> bool:
    base = examples.base_of(desk.example)
    return (desk.chat, desk.record, written.texts(desk)) == (base.chat, base.record, written.texts(base))
