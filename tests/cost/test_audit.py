import copy
import json
import subprocess
import sys
from datetime import datetime

import pytest

from ctxviz import InputError, audit, count
from ctxviz.cache.pairs import logged_pair
from ctxviz.cli import main

RULES = "Follow the house rules at all times. " * 250
CLAUDE = "claude-sonnet-4-6"
MARK = {"type": "ephemeral"}


def tool(name):
    return {"type": "function", "function": {"name": name, "description": f"Use {name}. " * 80}}


def turns(first, last, who="a"):
    """From the question of turn `first` to that of turn `last`."""
    messages = []
    for turn in range(first, last + 1):
        messages += [
            {"role": "user", "content": f"{who}{turn} asks. " + f"Question {who}{turn}. " * 40},
            {"role": "assistant", "content": f"{who}{turn} is told. " + f"Answer {who}{turn}. " * 40},
        ]
    return messages[:-1]


def body(messages, system=RULES, model="gpt-4o", **more):
    return {"model": model, "messages": [{"role": "system", "content": system}, *messages], **more}


def claude(messages, **more):
    return {"model": CLAUDE, "system": RULES, "messages": messages, **more}


def result(text):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]


def test_a_growing_chat_hits_in_steps_of_128():
    first, second = audit([body(turns(1, 1)), body(turns(1, 2))])
    assert (first.cached_tokens, first.input_tokens) == (0, count(body(turns(1, 1))))
    assert second.cached_tokens == (first.input_tokens - 3) // 128 * 128
    assert second.dollars < first.dollars


NOTE = {"role": "user", "content": "Summary of our talk so far: plums."}
SCHEMA = {"type": "json_schema", "json_schema": {"name": "x", "schema": {"type": "object"}}}
BREAKS = {
    "cut": (body(turns(1, 4)), body(turns(2, 5)), "messages[1]"),
    "summary": (body(turns(1, 4)), body([NOTE, *turns(3, 5)]), "messages[1]"),
    "system": (body(turns(1, 2)), body(turns(1, 3), f"Be kind. {RULES}"), "messages[0]"),
    "timestamp": (
        body(turns(1, 2), f"It is 2026-03-01 09:15. {RULES}"),
        body(turns(1, 3), f"It is 2026-03-01 09:16. {RULES}"),
        "messages[0]",
    ),
    "tools": (body(turns(1, 2), tools=[tool("a")]), body(turns(1, 3), tools=[tool("b")]), "tools[0]"),
    "reordered": (
        body(turns(1, 2), tools=[tool("a"), tool("b")]),
        body(turns(1, 3), tools=[tool("b"), tool("a")]),
        "tools[0]",
    ),
    "schema": (body(turns(1, 2)), body(turns(1, 3), response_format=SCHEMA), "schema"),
    "model": (body(turns(1, 2)), body(turns(1, 3), model="gpt-4.1"), ""),
    "cleared": (
        body([*turns(1, 1), *result("A long result. " * 50), *turns(2, 4)]),
        body([*turns(1, 1), *result("[cleared]"), *turns(2, 5)]),
        "messages[3]",
    ),
    "edited": (body(turns(1, 4)), body([*turns(1, 1, "b"), *turns(1, 5)[1:]]), "messages[1]"),
    "varying": (
        body([{"role": "user", "content": f"Who signs? {RULES}"}], "Hi."),
        body([{"role": "user", "content": f"When is it due? {RULES}"}], "Hi."),
        "messages[1]",
    ),
    "settings": (
        claude(turns(1, 2), cache_control=MARK),
        claude(turns(1, 3), cache_control=MARK, thinking={"type": "enabled", "budget_tokens": 2000}),
        "messages[0]",
    ),
    "unmarked": (claude(turns(1, 2)), claude(turns(1, 3)), ""),
    "short": (body(turns(1, 1), "Hi."), body(turns(1, 2), "Hi."), ""),
}


@pytest.mark.parametrize("cause", BREAKS)
def test_each_miss_has_its_cause_place_and_price(cause):
    earlier, later, place = BREAKS[cause]
    missed = audit([earlier, later])[1]
    assert (missed.cause, missed.place, missed.earlier) == (cause, place, 0)
    assert 0 < missed.lost_dollars < missed.dollars


def test_a_timestamp_costs_the_system_prompt_that_it_opens():
    first, second = audit(BREAKS["timestamp"][:2])
    assert second.lost_tokens > 0.98 * first.input_tokens


def test_openai_reuses_the_start_of_a_changed_message_and_anthropic_does_not():
    systems = [f"{RULES} It is 09:15.", f"{RULES} It is 09:16."]
    assert audit([body(turns(1, 1), system) for system in systems])[1].cached_tokens >= 1920
    marked = [claude(turns(1, 1), system=system, cache_control=MARK) for system in systems]
    assert audit(marked)[1].cached_tokens == 0


def test_a_new_question_that_asks_for_a_summary_is_not_a_rewritten_summary():
    asked = [[{"role": "user", "content": f"Summarize this: {topic * 200}"}] for topic in ("plums ", "moss ")]
    assert audit(map(body, asked))[1].cause in (None, "rounded")


@pytest.mark.parametrize(
    "join", [lambda *texts: " ".join(texts), lambda *texts: [{"type": "text", "text": t} for t in texts]]
)
def test_a_shared_document_with_no_mark_after_it_is_unmarked(join):
    system = [{"type": "text", "text": RULES, "cache_control": MARK}]
    log = [
        claude([{"role": "user", "content": join("The lease runs on. " * 600, question)}], system=system)
        for question in ("Who signs?", "When is it due?")
    ]
    assert audit(log)[1].cause == "unmarked"


def test_times_may_be_written_out():
    log = [claude(turns(1, turn), cache_control=MARK) for turn in (1, 2, 3)]
    times = ["2026-03-01T09:00:00Z", "2026-03-01T10:04:00+01:00", datetime(2026, 3, 1, 9, 10)]
    assert [each.cause for each in audit(log, times=times)] == [None, None, "expired"]
    with pytest.raises(InputError, match="noon"):
        audit(log, times=["noon"])
    with pytest.raises(InputError, match="oldest first"):
        audit(log, times=times[::-1])


def test_a_pair_shares_at_least_what_can_be_a_hit():
    log = [body(turns(1, 1), f"{RULES} It is 09:1{minute}.") for minute in (5, 6)]
    assert logged_pair(*log).shared_tokens >= audit(log)[1].cached_tokens > 0


def test_interleaved_chats_each_follow_their_own():
    audited = audit([body(turns(1, turn, who)) for turn in (3, 4) for who in "ab"])
    assert [each.earlier for each in audited[2:]] == [0, 1]
    assert {each.cause for each in audited} <= {None, "rounded"}
    trimmed = audit([body(turns(1, 4)), body(turns(1, 4, "b")), body(turns(2, 5))])[2]
    assert (trimmed.cause, trimmed.earlier) == ("cut", 0)


def test_each_use_renews_the_lifetime():
    log = [claude(turns(1, turn), cache_control=MARK) for turn in range(1, 6)]
    audited = audit(log, times=[0, 250, None, 500, 801])
    assert [each.cause for each in audited] == [None, None, None, None, "expired"]


def test_an_hour_lasts_longer_and_costs_twice_the_input():
    log = [claude(turns(1, turn), cache_control=MARK | {"ttl": "1h"}) for turn in (1, 2)]
    first, second = audit(log, times=[0, 3000])
    assert second.cached_tokens == first.written_tokens > 0
    assert first.dollars == pytest.approx(2 * audit([claude(turns(1, 1))])[0].dollars, rel=0.01)


@pytest.mark.parametrize(("last", "hits"), [(10, True), (11, False)])
def test_a_read_looks_20_blocks_back(last, hits):
    later = audit([claude(turns(1, turn), cache_control=MARK) for turn in (1, last)])[1]
    assert (later.cached_tokens > 0, later.cause) == (hits, None if hits else "unmarked")


def test_only_the_marked_prefix_is_read():
    system = [{"type": "text", "text": RULES, "cache_control": MARK}]
    first, second = audit([claude(turns(1, turn), system=system) for turn in (2, 3)])
    assert (second.cached_tokens, second.written_tokens) == (first.written_tokens, 0)
    assert second.cause == "unmarked"


def test_newer_openai_models_mark_the_question_unless_told_not_to():
    log = [body(turns(1, turn), model="gpt-5.6-sol") for turn in (1, 2)]
    first, second = audit(log)
    assert second.cached_tokens == first.written_tokens > 0
    explicit = audit([each | {"prompt_cache_options": {"mode": "explicit"}} for each in log])[1]
    assert (explicit.cached_tokens, explicit.cause) == (0, "unmarked")


def test_an_unlisted_model_is_counted_but_never_priced_at_zero():
    second = audit([body(turns(1, turn), model="vllm/mine") for turn in (1, 2)])[1]
    assert second.cached_tokens > 0
    assert second.dollars is second.lost_dollars is None


def test_the_requests_are_left_unchanged():
    log = list(BREAKS["settings"][:2])
    before = copy.deepcopy(log)
    audit(log)
    assert log == before


def test_bad_input_is_named():
    assert audit([]) == []
    with pytest.raises(InputError, match="Request 2"):
        audit([body([]), {"model": "gpt-4o"}])
    with pytest.raises(InputError, match="a list of request bodies"):
        audit(body([]))


def test_a_pair_shows_the_exact_character():
    pair = logged_pair(*BREAKS["timestamp"][:2])
    (same, old), (_, new) = pair.around(pair.earlier), pair.around(pair.later)
    assert (same, old[:2], new[:2]) == ("It is 2026-03-01 09:1", "5.", "6.")


@pytest.mark.parametrize("cause", BREAKS)
def test_the_command_names_each_cause(cause, tmp_path, capsys):
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(map(json.dumps, BREAKS[cause][:2])))
    assert main(["audit", str(log), "--json"]) == 0
    assert [each["cause"] for each in json.loads(capsys.readouterr().out)["requests"]] == [None, cause]
    assert main(["audit", str(log)]) == 0
    assert "Cure" in capsys.readouterr().out


def test_the_command_turns_away_a_transcript(tmp_path, capsys):
    (tmp_path / "chat.txt").write_text("User: Hi\nAssistant: Hello")
    assert main(["audit", str(tmp_path / "chat.txt")]) == 1
    assert "not a log of requests" in capsys.readouterr().err


def test_predictions_match_recorded_bills(shared):
    check = subprocess.run([sys.executable, shared / "check.py", "cache"], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr
