"""OpenTelemetry spans and log records, from OTLP JSON or from an SDK's own dump, in one plain shape."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ctxviz.chat import Json
from ctxviz.files.times import TIME_KEYS, seconds
from ctxviz.files.values import as_dict, as_list, as_text, decoded, dicts, first

CONTAINERS = ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs")
_NESTS = (
    *CONTAINERS,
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
class Span:
    attributes: Json = field(default_factory=dict)  # with dotted keys
    events: list[tuple[str, Json]] = field(default_factory=list)
    time: float | None = None
    trace: str = ""


def read_spans(records: list[Json]) -> list[Span]:
    """In order of time. A log record becomes an event of the span that it names."""
    spans: dict[object, Span] = defaultdict(Span)
    for number, record in enumerate(leaves(records)):
        found, context = attributes(record), as_dict(record.get("context")) | record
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


def attributes(record: Json) -> Json:
    found = _given_attributes(record)
    return dotted(found or {key.removeprefix("attributes."): value for key, value in record.items()})


def dotted(nested: Json) -> Json:
    flat: Json = {}
    for key, value in nested.items():
        if isinstance(value, dict) and not key.endswith(_KEPT_WHOLE):
            flat |= {f"{key}.{inner}": item for inner, item in dotted(value).items()}
        else:
            flat[key] = value
    return flat


def indexed(flat: Json, prefix: str) -> list[Json]:
    """The list that is written as `prefix.0.key`, `prefix.1.key`, or whole under `prefix`."""
    items: dict[int, Json] = defaultdict(dict)
    for key, value in flat.items():
        if key.startswith(prefix + "."):
            index, _, rest = key[len(prefix) + 1 :].partition(".")
            if index.isdecimal() and len(index) < 9:
                items[int(index)][rest] = value
    return [items[index] for index in sorted(items)] or [
        dotted(item) for item in dicts(decoded(flat.get(prefix)))
    ]


def leaves(records: list[Json]) -> Iterator[Json]:
    for record in records:
        inner = first(record, *_NESTS)
        yield from leaves(dicts(inner)) if isinstance(inner, list) else [record]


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
