"""The shipped examples. Links name them, so a released example's text never changes."""

import json
from functools import cache
from importlib.resources import files

from ctxviz.chat import Chat, Message, RecordEntry
from ctxviz.errors import InputError
from ctxviz.policy import Policy
from ctxviz.providers.openai.wire import from_openai
from ctxviz.scenario.value import Scenario

NAMES = ("bakery", "name", "lamp", "agent", "lost-rule", "party", "empty")
DEFAULT = "bakery"

_DATA = files("ctxviz") / "data"
_LOG, _LOG_TITLE = "lost-rule", "Agent log: a lost rule (made up)"


def title(name: str) -> str:
    """It reads no log, so a list of the examples is quick."""
    return _LOG_TITLE if name == _LOG else example(name).chat.title


@cache
def example(name: str) -> Scenario:
    if name not in NAMES:
        raise InputError(f"There is no example named {name!r}. Choose from {', '.join(NAMES)}.")
    if name == _LOG:
        return _example_log()
    data = json.loads((_DATA / "examples" / f"{name}.json").read_text("utf-8"))
    return Scenario(
        chat=Chat(
            messages=tuple(map(from_openai, data["messages"])),
            facts=data.get("facts", ""),
            tools=tuple(data.get("tools", ())),
            title=data["title"],
        ),
        policy=Policy.preset(data["policy"]),
        window=data["window"],
        reserve=data["reserve"],
        record=tuple(RecordEntry(key, value) for key, value in data.get("record", {}).items()),
        watched=tuple(data.get("watched", ())),
        example=name,
    )


def _example_log() -> Scenario:
    from ctxviz.files import load

    chat = load((_DATA / "examples" / f"{_LOG}.jsonl").read_bytes()).chats[0]
    return Scenario(
        chat=chat,
        policy=Policy.preset("clear-tools"),
        window=200_000,
        reserve=1000,
        model=chat.model,
        watched=("Never edit an existing file in migrations/",),
        example=_LOG,
        as_recorded=True,
    )


@cache
def small_talk() -> tuple[tuple[Message, Message], ...]:
    turns = json.loads((_DATA / "small_talk.json").read_text("utf-8"))
    return tuple((Message("user", said), Message("assistant", reply)) for said, reply in turns)


def base_of(name: str) -> Scenario:
    """What a saved document lists its changes to: the example that it names, or an empty scenario."""
    return example(name) if name else Scenario()
