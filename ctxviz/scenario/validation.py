"""Check one saved document and apply it to its base. It loads pydantic, so call it by `codec.decode`."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ctxviz.chat import Chat, Json, Message, RecordEntry, StoredText, Usage, excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.policy import SETTINGS
from ctxviz.providers.models import Prices
from ctxviz.providers.tools import read_tools
from ctxviz.scenario import examples
from ctxviz.scenario.value import MARK, VERSION, Scenario
from ctxviz.watch import MAX_WATCHED, checked_detail

MAX_SECONDS = 10**10  # as a time, the year 2286
MAX_NUMBER = 10**12  # of tokens, pixels or dollars

_Run = tuple[int, int]


class _Version(BaseModel):
    ctxviz_scenario: int = Field(strict=True, ge=1)


class _Document(_Version):
    """A field that is left out keeps its base's value, so these defaults are never read."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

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


def read(text: str, base: Scenario | None = None) -> Scenario:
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
        return _applied(document, base or examples.base_of(document.example))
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


def _applied(document: _Document, base: Scenario) -> Scenario:
    given = {name: getattr(document, name) for name in document.model_fields_set - {MARK, "example"}}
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
    for stored in (*document.summaries.values(), *document.answers.values()):
        _check_usage(stored.usage)
        _check_range("A wait for the first token", [stored.first_token_seconds], MAX_SECONDS)
    return scenario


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
