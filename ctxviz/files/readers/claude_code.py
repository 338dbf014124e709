"""Claude Code's session logs: one line for each piece of a message, linked to its parent."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ctxviz.chat import Chat, Json, Message
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.agent_bills.claude_code import (
    NAME,
    NO_MODEL,
    bills,
    call_id,
    is_boundary,
    session_of,
    task_of,
)
from ctxviz.files.agent_calls import Billed, named, task_title, with_bills
from ctxviz.files.app_logs import keep_through, one_reply, path_to, sealed_tokens, split_injected
from ctxviz.files.json_values import as_dict, as_json_text, as_list, as_text, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.anthropic import wire as anthropic

_SPOKEN = ("user", "assistant")
_RESTORED_TOKENS = 8000  # the files and lists that the app adds after a compaction, fitted to its logs
_ONLY_SHOWN = ("hook_success", "hook_system_message", "hook_non_blocking_error", "command_permissions")


def matches(record: Json) -> bool:
    message = as_dict(record.get("message"))
    is_its_own = "role" in message or "uuid" in record or bool(session_of(record))
    return record.get("type") in _SPOKEN and "content" in message and is_its_own


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    lines: dict[str, Json] = {}
    for number, record in enumerate(records):
        if "uuid" in record or matches(record):  # a resumed session repeats earlier lines
            lines.setdefault(as_text(record.get("uuid")) or f"line {number}", record)
    reading.skip("line", "of the app's own bookkeeping", sum(not _message_of(record) for record in records))
    parents, threads = _link(lines)
    summaries = {as_text(record.get("leafUuid")): as_text(record.get("summary")) for record in records}
    chosen = next(filter(None, (as_text(first(r, "customTitle", "aiTitle")) for r in reversed(records))), "")
    found: list[tuple[Chat, list[Json]]] = []
    for number, thread in enumerate(sorted(threads, key=lambda keys: bool(task_of(lines[keys[0]]))), 1):
        with reading.attempt("chat", number):
            limits.check_chat_length(len(thread))
            live = _live_lines(thread, lines, parents, reading)
            messages = _messages(live, reading)
            # A command such as /clear leaves a thread of its own, in which nothing is said.
            if any(len(threads) == 1 or not message.injected for message in messages):
                title = next(filter(None, map(summaries.get, reversed(thread))), "")
                if task_of(live[0]):
                    title = task_title(next((m.text for m in messages if m.role == "user"), ""))
                elif chosen:
                    title, chosen = chosen, ""
                chat = Chat(tuple(messages), title=title, model=_model(live))
                found.append((chat, [lines[key] for key in thread]))
    for (chat, _), billed in zip(found, _shares([thread for _, thread in found], records), strict=True):
        paid, log = with_bills(chat.messages, billed)
        reading.add(replace(chat, messages=paid, log=log), NAME)


def _shares(threads: list[list[Json]], records: list[Json]) -> list[Billed]:
    """Deal the file's calls out to its chats. The first one takes those that no other's lines name."""
    shares, owners = [], {}
    for number, thread in enumerate(threads):
        task, session = task_of(thread[0]), next(filter(None, map(session_of, reversed(thread))), "")
        shares.append(Billed(NAME, task or session, session if task else ""))
        for line in thread:
            agent = as_dict(line.get("data") or line.get("toolUseResult")).get("agentId")
            owners[as_text(agent) or call_id(line)] = number
    for billed in bills(records) if threads else ():
        for call in billed.calls:
            reply = call.usage.call.partition("#")[0]  # an advisor's call goes with the reply that asked it
            shares[owners.get(reply, owners.get(call.task or "-", 0))].calls.append(call)
        for compaction in billed.compactions:
            shares[owners.get(compaction.id, 0)].compactions.append(compaction)
    return shares


def _link(lines: dict[str, Json]) -> tuple[dict[str, str], list[list[str]]]:
    """Each line's parent, and the lines of each chat. Where a link is missing, file order stands in."""
    linked = {task_of(line) for line in lines.values() if as_text(line.get("parentUuid")) in lines}
    parents: dict[str, str] = {}
    roots: dict[str, str] = {}
    latest: dict[tuple[str, str], str] = {}
    threads = defaultdict(list)
    unplaced = {key: as_text(first(line, "parentUuid", "logicalParentUuid")) for key, line in lines.items()}
    # Each line after its ancestors, as a child is now and then written first.
    for key in (ancestor for leaf in lines for ancestor in path_to(leaf, unplaced)):
        line, parent, task = lines[key], unplaced.pop(key), task_of(lines[key])
        lane = (task, session_of(line))
        if parent not in roots or bool(task_of(lines[parent])) != bool(task):
            opens = line.get("type") == "user" and not line.get("isCompactSummary") and not _results(line)
            starts_anew = opens and task in linked and (not parent or parent in roots)
            parent = "" if starts_anew else latest.get(lane, "")
        parents[key], roots[key], latest[lane] = parent, roots.get(parent, key), key
        threads[roots[key]].append(key)
    return parents, list(threads.values())


def _live_lines(
    thread: list[str], lines: dict[str, Json], parents: dict[str, str], reading: Reading
) -> list[Json]:
    """The branch that ends last. Parallel calls and their results hang off its side, and belong to it."""
    spoken = [key for key in thread if _message_of(lines[key])]
    live = set(path_to(spoken[-1], parents)) if spoken else set()
    replies = {_reply_id(lines[key]) for key in live} - {""}
    calls: set[str] = set()
    kept = []
    for key in thread:
        line, results = lines[key], _results(lines[key])
        if key in live or _reply_id(line) in replies or calls.intersection(results):
            kept.append(line)
            calls.update(as_text(block.get("id")) for block in _blocks(line, "tool_use"))
            calls.difference_update(results)
    reading.skip(
        "line", "on branches that were rewound", len(spoken) - sum(map(bool, map(_message_of, kept)))
    )
    return kept


def _messages(lines: list[Json], reading: Reading) -> list[Message]:
    groups: list[list[Message]] = []
    replies: dict[str, list[Message]] = {}  # the pieces of each reply of this turn
    starts: dict[str, int] = {}  # how many messages came before each line
    tails: dict[int, int] = {}  # where the messages that a compaction kept begin, by where they end
    cleared: list[str] = []
    restored = 0  # what is left of the estimate for a compaction, as the lines after it account for it
    for line in lines:
        starts[as_text(line.get("uuid"))] = len(groups)
        cleared += map(as_text, as_list(as_dict(line.get("microcompactMetadata")).get("compactedToolIds")))
        if is_boundary(line):
            segment = as_dict(as_dict(line.get("compactMetadata")).get("preservedSegment"))
            tails[len(groups)] = starts.get(as_text(segment.get("headUuid")) or "-", len(groups))
        if line.get("isApiErrorMessage") or _message_of(line).get("model") == NO_MODEL:
            reading.skip("notice", "that the app showed in place of a reply")
            continue
        if groups and not _message_of(line) and (size := _attached_tokens(line)):
            last = groups[-1][-1]
            groups[-1][-1] = replace(last, unlogged_tokens=last.unlogged_tokens + max(0, size - restored))
            restored = max(0, restored - size)
        reply_id = _reply_id(line)
        try:
            read = list(_read_line(line))
        except InputError as error:
            reading.fail("one line", str(error))
            continue
        for message in read:
            if message.role == "assistant" and reply_id in replies:
                pieces = replies[reply_id]
                if (pieces[-1].text, pieces[-1].calls) == (message.text, message.calls):
                    message = replace(message, text="", calls=())  # logged twice
                pieces.append(message)
                continue
            if message.role == "assistant":
                message, cleared, restored = replace(message, clears=tuple(cleared)), [], 0
            elif message.injected == "compaction":
                message, restored = replace(message, unlogged_tokens=_RESTORED_TOKENS), _RESTORED_TOKENS
            groups.append([message])
            if message.role == "assistant" and reply_id:
                replies[reply_id] = groups[-1]
            elif message.role == "user":
                replies.clear()
    messages: list[Message] = []
    for at, group in enumerate(groups):
        if at in tails:
            keep_through(messages, range(tails[at], at))
        messages.append(one_reply(group))
    return messages


def _read_line(line: Json) -> Iterator[Message]:
    if not (given := _message_of(line)):
        return
    time = seconds(line.get("timestamp"))
    role = "assistant" if line.get("type") == "assistant" else "user"
    for message in anthropic.read_message({"role": role, "content": given.get("content")}):
        message = replace(message, time=time)
        if message.role == "assistant":
            sealed = sealed_tokens(_blocks(line, "thinking"), "signature", "claude")
            yield replace(message, usage=named(call_id(line)), unlogged_tokens=sealed)
        elif message.role != "user":
            yield message
        elif line.get("isCompactSummary"):
            yield replace(message, role="system", injected="compaction")
        elif line.get("isMeta") or line.get("isSynthetic") or given.get("is_rendered"):
            yield replace(message, role="system", injected="context")
        else:
            yield from split_injected(message)


def _message_of(line: Json) -> Json:
    if line.get("type") in _SPOKEN:
        return as_dict(line.get("message"))
    attached = as_dict(line.get("attachment"))
    if attached.get("type") == "queued_command":  # typed while the agent was working
        return {"content": attached.get("prompt")}
    contents = [each.get("content") for each in dicts(line.get("rendered"))] if attached else []
    blocks = [block for content in contents for block in as_list(content) or [as_text(content)] if block]
    return {"content": blocks, "is_rendered": True} if blocks else {}


def _attached_tokens(line: Json) -> int:
    """An estimate for an attachment that is logged as data, without the text that the app made of it."""
    attached = as_dict(line.get("attachment"))
    if not attached or "rendered" in line or attached.get("type") in _ONLY_SHOWN:
        return 0
    text = as_json_text(attached)
    return 0 if '"base64"' in text else len(text) // 4


def _reply_id(line: Json) -> str:
    if line.get("type") != "assistant":
        return ""
    return as_text(_message_of(line).get("id")) + as_text(line.get("requestId"))


def _blocks(line: Json, kind: str) -> list[Json]:
    return [block for block in dicts(_message_of(line).get("content")) if block.get("type") == kind]


def _results(line: Json) -> list[str]:
    return [as_text(block.get("tool_use_id")) for block in _blocks(line, "tool_result")]


def _model(lines: list[Json]) -> str:
    models = (as_text(_message_of(line).get("model")) for line in reversed(lines))
    return next((model for model in models if model not in ("", NO_MODEL)), "")
