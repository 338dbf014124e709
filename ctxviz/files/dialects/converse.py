"""A body for Amazon Bedrock's Converse API, rewritten as Anthropic's so that its cache marks are kept."""

from typing import Any

from ctxviz.chat import Json
from ctxviz.files.json_values import as_dict, as_json_text, as_list, dicts

_OWN_KEYS = ("modelId", "toolConfig", "inferenceConfig", "system")


def matches(body: Json) -> bool:
    """Its blocks are named by their one key, and have no type."""
    if not any(key in body for key in _OWN_KEYS):
        return False
    blocks = [block for m in dicts(as_list(body.get("messages"))[:1]) for block in dicts(m.get("content"))]
    return bool(blocks) and all(len(block) == 1 and "type" not in block for block in blocks)


def as_anthropic(body: Json) -> Json:
    messages = [m | {"content": _blocks(m.get("content"))} for m in dicts(body["messages"])]
    tools = _blocks(as_dict(body.get("toolConfig")).get("tools"))
    return (
        body
        | {"system": _blocks(body.get("system")), "messages": messages}
        | ({"tools": tools} if tools else {})
    )


def _blocks(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    blocks: list[Json] = []
    for block in dicts(given):
        if "cachePoint" not in block:
            blocks.append(_block(block))
        elif blocks:
            blocks[-1] = blocks[-1] | {"cache_control": as_dict(block["cachePoint"]) | {"type": "ephemeral"}}
    return blocks


def _block(block: Json) -> Json:
    if len(block) != 1:
        return block
    [(kind, value)] = block.items()
    inner = as_dict(value)
    match kind:
        case "text" | "json":
            return {"type": "text", "text": as_json_text(value)}
        case "toolSpec":
            named = {key: inner.get(key) for key in ("name", "description")}
            return named | {"input_schema": as_dict(inner.get("inputSchema")).get("json") or {}}
        case "toolUse":
            return inner | {"type": "tool_use", "id": inner.get("toolUseId")}
        case "toolResult":
            content = _blocks(inner.get("content"))
            return {"type": "tool_result", "tool_use_id": inner.get("toolUseId"), "content": content}
        case "image":
            return {"type": "image", "source": {"data": as_dict(inner.get("source")).get("bytes")}}
        case "reasoningContent":
            return {"type": "thinking", "thinking": as_dict(inner.get("reasoningText")).get("text")}
    return {"type": kind}
