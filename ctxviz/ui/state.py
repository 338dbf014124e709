"""One visitor's state: the scenario on the desk, its replay, the selected request, and undo.

No other module touches Streamlit's `session_state`. A page keeps a value of its own in a `Slot`, a
result in `memo`, and ties a widget to the scenario with `bind`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, ParamSpec, TypeVar, cast

import streamlit as st

from ctxviz.cost.what_if import Plan
from ctxviz.desk.recorded import was_sent
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, examples, traces, what_if
from ctxviz.ui.text import Tone

T = TypeVar("T")
P = ParamSpec("P")

OWN = "own"
LESSON = "lesson"
SERVED = "served"  # the log that `ctxviz serve` was given, which a browser never stores
STORAGE = "storage"  # the key of the component that talks to the browser's storage
CLICKER = "presenter_keys"  # and of the one that reports a presenter's keys
UNDO_STEPS = 30

_outlive_erasing: set[str] = set()
_already_read: ContextVar[dict[str, Any] | None] = ContextVar("already_read", default=None)
_borrowed: ContextVar[str] = ContextVar("borrowed", default="")


@contextmanager
def one_run() -> Iterator[None]:
    """Inside, what no widget can change is read only once, since each read from Streamlit is slow."""
    entered = _already_read.set({})
    try:
        yield
    finally:
        _already_read.reset(entered)


def _once(key: str, read: Callable[[], T]) -> T:
    if (known := _already_read.get()) is None:
        return read()
    if key not in known:
        known[key] = read()
    return cast(T, known[key])


def _read_again(key: str) -> None:
    (_already_read.get() or {}).pop(key, None)


class Slot(Generic[T]):
    """A value that each visitor has their own of, until they reload. Declare it at the top of a module.

    Give a `default` that never changes, or a `factory` that makes a visitor's first value. With a
    widget's key and no factory, it reads that widget, and sets it if it is yet to be drawn in this run.
    """

    def __init__(
        self,
        key: str,
        default: T | None = None,
        *,
        factory: Callable[[], T] | None = None,
        outlives_erasing: bool = False,
    ) -> None:
        self.key, self._default, self._factory = key, default, factory
        if outlives_erasing:
            _outlive_erasing.add(key)

    def get(self) -> T:
        return _once(self.key, self._read) if self._factory else self._read()

    def _read(self) -> T:
        try:
            return cast(T, st.session_state[self.key])
        except KeyError:
            if self._factory is None:
                return cast(T, self._default)
        self.set(made := self._factory())
        return made

    def set(self, value: T) -> None:
        st.session_state[self.key] = value
        _read_again(self.key)

    def start_at(self, value: T) -> None:
        """Set it, unless it has been set."""
        st.session_state.setdefault(self.key, value)

    def take(self) -> T:
        """Its value, leaving it as if it had never been set."""
        value = self.get()
        self.clear()
        return value

    def clear(self) -> None:
        st.session_state.pop(self.key, None)
        _read_again(self.key)


def reported(key: str) -> Any:
    """What the widget, chart or component with this key last reported. None before it is drawn."""
    return st.session_state.get(key)


def triggered(component: str, event: str) -> Any:
    """What a component's script sent with this event, if that started the run."""
    return (_once(component, lambda: reported(component)) or {}).get(event)


def erase() -> None:
    """Forget all about this visitor, but for the slots that outlive erasing."""
    for key in set(st.session_state) - _outlive_erasing:
        del st.session_state[key]
        _read_again(str(key))


@dataclass
class Workspace:
    """A scenario being worked on. A lesson or a link gets its own, and never touches the visitor's chat."""

    scenario: Scenario
    earlier: deque[Scenario] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))
    replay: Replay | None = None
    selected: int | None = None  # None follows the newest request
    start: Scenario = field(init=False)

    def __post_init__(self) -> None:
        self.start = self.scenario


_WORKSPACES = Slot("workspaces", factory=lambda: {OWN: Workspace(examples.example(examples.DEFAULT))})
_IN_USE = Slot("workspace", factory=lambda: OWN)
_MESSAGES: Slot[list[tuple[str, Tone]]] = Slot("messages", factory=list)
_MESSAGES_SHOWN: Slot[list[tuple[str, Tone]]] = Slot("messages_shown", factory=list)
_MEMOS: Slot[dict[str, tuple[object, object]]] = Slot("memos", factory=dict)
_DEFERRED: Slot[Callable[[], None] | None] = Slot("deferred")
REPLACED: Slot[list[Scenario] | None] = Slot("replaced_desks")  # for `earlier` to keep
PRESSES_DRAWN: Slot[object] = Slot("presses_drawn")  # the clicker's report at the end of the last run
HAS_DIALOG = Slot("has_dialog", False)
LEFT_SERVED = Slot("left_served", False)
AWAITS_STORAGE = Slot("provisional", False)


def workspaces() -> dict[str, Workspace]:
    return _WORKSPACES.get()


def use(name: str) -> None:
    """Point the page, the sidebar and their callbacks at a workspace that exists."""
    _IN_USE.set(name)


@contextmanager
def borrowing(name: str) -> Iterator[None]:
    """Use a workspace in this thread alone. A run can be overtaken at any line, and the next one's
    callbacks must still find the workspace that the visitor sees."""
    entered = _borrowed.set(name)
    try:
        yield
    finally:
        _borrowed.reset(entered)


def in_use() -> str:
    return _borrowed.get() or _IN_USE.get()


def workspace() -> Workspace:
    return workspaces()[in_use()]


def is_provisional() -> bool:
    """True while a browser has yet to say what it holds. A turn typed now is taken again when it has."""
    return bool(AWAITS_STORAGE.get() and st.context.url)


def storage_reply() -> dict[str, Any]:
    """What the storage script said, in a run that it started. Empty in a run that the visitor started."""
    reply = triggered(STORAGE, "reply")
    return reply if isinstance(reply, dict) else {}


def scenario() -> Scenario:
    return workspace().scenario


def replay() -> Replay:
    space = workspace()
    now = space.scenario
    space.replay = space.replay.updated(now.chat, now.setup) if space.replay else now.replay()
    return space.replay


def update(new: Scenario, its_replay: Replay | None = None) -> None:
    """Change the desk, as one step that Undo takes back. A log that this makes a what-if says so."""
    old = scenario()
    if (new.example, new.chat.title) != (old.example, old.chat.title):
        open_desk(new)
        return
    new, notice = what_if.settled(old, new)
    for said in filter(None, (notice, traces.notice(old, new))):
        tell(said)
    _step(replace(new, too_large=False) if new.too_large and new.chat != old.chat else new, its_replay)


def open_desk(new: Scenario) -> None:
    """Put another chat in the place of this one: a file's, an example or an empty one."""
    if in_use() in (OWN, SERVED):
        LEFT_SERVED.set(True)
        use(OWN)
    old = scenario()
    new = replace(new, plan=old.plan) if new.plan == Plan() else new
    has_work = replace(old, plan=Plan()) != examples.base_of(old.example) and not old.too_large
    if has_work and new != old and in_use() != LESSON:
        REPLACED.set([*(REPLACED.get() or ()), old])
    _step(new, None)
    workspace().selected = None


def _step(new: Scenario, its_replay: Replay | None) -> None:
    _read_again(_WORKSPACES.key)  # a real read ends a run that a newer one has replaced
    space = workspace()
    if new == space.scenario:
        return
    if len(new.chat.messages) != len(space.scenario.chat.messages):
        space.selected = None
    space.earlier.append(space.scenario)
    space.scenario, space.replay = new, its_replay or space.replay


def change(**fields: Any) -> None:
    update(replace(scenario(), **fields))


def undo() -> None:
    space = workspace()
    if space.earlier:
        space.scenario, space.selected = space.earlier.pop(), None


def select(number: int | None) -> None:
    if number is not None:
        number = max(0, min(number, len(replay().requests) - 1))
    workspace().selected = None if number == newest() else number


def newest() -> int:
    """A log opens on the last request that it sent."""
    shown = replay()
    last = len(shown.requests) - 1
    is_unsent = last > 0 and shown.setup.as_recorded and not was_sent(shown, shown.requests[last])
    return max(0, last - is_unsent)


def selected() -> Request:
    """The request on the desk. In a chat that has none yet, it is what would go out now."""
    requests, number = replay().requests, workspace().selected
    if not requests:
        return replay().upcoming()
    return requests[newest() if number is None else min(number, len(requests) - 1)]


def tell(message: str, tone: Tone = "info") -> None:
    """Show a message above the page, until the visitor's next action."""
    _MESSAGES.get().append((message, tone))


def take_messages() -> list[tuple[str, Tone]]:
    shown = _MESSAGES_SHOWN.get() if storage_reply() else []
    told = list(dict.fromkeys(shown + _MESSAGES.take()))
    _MESSAGES_SHOWN.set(told)
    return told


def forget_messages() -> None:
    _MESSAGES_SHOWN.clear()


def defer(work: Callable[[], None]) -> None:
    """Slow work for the end of this run, once the page is drawn and the browser has its copy."""
    _DEFERRED.set(work)


def take_deferred() -> Callable[[], None] | None:
    return _DEFERRED.take()


def dialog(
    title: str, width: Literal["small", "medium"] = "small"
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """`st.dialog`, holding back deferred work until it closes, since that work ends by redrawing the page."""

    def decorate(body: Callable[P, None]) -> Callable[P, None]:
        def show(*args: P.args, **kwargs: P.kwargs) -> None:
            HAS_DIALOG.set(True)
            st.dialog(title, width=width, on_dismiss="rerun")(body)(*args, **kwargs)

        return show

    return decorate


@contextmanager
def refusals_told() -> Iterator[None]:
    """Show an `InputError` raised inside as a message above the page."""
    try:
        yield
    except InputError as error:
        tell(str(error), "error")


def bind(key: str, value: T, apply: Callable[[T], object], labels: object = None) -> dict[str, Any]:
    """Arguments for a widget that always shows `value`, and hands each change to `apply`.

    Pass a list's `labels` where they can change: a browser knows its choice only by the label.
    """

    def changed() -> None:
        # With the script's reply, the browser resends what its widgets showed before. Nobody chose that.
        # So it does with a clicker's press, when it has yet to draw what the last one did.
        if not storage_reply() and (reported(CLICKER) or {}).get("pressed") in (None, PRESSES_DRAWN.get()):
            with refusals_told():
                apply(st.session_state[key])

    is_relabelled = labels is not None and st.session_state.get(f"{key}_labels") != labels
    if is_relabelled:
        st.session_state[f"{key}_labels"] = labels
    if is_relabelled or key not in st.session_state or st.session_state[key] != value or storage_reply():
        st.session_state[key] = value
    return {"key": key, "on_change": changed}


def memo(name: str, inputs: object, compute: Callable[[], T]) -> T:
    """A result kept for this visitor until its inputs change. Each name holds one."""
    held = _MEMOS.get()
    if name not in held or held[name][0] != inputs:
        held[name] = (inputs, compute())
    return cast(T, held[name][1])
