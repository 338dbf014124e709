"""Cost and Cache show a log as recorded, and name each what-if beside it."""

import html
import re
from dataclasses import replace

import pytest

from ctxviz import Policy
from ctxviz.chat import Message
from ctxviz.cost.bills import money
from ctxviz.cost.replayed import bill_for
from ctxviz.engine.events import events
from ctxviz.files import load
from ctxviz.providers import catalog
from ctxviz.scenario import codec
from ctxviz.scenario.examples import example
from ctxviz.scenario.naming import rename_model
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


def system(text):
    return {"role": "system", "content": text}


@pytest.mark.parametrize(
    ("prompt", "with_summary"),
    [
        ([system(RULES)], lambda note: [system(RULES), system(note)]),
        ([system(RULES)], lambda note: [system(note), system(RULES)]),
        ([system(RULES)], lambda note: [system(f"{RULES}\n\n{note}")]),
        ([system(RULES)], lambda note: [system(RULES), user(note)]),
        ([], lambda note: [system(note)]),
    ],
    ids=["after the prompt", "before it", "in it", "as the user", "with no prompt"],
)
def test_an_apps_summary_is_a_compaction_wherever_it_stands(prompt, with_summary):
    def body(turn, history):
        note = f"Summary of the chat so far: {turn} questions."
        return {
            "model": "gpt-4o",
            "messages": [*with_summary(note), *history[-3:]] if turn > 2 else prompt + history,
        }

    scenario = opened(body, BILLED, turns=5)
    replay = scenario.replay()
    assert not any("Summary" in message.text for message in scenario.chat.messages)  # a what-if would send it
    assert [(event.kind, event.after.number, event.summary[-12:]) for event in events(replay)] == [
        ("compaction", 3, "3 questions."),
        ("compaction", 4, "4 questions."),
    ]
    assert replay.verdict(replay.requests[-1], len(prompt)) == "summarized"


def test_a_prompt_that_asks_for_summaries_is_no_summary():
    scenario = opened(plain(prompt=lambda turn: f"Summarize tickets. Now 09:0{turn}."), BILLED)
    assert scenario.chat.messages[0].text == "Summarize tickets. Now 09:03."
    assert events(scenario.replay()) == []


def exchange(messages, reply, usage=BILLED):
    response = reply and {"choices": [{"message": reply}], "usage": usage}
    return {"request": {"model": "gpt-4o", "messages": [system(RULES), *messages]}, "response": response}


def test_an_app_that_keeps_only_its_last_reply_has_one_chat():
    replies = [assistant(f"This is the answer numbered {turn}, and it is long enough.") for turn in range(3)]
    records = (exchange([*replies[:turn][-1:], user(f"Question {turn}")], replies[turn]) for turn in range(3))
    (chat,) = load(lines(*records)).chats
    replay = scenario_for(chat).replay()
    verdicts = [replay.verdict(replay.requests[-1], at) for at in range(1, 6)]
    assert verdicts == ["dropped", "dropped", "dropped", "kept", "kept"]


def test_an_attempt_that_got_no_answer_is_not_taken_to_have_filled_the_cache():
    asked = [user("Hello")]
    (chat,) = load(lines(exchange(asked, None), exchange(asked, assistant("Hi")))).chats
    assert bill_for(scenario_for(chat).replay(), catalog.lookup("gpt-4o"), pause_seconds=0).misses == ()


def test_a_run_with_only_a_total_and_no_model_has_no_price_until_it_is_named():
    stats = {"tokens_sent": 1_000_000, "tokens_received": 0, "api_calls": 12}
    run = {"trajectory": [], "history": [user("Hello"), assistant("Hi")], "info": {"model_stats": stats}}
    scenario = scenario_for(load(lines(run)).chats[0])
    for page, tab in (("cost", "Where it went"), ("cache", "Whole chat")):
        said = words(shown(page, scenario, tab))
        assert "12 calls sent 1,000,000 input tokens" in said
        assert "$" not in said
    named = rename_model(scenario, "", "gpt-4o")
    for as_recorded in (True, False):
        said = words(shown("cost", replace(named, as_recorded=as_recorded), "Running total"))
        assert "$2.50" in said
        assert "0 of its" not in said


def test_a_log_that_ends_unanswered_opens_on_its_last_billed_request():
    scenario = opened(plain(), BILLED)
    chat = replace(scenario.chat, messages=(*scenario.chat.messages, Message("user", "And then?")))
    assert "Request 4 was billed 4,000 tokens" in headline(shown("desk", scenario_for(chat), None))
