"""Logs as people have them: what they record is priced, and an odd line costs only itself."""

import json

import pytest

from ctxviz import replay
from ctxviz.cli import main
from ctxviz.cost.replayed import as_recorded, bill_for
from ctxviz.files import load
from ctxviz.providers import catalog
from tests.files.common import assistant, lines, user

RULES = "Follow the house rules at all times. " * 250
SONNET, HAIKU = "claude-sonnet-4-6", "claude-haiku-4-5"
CHAT = [user("q1"), assistant("a1"), user("q2"), assistant("a2"), user("q3")]
SENT = [CHAT[:1], CHAT[:3], CHAT]
MARK = {"type": "ephemeral"}


def openai(messages, **more):
    return {"model": "gpt-4o", "messages": [{"role": "system", "content": RULES}, *messages], **more}


def claude(messages, **more):
    return {"system": [{"type": "text", "text": RULES, "cache_control": MARK}], "messages": messages, **more}


def gemini(messages):
    roles = {"user": "user", "assistant": "model"}
    contents = [{"role": roles[m["role"]], "parts": [{"text": m["content"]}]} for m in messages]
    return {"systemInstruction": {"parts": [{"text": RULES}]}, "contents": contents}


def converse(messages):
    return {
        "modelId": f"us.anthropic.{SONNET}",
        "system": [{"text": RULES}, {"cachePoint": {"type": "default"}}],
        "messages": [m | {"content": [{"text": m["content"]}]} for m in messages],
    }


def claude_code(*replies):
    """A question and its reply for each (minute, model, usage)."""
    records = []
    for at, (minute, model, usage) in enumerate(replies):
        for message in (user(RULES), assistant("Yes.") | {"id": str(at), "model": model, "usage": usage}):
            ids = {"uuid": str(len(records)), "parentUuid": str(len(records) - 1) if records else None}
            time = f"2026-03-01T09:{minute:02}:00Z"
            records.append(ids | {"type": message["role"], "message": message, "timestamp": time})
    chat = load(lines(*records)).chats[0]
    return replay(chat, window=200_000, model=chat.model)


def written(tokens, lifetime):
    split = {f"ephemeral_{lifetime}_input_tokens": tokens}
    return {"input_tokens": 0, "cache_creation_input_tokens": tokens, "cache_creation": split}


@pytest.fixture
def command(tmp_path, capsys):
    def run(records, *flags, code=0):
        (log := tmp_path / "log.jsonl").write_bytes(lines(*records))
        assert main(["audit", str(log), *flags]) == code, capsys.readouterr().err
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in flags else out, err

    return run


@pytest.mark.parametrize(("lifetime", "price", "cause"), [("5m", 3.75, "expired"), ("1h", 6, None)])
def test_the_lifetime_that_a_log_bought_sets_the_price_and_what_expires(lifetime, price, cause):
    replayed = claude_code((0, SONNET, written(3000, lifetime)), (20, SONNET, written(1000, lifetime)))
    model = catalog.lookup(SONNET)
    assert as_recorded(replayed, model).dollars == pytest.approx(4000 * price / 1e6)
    first, second = bill_for(replayed, model, pause_seconds=0).lines
    assert first.buckets.written == pytest.approx(first.written_tokens * price / 1e6)
    assert second.cause == cause


def test_each_recorded_request_has_its_own_models_price():
    usage = {"input_tokens": 10_000, "output_tokens": 1000}
    replayed = claude_code((0, SONNET, usage), (1, HAIKU, usage))
    for chosen in (HAIKU, "gpt-4o"):
        recorded = as_recorded(replayed, catalog.lookup(chosen))
        assert [line.dollars for line in recorded.lines] == pytest.approx([0.045, 0.015])


LOGS = {
    "a prefill": lambda m: claude([*m, assistant("{")], model=SONNET),
    "a model beside the body": lambda m: {"model": SONNET, "request": claude(m)},
    "a model in the response": lambda m: {"request": claude(m), "response": {"model": SONNET}},
    "Bedrock's call": lambda m: {"modelId": f"us.anthropic.{SONNET}", "body": json.dumps(claude(m))},
    "Bedrock's log": lambda m: {"modelId": f"us.anthropic.{SONNET}", "input": {"inputBodyJson": claude(m)}},
    "Bedrock's Converse": converse,
}


@pytest.mark.parametrize("shape", LOGS)
def test_each_shape_of_log_gets_the_same_hits(shape, command):
    plain, _ = command([claude(m, model=SONNET) for m in SENT], "--json")
    report, _ = command(map(LOGS[shape], SENT), "--json")
    assert len(report["requests"]) == 3
    assert report["cached_tokens"] == plain["cached_tokens"] > 0
    assert report["dollars"] == pytest.approx(plain["dollars"], rel=0.15)


@pytest.mark.parametrize(("shape", "model"), [(claude, SONNET), (gemini, "gemini-2.5-flash")])
def test_a_log_that_names_no_model_asks_for_one(shape, model, command):
    assert "--model" in command(map(shape, SENT), code=1)[1]
    report, _ = command(map(shape, SENT), "--model", model, "--json")
    assert [each["input_tokens"] > 2000 for each in report["requests"]] == [True] * 3


def test_a_gemini_log_is_audited(command):
    report, _ = command([gemini(m) | {"model": "models/gemini-2.5-flash"} for m in SENT], "--json")
    assert [each["cause"] for each in report["requests"]] == [None, "unpromised", "unpromised"]


@pytest.mark.parametrize(
    ("odd", "why"),
    [
        ({"model": "text-embedding-3-small", "input": "plums"}, "not a chat model"),
        ({"model": "text-embedding-3-small", "input": ["plums", "moss"]}, "record 2"),
        (openai([user("Hi")], model="house-model-7"), "No price is listed"),
        (openai([user("Hi")], tools=[{"type": "function", "function": {}}]), "name"),
    ],
)
def test_one_odd_line_is_named_and_the_rest_is_priced(odd, why, command):
    first, *rest = map(openai, SENT)
    clean, _ = command([first, *rest], "--json")
    report, warnings = command([first, odd, *rest], "--json")
    assert report["dollars"] == clean["dollars"]
    assert [each["record"] for each in report["requests"]] == [1, 3, 4]
    assert "record 2" in warnings
    assert why in warnings


def test_a_log_saved_newest_first_gets_the_same_bill(command):
    log = [{"ts": 1_770_000_000 + 30 * at, "request": openai(m)} for at, m in enumerate(SENT)]
    report, warnings = command(log[::-1], "--json")
    assert report["dollars"] == command(log, "--json")[0]["dollars"]
    assert [each["record"] for each in report["requests"]] == [3, 2, 1]
    assert "newest first" in warnings


def test_what_was_billed_stands_beside_the_prediction(command):
    def answered(messages, cached):
        usage = {"prompt_tokens": 2048, "prompt_tokens_details": {"cached_tokens": cached}}
        return {"request": openai(messages), "response": {"usage": usage}}

    out, _ = command(map(answered, SENT, (0, 1536 + 384, 0)))
    assert "As recorded, 31% of the input was a cache hit" in out
    assert "Request 3 got fewer hits than predicted" in out
