"""Every tab of Cost and Cache draws, with a finding, whatever is on the desk."""

import html
import json
import re
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import ctxviz
from ctxviz import Chat, Message
from ctxviz.chat import StoredText, ToolCall, Usage
from ctxviz.cost.bills import money
from ctxviz.cost.what_if import Plan, carried_on
from ctxviz.providers import catalog
from ctxviz.providers.models import Prices
from ctxviz.scenario import Scenario, codec
from ctxviz.scenario.examples import example
from ctxviz.scenario.saved import scenario_for
from ctxviz.ui.cost.growth import REAL_MODEL
from ctxviz.ui.state import OWN, Workspace

TABS = {
    "cost": ("Why it grows", "Running total", "Each request", "What if", "When less costs more"),
    "cache": ("Whole chat", "Two requests", "Providers' rules"),
}


def agent_log(calls):
    messages = [Message("user", "Read every file.")]
    for at in map(str, range(calls)):
        messages += [
            Message("assistant", calls=(ToolCall(at, "read", at),)),
            Message("tool", at * 40, call_id=at),
        ]
    return Scenario(chat=Chat(tuple(messages)), window=50_000)


SCENARIOS = {
    "empty": lambda: example("empty"),
    "one request": lambda: Scenario(chat=Chat((Message("user", "Hi"),))),
    "free": lambda: replace(example("bakery"), prices=Prices(0, 0)),
    "no cache": lambda: replace(example("agent"), model="gemini-2.5-flash"),
    "10,000 messages": lambda: agent_log(5000),
}


@pytest.mark.parametrize("page", TABS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_every_tab_has_a_finding(name, page):
    app = AppTest.from_string(f"from ctxviz.ui import {page}\n{page}.show()", default_timeout=120)
    app.session_state.workspaces = {OWN: Workspace(SCENARIOS[name]())}
    findings = set()
    for tab in TABS[page]:
        app.session_state[f"{page}_tab"] = tab
        app.run()
        assert not app.exception
        findings.add(headline(app))
    has_lesson = page == "cache" or app.session_state.workspaces[OWN].scenario.example
    assert len(findings) >= len(TABS[page]) - (1 if has_lesson else 2)


def shown(page, scenario, tab):
    app = AppTest.from_string(f"from ctxviz.ui import {page}\n{page}.show()", default_timeout=120)
    app.session_state.workspaces = {OWN: Workspace(scenario)}
    app.session_state[f"{page}_tab"] = tab
    assert not app.run().exception
    return app


def headline(app):
    (body,) = (each.proto.body for each in app.get("html") if "cv-headline" in each.proto.body)
    return html.unescape(re.sub("<[^>]*>", " ", body)).strip()


def test_a_chat_with_no_bills_names_what_is_supposed():
    scenario = scenario_for(agent_log(20).chat)
    assert re.match(
        "Under “.*” at a window of .*, this chat would cost",
        headline(shown("cost", scenario, "Running total")),
    )


def test_an_unlisted_model_needs_both_prices_and_what_if_takes_its_window():
    scenario = replace(example("bakery"), model="house-model-7", window=12_345, prices=Prices(2))
    app = shown("cost", scenario, "What if")
    assert "Enter its output price too" in headline(app)
    assert "Output" in [box.label for box in app.number_input]
    app = shown("cost", replace(scenario, prices=Prices(2, 8)), "What if")
    assert {box.label: box.value for box in app.number_input}["Window"] == 12_345


@pytest.mark.parametrize("tab", ["Running total", "Each request"])
def test_a_models_calls_for_the_record_are_named_and_left_out(tab):
    plain = example("bakery")
    app = shown("cost", replace(plain, records={"a": StoredText("none", "tiny", Usage(900_000, 4))}), tab)
    assert headline(app) == headline(shown("cost", plain, tab))
    (note,) = (each.proto.body for each in app.get("html") if "not in the totals" in each.proto.body)
    assert "900,000 tokens in" in note


def figures(app):
    return [json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")]


def test_the_first_view_bends_upward_and_a_click_on_caching_or_the_policy_bends_it_back():
    app = shown("cost", example("bakery"), "Why it grows")
    chat = carried_on(example("bakery").chat, 100)
    requests = ctxviz.replay(chat, "keep-all", window=10**6).requests
    prices = catalog.lookup(REAL_MODEL).prices
    one_chat = sum(r.input_tokens * prices.input_mtok + r.reply_tokens * prices.output_mtok for r in requests)
    month = one_chat / 1e6 * 30_000
    assert f"{REAL_MODEL}, that is {money(month)} a month" in headline(app)
    bars, (straight, curve) = figures(app)
    assert list(map(sum, zip(*(bar["y"] for bar in bars), strict=True))) == [r.input_tokens for r in requests]
    assert curve["y"][-1] == pytest.approx(month)
    assert curve["y"][-1] > 3 * straight["y"][-1]
    for switch in ("bend_cache", "bend_policy"):
        app.toggle(switch).set_value(True).run()
        assert f"bends the bill back from {money(month)} to" in headline(app)
        assert figures(app)[1][1]["y"][-1] < month / 2
        app.toggle(switch).set_value(False)


def boxes(app):
    return {box.label: box for box in (*app.number_input, *app.selectbox)}


def test_typed_values_and_own_prices_outlive_a_change_of_model_and_a_reload():
    script = "from ctxviz.ui import cost, model_picker\nmodel_picker.show()\ncost.show()"
    app = AppTest.from_string(script, default_timeout=120)
    app.session_state.cost_tab = "What if"
    app.run()
    for label, value in {"Window": 4000, "Input": 2.0, "Model or tokenizer": "gpt-4o"}.items():
        app.session_state.cost_tab = "What if"
        boxes(app)[label].set_value(value).run()
    kept = codec.decode(codec.encode(app.session_state.workspaces[OWN].scenario))
    assert (kept.model, kept.prices) == ("gpt-4o", Prices(2))
    reloaded = shown("cost", kept, "What if")
    assert boxes(app)["Window"].value == boxes(reloaded)["Window"].value == 4000
    assert headline(app) == headline(reloaded)


def planned(pause=30, **typed):
    return shown("cost", replace(example("bakery"), plan=Plan(**typed), pause_seconds=pause), "What if")


@pytest.mark.parametrize("preset", ["keep-all", "strict-trim"])
def test_what_if_bills_nothing_where_every_request_is_rejected(preset):
    said = headline(planned(fixed_tokens=2000, window=1000, preset=preset))
    assert said.startswith("Every request is rejected")
    assert "$" not in said


def test_what_if_bills_only_the_turns_that_fit_and_has_the_pause_that_moves_it():
    app, shorter = planned(window=4000), planned(window=4000, turns=9)
    assert headline(app).startswith("From turn 10 of 40, every request is rejected")
    (price,) = re.findall(r"\$\S+ a month", headline(shorter))
    assert price in headline(app)
    app.session_state.cost_tab = "What if"
    boxes(app)["Pause between turns"].set_value(360).run()
    assert headline(app) == headline(planned(360, window=4000))
    assert price not in headline(app)
