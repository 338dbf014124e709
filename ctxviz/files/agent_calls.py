"""The billed calls of logs, each counted once however many files and lines repeat it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ctxviz.chat import Call, Chat, Compaction, Log, Message, Usage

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


def billed_of(chat: Chat) -> Billed:
    log = chat.log or Log("")
    replies = [Call(m.usage, "reply", m.time) for m in chat.messages if m.usage]
    compactions = list(log.compactions) or [
        Compaction("", m.time) for m in chat.messages if m.injected == "compaction"
    ]
    return Billed(log.app, log.id, log.parent, chat.title, [*replies, *log.other_calls], compactions)


def result_id(task: str, usage: Usage) -> str:
    """A task's result repeats the task's last call without its id, so the input figures must name it."""
    return f"{RESULT}{task}:{usage.input_tokens}:{usage.cached_tokens}:{usage.written_tokens}"


def fuller(known: Usage, again: Usage) -> Usage:
    """Of two records of one call, the one with more output was written later."""
    if again.output_tokens <= known.output_tokens and (known.model or not again.model):
        return known
    later = again if again.output_tokens > known.output_tokens else known
    return replace(later, call=known.call, model=known.model or again.model)


def once(logs: Sequence[Billed]) -> list[Billed]:
    """The same logs in the same order, with each call and compaction left in only one of them.

    A call stays where it is a reply, in a parent before a fork, and in the longer of two copies.
    """
    order = sorted(range(len(logs)), key=lambda at: (bool(logs[at].parent), -len(logs[at].calls)))
    places: dict[str, tuple[int, int]] = {}
    kept: list[dict[int, Call]] = [{} for _ in logs]
    every = [(at, number, call) for at in order for number, call in enumerate(logs[at].calls)]
    every.sort(key=lambda each: (each[2].usage.call.startswith(RESULT), each[2].kind != "reply"))
    for at, number, call in every:
        if place := places.get(call.usage.call):
            known = kept[place[0]][place[1]]
            if (usage := fuller(known.usage, call.usage)) is not known.usage:
                kept[place[0]][place[1]] = replace(known, usage=usage)
            continue
        kept[at][number] = call
        if call.usage.call:
            places[call.usage.call] = at, number
            if task := call.task or (logs[at].parent and logs[at].id):
                places[result_id(task, call.usage)] = at, number
    seen: set[str] = set()
    result = list(logs)
    for at in order:
        new = [each for each in logs[at].compactions if not each.id or each.id not in seen]
        seen.update(each.id for each in new)
        result[at] = replace(logs[at], calls=[kept[at][n] for n in sorted(kept[at])], compactions=new)
    return result


def with_bills(messages: Iterable[Message], billed: Billed) -> tuple[tuple[Message, ...], Log]:
    """Give each reply the full record of the call that it names. All other calls go to the chat's log."""
    calls = {call.usage.call: call for call in billed.calls}
    paid = tuple(
        replace(m, usage=call.usage if (call := calls.pop(m.usage.call, None)) else None) if m.usage else m
        for m in messages
    )
    others = tuple(replace(call, kind="rewound") if call.kind == "reply" else call for call in calls.values())
    return paid, Log(billed.app, billed.id, billed.parent, others, compactions=tuple(billed.compactions))
