import pytest

import ctxviz
from ctxviz.compare import terms_for
from ctxviz.cost.replayed import best_case, best_lines
from ctxviz.scenario.examples import example


@pytest.mark.parametrize("policy", ["trim", "summary", "hybrid"])
def test_pricing_from_a_later_request_gives_the_same_lines(policy):
    desk = example("bakery")
    model = terms_for(desk.chat, desk.what_if, desk.watched, desk.prices, 30).model
    replay = ctxviz.replay(desk.chat, policy, window=2200)
    later = tuple(best_lines(replay, model, pause_seconds=30, since=6))
    assert later == best_case(replay, model, pause_seconds=30).lines[6:] != ()
