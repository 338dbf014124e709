"""Model calls in traces: OpenTelemetry's GenAI attributes and events, old and new, and OpenInference."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ctxviz.chat import Chat, Json, Message
from ctxviz.errors import InputError
from ctxviz.files import message_lists
from ctxviz.files.exchanges import Exchange, join_runs
from ctxviz.files.json_values import as_dict, as_json_text, as_list, as_text, decoded, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import TIME_KEYS, seconds
from ctxviz.providers.usage import span_usage

NAME = "OpenTelemetry spans"
_PREFIXES = ("gen_ai.", "llm.input_messages", "llm.output_messages", "openinference.")
_NOT_CALLS = (
    "invoke_agent",
    "invoke_workflow",
    "create_agent",
    "execute_tool",
    "execute_event_loop_cycle",
    "AGENT",
    "CHAIN",
    "TOOL",
)
_CONTAINERS = ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs")
_NESTS = (
    *_CONTAINERS,
    "batches",
    "scopeSpans",
    "scope_spans",
    "scopeLogs",
    "scope_logs",
    "instrumentationLibrarySpans",
    "spans",
    "logRecords",
    "log_records",
)
_KEPT_WHOLE = ("arguments", "json_schema", "content", "parameters")
_SCALARS = ("stringValue", "intValue", "doubleValue", "boolValue", "string_value", "int_value")


@dataclass
class _Span:
    attributes: Json = field(default_factory=dict)  # with dotted keys
    events: list[tuple[str, Json]] = field(default_factory=list)
    time: float | None = None
    trace: str = ""


def matches(record: Json) -> bool:
    return any(key in record for key in _CONTAINERS) or any(map(_is_about_a_model, _leaves([record])))


def _is_about_a_model(record: Json) -> bool:
    found = _attributes(record)
    events = [first(record | found, "event.name", "event_name", "eventName")]
    events += (event.get("name") for event in dicts(record.get("events")))
    return any(as_text(name).startswith(_PREFIXES) for name in (*found, *events))


def read(records: list[Json], reading: Reading) -> None:
    spans = _read_spans(records)
    found: list[tuple[_Span, Exchange]] = []
    for number, span in enumerate(spans, 1):
        with reading.attempt("span", number):
            exchange = _exchange(span, reading)
            if exchange.sent.messages or exchange.reply:
                found.append((span, exchange.with_body(number)))
    if not found and not reading.failures:
        raise InputError(
            "These OpenTelemetry spans hold no messages. Turn on the capture of message content in your "
            "instrumentation (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT), and export them again."
        )
    # An agent's span repeats what the model calls beneath it hold.
    called = {span.trace for span, _ in found if _is_call(span)}
    exchanges = [exchange for span, exchange in found if _is_call(span) or span.trace not in called]
    reading.skip("span", "with no model call", len(spans) - len(exchanges))
    for chat in join_runs(exchanges):
        reading.add(chat, NAME)


def _is_call(span: _Span) -> bool:
    return first(span.attributes, "gen_ai.operation.name", "openinference.span.kind") not in _NOT_CALLS


def _exchange(span: _Span, reading: Reading) -> Exchange:
    found = span.attributes
    asked = [
        _from_event(name, body)
        for name, body in span.events
        if name.startswith("gen_ai.") and name.endswith(".message")
    ]
    chosen = [_from_event(name, body) for name, body in span.events if name == "gen_ai.choice"]
    sent = _read(
        _items(found, "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "user") or asked,
        reading,
    )
    answers = (
        _items(found, "gen_ai.output.messages", "llm.output_messages", "gen_ai.completion", "assistant")
        or chosen
    )
    system = decoded(found.get("gen_ai.system_instructions"))
    if system and not (sent and sent[0].is_instruction):
        sent[:0] = _read(
            [{"role": "system", "parts": system if isinstance(system, list) else [system]}], reading
        )
    tools = first(found, "gen_ai.tool.definitions", "gen_ai.request.tools") or [
        decoded(tool.get("tool.json_schema")) or {key: decoded(value) for key, value in tool.items()}
        for tool in _indexed(found, "llm.tools") + _indexed(found, "llm.request.functions")
    ]
    model = as_text(first(found, "gen_ai.request.model", "gen_ai.response.model", "llm.model_name"))
    chat = Chat(tuple(sent), tools=message_lists.read_tools(tools, reading), model=model)
    return Exchange(chat, tuple(_read(answers, reading)), span.time, span_usage(found, model))


def _read(items: list[Json], reading: Reading) -> list[Message]:
    return message_lists.read_list(items, reading)[1] if items else []


def _items(found: Json, current: str, openinference: str, older: str, role: str) -> list[Json]:
    whole = decoded(first(found, current, older))
    if isinstance(whole, str):
        if whole.startswith("[{"):
            raise InputError("Its messages are cut off. Raise the limit on the length of span attributes.")
        return [{"role": role, "content": whole}]
    if isinstance(whole, dict):
        return dicts(whole.get("messages")) or [whole]
    return dicts(whole) or [
        _from_flat(item, role) for item in _indexed(found, openinference) or _indexed(found, older)
    ]


def _from_flat(given: Json, role: str) -> Json:
    """OpenInference and OpenLLMetry spell out each field of OpenAI's message as a dotted key."""
    flat = {key.removeprefix("message."): value for key, value in given.items()}
    calls = [
        {
            "id": first(call, "tool_call.id", "id"),
            "name": first(call, "tool_call.function.name", "function.name", "name"),
            "arguments": first(call, "tool_call.function.arguments", "function.arguments", "arguments"),
        }
        for call in _indexed(flat, "tool_calls")
    ]
    if name := first(flat, "function_call_name", "function_call.name"):
        calls.append(
            {
                "name": name,
                "arguments": first(flat, "function_call_arguments_json", "function_call.arguments"),
            }
        )
    blocks = [
        _block(part) for part in _indexed(flat, "contents") if part.get("message_content.type") != "tool_use"
    ]
    return {
        "role": "tool" if flat.get("tool_call_id") else flat.get("role") or role,
        "content": blocks or _content(flat.get("content")),
        "tool_calls": calls,
        "tool_call_id": flat.get("tool_call_id"),
    }


def _block(part: Json) -> Json:
    kind, text = part.get("message_content.type") or "text", part.get("message_content.text")
    return {"type": "thinking", "thinking": text} if kind == "reasoning" else {"type": kind, "text": text}


def _from_event(name: str, body: Json) -> Json:
    body = as_dict(decoded(body.get("gen_ai.event.content"))) or body
    inner = decoded(body.get("message"))
    body = inner if isinstance(inner, dict) else {"content": body.get("message")} | body
    role = "assistant" if name == "gen_ai.choice" else name.split(".")[1]
    calls = decoded(body.get("tool_calls"))
    return {
        "role": role,
        "content": _content(body.get("content")),
        "tool_calls": calls,
        "tool_call_id": body.get("id"),
    }


def _content(value: Any) -> Any:
    """Text, or the content blocks that were written into it as JSON."""
    blocks = dicts(decoded(value))
    if blocks and all(
        block.keys()
        & {"text", "toolUse", "toolResult", "image_url", "source", "tool_use_id", "input", "thinking"}
        for block in blocks
    ):
        return blocks
    return as_json_text(value)


def _read_spans(records: list[Json]) -> list[_Span]:
    """In order of time. A log record becomes an event of the span that it names."""
    spans: dict[object, _Span] = defaultdict(_Span)
    for number, record in enumerate(_leaves(records)):
        found, context = _attributes(record), as_dict(record.get("context")) | record
        event = as_text(first(record | found, "event.name", "event_name", "eventName"))
        span_id, trace = (
            as_text(first(context, "span_id", "spanId")),
            as_text(first(context, "trace_id", "traceId")),
        )
        span = spans[(trace, span_id) if span_id or event.endswith((".message", ".choice")) else number]
        span.trace = trace
        span.attributes |= found
        time = first(record, "startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", *TIME_KEYS)
        span.time = span.time or seconds(time)
        if event:
            span.events.append((event, as_dict(decoded(_value(record.get("body")))) or found))
        for each in dicts(first(record, "events", "span_events")) + dicts(decoded(found.get("events"))):
            fields = _given_attributes(each) or each
            span.events.append((as_text(first(each, "event.name", "event_name", "name")), fields))
            span.attributes |= {key: value for key, value in fields.items() if key.startswith("gen_ai.")}
    ordered = list(spans.values())
    return sorted(ordered, key=lambda span: span.time or 0) if all(s.time for s in ordered) else ordered


def _attributes(record: Json) -> Json:
    found = _given_attributes(record)
    return _dotted(found or {key.removeprefix("attributes."): value for key, value in record.items()})


def _dotted(nested: Json) -> Json:
    flat: Json = {}
    for key, value in nested.items():
        if isinstance(value, dict) and not key.endswith(_KEPT_WHOLE):
            flat |= {f"{key}.{inner}": item for inner, item in _dotted(value).items()}
        else:
            flat[key] = value
    return flat


def _indexed(flat: Json, prefix: str) -> list[Json]:
    """The list that is written as `prefix.0.key`, `prefix.1.key`, or whole under `prefix`."""
    items: dict[int, Json] = defaultdict(dict)
    for key, value in flat.items():
        if key.startswith(prefix + "."):
            index, _, rest = key[len(prefix) + 1 :].partition(".")
            if index.isdecimal() and len(index) < 9:
                items[int(index)][rest] = value
    return [items[index] for index in sorted(items)] or [
        _dotted(item) for item in dicts(decoded(flat.get(prefix)))
    ]


def _leaves(records: list[Json]) -> Iterator[Json]:
    for record in records:
        inner = first(record, *_NESTS)
        yield from _leaves(dicts(inner)) if isinstance(inner, list) else [record]


def _given_attributes(record: Json) -> Json:
    given = decoded(first(record, "attributes", "span_attributes", "tags"))
    return _pairs(given) if isinstance(given, list) else as_dict(given)


def _pairs(pairs: Any) -> Json:
    return {as_text(pair.get("key")): _value(pair.get("value")) for pair in dicts(pairs)}


def _value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    [(kind, inner)] = value.items()
    if kind == "arrayValue":
        return [_value(item) for item in as_list(as_dict(inner).get("values"))]
    if kind == "kvlistValue":
        return _pairs(as_dict(inner).get("values"))
    return inner if kind in _SCALARS else value
