"""The billed calls of logs, each counted once however many files and lines repeat it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ctxviz.chat import Call, Chat, Compaction, Log, Message, Usage, excerpt
from ctxviz.files.app_logs import path_to

RESULT = "result:"  # begins the id of a call that is known only from its task's result


@dataclass(slots=True)
class Billed:
    """What one session or delegated task was billed for."""

    app: str
    id: str = ""
    parent: str = ""
    title: str = ""
    calls: list[Call] = field(default_factory=list)  # its own requests have the kind "reply"
    compactions: list[Compaction] = field(default_factory=list)
    broken_lines: int = 0  # that a scan could not decode, and that may have held a call
    is_fork: bool = False  # as in `Log`
    unbilled: int = 0  # requests whose reply was logged without its usage


def task_title(about: str) -> str:
    return f"Delegated task: {excerpt(about)}"


def billed_of(chat: Chat, start: int = 0) -> Billed:
    """With a `start`, its calls are only the replies from that position on."""
    log = chat.log or Log("")
    replies = [Call(m.usage, "reply", m.time) for m in chat.messages[start:] if m.usage]
    compactions = list(log.compactions) or [
        Compaction("", m.time) for m in chat.messages if m.injected == "compaction"
    ]
    calls = replies if start else [*replies, *log.other_calls]
    unbilled = log.unbilled + sum(
        not each.usage and each.end is not None and each.end < len(chat.messages) for each in log.requests
    )
    return Billed(
        log.app, log.id, log.parent, chat.title, calls, compactions, is_fork=log.is_fork, unbilled=unbilled
    )


def result_id(task: str, usage: Usage) -> str:
    """A task's result repeats the task's last call without its id, so the input figures must name it."""
    return f"{RESULT}{task}:{usage.input_tokens}:{usage.cached_tokens}:{usage.written_tokens}"


def _fuller(known: Usage, again: Usage) -> Usage:
    """Of two records of one call, the one with more output was written later."""
    later = max(known, again, key=lambda usage: (usage.output_tokens, not usage.output_is_floor))
    if later is known and known.model:
        return known
    return replace(later, call=known.call, model=known.model or again.model)


def once(logs: Sequence[Billed]) -> list[Billed]:
    """The same logs in the same order, with each call and compaction left in only one of them.

    A call stays where it is a reply, in a parent before a fork, and in the longer of two copies.
    """
    parents = {log.id: log.parent for log in logs if log.id}
    depths = [len(path_to(log.parent, parents)) + bool(log.parent) for log in logs]
    order = sorted(range(len(logs)), key=lambda at: (depths[at], -len(logs[at].calls)))
    every = [(at, number, call) for at in order for number, call in enumerate(logs[at].calls)]
    every.sort(key=lambda each: (each[2].usage.call.startswith(RESULT), each[2].kind != "reply"))
    places: dict[tuple[str, int], tuple[int, int]] = {}  # with the input, as some servers reuse an id
    models: dict[str, str] = {}  # of each task
    kept: list[dict[int, Call]] = [{} for _ in logs]
    for at, number, call in every:
        usage, task = call.usage, call.task or (logs[at].parent and logs[at].id)
        if place := places.get((usage.call, usage.input_tokens)):
            known = kept[place[0]][place[1]]
            if (usage := _fuller(known.usage, usage)) is not known.usage:
                kept[place[0]][place[1]] = replace(known, usage=usage)
        else:
            if not usage.model and task in models:
                call = replace(call, usage=replace(usage, model=models[task]))
            place, kept[at][number] = (at, number), call
        if usage.call:
            places[usage.call, usage.input_tokens] = place
            if task:
                places[result_id(task, usage), usage.input_tokens] = place
                if usage.model and call.kind != "advisor":
                    models[task] = usage.model
    seen: set[str] = set()
    result = list(logs)
    for at in order:
        new = []
        for each in logs[at].compactions:
            if not each.id or each.id not in seen:
                new.append(each)
                seen.add(each.id)
        result[at] = replace(logs[at], calls=[kept[at][n] for n in sorted(kept[at])], compactions=new)
    return result


def named(call: str) -> Usage:
    """Stands on a reply until `with_bills` puts that call's bill in its place."""
    return Usage(0, call=call)


def with_bills(messages: Iterable[Message], billed: Billed) -> tuple[tuple[Message, ...], Log]:
    """Give each reply the full record of the call that it names. All other calls go to the chat's log."""
    calls = {call.usage.call: call for call in billed.calls}
    paid = tuple(
        replace(m, usage=call.usage if (call := calls.pop(m.usage.call, None)) else None) if m.usage else m
        for m in messages
    )
    others = tuple(replace(call, kind="rewound") if call.kind == "reply" else call for call in calls.values())
    return paid, Log(
        billed.app,
        billed.id,
        billed.parent,
        others,
        (),
        tuple(billed.compactions),
        billed.is_fork,
        unbilled=billed.unbilled,
    )
