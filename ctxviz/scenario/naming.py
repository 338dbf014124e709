"""Say which model a log's private deployment is, so that every page counts and prices it as that one."""

from dataclasses import replace

from ctxviz.chat import Chat, Logged, Usage
from ctxviz.scenario.value import Scenario


def models_of(chat: Chat) -> list[str]:
    """Each model that a log's requests went to, in order. An empty name is one that the log does not give."""
    if not chat.log:
        return []
    usages = [message.usage for message in chat.messages] + [call.usage for call in chat.log.other_calls]
    names = [usage.model for usage in usages if usage]
    names += (_sent_to(each) for each in chat.log.requests if not (each.usage and each.usage.model))
    return list(dict.fromkeys(name or chat.model for name in names))


def rename_model(scenario: Scenario, old: str, new: str) -> Scenario:
    """The scenario as if its log had said `new` wherever it says `old`."""
    chat = scenario.chat
    if not (log := chat.log):
        return scenario

    def is_old(name: str) -> bool:
        return (name or chat.model) == old

    def billed(usage: Usage) -> Usage:
        return replace(usage, model=new) if is_old(usage.model) else usage

    def sent(each: Logged) -> Logged:
        is_named = is_old(_sent_to(each)) or (each.usage is not None and each.usage.model == old)
        body = each.body | {"model": new} if is_named else each.body
        return replace(each, body=body, usage=each.usage and billed(each.usage))

    renamed = replace(
        chat,
        messages=tuple(replace(m, usage=billed(m.usage)) if m.usage else m for m in chat.messages),
        model=new if chat.model == old else chat.model,
        log=replace(
            log,
            other_calls=tuple(replace(call, usage=billed(call.usage)) for call in log.other_calls),
            requests=tuple(map(sent, log.requests)),
        ),
    )
    return replace(scenario, chat=renamed, model=new if chat.model == old else scenario.model)


def _sent_to(logged: Logged) -> str:
    return str(logged.body.get("model") or "")
