from dataclasses import replace

from streamlit.testing.v1 import AppTest

from ctxviz.scenario import Scenario
from ctxviz.scenario.examples import example
from ctxviz.ui import working
from ctxviz.ui.state import OWN, Workspace
from tests.compare.chats import scenario_of

ALERT = "import streamlit as st; buttons._act(); st.html(f'<div>{watch.alert_html()}</div>')"


def opened(call, scenario):
    app = AppTest.from_string(
        f"from ctxviz.ui import buttons, compare, watch, working\n{call}", default_timeout=60
    )
    app.session_state["workspaces"] = {OWN: Workspace(scenario)}
    return app.run()


def alert_after(scenario, *clicks):
    """The card as it stands after each named button is clicked, as the script would report it."""
    app = opened(ALERT, scenario)
    for name in clicks:
        assert f'data-button="{name}"' in shown(app)
        app.session_state["buttons"] = {"click": name}
        app.run()
    return shown(app)


def shown(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def test_an_empty_chat_says_what_to_do():
    assert "Type a few turns" in shown(opened("compare.show()", Scenario()))


def test_ones_own_chat_is_told_which_window_the_advice_is_for():
    own = replace(example("bakery"), example="")
    assert "for a window of 3,000" in shown(opened("compare.show()", own))


def test_an_unknown_price_is_asked_for():
    app = opened("compare.show()", replace(example("bakery"), model="our-own-model"))
    assert "$" not in shown(app)
    assert "$" in shown(app.number_input("compare_price").set_value(2.0).run())


def test_the_code_comes_with_a_warning_only_where_nothing_is_reserved():
    call = "import streamlit as st; st.session_state.compare_use = True; compare.show()"
    pages = [shown(opened(call, replace(example("bakery"), reserve=reserve))) for reserve in (0, 100)]
    assert ["no room for the reply" in page for page in pages] == [True, False]


def test_nothing_lost_draws_no_card():
    assert alert_after(example("name")) == "<div></div>"


def test_the_warning_for_an_old_value_and_its_cure():
    scenario = scenario_of("I live in York.", "I moved to Leeds.", 20, pins={0}, watched=("York",))
    assert "not its correction from turn 2, “Leeds”" in alert_after(scenario)
    assert "correction" not in alert_after(scenario, "cure-Pin it")


def test_a_long_chat_checks_cures_on_request():
    scenario = scenario_of("Take locker 417.", 110, watched=("417",))
    assert "Pin it" not in alert_after(scenario)
    assert "is pinned" in alert_after(scenario, "find_cures", "cure-Pin it")


def test_the_first_view_has_three_rows_and_no_sums():
    page = shown(opened("compare.show()", example("bakery")))
    assert page.count('role="rowheader"') == 3
    assert page.index("★ best") < page.index("on the desk") < page.index("Keep everything")
    assert " + " not in page


def test_a_trial_question_stays_out_of_the_table_and_the_code():
    app = opened("compare.show()", example("bakery"))

    def at(tab):
        for key, value in {"compare_every": True, "compare_use": True, "compare_tab": tab}.items():
            app.session_state[key] = value
        app.run()
        return shown(app), app.code[0].value

    before = at("Table")
    at("Answers")
    app.text_input("compare_asked").set_value("Who is Priya?")
    assert "counts as one more turn" in at("Answers")[0]
    assert at("Table") == before


def test_any_long_replay_draws_and_stays_stopped_until_the_visitor_goes_on(monkeypatch):
    monkeypatch.setattr(working, "QUIET_SECONDS", 0)
    call = """
import streamlit as st
from ctxviz.ui import state
with working.in_view(st.container(), "any"):
    state.scenario().replay()
    st.stop()  # so that what is drawn during the work can be seen
"""
    app = opened(call, example("bakery"))
    assert app.get("progress")[0].proto.text.startswith("Replaying the chat: message")
    assert "You stopped this" in shown(app.button("stop_work").click().run())
    assert "You stopped this" in shown(app.run())
    assert app.button("resume_work").click().run().get("progress")
