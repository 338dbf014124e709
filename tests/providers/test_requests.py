import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz import count
from ctxviz.chat import Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.providers import vocab
from ctxviz.providers.blocks import Memo
from ctxviz.providers.counting import itemize
from ctxviz.providers.marks import Mark
from ctxviz.providers.openai.wire import to_openai
from ctxviz.providers.table import counter_for

MODELS = ["estimate", "o200k_base", "cl100k_base", "gpt-4", "gpt-4o", "gpt-5", "gpt-5.6", "o3"]
MODELS += ["claude-3-haiku", "claude-sonnet-4-6", "claude-opus-5", "llama3"]
MARK = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
texts = st.text(max_size=40) | st.sampled_from(['{"a": [1, "é"]}', "Done.\n", "7"])
names = st.sampled_from(["add", "get_weather"])
tool_lists = st.lists(
    st.builds(
        lambda name, about: {
            "type": "function",
            "function": {"name": name, "description": about, "parameters": {"properties": {"x": {}}}},
        },
        names,
        texts,
    ),
    max_size=3,
)


@st.composite
def steps(draw):
    """A message, and the results of any calls that it makes."""
    role = draw(st.sampled_from(["system", "developer", "user", "assistant", "assistant"]))
    wanted = draw(st.lists(names, max_size=3)) if role == "assistant" else []
    calls = tuple(ToolCall(f"c{n}", name, draw(texts)) for n, name in enumerate(wanted))
    parts = tuple(draw(st.lists(texts, min_size=1, max_size=3)))
    name = draw(st.sampled_from(["", "ana"]))
    message = Message(role, "\n".join(parts), name, calls, parts=parts if len(parts) > 1 else ())
    return message, [Message("tool", draw(texts), call_id=call.id) for call in calls]


@pytest.mark.parametrize("model", MODELS)
@given(chat=st.lists(steps(), min_size=1, max_size=4), tools=tool_lists)
def test_a_counter_adds_up_to_the_count_of_the_whole_body(model, chat, tools):
    counter = counter_for(model)
    total = counter.request_tokens + counter.tools(tools, chat[0][0])
    total += sum(
        counter.message(message) + sum(counter.results(message, results)) for message, results in chat
    )
    sent = [to_openai(each) for message, results in chat for each in (message, *results)]
    assert count({"model": model, "messages": sent, "tools": tools}) == total
    assert counter.tools(tools, None) >= counter.tools(tools, chat[0][0])


KEYS = "role content type text name input output call_id tool_calls function arguments source image_url"
KEYS += " parameters properties items required anyOf enum $ref json_schema schema cache_control format"
WORDS = "user assistant tool text image document tool_use tool_result function function_call reasoning"
WORDS += " function_call_output json_schema array object thinking \ud800"
junk = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


def rich_request(model):
    schema = {
        "type": "object",
        "required": ["x"],
        "properties": {"x": {"type": "array", "items": {"enum": [1]}}},
    }
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    call = {"type": "tool_use", "id": "a", "name": "add", "input": {"x": 1}}
    return {
        "model": model,
        "system": [{"type": "text", "text": "Be brief.", **copy.deepcopy(MARK)}],
        "tools": [{"name": "add", "description": "Adds.", "input_schema": schema}],
        "tool_choice": {"type": "tool", "name": "add"},
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "A", "schema": {"type": "object"}},
        },
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Add"}, image]},
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, call]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "2"}]},
        ],
    }


@pytest.mark.parametrize("model", ["estimate", "gpt-4o", "claude-opus-5"])
@given(value=junk)
def test_junk_in_any_place_gives_a_count_or_a_message(model, value):
    request = rich_request(model)
    for holder, key in list(places(request)):
        kept, holder[key] = holder[key], value
        try:
            assert count(request) >= 0
        except InputError as error:
            assert str(error).endswith(".")
        holder[key] = kept


def test_blocks_come_in_the_order_that_a_cache_reads_them():
    found = itemize(rich_request("claude-opus-5") | {"cache_control": {"type": "ephemeral"}})
    assert [(block.where, block.kind, block.mark) for block in found.blocks] == [
        ("tools[0]", "tool", None),
        ("schema", "schema", None),
        ("system", "text", Mark("1h")),
        ("messages[0]", "text", None),
        ("messages[0]", "attachment", None),
        ("messages[1]", "reasoning", None),
        ("messages[1]", "calls", None),
        ("messages[2]", "result", Mark()),
    ]
    assert not any("AAAA" in block.text for block in found.blocks)


def contents(content):
    request = {"model": "claude-opus-5", "messages": [{"role": "user", "content": content}]}
    return [block.content for block in itemize(request).blocks]


def test_a_mark_or_a_later_block_does_not_change_a_blocks_content():
    assert contents("Hi") == contents([{"type": "text", "text": "Hi", **MARK}, "More"])[:1] != contents("Ho")


def test_images_are_told_apart_by_their_data():
    first, second = ({"type": "image", "source": {"data": data}} for data in ("AAAA", "BBBB"))
    assert contents([first]) == contents([first | MARK]) != contents([second])


def test_what_cannot_be_counted_is_named():
    request = {
        "model": "gpt-5",
        "previous_response_id": "resp_1",
        "tools": [{"type": "web_search"}],
        "input": [
            {"role": "user", "content": [{"type": "input_file", "file_data": "JVBERi0="}]},
            {"type": "reasoning", "summary": [], "encrypted_content": "gAAA"},
        ],
    }
    found = itemize(request)
    assert not found.exact
    assert found.uncounted == (
        "web_search in tools[0]",
        "what previous_response_id refers to",
        "file in input[0]",
        "reasoning in input[1]",
    )


@pytest.mark.parametrize(("detail", "exact"), [("low", True), ("high", False)])
def test_an_image_behind_an_address_is_an_estimate_unless_its_size_is_moot(detail, exact):
    image = {"type": "input_image", "image_url": "https://example.com/a.png", "detail": detail}
    assert itemize({"model": "gpt-4o", "input": [{"role": "user", "content": [image]}]}).exact == exact


def test_a_memo_tokenizes_each_message_of_a_log_once(monkeypatch):
    seen = []
    monkeypatch.setattr(vocab, "encode", lambda name, text: seen.append(text) or [0])
    messages = [{"role": "user", "content": f"Message {n}"} for n in range(30)]
    memo = Memo()
    for end in range(1, 31):
        itemize({"model": "gpt-4o", "messages": messages[max(0, end - 10) : end]}, memo)
    assert seen == [message["content"] for message in messages]


@pytest.mark.parametrize("limit", [10, 1_000_000])
def test_a_memo_changes_no_result(limit):
    memo = Memo(limit)
    for model in MODELS:
        request = rich_request(model)
        assert itemize(request, memo) == itemize(request)
        request["messages"][0]["content"][0]["text"] = "Edited in place"
        assert itemize(request, memo) == itemize(request)


def test_a_request_needs_a_model():
    with pytest.raises(InputError, match='Give a "model"'):
        count({"messages": []})


def test_a_deferred_tool_is_counted_only_once_a_search_finds_it():
    search = {"name": "search", "input_schema": {"type": "object"}}
    big = {"name": "big", "description": "Does much. " * 500, "input_schema": {"type": "object"}}
    found = {
        "type": "tool_result",
        "tool_use_id": "1",
        "content": [{"type": "tool_reference", "tool_name": "big"}],
    }
    messages = [
        {"role": "user", "content": "Do much."},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "search", "input": {}}]},
        {"role": "user", "content": [found]},
    ]

    def counted(length, *tools):
        return count({"model": "claude-sonnet-4-6", "messages": messages[:length], "tools": [search, *tools]})

    deferred = big | {"defer_loading": True}
    assert counted(1, deferred) == counted(1)
    assert counted(3, deferred) == pytest.approx(counted(3, big), abs=1)


def test_openai_defers_only_a_tools_parameters():
    bare = {"type": "function", "name": "big", "description": "Does much."}
    deferred = bare | {"parameters": {"properties": {f"p{n}": {} for n in range(99)}}, "defer_loading": True}
    plain, lazy = (itemize({"model": "gpt-5.4", "input": "Hi", "tools": [tool]}) for tool in (bare, deferred))
    assert (lazy.total, lazy.exact) == (plain.total, False)
