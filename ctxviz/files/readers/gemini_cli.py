"""Gemini CLI's sessions: one document, or in newer versions lines that add to it and change it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ctxviz.chat import Call, Chat, Json, Message, ToolCall, Usage
from ctxviz.errors import InputError
from ctxviz.files import json_text, limits
from ctxviz.files.agent_calls import Billed, task_title, with_bills
from ctxviz.files.app_logs import one_reply, split_injected
from ctxviz.files.dialects import gemini
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_list, as_text, dicts, join
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.usage import tokens

NAME = "Gemini CLI log"


def matches(record: Json) -> bool:
    return "sessionId" in record and (
        "projectHash" in record or any(m.get("type") == "gemini" for m in dicts(record.get("messages")))
    )


def may_bill(line: bytes) -> bool:
    return b'"tokens"' in line or b'"sessionId"' in line or b'"summary"' in line


def bills(records: Iterable[Json]) -> list[Billed]:
    """A message is written again whenever it changes, and its last tokens hold."""
    logs: list[tuple[Billed, dict[str, Call | None]]] = []
    for record in records:
        if not logs or (matches(record) and as_id(record["sessionId"]) != logs[-1][0].id):
            name = as_id(record.get("sessionId"))
            title = task_title(name) if record.get("kind") == "subagent" else ""
            logs.append((Billed(NAME, name, title=title), {}))
        header, (log, calls) = as_dict(record.get("$set")) or record, logs[-1]
        log.title = as_text(header.get("summary")) or log.title
        for message in _written(record):
            if usage := _usage(message):
                calls[usage.call] = Call(usage, "reply", seconds(message.get("timestamp")))
            elif "tokens" in message and message.get("content"):  # a reply whose bill is null or unreadable
                calls.setdefault(as_text(message.get("id")) or str(message.get("timestamp")), None)
    return [
        replace(log, calls=paid, unbilled=len(calls) - len(paid))
        for log, calls in logs
        for paid in [[call for call in calls.values() if call]]
    ]


def _written(record: Json) -> list[Json]:
    """A line may be a message, or hold the whole list."""
    return [record, *dicts((as_dict(record.get("$set")) or record).get("messages"))]


def _usage(message: Json) -> Usage | None:
    bill = as_dict(message.get("tokens"))
    if not (total := tokens(bill, "input") + tokens(bill, "tool")):
        return None
    return Usage(
        total,
        tokens(bill, "output") + tokens(bill, "thoughts"),
        min(total, tokens(bill, "cached")),
        model=as_text(message.get("model")),
        call=as_text(message.get("id")) or f"gemini:{message.get('timestamp')}:{total}",
    )


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    if not any(m.get("type") in ("user", "gemini") for r in records for m in _written(r)):
        found = json_text.describe(records)
        raise InputError(f"It begins like a Gemini CLI log, but has no messages. Found {found}.")
    sessions: list[list[Json]] = []
    for record in records:
        if not sessions or (matches(record) and record["sessionId"] != sessions[-1][0].get("sessionId")):
            sessions.append([])
        sessions[-1].append(record)
    for number, session in enumerate(sessions, 1):
        with reading.attempt("chat", number):
            live, billed = _live(session, reading), bills(session)[-1]
            limits.check_chat_length(len(live))
            messages, log = with_bills(_messages(live, reading), billed)
            model = next(filter(None, (as_text(each.get("model")) for each in reversed(live))), "")
            reading.add(Chat(messages, title=billed.title, model=model, log=log), NAME)


def _live(records: list[Json], reading: Reading) -> list[Json]:
    """The messages that stand after every change, in order."""
    live: dict[object, Json] = {}
    for record in records:
        header, patch = as_dict(record.get("$set")) or record, as_dict(record.get("$patch"))
        if "$rewindTo" in record:  # that message goes too, and an unknown one empties the chat
            before = len(live)
            while live and live.popitem()[0] != as_id(record["$rewindTo"]):
                pass
            reading.skip("message", "that the user rewound", before - len(live))
        elif "messages" in header:
            live = {as_id(each.get("id")) or object(): each for each in dicts(header["messages"])}
        elif "type" in record:
            live[as_id(record.get("id")) or object()] = record
        for name in as_list(patch.get("removeIds")):
            live.pop(as_id(name), None)
        for change in (patch, *dicts(patch.get("updates"))):
            if (name := as_id(change.get("id"))) in live:
                live[name] = _patched(live[name], change)
    return list(live.values())


def _patched(message: Json, change: Json) -> Json:
    changed = {as_id(call.get("id")): call for call in dicts(change.get("toolCalls"))}
    calls = [call | changed.pop(as_id(call.get("id")), {}) for call in dicts(message.get("toolCalls"))]
    return message | change | {"toolCalls": [*calls, *changed.values()]}


def _messages(live: list[Json], reading: Reading) -> list[Message]:
    messages: list[Message] = []
    answered: set[str] = set()  # newer logs repeat a call's result in the next user message
    for given in live:
        time = seconds(given.get("timestamp"))
        if given.get("type") == "gemini":
            reply, *results = (replace(message, time=time) for message in _reply(given))
            # Calls that end after a notice are logged as a message of their own, with no tokens.
            if reply.calls and not (reply.usage or reply.text) and messages[-1:] and messages[-1].usage:
                reply = one_reply([messages.pop(), reply])
            messages += (reply, *results)
            answered = {result.call_id for result in results}
        elif given.get("type") == "user":
            for message in gemini.read_message({"role": "user", "parts": given.get("content")}):
                if message.role == "user":
                    messages += split_injected(replace(message, time=time))
                elif message.call_id not in answered:
                    messages.append(replace(message, time=time))
        elif given.get("type") in ("info", "warning", "error"):
            reading.skip("notice", "that the app showed and did not send")
        else:
            reading.skip("message", "of a kind that is not known")
    return messages


def _reply(given: Json) -> Iterator[Message]:
    """The reply, then the results that lie inside its calls."""
    said = list(gemini.read_message({"role": "model", "parts": given.get("content")}))
    thoughts = (
        join(as_text(t.get("subject")), as_text(t.get("description"))) for t in dicts(given.get("thoughts"))
    )
    made = dicts(given.get("toolCalls"))
    calls = tuple(
        ToolCall(as_id(call.get("id")), as_text(call.get("name")), as_json_text(call.get("args") or {}))
        for call in made
    )
    yield Message(
        "assistant",
        join(*(message.text for message in said)),
        calls=calls or tuple(call for message in said for call in message.calls),
        reasoning=join(*thoughts) or join(*(message.reasoning for message in said)),
        usage=_usage(given),
    )
    for call, record in zip(calls, made, strict=True):
        if parts := list(gemini.read_message({"role": "user", "parts": record.get("result")})):
            pictures = tuple(item for part in parts for item in part.attachments)
            text = join(*(part.text for part in parts))
            yield Message("tool", text, name=call.name, call_id=call.id, attachments=pictures)
