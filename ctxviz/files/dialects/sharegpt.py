"""ShareGPT's `from` and `value`, and any other list of a speaker with a text."""

from collections.abc import Iterator

from ctxviz.chat import Json, Message, ToolCall
from ctxviz.files import tables
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_text, decoded, dicts, first, join
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles, check_speakers, plain
from ctxviz.files.times import seconds

NAME = "ShareGPT"
_CALLERS = ("function call", "tool call")


def matches(item: Json) -> bool:
    return tables.find_columns(list(item)) is not None


def read_messages(items: list[Json], reading: Reading) -> Iterator[Message]:
    said = [entry for item in items for entry in _said(item, reading)]
    check_speakers([speaker for speaker, _, _ in said])
    roles = assign_roles((speaker for speaker, _, _ in said if plain(speaker) not in _CALLERS), reading)
    for speaker, text, time in said:
        if speaker not in roles:
            yield Message("assistant", calls=_calls(text), time=time)
        elif roles[speaker] == "assistant":
            text, tagged = _take(text, "tool_call")
            yield Message(
                "assistant", text, calls=tuple(call for each in tagged for call in _calls(each)), time=time
            )
        elif roles[speaker] == "tool":
            yield from (
                Message("tool", each, time=time) for each in _take(text, "tool_response")[1] or [text]
            )
        else:
            yield Message(roles[speaker], text, time=time)


def _said(item: Json, reading: Reading) -> Iterator[tuple[str, str, float | None]]:
    found, values = tables.find_columns(list(item)), list(item.values())
    if found is None:
        reading.skip("message", "with no speaker or no text")
        return
    time = None if found.time is None else seconds(values[found.time])
    if found.speaker is None:
        yield from ((role, _text(values[column]), time) for role, column in found.sides)
    else:
        speaker = values[found.speaker]
        yield as_id(first(as_dict(speaker), "role", "name") or speaker), _text(values[found.text]), time


def _text(value: object) -> str:
    blocks = [value] if isinstance(value, dict) else dicts(value)
    return join(*(as_text(block.get("text")) for block in blocks)) or as_json_text(value)


def _calls(text: str) -> tuple[ToolCall, ...]:
    value = decoded(text)
    calls = [value] if isinstance(value, dict) else dicts(value)
    return tuple(
        ToolCall(
            "", as_text(call.get("name")) or "tool", as_json_text(first(call, "arguments", "parameters"))
        )
        for call in calls or [{"arguments": text}]
    )


def _take(text: str, tag: str) -> tuple[str, list[str]]:
    """The text outside these tags, and each text inside. Hermes-style data writes calls this way."""
    outside, *rest = text.split(f"<{tag}>")
    pieces = [piece.partition(f"</{tag}>") for piece in rest]
    if not pieces or not all(closed for _, closed, _ in pieces):
        return text, []
    return "".join([outside, *(after for _, _, after in pieces)]).strip(), [
        inner.strip() for inner, _, _ in pieces
    ]
