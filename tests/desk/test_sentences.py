"""What the desk says of a request is true of it."""

from dataclasses import replace

import pytest

from ctxviz import Policy
from ctxviz.chat import StoredText
from ctxviz.desk import sentences, turns
from ctxviz.scenario.examples import example
from ctxviz.ui.desk import folding
from tests.compare.chats import scenario_of


def last(scenario):
    replay = scenario.replay()
    return replay, replay.requests[-1]


def test_clearing_drops_nothing():
    replay, request = last(replace(example("agent"), policy=Policy.preset("clear-tools")))
    assert request.cleared and request.left_out_tokens == 0
    assert "old tool results cleared" in sentences.headline(replay, request)[0]


@pytest.mark.parametrize("policy", ["trim", "clear-tools", "hybrid"])
def test_what_is_left_out_is_what_is_behind_the_cut(policy):
    replay = replace(example("agent"), policy=Policy.preset(policy, pins={3}), window=1500).replay()
    assert replay.requests[-1].left_out_tokens
    for request in replay.requests:
        behind = [at for at in range(request.cut) if replay.verdict(request, at) not in ("kept", "pinned")]
        assert request.left_out_tokens == sum(map(replay.tokens, behind))
        assert replay.left_out(request) == len(behind)


def test_the_headline_counts_every_loss():
    replay, request = last(scenario_of(30))
    dropped = request.end - len(replay.sent(request))
    assert f"In all, {dropped} messages are dropped" in sentences.headline(replay, request)[1]


def test_a_large_document_goes_on_the_shelf_and_is_then_searched():
    scenario = replace(example("empty"), policy=Policy.preset("retrieve"), window=600)
    document = "The rooms are cleaned daily.\n\n" * 300 + "The boiler is behind the green door."
    scenario, replay = turns.take_turn(scenario, scenario.replay(), document, "document")
    assert "is on the shelf" in sentences.headline(replay, replay.requests[-1])[0]
    scenario, replay = turns.take_turn(scenario, replay, "Where is the boiler?")
    assert (
        "was put behind the cut, and a search fetched" in sentences.headline(replay, replay.requests[-1])[0]
    )
    assert "rejected" in sentences.headline(*last(scenario_of(document)))[0]


def test_a_rewrite_that_is_no_longer_used_is_named():
    scenario = replace(example("bakery"), policy=Policy.preset("summary"))
    replay, request = last(scenario)
    key = replay.last_rewrite(request).summary_call.key
    rewritten = replace(scenario, summaries={key: StoredText("User: My name is Gus.", "person")})
    assert sentences.unused_rewrite(rewritten.replay()) == ""
    replay, request = last(replace(rewritten, window=2700))
    assert sentences.unused_rewrite(replay) == "User: My name is Gus."
    assert "rewritten summary is not used" in sentences.headline(replay, request)[1]


def test_filler_folds_away_for_a_typed_message_behind_the_cut():
    replay, request = last(scenario_of("My dog is called Rex.", 20, "What is my dog called?"))
    rows = list(folding.rows(replay, request, frozenset({0, request.question}), ()))
    assert rows == [0, 1, range(2, request.cut), range(request.cut, request.question), request.question]
