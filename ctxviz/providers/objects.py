"""A caller's own message objects, such as the OpenAI SDK's and LangChain's. Neither library is imported."""

import sys
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from ctxviz.chat import Json, Message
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
        calls = message.get("tool_calls")
        if isinstance(calls, list) and not all(isinstance(call, dict) for call in calls):
            return message | {"tool_calls": list(map(_dumped, calls))}
        return message
    if isinstance(message, Message):
        return to_openai(message)
    if isinstance(message, Mapping):
        return dict(message)
    return _from_langchain(message) if _is_langchain(message) else _dumped(message)


def with_content(message: Any, content: str) -> Any:
    if isinstance(message, Mapping | Message):
        return {**as_openai(message), "content": content}
    changed = copy(message)
    changed.content = content
    return changed


def alike(new: Json, others: Sequence[Any]) -> Any:
    """A new message as LangChain's own, where the chat opens with one. Any other SDK takes a dict."""
    if others and _is_langchain(others[0]) and (module := sys.modules.get("langchain_core.messages")):
        return module.convert_to_messages([new])[0]
    return new


def _dumped(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value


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
