"""`fit_request` on histories as apps really build them: SDK objects, hosted tools, marks and gateways."""

import json

import numpy as np
import pytest
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ParsedResponseFunctionToolCall, ResponseReasoningItem
from pydantic import BaseModel

from ctxviz import DoesNotFit, InputError, Policy, count, fit, fit_request

CLAUDE = "claude-sonnet-4-5"
MARK = {"cache_control": {"type": "ephemeral"}}
LONG = "a line of output " * 600
SHORTEN = Policy.preset("trim", shorten_results=True)
USE = {"type": "tool_use", "id": "c", "name": "f", "input": {"a": None}}
CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "figs"}}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"encrypted_content": LONG}]}


def user(content):
    return {"role": "user", "content": content}


def reply(content):
    return {"role": "assistant", "content": content}


def text(words):
    return {"type": "text", "text": words}


OLD = [user(LONG), reply(LONG), user("Go on.")]


class Block(BaseModel, extra="allow"):
    """As Anthropic's SDK gives a reply's content."""

    citations: None = None


def with_objects_and_as_json():
    answer = {"role": "tool", "tool_call_id": "c", "content": "42"}
    said = {"role": "assistant", "tool_calls": [CALL]}
    yield "gpt-4o", "messages", [ChatCompletionMessage(**said), answer], [said, answer]
    thought = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "sealed"}
    call = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
    answer = {"type": "function_call_output", "call_id": "c", "output": "42"}
    output = [ResponseReasoningItem(**thought), ParsedResponseFunctionToolCall(**call, parsed_arguments={})]
    yield "gpt-5", "input", [*output, answer], [thought, call, answer]
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "signed"}, USE]
    answer = user([{"type": "tool_result", "tool_use_id": "c", "content": "42"}])
    yield CLAUDE, "messages", [reply([Block(**each) for each in blocks]), answer], [reply(blocks), answer]


@pytest.mark.parametrize("window", [300, 100_000])
@pytest.mark.parametrize(("model", "key", "objects", "plain"), list(with_objects_and_as_json()))
def test_an_sdks_objects_in_a_body_are_fitted_as_the_json_that_it_sends(model, key, objects, plain, window):
    given, as_json = ({"model": model, key: [*OLD, *end]} for end in (objects, plain))
    sent = fit_request(given, "trim", window=window)
    assert sent == fit_request(as_json, "trim", window=window)
    assert sent[key][-len(plain) :] == plain
    assert count(given) == count(as_json)


def test_fit_takes_content_blocks_that_are_objects():
    chat = [user("Hi."), reply([Block(**text(LONG))]), user("Go on.")]
    assert fit(chat, "trim", window=100_000) == chat
    assert fit(chat, "trim", window=100) == chat[-1:]


@pytest.mark.parametrize(
    ("model", "key", "item"),
    [
        (CLAUDE, "messages", reply([SEARCH, {"type": "code_tool_result", "content": {"stdout": LONG}}])),
        (CLAUDE, "messages", reply([{"type": "web_fetch_tool_result", "source": text("") | {"data": LONG}}])),
        ("gpt-5", "input", {"type": "mcp_call", "id": "m", "name": "f", "output": LONG}),
        ("gpt-5", "input", {"type": "file_search_call", "id": "m", "results": [{"text": LONG}]}),
    ],
)
def test_what_a_hosted_tool_returned_takes_room(model, key, item):
    body = {"model": model, key: [user("Look it up."), item, user("Go on.")]}
    assert fit_request(body, "trim", window=300)[key] == [user("Go on.")]
    assert fit_request(body, "trim", window=9000) == body
    with pytest.raises(DoesNotFit):
        fit_request(body, "keep-all", window=300)


def test_a_generated_picture_is_not_counted_as_text():
    body = {"model": "gpt-5", "input": [user("Draw."), {"type": "image_generation_call", "result": LONG}]}
    assert fit_request(body, "keep-all", window=300) == body


@pytest.mark.parametrize("window", [60, 600])
def test_a_paused_search_stays_with_its_result(window):
    paused = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, text("word " * 90), SEARCH]
    messages = [*OLD, reply(paused), reply([FOUND, text("Figs.")]), user("Thanks.")]
    sent = fit_request({"model": CLAUDE, "messages": messages}, "trim", window=window)["messages"]
    whole = [user("Go on."), reply([*paused, FOUND, text("Figs.")])]
    assert sent == [*whole * (window == 600), user("Thanks.")]


def test_a_shortened_result_keeps_its_cache_mark():
    marked = [text(LONG) | MARK]
    result = user([{"type": "tool_result", "tool_use_id": "c", "content": marked}])
    chat = [user("Go."), reply(None) | {"tool_calls": [CALL]}]
    chat.append({"role": "tool", "tool_call_id": "c", "content": marked})
    for sent in (
        fit_request({"model": CLAUDE, "messages": [user("Go."), reply([USE]), result]}, SHORTEN, window=300),
        fit_request({"model": CLAUDE, "messages": chat}, SHORTEN, window=300),
        fit(chat, SHORTEN, window=300),
    ):
        assert "characters cut here" in json.dumps(sent)
        assert json.dumps(sent).count("cache_control") == 1


def test_joined_messages_keep_their_marks_and_signed_reasoning():
    signed = [{"reasoning_details": [{"data": each}]} for each in "xy"]
    chat = [{"role": "system", "content": "Be kind."} | MARK, user("A."), user("B.") | MARK]
    chat += [reply("C.") | signed[0], reply("D.") | signed[1], user("E.")]
    assert fit(chat, "trim", window=300, model=CLAUDE, facts="Figs.") == [
        {"role": "system", "content": "Be kind.\n\nFigs."} | MARK,
        user("A.\n\nB.") | MARK,
        reply("C.\n\nD.") | {"reasoning_details": [{"data": "x"}, {"data": "y"}]},
        user("E."),
    ]


@pytest.mark.parametrize(
    "sign",
    [
        {"messages": [user([text("Look."), {"type": "image_url", "image_url": {"url": "cat.png"}}])]},
        {"messages": [user("Hi.") | {"name": "ana"}]},
        {"messages": [user("Hi.")], "max_completion_tokens": 50},
    ],
)
def test_a_chat_body_for_claude_at_a_gateway_stays_a_chat_body(sign):
    sent = fit_request({"model": CLAUDE} | sign, Policy(timestamp="top"), window=9000)
    assert "system" not in sent
    assert [message["role"] for message in sent["messages"]] == ["system", "user"]


def test_a_responses_body_for_an_open_model_is_made_portable_even_if_it_fits():
    body = {"model": "qwen3.5", "input": [user("A."), user("B.")]}
    assert fit_request(body, "trim", window=300)["input"] == [user("A.\n\nB.")]


def test_a_counter_may_give_numpys_integers():
    assert fit(OLD, "trim", window=60, counter=lambda words: np.int64(len(words))) == OLD[-1:]


def test_a_summarizer_that_gives_a_message_is_not_told_to_retry():
    with pytest.raises(InputError, match=r"type dict\. It must return the summary's text"):
        fit(OLD, "summary", window=600, summarizer=lambda prompt, most: reply("Figs."))
