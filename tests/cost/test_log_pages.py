"""Cost and Cache show a log as recorded, and name each what-if beside it."""

import html
import re
from dataclasses import replace

import pytest

from ctxviz import Policy
from ctxviz.cost.bills import money
from ctxviz.cost.replayed import bill_for
from ctxviz.files import load
from ctxviz.providers import catalog
from ctxviz.scenario import codec
from ctxviz.scenario.examples import example
from ctxviz.scenario.saved import scenario_for
from ctxviz.ui.state import OWN
from tests.cost.test_pages import headline, shown
from tests.files.common import assistant, lines, user

RULES = "Follow the house rules. " * 400
BILLED = {"prompt_tokens": 4000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 0}}


def opened(body_of, usage=None, turns=4):
    """A log in which `body_of(turn, history)` is each request."""
    history, records = [], []
    for turn in range(turns):
        history.append(user(f"Question {turn}. " * 50))
        request = body_of(turn, list(history))
        history.append(assistant(f"Answer {turn}"))
        response = {"choices": [{"message": history[-1]}], "usage": usage}
        records.append({"request": request, "response": response} if usage else request)
    (chat,) = load(lines(*records)).chats
    return scenario_for(chat)


def plain(model="gpt-4o", prompt=lambda turn: RULES):
    return lambda turn, history: {
        "model": model if isinstance(model, str) else model[turn],
        "messages": [{"role": "system", "content": prompt(turn)}, *history],
    }


def anthropic(**mark):
    return lambda turn, history: (
        {"model": "claude-sonnet-4-6", "max_tokens": 99, "system": RULES, "messages": history} | mark
    )


def words(app):
    drawn = " ".join(each.proto.body for each in app.get("html"))
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", drawn)).split())


def desk(app):
    return app.session_state.workspaces[OWN].scenario


def press(app, label, option):
    (group,) = (each for each in app.get("button_group") if each.label == label)
    assert not group.set_value(option).run().exception


STAMPED = plain(prompt=lambda turn: f"Now 09:0{turn}. {RULES}")


@pytest.mark.parametrize(
    ("page", "usage", "opening"),
    [
        ("cost", BILLED, "As recorded, 4 calls cost $0.0440 and sent 16,000 input tokens"),
        ("cost", None, "As recorded, this chat cost about $"),
        ("cache", BILLED, "As recorded, none of the input was a cache hit. 3 requests missed, which"),
        ("cache", {"prompt_tokens": 4000}, "As recorded, the cache hits are not known"),
    ],
)
def test_a_log_leads_with_what_really_happened(page, usage, opening):
    assert words(shown(page, opened(plain(), usage), None)).startswith(opening)


def test_a_miss_that_the_log_does_not_explain_is_not_known():
    app = shown("cache", opened(plain(), BILLED), None)
    assert "Why is not known" in headline(app)
    assert "Not known 3 2" in words(app)


@pytest.mark.parametrize("page", ["cost", "cache"])
def test_a_policy_is_one_click_away_named_as_a_what_if_and_beside_the_record(page):
    app = shown(page, replace(opened(plain(), BILLED), model="gpt-4o-mini"), None)
    recorded = headline(app)
    press(app, "Show the log", "What if: Trim the oldest")
    assert re.match(r"What if: under “Trim the oldest”.*As recorded, .* cost \$0.0440", headline(app))
    assert ("all on gpt-4o-mini, where the log used gpt-4o." in headline(app)) == (page == "cost")
    app.session_state.cost_tab = "Where it went"
    press(app, "Show the log", "As recorded")
    assert headline(app) == recorded


def test_the_timestamp_is_still_blamed_after_a_reload_or_an_undo():
    scenario = opened(STAMPED)
    app = shown("cache", scenario, None)
    first = headline(app)
    assert first.startswith("As recorded, the cache never hits, because the timestamp changed")
    assert headline(shown("cache", codec.decode(codec.encode(scenario)), None)) == first
    space = app.session_state.workspaces[OWN]
    space.scenario = example("bakery")
    assert "timestamp" not in headline(app.run())
    space.scenario = scenario
    assert headline(app.run()) == first


def test_the_same_requests_with_marks_are_not_taken_for_those_without():
    app = shown("cache", opened(anthropic()), None)
    assert "never hits, because no mark was set" in headline(app)
    marked = opened(anthropic(cache_control={"type": "ephemeral"}))
    app.session_state.workspaces[OWN].scenario = marked
    assert re.match(r"As recorded, at best 7\d% .* No request broke the cache.$", headline(app.run()))


def test_a_cure_can_be_tried_on_a_log_and_saves_what_the_cured_log_would():
    app = shown("cache", opened(STAMPED), None)
    press(app, "Try a cure", "Sending the timestamp last")
    (saved,) = re.findall(r"^What if: sending the timestamp last would save \$([\d.]+)", headline(app))
    model = catalog.lookup("gpt-4o")
    before, after = (bill_for(opened(x).replay(), model, pause_seconds=0) for x in (STAMPED, plain()))
    assert float(saved) == pytest.approx(before.dollars - after.dollars, rel=0.03)
    assert desk(app).as_recorded


@pytest.mark.parametrize(
    ("switch", "cure", "cured", "uncured"),
    [
        ("Timestamp", "At the end", Policy(timestamp="end"), Policy(timestamp="top")),
        ("Trimming", "In chunks", Policy.preset("chunked-trim"), Policy()),
    ],
)
def test_a_cure_shows_what_it_saved_and_is_not_prescribed_again(switch, cure, cured, uncured):
    scenario = replace(example("bakery"), policy=uncured, window=2400)
    app = shown("cache", scenario, None)
    prescribed = headline(app).partition("Cure: ")[2][1:]
    assert prescribed in words(app)
    press(app, switch, cure)
    before, after = (
        bill_for(
            replace(scenario, policy=each).replay(), catalog.lookup("estimate"), pause_seconds=30
        ).dollars
        for each in (uncured, cured)
    )
    assert f"saves {money(before - after)} of {money(before)}" in headline(app)
    assert prescribed not in words(app)


def test_each_request_is_under_its_own_model_s_rules():
    scenario = opened(plain(["gpt-4o", "gpt-4o", "gpt-4o", "gemini-2.5-flash"]))
    assert re.match(
        r"As recorded, at best \d+% of the input is a cache hit", headline(shown("cache", scenario, None))
    )
    said = headline(shown("cache", scenario, "Providers' rules"))
    assert "2 models, each under its own rules" in said
    assert "On “gpt-4o” a hit costs 50%" in said


@pytest.mark.parametrize("usage", [None, BILLED])
@pytest.mark.parametrize("others", ["acme-prod-7", "gpt-4o"])
def test_a_private_deployment_is_given_its_model(others, usage):
    app = shown("cache", opened(plain(["acme-prod-7"] * 2 + [others] * 2), usage), None)
    (box,) = (each for each in app.selectbox if each.label == "The model behind that name")
    box.set_value("gpt-4o").run()
    assert desk(app).as_recorded
    assert words(app) == words(shown("cache", opened(plain(), usage), None))
