import pytest

import ctxviz
from ctxviz.cost.replayed import bill_for
from ctxviz.desk import waste
from ctxviz.providers import catalog
from tests.engine.chats import call, chat_of, result, say, sized

TOOLS = tuple({"type": "function", "function": {"name": name}} for name in ("look", "idle"))
LISTING = sized(2500, "listing")
MESSAGES = [say("user", "Look twice."), call("a"), result("a", LISTING), call("b"), result("b", LISTING)]
CHAT = chat_of([*MESSAGES, say("assistant", "Done."), say("user", "Thanks.")], tools=TOOLS)


def test_each_way_of_grouping_names_what_fills_the_request():
    replay = ctxviz.replay(CHAT, window=9000)
    request = replay.requests[-1]
    filling = waste.filling(replay, request)
    assert sum(tokens for _, tokens in filling.by_role) == request.input_tokens
    assert filling.by_role[0] == ("tool", 5000)
    assert filling.by_tool == [("look", 5012)]
    assert [tokens for _, tokens in filling.by_message[:2]] == [2500, 2500]


def test_waste_is_counted_over_every_request_that_carried_it():
    replay = ctxviz.replay(CHAT, window=9000)
    bill = bill_for(replay, catalog.lookup("estimate"), pause_seconds=0, caching=False)
    unused, large, twice = waste.waste(replay, bill)
    assert (unused.found, unused.tokens) == ("idle", 4 * 12)
    assert large.tokens == 500 * 3 + 500 * 2
    assert twice.tokens == 2500 * 2
    assert twice.dollars == pytest.approx(0.005)


def test_a_copy_whose_original_was_dropped_is_no_waste_and_no_price_is_not_zero():
    *_, twice = waste.waste(ctxviz.replay(CHAT, window=3000), None)
    assert (twice.tokens, twice.dollars) == (0, None)
