"""Codex rollouts: Responses items, bare in older logs and wrapped with a time in newer ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ctxviz.chat import Attachment, Chat, Json, Message, Usage
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.errors import InputError
from ctxviz.files import limits, message_lists
from ctxviz.files.agent_bills.codex import NAME, Meter, is_old_header, meta_of
from ctxviz.files.agent_calls import with_bills
from ctxviz.files.app_logs import continues, keep_through, one_reply, split_injected
from ctxviz.files.json_values import as_dict, as_json_text, as_text, dicts
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.openai import responses
from ctxviz.providers.usage import tokens

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_FROM_AN_AGENT = ("response_item", "agent_message")
_KEPT_CHARACTERS = 80_000  # of the user's newest messages, where a compaction does not list what it kept


@dataclass
class _Session:
    meter: Meter = field(default_factory=Meter)
    lines: list[tuple[str, Json, float | None] | Usage] = field(default_factory=list)  # kind, payload, time
    window: int = 0


@dataclass(frozen=True)
class _Compacted:
    summary: Message
    history: list[Message] | None  # what is sent beside it from then on


@dataclass(frozen=True)
class _Shown:
    """A message as the app showed it. Most logs also have it as an item, as it was sent."""

    message: Message


_Step = Message | Usage | _Compacted | int  # a number rewinds that many turns
_Entry = _Step | _Shown


def matches(record: Json) -> bool:
    return (
        (record.get("type") in _WRAPPERS and "payload" in record)
        or record.get("record_type") == "state"
        or is_old_header(record)
        or ("items" in record and "instructions" in as_dict(record.get("session")))
    )


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    for number, session in enumerate(_sessions(records), 1):
        with reading.attempt("chat", number):
            meta, billed = session.meter.meta, session.meter.billed()
            entries = list(
                _entries(session, {c.usage.call for c in billed.calls if c.kind == "reply"}, reading)
            )
            messages = _replies(_without_copies(list(_with_unseen_as_context(entries))))
            base = meta.get("base_instructions")
            prompt = as_text(as_dict(base).get("text") or base or meta.get("instructions"))
            if messages and not any(prompt.strip() in m.text for m in messages[:5] if m.injected):
                messages.insert(0, Message("system", prompt))
            paid, log = with_bills(messages, billed)
            log, tools = replace(log, window=session.window), _tools(session, reading)
            reading.add(Chat(paid, tools=tools, title=billed.title, model=session.meter.model, log=log), NAME)


def _sessions(records: list[Json]) -> list[_Session]:
    sessions = [_Session()]
    for record in records:
        if sessions[-1].meter.is_over(record):
            sessions.append(_Session())
        kind, lines, time = as_text(record.get("type")), sessions[-1].lines, seconds(record.get("timestamp"))
        sessions[-1].window = _window(as_dict(record.get("payload"))) or sessions[-1].window
        if usage := sessions[-1].meter.read(record):
            lines.append(usage)
        elif meta_of(record) or kind == "turn_context":
            lines += (("response_item", item, None) for item in dicts(record.get("items")))
        elif "payload" in record:
            lines.append((kind, as_dict(record["payload"]), time))
        else:
            lines.append(("response_item", record, time))
    return sessions


def _window(payload: Json) -> int:
    """Codex names it as a turn starts, and beside each bill."""
    size = (as_dict(payload.get("info")) or payload).get("model_context_window")
    return size if type(size) is int and 1 < size <= MAX_WINDOW else 0


def _tools(session: _Session, reading: Reading) -> tuple[Json, ...]:
    """The functions that the log defines. Tools of other kinds are left to the hidden section."""
    items = (line[1] for line in session.lines if not isinstance(line, Usage))
    given = (tool for i in items if i.get("type") == "additional_tools" for tool in dicts(i.get("tools")))
    functions = {as_text(tool.get("name")): tool for tool in given if tool.get("type") == "function"}
    return message_lists.read_tools(list(functions.values()), reading)


def _entries(session: _Session, replies: set[str], reading: Reading) -> Iterator[_Entry]:
    for line in session.lines:
        if isinstance(line, Usage):
            yield from [line] * (line.call in replies)
            continue
        kind, payload, time = line
        event = payload.get("type") if kind == "event_msg" else None
        try:
            if kind == "response_item" and _is_sent(payload):
                yield from _read_item(payload, time)
            elif kind == "compacted":
                yield _compacted(payload, time)
            elif kind == "inter_agent_communication" or (kind, payload.get("type")) == _FROM_AN_AGENT:
                text = as_text(payload.get("content")) or _text_of(payload)
                yield Message("system", text, injected="context", time=time)
            elif event and (shown := _shown(payload, time)):
                yield from map(_Shown, shown)
            elif event == "thread_rolled_back":
                yield tokens(payload, "num_turns")
                reading.skip("turn", "that the user rewound", tokens(payload, "num_turns"))
            elif kind == "response_item" and "role" in payload:
                reading.skip(
                    "message", "of a kind that is not known", payload.get("type") != "additional_tools"
                )
            else:
                reading.skip("line", "of the app's own bookkeeping")
        except InputError as error:
            reading.fail("one line", str(error))


def _compacted(payload: Json, time: float | None) -> _Compacted:
    note = as_text(payload.get("message"))
    items = filter(_is_sent, dicts(payload.get("replacement_history")))
    history = [message for item in items for message in _read_item(item, time)]
    note = note or next((m.text for m in reversed(history) if m.injected == "compaction"), "")
    history = [m for m in history if m.injected != "compaction" and not (note and m.text == note)]
    hidden = () if note else (Attachment("encrypted note"),)
    summary = Message("system", note, attachments=hidden, injected="compaction", time=time)
    return _Compacted(summary, None if payload.get("replacement_history") is None else history)


def _text_of(item: Json) -> str:
    return "\n".join(as_text(block.get("text")) for block in dicts(item.get("content")))


def _shown(event: Json, time: float | None) -> list[Message]:
    item = as_dict(event.get("item")) if event.get("type") == "item_completed" else event
    text = as_text(item.get("message")) or _text_of(item)
    if item.get("type") in ("user_message", "UserMessage"):
        return list(split_injected(Message("user", text, time=time)))
    return (
        [Message("assistant", text, time=time)]
        if item.get("type") in ("agent_message", "AgentMessage")
        else []
    )


def _is_sent(item: Json) -> bool:
    return (
        ("role" in item and item.get("type", "message") == "message")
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


def _without_copies(entries: list[_Entry]) -> Iterator[_Step]:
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


def _replies(steps: Iterator[_Step]) -> list[Message]:
    """Join each reply's items and give it its bill, which older logs write before it and newer ones after."""
    messages: list[Message] = []
    reply: int | None = None  # the position of the one that the next bill is for
    last_piece = Message("assistant")
    bills_lead: bool | None = None
    waiting: Usage | None = None
    for step in steps:
        if isinstance(step, int):
            while step and messages:
                step -= messages.pop().role == "user"
            reply = None
        elif isinstance(step, _Compacted):
            _compact(messages, step)
            reply = None
        elif isinstance(step, Usage):
            bills_lead = bills_lead is not False
            if bills_lead:
                waiting = step
            elif reply is not None and not messages[reply].usage:
                messages[reply] = replace(messages[reply], usage=step)
        elif step.role != "assistant":
            messages.append(step)
            reply = None if step.role == "user" else reply
        elif (
            reply == len(messages) - 1
            and not waiting
            and _goes_on(messages[-1], last_piece, step, bills_lead)
        ):
            messages[-1], last_piece = one_reply([messages[-1], step]), step
        else:
            bills_lead, reply, last_piece = bool(bills_lead), len(messages), step
            messages.append(replace(step, usage=waiting))
            waiting = None
    return messages


def _goes_on(reply: Message, last: Message, piece: Message, bills_lead: bool | None) -> bool:
    return continues(last, piece) and (bool(bills_lead) or not reply.usage)


def _compact(messages: list[Message], compacted: _Compacted) -> None:
    """Mark the messages that the new history repeats, and add the summary and whatever else is new in it."""
    wanted = Counter((m.role, m.text, m.calls) for m in compacted.history or ())
    kept, room, passed = [], _KEPT_CHARACTERS, 0
    for at in reversed(range(len(messages))):
        message = messages[at]
        key = message.role, message.text, message.calls
        if message.survives == passed:  # still sent until now
            room -= len(message.text) * (message.role == "user")
            if wanted[key] or (compacted.history is None and message.role == "user" and room >= 0):
                wanted[key] = max(0, wanted[key] - 1)
                kept.append(at)
        passed += message.injected == "compaction"
    keep_through(messages, kept)
    messages.append(compacted.summary)
    for message in compacted.history or ():
        if wanted[key := (message.role, message.text, message.calls)] and message.text:
            wanted[key] -= 1
            messages.append(Message("system", message.text, injected="context", time=message.time))
