import json
from dataclasses import replace

import pytest

from benchmarks import logs
from ctxviz.chat import Usage
from ctxviz.files import load
from tests.files.common import SAID_HELLO, lines, said


def line(uuid, parent, kind, content, reply=None, usage=None, **fields):
    message = {"role": kind, "content": content, "id": reply, "usage": usage}
    return {"uuid": uuid, "parentUuid": parent, "type": kind, "message": message, **fields}


def call(name):
    return [{"type": "tool_use", "id": name, "name": "Read", "input": {}}]


def result(name):
    return [{"type": "tool_result", "tool_use_id": name, "content": f"result {name}"}]


def test_claude_code_joins_a_split_reply_and_bills_it_once():
    bill = {
        "input_tokens": 3,
        "cache_read_input_tokens": 90,
        "cache_creation_input_tokens": 7,
        "output_tokens": 1,
    }
    loaded = load(
        lines(
            line("q", None, "user", "Hello", timestamp="2025-01-01T00:00:00.000Z"),
            line("a", "q", "assistant", "Reading.", "m", bill),
            line("b", "a", "assistant", call("x"), "m", bill),
            line("x", "b", "user", result("x")),
            line("c", "b", "assistant", call("y"), "m", bill),
            line("d", "c", "assistant", call("y"), "m", bill | {"output_tokens": 40}),
            line("y", "d", "user", result("y")),
            line("e", "x", "assistant", "Done.", "n"),
        )
    )
    assert said(loaded) == [
        ("user", "Hello"),
        ("assistant", "Reading."),
        ("tool", "result x"),
        ("tool", "result y"),
        ("assistant", "Done."),
    ]
    question, reply = loaded.chats[0].messages[:2]
    assert ([c.id for c in reply.calls], reply.usage, question.time) == (
        ["x", "y"],
        Usage(100, 40, 90, 7, call="m"),
        1735689600,
    )


def test_claude_code_tells_what_was_typed_from_what_was_injected():
    reminder = "<system-reminder>Be good</system-reminder>"
    loaded = load(
        lines(
            line("a", None, "user", "Expanded skill", isMeta=True),
            line("b", "a", "user", "<command-name>/model</command-name>\n<command-args></command-args>"),
            line(
                "c", "b", "user", [{"type": "text", "text": reminder}, {"type": "text", "text": "<b>Fix</b>"}]
            ),
            line("d", "c", "assistant", "API Error", isApiErrorMessage=True),
            line("e", "d", "user", "[Request interrupted by user]"),
            {
                "uuid": "f",
                "parentUuid": "e",
                "type": "attachment",
                "attachment": {"type": "queued_command", "prompt": "Also"},
            },
        )
    )
    assert [role for role, _ in said(loaded)] == ["context", "context", "context", "user", "context", "user"]
    assert [text for role, text in said(loaded) if role == "user"] == ["<b>Fix</b>", "Also"]


def test_claude_code_rewinds_compactions_and_delegated_tasks():
    loaded = load(
        lines(
            {"type": "summary", "summary": "Greeting", "leafUuid": "a"},
            line("s1", None, "user", "Search one", isSidechain=True),
            line("q", None, "user", "Hello"),
            line("t1", None, "user", "Search two", isSidechain=True),
            line("s2", "s1", "assistant", "One", isSidechain=True),
            line("a", "q", "assistant", "Hi there"),
            line("dead", "a", "user", "Oops"),
            {
                "uuid": "cut",
                "parentUuid": None,
                "logicalParentUuid": "a",
                "type": "system",
                "subtype": "compact_boundary",
            },
            line("note", "cut", "user", "So far", isCompactSummary=True),
            line("q", None, "user", "Hello"),
            line("t2", "t1", "assistant", "Two", isSidechain=True),
        )
    )
    assert said(loaded) == [*SAID_HELLO, ("compaction", "So far")]
    assert said(loaded, 2) == [("user", "Search two"), ("assistant", "Two")]
    assert [chat.title for chat in loaded.chats] == [
        "Greeting",
        "Delegated task: Search one",
        "Delegated task: Search two",
    ]
    assert "Skipped 1 line on branches that were rewound." in loaded.notices


@pytest.mark.parametrize(
    "parents", [(None, None, None), ("x", "y", "z"), ("a", "b", "c"), (None, "a", "gone")]
)
def test_claude_code_with_bad_links_is_read_in_file_order(parents):
    chat = [*SAID_HELLO, ("user", "Bye")]
    log = (line(key, parent, *message) for key, parent, message in zip("abc", parents, chat, strict=True))
    assert said(load(lines(*log))) == chat


def test_claude_code_with_a_cycle_or_a_child_written_first():
    assert sorted(
        said(load(lines(line("q", "a", "user", "Hello"), line("a", "q", "assistant", "Hi there"))))
    ) == sorted(SAID_HELLO)
    log = lines(
        line("q", None, "user", "Hello"),
        line("r", "a", "user", "Bye"),
        line("a", "q", "assistant", "Hi there"),
    )
    assert said(load(log)) == [*SAID_HELLO, ("user", "Bye")]


def item(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def sent(payload):
    return {"timestamp": "2025-01-01T00:00:00Z", "type": "response_item", "payload": payload}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def bill(tokens):
    usage = {"input_tokens": tokens, "cached_input_tokens": 4, "output_tokens": 2}
    return event(
        "token_count", info={"last_token_usage": usage, "total_token_usage": {"input_tokens": tokens}}
    )


ITEMS = [item("user", "Hello"), item("assistant", "Hi there")]
EVENTS = [event("user_message", message="Hello"), event("agent_message", message="Hi there")]
CALL = sent({"type": "function_call", "call_id": "c", "name": "shell", "arguments": "{}"})
OUTPUT = sent({"type": "function_call_output", "call_id": "c", "output": "ok"})


@pytest.mark.parametrize(
    "log",
    [
        [{"session": {"id": "s", "instructions": ""}, "items": ITEMS}],
        [{"id": "s", "timestamp": "", "instructions": None}, {"record_type": "state"}, *ITEMS],
        EVENTS,
        [
            event("item_completed", item=ITEMS[n] | {"type": kind})
            for n, kind in enumerate(["UserMessage", "AgentMessage"])
        ],
        [sent(ITEMS[0]), *EVENTS, sent(ITEMS[1])],
        [EVENTS[0], *map(sent, ITEMS), EVENTS[1]],
        [*map(sent, ITEMS * 2), event("thread_rolled_back", num_turns=1)],
    ],
    ids=["one document", "bare items", "events", "item events", "both", "both reversed", "rewound"],
)
def test_codex_old_and_new(log):
    loaded = load(lines(*log))
    assert (loaded.format, said(loaded)) == ("Codex log", SAID_HELLO)


@pytest.mark.parametrize(
    "rest",
    [
        [CALL, bill(10), OUTPUT, bill(10), sent(ITEMS[1]), bill(20)],
        [CALL, OUTPUT, bill(10), sent(ITEMS[1]), bill(20)],
        [event("token_count", info=None), bill(10), CALL, OUTPUT, bill(10), bill(20), sent(ITEMS[1])],
    ],
)
def test_codex_bills_reach_their_replies(rest):
    messages = load(lines(sent(ITEMS[0]), *rest)).chats[0].messages
    assert [m.usage and replace(m.usage, call="") for m in messages] == [
        None,
        Usage(10, 2, 4),
        None,
        Usage(20, 2, 4),
    ]


def test_codex_context_and_compaction():
    editor = "# Context from my IDE setup:\n## Open tabs: a.py\n## My request for Codex:\nFix it"
    loaded = load(
        lines(
            {"type": "session_meta", "payload": {"id": "s", "base_instructions": {"text": "You are Codex."}}},
            {"type": "turn_context", "payload": {"model": "gpt-5"}},
            sent(item("developer", "Sandbox rules")),
            sent(item("user", "# AGENTS.md instructions for /app")),
            sent(item("user", "<environment_context>cwd</environment_context>")),
            sent(item("user", editor)),
            event("user_message", message=editor),
            {"type": "compacted", "payload": {"message": "So far"}},
        )
    )
    assert [role for role, _ in said(loaded)] == ["system", *["context"] * 4, "user", "compaction"]
    assert (said(loaded)[-2][1], loaded.chats[0].model) == ("Fix it", "gpt-5")


def test_codex_knows_a_new_tag_by_its_absence_from_what_was_typed():
    typed = "<b>Hello</b>"
    log = lines(
        sent(item("user", "<new>x</new>")), sent(item("user", typed)), event("user_message", message=typed)
    )
    assert said(load(log)) == [("context", "<new>x</new>"), ("user", typed)]


def test_one_bad_line_does_not_lose_a_log():
    claude = [
        line("q", None, "user", "Hello"),
        line("x", "q", "user", 7),
        line("a", "x", "assistant", "Hi there"),
    ]
    for log in (claude, [sent(ITEMS[0]), sent(item("wizard", "")), sent(ITEMS[1])]):
        loaded = load(lines(*log))
        assert said(loaded) == SAID_HELLO
        assert loaded.notices[0].startswith("Skipped one line.")


def test_long_logs_keep_every_call_time_and_bill():
    def shape(log):
        [chat] = load(log).chats
        return [
            (m.injected or m.role, len(m.calls), m.usage is not None, m.time is not None)
            for m in chat.messages
            if not m.is_instruction
        ]

    for log in (logs.claude_code_log(2_000), logs.codex_log(2_000)):
        found = shape(log)
        assert 2_000 <= len(found) < 2_030
        assert sum(calls for _, calls, _, _ in found) == sum(role == "tool" for role, *_ in found)
        assert all(timed and billed == (role == "assistant") for role, _, billed, timed in found)
        assert any(role == "compaction" for role, *_ in found)


@pytest.mark.parametrize(("model", "tokens"), [("us.anthropic.claude-opus-4-6-v1", 100), ("gpt-5", 0)])
def test_pis_sealed_thinking_is_sized_by_its_model_whoever_serves_it(model, tokens):
    blocks = [{"type": "thinking", "thinkingSignature": "a" * 720}, {"type": "text", "text": "Yes."}]
    reply = {"role": "assistant", "api": "bedrock-converse-stream", "model": model, "content": blocks}
    lines = [
        {"type": "session", "version": 3, "id": "s", "timestamp": "2026-03-10T09:00:00Z", "cwd": "/"},
        {"type": "message", "id": "1", "parentId": None, "message": {"role": "user", "content": "Hi"}},
        {"type": "message", "id": "2", "parentId": "1", "message": reply},
    ]
    [chat] = load("\n".join(map(json.dumps, lines)).encode()).chats
    assert chat.messages[-1].unlogged_tokens == tokens
