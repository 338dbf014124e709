"""Messages made of typed parts, as OpenTelemetry's GenAI conventions define them."""

from collections.abc import Iterator

from ctxviz.chat import Json, Message, ToolCall
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_list, as_text, dicts, first, join
from ctxviz.files.speakers import role_of

NAME = "Typed-part"


def matches(item: Json) -> bool:
    """Also Amazon Bedrock's tool blocks, which its spans carry unchanged."""
    return ("role" in item and "parts" in item) or any(
        "toolUse" in block or "toolResult" in block for block in dicts(item.get("content"))
    )


def read_message(item: Json) -> Iterator[Message]:
    texts, thoughts, calls, attachments = [], [], [], []
    for given in as_list(first(item, "parts", "content")):
        part = _typed(given)
        kind, name = as_text(part.get("type")), as_text(part.get("name"))
        call_id = as_id(first(part, "id", "toolUseId"))
        if kind == "tool_call_response":
            yield Message(
                "tool", _result(first(part, "response", "result", "content")), name, call_id=call_id
            )
        elif kind == "tool_call":
            calls.append(ToolCall(call_id, name, as_json_text(first(part, "arguments", "input"))))
        elif kind in ("reasoning", "thinking"):
            thoughts.append(as_text(first(part, "content", "text")))
        elif kind == "text":
            texts.append(as_json_text(first(part, "content", "text")))
        elif kind in ("blob", "uri", "file", "binary") or kind.startswith(
            ("image", "audio", "video", "document")
        ):
            attachments.append(
                attachment(as_text(first(part, "modality", "mime_type", "media_type", "type")))
            )
    if any(texts) or thoughts or calls or attachments:
        yield Message(
            "assistant" if calls else role_of(as_text(item.get("role"))) or "user",
            "\n".join(texts),
            calls=tuple(calls),
            reasoning=join(*thoughts),
            attachments=tuple(attachments),
        )


def _typed(part: object) -> Json:
    if not isinstance(part, dict):
        return {"type": "text", "text": part}
    if "toolUse" in part:
        return as_dict(part["toolUse"]) | {"type": "tool_call"}
    if "toolResult" in part:
        return as_dict(part["toolResult"]) | {"type": "tool_call_response"}
    return {"type": next(iter(part), "")} | part


def _result(value: object) -> str:
    blocks = dicts(value)
    if blocks and all("text" in block for block in blocks):
        return "\n".join(as_text(block["text"]) for block in blocks)
    return as_json_text(value)
