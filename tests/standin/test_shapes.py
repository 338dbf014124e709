from dataclasses import replace

import pytest

from ctxviz.engine import Replay
from ctxviz.policy import PRESETS
from ctxviz.scenario.examples import example
from ctxviz.standin import answer


@pytest.mark.parametrize("policy", ["summary", "record", "retrieve", "hybrid"])
def test_a_note_quoted_in_a_user_message_is_heeded(policy):
    bakery = example("bakery")
    forgetful = replace(PRESETS[policy].policy, max_turns=2)
    setup = replace(bakery.replay().setup, model="claude-sonnet-4-5", window=4000, policy=forgetful)
    replay = Replay.of(bakery.chat, setup)
    assert "allergic to walnuts" in answer(replay.sent(replay.requests[-1])).text
