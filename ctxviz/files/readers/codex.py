"""Codex rollouts: Responses items, bare in older logs and wrapped with a time in newer ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ctxviz.chat import Attachment, Chat, Json, Message, Usage
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.app_logs import continues, one_reply, split_injected
from ctxviz.files.json_values import as_dict, as_json_text, as_text, dicts
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.openai import responses
from ctxviz.providers.usage import tokens, usage_of

NAME = "Codex log"
_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


@dataclass
class _Session:
    meta: Json
    model: str = ""
    lines: list[tuple[str, Json, float | None]] = field(default_factory=list)  # kind, payload, time
    models: dict[int, str] = field(default_factory=dict)  # by the line from which each is in use


@dataclass(frozen=True)
class _Shown:
    """A message as the app showed it. Most logs also have it as an item, as it was sent."""

    message: Message


_Entry = Message | _Shown | Usage | int  # a number rewinds that many turns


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
            entries = list(_entries(session, reading))
            messages = _replies(_without_copies(list(_with_unseen_as_context(entries))))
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


def _entries(session: _Session, reading: Reading) -> Iterator[_Entry]:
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
            yield from map(_Shown, shown)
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


def _with_unseen_as_context(entries: list[_Entry]) -> Iterator[_Entry]:
    """Each release brings new tags. Where the log shows what was typed, other tagged text is the app's."""
    typed = {e.message.text.strip() for e in entries if isinstance(e, _Shown) and e.message.role == "user"}
    for entry in entries:
        if typed and isinstance(entry, Message) and entry.role == "user":
            text = entry.text.strip()
            if text.startswith("<") and text.endswith(">") and text not in typed:
                entry = replace(entry, role="system", injected="context")
        yield entry


def _without_copies(entries: list[_Entry]) -> Iterator[Message | Usage | int]:
    """Keep what was shown only where that side's stretch of the chat has no text as items."""
    stretches: list[int] = []
    sent: set[int] = set()
    stretch, speaker = 0, ""
    for entry in entries:
        message = entry.message if isinstance(entry, _Shown) else entry
        if isinstance(message, Message) and message.role in ("user", "assistant"):
            if message.role != speaker:
                stretch, speaker = stretch + 1, message.role
            if message is entry and message.text:
                sent.add(stretch)
        stretches.append(stretch)
    context = {entry.text for entry in entries if isinstance(entry, Message) and entry.injected}
    for entry, stretch in zip(entries, stretches, strict=True):
        if not isinstance(entry, _Shown):
            yield entry
        elif entry.message.text not in context if entry.message.injected else stretch not in sent:
            yield entry.message


def _replies(entries: Iterator[Message | Usage | int]) -> list[Message]:
    """Join each reply's items and give it its bill, which older logs write before it and newer ones after."""
    groups: list[list[Message]] = []
    reply: list[Message] | None = None
    bills_lead: bool | None = None
    waiting: Usage | None = None
    for entry in entries:
        if isinstance(entry, int):
            while entry and groups:
                entry -= groups.pop()[0].role == "user"
        elif isinstance(entry, Usage):
            bills_lead = bills_lead is not False
            if bills_lead:
                waiting = entry
            elif reply and not reply[-1].usage:
                reply[-1] = replace(reply[-1], usage=entry)
        elif entry.role != "assistant":
            groups.append([entry])
            reply = reply if entry.role == "tool" else None
        elif reply and groups and groups[-1] is reply and continues(reply[-1], entry):
            reply.append(entry)
        else:
            bills_lead = bool(bills_lead)
            groups.append(reply := [replace(entry, usage=waiting)])
            waiting = None
    return [one_reply(group) for group in groups]
