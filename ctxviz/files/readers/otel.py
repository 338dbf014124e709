"""Model calls in traces: OpenTelemetry's GenAI attributes and events, old and new, and OpenInference."""

from typing import Any

from ctxviz.chat import Chat, Json, Message, Usage
from ctxviz.errors import InputError
from ctxviz.files import lists
from ctxviz.files.loaded import Reading
from ctxviz.files.readers.bodies import read_tools
from ctxviz.files.readers.spans import CONTAINERS, Span, attributes, indexed, leaves, read_spans
from ctxviz.files.runs import Exchange, join_runs
from ctxviz.files.values import as_dict, as_json_text, as_text, decoded, dicts, first, tokens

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


def matches(record: Json) -> bool:
    return any(key in record for key in CONTAINERS) or any(map(_is_about_a_model, leaves([record])))


def _is_about_a_model(record: Json) -> bool:
    found = attributes(record)
    events = [first(record | found, "event.name", "event_name", "eventName")]
    events += (event.get("name") for event in dicts(record.get("events")))
    return any(as_text(name).startswith(_PREFIXES) for name in (*found, *events))


def read(records: list[Json], reading: Reading) -> None:
    spans = read_spans(records)
    found: list[tuple[Span, Exchange]] = []
    for number, span in enumerate(spans, 1):
        with reading.attempt("span", number):
            exchange = _exchange(span, reading)
            if exchange.sent.messages or exchange.reply:
                found.append((span, exchange))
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


def _is_call(span: Span) -> bool:
    return first(span.attributes, "gen_ai.operation.name", "openinference.span.kind") not in _NOT_CALLS


def _exchange(span: Span, reading: Reading) -> Exchange:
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
        for tool in indexed(found, "llm.tools") + indexed(found, "llm.request.functions")
    ]
    model = as_text(first(found, "gen_ai.request.model", "gen_ai.response.model", "llm.model_name"))
    chat = Chat(tuple(sent), tools=read_tools(tools, reading), model=model)
    return Exchange(chat, tuple(_read(answers, reading)), span.time, _usage(found))


def _read(items: list[Json], reading: Reading) -> list[Message]:
    return lists.read_list(items, reading)[1] if items else []


def _items(found: Json, current: str, openinference: str, older: str, role: str) -> list[Json]:
    whole = decoded(first(found, current, older))
    if isinstance(whole, str):
        if whole.startswith("[{"):
            raise InputError("Its messages are cut off. Raise the limit on the length of span attributes.")
        return [{"role": role, "content": whole}]
    if isinstance(whole, dict):
        return dicts(whole.get("messages")) or [whole]
    return dicts(whole) or [
        _from_flat(item, role) for item in indexed(found, openinference) or indexed(found, older)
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
        for call in indexed(flat, "tool_calls")
    ]
    if name := first(flat, "function_call_name", "function_call.name"):
        calls.append(
            {
                "name": name,
                "arguments": first(flat, "function_call_arguments_json", "function_call.arguments"),
            }
        )
    blocks = [
        _block(part) for part in indexed(flat, "contents") if part.get("message_content.type") != "tool_use"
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


def _usage(found: Json) -> Usage | None:
    bill = {
        key.removeprefix("gen_ai.usage.").removeprefix("llm.token_count."): value
        for key, value in found.items()
    }
    total = tokens(bill, "input_tokens", "prompt_tokens", "prompt")
    reads = ("cache_read.input_tokens", "cache_read_input_tokens", "prompt_details.cache_read")
    read = tokens(bill, *reads)
    written = tokens(
        bill, "cache_creation.input_tokens", "cache_creation_input_tokens", "prompt_details.cache_write"
    )
    if total < read + written:  # copied from Anthropic, whose input leaves them out
        total += read + written
    output = tokens(bill, "output_tokens", "completion_tokens", "completion")
    reported = any(key in bill for key in reads)
    return Usage(total, output, read, written, cache_reported=reported) if total else None
