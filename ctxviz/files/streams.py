"""Put a streamed response together, so that it reads like one that came whole.

It takes OpenAI's chat chunks, Responses and Anthropic events, and Gemini's chunks: as the text of
server-sent events, or as a list of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ctxviz.chat import Json
from ctxviz.files.json_values import as_dict, as_id, as_list, as_text, decoded, dicts, first

CUT_OFF = "stream_was_cut_off"  # set on a response whose stream ends before its last figures

_FIELD = re.compile(r"\s*+(?::[^\n]*+\n\s*+)*+(?:event|data|id|retry):")
_FIELD_LINE = re.compile(r"^(?:event|data):", re.MULTILINE)
_SAMPLE = 20_000  # characters
_LINE_END = re.compile(r"\r\n|\r|\n")
_ANTHROPIC = ("message_start", "content_block_start", "content_block_delta", "message_delta")
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_DELTAS = ("text", "thinking", "partial_json")


def is_event(event: Json) -> bool:
    kind = as_text(event.get("type"))
    return (
        kind in _ANTHROPIC
        or kind.startswith("response.")
        or {"candidates", "modelVersion"} <= event.keys()
        or event.get("object") == "chat.completion.chunk"
        or any("delta" in choice for choice in dicts(event.get("choices")))
    )


def is_stream(text: str) -> bool:
    return bool(_FIELD.match(text)) and "data:" in text[:1000]


def events_of(value: Any) -> list[Json]:
    """Empty if this is no stream."""
    if isinstance(value, list) and value and all(isinstance(piece, str) for piece in value):
        are_lines = all(_FIELD.match(piece) or as_dict(decoded(piece)) or not piece for piece in value[:-1])
        value = ("\n" if are_lines else "").join(value)  # or else pieces as the network cut them
    if isinstance(value, str):
        has_events = is_stream(value) or value.lstrip().startswith("{")
        value = list(map(decoded, _data(value))) if has_events else []
    events = [as_dict(decoded(event.get("data"))) or event for event in dicts(value)]
    is_known = any(is_event(e) or "candidates" in e or e.get("type") == "error" for e in events)
    return events if is_known else []


def without_preamble(text: str) -> str:
    """A terminal's copy of a stream may open with the command, or with the response's headers."""
    fields = [found.start() for found in _FIELD_LINE.finditer(text, 0, _SAMPLE)]
    lines = sum(map(bool, text[:_SAMPLE].splitlines()))
    return text[fields[0] :] if fields and (text.startswith("HTTP/") or 2 * len(fields) > lines) else text


def _data(text: str) -> Iterator[str]:
    """An event's data may run over several lines."""
    lines: list[str] = []
    for line in map(str.lstrip, _LINE_END.split(text)):
        if line.startswith(("data:", "{")):
            lines.append(line.removeprefix("data:"))
        if lines and (not line or (len(lines) == 1 and isinstance(decoded(lines[0]), dict))):
            yield "\n".join(lines)
            lines = []
    yield "\n".join(lines)


def each_response(events: list[Json]) -> Iterator[Json]:
    """For events of several responses, one after another."""
    start, last_id = 0, None
    for at, event in enumerate(events):
        chunk_id = event.get("id") if "choices" in event else event.get("responseId")
        if at and (
            event.get("type") in ("message_start", "response.created")
            or (chunk_id and last_id and chunk_id != last_id)
        ):
            yield whole(events[start:at])
            start = at
        last_id = chunk_id or last_id
    yield whole(events[start:])


def whole(events: list[Json]) -> Json:
    kinds = {as_text(event.get("type")) for event in events}
    if kinds.intersection(_ANTHROPIC):
        return _anthropic(events)
    if kinds <= {"error", "ping"}:
        return _latest(events)
    if any(kind.startswith("response.") for kind in kinds):
        return _responses(events)
    return _gemini(events) if any("candidates" in event for event in events) else _chat(events)


def _latest(records: list[Json]) -> Json:
    return {key: value for record in records for key, value in record.items() if value not in (None, "")}


def _of_kind(events: list[Json], *kinds: str) -> list[Json]:
    return [event for event in events if event.get("type") in kinds]


def _anthropic(events: list[Json]) -> Json:
    """A `message_delta` gives totals, not increases, and null for what it does not know."""
    message = _latest([as_dict(event.get("message")) for event in _of_kind(events, "message_start")])
    pieces: dict[tuple[str, str], list[str]] = defaultdict(list)
    blocks = {as_id(e.get("index")): as_dict(e.get("content_block")) for e in events if "content_block" in e}
    for event in _of_kind(events, "content_block_delta"):
        blocks.setdefault(index := as_id(event.get("index")), {"type": "text"})
        for key in _DELTAS:
            pieces[index, key].append(as_text(as_dict(event.get("delta")).get(key)))
    for (index, key), texts in pieces.items():
        if text := "".join(texts):
            given = {"input": as_dict(decoded(text))} if key == "partial_json" else {key: text}
            blocks[index] = blocks[index] | given
    endings = _of_kind(events, "message_delta")
    usage = _latest([as_dict(each.get("usage")) for each in (message, *endings)])
    return message | {
        "role": "assistant",
        "content": list(blocks.values()),
        "usage": usage,
        CUT_OFF: not endings,
    }


def _responses(events: list[Json]) -> Json:
    response = _latest([as_dict(event.get("response")) for event in events])
    output = as_list(response.get("output")) or [
        event.get("item") for event in _of_kind(events, "response.output_item.done")
    ]
    text = "".join(as_text(event.get("delta")) for event in _of_kind(events, "response.output_text.delta"))
    if text and not _of_kind(dicts(output), "message"):
        output = [*output, {"type": "message", "role": "assistant", "content": text}]
    return response | {"output": output, CUT_OFF: not _of_kind(events, *_ENDINGS)}


def _chat(events: list[Json]) -> Json:
    choices = (choice for event in events for choice in dicts(event.get("choices")))
    deltas = [as_dict(choice.get("delta")) for choice in choices if not choice.get("index")]
    calls: dict[tuple[str, str], list[Json]] = defaultdict(list)
    ids: dict[str, str] = {}  # some servers give every call the index 0, or none
    for call in (call for delta in deltas for call in dicts(delta.get("tool_calls"))):
        index = as_id(call.get("index"))
        ids[index] = as_text(call.get("id")) or ids.get(index, "")
        calls[index, ids[index]].append(as_dict(call.get("function")))
    message = {
        "role": "assistant",
        "content": "".join(as_text(first(delta, "content", "refusal")) for delta in deltas),
        "reasoning_content": "".join(as_text(first(d, "reasoning_content", "reasoning")) for d in deltas),
        "tool_calls": [
            {
                "id": call_id,
                "name": _latest(pieces).get("name"),
                "arguments": "".join(as_text(piece.get("arguments")) for piece in pieces),
            }
            for (_, call_id), pieces in calls.items()
        ],
    }
    return _latest(events) | {"choices": [{"message": message}]}


def _gemini(events: list[Json]) -> Json:
    parts: list[Json] = []
    for candidate in (each for event in events for each in dicts(event.get("candidates"))[:1]):
        for part in dicts(as_dict(candidate.get("content")).get("parts")):
            if parts and "text" in part and part.keys() == parts[-1].keys():
                part = part | {"text": as_text(parts.pop()["text"]) + as_text(part["text"])}
            parts.append(part)
    return _latest(events) | {"candidates": [{"content": {"role": "model", "parts": parts}}]}
