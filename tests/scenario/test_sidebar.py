"""The sidebar's two lists, on the real app."""

from dataclasses import replace

from streamlit.testing.v1 import AppTest

from ctxviz.policy import Policy
from ctxviz.scenario import edits, examples, what_if
from ctxviz.ui.state import Workspace
from tests.scenario.scenarios import request_log


def page():
    import streamlit as st

    from ctxviz.ui import sidebar, state, written

    sidebar.show()
    written.show()
    st.text(" ".join(message for message, _ in state.take_messages()))


def opened(scenario):
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["workspaces"] = {"own": Workspace(scenario)}
    return app.run()


def choose(app, key, value):
    assert not app.selectbox(key=key).set_value(value).run().exception
    return desk(app)


def desk(app):
    return app.session_state["workspaces"]["own"].scenario


def test_after_a_new_chat_the_example_can_be_chosen_again_and_the_new_chat_is_kept():
    bakery = examples.example("bakery")
    app = opened(fresh := edits.new_chat(bakery, bakery.replay()))
    assert choose(app, "example", "bakery") == bakery
    assert app.selectbox(key="example").options[-1] == "Earlier: Bakery, 1 message"
    assert choose(app, "example", *app.session_state["earlier_desks"].held) == fresh
    assert not any("Earlier" in option for option in app.selectbox(key="example").options)


def test_choosing_a_policy_names_the_settings_that_it_clears():
    app = opened(replace(examples.example("name"), policy=Policy(max_turns=3)))
    choose(app, "policy", "summary")
    assert "Turn limit" in app.text[-1].value
    choose(app, "policy", "last-turns")
    assert app.text[-1].value == ""


def test_a_logs_policy_is_as_recorded_and_any_other_is_a_what_if():
    app = opened(log := request_log(3))
    assert app.selectbox(key="policy").options[:2] == ["As recorded", "What if: Keep everything"]
    assert not choose(app, "policy", "trim").as_recorded
    assert app.text[-1].value == what_if.TURNED
    app.number_input(key="window").set_value(50).run()
    assert choose(app, "policy", "recorded") == log


def test_a_summary_that_is_not_in_use_is_in_view_and_a_click_uses_it():
    scenario = replace(examples.example("name"), policy=Policy.preset("summary", max_turns=1), window=400)
    scenario = edits.rewrite_summary(scenario, scenario.replay().requests[-1], "She likes *kites*.")
    app = opened(replace(scenario, window=300))
    assert app.text[0].value == "She likes *kites*."
    app.button(key="use_text_0").click().run()
    assert desk(app).replay().requests[-1].summary.text.endswith("She likes *kites*.")


def test_trying_settings_on_the_examples_never_pushes_out_a_typed_desk():
    def labels():
        return [option for option in app.selectbox(key="example").options if "Earlier" in option]

    app = opened(edits.set_facts(examples.example("lamp"), "Mine."))
    choose(app, "example", "bakery")
    (mine,) = labels()
    for size, name in enumerate(["name", "bakery"] * 3):
        app.number_input(key="window").set_value(5000 + size).run()
        choose(app, "example", name)
        assert app.text[-1].value == ""
    assert (len(labels()), labels()[-1]) == (5, mine)

    for number in range(5):
        app.session_state["workspaces"]["own"].scenario = edits.set_facts(desk(app), f"Fact {number}.")
        app.run()
        choose(app, "example", "name")
    assert mine not in labels()
    assert f"“{mine.removeprefix('Earlier: ')}” is no longer kept" in app.text[-1].value
