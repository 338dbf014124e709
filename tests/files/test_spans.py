import json

import pytest

from ctxviz.chat import Usage
from ctxviz.errors import InputError
from ctxviz.files import load
from tests.files.common import HELLO, lines, open_json, said


def parts(role, **part):
    return {"role": role, "parts": [part]}


BILL = {"gen_ai.request.model": "gpt-4o", "gen_ai.usage.input_tokens": 30, "gen_ai.usage.output_tokens": 2}
ASKED = [
    parts("user", type="text", content="Weather?"),
    parts("assistant", type="tool_call", id="c", name="weather", arguments={}),
    parts("tool", type="tool_call_response", id="c", response="wet"),
]
CURRENT = BILL | {
    "gen_ai.system_instructions": json.dumps([{"type": "text", "content": "Be brief."}]),
    "gen_ai.input.messages": json.dumps(ASKED),
    "gen_ai.output.messages": [parts("assistant", type="text", content="Rain.")],
}
INDEXED = BILL | {
    "gen_ai.prompt.0.role": "system",
    "gen_ai.prompt.0.content": "Be brief.",
    "gen_ai.prompt.1.content": "Weather?",
    "gen_ai.prompt.2.role": "assistant",
    "gen_ai.prompt.2.tool_calls.0.name": "weather",
    "gen_ai.prompt.10.role": "tool",
    "gen_ai.prompt.10.content": "wet",
    "gen_ai.completion.0.content": "Rain.",
}
OPENINFERENCE = {
    "llm.model_name": "gpt-4o",
    "llm.token_count.prompt": 30,
    "llm.token_count.completion": 2,
    "llm.input_messages.0.message.role": "system",
    "llm.input_messages.0.message.content": "Be brief.",
    "llm.input_messages.1.message.role": "user",
    "llm.input_messages.1.message.contents.0.message_content.type": "text",
    "llm.input_messages.1.message.contents.0.message_content.text": "Weather?",
    "llm.input_messages.2.message.role": "assistant",
    "llm.input_messages.2.message.tool_calls.0.tool_call.id": "c",
    "llm.input_messages.2.message.tool_calls.0.tool_call.function.name": "weather",
    "llm.input_messages.3.message.tool_call_id": "c",
    "llm.input_messages.3.message.content": "wet",
    "llm.output_messages": [{"message": {"role": "assistant", "content": "Rain."}}],
}
EVENTS = {
    "gen_ai.system.message": {"content": "Be brief."},
    "gen_ai.user.message": {"content": '[{"text": "Weather?"}]'},
    "gen_ai.assistant.message": {"tool_calls": [{"id": "c", "function": {"name": "weather"}}]},
    "gen_ai.tool.message": {"id": "c", "content": "wet"},
    "gen_ai.choice": {"index": 0, "message": {"content": "Rain."}},
}


def wrapped(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [wrapped(item) for item in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": wrapped(value)} for key, value in attributes.items()]


def otlp(attributes):
    return {
        "resourceSpans": [{"scopeSpans": [{"spans": [{"spanId": "1", "attributes": pairs(attributes)}]}]}]
    }


RECORDS = [{"spanId": "1", "eventName": name, "body": wrapped(body)} for name, body in EVENTS.items()]
TRACES = {
    "bare attributes": [CURRENT],
    "otlp": [otlp(CURRENT)],
    "indexed": [{"attributes": INDEXED}],
    "openinference": [otlp(OPENINFERENCE)],
    "span events": [
        {"attributes": BILL, "events": [{"name": n, "attributes": a} for n, a in EVENTS.items()]}
    ],
    "details event": [
        {"events": [{"name": "gen_ai.client.inference.operation.details", "attributes": CURRENT}]}
    ],
    "log records": [otlp(BILL), {"resourceLogs": [{"scopeLogs": [{"logRecords": RECORDS}]}]}],
    "wrapped": [{"data": [{"spans": [{"tags": [{"key": k, "value": v} for k, v in CURRENT.items()]}]}]}],
}


@pytest.mark.parametrize("name", TRACES)
def test_every_convention_gives_the_same_chat(name):
    loaded = load(lines(*TRACES[name]))
    assert said(loaded) == [
        ("system", "Be brief."),
        ("user", "Weather?"),
        ("assistant", ""),
        ("tool", "wet"),
        ("assistant", "Rain."),
    ]
    [chat] = loaded.chats
    assert (chat.model, chat.messages[2].calls[0].name, chat.messages[-1].usage) == (
        "gpt-4o",
        "weather",
        Usage(30, 2, cache_reported=False, model="gpt-4o"),
    )


def test_spans_are_ordered_joined_and_not_repeated_by_their_agent():
    first = {
        "gen_ai.input.messages": ASKED[:1],
        "gen_ai.output.messages": ASKED[1:2],
        "gen_ai.usage.input_tokens": 9,
    }
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.input.messages": HELLO}
    spans = [(CURRENT, 3), (first, 2), (agent, 1)]
    [chat] = open_json(
        [{"attributes": found, "start_time": (1735689600 + n) * 10**9} for found, n in spans]
    ).chats
    assert [(m.time % 10, m.usage.input_tokens) for m in chat.messages if m.role == "assistant"] == [
        (2, 9),
        (3, 30),
    ]


def test_spans_without_content_say_how_to_capture_it():
    with pytest.raises(InputError, match="CAPTURE_MESSAGE_CONTENT"):
        open_json(otlp(BILL))
