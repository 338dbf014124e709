"""A scenario as versioned JSON. docs/contributing/storage.md describes the format.

A document lists only what differs from its base: the example that it names, or else an empty scenario.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from ctxviz.chat import Json, Log, Message, clean
from ctxviz.files.limits import MAX_BYTES
from ctxviz.policy import SETTINGS
from ctxviz.scenario import bodies
from ctxviz.scenario.examples import base_of
from ctxviz.scenario.value import MARK, VERSION, Scenario

_ALIGNED_MESSAGES = 300  # aligning is quadratic, and no example is this long


def encode(scenario: Scenario) -> str:
    """One short line, for a link or the browser: an example travels as its name and the changes to it."""
    named = {"example": scenario.example} if scenario.example else {}
    return _dump(named | _changes(base_of(scenario.example), scenario))


def encode_change(earlier: Scenario, later: Scenario) -> str:
    """One line that turns a scenario into a later one of the same example. It costs what changed."""
    return _dump(_changes(earlier, later))


def encode_whole(scenario: Scenario) -> str:
    """Everything spelled out, for a file that a person or another program may read."""
    policy = {name: getattr(scenario.policy, name) for name in SETTINGS}
    values = {"example": scenario.example, "policy": policy, **_values(scenario)}
    return _dump(values | {"messages": scenario.chat.messages}, indent=1) + "\n"


def decode(text: str, changes: Sequence[str] = (), *, log_characters: int = MAX_BYTES) -> Scenario:
    """The one way in, with any later lines from `encode_change`. Anything wrong raises InputError."""
    from ctxviz.scenario import validation  # pydantic is kept off the first paint

    scenario = validation.read(text, None, log_characters)
    for change in changes:
        scenario = validation.read(change, scenario, log_characters)
    return scenario


def _values(scenario: Scenario) -> Json:
    return {
        "title": scenario.chat.title,
        "window": scenario.window,
        "reserve": scenario.reserve,
        "model": scenario.model,
        "chat_model": scenario.chat.model,
        "prices": scenario.prices,
        "pause_seconds": scenario.pause_seconds,
        "pins": scenario.policy.pins,
        "typed": scenario.typed,
        "watched": scenario.watched,
        "record": scenario.record,
        "summaries": scenario.summaries,
        "answers": scenario.answers,
        "records": scenario.records,
        "places": scenario.places,
        "plan": scenario.plan,
        "as_recorded": scenario.as_recorded,
        "way_back": scenario.way_back,
        "too_large": scenario.too_large,
        "facts": scenario.chat.facts,
        "tools": scenario.chat.tools,
        "log": scenario.chat.log,
    }


def _changes(base: Scenario, scenario: Scenario) -> Json:
    before = _values(base)
    after = _values(scenario).items()
    changes = {name: value for name, value in after if value is not before[name] and value != before[name]}
    settings = {name: getattr(scenario.policy, name) for name in SETTINGS}
    if policy := {name: value for name, value in settings.items() if value != getattr(base.policy, name)}:
        changes["policy"] = policy
    if scenario.chat.messages != base.chat.messages:
        changes["messages"] = list(_runs_and_messages(base.chat.messages, scenario.chat.messages))
    return changes


def _runs_and_messages(old: Sequence[Message], new: Sequence[Message]) -> Iterator[Message | list[int]]:
    """The new messages, with `[start, stop]` in place of each run of the old ones."""
    if new[: len(old)] == old:
        runs = [(0, 0, len(old))]
    else:
        matcher = SequenceMatcher(None, old[:_ALIGNED_MESSAGES], new[:_ALIGNED_MESSAGES])
        runs = list(matcher.get_matching_blocks())
    done = 0
    for start, place, length in runs:
        if length:
            yield from new[done:place]
            yield [start, start + length]
            done = place + length
    yield from new[done:]


def _dump(values: Json, indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    document = {MARK: VERSION} | values
    return clean(
        json.dumps(document, ensure_ascii=False, indent=indent, separators=separators, default=_plain)
    )


def _plain(value: Any) -> Any:
    if not is_dataclass(value):
        return sorted(value)
    if isinstance(value, Log) and value.requests:
        items, packed = bodies.pack(each.body for each in value.requests)
        requests = [replace(each, body=body) for each, body in zip(value.requests, packed, strict=True)]
        return _plain(replace(value, requests=())) | {"requests": requests, "items": items}
    held = ((field, getattr(value, field.name)) for field in fields(value))
    return {field.name: each for field, each in held if field.default is MISSING or each != field.default}
