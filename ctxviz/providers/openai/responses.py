"""Items of OpenAI's Responses API."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from ctxviz.chat import Attachment, Json, Message, ToolCall, excerpt
from ctxviz.providers.content import read_content, read_role
from ctxviz.providers.fields import as_arguments, as_id, as_object, as_text, compact


def is_call(item: Json) -> bool:
    """A call that the app answers. A hosted tool's call, such as a web search, has no `call_id`."""
    kind = str(item.get("type"))
    return kind == "function_call" or (kind.endswith("_call") and bool(item.get("call_id")))


def is_result(item: Json) -> bool:
    return str(item.get("type")).endswith("_output")


def read_item(item: Json) -> Message:
    kind = as_text(as_object(item, "An input item").get("type"), "An input item's type") or "message"
    if kind == "message":
        return read_content(read_role(item), item.get("content"))
    if kind == "reasoning":
        thought = read_content("assistant", item.get("content") or item.get("summary"))
        return Message("assistant", reasoning=thought.text)
    if is_call(item):
        name = as_text(item.get("name"), "A tool call's name") or kind.removesuffix("_call")
        given = next((item[key] for key in ("arguments", "input", "action", "operation") if key in item), "")
        return Message("assistant", calls=(ToolCall(as_id(item.get("call_id")), name, as_arguments(given)),))
    if is_result(item):
        output = item.get("output")
        if isinstance(output, dict) and "type" not in output:  # Codex has wrapped it as {"content": ...}
            output = output.get("content", compact(output))
        return read_content("tool", output, call_id=as_id(item.get("call_id")))
    return Message("assistant", attachments=(Attachment(excerpt(kind)),))


def read_items(items: Iterable[Json]) -> list[Message]:
    """One message for each item, but one for all that the model wrote in one go."""
    messages: list[Message] = []
    for role, group in groupby(map(read_item, items), key=lambda message: message.role):
        run = list(group)
        messages += _as_one(run) if role == "assistant" else run
    return messages


def _as_one(run: list[Message]) -> list[Message]:
    """Join the model's reasoning and calls to its text. Each further text starts another message."""
    groups: list[list[Message]] = [[]]
    has_text = False
    for message in run:
        if message.text and has_text and not groups[-1][-1].calls:
            groups.append([])
        groups[-1].append(message)
        has_text = has_text or bool(message.text)
    replies = [group[0] if len(group) == 1 else joined(group) for group in groups]
    return [m for m in replies if m.text or m.calls or m.reasoning or m.attachments]


def joined(group: list[Message]) -> Message:
    texts = [part for m in group if m.text for part in m.parts or (m.text,)]
    return replace(
        group[0],
        text="\n".join(texts),
        parts=tuple(texts) if len(texts) > 1 else (),
        calls=tuple(call for m in group for call in m.calls),
        reasoning="\n".join(m.reasoning for m in group if m.reasoning),
        attachments=tuple(attachment for m in group for attachment in m.attachments),
    )
