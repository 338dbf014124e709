"""The hint under an answer that is missing names the cause, and its buttons bring the answer back."""

from dataclasses import replace

import pytest

from ctxviz.desk import hints, sentences, turns
from ctxviz.scenario import edits
from tests.compare.chats import scenario_of

SAID, ASKED = "My dog is called Rex.", "What is my dog called?"


def last(scenario):
    replay = scenario.replay()
    return replay, replay.requests[-1]


def hint_for(scenario):
    assert turns.answer(*last(scenario)).kind == "unknown"
    return hints.why_unknown(*last(scenario))


def answer_under(scenario, setup):
    return turns.answer(*last(replace(scenario, policy=setup.policy, record=setup.record))).text


def test_the_policy_is_cleared_of_blame_only_if_it_left_nothing_out():
    said, asked = "I need to buy eggs.", "Which planet has rings?"
    assert "not to blame" in hint_for(scenario_of(said, asked)).why
    assert "the policy left it out" in hint_for(scenario_of(said, 20, asked)).why


def test_a_pin_is_offered_only_if_it_would_fit():
    assert hint_for(scenario_of(SAID, 20, ASKED)).pins == (0,)
    too_long = hint_for(scenario_of(SAID + " He is fine." * 30, 20, ASKED, window=90))
    assert "was dropped" in too_long.why and not too_long.pins


@pytest.mark.parametrize(
    ("said", "corrected", "asked", "answer"),
    [
        (SAID, "Actually it's Max.", ASKED, "Max"),
        ("My locker is 4417.", "My bad, it's 5522.", "What is my locker?", "5522"),
    ],
)
def test_a_correction_is_pinned_with_its_statement(said, corrected, asked, answer):
    pins = hint_for(scenario_of(said, corrected, 20, asked)).pins
    assert pins == (0, 2)
    assert answer in turns.answer(*last(scenario_of(said, corrected, 20, asked, pins=pins))).text


def test_what_the_record_missed_can_be_recorded():
    said = "Lovely day. The boiler is behind the green door."
    scenario = scenario_of(said, 20, "Where is the boiler?", policy="record")
    hint = hint_for(scenario)
    assert "the record missed it" in hint.why
    assert "green door" in answer_under(scenario, hint.recording)
    assert hint_for(scenario_of(said, 20, "Where is the boiler?")).recording is None


def test_a_new_chat_says_that_its_unsent_record_is_kept_and_how_to_send_it():
    old = scenario_of("I live in Oslo.")
    new = edits.new_chat(old, old.replay())
    happened, advice = sentences.headline(new.replay(), new.replay().upcoming())
    assert "The record is kept, with 1 entry" in happened and "Keep a record" in advice
    asked, _ = turns.ask(new, new.replay(), "Where do I live?")
    hint = hint_for(asked)
    assert "kept in the record" in hint.why
    assert "Oslo" in answer_under(asked, hint.recording)
