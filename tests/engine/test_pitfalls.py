"""Small inputs that have broken other tools, and the bad input that `fit` refuses."""

from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import convert_to_messages, trim_messages

import ctxviz
from ctxviz import Chat, Message, Policy
from ctxviz.chat import Usage
from ctxviz.desk import sentences
from ctxviz.engine.ledger import PLACEHOLDER
from ctxviz.policy import PRESETS
from ctxviz.providers.teaching import EstimateCounter
from ctxviz.ui.desk.charts import tray
from tests.engine import naive
from tests.engine.chats import call, chat_of, even_chat, result, say, sized, texts

S, U, A = say("system", "Be brief."), say("user", "Is it raining?"), say("assistant", "No, it is dry.")


def size(messages, **body):
    return ctxviz.count({"model": "estimate", "messages": messages, **body})


def test_a_call_and_its_results_stay_or_go_together():
    messages = [U, call("c"), result("c", "dry"), A, U]
    assert ctxviz.fit(messages, "trim", window=size(messages[-3:])) == [A, U]
    assert ctxviz.fit(messages, "trim", window=size(messages[-4:])) == messages[-4:]


@pytest.mark.parametrize(
    "middle",
    [
        [call("a"), say("user", "Hurry."), result("a", "dry")],
        [call("a"), call("b"), result("a", "dry"), result("b", "warm")],
        [call("a"), A, result("a", "dry")],
    ],
)
@pytest.mark.parametrize("policy", ["trim", "strict-trim", Policy(max_messages=2)])
def test_results_that_do_not_follow_their_call_at_once_still_go_with_it(middle, policy):
    messages = [U, *middle, A, U]
    for window in range(size([U]), size(messages) + 1):
        sent = ctxviz.fit(messages, policy, window=window)
        calls = {each["id"] for message in sent for each in message.get("tool_calls", ())}
        assert calls == {message["tool_call_id"] for message in sent if message["role"] == "tool"}


@pytest.mark.parametrize("preset", PRESETS)
def test_what_fits_comes_back_unchanged(preset):
    messages = [S, U | {"own_field": [1]}, call("c"), result("c", "dry")]
    given = deepcopy(messages)
    sent = ctxviz.fit(messages, preset, window=1000)
    assert sent == given
    sent[1]["own_field"].append(2)
    assert messages == given


def test_system_and_developer_messages_stay_and_are_counted():
    developer = say("developer", "Answer in French.")
    messages = [S, U, developer, A, U, A, U]
    assert ctxviz.fit(messages, Policy(max_turns=1), window=1000) == [S, developer, U, A, U]
    with pytest.raises(ctxviz.DoesNotFit, match="1 token too large"):
        ctxviz.fit(messages, "trim", window=size([S, developer, U]) - 1)


@pytest.mark.parametrize("policy", ["no-memory", Policy(max_turns=0), Policy(max_messages=0)])
def test_keeping_no_turns_sends_no_history(policy):
    assert ctxviz.fit([S, A, U, A, U], policy, window=1000) == [S, U]


def test_each_message_is_counted_once(monkeypatch):
    counted = []
    count = EstimateCounter.message
    monkeypatch.setattr(EstimateCounter, "message", lambda self, m: counted.append(m) or count(self, m))
    ctxviz.replay(chat_of(even_chat(500, 10, 204, 204)[1:]), "trim", window=5000)
    assert len(counted) == 1000


def test_tool_only_stretches_are_summarized():
    steps = [
        each
        for n in range(30)
        for each in (call(f"c{n}"), result(f"c{n}", f"Shelf {n} has {n}7 boxes. " * 20))
    ]
    replay = ctxviz.replay(chat_of([U, *steps]), "summary", window=1500)
    request = replay.requests[-1]
    assert request.fits
    assert replay.verdict(request, 0) == "kept"
    assert replay.verdict(request, 2) == "summarized"
    assert "boxes" in request.summary.text


def test_nothing_is_called_summarized_that_the_summarizer_did_not_see():
    messages = even_chat(45, 20, 200, 200)
    messages[3] = say("user", "My locker number is 4417.")
    replay = ctxviz.replay(chat_of(messages), "summary", window=12_000)
    request = replay.requests[-1]
    seen = "".join(m.text for each in replay.requests for m in replay.summary_prompt(each))
    summarized = [at for at in range(request.end) if replay.verdict(request, at) == "summarized"]
    assert 3 in summarized
    assert all(messages[at]["content"] in seen for at in summarized)
    assert "4417" in request.summary.text


def test_tool_definitions_are_counted_drawn_and_overflow():
    tools = [{"type": "function", "function": {"name": "look", "description": "d" * 2000}}]
    replay = ctxviz.replay(chat_of([U], tools=tuple(tools)), window=200)
    request = replay.requests[0]
    assert (request.input_tokens, request.fits) == (size([U], tools=tools), False)
    assert tray(replay, request).to_dict()["data"][0]["name"] == "Tools"
    with pytest.raises(ctxviz.DoesNotFit, match="tool definitions"):
        ctxviz.fit([U], "trim", window=200, tools=tools)


@pytest.mark.parametrize(
    ("text", "model", "warned"),
    [
        ("今天天气很好，我们去公园散步吧。" * 50, "estimate", True),
        ("4417 9021 3355 " * 30, "estimate", True),
        ("今天天气很好，我们去公园散步吧。" * 50, "o200k_base", False),
        ("The weather is fine, so let us walk in the park. " * 50, "estimate", False),
    ],
)
def test_an_estimate_far_from_a_real_count_gets_a_notice(text, model, warned):
    replay = ctxviz.replay(chat_of([say("user", text)]), window=5000, model=model)
    assert bool(sentences.estimate_warning(replay, replay.requests[0])) == warned


@pytest.mark.parametrize("model", ["o200k_base", "cl100k_base"])
def test_a_special_token_is_ordinary_text(model):
    replay = ctxviz.replay(chat_of([say("user", "<|endoftext|>"), say("user", "a")]), window=99, model=model)
    assert replay.tokens(0) > replay.tokens(1) + 3


def test_clearing_keeps_the_calls_and_the_three_newest_results():
    steps = [each for n in range(6) for each in (call(f"c{n}"), result(f"c{n}", sized(100, n)))]
    sent = ctxviz.fit([U, *steps], "clear-tools", window=size([U, *steps]) - 1)
    assert [m["content"] == PLACEHOLDER for m in sent if m["role"] == "tool"] == [True] * 3 + [False] * 3
    assert [m.get("tool_call_id") for m in sent] == [m.get("tool_call_id") for m in [U, *steps]]


@given(st.lists(texts, min_size=1, max_size=15), st.integers(60, 300), st.booleans())
def test_plain_trimming_agrees_with_langchain(said, window, strict):
    messages = [S, *(say(role, text) for text in said for role in ("user", "assistant")), U]
    theirs = trim_messages(
        convert_to_messages(messages),
        max_tokens=window,
        token_counter=lambda each: sum(naive.cost(message.content) for message in each),
        include_system=True,
        start_on="human" if strict else None,
    )
    ours = ctxviz.fit(messages, "strict-trim" if strict else "trim", window=window)
    assert [message["content"] for message in ours] == [message.content for message in theirs]


def test_what_a_log_was_billed_beyond_what_it_shows_is_a_section():
    question, reply = Message("user", "Hi"), Message("assistant", "Hello", usage=Usage(5000))
    chat = Chat((question, reply, question))
    replay = ctxviz.replay(chat, window=9000, model="gpt-4o")
    first, second = replay.requests
    assert first.input_tokens == 5000
    assert second.sections.hidden == first.sections.hidden == 5000 - replay.logged_tokens(first)
    assert ctxviz.replay(chat, window=9000).requests[0].sections.hidden == 0


@pytest.mark.parametrize(
    ("messages", "policy", "options", "said"),
    [
        ([U], "trim", {"window": 100, "reserve": 200}, "Lower the reserve"),
        ([say("system", "x" * 900), U], "trim", {"window": 100}, "shorten the system prompt"),
        ([say("user", "x" * 900), A, U], Policy(pins={0}), {"window": 100}, "unpin"),
        ([say("user", "x" * 900), A, U], "keep-all", {"window": 100}, "choose one that trims"),
        ([U], "trimm", {"window": 100}, "Choose from keep-all"),
        ([U], "trim", {"window": 0}, "whole number from 1"),
        ([U], "trim", {"window": 1.5}, "whole number from 1"),
        ("hello", "trim", {"window": 100}, "must be a list"),
        ([U, {"content": "no role"}], "trim", {"window": 100}, r"messages\[1\]"),
    ],
)
def test_bad_input_names_its_cause_and_remedy(messages, policy, options, said):
    with pytest.raises(ctxviz.InputError, match=said):
        ctxviz.fit(messages, policy, **options)


@pytest.mark.parametrize("field", [{"low_mark": 2}, {"max_turns": -1}, {"record": "yes"}, {"pins": {-1}}])
def test_a_policy_out_of_range_is_refused(field):
    with pytest.raises(ctxviz.InputError, match="must be"):
        Policy(**field)


@pytest.mark.parametrize(
    ("policy", "given", "said"),
    [
        ("trim", {"facts": None}, "`facts` must be text"),
        ("record", {"record": ["name", "Ana"]}, "`record` must be a dict"),
        ("trim", {"record": {"name": "Ana"}}, "sends no record"),
    ],
)
def test_facts_or_a_record_that_cannot_be_sent(policy, given, said):
    with pytest.raises(ctxviz.InputError, match=said):
        ctxviz.fit([U], policy, window=100, **given)
