import gzip
import json
import os
import random
from dataclasses import replace

import pytest

from benchmarks import logs
from ctxviz.chat import Chat, Log, Message, Usage
from ctxviz.cli import main, serve
from ctxviz.cost import calls
from ctxviz.cost.calls import table_of
from ctxviz.desk import losses, spending
from ctxviz.desk.recorded import marks_of, money_of
from ctxviz.desk.spending import Spending
from ctxviz.engine import events
from ctxviz.errors import InputError
from ctxviz.files import growing, load
from ctxviz.follow import desks, folder, outlook, tail
from ctxviz.follow.folder import Followed
from ctxviz.follow.tail import Tail
from ctxviz.providers.catalog import lookup
from ctxviz.providers.models import Prices
from ctxviz.scenario import codec
from ctxviz.scenario.saved import scenario_for
from tests.conftest import ROOT

LOGS = {
    "Claude Code": lambda: logs.claude_code_log(120),
    "Codex": lambda: logs.codex_log(120),
    "capture": lambda: logs.captured_log(14),
    "pi": (ROOT / "ctxviz/data/examples/lost-rule.jsonl").read_bytes,
}
START = 1_790_000_000


def append(file, data):
    with file.open("ab") as stream:
        stream.write(data)


def worked_out(desk, replay, earlier=(None, None, None)):
    paid = money_of(desk, replay, earlier[0])
    marks = marks_of(replay, earlier[2])
    for at, event in enumerate(marks.events):
        if at not in marks.losses:
            marks.losses[at] = losses.losses(replay, event)
    return paid, Spending(replay, paid.bill, paid.totals, earlier[1]), marks


def figures(paid, spent, marks):
    rankings = (spent.by_kind, spent.by_tool, spent.by_file, spent.by_result)
    return paid.totals, paid.bill, [sorted(each) for each in rankings], marks.events, marks.losses


def follow_in_pieces(file, data, pieces, checks):
    """Cut anywhere, even inside a character. Each check compares with opening the same lines whole."""
    cuts = [0, *sorted(random.Random(0).sample(range(len(data)), pieces)), len(data)]
    followed, desk, replay, kept = Tail(file), None, None, (None, None, None)
    for number, (start, stop) in enumerate(zip(cuts, cuts[1:], strict=False)):  # noqa: RUF007
        append(file, data[start:stop])
        followed.poll()
        if not (chat := followed.chat) or not chat.log:
            continue
        desk, replay = desks.moved_on(desk or scenario_for(chat), replay, chat)
        kept = worked_out(desk, replay, kept)
        if (pieces - number) % (pieces // checks) == 0 and followed.chats == 1:
            [whole] = load(data[:stop]).chats
            opened = scenario_for(whole).replay()
            assert (chat.messages, chat.log.requests) == (whole.messages, whole.log.requests)
            assert kept[0].totals == table_of([whole]).totals
            assert figures(*kept) == figures(*worked_out(desk, opened))
            assert (replay.setup, replay.requests) == (opened.setup, opened.requests)
            assert replay.sent(replay.requests[-1]) == opened.sent(opened.requests[-1])
    assert replay.requests


@pytest.mark.parametrize("app", LOGS)
def test_a_log_followed_in_pieces_is_the_log_opened_whole(app, tmp_path):
    follow_in_pieces(tmp_path / "log.jsonl", LOGS[app](), 60, 4)


def test_a_real_log_with_compactions_is_too(shared, tmp_path):
    data = gzip.decompress((shared / "data/logs/claude_code/three_compactions.jsonl.gz").read_bytes())
    follow_in_pieces(tmp_path / "log.jsonl", data, 150, 5)


@pytest.mark.parametrize("app", ["Claude Code", "Codex", "capture"])
def test_an_update_reads_only_the_end_of_the_log(app, tmp_path, monkeypatch):
    file, lines, read = tmp_path / "log.jsonl", LOGS[app]().splitlines(keepends=True), []
    file.write_bytes(b"".join(lines[:-3]))
    (followed := Tail(file)).poll()
    for module in (growing, tail):
        monkeypatch.setattr(
            module, "read_records", lambda r, f=module.read_records: read.append(len(r)) or f(r)
        )
    for line in lines[-3:]:
        append(file, line)
        followed.poll()
    assert 0 < max(read) < len(lines) / 2


def test_an_update_prices_and_measures_only_the_end_of_the_log(tmp_path, monkeypatch):
    file, lines, work = tmp_path / "log.jsonl", logs.claude_code_log(400).splitlines(keepends=True), []
    file.write_bytes(b"".join(lines[:-3]))
    (followed := Tail(file)).poll()
    desk, replay = desks.moved_on(scenario_for(followed.chat), None, followed.chat)
    kept = worked_out(desk, replay)
    for module, name in ((calls, "row_of"), (spending, "_kind"), (spending, "_paid"), (events, "_between")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, f=real: work.append(f) or f(*a))
    append(file, b"".join(lines[-3:]))
    followed.poll()
    worked_out(*desks.moved_on(desk, replay, followed.chat), kept)
    assert len(set(work)) == 4 and len(work) < 30


@pytest.mark.parametrize(
    "last", [Usage(100, call="0", model="my-own"), Usage(900, call="new", model="claude-haiku-4-5")]
)
def test_a_repeated_call_or_a_new_model_is_billed_as_in_the_whole_log(last):
    def chat(bills):
        turns = ((Message("user", "Hi"), Message("assistant", "Yes", usage=each)) for each in bills)
        return Chat(sum(turns, ()), model="my-own", log=Log("app"))

    bills = [Usage(100 + number, call=str(number), model="my-own") for number in range(6)]
    desk = replace(scenario_for(chat(bills)), model="gpt-4o")  # whose prices stand in
    desk, replay = desks.moved_on(desk, None, desk.chat)
    earlier = money_of(desk, replay)
    desk, replay = desks.moved_on(desk, replay, chat([*bills, last]))
    assert money_of(desk, replay, earlier).totals == table_of([desk.chat], lookup("gpt-4o")).totals


def test_a_broken_line_is_owned_up_to_and_half_a_line_is_not(tmp_path):
    file, lines = tmp_path / "log.jsonl", LOGS["Claude Code"]().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[:9]) + b"\n" + lines[9][:40])
    (followed := Tail(file)).poll()
    assert followed.gap == ""
    append(file, b"\n" + lines[10])
    followed.poll()
    assert followed.gap == "1 broken line may have held a bill."


def test_a_folder_s_log_has_the_bill_of_its_delegated_tasks(shared, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(folder, "_SEARCH_SHARE", 0)
    followed, source = Followed(tmp_path), shared / "data/logs/claude_code/subagent_files"
    for file in sorted(source.rglob("*.gz"), key=lambda path: len(path.parts)):
        (tmp_path / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
        followed.poll()
    assert main(["bill", str(tmp_path), "--json"]) == 0
    billed, totals = json.loads(capsys.readouterr().out), table_of([followed.chat]).totals
    assert (totals.requests, totals.dollars) == (billed["requests"], pytest.approx(billed["dollars"]))
    assert totals.requests > table_of([followed.tail.chat]).totals.requests


def test_of_an_export_s_chats_the_newest_is_shown(tmp_path):
    chats = json.loads(logs.claude_export(3, turns=1))
    chats[1]["chat_messages"][-1]["content"][0]["start_timestamp"] = "2027-01-01T00:00:00Z"
    (file := tmp_path / "conversations.json").write_text(json.dumps(chats))
    (followed := Tail(file)).poll()
    assert followed.chat.title.startswith("Chat 2")


def test_a_compaction_s_losses_are_looked_for_once(tmp_path, monkeypatch):
    file, lines, looks = tmp_path / "log.jsonl", logs.claude_code_log(900).splitlines(keepends=True), []
    at = next(at for at, line in enumerate(lines) if b"compact_boundary" in line)
    monkeypatch.setattr(losses, "losses", lambda _, event: looks.append(event.after.end))
    followed, desk, replay, kept = Tail(file), None, None, (None, None, None)
    for piece in (b"".join(lines[:at]), *lines[at : at + 12]):
        append(file, piece)
        followed.poll()
        desk, replay = desks.moved_on(desk or scenario_for(followed.chat), replay, followed.chat)
        kept = worked_out(desk, replay, kept)
    assert 0 < len(looks) == len(set(looks))


def test_a_codex_log_has_the_window_that_it_last_gave(tmp_path, capsys):
    file = tmp_path / "log.jsonl"
    file.write_bytes(LOGS["Codex"]())
    (followed := Tail(file)).poll()
    desk, replay = scenario_for(followed.chat), None
    assert desk.window == 272_000
    for given, window in ((258_400, 258_400), (None, 258_400), (10**20, 258_400), (95_000, 95_000)):
        started = {"type": "task_started", "model_context_window": given}
        append(file, json.dumps({"type": "event_msg", "payload": started}).encode() + b"\n")
        followed.poll()
        desk, replay = desks.moved_on(desk, replay, followed.chat)
        assert desk.window == scenario_for(load(file).chats[0]).window == window
    assert "% full. " in outlook.window_sentence(replay, [])
    assert codec.decode(codec.encode(desk)) == desk
    for flags, window in (([], 95_000), (["--model", "gpt-4o"], 128_000), (["--window", "90000"], 90_000)):
        assert main(["replay", str(file), "--json", *flags]) == 0
        assert json.loads(capsys.readouterr().out)["window"] == window


def test_a_rewind_to_long_ago_is_followed(tmp_path):
    file, data = tmp_path / "log.jsonl", LOGS["Claude Code"]()
    lines = [json.loads(line) for line in data.splitlines()]
    file.write_bytes(data)
    (followed := Tail(file)).poll()
    append(file, json.dumps(lines[0] | {"uuid": "again", "parentUuid": lines[1]["uuid"]}).encode())
    followed.poll()
    assert followed.chat == load(file).chats[0]
    assert len(followed.chat.messages) < 10


def test_a_file_may_come_late_be_rewritten_or_go(tmp_path):
    file = tmp_path / "log.jsonl"
    (followed := Tail(file)).poll()
    assert (followed.chat, followed.fault) == (None, "The file is not there.")
    for data in (
        logs.claude_code_log(9),
        logs.codex_log(20),
        logs.codex_log(5),
        b"User: Hi\nAssistant: Hello",
    ):
        file.write_bytes(data)
        followed.poll()
        assert (followed.chat, followed.fault) == (load(data).chats[0], "")
    file.unlink()
    followed.poll()
    assert (followed.chat.messages[0].text, followed.fault) == ("Hi", "The file is not there.")


def test_a_folder_gives_its_newest_log_that_is_no_delegated_task(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_SEARCH_SHARE", 0)
    (followed := Followed(tmp_path)).poll()
    assert followed.fault == "The folder holds no log yet."
    task = logs.claude_code_log(5, 3).replace(b'"isSidechain": false', b'"isSidechain": true')
    files = {"a": logs.claude_code_log(5), "b": logs.codex_log(5), "task": task, "settings": b'{"a": 1}'}
    names = []
    for age, (name, data) in enumerate(files.items()):
        (tmp_path / f"{name}.jsonl").write_bytes(data)
        os.utime(tmp_path / f"{name}.jsonl", (START + age, START + age))
        followed.poll()
        names.append(followed.tail.file.stem)
    assert names == ["a", "b", "b", "b"]


def test_a_session_that_opens_with_a_side_request_is_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_SEARCH_SHARE", 0)
    side = logs.claude_code_log(5, 3).replace(b'"isSidechain": false', b'"isSidechain": true')
    (file := tmp_path / "a.jsonl").write_bytes(b"".join(side.splitlines(keepends=True)[:2]))
    os.utime(file, (START, START))
    (followed := Followed(tmp_path)).poll()
    assert followed.chat is None
    append(file, logs.claude_code_log(9))
    followed.poll()
    assert followed.tail.file == file


def test_two_logs_that_grow_at_once_do_not_swap_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_SEARCH_SHARE", 0)
    monkeypatch.setattr(folder.time, "time", lambda: START + second)
    followed, names = Followed(tmp_path), []
    for second, name in ((0, "a"), (1, "b"), (2, "a"), (3, "b"), (4, "a"), (70, "a")):
        (file := tmp_path / f"{name}.jsonl").write_bytes(logs.claude_code_log(5))
        os.utime(file, (START + second, START + second))
        followed.poll()
        names.append(followed.tail.file.stem)
    assert "".join(names) == "abbbba"


@pytest.mark.parametrize(
    ("status", "response", "failure"),
    [
        (400, {"error": {"message": "Too long."}}, "Status 400, “Too long.”"),
        (502, "<html>", "Status 502."),
        (None, None, "The app hung up before any answer came."),
        (200, {"choices": [{"message": {"role": "assistant", "content": "Yes"}}]}, ""),
    ],
)
def test_a_first_call_with_no_usage_has_its_real_window_and_a_failure_is_told(
    status, response, failure, tmp_path
):
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi"}]}
    line = json.dumps({"status": status, "request": body, "response": response})
    (file := tmp_path / "calls.jsonl").write_text(line + "\n")
    (followed := Tail(file)).poll()
    desk = scenario_for(followed.chat)
    assert (desk.as_recorded, desk.window, followed.failure) == (True, 128_000, failure)
    append(file, LOGS["capture"]())
    followed.poll()
    assert followed.failure == ""


def recorded(sizes, model="claude-haiku-4-5", time=START, **usage):
    turns = (
        (
            Message("user", "Hi", time=time),
            Message("assistant", "Yes", usage=Usage(size, model=model, **usage)),
        )
        for size in sizes
    )
    return scenario_for(Chat(sum(turns, ()), model=model, log=Log("app"))).replay()


@pytest.mark.parametrize(
    ("replay", "said"),
    [
        (
            ([80_000, 90_000, 100_000],),
            "50% full. Estimate: room for 10 more requests at 10,000 tokens each.",
        ),
        (([150_000, 160_000, 30_000, 40_000],), "20% full. Estimate: room for 16 more requests"),
        (([100_000],), "50% full. The pace is not known yet."),
        (([100, 200, 300], "my-own-model"), "Its size is not known"),
        (([100_000, 200_000, 300_000],), "Its size is not known"),
    ],
)
def test_the_window_is_forecast_only_where_the_log_can_tell(replay, said):
    assert outlook.window_sentence(recorded(*replay), []).startswith(said)


@pytest.mark.parametrize(
    ("fields", "idle", "said"),
    [
        ({}, 100, "Estimate: it expires in 3 min. Resending then costs $0.125, where a hit costs $0.01"),
        ({}, 301, "Estimate: it has expired. Resending now costs $0.125"),
        ({"long_written_tokens": 100_000}, 600, "Estimate: it expires in 50 min. Resending then costs $0.20"),
        ({"written_tokens": 0}, 0, "The last request left nothing in it."),
        ({"time": None}, 0, "When it expires is not known"),
        ({"cache_reported": False}, 0, "Not known"),
        ({"model": "my-own-model"}, 0, "Its lifetime is not known"),
    ],
)
def test_the_cache_is_forecast_only_where_the_log_can_tell(fields, idle, said):
    replay = recorded([100_000], **{"written_tokens": 100_000} | fields)
    assert outlook.cache_sentence(replay, [], Prices(), START + idle).startswith(said)


def compacted(before, after):
    messages = (*recorded(before).chat.messages, Message("system", "Summary", injected="compaction"))
    messages += recorded(after).chat.messages if after else (Message("user", "Go on"),)
    replay = scenario_for(Chat(messages, model="claude-haiku-4-5", log=Log("app"))).replay()
    return replay, events.events(replay)


def test_nothing_is_forecast_between_a_compaction_and_the_next_bill():
    fresh = compacted([180_000, 190_000, 199_000], [])
    assert outlook.window_sentence(*fresh).startswith("The app has just compacted. How full")
    assert outlook.cache_sentence(*fresh, Prices(), START).startswith("The summary is not in it yet")
    assert not outlook.is_nearly_full(*fresh)


@pytest.mark.parametrize(
    ("size", "warns"), [(50_000, False), (95_000, True), (101_000, True), (150_000, False), (195_000, True)]
)
def test_it_warns_near_the_window_and_near_the_size_that_was_last_compacted(size, warns):
    log = compacted([100_000], [size - 2000, size - 1000, size])
    assert outlook.window_sentence(*log).endswith("last compacted at 50%.")
    assert outlook.is_nearly_full(*log) == warns


def test_a_what_if_keeps_its_settings_as_the_log_grows():
    longer = recorded([10, 20, 30]).chat
    desk = replace(scenario_for(recorded([10]).chat), as_recorded=False, window=999)
    desk, replay = desks.moved_on(desk, desk.replay(), longer)
    assert (desk.window, desk.as_recorded, len(replay.requests)) == (999, False, 3)


@pytest.mark.parametrize(
    ("words", "flags", "warns"),
    [
        ("--server.port 8600", "--server.port 8600", False),
        ("--server.port 8600 . --follow", "--server.address=127.0.0.1 --server.port 8600", False),
        (". --server.address=localhost", "--server.address=localhost", False),
        (". --server.address 0.0.0.0", "--server.address 0.0.0.0", True),
    ],
)
def test_a_path_is_served_to_this_computer_unless_an_address_is_given(
    words, flags, warns, monkeypatch, capsys
):
    started = []
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setattr(serve.subprocess, "call", started.extend)
    serve.run(words.split())
    assert started[5:] == flags.split()
    assert bool(os.environ) == ("." in words.split())
    assert ("Anyone who can reach" in capsys.readouterr().err) == warns


@pytest.mark.parametrize("words", ["--follow", ". .", "no-such.jsonl", "no/such.jsonl --follow"])
def test_a_bad_path_is_refused(words):
    with pytest.raises(InputError):
        serve.parse(words.split())
