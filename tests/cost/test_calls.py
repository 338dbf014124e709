"""The table of billed calls, its command, and the misses of a log."""

import json
import random
from datetime import UTC, datetime

import pytest

from ctxviz import replay
from ctxviz.chat import Call, Chat, Log, Message, Usage
from ctxviz.cli import main
from ctxviz.cost.calls import table_of
from ctxviz.cost.recorded import cured
from ctxviz.cost.replayed import bill_for
from ctxviz.files import load
from ctxviz.providers import catalog
from tests.cost.test_logs import HAIKU, MARK, RULES, SENT, SONNET, openai
from tests.files.common import lines

NOON = datetime(2026, 9, 14, 12, tzinfo=UTC).timestamp()


def logged(*bills, others=()):
    """A question and a reply for each (minute, usage)."""
    messages = []
    for minute, usage in bills:
        time = NOON + 60 * minute
        messages += [
            Message("user", "Go on.", time=time),
            Message("assistant", "Yes.", time=time, usage=usage),
        ]
    return Chat(tuple(messages), model=bills[0][1].model, log=Log("test", other_calls=tuple(others)))


def recorded(chat):
    replayed, model = replay(chat, "recorded", window=10**6, model=chat.model), catalog.lookup(chat.model)
    return replayed, model, bill_for(replayed, model, pause_seconds=0)


@pytest.mark.parametrize(
    ("model", "more", "dollars", "is_floor"),
    [
        ("gpt-5-mini", {}, 0.025, False),
        ("gpt-5-mini", {"tier": "flex"}, 0.0125, False),
        ("gpt-5-mini", {"tier": "scale"}, None, True),
        ("gpt-5-mini", {"searches": 2}, 0.045, False),
        ("gpt-5-nano", {"tier": "priority"}, 0.005, True),
        ("claude-opus-4-6", {"speed": "fast"}, 3, False),
        ("gpt-4-1", {}, 0.2, False),
        ("house-model", {}, None, True),
    ],
)
def test_a_call_has_its_own_price_or_is_named(model, more, dollars, is_floor):
    totals = table_of([logged((0, Usage(100_000, model=model, **more)))]).totals
    assert (totals.dollars, totals.is_floor, bool(totals.caveats())) == (
        pytest.approx(dollars),
        is_floor,
        is_floor,
    )


def test_a_model_newer_than_the_list_takes_its_familys_window():
    assert catalog.window_of("claude-opus-9") == (1_000_000, None, True)
    assert not catalog.window_of("gpt-5-1-instant").is_assumed
    assert catalog.window_of("house-model") is None


def test_a_pause_is_blamed_and_a_miss_with_no_sign_is_not():
    cold = Usage(50_000, written_tokens=50_000, model=SONNET)
    replayed, model, bill = recorded(logged((0, cold), (20, cold), (21, cold)))
    assert [line.cause for line in bill.lines] == [None, "expired", "unknown"]
    assert cured(replayed, model, "expired").saved_dollars == pytest.approx(0.05 * (3 * 3.75 - 2 * 6 - 0.3))


@pytest.mark.parametrize("seed", range(20))
def test_what_is_blamed_never_exceeds_the_bill(seed):
    chance = random.Random(seed)

    def usage():
        sizes = [chance.randrange(1, 300_000) for _ in range(5)]
        return Usage(*sizes, model=chance.choice([SONNET, SONNET, HAIKU, "gpt-5"]))

    minutes = sorted(chance.randrange(200) for _ in range(15))
    chat = logged(*((minute, usage()) for minute in minutes), others=[Call(usage(), "delegated", NOON)])
    *_, bill = recorded(chat)
    assert bill.dollars == pytest.approx(table_of([chat]).totals.dollars)
    assert bill.misses
    for line in bill.lines:
        assert 0 <= line.lost_dollars <= line.buckets.uncached + line.buckets.written + 1e-12


@pytest.mark.parametrize(
    ("cause", "body"),
    [
        ("unmarked", lambda n: {"system": RULES}),
        ("timestamp", lambda n: {"system": f"It is 09:0{n}. {RULES}", "cache_control": MARK}),
        (None, lambda n: {"system": RULES, "cache_control": MARK}),
    ],
)
def test_bodies_are_explained_and_cured(cause, body):
    log = lines(*(body(n) | {"model": SONNET, "messages": sent} for n, sent in enumerate(SENT)))
    replayed, model, bill = recorded(load(log).chats[0])
    assert (bill.source, [line.cause for line in bill.lines]) == ("bodies", [None, cause, cause])
    if cause:
        cure = cured(replayed, model, cause)
        assert (cure.saved_dollars > 0, cure.after.misses) == (True, ())


def test_a_folder_with_a_copy_a_bad_file_and_a_private_deployment(tmp_path, capsys):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    log = [
        {"request": openai(sent, model="prod"), "response": {"id": f"r{n}", "usage": usage}}
        for n, sent in enumerate(SENT)
    ]
    for name, content in {"a.jsonl": lines(*log), "copy.jsonl": lines(*log), "bad.json": b"{]"}.items():
        (tmp_path / name).write_bytes(content)

    def bill(*flags):
        assert main(["bill", str(tmp_path), "--json", *flags]) == 0
        report = json.loads(capsys.readouterr().out)
        assert (report["requests"], len(report["unread"])) == (3, 1)
        return report["dollars"]

    assert bill() is None
    assert bill("--alias", "prod=gpt-4o") == pytest.approx(3 * 0.0035)
    assert bill("--price", "prod=1,2", "--by", "day") == pytest.approx(3 * 0.0012)
    assert main(["bill", str(tmp_path), "--csv", "--by", "model"]) == 0
    assert "prod,3,3000,0,0,300," in capsys.readouterr().out


def test_a_log_with_no_usage_is_no_free_one(tmp_path, capsys):
    (path := tmp_path / "log.jsonl").write_bytes(lines(*map(openai, SENT)))
    assert main(["bill", str(path)]) == 1
    assert "No usage is recorded" in capsys.readouterr().err
