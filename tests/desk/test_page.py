"""What the desk draws at the edges: small talk, a rejection, a refusal and a share that is nearly all."""

from dataclasses import replace

import pytest

from ctxviz import Policy
from ctxviz.errors import InputError
from ctxviz.scenario import edits
from ctxviz.scenario.examples import example
from ctxviz.ui.desk import fill, memory
from tests.compare.chats import scenario_of
from tests.desk.page import chat, drawn, plain, words


def test_small_talk_shows_the_talk_and_the_cut_and_nothing_forgotten():
    scenario = scenario_of("My dog is called Rex.", window=180, reserve=40)
    for _ in range(3):
        scenario = edits.add_small_talk(scenario)
        shown = chat(drawn(scenario))
        assert "the cut" in shown and "cv-answer" not in shown
        assert scenario.chat.messages[-1].text[:20] in plain(shown)


def test_a_rejected_request_shows_no_reply():
    scenario = replace(example("bakery"), policy=Policy.preset("keep-all"), window=2000)
    request = scenario.replay().requests[-2]
    shown = chat(drawn(scenario, selected=request.number))
    assert "Rejected" in shown and "cv-recorded" not in shown and "cv-answer" not in shown


@pytest.mark.parametrize(("policy", "verdict"), [("retrieve", "dropped"), ("summary", "summarized")])
def test_a_message_has_one_word_for_its_fate(policy, verdict):
    scenario = scenario_of(
        "I live in Oslo.", 3, "Well then, here goes.", 20, "Any news?", policy=policy, watched=("here goes",)
    )
    app = drawn(scenario)
    assert f"Said at turn 5, {verdict} at" in words(app) and f" {verdict}</b>" in chat(app)
    assert "shelved" not in words(app) + chat(app)


def test_nearly_all_is_not_all():
    app = drawn(scenario_of("word " * 4000, "Why?", window=9000), "What fills it")
    assert "99.8%" in words(app) and "100%" not in words(app)


def test_a_record_with_a_blank_value_is_refused_and_the_page_stays():
    app = drawn(scenario_of("I live in Oslo.", policy="record"), "Memory")
    edit = {"edited_rows": {0: {"Value": ""}}, "added_rows": [], "deleted_rows": []}
    app.session_state[app.dataframe[0].key] = edit
    app.session_state.desk_tab = "Memory"
    next(button for button in app.button if button.label == "Save the record").click().run()
    assert "needs both a name and a value" in words(app)
    assert "Shelf" in words(app) and "Every request" in words(app)


@pytest.mark.parametrize(
    ("tab", "module", "name"), [("Memory", memory, "_summary"), ("What fills it", fill, "_waste")]
)
def test_a_refusal_in_any_panel_leaves_the_page_whole(monkeypatch, tab, module, name):
    def refuse(*_):
        raise InputError("Not this.")

    monkeypatch.setattr(module, name, refuse)
    shown = words(drawn(example("bakery"), tab))
    assert "Not this." in shown and "Every request" in shown


def test_a_detail_that_may_be_there_in_other_words_is_not_called_lost():
    said = ("I am allergic to walnuts.", 20, "I can't eat walnuts.", "Any cake?")
    shown = words(drawn(scenario_of(*said, watched=("allergic to walnuts",)), "Watched"))
    assert "? Unsure" in shown and "Perhaps not in this request" in shown and "cannot know" not in shown
