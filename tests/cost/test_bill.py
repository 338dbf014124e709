from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz import Chat, Message, Policy, audit, replay
from ctxviz.cache.pairs import replayed_pair
from ctxviz.chat import ToolCall, Usage
from ctxviz.cost import findings
from ctxviz.cost.bills import money
from ctxviz.cost.replayed import as_recorded, bill_for
from ctxviz.cost.what_if import Sizes
from ctxviz.policy import PRESETS
from ctxviz.providers import catalog
from ctxviz.providers.models import Model, Prices, Tier
from ctxviz.providers.openai.wire import to_openai
from ctxviz.providers.table import rules_for
from ctxviz.scenario.examples import example
from ctxviz.text import tables

ESTIMATE = catalog.lookup("estimate")
PRICED = Model(name="gpt-4o", prices=Prices(2, 8, 1))


def bakery(preset="trim", pause=30, model=ESTIMATE, **changes):
    scenario = replace(example("bakery"), policy=Policy.preset(preset, **changes), model=model.name)
    return bill_for(scenario.replay(), model, pause_seconds=pause)


def causes(billed):
    return {miss.cause for miss in billed.misses}


def talk(turns, seed=0):
    messages = [Message("system", "Answer in full. " * 400)]
    for turn in range(turns):
        topic = ("plums", "trains", "moss")[(turn + seed) % 3]
        messages += [
            Message("user", f"{turn}: my {topic} code is K{turn}. " + f"More on {topic}. " * (5 + seed)),
            Message("assistant", f"{turn}. " + "It is so. " * (20 + 7 * turn)),
        ]
    return Chat(tuple(messages))


policies = st.builds(
    Policy.preset,
    st.sampled_from(sorted(PRESETS)),
    timestamp=st.sampled_from(["none", "top", "end"]),
    retrieved_first=st.booleans(),
)
models = st.sampled_from(["estimate", "gpt-4o", "gpt-5.6-sol", "claude-sonnet-4-6", "deepseek-v4-flash"])


@given(policies, models, st.integers(0, 12), st.sampled_from([0, 30, 4000]))
def test_buckets_add_up_and_every_lost_token_has_a_cause(policy, name, turns, pause):
    played, model = replay(talk(turns), policy, window=3000, model=name), catalog.lookup(name)
    billed = bill_for(played, model, pause_seconds=pause)
    for line, request in zip(billed.lines, played.requests, strict=True):
        assert line.input_tokens == request.input_tokens
        assert min(line.uncached_tokens, line.cached_tokens, line.written_tokens) >= 0
        assert line.cached_tokens <= line.shared_tokens <= line.resent_tokens <= line.input_tokens
        assert (line.cause is not None) == (line.cached_tokens < line.resent_tokens)
        assert 0 <= line.lost_dollars <= line.resent_dollars <= line.dollars + 1e-12
    plain = bill_for(played, model, pause_seconds=pause, caching=False)
    assert plain.dollars == pytest.approx(billed.dollars_without_cache)
    assert (plain.cached_tokens, plain.written_tokens, plain.misses) == (0, 0, ())


@given(policies, models, st.integers(0, 5), st.sampled_from([0, 30, 200, 4000]))
def test_audit_agrees_with_bill_on_the_same_requests(policy, name, seed, pause):
    played = replay(talk(12, seed), policy, window=3000, model=name)
    lines = bill_for(played, catalog.lookup(name), pause_seconds=pause).lines
    bodies = [{"model": name, "messages": list(map(to_openai, played.sent(r)))} for r in played.requests]
    if rules_for(name).reuse == "marks":
        # The best places: the end of each request, and wherever a later one will stop matching it.
        for request, line in zip(played.requests, lines, strict=True):
            bodies[request.number]["messages"][-1]["cache_control"] = {"type": "ephemeral"}
            if line.earlier is not None and (
                count := played.shared(request, played.requests[line.earlier]).messages
            ):
                bodies[line.earlier]["messages"][count - 1]["cache_control"] = {"type": "ephemeral"}
                bodies[request.number]["messages"][count - 1]["cache_control"] = {"type": "ephemeral"}
    audited = audit(bodies, times=[pause * number for number in range(len(bodies))])
    # Anthropic's estimate is rounded once a message in a replay, and once a request in a body.
    slack = 0.01 if name.startswith("claude") else 0
    for line, each in zip(lines, audited, strict=True):
        for bucket in ("input_tokens", "cached_tokens", "written_tokens"):
            assert abs(getattr(each, bucket) - getattr(line, bucket)) <= slack * line.input_tokens


def test_the_bakery_misses_where_the_cut_moves():
    billed = bakery()
    (miss,) = billed.misses
    assert (miss.cause, miss.numbers, miss.tokens) == ("cut", (12, 13), 2 * 1275)
    assert miss.dollars == pytest.approx(2 * 1275 * (1.25 - 0.1) / 1e6)
    assert billed.lines[-1].cached_tokens == 1500


def test_a_timestamp_at_the_top_breaks_every_request_and_at_the_end_few_tokens():
    top, end = bakery("keep-all", timestamp="top"), bakery("keep-all", timestamp="end")
    assert (top.cached_tokens, causes(top)) == (0, {"timestamp"})
    assert top.saved_dollars < 0
    assert [line.lost_tokens for line in end.lines[1:]] == [25] * 13


def test_pauses_longer_than_the_lifetime_miss():
    assert bakery("keep-all", pause=300).misses == ()
    late = bakery("keep-all", pause=301)
    assert (late.cached_tokens, causes(late)) == (0, {"expired"})


def test_message_times_win_over_the_pause():
    chat = Sizes(turns=3).chat()
    times = [None, 0, 1, 60, 61, 1000, 1001]
    timed = Chat(tuple(replace(m, time=t) for m, t in zip(chat.messages, times, strict=True)))
    billed = bill_for(replay(timed, window=8000), ESTIMATE, pause_seconds=9999)
    assert [line.cause for line in billed.lines] == [None, None, "expired"]


def test_the_calls_of_one_turn_have_no_pause_between_them():
    messages = (
        Message("user", "Look it up."),
        Message("assistant", calls=(ToolCall("1", "look", "{}"),)),
        Message("tool", "Found.", call_id="1"),
        Message("assistant", "Done."),
        Message("user", "Thanks."),
    )
    billed = bill_for(replay(Chat(messages), window=500), ESTIMATE, pause_seconds=9999)
    assert [line.cause for line in billed.lines] == [None, None, "expired"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (Policy.preset("summary"), "summary"),
        (Policy.preset("record"), "record"),
        (Policy.preset("retrieve", retrieved_first=True), "retrieved"),
    ],
)
def test_a_rewritten_note_is_named(policy, cause):
    assert cause in causes(bill_for(replay(talk(12), policy, window=3000), ESTIMATE, pause_seconds=0))


def test_cleared_results_are_named():
    scenario = replace(example("agent"), policy=Policy.preset("clear-tools"))
    assert "cleared" in causes(bill_for(scenario.replay(), ESTIMATE, pause_seconds=0))


def test_the_summarizer_and_the_output_are_paid_for():
    played = replay(talk(12), "summary", window=3000, model="gpt-4o")
    calls = [request.summary_call for request in played.requests if request.summary_call]
    billed = bill_for(played, PRICED, pause_seconds=0, caching=False)
    summarizing = sum(2 * call.input_tokens + 8 * call.output_tokens for call in calls)
    output = 8 * sum(request.reply_tokens for request in played.requests)
    assert summarizing > 0
    assert billed.dollars * 1e6 == pytest.approx(2 * billed.input_tokens + output + summarizing)


def test_openai_reads_in_steps_from_its_minimum_and_writes_free():
    sizes = Sizes(fixed_tokens=900, question_tokens=50, reply_tokens=250, turns=3)
    lines = bill_for(sizes.replay("keep-all", 8000), PRICED, pause_seconds=0).lines
    assert [(line.cached_tokens, line.written_tokens, line.cause) for line in lines] == [
        (0, 0, None),
        (0, 0, "short"),
        (1152, 0, "rounded"),
    ]


def test_a_long_request_pays_its_tier():
    model = replace(PRICED, tiers=(Tier(1600, Prices(4, 0)),))
    lines = bill_for(Sizes(turns=2).replay("trim", 8000), model, pause_seconds=0, caching=False).lines
    assert [line.buckets.uncached * 1e6 for line in lines] == pytest.approx([1550 * 2, 1850 * 4])


def test_gemini_is_promised_nothing():
    billed = bakery(model=catalog.lookup("gemini-2.5-flash"))
    assert (billed.cached_tokens, causes(billed)) == (0, {"unpromised"})
    assert findings.cache_finding(billed).endswith("promises no cache hit.")


@pytest.mark.parametrize(
    ("model", "minimum"),
    [
        *[("claude-opus-5", 512), ("claude-sonnet-5-5", 512), ("claude-sonnet-5", 1024)],
        *[("claude-3-7-sonnet", 1024), ("claude-opus-4-8", 1024), ("claude-opus-4-7", 2048)],
        *[("claude-3-5-haiku", 2048), ("claude-opus-4-6", 4096), ("claude-haiku-4-5", 4096)],
        *[("o3", 1024), ("gpt-5.5", 2048), ("vllm/qwen", 16)],
    ],
)
def test_minimums(model, minimum):
    assert rules_for(model).minimum == minimum


def test_as_recorded_prices_the_usage_in_the_log():
    usage = Usage(1000, output_tokens=10, cached_tokens=600, written_tokens=100)
    chat = Chat((Message("user", "Hi"), Message("assistant", "Hello", usage=usage), Message("user", "Bye")))
    recorded = as_recorded(replay(chat, window=100), Model(name="claude-x", prices=Prices(2, 8, 1, 3)))
    assert (len(recorded.lines), recorded.hit_rate, recorded.estimated) == (1, 0.6, False)
    assert recorded.dollars * 1e6 == pytest.approx(300 * 2 + 600 * 1 + 100 * 3 + 10 * 8)
    assert as_recorded(example("bakery").replay(), ESTIMATE) is None


def test_one_request_explains_why_nothing_is_cached():
    billed = bill_for(Sizes(turns=1).replay("trim", 8000), ESTIMATE, pause_seconds=0)
    assert "needs an earlier request" in findings.cache_finding(billed)


@pytest.mark.parametrize(
    ("dollars", "shown"),
    [
        (0, "$0.00"),
        (0.5, "$0.50"),
        (0.012345, "$0.0123"),
        (0.0069, "$0.00690"),
        (1.01, "$1.01"),
        (-2, "−$2.00"),
        (1234.5, "$1,234"),
    ],
)
def test_money(dollars, shown):
    assert money(dollars) == shown


def test_a_csv_holds_numbers_where_the_page_rounds_them():
    row = [money(3024.4567), money(-0.001234567), findings.percent(0.9987)]
    assert tables.to_csv("abc", [row]).split()[1] == "3024.4567,-0.001234567,0.9987"


@pytest.mark.parametrize("preset", PRESETS)
def test_two_replayed_requests_share_at_least_what_can_be_a_hit(preset):
    replayed = replay(talk(12), Policy.preset(preset), window=2800, model="gpt-4o")
    billed = bill_for(replayed, PRICED, pause_seconds=0)
    for line in billed.lines[1:]:
        pair = replayed_pair(
            replayed, replayed.requests[line.earlier], replayed.requests[line.number], billed.rules
        )
        assert pair.shared_tokens == line.shared_tokens >= line.cached_tokens
