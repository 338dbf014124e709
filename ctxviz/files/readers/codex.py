"""Codex rollouts: Responses items, bare in older logs and wrapped with a time in newer ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ctxviz.chat import Attachment, Chat, Json, Message
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.injected import split_injected
from ctxviz.files.loaded import Reading
from ctxviz.files.readers.codex_turns import Entry, Shown, assemble
from ctxviz.files.times import seconds
from ctxviz.files.values import as_dict, as_json_text, as_text, dicts, tokens, usage_of
from ctxviz.providers.openai import responses

NAME = "Codex log"
_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


@dataclass
class _Session:
    meta: Json
    model: str = ""
    lines: list[tuple[str, Json, float | None]] = field(default_factory=list)  # kind, payload, time
    models: dict[int, str] = field(default_factory=dict)  # by the line from which each is in use


def matches(record: Json) -> bool:
    return (
        (record.get("type") in _WRAPPERS and "payload" in record)
        or record.get("record_type") == "state"
        or _is_old_header(record)
        or ("items" in record and "instructions" in as_dict(record.get("session")))
    )


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    for number, session in enumerate(_sessions(records), 1):
        with reading.attempt("chat", number):
            messages = assemble(list(_entries(session, reading)))
            base = session.meta.get("base_instructions")
            prompt = as_text(as_dict(base).get("text") or base or session.meta.get("instructions"))
            if messages and not any(prompt.strip() in m.text for m in messages[:5] if m.injected):
                messages.insert(0, Message("system", prompt))
            title = "Delegated task" if "subagent" in as_dict(session.meta.get("source")) else ""
            reading.add(Chat(tuple(messages), title=title, model=session.model), NAME)


def _is_old_header(record: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys() and "input" not in record


def _sessions(records: list[Json]) -> list[_Session]:
    sessions = [_Session({})]
    for record in records:
        kind, payload = as_text(record.get("type")), as_dict(record.get("payload"))
        meta = (
            payload
            if kind == "session_meta"
            else record
            if _is_old_header(record)
            else as_dict(record.get("session"))
        )
        current = sessions[-1]
        if meta and current.lines and meta.get("id") != current.meta.get("id"):
            sessions.append(current := _Session(meta))
        current.meta = current.meta or meta
        if kind in ("session_meta", "turn_context"):
            current.model = as_text(payload.get("model")) or current.model
            current.models[len(current.lines)] = current.model
        elif meta:
            current.lines += (("response_item", item, None) for item in dicts(record.get("items")))
        elif "payload" in record:
            current.lines.append((kind, payload, seconds(record.get("timestamp"))))
        else:
            current.lines.append(("response_item", record, seconds(record.get("timestamp"))))
    return sessions


def _entries(session: _Session, reading: Reading) -> Iterator[Entry]:
    total, model = None, ""
    for number, (kind, payload, time) in enumerate(session.lines):
        model = session.models.get(number, model)
        event = payload.get("type") if kind == "event_msg" else None
        info = as_dict(payload.get("info")) or payload
        if kind == "response_item" and _is_sent(payload):
            try:
                yield from _read_item(payload, time)
            except InputError as error:
                reading.fail("one line", str(error))
        elif kind == "compacted":
            note = as_text(payload.get("message"))
            hidden = () if note else (Attachment("encrypted note"),)
            yield Message("system", note, attachments=hidden, injected="compaction", time=time)
        elif event and (shown := _shown(payload, time)):
            yield from map(Shown, shown)
        elif event == "thread_rolled_back":
            yield tokens(payload, "num_turns")
            reading.skip("turn", "that the user rewound", tokens(payload, "num_turns"))
        elif event == "token_count" and (usage := usage_of(info.get("last_token_usage", info), model)):
            if total != (total := info.get("total_token_usage", info)):  # each bill is logged more than once
                yield usage
        else:
            reading.skip("line", "of the app's own bookkeeping")


def _shown(event: Json, time: float | None) -> list[Message]:
    item = as_dict(event.get("item")) if event.get("type") == "item_completed" else event
    text = as_text(item.get("message")) or "\n".join(
        as_text(b.get("text")) for b in dicts(item.get("content"))
    )
    if item.get("type") in ("user_message", "UserMessage"):
        return list(split_injected(Message("user", text, time=time)))
    return (
        [Message("assistant", text, time=time)]
        if item.get("type") in ("agent_message", "AgentMessage")
        else []
    )


def _is_sent(item: Json) -> bool:
    return (
        "role" in item
        or item.get("type") == "reasoning"
        or responses.is_call(item)
        or responses.is_result(item)
    )


def _read_item(item: Json, time: float | None) -> Iterator[Message]:
    if "tools" in item and "output" not in item:  # what a search for tools found
        item = item | {"output": as_json_text(item["tools"])}
    message = replace(responses.read_item(item), time=time)
    if message.role == "user":
        yield from split_injected(message)
    elif message.role == "developer":
        yield replace(message, role="system", injected="context")
    else:
        yield message
