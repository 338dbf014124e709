"""Messages of OpenAI's chat API, in both directions."""

import re
from dataclasses import replace

from ctxviz.chat import Attachment, Json, Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.providers.anthropic.wire import has_tool_blocks
from ctxviz.providers.content import read_content, read_role
from ctxviz.providers.fields import as_arguments, as_id, as_list, as_object, as_text

_REFUSED_IN_NAMES = re.compile(r"[\s<|\\/>]")


def from_openai(message: Json) -> Message:
    role = read_role(as_object(message, "A message"))
    content = message.get("content")
    if len(message) == 2 and isinstance(content, str):  # by far the commonest case
        return read_content(role, content)
    calls = _read_calls(message)
    if "content" not in message and role != "assistant":
        raise InputError(f'A {role} message has no "content". Put its text under that key.')
    if has_tool_blocks(message):
        if not calls:
            raise InputError(
                "A message holds Anthropic's tool_use or tool_result blocks. "
                'Give calls as "tool_calls", and results as messages with the role "tool".'
            )
        # LangChain logs each call in both forms.
        content = [block for block in message["content"] if not has_tool_blocks({"content": [block]})]
    name = as_text(message.get("name"), "A message's name")
    call_id = as_id(message.get("tool_call_id"))
    read = read_content(role, message.get("refusal") or content, name, calls, call_id)
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    if isinstance(reasoning, str):
        read = replace(read, reasoning=as_text(reasoning, "Reasoning"))
    if message.get("audio"):
        read = replace(read, attachments=(*read.attachments, Attachment("audio")))
    return read


def _read_calls(message: Json) -> tuple[ToolCall, ...]:
    calls = as_list(message.get("tool_calls"), 'A message\'s "tool_calls"')
    if not calls and message.get("function_call"):
        calls = [{"function": message["function_call"]}]
    return tuple(_read_call(as_object(call, "A tool call")) for call in calls)


def _read_call(call: Json) -> ToolCall:
    function = as_object(call.get("function") or call.get("custom") or call, "A tool call's function")
    name = as_text(function.get("name"), "A tool call's name")
    if not name:
        raise InputError('A tool call has no name. Give it a "function" with "name" and "arguments".')
    return ToolCall(
        as_id(call.get("id")), name, as_arguments(function.get("arguments", function.get("input")))
    )


def to_openai(message: Message) -> Json:
    """A message ready to send. Reasoning is left out, and each attachment becomes a line that says so."""
    texts = list(message.parts) or ([message.text] if message.text else [])
    texts += map(_placeholder, message.attachments)
    sent: Json = {"role": message.role}
    if len(texts) > 1:
        sent["content"] = [{"type": "text", "text": text} for text in texts]
    else:
        sent["content"] = texts[0] if texts else None if message.calls else ""
    if message.name:
        sent["name"] = _REFUSED_IN_NAMES.sub("_", message.name)
    # Only the older function form allows a call or a result that has no id.
    if len(message.calls) == 1 and not message.calls[0].id:
        sent["function_call"] = _function(message.calls[0])
    elif message.calls:
        sent["tool_calls"] = [
            {"id": c.id, "type": "function", "function": _function(c)} for c in message.calls
        ]
    if message.role == "tool" and message.call_id:
        sent["tool_call_id"] = message.call_id
    elif message.role == "tool":
        sent |= {"role": "function", "name": sent.get("name", "tool"), "content": "\n".join(texts)}
    return sent


def _function(call: ToolCall) -> Json:
    return {"name": call.name, "arguments": call.arguments}


def _placeholder(attachment: Attachment) -> str:
    size = f", {attachment.width} x {attachment.height}" if attachment.width else ""
    return f"[{attachment.kind}{size}: not included]"
