import base64
import io

import pytest
from PIL import Image

from ctxviz.chat import Attachment, Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.providers.anthropic import wire as anthropic
from ctxviz.providers.openai import responses
from ctxviz.providers.openai.wire import from_openai, to_openai

CALL = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"x": 1}'}}


def encoded_image(kind="PNG", size=(640, 480)):
    file = io.BytesIO()
    Image.new("RGB", size).save(file, kind)
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize(
    "given",
    [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "Hi", "name": "ana"},
        {"role": "user", "content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]},
        {"role": "assistant", "content": None, "tool_calls": [CALL, CALL | {"id": "c2"}]},
        {"role": "assistant", "content": "Adding.", "tool_calls": [CALL]},
        {"role": "tool", "content": "", "tool_call_id": "c1"},
        {"role": "assistant", "content": None, "function_call": CALL["function"]},
        {"role": "function", "content": "2", "name": "add"},
    ],
)
def test_an_openai_message_comes_back_equal(given):
    assert to_openai(from_openai(given)) == given


def test_a_message_dumped_by_the_sdk_reads_like_a_plain_one():
    empty = dict.fromkeys(("refusal", "audio", "function_call", "tool_calls")) | {"annotations": []}
    assert from_openai({"role": "assistant", "content": "Hi", **empty}) == Message("assistant", "Hi")


def test_a_refusal_is_text_and_reasoning_is_not():
    read = from_openai({"role": "assistant", "content": None, "refusal": "No.", "reasoning_content": "Hm"})
    assert (read.text, read.reasoning) == ("No.", "Hm")
    assert to_openai(read) == {"role": "assistant", "content": "No."}


def test_lone_surrogates_are_replaced_everywhere():
    call = {"id": "\ud800", "function": {"name": "f\ud800", "arguments": {"a": "\ud800"}}}
    read = from_openai({"role": "assistant", "content": ["\ud800"], "name": "\ud800", "tool_calls": [call]})
    assert read == Message(
        "assistant", "\ufffd", "\ufffd", (ToolCall("\ufffd", "f\ufffd", '{"a":"\ufffd"}'),)
    )


@pytest.mark.parametrize(
    ("data", "text"), [({"type": "rain"}, '{"type":"rain"}'), ([1, 2], "[1,2]"), (7, "7")]
)
def test_a_result_logged_as_data_becomes_its_json(data, text):
    assert from_openai({"role": "tool", "tool_call_id": "c1", "content": data}).text == text


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_an_image_keeps_its_size_and_never_its_data(kind):
    data = encoded_image(kind)
    url = f"data:image/{kind};base64,{data}"
    blocks = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "input_image", "image_url": url},
        {"type": "image", "source": {"type": "base64", "data": data}},
    ]
    read = from_openai({"role": "user", "content": blocks})
    assert read == Message("user", attachments=(Attachment("image", 640, 480),) * 3)


@pytest.mark.parametrize(
    "url", ["https://example.com/a.png", "data:image/png;base64,AAAAA", "data:,é", None, 3]
)
def test_an_image_that_cannot_be_seen_has_no_size(url):
    block = {"type": "image_url", "image_url": {"url": url, "detail": "low"}}
    assert from_openai({"role": "user", "content": [block]}).attachments == (
        Attachment("image", detail="low"),
    )


def test_an_attachment_is_sent_as_a_placeholder():
    sent = to_openai(Message("user", "Look", attachments=(Attachment("image", 8, 6),)))
    assert [part["text"] for part in sent["content"]] == ["Look", "[image, 8 x 6: not included]"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("hello", "must be a JSON object"),
        ({"content": "Hi"}, "no role"),
        ({"role": "robot", "content": "Hi"}, "'robot'"),
        ({"role": ["user"], "content": "Hi"}, "Use system"),
        ({"role": "user", "text": "Hi"}, 'no "content"'),
        ({"role": "user", "content": 3}, "content is a number"),
        ({"role": "user", "content": [None]}, "content block"),
        ({"role": "assistant", "tool_calls": "add"}, "must be a list"),
        ({"role": "assistant", "tool_calls": [{"id": "c1"}]}, "no name"),
        ({"role": "user", "content": [{"type": "tool_result"}]}, "Anthropic"),
    ],
)
def test_a_malformed_message_is_refused_with_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        from_openai(given)


def test_anthropic_thinking_and_calls_stay_out_of_the_text():
    blocks = [
        {"type": "thinking", "thinking": "Hm", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "c2ln"},
        {"type": "text", "text": "Adding."},
        {"type": "tool_use", "id": "a", "name": "add", "input": {"x": 1}},
        {"type": "tool_use", "id": "b", "name": "now", "input": {}},
    ]
    calls = (ToolCall("a", "add", '{"x":1}'), ToolCall("b", "now", "{}"))
    assert anthropic.read_message({"role": "assistant", "content": blocks}) == [
        Message("assistant", "Adding.", calls=calls, reasoning="Hm")
    ]


def test_anthropic_results_come_before_what_the_user_typed():
    blocks = [
        {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "2"}]},
        {"type": "tool_result", "tool_use_id": "b"},
        {"type": "text", "text": "Thanks"},
    ]
    assert anthropic.read_message({"role": "user", "content": blocks}) == [
        Message("tool", "2", call_id="a"),
        Message("tool", "", call_id="b"),
        Message("user", "Thanks"),
    ]


def test_a_text_document_is_text_and_a_pdf_is_not():
    blocks = [
        {"type": "document", "source": {"type": "text", "data": "Open at 9."}},
        {"type": "document", "source": {"type": "base64", "data": "JVBERi0="}},
    ]
    assert anthropic.read_message({"role": "user", "content": blocks}) == [
        Message("user", "Open at 9.", attachments=(Attachment("document"),))
    ]


def test_responses_items_from_one_reply_form_one_message():
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": "Go"}]},
        {
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": "Hm"}],
            "encrypted_content": "gAAA",
        },
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "On it."}]},
        {"type": "function_call", "call_id": "a", "name": "add", "arguments": "{}"},
        {"type": "custom_tool_call", "call_id": "b", "name": "patch", "input": "+x"},
        {"type": "function_call_output", "call_id": "a", "output": "2"},
        {"type": "custom_tool_call_output", "call_id": "b", "output": {"content": "done"}},
        {"type": "reasoning", "summary": [], "encrypted_content": "gAAA"},
    ]
    calls = (ToolCall("a", "add", "{}"), ToolCall("b", "patch", "+x"))
    assert responses.read_items(items) == [
        Message("user", "Go"),
        Message("assistant", "On it.", calls=calls, reasoning="Hm"),
        Message("tool", "2", call_id="a"),
        Message("tool", "done", call_id="b"),
    ]


def test_two_replies_in_a_row_stay_apart():
    items = [{"role": "assistant", "content": text} for text in "ab"]
    assert [message.text for message in responses.read_items(items)] == ["a", "b"]
