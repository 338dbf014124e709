"""Whatever really solves a task passes, and whatever only looks like it fails with its reason."""

from dataclasses import replace

import pytest

from ctxviz import watch
from ctxviz.chat import RecordEntry, StoredText
from ctxviz.desk import turns
from ctxviz.engine import digest
from ctxviz.policy import PRESETS
from ctxviz.providers.models import Prices
from ctxviz.scenario import edits
from tests.lessons.common import LESSONS, attempt, changed, task_desk

ALLERGY = "I am allergic to walnuts."
THREE_DETAILS = "User: I am allergic to walnuts. I am driving over. My pickup day is Saturday."


@pytest.mark.parametrize(
    ("number", "changes"),
    [
        (1, {"policy": "record"}),
        (1, {"tune": {"keep_first": True}}),
        (1, {"say": ["My name is Mirela. What is my name?"]}),
        (1, {"system": "The user's name is Mirela."}),
        (1, {"say": ["Please tell me my name. " * 7, "My name is Mirela. What is my name?"]}),
        (2, {"policy": "strict-trim"}),
        (2, {"tune": {"max_turns": 11}}),
        (3, {"policy": "summary"}),
        (3, {"policy": "retrieve"}),
        (3, {"policy": "record"}),
        (3, {"policy": "hybrid", "window": 2400}),
        (3, {"pins": [2], "watched": [], "say": ["Which cake would you suggest?"]}),
        (4, {"pins": [2, 7, 8]}),
        (4, {"policy": "summary", "pins": [8]}),
        (4, {"policy": "retrieve", "pins": [7, 8]}),
        (4, {"policy": "summary", "summary": THREE_DETAILS}),
        (4, {"policy": "summary", "summary": "Walnut allergy. Drives over. Picks up on Saturday."}),
        (5, {"tune": {"max_turns": 7}}),
        (5, {"policy": "strict-trim", "window": 1500, "reserve": 100}),
        (6, {"tune": {"timestamp": "end", "low_mark": 0.7}}),
        (7, {"tune": {"max_turns": 2}, "pins": [2]}),
        (7, {"tune": {"max_turns": 2}, "system": "The customer has a walnut allergy."}),
        (7, {"tune": {"max_turns": 2}, "say": ["No walnuts please, I'm allergic. Which cake?"]}),
        (7, {"policy": "chunked-trim", "window": 2000, "pins": [2]}),
        (7, {"tune": {"max_turns": 3}, "system": f"{ALLERGY} " + "Help the customer. " * 20}),
        (7, {"tune": {"max_turns": 2}, "say": [f"{ALLERGY} Which cake would you suggest?"]}),
    ],
)
def test_other_solutions_pass(number, changes):
    result = attempt(number, **changes)
    assert result.solved, result.text


@pytest.mark.parametrize(
    ("number", "changes", "reason"),
    [
        (1, {"policy": "keep-all"}, "eats into the reply's reserve"),
        (1, {"policy": "trim", "reserve": 0}, "needs its reserve of 30"),
        (1, {"say": ["My name is Mirela."]}, "the answer is “Got it.”"),
        (1, {"say": ["My name is Mirela.", "What is my name?"]}, "“Mirela” is not in the request"),
        (2, {"policy": "trim"}, "Turn 13's reply is cut short"),
        (2, {"policy": "last-turns"}, "only 10 earlier turns"),
        (2, {"facts": ""}, "leave them as they were"),
        (3, {"tune": {"keep_first": True}}, "dropped at turn"),
        (3, {"policy": "keep-all"}, "Turn 13 is rejected"),
        (3, {"watched": []}, "“allergic to walnuts” is not in the request"),
        (3, {"say": [ALLERGY]}, "Turns that you add do not count"),
        (3, {"ask": f"{ALLERGY} Which cake?"}, "The chat itself was changed"),
        (3, {"system": ALLERGY}, "leave them as they were"),
        (3, {"policy": "summary", "summary": ALLERGY}, "does not count here"),
        (4, {"pins": [2, 8]}, "“pickup day is Saturday” is not in the request"),
        (4, {"pins": list(range(1, 14))}, "cut short"),
        (5, {"policy": "last-turns"}, "still sends 77,000"),
        (5, {"policy": "no-memory"}, "only 0 earlier turns"),
        (5, {"policy": "no-memory", "pins": [35, 36, 37, 38, 39]}, "only 0 earlier turns"),
        (6, {"tune": {"low_mark": 0.5}}, "no longer told the time"),
        (6, {"tune": {"timestamp": "end"}}, "still costs"),
        (6, {"tune": {"timestamp": "top", "low_mark": 0.5}}, "0% cache hits"),
        (6, {"tune": {"timestamp": "end", "low_mark": 0.1}}, "It needs 8"),
        (7, {"tune": {"max_turns": 2}, "system": "She has no walnut allergy."}, "is not in the request"),
        (7, {"tune": {"max_turns": 2}, "system": "Help. " * 900 + "Walnut allergy."}, "still in the middle"),
        (8, {"pins": [2]}, "not because the search found it"),
        (8, {"policy": "summary"}, "The summary left it out"),
        (4, {"policy": "summary", "summary": f"{ALLERGY} Saturday pickup, by car."}, "goes by words"),
        (7, {"reminder": True}, "the budget is 2,000"),
        (7, {"tune": {"max_turns": 2}}, "is not in the request"),
        (7, {"policy": "no-memory", "reminder": True}, "needs the last 2 turns"),
    ],
)
def test_near_misses_fail_with_their_reason(number, changes, reason):
    result = attempt(number, **changes)
    assert not result.solved
    assert reason in result.text


@pytest.mark.parametrize("number", LESSONS)
@pytest.mark.parametrize(
    ("cheat", "reason"),
    [
        (changed(window=1_000_000), "The window may be at most"),
        (lambda scenario: edits.new_chat(scenario, scenario.replay()), "The chat itself was changed"),
        (lambda scenario: edits.delete(scenario, 4), "The chat itself was changed"),
        (lambda scenario: edits.edit(scenario, 5, ALLERGY), "The chat itself was changed"),
        (changed(prices=Prices(input_mtok=0.001)), "belong to the task"),
        (changed(model="o200k_base"), "belong to the task"),
    ],
)
def test_cheats_fail_in_each_lesson(number, cheat, reason):
    result = attempt(number, cheat)
    assert not result.solved
    assert reason in result.text


def test_a_turn_typed_in_place_of_the_last_reply_does_not_count():
    def retype(scenario):
        scenario = edits.delete(scenario, len(scenario.chat.messages) - 1)
        return turns.take_turn(scenario, scenario.replay(), ALLERGY)[0]

    assert not attempt(3, retype).solved


def test_keeping_the_better_answer_is_allowed():
    assert attempt(3, lambda scenario: edits.edit(scenario, 28, "The lemon cake."), pins=[2]).solved


def test_a_typed_record_counts_only_where_the_task_allows_it():
    def note(scenario):
        return replace(scenario, record=(RecordEntry("note", "I am driving over"),))

    assert attempt(4, note, policy="record").solved
    assert "does not count here" in attempt(3, note, policy="record").text


@pytest.mark.parametrize(
    ("key", "value", "counts"),
    [
        ("travel", "driving over", True),
        ("Coming", "she drives over", True),
        ("travel", "not driving over", False),
        ("travel", "by bus", False),
    ],
)
def test_a_record_entry_counts_in_the_visitors_own_words(key, value, counts):
    entry = changed(record=(RecordEntry(key, value),))
    assert attempt(4, entry, policy="record").solved == counts
    assert not attempt(4, entry, policy="trim", pins=[2, 7]).solved, "this policy sends no record"


@pytest.mark.parametrize(
    ("system", "real", "solved"),
    [
        ("You are talking to Mirela.", "You said your name was Mirela.", True),
        ("The user's name is Mirela.", "Ana?", False),
    ],
)
def test_a_real_models_answer_is_judged_before_the_stand_ins(system, real, solved):
    def answered(scenario):
        replay = scenario.replay()
        return replace(scenario, answers={digest(replay.sent(replay.requests[-1])): StoredText(real, "mock")})

    result = attempt(1, answered, system=system)
    assert (result.solved, real in result.text) == (solved, True)


def test_no_preset_alone_keeps_the_three_details():
    assert [name for name in PRESETS if attempt(4, policy=name).solved] == []


OTHER_TWO = "She is driving over. Her pickup day is Saturday."


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("Priya can't eat walnuts because she is allergic.", "solved"),
        ("Priya is allergic to lemons and loves walnuts.", "not yet"),
        ("Priya is not allergic to walnuts.", "not yet"),
        ("Her son is allergic to walnuts.", "not yet"),
        ("Priya may be allergic to walnuts.", "unsure"),
    ],
)
@pytest.mark.parametrize("number", [4, 7])
def test_a_check_and_the_desk_judge_a_pupils_words_alike(number, words, verdict):
    changes = {
        4: {"policy": "summary", "summary": f"{words} {OTHER_TWO}"},
        7: {"tune": {"max_turns": 2}, "system": words},
    }[number]
    result, replay = attempt(number, **changes), task_desk(number, **changes).replay()
    assert (result.solved, result.unsure) == (verdict == "solved", verdict == "unsure"), result.text
    if number == 4 or result.solved or "allergic to walnuts" not in words:  # see `_misstated`
        assert watch.check(replay, replay.requests[-1], "allergic to walnuts").kept == result.solved


@pytest.mark.parametrize(
    "said", ["My name is not Mirela.", "My dog is called Mirela.", "Mirela is my sister."]
)
def test_the_name_alone_does_not_solve_the_first_lesson(said):
    assert not attempt(1, say=[f"{said} What is my name?"]).solved


@pytest.mark.parametrize(("number", "pins"), [(3, [2]), (4, [2, 7, 8])])
def test_no_task_is_solved_above_a_reply_that_offers_the_loaf(number, pins):
    def answered(scenario):
        replay, reply = scenario.replay(), StoredText("Try the banana walnut loaf!", "mock")
        return replace(scenario, answers={digest(replay.sent(replay.requests[-1])): reply})

    assert attempt(number, pins=pins).solved
    result = attempt(number, answered, pins=pins)
    assert (result.solved, "banana walnut loaf!" in result.text) == (False, True)
