"""The billed calls of a Claude Code log: its replies, and delegated work in each place where it is logged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import Call, Compaction, Json, Usage
from ctxviz.files.agent_calls import Billed, once, result_id, task_title
from ctxviz.files.json_values import as_dict, as_text, first
from ctxviz.files.times import seconds
from ctxviz.providers.usage import extra_calls, tokens, usage_of

NAME = "Claude Code log"
NO_MODEL = "<synthetic>"  # on a notice that the app shows in place of a reply
_LAST_WITH_EARLY_OUTPUT = (2, 1, 42)  # up to this version, a task's result has a placeholder for its output
_SHORT_LINE = 3000
_READ, _WRITTEN = "cache_read_input_tokens", "cache_creation_input_tokens"
_USUAL_KEYS = {
    *("input_tokens", "output_tokens", _READ, _WRITTEN, "cache_creation", "service_tier", "speed"),
    *("server_tool_use", "inference_geo", "iterations"),
}


class _Reply(NamedTuple):
    """What is kept of a reply's lines, without their content."""

    usage: Json
    output: int
    is_floor: bool
    model: str
    timestamp: object
    task: str
    is_nested: bool  # in a progress line of the chat that delegated it


def may_bill(line: bytes) -> bool:
    """A title's line is short, and a boundary's is short or says early what it is."""
    if len(line) > _SHORT_LINE:  # usage follows the content
        return line.rfind(b'"usage"') >= 0 or line.find(b"compact_boundary", 0, 600) >= 0
    return line.rfind(b'"usage"') >= 0 or b"compact_boundary" in line or b'Title"' in line


def task_of(line: Json) -> str:
    """Which delegated task a line belongs to. Empty for the main chat."""
    if line.get("isSidechain"):
        return as_text(line.get("agentId")) or "task"
    return as_text(line.get("parent_tool_use_id"))


def session_of(line: Json) -> str:
    return as_text(line.get("sessionId") or line.get("session_id"))


def call_id(line: Json) -> str:
    """A reply's lines share an id. Some gateways give all replies one, so the request's joins it."""
    message = as_dict(line.get("message"))
    if name := as_text(message.get("id")):
        return name + as_text(line.get("requestId"))
    return as_text(line.get("uuid")) or f"{line.get('timestamp')}:{message.get('usage')}"


def is_boundary(line: Json) -> bool:
    return line.get("subtype") == "compact_boundary"


def bills(lines: Iterable[Json]) -> list[Billed]:
    """One for the main chat, and one for each delegated task that has lines of its own."""
    logs: dict[str, Billed] = defaultdict(lambda: Billed(NAME))
    replies: dict[str, _Reply] = {}
    title = ""
    for line in lines:
        kind, task = line.get("type"), task_of(line)
        if kind == "assistant" and as_dict(line.get("message")).get("usage"):
            _note_reply(replies, line, task, is_nested=False)
        elif kind == "progress" and as_dict((data := as_dict(line.get("data"))).get("message")):
            if not as_dict(data["message"].get("message")).get("usage"):
                continue
            _note_reply(replies, data["message"], as_text(data.get("agentId")) or "task", is_nested=True)
        elif kind == "user" and (call := _last_call_of_task(line)):
            logs[task].calls.append(call)
        elif is_boundary(line):
            logs[task].compactions.append(
                Compaction(as_text(line.get("uuid")), seconds(line.get("timestamp")))
            )
        else:
            title = as_text(first(line, "customTitle", "aiTitle")) or title
            continue
        log = logs[task]
        log.id, log.parent = (task, session_of(line)) if task else (session_of(line), "")
    for name, reply in replies.items():
        logs["" if reply.is_nested else reply.task].calls += _calls(name, reply)
    for task, log in logs.items():
        log.title = task_title(task) if task else title
    return once(list(logs.values()))


def _note_reply(replies: dict[str, _Reply], line: Json, task: str, *, is_nested: bool) -> None:
    """Each line of a reply repeats its usage, with the output so far."""
    message, name = line["message"], call_id(line)
    usage, model = as_dict(message["usage"]), as_text(message.get("model"))
    if model == NO_MODEL:
        return
    output, is_floor = tokens(usage, "output_tokens"), message.get("stop_reason", "") is None
    if not (known := replies.get(name)):
        replies[name] = _Reply(usage, output, is_floor, model, line.get("timestamp"), task, is_nested)
    elif (output, not is_floor) > (known.output, not known.is_floor):
        replies[name] = _Reply(usage, output, is_floor, *known[3:])


def _calls(name: str, reply: _Reply) -> Iterator[Call]:
    if usage := _usage(name, reply):
        time = seconds(reply.timestamp)
        yield Call(usage, "delegated" if reply.is_nested else "reply", time, reply.task)
        if "iterations" in reply.usage:
            yield from (replace(call, task=reply.task) for call in extra_calls(reply.usage, usage, time))


def _usage(name: str, reply: _Reply) -> Usage | None:
    """The same as `usage_of`, which tries every provider's words. Nearly all replies need only Claude's."""
    bill = reply.usage
    sent, read, written = bill.get("input_tokens"), bill.get(_READ), bill.get(_WRITTEN)
    lifetimes = as_dict(bill.get("cache_creation"))
    long = tokens(lifetimes, "ephemeral_1h_input_tokens")
    if (
        type(sent) is int
        and type(read) is int
        and type(written) is int
        and 0 <= min(sent, read, written) < sent + read + written < 1e12
        and long + tokens(lifetimes, "ephemeral_5m_input_tokens") <= written
        and bill.keys() <= _USUAL_KEYS
        and bill.get("service_tier", "standard") == bill.get("speed", "standard") == "standard"
        and not as_dict(bill.get("server_tool_use")).get("web_search_requests")
    ):
        figures = sent + read + written, reply.output, read, written, long
        return Usage(*figures, model=reply.model, call=name, output_is_floor=reply.is_floor)
    usage = usage_of(bill, reply.model)
    return usage and replace(usage, call=name, output_is_floor=reply.is_floor)


def _last_call_of_task(line: Json) -> Call | None:
    result = as_dict(line.get("toolUseResult"))
    if "usage" not in result or not {"agentId", "totalToolUseCount"} & result.keys():
        return None
    if not (usage := usage_of(result["usage"], as_text(result.get("resolvedModel")))):
        return None
    task = as_text(result.get("agentId")) or "task"
    version = tuple(int(part) for part in as_text(line.get("version"))[:20].split(".") if part.isdecimal())
    is_floor = bool(version) and version <= _LAST_WITH_EARLY_OUTPUT
    usage = replace(usage, call=result_id(task, usage), output_is_floor=is_floor)
    return Call(usage, "delegated", seconds(line.get("timestamp")), task)
