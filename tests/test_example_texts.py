"""The shipped texts have the sizes and the turning points that the lessons rely on."""

from dataclasses import replace

import pytest

import ctxviz
from ctxviz import Message, Policy, standin
from ctxviz.providers.teaching import EstimateCounter
from ctxviz.scenario.examples import example, small_talk
from ctxviz.text.words import terms

tokens = EstimateCounter().message


def replayed(name, policy=None, *, window=None, messages=None):
    scenario = example(name)
    return ctxviz.replay(
        replace(scenario.chat, messages=messages or scenario.chat.messages),
        policy or scenario.policy,
        window=window or scenario.window,
        reserve=scenario.reserve,
        record=scenario.record,
    )


def last_answer(replay):
    return standin.answer(replay.sent(replay.requests[-1]))


@pytest.mark.parametrize("name", ["name", "bakery", "lamp", "agent"])
def test_the_last_reply_is_the_stand_ins_own(name):
    assert example(name).chat.messages[-1] == Message("assistant", last_answer(replayed(name)).text)


@pytest.mark.parametrize("name", ["name", "bakery", "lamp", "agent"])
def test_the_user_says_each_watched_detail(name):
    said = " ".join(message.text for message in example(name).chat.messages if message.role == "user")
    assert example(name).watched
    assert all(detail in said for detail in example(name).watched)


def test_name_sizes_and_answers():
    messages = example("name").chat.messages
    assert [tokens(message) for message in messages[:-1]] == [11, 9, 6, 8, 6, 14, 6, 8]
    assert last_answer(replayed("name", "no-memory")).kind == "unknown"
    assert last_answer(replayed("name", window=30)).kind == "unknown"
    folded = Policy.preset("summary", max_messages=1)
    assert last_answer(replayed("name", folded)).text == "Your name is Mirela. I found that in the summary."
    for spelling in ("favourite", "favorite"):
        asked = (*messages[:-2], Message("user", f"What is my {spelling} drink?"))
        assert last_answer(replayed("name", folded, messages=asked)).text.startswith("You like mint tea.")


def test_bakery_sizes():
    chat = example("bakery").chat
    assert [tokens(message) for message in chat.messages[:-1]] == [300, *[25, 100] * 13, 25]
    assert tokens(Message("system", chat.facts)) == 1200


def test_only_turn_2_of_the_bakery_mentions_the_allergy():
    chat = example("bakery").chat
    texts = [message.text for message in chat.messages[:-1]]
    assert [position for position, text in enumerate(texts) if "allerg" in text or "walnut" in text] == [3]
    assert "allerg" not in chat.facts
    assert set(terms(texts[3])) & set(terms(texts[-1])) == {"cake"}


def test_the_bakery_offers_walnuts_once_the_allergy_is_trimmed():
    assert last_answer(replayed("bakery")).text.startswith("Our banana walnut loaf")


@pytest.mark.parametrize("cure", [Policy(pins={3}), "summary", "record", "retrieve", "hybrid"])
def test_each_cure_changes_the_bakerys_answer(cure):
    text = last_answer(replayed("bakery", cure)).text
    assert text.startswith("You are allergic to walnuts.")
    assert "lemon cloud cake" in text
    assert "banana" not in text


def test_a_question_on_gluten_free_bread_fetches_only_that_section():
    asked = (example("bakery").chat.messages[0], Message("user", "Do you have gluten-free bread?"))
    replay = replayed("bakery", Policy.preset("retrieve", search_facts=True), messages=asked)
    assert [hit.title for hit in replay.requests[-1].retrieval.hits] == ["Gluten-free bread"]
    assert "Tuesdays and Fridays" in last_answer(replay).text


def test_lamp_turns_3_to_12_share_no_word_with_turn_13():
    messages = example("lamp").chat.messages
    assert len(messages) == 1 + 2 * 13
    assert not set(terms(" ".join(message.text for message in messages[5:-2]))) & set(
        terms(messages[-2].text)
    )


@pytest.mark.parametrize("policy", ["no-memory", "last-turns"])
def test_lamp_must_ask_what_is_meant(policy):
    reply = last_answer(replayed("lamp", policy))
    assert reply.kind == "unknown"
    assert reply.text.endswith("?")


@pytest.mark.parametrize("new_chat", [False, True])
def test_lamp_answers_in_full_from_the_record(new_chat):
    messages = example("lamp").chat.messages
    reply = last_answer(replayed("lamp", "record", messages=(messages[0], messages[-2]) * new_chat))
    assert [reply.text.count(entry.value) for entry in example("lamp").record] == [1, 1, 1, 1]


def test_agent_forgets_its_rule_until_results_are_cleared():
    scenario = example("agent")
    assert sum(len(message.calls) for message in scenario.chat.messages) == 30
    assert not replayed("agent", "keep-all").requests[-1].fits
    assert last_answer(replayed("agent")).kind == "unknown"
    cleared = replayed("agent", "clear-tools")
    assert cleared.requests[-1].input_tokens < 0.4 * scenario.window
    assert sum(len(message.calls) for message in cleared.sent(cleared.requests[-1])) == 30
    assert "never deploy before 18:00 UTC" in last_answer(cleared).text


def test_small_talk_is_short_and_varied():
    messages = [message for turn in small_talk() for message in turn]
    assert len(set(messages)) == 80
    assert all(14 <= tokens(message) <= 25 for message in messages)
