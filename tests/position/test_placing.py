from dataclasses import replace

import pytest

from ctxviz import watch
from ctxviz.chat import Chat, Message
from ctxviz.engine import replay as replay_of
from ctxviz.policy import PRESETS, Policy
from ctxviz.position import placing
from ctxviz.scenario import examples


def test_a_detail_is_placed_within_its_message():
    filler = "Nothing happened on that day. " * 100
    chat = Chat((Message("user", f"{filler}The locker is 4417. {filler * 3}"),))
    replay = replay_of(chat, window=9000)
    locker, absent = placing.place(replay, replay.requests[-1], ["locker is 4417", "a blue door"])
    assert locker.depths == pytest.approx((0.25,), abs=0.01)
    assert locker.is_buried
    assert absent.depths == ()


@pytest.mark.parametrize("policy", PRESETS)
@pytest.mark.parametrize("name", ["bakery", "lamp", "agent"])
def test_places_agree_with_the_desk_and_a_reminder_ends_the_request(name, policy):
    scenario = replace(examples.example(name), policy=Policy.preset(policy))
    replay = scenario.replay()
    request = replay.requests[-1]
    for placed in placing.place(replay, request, scenario.watched):
        assert bool(placed.depths) == watch.check(replay, request, placed.detail).sent

    note = placing.reminder(replay, request, scenario.watched)
    reminded, rebuilt = placing.with_reminder(replay, request, note)
    assert reminded.sent(rebuilt)[-1] == note
    assert rebuilt.fits == request.fits
    assert all(placed.depths[-1] > 0.7 for placed in placing.place(reminded, rebuilt, scenario.watched))


def test_a_reminder_never_holds_what_is_said_later():
    scenario = examples.example("bakery")
    replay = scenario.replay()
    assert placing.reminder(replay, replay.requests[0], scenario.watched) is None
