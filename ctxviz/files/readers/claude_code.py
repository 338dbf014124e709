"""Claude Code's session logs: one line for each piece of a message, linked to its parent."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ctxviz.chat import Chat, Json, Message, excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.app_logs import one_reply, path_to, split_injected
from ctxviz.files.json_values import as_dict, as_text, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.anthropic import wire as anthropic
from ctxviz.providers.usage import usage_of

NAME = "Claude Code log"
_SPOKEN = ("user", "assistant")


def matches(record: Json) -> bool:
    return record.get("type") in _SPOKEN and "content" in as_dict(record.get("message"))


def read(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_FILE_MESSAGES, "lines")
    lines: dict[str, Json] = {}
    for number, record in enumerate(records):
        if "uuid" in record or matches(record):  # a resumed session repeats earlier lines
            lines.setdefault(as_text(record.get("uuid")) or f"line {number}", record)
    reading.skip("line", "of the app's own bookkeeping", sum(not _message_of(record) for record in records))
    parents, threads = _link(lines)
    summaries = {as_text(record.get("leafUuid")): as_text(record.get("summary")) for record in records}
    named = next(filter(None, (as_text(first(r, "customTitle", "aiTitle")) for r in reversed(records))), "")
    for number, thread in enumerate(sorted(threads, key=lambda keys: bool(_task(lines[keys[0]]))), 1):
        with reading.attempt("chat", number):
            limits.check_chat_length(len(thread))
            live = _live_lines(thread, lines, parents, reading)
            messages = _messages(live, reading)
            # A command such as /clear leaves a thread of its own, in which nothing is said.
            if any(len(threads) == 1 or not message.injected for message in messages):
                title = next(filter(None, map(summaries.get, reversed(thread))), "")
                if _task(live[0]):
                    asked = next((message.text for message in messages if message.role == "user"), "")
                    title = f"Delegated task: {excerpt(asked)}"
                elif named:
                    title, named = named, ""
                reading.add(Chat(tuple(messages), title=title, model=_model(live)), NAME)


def _task(line: Json) -> str:
    """Which delegated task a line belongs to. Empty for the main chat."""
    if line.get("isSidechain"):
        return as_text(line.get("agentId")) or "task"
    return as_text(line.get("parent_tool_use_id"))


def _link(lines: dict[str, Json]) -> tuple[dict[str, str], list[list[str]]]:
    """Each line's parent, and the lines of each chat. Where a link is missing, file order stands in."""
    linked = {_task(line) for line in lines.values() if as_text(line.get("parentUuid")) in lines}
    parents: dict[str, str] = {}
    roots: dict[str, str] = {}
    latest: dict[tuple[str, str], str] = {}
    threads = defaultdict(list)
    unplaced = {key: as_text(first(line, "parentUuid", "logicalParentUuid")) for key, line in lines.items()}
    # Each line after its ancestors, as a child is now and then written first.
    for key in (ancestor for leaf in lines for ancestor in path_to(leaf, unplaced)):
        line, parent, task = lines[key], unplaced.pop(key), _task(lines[key])
        lane = (task, as_text(first(line, "sessionId", "session_id")))
        if parent not in roots or bool(_task(lines[parent])) != bool(task):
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
    for key in spoken:
        line, results = lines[key], _results(lines[key])
        if key in live or _reply_id(line) in replies or calls.intersection(results):
            kept.append(line)
            calls.update(as_text(block.get("id")) for block in _blocks(line, "tool_use"))
            calls.difference_update(results)
    reading.skip("line", "on branches that were rewound", len(spoken) - len(kept))
    return kept


def _messages(lines: list[Json], reading: Reading) -> list[Message]:
    groups: list[list[Message]] = []
    replies: dict[str, list[Message]] = {}  # the pieces of each reply of this turn
    for line in lines:
        if line.get("isApiErrorMessage") or _message_of(line).get("model") == "<synthetic>":
            reading.skip("notice", "that the app showed in place of a reply")
            continue
        reply_id = _reply_id(line)
        try:
            read = list(_read_line(line))
        except InputError as error:
            reading.fail("one line", str(error))
            continue
        for message in read:
            if message.role == "assistant" and reply_id in replies:
                pieces = replies[reply_id]
                if (pieces[-1].text, pieces[-1].calls) == (
                    message.text,
                    message.calls,
                ) and not message.reasoning:
                    message = replace(message, text="", calls=())  # logged twice
                pieces.append(message)
                continue
            groups.append([message])
            if message.role == "assistant" and reply_id:
                replies[reply_id] = groups[-1]
            elif message.role == "user":
                replies.clear()
    return [one_reply(group) for group in groups]


def _read_line(line: Json) -> Iterator[Message]:
    given, time = _message_of(line), seconds(line.get("timestamp"))
    role = "assistant" if line.get("type") == "assistant" else "user"
    usage = usage_of(given.get("usage"), as_text(given.get("model"))) if role == "assistant" else None
    for message in anthropic.read_message({"role": role, "content": given.get("content")}):
        message = replace(message, time=time, usage=usage if message.role == "assistant" else None)
        if message.role != "user":
            yield message
        elif line.get("isCompactSummary"):
            yield replace(message, role="system", injected="compaction")
        elif line.get("isMeta") or line.get("isSynthetic"):
            yield replace(message, role="system", injected="context")
        else:
            yield from split_injected(message)


def _message_of(line: Json) -> Json:
    attached = as_dict(line.get("attachment"))
    if attached.get("type") == "queued_command":  # typed while the agent was working
        return {"content": attached.get("prompt")}
    return as_dict(line.get("message")) if line.get("type") in _SPOKEN else {}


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
    return next((model for model in models if model not in ("", "<synthetic>")), "")
