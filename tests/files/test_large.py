"""Large exports, archives inside archives, several files at once, and a host's memory."""

import gzip
import importlib
import io
import json
import sys
from types import SimpleNamespace

import psutil
import pytest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from benchmarks import logs
from ctxviz.chat import Chat, Log, Message, Usage
from ctxviz.cli import main
from ctxviz.cost import calls
from ctxviz.errors import InputError
from ctxviz.files import host, load, long_lists
from ctxviz.files.loaded import Reading, Shelf, Watcher
from ctxviz.files.opening import read_several
from ctxviz.scenario import Scenario, codec, saved
from tests.files.common import HELLO, SAID_HELLO, lines, said

EXPORT = logs.chatgpt_export(6, turns=2)
WRAPS = {
    "plain": bytes,
    "indented, with a mark": lambda data: (
        json.dumps(json.loads(data), indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig")
    ),
    "gzip": gzip.compress,
    "a ZIP in a ZIP": lambda data: logs.zipped({"a/1.zip": logs.zipped({"c.json": data}), "b.csv": b"a,b"}),
}


@pytest.fixture
def all_are_large(monkeypatch):
    monkeypatch.setattr(long_lists, "LEAST_BYTES", 0)
    monkeypatch.setattr(long_lists, "_STEP", 997)


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("data", [EXPORT, logs.claude_export(6, turns=2)], ids=["ChatGPT", "Claude"])
def test_a_large_export_is_listed_without_its_chats_and_gives_the_same(data, wrap, request):
    whole = load(data)
    request.getfixturevalue("all_are_large")
    listed = saved.read(WRAPS[wrap](data))
    assert isinstance(listed.chats, Shelf) and all(map(callable, listed.chats.entries))
    assert (listed.listing, tuple(listed.chats)) == (whole.listing, whole.chats)
    assert load(WRAPS[wrap](data)).chats == whole.chats


@pytest.mark.parametrize(("tail", "cause"), [(b"", "ends too soon"), (b'"\n"' + EXPORT, "broken there")])
def test_a_large_export_opens_as_far_as_it_is_whole(all_are_large, tail, cause):
    loaded = saved.read(EXPORT[: EXPORT.index(b"Chat 4:")] + tail)
    assert len(loaded.chats) == 3
    assert loaded.notices[0].startswith("Skipped all after chat 3.") and cause in loaded.notices[0]


def test_reading_reports_its_progress_and_stops_when_its_watcher_raises(all_are_large):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        saved.read(EXPORT, Watcher(progress, lambda size: None))
    assert 0.4 < max(shares) < 0.6


def test_zips_inside_a_zip_share_one_limit_and_one_depth():
    inner = logs.zipped({"a.json": b" " * 600_000})
    with pytest.raises(InputError, match="Unpacked, the file is over the limit of 1 MB"):
        load(logs.zipped({"a.zip": logs.zipped({"a.json": b" " * 1_200_000})}), max_bytes=1_000_000)
    assert (
        "over the limit"
        in load(
            logs.zipped({"c.json": lines(HELLO), "a.zip": inner, "b.zip": inner}), max_bytes=1_000_000
        ).notices[0]
    )
    for _ in range(3):
        inner = logs.zipped({"a.zip": inner})
    with pytest.raises(InputError, match="more than 3 ZIPs deep"):
        load(inner)


def test_several_files_open_as_one_and_a_bad_one_is_named():
    files = {
        "hello.json.gz": gzip.compress(lines(HELLO)),
        "export.zip": logs.zipped({"conversations.json": EXPORT, "upload.json": lines(HELLO)}),
        "notes.txt": b"Buy milk",
        "desk.json": codec.encode_whole(Scenario()).encode(),
    }
    loaded = read_several(list(files.items()), Reading())
    assert (len(loaded.chats), said(loaded)) == (7, SAID_HELLO)
    assert loaded.notices[:2] == (
        "Skipped notes.txt. Found text with no speakers (“Buy milk”).",
        "Skipped desk.json. It is a saved scenario. Open it by itself, and not in a ZIP.",
    )


def test_a_dash_is_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(lines(HELLO)))))
    assert main(["replay", "-", "--json"]) == 0
    assert [m["text"] for m in json.loads(capsys.readouterr().out)["messages"]] == ["Hello", "Hi there"]


def leave_free(monkeypatch, megabytes):
    """The process's real size moves with the garbage that other tests leave."""
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=300_000_000))
    monkeypatch.setenv(host.VARIABLE, str(300 + host._HEADROOM // 1_000_000 + megabytes))


def test_what_a_host_cannot_hold_is_refused_before_it_is_unpacked(monkeypatch):
    leave_free(monkeypatch, 50)
    with host.share() as need:
        watcher = Watcher(lambda share: None, need)
        with pytest.raises(InputError, match="takes about 70 MB of memory"):
            saved.read(logs.zipped({"a.json": b" " * 10_000_000}), watcher)
        assert said(saved.read(lines(HELLO), watcher)) == SAID_HELLO


def test_many_small_files_do_not_slip_past_a_full_host(monkeypatch):
    leave_free(monkeypatch, -80)
    with host.share() as need:
        watcher = Watcher(lambda share: None, need)
        assert said(saved.read(lines(HELLO), watcher)) == SAID_HELLO
        with pytest.raises(InputError, match="0 MB free"):
            saved.read(logs.zipped({f"{n}.json": EXPORT for n in range(20)}), watcher)


def test_an_upload_that_the_host_cannot_hold_is_refused_before_it_arrives(monkeypatch):
    importlib.import_module("ctxviz.ui.uploads")
    leave_free(monkeypatch, 50)
    with pytest.raises(HTTPException, match="413"):
        MultiPartParser(Headers({"Content-Length": "40000000"}), None).parse().send(None)


def test_a_chat_is_billed_for_the_work_it_delegated_in_other_files():
    def chat(name, parent, tokens):
        reply = Message("assistant", "Done", usage=Usage(tokens, model="gpt-4o", call=name))
        return Chat((Message("user", "Go"), reply), log=Log("App", name, parent))

    chats = [chat("task", "main", 30), chat("main", "", 100)]
    table = calls.table_of(chats)
    [row] = table.grouped()
    assert calls.table_of([saved.with_delegated(chats[row.log], row, table)]).totals == row.totals
    assert (row.totals.input_tokens, row.totals.delegated_requests) == (130, 1)


def test_visitors_share_what_is_free(monkeypatch):
    leave_free(monkeypatch, 300)
    with host.share() as second:
        with host.share() as first:
            first(200_000_000)
            with pytest.raises(InputError, match="busy"):
                second(200_000_000)
        second(200_000_000)


def test_a_containers_limit_is_the_hosts(monkeypatch, tmp_path):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "some").write_text("512000000\n")
    monkeypatch.delenv(host.VARIABLE, raising=False)
    monkeypatch.setattr(host, "_CONTAINER_LIMITS", (tmp_path / "none", tmp_path / "some", tmp_path / "gone"))
    assert host.memory_bytes() == 512_000_000
