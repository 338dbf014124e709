"""Calls that a visitor asked for, drawn as they stream in.

Any click ends a run of the page, so a call has a thread of its own, and the next run goes on watching it.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.chat import Message, plural
from ctxviz.engine import Replay, Request, digest
from ctxviz.errors import InputError
from ctxviz.live import Caller, answers, faults
from ctxviz.scenario import Scenario, what_if
from ctxviz.ui import buttons, state
from ctxviz.ui.live.session import chosen
from ctxviz.ui.state import Slot

_REDRAW_SECONDS = 0.05
_SHOWN_CHARACTERS = 2000


@dataclass
class Call:
    title: str
    key: str  # the digest of the request that it answers; empty for the summary and the record
    space: state.Workspace
    before: Scenario
    after: Scenario
    line: Caller
    unchanged: str = ""  # what to say first if it fails
    so_far: str = ""
    notice: str = ""
    fault: str = ""
    done: threading.Event = field(default_factory=threading.Event)

    def show(self, text: str) -> None:
        self.so_far = text

    def run(self, work: "Work") -> None:
        try:
            for scenario in work(self):
                self.after = scenario
        except InputError as fault:
            self.fault = str(fault)
        except Exception:
            self.fault = "The call failed in a way that ctxviz does not know. The server's log has the cause."
            raise
        finally:
            self.done.set()


Work = Callable[[Call], Iterable[Scenario]]

_RUNNING: Slot[Call | None] = Slot("live_call")
_PENDING = Slot("live_pending", (0, ""))  # the number and digest of a request that waits to be sent
_TURNS: Slot[list[Message]] = Slot("live_turns", factory=list)  # typed turns that wait, oldest first
_FAILURE = Slot("live_failure", ("", ""))  # a request's digest, and why it got no reply


def ask(request: Request) -> None:
    """Have this request sent once the desk is drawn, so that it is on screen while the model reads it."""
    if not is_pending(request):
        _PENDING.set((request.number, _key(request)))


def ask_turn() -> None:
    """Have the turn that was just typed answered, after any that were typed before it."""
    _TURNS.get().append(state.scenario().chat.messages[-1])


def is_pending(request: Request) -> bool:
    """Whether this request is being answered, or waits its turn to be."""
    if not is_busy():
        return False
    key, call = _key(request), _RUNNING.get()
    is_typed = request.reply_tokens is None and request.end - 1 in _waiting_turns()
    return is_typed or key in (call and call.key, _PENDING.get()[1])


def is_queued(request: Request) -> bool:
    """Whether this request has not been sent yet, because another is being answered."""
    call = _RUNNING.get()
    return is_pending(request) and (call.key != _key(request) if call else len(_waiting_turns()) > 1)


def is_busy() -> bool:
    return bool(_PENDING.get()[1] or _TURNS.get()) or _RUNNING.get() is not None


def failure(request: Request) -> str:
    """Why the last call gave no reply, if it was for this request."""
    key, message = _FAILURE.get()
    return message if key and key == _key(request) else ""


def stream_pending(slot: DeltaGenerator) -> None:
    """Make the call that was asked for, if any. It is taken first, so that no rerun can repeat it."""
    if not is_busy():
        return
    if _RUNNING.get() is None:
        _FAILURE.clear()
        line, asked = chosen(), _take_next()
        if line and asked:
            desk, replay, request = asked
            start(
                line,
                "is answering",
                lambda call: [answers.answer(call.line, desk, replay, request, call.show)],
                desk=desk,
                key=digest(replay.sent(request)),
            )
    _watch(slot)


def start(
    line: Caller, doing: str, work: Work, *, desk: Scenario, key: str = "", unchanged: str = ""
) -> None:
    stoppable = replace(line, stop=threading.Event())
    call = Call(f"{line.host.model} {doing}", key, state.workspace(), desk, desk, stoppable, unchanged)
    _RUNNING.set(call)
    threading.Thread(target=call.run, args=(work,), daemon=True).start()


def stop() -> None:
    """End the call at once, with any that wait. Its thread hangs up when the server next sends anything."""
    _PENDING.clear()
    if (call := _RUNNING.get()) and not call.done.is_set():
        call.line.stop.set()
        call.fault = str(faults.stopped())
        call.done.set()
    else:
        _TURNS.clear()


def collect() -> None:
    """Store what a finished call brought, on the desk that it was made from."""
    if (call := _RUNNING.get()) is None or not call.done.is_set():
        return
    space = call.space
    if len(call.after.chat.messages) > len(call.before.chat.messages):
        # It joins every step that has its turn, so Undo takes back both or neither.
        space.scenario = _with_reply(call, space.scenario)
        for at, step in enumerate(list(space.earlier)):
            space.earlier[at] = _with_reply(call, step)
    elif (now := answers.carried_over(call.before, call.after, space.scenario)) != space.scenario:
        space.earlier.append(space.scenario)
        space.scenario, turned = what_if.settled(space.scenario, now)
        if said := f"{call.notice} {turned}".strip():
            state.tell(said)
    _RUNNING.clear()
    if call.fault:
        _fail(call)


def _fail(call: Call) -> None:
    """The turns that waited are not sent after a fault. They stay in the chat, and go with the newest."""
    waiting = _waiting_turns()
    _TURNS.clear()
    if call.key:
        _FAILURE.set((call.key, call.fault))
    else:
        state.tell(f"{call.unchanged} {call.fault}", "error")
    if waiting:
        unsent = f"{call.fault} The {plural(len(waiting), 'turn')} that you typed meanwhile did not go out."
        _FAILURE.set((_key(state.replay().requests[-1]), unsent))


def _key(request: Request) -> str:
    return digest(state.replay().sent(request))


def _waiting_turns() -> list[int]:
    """Their positions. One that was taken back is no longer in the chat."""
    if not (waiting := {id(message) for message in _TURNS.get()}):
        return []
    messages = state.scenario().chat.messages
    typed = (at for at in sorted(state.scenario().typed) if id(messages[at]) in waiting)
    return [at for at in typed if at + 1 == len(messages) or messages[at + 1].role == "user"]


def _take_next() -> tuple[Scenario, Replay, Request] | None:
    scenario, replay = state.scenario(), state.replay()
    (number, key), waiting = _PENDING.take(), _waiting_turns()
    if key:
        is_held = number < len(replay.requests) and _key(replay.requests[number]) == key
        return (scenario, replay, replay.requests[number]) if is_held else None
    _TURNS.set([scenario.chat.messages[at] for at in waiting[1:]])
    if not waiting:
        return None
    desk = answers.up_to(scenario, waiting[0])
    replay = replay.updated(desk.chat, desk.setup)
    return desk, replay, replay.requests[-1]


def _with_reply(call: Call, scenario: Scenario) -> Scenario:
    answered = answers.carried_over(call.before, call.after, scenario)
    return answered if len(answered.chat.messages) > len(scenario.chat.messages) else scenario


def _watch(slot: DeltaGenerator) -> None:
    drawn = words = None
    # Reading the session's state is what lets a click end this run while the model is silent.
    while (call := _RUNNING.get()) and not call.done.wait(_REDRAW_SECONDS):
        if words is None:
            row = slot.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
            words = row.empty()
            row.html(buttons.row("stop", buttons.html("Stop", "stop_call", stop)), width="content")
        if call.so_far != drawn:
            drawn = call.so_far
            words.html(
                '<div class="cv-streaming" aria-busy="true">'
                f'<span class="cv-meta"><b>{escape(call.title)}…</b></span>'
                f'<div><p class="cv-text" dir="auto">{escape(drawn[-_SHOWN_CHARACTERS:])}</p></div></div>'
            )
    collect()
    st.rerun()
