"""A log on the desk says what really happened."""

from dataclasses import replace

import pytest

from ctxviz import watch
from ctxviz.chat import Chat, Log, Logged, Message
from ctxviz.cost import calls
from ctxviz.desk import exports, losses, recorded, spending
from ctxviz.engine.events import events
from ctxviz.files import load
from ctxviz.scenario import Scenario
from ctxviz.scenario.saved import scenario_for
from tests.desk.logs import KEPT_RULE, MESSAGES, RECORDED, RULE
from tests.desk.page import chat, drawn, plain, words


def with_messages(messages):
    return replace(RECORDED, chat=replace(RECORDED.chat, messages=tuple(messages)))


def findings(scenario, number):
    replay = scenario.replay()
    compactions = [event for event in events(replay) if event.kind == "compaction"]
    return {
        each.sentence: each.finding for each in losses.losses(replay, compactions[number]) if each.is_rule
    }


def spending_of(scenario):
    replay = scenario.replay()
    paid = recorded.money_of(scenario, replay)
    return spending.Spending(replay, paid.bill, paid.totals)


def test_each_compaction_answers_for_the_rules_that_it_lost():
    assert findings(RECORDED, 0) == {RULE: "not found", KEPT_RULE: "word for word"}
    assert findings(RECORDED, 1) == {KEPT_RULE: "not found", "Use the decimal module.": "not found"}


@pytest.mark.parametrize(
    ("summary", "finding"),
    [
        ("Rules:\n- **never** edit the `migrations` folder", "word for word"),
        ("The migrations folder must not be edited.", "reworded"),
        ("I edited the migrations folder.", "unsure"),
        ("Leave the migrations folder alone.", "unsure"),
        ("The export is fixed.", "not found"),
        ("", "unsure"),
    ],
)
def test_only_the_same_words_are_certain(summary, finding):
    scenario = with_messages([*MESSAGES[:8], replace(MESSAGES[8], text=summary), *MESSAGES[9:]])
    assert findings(scenario, 0)[RULE] == finding


def test_a_result_is_priced_at_what_its_requests_paid():
    replay, ranked = RECORDED.replay(), spending_of(RECORDED)
    read = ranked.by_result[0]
    assert read.name == "Read src/export.py (turn 1)" and read.sent_tokens == 3 * replay.tokens(2)
    # Written once at $3.75 a million, read once at $0.30, and then in a request that half missed.
    half_missed = (10_000 * 0.30 + 10_200 * 3.75) / 20_200
    assert read.dollars == pytest.approx(replay.tokens(2) * (3.75 + 0.30 + half_missed) / 1e6, rel=0.01)
    assert [each.name for each in ranked.by_tool] == ["Read", "Bash"]
    assert [each.name for each in ranked.by_file] == ["src/export.py"]
    kinds = {each.name: each.dollars for each in ranked.by_kind}
    assert kinds["Delegated calls"] == pytest.approx(0.165)
    assert sum(kinds.values()) == pytest.approx(calls.table_of([RECORDED.chat]).totals.dollars)


def test_counts_above_the_bill_never_cost_more_than_it():
    huge = with_messages([*MESSAGES[:2], replace(MESSAGES[2], text="word " * 200_000), *MESSAGES[3:]])
    ranked, total = spending_of(huge), calls.table_of([huge.chat]).totals
    assert sum(each.dollars for each in ranked.by_kind) == pytest.approx(total.dollars)
    assert sum(each.sent_tokens for each in ranked.by_result) <= total.input_tokens


@pytest.mark.parametrize(
    "name", ["claude_code/three_compactions", "claude_code/microcompaction", "pi/two_compactions"]
)
def test_a_real_log_s_parts_add_up_to_its_bill(shared, name):
    scenario = scenario_for(load(shared / f"data/logs/{name}.jsonl.gz").chats[0])
    total = calls.table_of([scenario.chat]).totals
    assert sum(each.dollars for each in spending_of(scenario).by_kind) == pytest.approx(total.dollars)
    assert total.sentence() in words(drawn(scenario))


def test_the_record_offers_nothing_that_would_change_it():
    app = drawn(replace(RECORDED, watched=("4711",)))
    assert "10,100 billed of 200,000" in words(app) and "sections estimated" in words(app)
    assert "7 calls (1 delegated)" in words(app) and "Your 3 rules: 3 not found" in words(app)
    assert "Try a what-if" in words(app) and "Pin it" not in words(app)
    assert "The reply, as recorded" in chat(app)
    assert not any(word in chat(app) for word in ("stand-in", ">Pin<", ">Edit<", ">Delete<", ">Keep<"))


def test_what_follows_the_last_reply_is_not_said_to_be_sent():
    scenario = with_messages([*MESSAGES, Message("user", "word " * 40_000)])
    assert "A next request" not in words(drawn(scenario)), "a log opens on the last request that it sent"
    shown = words(drawn(scenario, selected=len(scenario.replay().requests) - 1))
    assert "A next request would hold about" in shown and "The largest request is number 3," in shown


def test_a_bill_above_the_assumed_window_is_no_rejection():
    app = drawn(replace(RECORDED, window=5000))
    assert "reject" not in (words(app) + chat(app)).lower()


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-sonnet-9", "my-own"])
def test_a_window_that_is_assumed_says_so(model):
    scenario = scenario_for(replace(RECORDED.chat, model=model))
    is_marked = f"The window of {scenario.window:,} is assumed." in words(drawn(scenario))
    assert is_marked == (model != "claude-sonnet-4-5")


def test_a_what_if_is_named_and_set_beside_the_record():
    shown = words(drawn(replace(RECORDED, as_recorded=False), "Compactions"))
    assert "What if: Trim the oldest" in shown
    assert "As recorded: 91,000 tokens" in shown and "plus $0.165 for 1 other call" in shown
    assert "would not fit" not in shown
    assert "requests would not fit" in words(drawn(replace(RECORDED, as_recorded=False, window=5000)))


def test_a_compaction_and_a_clearing_show_before_and_after():
    shown = words(drawn(replace(RECORDED, watched=("4711", "test_rounding")), "Compactions", selected=4))
    assert "compacted 7 messages, so 20,200 tokens became 10,200" in shown
    assert f"✕ not found “{RULE}”" in shown and "✓ still sent “4711”" in shown
    assert "The user is fixing the invoice export" in shown and "matches words, not meaning" in shown
    shown = words(drawn(replace(RECORDED, watched=("test_rounding",)), "Compactions", selected=3))
    assert "cleared 1 tool result" in shown and "✕ not found “test_rounding”" in shown


@pytest.mark.parametrize("tab", ["Chat", "What filled it", "Compactions", "What was sent", "Watched"])
def test_a_log_with_no_usage_is_marked_as_estimated(tab):
    shown = words(drawn(with_messages(replace(each, usage=None) for each in MESSAGES), tab))
    assert "tokens became about" in shown and "billed of" not in shown


def test_a_log_of_bodies_gives_its_own_body_and_what_the_app_added_to_it():
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Found: room 12.\n\nWhere is it?"}]}
    messages = (Message("user", "Where is it?"), Message("assistant", "There."))
    log = Log("requests", requests=(Logged(body, 1, end=1),))
    scenario = Scenario(chat=Chat(messages, log=log), model="gpt-4o", as_recorded=True)
    replay = scenario.replay()
    assert exports.request_body(replay, replay.requests[0]) == body
    assert watch.check(replay, replay.requests[0], "room 12").sent
    assert "its bill is not known" in words(drawn(scenario)) and "There." in plain(chat(drawn(scenario)))


def test_a_watched_detail_is_followed_through_gaps_clearings_and_summaries():
    replay = RECORDED.replay()

    def places(detail):
        return [watch.check(replay, request, detail).place for request in replay.requests]

    assert places("4711")[2:] == ["question", "history", "summary", None]
    assert places("decimal module")[3:] == ["question", "history", None]
    assert places("test_rounding")[2:4] == ["history", None]
    why = watch.check(replay, replay.requests[-1], "4711").why
    assert why.startswith("Said at turn 1, summarized at turn 3") and "The summary left it out" in why
    assert "by the log's app" in watch.check(replay, replay.requests[3], "test_rounding").why
