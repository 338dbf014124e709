"""The figures of the Name and Bakery examples, and of an even chat."""

from dataclasses import replace

import pytest

import ctxviz
from ctxviz import Message, Policy, standin
from ctxviz.desk import hints, sentences
from ctxviz.providers.table import counter_for
from ctxviz.scenario import edits
from ctxviz.scenario.examples import example
from tests.engine.chats import chat_of, even_chat

NAME, BAKERY = example("name"), example("bakery")


def last(scenario, policy, **changes):
    policy = Policy.preset(policy) if isinstance(policy, str) else policy
    replay = replace(scenario, policy=policy, **changes).replay()
    return replay, replay.requests[-1]


def answer(replay, request):
    return standin.answer(replay.sent(request)).text


def verdicts(replay, request):
    return [replay.verdict(request, position) for position in range(request.end)]


def test_name_message_sizes():
    replay, request = last(NAME, "keep-all")
    assert [replay.tokens(position) for position in range(8)] == [11, 9, 6, 8, 6, 14, 6, 8]
    assert request.input_tokens == 68


def test_bare_text_sizes():
    assert [counter_for("estimate").text(text) for text in ("Hello", "x" * 951, "x" * 951 * 40)] == [
        2,
        238,
        9510,
    ]


def test_name_is_answered_with_history_and_not_without():
    replay, request = last(NAME, "trim", window=200)
    assert set(verdicts(replay, request)) == {"kept"}
    assert "Mirela" in answer(replay, request)
    assert "Mirela" not in answer(*last(NAME, "no-memory", window=200))


def test_name_in_a_window_of_30():
    replay, request = last(NAME, "trim", window=30, reserve=0)
    assert [m.text for m in replay.sent(request)] == [
        "You are a friendly helper.",
        "Got it.",
        "What is my name?",
    ]
    assert request.input_tokens == 25
    assert "Mirela" not in answer(replay, request)
    why = "The answer was given at turn 1, but that message was dropped."
    assert hints.why_unknown(replay, request) == hints.Hint(why, is_loss=True, pins=(1,))
    assert last(NAME, "strict-trim", window=30, reserve=0)[1].input_tokens == 19


@pytest.mark.parametrize(("limit", "folded"), [(1, 5), (0, 6)])
def test_name_summary_with_a_limit_in_messages(limit, folded):
    replay, request = last(NAME, Policy.preset("summary", max_messages=limit), window=200, reserve=0)
    assert verdicts(replay, request) == ["kept", *["summarized"] * folded, *["kept"] * (limit + 1)]
    sent = replay.sent(request)
    assert [message.role for message in sent] == ["system", "system", *["assistant"] * limit, "user"]
    assert "Mirela" in standin.answer(sent).text
    assert "mint tea" in standin.answer([*sent[:-1], Message("user", "What is my favourite drink?")]).text


def test_name_second_request_shares_the_first():
    replay, _ = last(NAME, "keep-all")
    second = replay.requests[1]
    assert (len(replay.sent(second)), second.input_tokens) == (4, 34)
    assert replay.shared(second)[:2] == (2, 20)


def test_bakery_hits_the_wall_at_turn_13():
    replay, _ = last(BAKERY, "keep-all")
    assert [request.input_tokens for request in replay.requests[11:13]] == [2900, 3025]
    assert [request.fits for request in replay.requests] == [True] * 12 + [False] * 2
    assert sentences.headline(replay, replay.requests[12])[0].startswith("Turn 13: rejected")
    assert "will not fit" in sentences.headline(replay, replay.requests[11])[1]
    assert "will not fit" not in sentences.headline(replay, replay.requests[10])[1]


def test_bakery_loses_the_allergy_silently_at_turn_14():
    replay, request = last(BAKERY, "trim")
    assert [replay.left_at(replay.start_of(turn)).turn for turn in (1, 2)] == [13, 14]
    assert all(each.fits for each in replay.requests)
    assert answer(replay, request) == replay.reply(request).text
    assert "banana walnut loaf" in answer(replay, request)
    assert sentences.headline(replay, request, BAKERY.watched)[0] == (
        "Turn 14: the desk is full, so turn 2 was dropped, and “allergic to walnuts” is gone."
    )


def test_bakery_pin_mends_the_answer():
    pinned = edits.toggle_pin(BAKERY, 3).replay()
    request = pinned.requests[-1]
    assert pinned.verdict(request, 3) == "pinned"
    assert request.fits
    assert "allergic" in answer(pinned, request)


def test_bakery_shelved_facts_send_only_the_section_asked_for():
    asked = edits.append(BAKERY, Message("user", "Do you have gluten-free bread?"))
    _, request = last(asked, Policy.preset("retrieve", search_facts=True))
    sections = [hit.title for hit in request.retrieval.hits if hit.source < 0]
    assert request.sections.facts == 0
    assert any("luten-free" in title for title in sections)
    assert len(sections) < BAKERY.chat.facts.count("## ") / 2


def test_keeping_the_first_message_leaves_a_gap_in_the_middle():
    replay, request = last(BAKERY, Policy(keep_first=True))
    assert verdicts(replay, request)[:7] == [
        "kept",
        "kept",
        "dropped",
        "dropped",
        "dropped",
        "dropped",
        "kept",
    ]


def test_agent_clearing_frees_most_of_the_window_and_keeps_the_calls():
    agent = example("agent")
    _, whole = last(agent, "keep-all")
    replay, request = last(agent, "clear-tools")
    assert request.fits
    assert min(r.input_tokens for r in replay.requests if r.cleared) < agent.window / 2 < whole.input_tokens
    assert sum(len(m.calls) for m in replay.sent(request)) == sum(len(m.calls) for m in agent.chat.messages)


def test_a_reply_is_cut_short_at_the_windows_edge():
    replay = ctxviz.replay(chat_of(even_chat(1, 7800, 100, 300)), "keep-all", window=8000)
    request = replay.requests[0]
    assert replay.reply_room(request) == 100
    assert "cut short" in sentences.headline(replay, request)[0]
    assert len(sentences.cut_short(replay, request, replay.reply(request).text)) == 4 * 96


@pytest.mark.parametrize(
    ("policy", "total"),
    [
        ("keep-all", 624_000),
        ("strict-trim", 401_700),
        ("chunked-trim", 336_000),
        (Policy.preset("chunked-trim", low_mark=0.38), 321_600),
    ],
)
def test_tokens_sent_over_sixty_turns(policy, total):
    replay = ctxviz.replay(chat_of(even_chat(60, 1500, 50, 250)), policy, window=8000)
    assert sum(request.input_tokens for request in replay.requests) == total
