"""A caller's own message objects, such as the OpenAI SDK's and LangChain's. Neither library is imported."""

import sys
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from ctxviz.chat import Json, Message
from ctxviz.providers.fields import as_object
from ctxviz.providers.marks import text_with_mark
from ctxviz.providers.openai.wire import to_openai

_LANGCHAIN_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
}


def as_openai(message: Any) -> Any:
    """The message as a dict of OpenAI's chat API. What is not known here comes back as it is."""
    if isinstance(message, dict):
        for key in ("tool_calls", "content"):
            inner = message.get(key)
            if isinstance(inner, list | tuple) and any(hasattr(each, "model_dump") for each in inner):
                message = message | {key: list(map(_dumped, inner))}
        return message
    if isinstance(message, Message):
        return to_openai(message)
    if isinstance(message, Mapping):
        return as_openai(dict(message))
    return _from_langchain(message) if _is_langchain(message) else _dumped(message)


def as_json_body(body: Json) -> Json:
    """A request body with an SDK's replies, output items and content blocks as the JSON that it sends."""
    as_object(body, "The request")
    return body | {
        key: [item if _is_langchain(item) else as_openai(item) for item in body[key]]
        for key in ("messages", "input")
        if isinstance(body.get(key), list | tuple)
    }


def with_content(message: Any, content: str) -> Any:
    if isinstance(message, Mapping | Message):
        given = as_openai(message)
        return given | {"content": text_with_mark(given.get("content"), content)}
    changed = copy(message)
    changed.content = text_with_mark(message.content, content)
    return changed


def alike(new: Json, others: Sequence[Any]) -> Any:
    """A new message as LangChain's own, where the chat opens with one. Any other SDK takes a dict."""
    if others and _is_langchain(others[0]) and (module := sys.modules.get("langchain_core.messages")):
        return module.convert_to_messages([new])[0]
    return new


def _dumped(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        return value
    if not hasattr(value, "model_fields_set"):
        return value.model_dump(exclude_none=True)
    # The SDKs name there what their `parse` added, which the API refuses.
    added = getattr(value, "__api_exclude__", None)
    return value.model_dump(exclude_none=True, by_alias=True, exclude=added, warnings=False)


def _is_langchain(message: Any) -> bool:
    return hasattr(message, "additional_kwargs") and hasattr(message, "content")


def _from_langchain(message: Any) -> Json:
    kind = str(message.type).lower().removesuffix("messagechunk")
    read: Json = {
        "role": getattr(message, "role", None) or _LANGCHAIN_ROLES.get(kind, kind),
        "content": message.content,
    }
    calls = [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]
    if calls:
        read["tool_calls"] = [
            {
                "id": call.get("id"),
                "function": {"name": call.get("name") or "tool", "arguments": call.get("args")},
            }
            for call in calls
        ]
    for key in ("name", "tool_call_id"):
        if value := getattr(message, key, None):
            read[key] = value
    return read
