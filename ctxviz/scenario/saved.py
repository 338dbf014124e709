"""Scenarios and files: name a saved one, open a file of either kind, and set the desk for a chat from one."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ctxviz.chat import Chat
from ctxviz.cost.calls import Group, Table
from ctxviz.engine.request import MAX_WINDOW, round_window
from ctxviz.errors import InputError
from ctxviz.files import Loaded
from ctxviz.files.loaded import Reading, Watcher
from ctxviz.files.opening import is_scenario, read_chats
from ctxviz.files.unpacking import unpack, unpack_pasted
from ctxviz.policy import Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE
from ctxviz.scenario import codec
from ctxviz.scenario.value import Scenario

_HISTORY_SHARE = 0.5
_USUAL_WINDOW = 200_000


def file_name(scenario: Scenario) -> str:
    words = re.findall(r"[^\W_]+", scenario.chat.title.partition(":")[0][:40].lower())
    return f"{'-'.join(words) or 'chat'}.ctxviz.json"


def read(given: bytes | Path | str, watcher: Watcher | None = None) -> Scenario | Loaded:
    """The saved scenario, or else the chats, in a file's content, a file at a path, or pasted text."""
    reading = Reading(watcher=watcher, shelves=True)
    unpacked = unpack_pasted(given, reading) if isinstance(given, str) else unpack(given, reading=reading)
    if not is_scenario(text := unpacked.text):
        return read_chats(unpacked)
    if unpacked.reading.notes:  # the encoding was a guess, and one wrong letter would lose stored answers
        raise InputError("This scenario is cut off, or is not in UTF-8. Save it again, as UTF-8.")
    return codec.decode(text.strip())


def scenario_for(chat: Chat) -> Scenario:
    """A log opens as recorded. Any other chat gets a window for half its history and its longest reply."""
    model = chat.model or ESTIMATE
    if chat.log:
        return _as_recorded(chat, model)
    whole = Scenario(chat=chat, policy=Policy.preset("keep-all"), model=model).replay()
    sections = (whole.requests[-1] if whole.requests else whole.upcoming()).sections
    history = sections.history + sections.results
    bare = Scenario(chat=chat, window=1, model=model).replay()
    always_sent = max((request.input_tokens for request in bare.requests), default=0)
    longest_reply = max((request.reply_tokens or 0 for request in whole.requests), default=0)
    reserve = min(round_window(longest_reply), MAX_WINDOW // 2)
    wanted = min(sum(sections) - history + int(_HISTORY_SHARE * history) + reserve, _real_window(chat, model))
    window = min(round_window(max(wanted, always_sent + reserve, reserve + 10)), MAX_WINDOW)
    return Scenario(chat=chat, window=window, reserve=reserve, model=model)


def _as_recorded(chat: Chat, model: str) -> Scenario:
    """The real window, and for a what-if the policy that such an app would try first."""
    window = _real_window(chat, model)
    requests = Scenario(chat=chat, window=window, model=model, as_recorded=True).replay().requests
    peak = max((request.input_tokens for request in requests), default=0)
    window = window if peak <= window else min(round_window(peak), MAX_WINDOW)
    longest_reply = max((request.reply_tokens or 0 for request in requests), default=0)
    has_results = any(message.role == "tool" for message in chat.messages)
    return Scenario(
        chat=chat,
        policy=Policy.preset("clear-tools") if has_results else Policy(),
        window=window,
        reserve=min(round_window(longest_reply), window // 4),
        model=model,
        as_recorded=True,
    )


def setting(scenario: Scenario) -> str:
    """A sentence on how `scenario_for` set the desk."""
    if not scenario.as_recorded:
        return f"The window is set to {scenario.window:,} so that there is something to see."
    if has_known_window(scenario):
        return "It is shown as recorded."
    return f"It is shown as recorded, in a window of {scenario.window:,}, which is assumed."


def has_known_window(scenario: Scenario) -> bool:
    return window_source(scenario.chat, scenario.model, scenario.window) in ("log", "model")


def window_source(chat: Chat, model: str, window: int) -> Literal["log", "model", "family", ""]:
    """What says that a chat had a window of this size. Empty if nothing does."""
    if chat.log and window == chat.log.window:
        return "log"
    known = catalog.window_of(model)
    if not known or window != (known.input_limit or known.tokens):
        return ""
    return "family" if known.is_assumed else "model"


def with_delegated(chat: Chat, group: Group, table: Table) -> Chat:
    """The chat of a row of `table`, with the calls of delegated work that was logged in other files."""
    if not chat.log:
        return chat
    known = {call.usage for call in chat.log.other_calls}
    calls = tuple(
        replace(call, kind="delegated", task=call.task or log.id)
        for log in (table.logs[child.log] for child in group.children if child.log is not None)
        for call in log.calls
        if call.usage not in known
    )
    return replace(chat, log=replace(chat.log, other_calls=chat.log.other_calls + calls))


def _real_window(chat: Chat, name: str) -> int:
    if chat.log and chat.log.window:
        return chat.log.window
    known = catalog.window_of(name)
    return known.input_limit or known.tokens if known else _USUAL_WINDOW
