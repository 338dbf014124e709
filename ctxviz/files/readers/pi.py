"""pi's sessions: a header, then entries, in a row in version 1 and in a tree from version 2."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ctxviz.chat import Call, Chat, Compaction, Json, Message, ToolCall, Usage
from ctxviz.errors import InputError
from ctxviz.files import json_text, limits
from ctxviz.files.agent_calls import Billed, once, with_bills
from ctxviz.files.app_logs import keep_through, path_to, sealed_tokens
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_text, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.content import read_content
from ctxviz.providers.usage import tokens

NAME = "pi log"


def matches(record: Json) -> bool:
    if record.get("type") == "session":
        return {"id", "timestamp", "cwd"} <= record.keys()
    message = as_dict(record.get("message"))
    return record.get("type") == "message" and {"role", "api", "stopReason"} <= message.keys()


def may_bill(line: bytes) -> bool:
    return b'"usage"' in line or b'"compaction"' in line or b'"session' in line


def bills(entries: Iterable[Json]) -> list[Billed]:
    logs = [Billed(NAME)]
    for entry in entries:
        kind, log = entry.get("type"), logs[-1]
        if kind == "session":
            path = as_text(first(entry, "parentSession", "branchedFrom"))  # a file named TIME_ID.jsonl
            parent = path.rpartition("_")[2].removesuffix(".jsonl")
            logs.append(Billed(NAME, as_id(entry.get("id")), parent, is_fork=bool(parent)))
        elif kind == "session_info":
            log.title = as_text(entry.get("name"))
        elif kind == "compaction":
            name = f"{entry.get('timestamp')}:{zlib.crc32(as_text(entry.get('summary')).encode())}"
            log.compactions.append(Compaction(name, seconds(entry.get("timestamp"))))
        if usage := _usage(entry):
            time = seconds(entry.get("timestamp"))
            log.calls.append(Call(usage, "reply" if kind == "message" else "compaction", time))
    return once(logs if logs[0].calls or len(logs) == 1 else logs[1:])


def _usage(entry: Json) -> Usage | None:
    """Version 1 has no ids, and a migration makes them up, so a call is named by its time and figures."""
    message = as_dict(entry.get("message")) or entry
    bill = as_dict(message.get("usage"))
    read, written, output = tokens(bill, "cacheRead"), tokens(bill, "cacheWrite"), tokens(bill, "output")
    total = tokens(bill, "input") + read + written
    if not total + output:
        return None
    return Usage(
        total,
        output,
        read,
        written,
        min(written, tokens(bill, "cacheWrite1h")),
        model=as_text(message.get("model")),
        call=f"pi:{message.get('timestamp') or entry.get('timestamp')}:{total}:{read}:{output}",
        output_is_floor=message.get("stopReason") == "aborted",
    )


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    if not any("message" in record for record in records):
        raise InputError(
            f"It begins like a pi log, but has no messages. Found {json_text.describe(records)}."
        )
    starts = [at for at, record in enumerate(records) if not at or record.get("type") == "session"]
    for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(records)], strict=True), 1):
        with reading.attempt("chat", number):
            entries = records[start:stop]
            billed = bills(entries)[-1]
            messages, log = with_bills(_messages(entries, reading), billed)
            models = (as_text(as_dict(entry.get("message")).get("model")) for entry in reversed(entries))
            reading.add(
                Chat(messages, title=billed.title, model=next(filter(None, models), ""), log=log), NAME
            )


def _live_branch(entries: list[Json], reading: Reading) -> list[int]:
    """The entries from the root to the last one. Where a link is missing, file order stands in."""
    places: dict[str, int] = {}
    parents: dict[str, str] = {}
    for at, entry in enumerate(entries):
        is_root = "parentId" in entry and entry["parentId"] is None
        parents[str(at)] = "" if is_root else str(places.get(as_id(entry.get("parentId")), at - 1))
        if name := as_id(entry.get("id")):
            places[name] = at
    live = [int(at) for at in path_to(str(len(entries) - 1), parents)]
    left = sum("message" in entry for entry in entries) - sum("message" in entries[at] for at in live)
    reading.skip("message", "on branches that were left", left)
    return live


def _messages(entries: list[Json], reading: Reading) -> list[Message]:
    messages: list[Message] = []
    starts: dict[int | str, int] = {}  # how many messages came before each entry, by its index and its id
    for at in _live_branch(entries, reading):
        entry = entries[at]
        starts[at] = starts[as_id(entry.get("id")) or at] = len(messages)
        if entry.get("type") == "compaction":
            kept = as_id(entry.get("firstKeptEntryId")) or tokens(entry, "firstKeptEntryIndex") or at
            tail = range(starts.get(kept, len(messages)), len(messages))
            keep_through(messages, [each for each in tail if messages[each].injected != "compaction"])
        try:
            time = seconds(entry.get("timestamp"))
            messages += (replace(message, time=time) for message in _read_entry(entry, reading))
        except InputError as error:
            reading.fail("one line", str(error))
    return messages


def _read_entry(entry: Json, reading: Reading) -> Iterator[Message]:
    kind, given = entry.get("type"), as_dict(entry.get("message"))
    role = given.get("role") if kind == "message" else None
    if kind == "compaction":
        yield Message("system", as_text(entry.get("summary")), injected="compaction")
    elif kind == "branch_summary":
        yield Message("system", as_text(entry.get("summary")), injected="context")
    elif kind == "custom_message" or role in ("custom", "hookMessage"):
        yield replace(read_content("system", (given or entry).get("content")), injected="context")
    elif role == "user":
        yield read_content("user", given.get("content"))
    elif role == "toolResult":
        yield read_content("tool", given.get("content"), call_id=as_id(given.get("toolCallId")))
    elif role == "bashExecution" and not given.get("excludeFromContext"):
        text = f"Ran `{as_text(given.get('command'))}`\n```\n{as_text(given.get('output'))}\n```"
        yield Message("system", text, injected="context")
    elif role == "assistant":
        usage, ended_early = _usage(entry), given.get("stopReason") in ("aborted", "error")
        if ended_early and not usage and "usage" in given:
            reading.skip("request", "that ended early with nothing billed")
        else:
            reply = replace(_reply(given), usage=usage)
            # The calls of a reply that ended early were never run, and are not sent again.
            yield replace(reply, calls=()) if ended_early else reply
    elif given and role != "bashExecution":
        reading.skip("message", "of a kind that is not known")
    elif kind not in ("session", "session_info"):
        reading.skip("line", "of the app's own bookkeeping")


def _reply(given: Json) -> Message:
    if not (blocks := dicts(given.get("content"))):
        return read_content("assistant", given.get("content"))
    calls = tuple(
        ToolCall(
            as_id(block.get("id")), as_text(block.get("name")), as_json_text(block.get("arguments") or {})
        )
        for block in blocks
        if block.get("type") == "toolCall"
    )
    reply = read_content("assistant", [b for b in blocks if b.get("type") != "toolCall"], calls=calls)
    sealed = sealed_tokens(blocks, "thinkingSignature", as_text(given.get("model")))
    return replace(reply, unlogged_tokens=sealed)
