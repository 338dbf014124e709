from dataclasses import replace

import pytest

from ctxviz import standin, watch
from ctxviz.chat import Message
from ctxviz.engine import Replay
from ctxviz.policy import Policy
from ctxviz.scenario import edits
from ctxviz.scenario.examples import example
from ctxviz.watch.cures import cures
from tests.compare.chats import FILLER, scenario_of

ALLERGY = "allergic to walnuts"


def offered(scenario, detail, trials=None):
    replay = scenario.replay()
    last = replay.requests[-1]
    return dict(cures(replay, last, watch.check(replay, last, detail), trials))


def answer(replay):
    return standin.answer(replay.sent(replay.requests[-1]))


def test_bakery_loses_the_allergy_at_turn_14():
    replay = example("bakery").replay()
    assert watch.check(replay, replay.requests[12], ALLERGY).sent
    status = watch.check(replay, replay.requests[13], ALLERGY)
    assert status.why == "Said at turn 2, dropped at turn 14 because the window was full."
    assert "walnut loaf" in answer(replay).text


@pytest.mark.parametrize(
    ("label", "place", "preset"),
    [
        ("Pin it", "pinned", "trim"),
        ("Summarize", "summary", "summary"),
        ("Record it", "record", "record"),
        ("Retrieve", "retrieved", "retrieve"),
    ],
)
def test_each_cure_brings_the_allergy_back_and_changes_the_answer(label, place, preset):
    bakery = example("bakery")
    setup = offered(bakery, ALLERGY)[label]
    cured = Replay.of(bakery.chat, setup)
    assert (setup.policy.preset_name, setup.record) == (preset, ())
    assert watch.check(cured, cured.requests[-1], ALLERGY).place == place
    assert cured.requests[-1].fits
    assert "without nuts" in answer(cured).text and "walnut loaf" not in answer(cured).text


@pytest.mark.parametrize("policy", ["no-memory", "last-turns"])
def test_lamp_order_must_be_asked_for_again(policy):
    lamp = replace(example("lamp"), policy=Policy.preset(policy))
    replay = lamp.replay()
    last = replay.requests[-1]
    assert not any(watch.check(replay, last, detail).sent for detail in lamp.watched)
    assert answer(replay).kind == "unknown"
    if policy == "last-turns":
        assert (last.turn, last.cut) == (13, replay.start_of(3))


def test_lamp_order_is_answered_from_the_record_even_in_a_new_chat():
    lamp = replace(example("lamp"), policy=Policy.preset("record"))
    replay = lamp.replay()
    question = lamp.chat.messages[replay.requests[-1].question]
    fresh = edits.append(edits.new_chat(lamp, replay), question).replay()
    assert fresh.requests[-1].sections.history == 0
    assert [watch.check(fresh, fresh.requests[-1], detail).place for detail in lamp.watched] == ["record"] * 2
    for each in (replay, fresh):
        assert all(part in answer(each).text for part in ("1224", "table lamp", "dark green"))


def test_a_search_that_would_miss_is_not_offered():
    assert "Retrieve" in offered(scenario_of("Take locker 417.", 20, "Which locker?"), "417")
    assert "Retrieve" not in offered(scenario_of("Take locker 417.", 20, "Where are the coats?"), "417")


def test_a_pin_that_would_overflow_is_not_offered():
    found = offered(scenario_of(f"Take locker 417. {FILLER * 9}", 20, FILLER), "417")
    assert "Pin it" not in found
    assert [entry.value for entry in found["Record it"].record] == ["Take locker 417."]


def test_the_cure_for_an_old_value_sends_its_correction():
    found = offered(scenario_of("I live in York.", "I moved to Leeds.", 20, pins={0}), "York")
    assert found["Pin it"].policy.pins == {0, 2}


def test_kept_trials_give_the_same_cures():
    scenario, trials = example("bakery"), {}
    for text in ("Do you deliver?", "Which cake is best?", "Thanks."):
        scenario = edits.append(scenario, Message("user", text), Message("assistant", "Got it."))
        assert offered(scenario, ALLERGY, trials) == offered(scenario, ALLERGY)
