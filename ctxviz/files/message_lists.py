"""Read a list of messages in any dialect, and the tool definitions that go with it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ctxviz.chat import Json, Message
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.dialects import gemini, langchain, sharegpt, typed_parts
from ctxviz.files.json_values import as_text, decoded, first
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import role_of
from ctxviz.files.times import TIME_KEYS, seconds
from ctxviz.providers import tools as definitions
from ctxviz.providers.anthropic import wire as anthropic
from ctxviz.providers.openai import responses
from ctxviz.providers.openai.wire import from_openai
from ctxviz.providers.usage import usage_of

OPENAI, ANTHROPIC, RESPONSES = "OpenAI chat", "Anthropic", "OpenAI Responses"
ROLES = ("system", "developer", "user", "assistant", "tool", "function")
SAMPLE = 5  # items looked at to tell a list of messages


def as_item(value: Any) -> Any:
    """LangChain also takes a message as a pair: ["user", "Hello"]."""
    if isinstance(value, list) and len(value) == 2 and role_of(as_text(value[0])):
        return {"role": value[0], "content": value[1]}
    return value


def is_list(value: Any) -> bool:
    return isinstance(value, list) and any(is_message(as_item(item)) for item in value[:SAMPLE])


def read_list(given: list[Any], reading: Reading) -> tuple[str, list[Message]]:
    """The dialect's name, and the messages."""
    limits.check_chat_length(len(given))
    items = [item for item in map(as_item, given) if isinstance(item, dict)]
    reading.skip("list item", "with no speaker or no text", len(given) - len(items))
    if any(map(_is_responses_item, items)):
        return RESPONSES, responses.read_items(items)
    if not any(_dialect(item) for item in items):
        name = sharegpt.NAME if any("from" in item for item in items) else "JSON"
        return name, list(sharegpt.read_messages(items, reading))
    names: set[str] = set()
    messages: list[Message] = []
    for number, item in enumerate(items, 1):
        if not (name := _dialect(item)) and "role" not in item and "content" not in item:
            reading.skip("list item", "with no speaker or no text")
            continue
        names.add(name)
        try:
            messages += _dated(_read_item(item), item)
        except InputError as error:
            raise InputError(f"In message {number:,}: {error}") from None
    return next(iter(sorted(names - {"", OPENAI})), OPENAI), messages


def _read_item(item: Json) -> Iterable[Message]:
    dialect = _dialect(item)
    for module in (langchain, gemini, typed_parts):
        if dialect == module.NAME:
            return list(module.read_message(item))
    if item.get("role") not in ROLES and (role := role_of(as_text(item.get("role")))):
        item = item | {"role": role}
    return anthropic.read_message(item) if dialect == ANTHROPIC else [from_openai(item)]


def _dialect(item: Json) -> str:
    if "role" in item and isinstance(item.get("content"), str) and "type" not in item:
        return OPENAI
    for module in (langchain, gemini, typed_parts):
        if module.matches(item):
            return str(module.NAME)
    if "role" in item and any(key in item for key in ("content", "tool_calls", "function_call")):
        return ANTHROPIC if anthropic.has_tool_blocks(item) and not item.get("tool_calls") else OPENAI
    return ""


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    return bool(_dialect(item)) or _is_responses_item(item) or sharegpt.matches(item)


def _is_responses_item(item: Json) -> bool:
    kind = item.get("type")
    if "role" in item or not isinstance(kind, str):
        return False
    return kind in ("reasoning", "item_reference") or kind.endswith(("_call", "_output"))


def _dated(messages: Iterable[Message], item: Json) -> Iterable[Message]:
    """Apps often keep a time and a bill beside each message."""
    time = seconds(first(item, *TIME_KEYS))
    usage = usage_of(item["usage"], as_text(item.get("model"))) if "usage" in item else None
    if time is None and usage is None:
        return messages
    return (
        replace(m, time=time, usage=m.usage or (usage if m.role == "assistant" else None)) for m in messages
    )


def read_tools(value: Any, reading: Reading) -> tuple[Json, ...]:
    """A chat is still worth opening if its tool definitions are not."""
    try:
        return definitions.read_tools(decoded(value) or None)
    except InputError as error:
        reading.note(f"The tool definitions were left out. {error}")
        return ()
