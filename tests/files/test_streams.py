"""Responses in a log: streamed, cut off, refused, or kept by the provider."""

import json

import pytest

from ctxviz.chat import ToolCall
from ctxviz.cost.calls import table, table_of
from ctxviz.cost.folders import Bills, Source
from ctxviz.files import load
from tests.files.common import assistant, lines, load_text, said, user

ARGUMENTS = ['{"city":', '"Oslo"}']
ANTHROPIC = [
    {
        "type": "message_start",
        "message": {
            "id": "r1",
            "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1},
        },
    },
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "ping"},
    *({"type": "content_block_delta", "index": 0, "delta": {"text": text}} for text in ("One mo", "ment.")),
    {
        "type": "content_block_start",
        "index": 1,
        "content_block": {"type": "tool_use", "id": "c", "name": "sky"},
    },
    *({"type": "content_block_delta", "index": 1, "delta": {"partial_json": text}} for text in ARGUMENTS),
    {"type": "message_delta", "usage": {"output_tokens": 9, "input_tokens": None}},
]
DELTAS = [
    {"content": "One mo"},
    {"content": "ment."},
    {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "sky", "arguments": ARGUMENTS[0]}}]},
    {"tool_calls": [{"index": 0, "function": {"arguments": ARGUMENTS[1]}}]},
]
USAGE = {"prompt_tokens": 100, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 60}}
CHAT = [
    *({"id": "r1", "choices": [{"index": 0, "delta": delta}], "usage": None} for delta in DELTAS),
    {"id": "r1", "object": "chat.completion.chunk", "choices": [], "usage": USAGE},
]
ITEMS = [
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One moment."}]},
    {"type": "function_call", "call_id": "c", "name": "sky", "arguments": "".join(ARGUMENTS)},
]
RESPONSES = [
    {"type": "response.created", "response": {"id": "r1", "output": [], "usage": None}},
    *({"type": "response.output_item.done", "item": item} for item in ITEMS),
    {"type": "response.completed", "response": {"id": "r1", "output": [], "usage": USAGE}},
]
STREAMS = {"Anthropic": ANTHROPIC, "chat": CHAT, "Responses": RESPONSES}
REQUEST = {"model": "gpt-4o", "messages": [user("Rain?")]}


def sse(events, end="\n"):
    return "".join(f"event: x{end}data: {json.dumps(event)}{end}{end}" for event in events) + "data: [DONE]"


FORMS = {
    "text": sse,
    "text from Windows, with a comment": lambda events: ": alive\r\n\r\n" + sse(events, "\r\n"),
    "chunks": list,
    "lines": lambda events: [f"data: {json.dumps(event)}" for event in events],
    "network pieces": lambda events: [sse(events)[at : at + 50] for at in range(0, len(sse(events)), 50)],
    "named events": lambda events: [{"event": "x", "data": event} for event in events],
    "a line each": lambda events: lines(*events).decode(),
    "a body": lambda events: {"status_code": 200, "body": sse(events)},
}


def check_reply(reply):
    assert (reply.text, reply.calls) == ("One moment.", (ToolCall("c", "sky", '{"city":"Oslo"}'),))
    usage = reply.usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens, usage.call) == (100, 60, 9, "r1")
    assert not usage.output_is_floor


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("api", STREAMS)
def test_a_streamed_response_reads_like_a_whole_one(api, form):
    record = {"time": 5, "status": 200, "request": REQUEST, "response": FORMS[form](STREAMS[api])}
    check_reply(load(lines(record)).chats[0].messages[1])


@pytest.mark.parametrize("api", STREAMS)
def test_a_stream_with_no_request_is_a_reply_with_its_bill(api):
    for loaded in (load_text(sse(STREAMS[api])), load(lines(*STREAMS[api]))):
        check_reply(*loaded.chats[0].messages)
        assert "only what came back" in loaded.notices[0]


def test_a_stream_that_was_cut_off_has_only_a_floor_for_its_output():
    reply = load(lines({"request": REQUEST, "response": sse(ANTHROPIC[:4])[:-20]})).chats[0].messages[1]
    assert (reply.usage.input_tokens, reply.usage.output_is_floor) == (100, True)


def answer(text, tokens, **fields):
    return {"choices": [{"message": assistant(text)}], "usage": {"prompt_tokens": tokens}, **fields}


@pytest.mark.parametrize(
    "refusal",
    [
        {"status": 429, "response": "Too Many Requests"},
        {"response": {"status_code": 529, "body": {"type": "error"}}},
        {"response": {"error": {"message": "Overloaded"}}},
        {"error": "timeout"},
    ],
)
def test_a_refused_request_is_left_out(refusal):
    loaded = load(lines({"request": REQUEST} | refusal, {"request": REQUEST, "response": answer("No.", 7)}))
    assert said(loaded) == [("user", "Rain?"), ("assistant", "No.")]
    assert [each.record for each in loaded.chats[0].log.requests] == [2]
    assert loaded.notices == ("Skipped 1 request that failed, with nothing billed.",)


def test_requests_that_name_the_last_response_are_one_chat():
    def line(number):
        request = {
            "model": "gpt-4o",
            "input": f"q{number}",
            "previous_response_id": number and f"r{number - 1}",
        }
        return {"request": request, "response": answer(f"a{number}", 100 + number, id=f"r{number}")}

    [chat] = load(lines(*map(line, range(3)))).chats
    assert [m.text for m in chat.messages] == ["q0", "a0", "q1", "a1", "q2", "a2"]
    assert [m.usage.input_tokens for m in chat.messages[1::2]] == [100, 101, 102]


def as_text(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


@pytest.mark.parametrize("preamble", ["HTTP/2 200\n" + "x-limit: 5\n" * 30 + "\n", "$ curl -N localhost\n"])
def test_a_terminals_copy_of_a_stream_is_no_transcript(preamble):
    assert load_text(preamble + as_text(ANTHROPIC)).chats == load_text(as_text(ANTHROPIC)).chats


def test_geminis_chunks_are_read_alone_and_name_their_model():
    def chunk(name, text):
        reply = {"content": {"role": "model", "parts": [{"text": text}]}}
        bill = {"usageMetadata": {"promptTokenCount": 900}, "responseId": name}
        return {"candidates": [reply], "modelVersion": "gemini-2.5-flash"} | bill

    chats = load_text(json.dumps([chunk("a", "Hi"), chunk("a", " there"), chunk("b", "Bye")])).chats
    assert [(chat.model, chat.messages[0].text) for chat in chats] == [
        ("gemini-2.5-flash", "Hi there"),
        ("gemini-2.5-flash", "Bye"),
    ]


def answered(question, asked="gpt-4o", **response):
    request = {"model": asked, "messages": [user(question)]}
    return {"request": request, "response": {"choices": [{"message": assistant("Hi")}]} | response}


MILLION = {"prompt_tokens": 1_000_000, "completion_tokens": 0}


def test_a_stream_of_only_an_error_is_a_failed_request():
    failed = answered("Hello") | {
        "response": as_text([{"type": "error", "error": {"type": "overloaded_error"}}])
    }
    loaded = load(lines(failed, answered("Hello", usage=MILLION)))
    assert loaded.notices == ("Skipped 1 request that failed, with nothing billed.",)


def test_replies_without_usage_make_the_bill_a_floor():
    bills = Bills()
    bills.read(Source("log", lines(answered("One", usage=MILLION), answered("Two"), answered("Three"))))
    totals = table(bills.logs).totals
    assert (totals.price, totals.caveats()) == (
        "at least $2.50",
        ["The log lacks the usage of 2 more requests."],
    )


@pytest.mark.parametrize(
    ("asked", "served", "billed"),
    [
        ("prod-eu", "gpt-4o-2024-08-06", "gpt-4o-2024-08-06"),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", "gpt-4o-mini-2024-07-18"),
        ("gpt-4o-mini", "gpt-4o", "gpt-4o"),
        ("gpt-4o", "gpt-4o-2024-08-06", "gpt-4o"),
        ("gpt-4o", "/models/a.gguf", "gpt-4o"),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", None),
    ],
)
def test_a_call_is_billed_as_the_model_that_answered(asked, served, billed):
    (row,) = table_of(load(lines(answered("Hello", asked, model=served, usage=MILLION))).chats).rows
    assert row.tariff.model.name == (billed or asked)


def test_an_apps_own_log_lines_are_not_claude_codes():
    assert load(lines({"type": "user", "message": {"content": "login ok"}})).chats[0].log is None
