"""Compare's advice and its script, on real chats and logs."""

from dataclasses import replace
from functools import cache

import pytest
from tiktoken import Encoding

import ctxviz
from ctxviz.chat import Attachment, Chat, Message, Usage
from ctxviz.compare import advise, shortlist, snippet
from ctxviz.cost.bills import money
from ctxviz.engine.replaying import last_only
from ctxviz.policy import PRESETS
from ctxviz.providers.openai.wire import to_openai
from ctxviz.scenario import Scenario, examples
from ctxviz.scenario.saved import scenario_for
from tests.compare.chats import FILLER, terms_of


@pytest.fixture(autouse=True)
def each_text_encoded_once(monkeypatch):
    monkeypatch.setattr(Encoding, "encode_ordinary", cache(Encoding.encode_ordinary))


@cache
def desks(folder):
    files = (path for path in sorted(folder.glob("*/**/*.*")) if "licences" not in path.parts)
    return {str(path.relative_to(folder)): scenario_for(ctxviz.load(path).chats[0]) for path in files}


def differing(scenario):
    """The presets under which the script does not do as the desk does."""
    found = []
    for name, preset in PRESETS.items():
        setup = replace(scenario.what_if, policy=preset.policy)
        replay = last_only(scenario.chat, setup)
        last, scope = replay.requests[-1], {"print": lambda _: None}
        try:
            exec(snippet.script(scenario.chat, setup, last), scope)
        except ctxviz.DoesNotFit:
            scope["request"] = None
        if scope["request"] != (list(map(to_openai, replay.sent(last))) if last.fits else None):
            found.append(name)
    return found


@pytest.mark.parametrize("model", ["estimate", "claude-haiku-4-5"])
def test_uploads_and_injected_context_stay_what_they_are(model):
    turn = (
        Message("system", FILLER * 3, injected="context"),
        Message("user", FILLER, attachments=(Attachment("document"),)),
        Message("assistant", "Got it."),
    )
    assert differing(Scenario(chat=Chat(turn * 8), window=300, model=model)) == []


@pytest.mark.parametrize("model", ["gpt-4o", "our-own-model"])
@pytest.mark.parametrize("billed", [150, 900])
def test_the_script_leaves_room_for_a_hidden_prompt(model, billed):
    turn = (Message("user", FILLER), Message("assistant", "Got it.", usage=Usage(billed)))
    assert differing(Scenario(chat=Chat(turn * 20), window=400, model=model)) == []


def test_the_script_gives_each_example_s_request():
    shown = [each for each in map(examples.example, examples.NAMES) if each.replay().requests]
    assert [(each.example, name) for each in shown for name in differing(each)] == []


@pytest.mark.parametrize("folder", ["chats", "logs"])
def test_the_script_gives_each_file_s_request(shared, folder):
    found = desks(shared / "data" / folder)
    assert len(found) > 15
    assert [(file, name) for file, desk in found.items() for name in differing(desk)] == []


def test_the_advice_costs_less_than_each_log_did_or_says_that_nothing_does(shared):
    billed = 0
    for file, desk in desks(shared / "data" / "logs").items():
        if not any(message.usage for message in desk.chat.messages):
            continue
        comparison, billed = shortlist(terms_of(desk)), billed + 1
        advice, recorded = advise(comparison), comparison.recorded
        assert comparison.is_anchored, file
        if advice.best:
            assert advice.best.dollars < recorded.dollars and advice.best.name != "no-memory", file
        else:
            none = ("No policy beats what was recorded.", "No policy beats what was recorded on price.")
            assert advice.sentence.startswith((*none, "With no detail")), file
        assert advice.saving is None or 0 < advice.saving.dollars < recorded.dollars, file
        if not any(m.injected == "compaction" or m.clears for m in desk.chat.messages):
            assert comparison.outcomes["keep-all"].dollars == pytest.approx(recorded.dollars, rel=0.005), file
    assert billed > 10


def test_a_log_that_lost_a_rule_is_told_the_price_of_keeping_it():
    comparison = shortlist(terms_of(examples.example("lost-rule")))
    advice, price = advise(comparison), money(comparison.outcomes["keep-all"].dollars)
    assert advice.best is None and advice.sentence.startswith("No policy beats what was recorded on price.")
    assert advice.reason.endswith(f"But keeping everything fits, and keeps 1 of 1 for {price}.")
