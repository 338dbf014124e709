import json

import pytest

from benchmarks import logs
from ctxviz.chat import Usage
from ctxviz.files import load
from ctxviz.providers.usage import usage_of
from ctxviz.scenario import saved
from tests.files.common import assistant, lines, said, user

CHAT = [user("q1"), assistant("a1"), user("q2"), assistant("a2"), user("q3")]
SAID = [(m["role"], m["content"]) for m in CHAT]


def body(messages):
    return {"model": "gpt-4o", "messages": messages}


@pytest.mark.parametrize("wrap", [lambda b: b, lambda b: {"request": b}, lambda b: {"request": {"body": b}}])
def test_cumulative_requests_are_one_chat(wrap):
    bodies = [body(CHAT[:length]) for length in (1, 3, 3, 5)]
    loaded = load(lines(*map(wrap, bodies)))
    assert (said(loaded), len(loaded.chats), loaded.chats[0].model) == (SAID, 1, "gpt-4o")
    assert (loaded.requests, loaded.request_times) == (tuple(bodies), (None,) * 4)


def test_unrelated_runs_stay_apart_even_when_interleaved():
    other = [user("q1"), assistant("b1"), user("r2")]
    loaded = load(lines(*map(body, [CHAT[:1], other[:1], CHAT[:3], other, CHAT, [user("alone")]])))
    assert [entry.messages for entry in loaded.listing] == [5, 3, 1]
    assert said(loaded) == SAID


def test_a_changing_prompt_and_a_trimmed_history_are_still_one_chat():
    sent = [CHAT[:1], CHAT[:3], CHAT[2:]]
    loaded = load(
        lines(*(body([{"role": "system", "content": f"It is {n}"}, *m]) for n, m in enumerate(sent)))
    )
    assert (said(loaded), len(loaded.chats)) == ([("system", "It is 2"), *SAID], 1)


def test_responses_give_each_reply_its_bill_and_time():
    def line(length, reply):
        usage = {
            "prompt_tokens": 10 * length,
            "completion_tokens": 2,
            "prompt_tokens_details": {"cached_tokens": length},
        }
        return {
            "ts": length,
            "request": body(CHAT[:length]),
            "response": {"choices": [{"message": assistant(reply)}], "usage": usage},
        }

    loaded = load(lines(line(1, "a1"), line(3, "a2")))
    assert said(loaded) == SAID[:4]
    assert [(m.time, m.usage) for m in loaded.chats[0].messages[1::2]] == [
        (1, Usage(10, 2, 1, model="gpt-4o")),
        (3, Usage(30, 2, 3, model="gpt-4o")),
    ]
    assert loaded.request_times == (1, 3)


def test_training_lines_are_not_a_log():
    loaded = load(lines({"messages": CHAT[:2]}, {"messages": CHAT[:4]}))
    assert (len(loaded.chats), loaded.requests) == (2, ())


def test_a_generated_log():
    loaded = load(logs.request_log(20))
    assert (len(loaded.requests), [entry.messages for entry in loaded.listing]) == (20, [40])
    assert loaded.request_times[1] - loaded.request_times[0] == 30


@pytest.mark.parametrize(
    "ask",
    [
        lambda found, question: [user(f"Context: {found}\n\nQuestion: {question}")],
        lambda found, question: [user(f"{question}\n\nUse these passages: {found}")],
        lambda found, question: [{"role": "system", "content": found}, user(question)],
        lambda found, question: [user(found), user(question)],
    ],
    ids=["before the question", "after it", "in a system message", "in a message of its own"],
)
def test_retrieved_text_that_is_swapped_each_turn_is_still_one_chat(ask):
    history, sent = [{"role": "system", "content": "Be brief."}], []
    for turn in range(4):
        question = f"When does shop {turn} open on Sundays?"
        sent.append(body([*history, *ask(f"Passage {turn}. " * 20, question)]))
        history += [user(question), assistant(f"At {turn}.")]
    loaded = load(lines(*sent))
    assert len(loaded.chats) == 1
    asked = [each for each in said(loaded) if "Passage" not in each[1]]
    assert asked[:7] == [(m["role"], m["content"]) for m in history[:7]]


@pytest.mark.parametrize(
    ("bill", "usage"),
    [
        (
            {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}},
            Usage(100, 0, 60, 30),
        ),
        (
            {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 90}},
            Usage(100, 0, 0, 90),
        ),
        (
            {"promptTokenCount": 100, "candidatesTokenCount": 5, "thoughtsTokenCount": 40},
            Usage(100, 45, cache_reported=False),
        ),
        (
            {"inputTokens": 10, "outputTokens": 5, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30},
            Usage(100, 5, 60, 30),
        ),
    ],
)
def test_usage_in_each_providers_words(bill, usage):
    assert usage_of(bill) == usage


def test_facts_beside_the_messages_are_kept():
    assert load(lines(body(CHAT) | {"facts": "We open at 9."})).chats[0].facts == "We open at 9."
    listed = load(lines(body(CHAT) | {"facts": ["We open at 9.", "We shut at 5."]}))
    assert listed.chats[0].facts == "We open at 9.\nWe shut at 5."


def test_a_converse_body_keeps_its_tools_calls_and_reply():
    spec = {"name": "look", "description": "Looks.", "inputSchema": {"json": {"type": "object"}}}
    result = {"toolResult": {"toolUseId": "1", "content": [{"json": {"rain": True}}]}}
    messages = [
        user([{"text": "Weather?"}]),
        assistant([{"toolUse": {"toolUseId": "1", "name": "look", "input": {}}}]),
        user([result, {"cachePoint": {"type": "default"}}]),
    ]
    request = {
        "modelId": "amazon.nova-pro-v1:0",
        "messages": messages,
        "toolConfig": {"tools": [{"toolSpec": spec}]},
    }
    response = {"output": {"message": assistant([{"text": "Rain."}])}, "usage": {"inputTokens": 50}}
    [chat] = load(lines({"request": request, "response": response})).chats
    assert [(m.role, m.attachments) for m in chat.messages] == [
        (r, ()) for r in ("user", "assistant", "tool", "assistant")
    ]
    assert (chat.model, chat.tools[0]["function"]["name"]) == ("amazon.nova-pro-v1:0", "look")
    assert (json.loads(chat.messages[2].text), chat.messages[3].usage.input_tokens) == ({"rain": True}, 50)


def answered(messages, reply, tokens):
    response = {"choices": [{"message": assistant(reply)}], "usage": {"prompt_tokens": tokens}}
    return {"request": body(messages), "response": response}


def bills(chat):
    return [m.usage.input_tokens for m in chat.messages if m.usage]


def test_a_retry_is_another_call_and_the_reply_that_was_kept_has_its_own_bill():
    loaded = load(
        lines(answered(CHAT[:1], "a1", 1), answered(CHAT[:1], "no", 2), answered(CHAT[:3], "a2", 3))
    )
    [chat] = loaded.chats
    assert bills(chat) == [1, 3]
    assert [(call.kind, call.usage.input_tokens) for call in chat.log.other_calls] == [("retried", 2)]
    assert {each.record: each.end for each in chat.log.requests} == {1: 1, 2: None, 3: 3}


def test_people_who_open_with_the_same_words_each_keep_their_bills():
    greetings = [answered([user("Hi")], "Hello", 1)] * 3
    asked = [answered([user("Hi"), assistant("Hello"), user(f"q{n}")], "a", n) for n in (2, 3, 4)]
    chats = load(lines(*greetings, *asked)).chats
    assert [(bills(chat), chat.log.other_calls) for chat in chats] == [([1, n], ()) for n in (2, 3, 4)]


def test_a_body_points_at_its_reply_once_empty_messages_are_gone():
    sent = [user(""), *CHAT]
    [chat] = load(lines(*(body(sent[:length]) for length in (2, 4, 6)))).chats
    assert [each.end for each in chat.log.requests] == [1, 3, 5]


LONG = [(user, assistant)[n % 2](f"Message {n} says enough to be told from any other.") for n in range(7)]
SUMMARY = user("Summary of the chat so far: they spoke.")


@pytest.mark.parametrize(
    ("head", "verdicts"),
    [
        ([], ["dropped"] * 4),
        (LONG[:1], ["kept", *["dropped"] * 3]),
        ([SUMMARY, assistant("Noted.")], ["summarized"] * 4),
    ],
)
def test_a_log_opens_as_recorded_whatever_its_app_left_out(head, verdicts):
    [chat] = load(lines(*map(body, [LONG[:1], LONG[:3], LONG[:5], head + LONG[4:]]))).chats
    scenario = saved.scenario_for(chat)
    replay = scenario.replay()
    assert (scenario.as_recorded, scenario.window) == (True, 128_000)
    assert [replay.verdict(replay.requests[-1], at) for at in range(7)] == [*verdicts, *["kept"] * 3]


def test_a_chat_goes_on_from_the_summary_that_it_asked_for():
    summary = "They spoke of many things. " * 5
    log = [answered(CHAT[:1], "a1", 1), answered([*CHAT[:2], user("Sum up")], summary, 2)]
    over = [user(f"Summary: {summary}"), user("q2")]
    log += [answered(over, "a2", 3), answered([*over, *CHAT[3:]], "a3", 4)]
    [chat] = load(lines(*log)).chats
    assert (bills(chat), [each.end for each in chat.log.requests]) == ([1, 2, 3, 4], [1, 3, 5, 7])


def test_a_log_with_roles_that_no_provider_takes_still_opens_as_recorded():
    sent = [{"role": "Human", "content": "q1"}, *CHAT[1:3]]
    [chat] = load(lines(body(sent[:1]), body(sent))).chats
    assert [request.end for request in saved.scenario_for(chat).replay().requests] == [1, 3]


def test_the_window_is_never_below_a_request_that_was_answered():
    [chat] = load(lines(answered(CHAT[:1], "a1", 150_000))).chats
    assert saved.scenario_for(chat).window >= 150_000
