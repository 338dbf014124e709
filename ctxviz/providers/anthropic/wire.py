"""Messages of Anthropic's API."""

from ctxviz.chat import Json, Message, ToolCall
from ctxviz.providers.content import read_content, read_role
from ctxviz.providers.fields import as_arguments, as_id, as_object, as_text


def has_tool_blocks(message: Json) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any(
        isinstance(block, dict) and block.get("type") in ("tool_use", "tool_result") for block in content
    )


def read_message(message: Json) -> list[Message]:
    """Each tool result as a message of its own, then the rest, if there is any, as one more."""
    role = read_role(as_object(message, "A message"))
    if not has_tool_blocks(message):
        return [read_content(role, message.get("content"))]
    results, calls, rest = [], [], []
    for block in message["content"]:
        kind = block.get("type") if isinstance(block, dict) else None
        if kind == "tool_result":
            results.append(
                read_content("tool", block.get("content"), call_id=as_id(block.get("tool_use_id")))
            )
        elif kind == "tool_use":
            name = as_text(block.get("name"), "A tool call's name")
            calls.append(ToolCall(as_id(block.get("id")), name, as_arguments(block.get("input", {}))))
        else:
            rest.append(block)
    return [*results, read_content(role, rest, calls=tuple(calls))] if rest or calls else results
