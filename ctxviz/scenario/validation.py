"""Check one saved document and apply it to its base. It loads pydantic, so call it by `codec.decode`."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ctxviz.chat import (
    Call,
    Chat,
    Compaction,
    Json,
    Log,
    Logged,
    Message,
    RecordEntry,
    StoredText,
    Usage,
    excerpt,
)
from ctxviz.cost.what_if import Plan
from ctxviz.engine.request import MAX_WINDOW, check_window
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.policy import SETTINGS
from ctxviz.providers.models import Prices
from ctxviz.providers.tools import read_tools
from ctxviz.scenario import bodies, examples
from ctxviz.scenario.value import MARK, VERSION, Scenario, WayBack
from ctxviz.watch import MAX_WATCHED, checked_detail

MAX_SECONDS = 10**10  # as a time, the year 2286
MAX_NUMBER = 10**12  # of tokens, pixels or dollars
MAX_GROWTH = 2000  # of a log's bodies over their document; no file within the size limit repeats more

_STRICT = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
_Run = tuple[int, int]


class _Version(BaseModel):
    ctxviz_scenario: int = Field(strict=True, ge=1)


class _Logged(BaseModel):
    model_config = _STRICT

    body: bodies.Packed
    record: int = Field(ge=0, le=MAX_NUMBER)
    time: float | None = None
    usage: Usage | None = None
    end: int | None = None


class _Log(BaseModel):
    model_config = _STRICT

    app: str
    id: str = ""
    parent: str = ""
    other_calls: tuple[Call, ...] = ()
    requests: tuple[_Logged, ...] = ()
    compactions: tuple[Compaction, ...] = ()
    is_fork: bool = False
    window: int = 0
    unbilled: int = Field(0, ge=0)
    items: tuple[Any, ...] = ()


class _Document(_Version):
    """A field that is left out keeps its base's value, so these defaults are never read."""

    model_config = _STRICT

    example: str = ""
    title: str = ""
    facts: str = ""
    tools: tuple[Json, ...] = ()
    chat_model: str = ""
    messages: tuple[_Run | Message, ...] = ()
    policy: dict[str, Any] = {}
    pins: frozenset[int] = frozenset()
    window: int = 0
    reserve: int = 0
    model: str = Field("", min_length=1)
    prices: Prices = Prices()
    pause_seconds: float = Field(0, ge=0, le=MAX_SECONDS)
    record: tuple[RecordEntry, ...] = ()
    watched: tuple[str, ...] = Field((), max_length=MAX_WATCHED)
    summaries: dict[str, StoredText] = {}
    answers: dict[str, StoredText] = {}
    typed: frozenset[int] = frozenset()
    # Version 2 only adds fields, so a document of version 1 reads as it is.
    records: dict[str, StoredText] = {}
    places: dict[str, int] = {}
    plan: Plan = Plan()
    log: _Log | None = None
    as_recorded: bool = False
    way_back: WayBack | None = None
    too_large: bool = False


def read(text: str, base: Scenario | None, log_characters: int) -> Scenario:
    try:
        if (version := _Version.model_validate_json(text).ctxviz_scenario) > VERSION:
            raise InputError(
                f"This scenario was saved by a newer ctxviz, in version {excerpt(str(version), 10)} of the "
                f"format, and this one reads up to version {VERSION}. Upgrade ctxviz to open it."
            )
        document = _Document.model_validate_json(text)
    except ValidationError as error:
        raise _damaged(_describe(error)) from None
    if document.example not in ("", *examples.NAMES):
        raise InputError(
            f"This scenario builds on the example “{excerpt(document.example)}”, which this ctxviz does not "
            "have. Upgrade ctxviz to open it."
        )
    try:
        log = _log(document.log, min(log_characters, MAX_GROWTH * len(text))) if document.log else None
        return _applied(document, log, base or examples.base_of(document.example))
    except InputError as error:
        raise _damaged(excerpt(str(error), 240)) from None


def _damaged(cause: str) -> InputError:
    return InputError(f"This scenario is damaged. {cause} Save or share it again from the desk it came from.")


def _describe(error: ValidationError) -> str:
    faults = error.errors(include_url=False, include_input=False)
    # A message that is wrong also fails as a run, which says nothing.
    fault = next((each for each in faults if each["type"] != "tuple_type"), faults[0])
    if fault["type"] == "json_invalid":
        return f"It is cut off, or is not valid JSON: {fault.get('ctx', {}).get('error')}."
    place = ".".join(str(step) for step in fault["loc"] if step != "Message" and "[" not in str(step))
    return f"At “{excerpt(place or 'the top')}”: {fault['msg']}."


def _applied(document: _Document, log: Log | None, base: Scenario) -> Scenario:
    given = {name: getattr(document, name) for name in document.model_fields_set - {MARK, "example", "log"}}
    if unknown := given.pop("policy", {}).keys() - SETTINGS.keys():
        raise InputError(f"A policy has no setting named “{excerpt(min(unknown))}”.")
    policy = replace(base.policy, **document.policy, pins=given.pop("pins", base.policy.pins))
    items = given.pop("messages", None)
    chat = Chat(
        messages=base.chat.messages if items is None else _messages(items, base.chat.messages),
        facts=given.pop("facts", base.chat.facts),
        tools=given.pop("tools", base.chat.tools),
        title=given.pop("title", base.chat.title),
        model=given.pop("chat_model", base.chat.model),
        log=log if "log" in document.model_fields_set else base.chat.log,
    )
    scenario = replace(base, chat=chat, policy=policy, **given)

    limits.check_nesting(document.tools)
    read_tools(list(document.tools))
    for detail in document.watched:
        checked_detail(detail)
    last = len(chat.messages) - 1
    _check_range("A pin's position", policy.pins, last)
    _check_range("A typed message's position", scenario.typed, last)
    _check_range("A record entry's source", (entry.source for entry in scenario.record), last, low=-1)
    _check_range("A price", astuple(document.prices), MAX_NUMBER)
    for stored in (*document.summaries.values(), *document.answers.values(), *document.records.values()):
        _check_usage(stored.usage)
        _check_range("A wait for the first token", [stored.first_token_seconds], MAX_SECONDS)
    _check_range("A stored text's place", scenario.places.values(), last + 1)
    if chat.log:
        _check_range("A logged request's place", (each.end for each in chat.log.requests), last + 1)
    if scenario.way_back:
        _check_range("The length of the log", [scenario.way_back.messages], last + 1)
        check_window(scenario.way_back.window, 0)
    return scenario


def _log(stored: _Log, most_characters: int) -> Log:
    limits.check_nesting(stored.items)
    calls: tuple[Call | _Logged, ...] = (*stored.other_calls, *stored.requests)
    for call in calls:
        _check_range("A call's time", [call.time], MAX_SECONDS)
        _check_usage(call.usage)
    _check_range("A compaction's time", (each.time for each in stored.compactions), MAX_SECONDS)
    _check_range("The log's window", [stored.window], MAX_WINDOW)
    unpacked = bodies.unpack(stored.items, [each.body for each in stored.requests], most_characters)
    requests = (
        Logged(body, each.record, each.time, each.usage, each.end)
        for each, body in zip(stored.requests, unpacked, strict=True)
    )
    fields = {name: value for name, value in stored if name not in ("items", "requests")}
    return Log(**fields, requests=tuple(requests))


def _messages(items: Sequence[_Run | Message], old: Sequence[Message]) -> tuple[Message, ...]:
    messages: list[Message] = []
    used = 0  # runs only move forward, so a short document cannot multiply its base
    for item in items:
        if isinstance(item, Message):
            _check_message(item)
            messages.append(item)
        elif used <= item[0] < item[1] <= len(old):
            messages += old[item[0] : item[1]]
            used = item[1]
        else:
            raise InputError(f"The run of messages {list(item)} is out of order, or outside the chat.")
    limits.check_chat_length(len(messages))
    return tuple(messages)


def _check_message(message: Message) -> None:
    _check_range("A message's time", [message.time], MAX_SECONDS)
    _check_usage(message.usage)
    _check_range("A count of compactions survived", [message.survives], MAX_NUMBER)
    _check_range("A count of unlogged tokens", [message.unlogged_tokens], MAX_NUMBER)
    for attachment in message.attachments:
        _check_range("An image's size", [attachment.width, attachment.height], MAX_NUMBER)


def _check_usage(usage: Usage | None) -> None:
    if usage:
        counts = (each for each in astuple(usage) if isinstance(each, int))
        _check_range("A count of billed tokens", counts, MAX_NUMBER)


def _check_range(what: str, numbers: Iterable[float | None], high: int, low: int = 0) -> None:
    for number in numbers:
        if number is not None and not low <= number <= high:
            raise InputError(f"{what} is {excerpt(str(number), 24)}, outside {low} to {high:,}.")
