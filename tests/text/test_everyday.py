"""Everyday statements reach the record, rules outlive chatter in a summary, and the stand-in reads both."""

from dataclasses import replace

import pytest

import ctxviz
from ctxviz import watch
from ctxviz.chat import Chat, Message
from ctxviz.engine import Replay, Setup
from ctxviz.memory import quoting, summary
from ctxviz.policy import PRESETS
from ctxviz.standin import answer, phrases
from tests.standin.pairs import mistake
from tests.text.test_corrections import record_of


@pytest.mark.parametrize(
    ("said", "question", "value"),
    [
        ("I drive a red Honda", "What do I drive?", "red Honda"),
        ("I was born in Lagos", "Where was I born?", "Lagos"),
        ("I have two cats, Luna and Milo", "How many cats do I have?", "Luna and Milo"),
        ("I play the violin", "What do I play?", "violin"),
        ("My sister lives in Paris", "Where does my sister live?", "Paris"),
        ("Remember the number 4711", "What is the number?", "4711"),
        ("i speak a bit of welsh", "What do I speak?", "welsh"),
        ("The meeting is on Tuesday", "When is the meeting?", "Tuesday"),
        ("I can't eat shellfish, it makes me ill", "What can't I eat?", "shellfish"),
    ],
)
def test_a_statement_reaches_the_record_and_is_answered_from_it(said, question, value):
    record = Message("system", f"Known about this user:\n- {record_of(said)}")
    assert value in answer([record, Message("user", question)]).text
    assert mistake(f"{said} | {question} => {value}") is None


@pytest.mark.parametrize(
    "said", ["i am livid", "im ecstatic", "I think so", "The bus took 20 minutes", "I have a question"]
)
def test_a_mood_or_a_remark_is_not_recorded(said):
    assert record_of(said) == ""


@pytest.mark.parametrize(
    "rule",
    [
        "prawns make me really sick",
        "The draft has to be ready by the end of the week.",
        "No puedo tomar nada con leche.",
        "Bitte ruf mich nie abends an.",
        "Je ne supporte pas les fruits de mer.",
        "Nunca envie nada para o meu trabalho.",
        "Il modulo va consegnato entro fine mese.",
        "Мне нельзя сладкое.",
        "そばは食べられません。",
    ],
)
def test_a_rule_outlives_chatter_with_numbers(rule):
    chatter = [f"Driver{n} took {n + 20} minutes to reach Depot{n}." for n in range(30)]
    chat = [{"role": "user", "content": text} for text in (rule, *chatter)]
    assert rule in ctxviz.fit(chat, "summary", window=90, reserve=0, model="estimate")[0]["content"]


def test_what_was_fetched_by_meaning_is_used_or_said_to_need_a_model():
    def reply(fetched, question):
        return answer([Message("system", f"Found by search:\nUser: {fetched}"), Message("user", question)])

    assert (
        "allergic to walnuts" in reply("I am allergic to walnuts.", "Which dessert would you suggest?").text
    )
    assert reply("The roof leaks.", "What needs repair?").text == phrases.NEEDS_A_MODEL


@pytest.mark.parametrize(
    ("later", "sent", "unsure"),
    [
        ("I can't eat walnuts because I am allergic.", True, False),
        ("I can't eat walnuts.", False, True),
        ("My son is allergic to walnuts.", False, False),
        ("I am allergic to lemons and love walnuts.", False, False),
    ],
)
def test_a_watched_detail_is_judged_in_other_words(later, sent, unsure):
    chat = Chat(tuple(Message("user", text) for text in ("I am allergic to walnuts.", later)))
    replay = Replay.of(chat, Setup(policy=PRESETS["no-memory"].policy, window=200))
    status = watch.check(replay, replay.upcoming(), "allergic to walnuts")
    assert (status.sent, status.unsure) == (sent, unsure)


def test_a_large_summary_is_ranked_in_step_with_the_chat(monkeypatch):
    ranked = []
    monkeypatch.setattr(summary, "Ranking", lambda lines: ranked.append(len(lines)) or quoting.Ranking(lines))
    said = [
        Message(role, f"Crate {n} went to Depot{n}, " + "far " * 40)
        for n in range(200)
        for role in ("user", "assistant")
    ]
    policy = replace(PRESETS["summary"].policy, summary_cap=10**5, max_turns=1)
    replay = Replay.of(Chat(tuple(said)), Setup(policy=policy, window=10**6))
    assert "Crate 190 " in replay.requests[-1].summary.text
    assert sum(ranked) < 15 * len(said)
