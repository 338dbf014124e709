"""Every billed call of an agent's log stands once, whether the log is read whole or scanned."""

import gzip
import io
import json
from dataclasses import replace

import pytest

from benchmarks import logs
from ctxviz.cost.calls import table_of
from ctxviz.errors import InputError
from ctxviz.files import load
from ctxviz.files.agent_calls import billed_of, once
from ctxviz.files.agent_scan import scan
from ctxviz.providers.usage import usage_of
from ctxviz.scenario import Scenario, codec
from ctxviz.scenario.saved import scenario_for
from tests.checks import holds
from tests.files.common import SAID_HELLO, lines, said
from tests.files.test_agent_logs import ITEMS, bill, call, item, line, result, sent


def usages(found):
    calls = [call.usage for log in once(found) for call in log.calls]
    return sorted(calls, key=lambda usage: (usage.input_tokens, usage.call))


def billed(*contents):
    """The input and output of each call and the count of compactions, on which reader and scan agree."""
    read = [billed_of(chat) for content in contents for chat in load(content).chats]
    scanned = [log for content in contents for log in scan(io.BytesIO(content))]
    assert usages(read) == usages(scanned)
    [compactions] = {sum(len(log.compactions) for log in once(found)) for found in (read, scanned)}
    return [(usage.input_tokens, usage.output_tokens) for usage in usages(read)], compactions


def used(sent, output=1):
    return {"input_tokens": sent, "output_tokens": output}


def progress(uuid, parent, inner):
    data = {"type": "agent_progress", "agentId": "t", "message": inner}
    return {"type": "progress", "uuid": uuid, "parentUuid": parent, "data": data}


def test_claude_code_counts_delegated_work_once_in_all_three_places():
    first, last = (
        line("s1", "s0", "assistant", "A", "d1", used(20)),
        line("s2", "s1", "assistant", "B", "d2", used(30)),
    )
    last["message"]["model"] = "claude-haiku-4-5"
    main = lines(
        line("q", None, "user", "Hello", sessionId="s"),
        line("a", "q", "assistant", call("x"), "m", used(10)),
        progress("p", "a", first),
        line("r", "a", "user", result("x"), toolUseResult={"agentId": "t", "usage": used(30, 99)}),
        line("dead", "r", "assistant", "No.", "n", used(40)),
        line("b", "r", "assistant", "Yes.", "o", used(50)),
    )
    own = {"isSidechain": True, "agentId": "t", "sessionId": "s"}
    task = lines(*(each | own for each in (line("s0", None, "user", "Look"), first, last)))
    every = [(10, 1), (20, 1), (30, 99), (40, 1), (50, 1)], 0
    assert billed(main) == billed(main, task) == billed(task, main, main) == every
    parent, child = (load(content).chats[0].log for content in (main, task))
    assert sorted(each.kind for each in parent.other_calls) == ["delegated", "delegated", "rewound"]
    assert (child.id, child.parent) == ("t", parent.id)
    assert usages([*scan(io.BytesIO(main)), *scan(io.BytesIO(task))])[2].model == "claude-haiku-4-5"


def test_claude_code_marks_what_its_app_kept_cleared_and_sealed():
    sealed = line(
        "a", "q", "assistant", [{"type": "thinking", "signature": "x" * 720}, *call("x")], "m", used(9)
    )
    sealed["message"]["stop_reason"] = None
    kept = {"preservedSegment": {"headUuid": "b"}}
    shown = {"attachment": {"type": "hook_additional_context"}, "rendered": [{"content": "It is frozen."}]}
    log = lines(
        line("q", None, "user", "Hello"),
        sealed,
        line("r", "a", "user", result("x")),
        {
            "uuid": "c",
            "parentUuid": "r",
            "type": "system",
            "microcompactMetadata": {"compactedToolIds": ["x"]},
        },
        line("b", "c", "assistant", "Done.", "n", used(8)),
        {"uuid": "d", "logicalParentUuid": "b", "subtype": "compact_boundary", "compactMetadata": kept},
        line("e", "d", "user", "So far", isCompactSummary=True),
        {"uuid": "f", "parentUuid": "e", "type": "attachment", **shown},
    )
    messages = load(log).chats[0].messages
    assert [m.unlogged_tokens for m in messages] == [0, 100, 0, 0, 8000, 0]
    assert [m.survives for m in messages] == [0, 0, 0, 1, 0, 0]
    assert (messages[3].clears, messages[5].injected, messages[5].text) == (
        ("x",),
        "context",
        "It is frozen.",
    )
    assert [m.usage.output_is_floor for m in messages if m.usage] == [True, False]
    assert billed(log, log) == ([(8, 1), (9, 1)], 1)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"cache_creation": {"ephemeral_1h_input_tokens": 4, "ephemeral_5m_input_tokens": 3}},
        {"cache_creation": {"ephemeral_1h_input_tokens": 9}},
        {"service_tier": "priority"},
        {"speed": "fast"},
        {"server_tool_use": {"web_search_requests": 2}},
        {"cache_read_input_tokens": None},
        {"prompt_tokens": 500},
    ],
)
def test_claude_codes_short_way_to_a_bill_equals_the_general_one(more):
    given = used(3) | {"cache_read_input_tokens": 90, "cache_creation_input_tokens": 7} | more
    found = scan(io.BytesIO(lines(line("a", None, "assistant", "Hi", "m", given))))
    assert usages(found) == [replace(usage_of(given), call="m")]


def meta(name, **fields):
    return {"type": "session_meta", "payload": {"id": name, **fields}}


def test_codex_forks_repeat_their_parents_calls_and_strangers_do_not():
    history = [ITEMS[0], item("developer", "New rules"), {"type": "compaction"}]
    compacted = {"type": "compacted", "payload": {"message": "", "replacement_history": history}}
    past = [*map(sent, ITEMS), bill(10), bill(10), compacted]
    parent = lines(meta("p"), *past)
    fork = lines(meta("f", forked_from_id="p"), meta("p"), *past, *map(sent, ITEMS), bill(20))
    assert billed(fork, parent) == billed(parent + fork) == ([(10, 2), (20, 2)], 1)
    assert billed(parent, lines(meta("other"), *past)) == ([(10, 2), (10, 2)], 2)
    assert [len(log.calls) for log in once(scan(io.BytesIO(fork)) + scan(io.BytesIO(parent)))] == [1, 1]
    assert [(m.injected or m.role, m.survives) for m in load(parent).chats[0].messages] == [
        ("user", 1),
        ("assistant", 0),
        ("compaction", 0),
        ("context", 0),
    ]


def test_codex_response_records_add_only_what_no_count_repeats():
    def record(name, tokens):
        return {"type": "token_usage_record", "payload": {"response_id": name, "usage": used(tokens, 2)}}

    tools = sent(
        {"type": "additional_tools", "role": "developer", "tools": [{"type": "function", "name": "run"}]}
    )
    start = [meta("s"), tools, *map(sent, ITEMS), record("a", 10)]
    assert billed(lines(*start, bill(10), record("b", 30))) == ([(10, 2), (30, 2)], 0)
    [chat] = load(lines(*start)).chats
    assert ([m.usage and m.usage.call for m in chat.messages], len(chat.tools)) == ([None, "a"], 1)


def test_a_message_of_an_unknown_kind_is_told_and_is_never_a_reply():
    codex = lines(sent({"type": "newer", "role": "developer"}), *map(sent, ITEMS))
    for log in (codex, lines(PI, pi("newer", ""), pi("user", "Hello"), pi("assistant", "Hi there", 9))):
        assert said(load(log)) == SAID_HELLO
        assert "Skipped 1 message of a kind that is not known." in load(log).notices


def pi(role, text, tokens=0, **fields):
    message = {"role": role, "content": [{"type": "text", "text": text}], "timestamp": 1000 + tokens}
    if role == "assistant":
        message["usage"] = {"input": 1, "cacheRead": tokens - 1, "output": 2} if tokens else {}
        message["stopReason"] = "stop" if tokens else "aborted"
    return {"type": "message", "message": message, **fields}


PI = {"type": "session", "id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/"}


def test_pi_version_1_keeps_a_tail_by_its_index():
    shell = {"role": "bashExecution", "command": "ls", "output": "a.py"}
    log = lines(
        PI,
        pi("user", "Hello"),
        pi("assistant", "Hi there", 10),
        {"type": "message", "message": shell},
        {"type": "message", "message": shell | {"excludeFromContext": True}},
        pi("assistant", "Hm"),
        {"type": "compaction", "summary": "So far", "firstKeptEntryIndex": 2},
    )
    assert [(m.injected or m.role, m.survives) for m in load(log).chats[0].messages] == [
        ("user", 0),
        ("assistant", 1),
        ("context", 1),
        ("compaction", 0),
    ]


def test_pi_follows_its_tree_and_bills_every_branch_once_across_forks():
    past = [
        pi("user", "Hello", id="q", parentId=None),
        pi("assistant", "Left", 10, id="x", parentId="q"),
        pi("assistant", "Hi there", 20, id="a", parentId="q"),
        {"type": "compaction", "id": "c", "parentId": "a", "summary": "So far", "firstKeptEntryId": "a"},
    ]
    parent = lines(PI, *past)
    header = PI | {"id": "f", "parentSession": "/sessions/2026_s.jsonl"}
    fork = lines(header, *past, pi("assistant", "More", 30, id="m", parentId="c"))
    assert said(load(parent)) == [*SAID_HELLO, ("compaction", "So far")]
    assert [m.survives for m in load(parent).chats[0].messages] == [0, 1, 0]
    assert load(fork).chats[0].log.parent == "s"
    assert table_of([*load(parent).chats, *load(fork).chats]).totals.delegated_requests == 0
    assert billed(fork, parent) == billed(parent + fork) == ([(10, 2), (20, 2), (30, 2)], 1)


def test_gemini_cli_reads_its_document_and_its_lines_alike():
    header = {"sessionId": "s", "projectHash": "h"}
    answer = [{"functionResponse": {"id": "c", "name": "ls", "response": {"output": "a.py"}}}]
    asked = {"id": "q", "type": "user", "content": [{"text": "Hello"}]}
    begun = {"id": "a", "type": "gemini", "content": "Hi there", "tokens": None}
    done = begun | {
        "tokens": {"input": 10, "tool": 1, "cached": 4, "output": 2, "thoughts": 3},
        "toolCalls": [{"id": "c", "name": "ls", "args": {}, "result": answer}],
    }
    document = lines(header | {"messages": [asked, {"type": "info", "content": "Saved"}, done]})
    changes = lines(
        *(header, asked, begun, {"$set": {"summary": "Greeting"}}, done),
        {"id": "r", "type": "user", "content": answer},
        {"id": "x", "type": "gemini", "content": "Undone", "tokens": {"input": 20}},
        {"$rewindTo": "x"},
    )
    assert said(load(document)) == said(load(changes)) == [*SAID_HELLO, ("tool", '{"output":"a.py"}')]
    assert billed(document, changes) == ([(11, 5), (20, 0)], 0)
    assert load(changes).chats[0].title == "Greeting"


@pytest.mark.parametrize(("last", "missing"), [({"input": 9}, 0), (None, 1), ({"input": "n/a"}, 1)])
def test_a_gemini_reply_with_no_usage_makes_the_bill_a_floor(last, missing):
    reply = {
        "id": "a",
        "type": "gemini",
        "content": "Hi",
        "model": "gemini-2.5-flash",
        "tokens": {"input": 5},
    }
    later = (reply | {"id": "b", "tokens": tokens} for tokens in (None, last))
    log = lines(
        {"sessionId": "s", "projectHash": "h"}, {"id": "q", "type": "user", "content": "Hello"}, reply, *later
    )
    stored = codec.decode(codec.encode(Scenario(chat=load(log).chats[0])))
    totals = table_of([stored.chat]).totals
    assert (totals.unbilled_requests, totals.is_floor) == (missing, bool(missing))
    assert [each.unbilled for each in scan(io.BytesIO(log))] == [missing]


CHAT = [{"role": role, "content": text} for role, text in SAID_HELLO]


def test_swe_agent_has_one_total_and_no_request_for_its_demonstration():
    history = [*(each | {"is_demo": True} for each in CHAT), *CHAT]
    stats = {"tokens_sent": 90, "tokens_received": 9, "api_calls": 3}
    loaded = load(lines({"trajectory": [], "history": history, "info": {"model_stats": stats}}))
    assert said(loaded) == [("context", "Hello"), ("context", "Hi there"), *SAID_HELLO]
    [total] = loaded.chats[0].log.other_calls
    assert (total.kind, total.requests, total.usage.input_tokens) == ("total", 3, 90)


def test_tau_bench_gives_a_chat_for_each_run():
    loaded = load(json.dumps([{"task_id": n, "reward": 1.0, "traj": CHAT} for n in range(2)]).encode())
    assert (said(loaded, 1), loaded.chats[1].title) == (SAID_HELLO, "Task 1, reward 1")


@pytest.mark.parametrize(
    "record",
    [
        {"type": "session", "id": 7, "user": "ann"},
        PI | {"browser": "Firefox"},
        {"sessionId": "s", "projectHash": "h", "events": [1]},
        {"trajectory": [[0, 1]], "history": [0.5, 0.4]},
        {"task_id": 1, "traj": [[0, 1]]},
    ],
)
def test_a_look_alike_is_refused_with_what_was_seen(record):
    with pytest.raises(InputError, match=f"keys {next(iter(record))}"):
        load(lines(record))


def test_the_scan_reads_odd_lines_counts_broken_ones_and_declines_other_files():
    half_an_emoji = json.dumps(line("a", None, "assistant", "\ud83d", "m", used(10))).encode()
    [log] = scan(io.BytesIO(b"\xef\xbb\xbf" + half_an_emoji + b'\r\n\n{"usage": {"inp'))
    assert (len(log.calls), log.broken_lines) == (1, 1)
    assert [scan(io.BytesIO(other)) for other in (b"", b"User: Hi", logs.request_log(2))] == [None] * 3


def test_reader_and_scan_agree_on_long_logs():
    calls, compactions = billed(logs.claude_code_log(900), logs.codex_log(900))
    assert len(calls) > 600
    assert compactions == 2


def test_reader_and_scan_agree_on_real_logs(shared):
    paths = sorted((shared / "data/logs").rglob("*.jsonl.gz"))
    assert len(billed(*(gzip.decompress(path.read_bytes()) for path in paths))[0]) > 1000


@pytest.mark.parametrize("check", ["bills", "rebuilt"])
def test_real_logs_add_up_and_are_rebuilt(shared, check):
    assert holds(shared / "check_logs.py", check)


def test_codex_forks_that_reach_the_same_total_keep_their_own_calls():
    def born(moment):
        return f"019d7e2f-{moment:04x}-7310-951c-94020254dfc9"

    def turn(moment, tokens):
        return [
            {"type": "turn_context", "payload": {"turn_id": born(moment)}},
            *map(sent, ITEMS),
            bill(tokens),
        ]

    past = [meta(born(1)), *turn(2, 10)]
    left, right = ([meta(born(n), forked_from_id=born(1)), *past, *turn(n + 1, 20)] for n in (3, 5))
    twig = [meta(born(7), forked_from_id=born(3)), *left, *turn(8, 30)]
    assert billed(lines(*left), lines(*right))[0] == [(10, 2), (20, 2), (20, 2)]
    assert billed(*(lines(*log) for log in (twig, past, left, right)))[0] == [
        (10, 2),
        (20, 2),
        (20, 2),
        (30, 2),
    ]


@pytest.mark.parametrize(("source", "rows"), [("cli", [(1, 0), (1, 0)]), ({"subagent": {}}, [(2, 1)])])
def test_a_fork_has_a_row_of_its_own_and_is_not_delegated(source, rows):
    past = [meta("p"), *map(sent, ITEMS), bill(10)]
    child = [meta("f", forked_from_id="p", source=source), *past, *map(sent, ITEMS), bill(20)]
    chats = [load(lines(*log)).chats[0] for log in (past, child)]
    assert [(g.totals.requests, g.totals.delegated_requests) for g in table_of(chats).grouped()] == rows
    assert codec.decode(codec.encode(scenario_for(chats[1]))).chat.log == chats[1].log
