"""Seeded exports and agent logs of any size, in the shapes that their apps write."""

import io
import json
import random
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from ctxviz.chat import Json

START = 1_760_000_000
HIDDEN_TOKENS = 12_000  # the system prompt and tools, which a log bills and does not show
TOOLS = ("Read", "Grep", "Bash", "Edit")
_WORDS = (
    "the a of to and in that for it with test file error cache window request summary order train budget "
    "garden recipe invoice server deploy branch python query index café naïve plan draft review"
)
_VOCABULARY = _WORDS.split()


def chatgpt_export(chats: int, turns: int = 10, seed: int = 0) -> bytes:
    """About 3 kB a turn. Chat N is titled "Chat N: ...", and has one regenerated answer."""
    rng = random.Random(seed)
    return json.dumps([_chatgpt_chat(number, turns, rng) for number in range(1, chats + 1)]).encode()


def claude_export(chats: int, turns: int = 10, seed: int = 0) -> bytes:
    """About 3 kB a turn."""
    rng = random.Random(seed)
    return json.dumps([_claude_chat(number, turns, rng) for number in range(1, chats + 1)]).encode()


def claude_code_log(messages: int, seed: int = 0) -> bytes:
    """At least this many messages, with split replies, parallel calls, rewinds, compactions and bills."""
    return _lines(_claude_code_lines(messages, random.Random(seed)))


def codex_log(messages: int, seed: int = 0) -> bytes:
    """At least this many messages, each text as both an item and an event, with compactions and bills."""
    return _lines(_codex_lines(messages, random.Random(seed)))


def request_log(requests: int, seed: int = 0, model: str = "gpt-4o") -> bytes:
    """OpenAI requests half a minute apart, each repeating the history."""
    rng = random.Random(seed)
    history = [{"role": "system", "content": _text(rng, 1200)}]
    lines = []
    for number in range(requests):
        history.append({"role": "user", "content": _text(rng, 20)})
        lines.append({"timestamp": _iso(30 * number), "request": {"model": model, "messages": list(history)}})
        history.append({"role": "assistant", "content": _text(rng, 80)})
    return _lines(lines)


def captured_log(requests: int, seed: int = 0) -> bytes:
    """One chat as `ctxviz capture` writes it, with each reply and its usage."""
    rng = random.Random(seed)
    history, lines = [{"role": "system", "content": _text(rng, 100)}], []
    for number in range(requests):
        history.append({"role": "user", "content": _text(rng, 20)})
        request = {"model": "gpt-4o", "messages": list(history)}
        history.append({"role": "assistant", "content": _text(rng, 40)})
        usage = {"prompt_tokens": 150 + 80 * number, "completion_tokens": 45}
        response = {"id": _id(rng), "choices": [{"message": history[-1]}], "usage": usage}
        lines.append({"time": _iso(30 * number), "status": 200, "request": request, "response": response})
    return _lines(lines)


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _chatgpt_chat(number: int, turns: int, rng: random.Random) -> Json:
    current = _id(rng)
    nodes: Json = {current: {"id": current, "message": None, "parent": None, "children": []}}

    def add(parent: str, role: str, words: int) -> str:
        key = _id(rng)
        message = {
            "id": key,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": START + 20.5 * len(nodes),
            "update_time": None,
            "content": {"content_type": "text", "parts": [_text(rng, words)]},
            "status": "finished_successfully",
            "end_turn": role == "assistant",
            "weight": 1.0,
            "metadata": {
                "model_slug": "gpt-4o",
                "request_id": _id(rng),
                "citations": [],
                "parent_id": parent,
            },
            "recipient": "all",
        }
        nodes[key] = {"id": key, "message": message, "parent": parent, "children": []}
        nodes[parent]["children"].append(key)
        return key

    for turn in range(turns):
        question = add(current, "user", 30)
        if turn == 0:
            add(question, "assistant", 250)
        current = add(question, "assistant", 250)
    return {"title": f"Chat {number}: {_text(rng, 3)}", "mapping": nodes, "current_node": current}


def _claude_chat(number: int, turns: int, rng: random.Random) -> Json:
    entries: list[Json] = []
    for place in range(2 * turns):
        text, time = _text(rng, 160 if place % 2 else 30), _iso(20 * place)
        block = {
            "start_timestamp": time,
            "stop_timestamp": time,
            "type": "text",
            "text": text,
            "citations": [],
        }
        entry = {"uuid": _id(rng), "text": text, "content": [block], "created_at": time, "updated_at": time}
        entries.append(
            entry | {"sender": "assistant" if place % 2 else "human", "attachments": [], "files": []}
        )
    return {"uuid": _id(rng), "name": f"Chat {number}: {_text(rng, 3)}", "chat_messages": entries}


def _steps(messages: int, rng: random.Random) -> Iterator[tuple[str, str, list[Json], int]]:
    """An agent's run: each step's kind, its text, its calls with their results, and the tokens before it."""
    written, tokens, turn = 0, HIDDEN_TOKENS, 0
    while written < messages:
        turn += 1
        if tokens > 150_000:
            yield "compaction", _text(rng, 400), [], tokens
            written, tokens = written + 1, HIDDEN_TOKENS + 450
        if turn % 10 == 0:
            yield "rewound", _text(rng, 10), [], tokens
        yield "user", f"Task {turn}: {_text(rng, 20)}", [], tokens
        written, tokens = written + 1, tokens + 30
        for calls in [*rng.choices((1, 1, 2), k=rng.randint(1, 6)), 0]:
            made = [
                {
                    "id": _id(rng),
                    "name": rng.choice(TOOLS),
                    "result": _text(rng, rng.choice((20, 60, 200, 900))),
                }
                for _ in range(calls)
            ]
            yield "reply", _text(rng, 25), made, tokens
            written += 1 + calls
            tokens += 35 + sum(len(call["result"]) // 5 + 20 for call in made)


def _claude_code_lines(messages: int, rng: random.Random) -> list[Json]:
    lines: list[Json] = []

    def add(parent: str | None, kind: str, **fields: object) -> str:
        key = _id(rng)
        line = {"parentUuid": parent, "isSidechain": False, "sessionId": "session", "type": kind, "uuid": key}
        lines.append(line | {"timestamp": _iso(3 * len(lines))} | fields)
        return key

    last, cached = None, 0
    for kind, text, calls, tokens in _steps(messages, rng):
        said = {"role": "user", "content": text}
        if kind == "compaction":
            boundary = add(None, "system", subtype="compact_boundary", logicalParentUuid=last)
            last, cached = add(boundary, "user", message=said, isCompactSummary=True), HIDDEN_TOKENS
        elif kind == "rewound":
            add(last, "user", message=said)
        elif kind == "user":
            last = add(last, "user", message=said)
        else:
            usage = {"input_tokens": 3, "cache_read_input_tokens": cached, "output_tokens": 35}
            usage["cache_creation_input_tokens"] = tokens - cached - 3
            reply = {"id": _id(rng), "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
            last = add(last, "assistant", message=reply | {"content": [{"type": "text", "text": text}]})
            cached, callers = tokens - 3, []
            for call in calls:
                block = {
                    "type": "tool_use",
                    "id": call["id"],
                    "name": call["name"],
                    "input": {"path": "app.py"},
                }
                callers.append(last := add(last, "assistant", message=reply | {"content": [block]}))
            for call, caller in zip(calls, callers, strict=True):
                block = {"type": "tool_result", "tool_use_id": call["id"], "content": call["result"]}
                last = add(caller, "user", message={"role": "user", "content": [block]})
    return lines


def _codex_lines(messages: int, rng: random.Random) -> list[Json]:
    lines: list[Json] = []

    def add(kind: str, **payload: object) -> None:
        lines.append({"timestamp": _iso(3 * len(lines)), "type": kind, "payload": payload})

    add("session_meta", id=_id(rng), base_instructions={"text": _text(rng, 300)})
    add("turn_context", model="gpt-5")
    total = cached = 0
    for kind, text, calls, tokens in _steps(messages, rng):
        if kind == "compaction":
            add("compacted", message=text)
            cached = HIDDEN_TOKENS
        elif kind != "reply":
            add("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
            add("event_msg", type="user_message", message=text)
            if kind == "rewound":
                add("event_msg", type="thread_rolled_back", num_turns=1)
        else:
            add("event_msg", type="agent_message", message=text)
            add(
                "response_item",
                type="message",
                role="assistant",
                content=[{"type": "output_text", "text": text}],
            )
            for call in calls:
                add(
                    "response_item",
                    type="function_call",
                    name=call["name"],
                    call_id=call["id"],
                    arguments="{}",
                )
            for call in calls:
                add("response_item", type="function_call_output", call_id=call["id"], output=call["result"])
            bill = {"input_tokens": tokens, "cached_input_tokens": cached, "output_tokens": 35}
            total, cached = total + tokens, tokens // 128 * 128
            info = {"last_token_usage": bill, "total_token_usage": {"input_tokens": total}}
            add("event_msg", type="token_count", info=info)
    return lines


def _text(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(_VOCABULARY, k=words)).capitalize() + "."


def _id(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128)))


def _iso(seconds: int) -> str:
    return datetime.fromtimestamp(START + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def _lines(records: Iterable[Json]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
