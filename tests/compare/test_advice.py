import json
from dataclasses import replace

import pytest

import ctxviz
from ctxviz.chat import Call, Chat, Log, Message, ToolCall, Usage
from ctxviz.cli import main
from ctxviz.compare import advise, compare, shortlist, table
from ctxviz.compare.terms import MEANING, meaning_for
from ctxviz.memory import embedding
from ctxviz.providers.openai.wire import to_openai
from ctxviz.scenario import Scenario
from ctxviz.scenario.examples import example
from ctxviz.watch import suggest
from tests.compare.chats import FILLER, chat_of, compared, scenario_of, terms_of

MODEL = "claude-sonnet-4-5"
RULE = "Never touch the billing folder."


def agent_log(turns=12, result=200, misses=(), pause=10):
    """Its hidden prompt grows, its reasoning is sealed, and it delegates. No policy is to gain by these."""
    messages, size, cached = [], 20_000, 0
    for turn in range(turns):
        call = ToolCall(f"c{turn}", "read", "{}")
        messages.append(Message("user", FILLER if turn else RULE, time=1.76e9 + turn * pause))
        for reply in (
            Message("assistant", calls=(call,)),
            Message("assistant", "Done.", unlogged_tokens=300),
        ):
            size += 700 if reply.calls else 22 * result
            hit = 0 if turn in misses and reply.calls else cached
            usage = Usage(size, 50, hit, size - hit - 3, model=MODEL, call=f"m{len(messages)}")
            messages.append(replace(reply, usage=usage, time=1.76e9 + turn * pause))
            messages += [Message("tool", FILLER * result, call_id=call.id)] * len(reply.calls)
            cached = size - 3
    delegated = Call(Usage(90_000, 900, model=MODEL, call="d"), "delegated")
    chat = Chat(tuple(messages), model=MODEL, log=Log("test", other_calls=(delegated,)))
    return Scenario(chat=chat, window=200_000, model=MODEL, watched=("billing folder",))


@pytest.mark.parametrize("model", [MODEL, "claude-haiku-4-5"])
def test_a_policy_that_sends_what_the_log_sent_costs_what_the_log_did(model):
    comparison = compared(replace(agent_log(turns=8, misses={3, 6}), model=model))
    whole, recorded = comparison.outcomes["keep-all"], comparison.recorded
    assert (whole.sent_tokens, whole.hit_rate) == (recorded.sent_tokens, recorded.hit_rate)
    assert whole.dollars == pytest.approx(recorded.dollars)
    advice = advise(comparison)
    assert advice.best is None and advice.sentence.startswith("No policy beats what was recorded.")


def test_a_cheaper_policy_that_keeps_as_much_is_advised():
    comparison = compared(replace(agent_log(turns=20, misses=range(20)), window=50_000))
    best = advise(comparison).best
    assert best.dollars < comparison.recorded.dollars and best.name != "no-memory"


def test_an_agent_s_user_is_told_what_to_change():
    comparison = compared(agent_log(turns=30, misses=range(1, 30), pause=900))
    found = {saving.name: saving for saving in comparison.savings}
    assert set(found) == {"compact", "cap", "clear", "expired"}
    assert comparison.savings[0].name == "expired"
    assert all(0 < saving.dollars < comparison.recorded.dollars for saving in found.values())


def test_capping_saves_only_the_writes_and_reads_of_what_is_cut():
    scenario = agent_log(turns=2)
    replay = ctxviz.replay(scenario.chat, "recorded", window=200_000, model=MODEL)
    (cap,) = (saving for saving in compared(scenario).savings if saving.name == "cap")
    assert cap.dollars == pytest.approx((replay.tokens(2) - 2000) * (2 * 3.75 + 2 * 0.3) / 1e6, rel=0.05)


def test_what_was_pasted_to_an_agent_is_not_suggested():
    typed = f"{RULE} See line 343.\n17:    # always returns a writeable array\n    raise Error(582);"
    chat = replace(chat_of(typed, "Go on."), log=Log("test"))
    assert suggest(chat) == ["Never touch the billing folder"]


def test_no_memory_is_never_advised():
    assert (
        advise(compared(scenario_of("Take locker 417.", 30, pins={0}, watched=("417",)))).best.name
        != "no-memory"
    )


@pytest.mark.parametrize(
    "scenario",
    [
        example("bakery"),
        agent_log(turns=4, result=5),
        scenario_of("I am allergic to figs.", 60, "Hello?", window=400),
        scenario_of("The otter is Quill.", 60, "Who is the otter?", window=400, watched=("Quill",)),
        scenario_of(60, "Take locker 417.", 2, window=400, watched=("417",)),
        scenario_of(60, "Take locker 417.", 2, window=400, watched=("417",), model="our-own-model"),
        scenario_of("Oh, 9 owls.", 60, "Take locker 417.", 2, window=120, watched=("9 owls", "417", "zebra")),
        scenario_of(60, "The lid is mauve.", 12, "Take locker 417.", 2, window=200, watched=("mauve", "417")),
        scenario_of(3, window=10),
    ],
)
def test_the_shortlist_gives_the_advice_of_the_whole_comparison(scenario):
    short, whole = shortlist(terms_of(scenario), ["trim"]), compared(scenario)
    assert advise(short).sentence == advise(whole).sentence
    assert all(row in table.records(whole) for row in table.records(short))
    assert len(short.outcomes) < len(whole.outcomes)


def test_meaning_is_never_downloaded_and_waits_in_a_long_chat(monkeypatch, chats, capsys):
    monkeypatch.delenv(embedding.URL, raising=False)
    monkeypatch.setattr(embedding, "is_ready", lambda: True)
    assert [meaning_for([chat_of(turns)]) for turns in (10, 2000)] == ["included", "on request"]
    monkeypatch.setattr(embedding, "is_ready", lambda: False)
    assert main(["compare", chats, "--meaning"]) == 1
    assert "downloads nothing" in capsys.readouterr().err


def test_meaning_finds_what_words_miss(embeddings):
    scenario = scenario_of("We baked a lemon cake.", 30, "Which dessert was it?", watched=("lemon cake",))
    outcomes = compare(replace(terms_of(scenario), by_meaning=True)).outcomes
    assert (outcomes["retrieve"].kept, outcomes[MEANING].kept) == (0, 1)


@pytest.fixture
def chats(tmp_path):
    said = [chat_of(f"I am allergic to {food}.", 15, "Hello?") for food in ("figs", "<b>nuts</b>")]
    path = tmp_path / "chats.jsonl"
    path.write_text("\n".join(json.dumps({"messages": list(map(to_openai, c.messages))}) for c in said))
    return str(path)


def command(capsys, *words, code=0):
    assert main(["compare", *words, "--window", "200", "--no-meaning", "--json"]) == code
    report = json.loads(capsys.readouterr().out)
    return report, {row["policy"]: row for row in report["policies"]}


def test_many_chats_add_up(chats, capsys):
    flags = ("--watch", "figs", "--watch", "nuts")
    each = [command(capsys, chats, "--chat", number, *flags)[1]["record"] for number in "12"]
    report, rows = command(capsys, chats, "--all", *flags)
    assert (report["chats"], report["cautions"], rows["record"]["details_total"]) == (2, [], 2)
    for key in ("sent_tokens", "details_kept", "dollars"):
        assert rows["record"][key] == pytest.approx(sum(row[key] for row in each))


def test_ones_own_function_is_scored_as_the_policy_that_does_the_same(chats, tmp_path, capsys):
    code = tmp_path / "mine.py"
    code.write_text("def last(messages): return messages[-1:]\ndef broken(messages): return 1 / 0")
    flags = ("--function", f"{code}:last", "--must-keep", "figs")
    report, rows = command(capsys, chats, *flags, code=3)
    for key in ("sent_tokens", "details_kept", "dollars", "largest_tokens"):
        assert rows["your-function"][key] == rows["no-memory"][key]
    assert report["checked"] == "your-function"
    command(capsys, chats, *flags, "--check", "record")
    for name, cause in (("broken", "ZeroDivisionError at request 1"), ("absent", "no function named")):
        assert main(["compare", chats, "--function", f"{code}:{name}"]) == 1
        assert cause in capsys.readouterr().err


def test_the_report_is_one_file_in_which_text_stays_text(chats, tmp_path, capsys):
    report = tmp_path / "report.html"
    command(
        capsys, chats, "--all", "--watch", "<b>nuts</b>", "--max-tokens", "5", "--html", str(report), code=3
    )
    page = report.read_text("utf-8")
    assert "&lt;b&gt;nuts" in page and "FAILS: The largest request" in page
    assert not any(mark in page for mark in ("<b>", "<script", "src=", "href=", "url("))


@pytest.mark.parametrize(
    ("flag", "holds", "fails"),
    [("--min-hit-rate", "30%", "0.99"), ("--max-tokens", "9000", "900"), ("--must-keep", "Hello", "zebra")],
)
def test_audit_s_thresholds(tmp_path, capsys, flag, holds, fails):
    messages = list(map(to_openai, chat_of(FILLER * 100, "Hello?").messages))
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(json.dumps({"model": "gpt-4o", "messages": messages[:n]}) for n in (1, 3)))
    report = tmp_path / "report.html"
    assert [main(["audit", str(log), flag, each, "--html", str(report)]) for each in (holds, fails)] == [0, 3]
    assert f"{flag} fails" in capsys.readouterr().err and "<table>" in report.read_text("utf-8")
