"""LangChain messages: from `messages_to_dict`, from `dumps`, or flat, as in a LangGraph state."""

from collections.abc import Iterator
from dataclasses import replace

from ctxviz.chat import Json, Message
from ctxviz.files.json_values import as_dict, as_list, as_text, dicts, first
from ctxviz.files.speakers import role_of
from ctxviz.providers.body import read_body
from ctxviz.providers.usage import usage_of

NAME = "LangChain"
_KINDS = ("human", "ai", "system", "tool", "function", "chat", "remove")
# Blocks that repeat what "tool_calls" holds.
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "tool_call_chunk", "invalid_tool_call")


def matches(item: Json) -> bool:
    return _kind(item) in _KINDS and "content" in _fields(item)


def model(item: Json) -> str:
    return as_text(first(as_dict(_fields(item).get("response_metadata")), "model_name", "model"))


def read_message(item: Json) -> Iterator[Message]:
    fields, kind = _fields(item), _kind(item)
    if kind == "remove":
        return
    extra, metadata = as_dict(fields.get("additional_kwargs")), as_dict(fields.get("response_metadata"))
    calls = [
        {"id": call.get("id"), "name": call.get("name"), "arguments": call.get("args")}
        if "args" in call
        else call
        for call in dicts(fields.get("tool_calls")) + dicts(fields.get("invalid_tool_calls"))
    ] or extra.get("tool_calls")
    content, thoughts = fields.get("content"), [as_text(extra.get("reasoning_content"))]
    if isinstance(content, list):
        for block in dicts(content):
            if block.get("type") == "reasoning":
                thoughts += [
                    as_text(block.get("reasoning")),
                    *(as_text(s.get("text")) for s in dicts(block.get("summary"))),
                ]
        repeated = ("reasoning", *_CALL_BLOCKS) if calls else ("reasoning",)
        content = [block for block in content if as_dict(block).get("type") not in repeated]
    as_openai = {
        "role": role_of(as_text(fields.get("role")) if kind == "chat" else kind) or "user",
        "content": content,
        "name": fields.get("name"),
        "tool_calls": calls,
        "function_call": extra.get("function_call"),
        "tool_call_id": fields.get("tool_call_id"),
    }
    bill = fields.get("usage_metadata") or first(metadata, "token_usage", "tokenUsage", "usage")
    usage = usage_of(bill, model(item))
    for message in read_body({"messages": [as_openai]}).messages:
        if message.role == "assistant":
            message = replace(
                message, usage=usage, reasoning="\n".join(filter(None, [message.reasoning, *thoughts]))
            )
        yield message


def _fields(item: Json) -> Json:
    return as_dict(first(item, "kwargs", "data")) or item


def _kind(item: Json) -> str:
    path = as_list(item.get("id"))
    name = path[-1] if path and "kwargs" in item else item.get("type")
    return as_text(name).removesuffix("Chunk").removesuffix("Message").lower()
