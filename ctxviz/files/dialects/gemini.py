"""Gemini's `contents`, in the REST API's camelCase or the Python SDK's snake_case."""

from collections.abc import Iterator
from typing import Any

from ctxviz.chat import Json, Message, Role, ToolCall
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_text, first, join
from ctxviz.files.speakers import role_of

NAME = "Gemini"


def matches(item: Json) -> bool:
    return "parts" in item and not any("type" in part for part in _parts(item))


def instruction(body: Json) -> str:
    value = first(body, "systemInstruction", "system_instruction")
    return join(
        *(
            as_text(part.get("text"))
            for part in _parts(value if isinstance(value, dict) else {"parts": value})
        )
    )


def read_message(item: Json) -> Iterator[Message]:
    """Function responses arrive under the user's role, and come out as tool results."""
    role: Role = role_of(as_text(item.get("role"))) or "user"
    texts, thoughts, calls, attachments = [], [], [], []
    for part in _parts(item):
        if result := as_dict(first(part, "functionResponse", "function_response")):
            text, name = as_json_text(result.get("response")), as_text(result.get("name"))
            yield Message("tool", text, name=name, call_id=as_id(result.get("id")))
        elif call := as_dict(first(part, "functionCall", "function_call")):
            arguments = as_json_text(call.get("args") or {})
            calls.append(ToolCall(as_id(call.get("id")), as_text(call.get("name")), arguments))
        elif data := as_dict(first(part, "inlineData", "inline_data", "fileData", "file_data")):
            attachments.append(attachment(as_text(first(data, "mimeType", "mime_type"))))
        elif code := as_dict(
            first(part, "executableCode", "executable_code", "codeExecutionResult", "code_execution_result")
        ):
            texts.append(as_text(first(code, "code", "output")))
        elif part.get("thought"):
            thoughts.append(as_text(part.get("text")))
        else:
            texts.append(as_text(part.get("text")))
    if any(texts) or thoughts or calls or attachments:
        yield Message(
            "assistant" if calls else role,
            "\n".join(filter(None, texts)),
            calls=tuple(calls),
            reasoning=join(*thoughts),
            attachments=tuple(attachments),
        )


def _parts(item: Json) -> list[Json]:
    parts: Any = item.get("parts")
    return [
        {"text": part} if isinstance(part, str) else as_dict(part)
        for part in (parts if isinstance(parts, list) else [parts])
    ]
