"""Say which model a log's private deployment is, so that every page counts and prices it as that one."""

from dataclasses import replace

from ctxviz.chat import Chat, Logged, Usage
from ctxviz.scenario.value import Scenario


def models_of(chat: Chat) -> list[str]:
    """Each model that a log's calls went to. An empty name is one that the log does not give."""
    if not chat.log:
        return []
    names = [message.usage.model or chat.model for message in chat.messages if message.usage]
    names += (_sent_to(each) or chat.model for each in chat.log.requests if not each.usage)
    # Delegated work that names no model may have had any.
    names += (c.usage.model or chat.model * (c.kind != "delegated") for c in chat.log.other_calls)
    return list(dict.fromkeys(names))


def rename_model(scenario: Scenario, old: str, new: str) -> Scenario:
    """The scenario as if its log had said `new` wherever it says `old`."""
    chat = scenario.chat
    if not (log := chat.log):
        return scenario

    def billed(usage: Usage) -> Usage:
        return replace(usage, model=new) if usage.model == old else usage

    def sent(each: Logged) -> Logged:
        is_old = old in (_sent_to(each), (each.usage and each.usage.model) or None)
        body = each.body | {"model": new} if is_old else each.body
        return replace(each, body=body, usage=each.usage and billed(each.usage))

    messages = tuple(replace(m, usage=billed(m.usage)) if m.usage else m for m in chat.messages)
    is_only_delegated = not old and bool(chat.model)  # the chat's own unnamed calls have the chat's model
    renamed = replace(
        chat,
        messages=chat.messages if is_only_delegated else messages,
        model=new if chat.model == old else chat.model,
        log=replace(
            log,
            other_calls=tuple(replace(call, usage=billed(call.usage)) for call in log.other_calls),
            requests=log.requests if is_only_delegated else tuple(map(sent, log.requests)),
        ),
    )
    return replace(scenario, chat=renamed, model=new if chat.model == old else scenario.model)


def _sent_to(logged: Logged) -> str:
    return str(logged.body.get("model") or "")
