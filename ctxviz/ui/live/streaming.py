"""Calls that a visitor asked for, drawn as they stream in.

Any click ends a run of the page, so a call has a thread of its own, and the next run goes on watching it.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.chat import plural
from ctxviz.engine import Request, digest
from ctxviz.errors import InputError
from ctxviz.live import answers
from ctxviz.live.calls import Show
from ctxviz.scenario import Scenario
from ctxviz.ui import state
from ctxviz.ui.live.session import caller
from ctxviz.ui.state import Slot

_REDRAW_SECONDS = 0.05
_SHOWN_CHARACTERS = 2000

_Work = Callable[[Scenario, Show], Iterable[Scenario]]


@dataclass
class _Call:
    title: str
    key: str  # the digest of the request that it answers; empty for summaries
    space: state.Workspace
    before: Scenario
    after: Scenario
    so_far: str = ""
    fault: str = ""
    done: threading.Event = field(default_factory=threading.Event)

    def run(self, work: _Work) -> None:
        try:
            for scenario in work(self.before, lambda text: setattr(self, "so_far", text)):
                self.after = scenario
        except InputError as fault:
            self.fault = str(fault)
        except Exception:
            self.fault = "The call failed in a way that ctxviz does not know. The server's log has the cause."
            raise
        finally:
            self.done.set()


_RUNNING: Slot[_Call | None] = Slot("live_call")
_PENDING = Slot("live_pending", (0, ""))  # the number and digest of a request that waits to be sent
_FAILURE = Slot("live_failure", ("", ""))  # a request's digest, and why it got no reply


def ask(request: Request) -> None:
    """Have this request sent once the desk is drawn, so that it is on screen while the model reads it."""
    _PENDING.set((request.number, _key(request)))


def is_pending(request: Request) -> bool:
    """Whether this request is being answered, or waits its turn to be."""
    if not _is_busy():
        return False
    key, call = _key(request), _RUNNING.get()
    return key in (call and call.key, _PENDING.get()[1])


def failure(request: Request) -> str:
    """Why the last call gave no reply, if it was for this request."""
    key, message = _FAILURE.get()
    return message if key and key == _key(request) else ""


def stream_pending(slot: DeltaGenerator) -> None:
    """Make the call that was asked for, if any. It is taken first, so that no rerun can repeat it."""
    if not _is_busy():
        return
    if _RUNNING.get() is None:
        request = _asked()
        _, key = _PENDING.take()
        _FAILURE.clear()
        replay, line = state.replay(), caller()
        if line and request:
            _start(
                f"{line.host.model} is answering",
                key,
                lambda desk, show: [answers.answer(line, desk, replay, request, show)],
            )
    _watch(slot)


def collect() -> None:
    """Store what a finished call brought, on the desk that it was made from."""
    if (call := _RUNNING.get()) is None or not call.done.is_set():
        return
    space = call.space
    is_reply = len(call.after.chat.messages) > len(call.before.chat.messages)
    if is_reply:
        # It joins every step that has its turn, so Undo takes back both or neither.
        space.scenario = _with_reply(call, space.scenario)
        for at, step in enumerate(list(space.earlier)):
            space.earlier[at] = _with_reply(call, step)
    elif (now := answers.carried_over(call.before, call.after, space.scenario)) != space.scenario:
        space.earlier.append(space.scenario)
        space.scenario = now
    _RUNNING.clear()
    if call.fault and call.key:
        _FAILURE.set((call.key, call.fault))
    elif call.fault:
        state.tell(f"The summary was not written, and the chat is untouched. {call.fault}", "error")
    if is_reply and _is_waiting() and space is state.workspace() and not _asked():
        # A turn typed meanwhile goes out with this reply before it, unless it was taken back.
        requests = state.replay().requests
        if requests and requests[-1].reply_tokens is None:
            ask(requests[-1])


def summary_button(request: Request) -> None:
    if (line := caller()) is None or not (numbers := answers.offline_rewrites(state.replay(), request)):
        return
    pressed = st.button(
        f"Have the real model write the summary ({plural(len(numbers), 'call')})",
        key="write_summary",
        size="small",
        help="Each rewrite builds on the one before, so they are written in order.",
        disabled=_is_busy(),
    )
    if pressed and not _is_busy():
        # A replay of its own, as the page may extend the desk's while the thread reads it.
        _start(
            f"{line.host.model} is summarizing",
            "",
            lambda desk, show: answers.write_summaries(line, desk, desk.replay(), request, show),
        )


def _key(request: Request) -> str:
    return digest(state.replay().sent(request))


def _is_waiting() -> bool:
    return bool(_PENDING.get()[1])


def _is_busy() -> bool:
    return _is_waiting() or _RUNNING.get() is not None


def _asked() -> Request | None:
    """The request that waits to be sent, if the desk still holds it."""
    (number, key), requests = _PENDING.get(), state.replay().requests
    return requests[number] if number < len(requests) and _key(requests[number]) == key else None


def _with_reply(call: _Call, scenario: Scenario) -> Scenario:
    answered = answers.carried_over(call.before, call.after, scenario)
    return answered if len(answered.chat.messages) > len(scenario.chat.messages) else scenario


def _start(title: str, key: str, work: _Work) -> None:
    space = state.workspace()
    call = _Call(title, key, space, space.scenario, space.scenario)
    _RUNNING.set(call)
    threading.Thread(target=call.run, args=(work,), daemon=True).start()


def _watch(slot: DeltaGenerator) -> None:
    drawn = None
    # Reading the session's state is what lets a click end this run while the model is silent.
    while (call := _RUNNING.get()) and not call.done.wait(_REDRAW_SECONDS):
        if call.so_far != drawn:
            drawn = call.so_far
            slot.html(
                '<div class="cv-streaming" aria-busy="true">'
                f'<span class="cv-meta"><b>{escape(call.title)}…</b></span>'
                f'<div><p class="cv-text" dir="auto">{escape(drawn[-_SHOWN_CHARACTERS:])}</p></div></div>'
            )
    collect()
    st.rerun()
