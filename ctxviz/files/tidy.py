"""Clean a chat from any file: drop empty messages, set thinking apart, and pair results with calls."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from ctxviz.chat import Message
from ctxviz.files.attachments import without_data
from ctxviz.files.json_values import join


def tidy(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Drop empty messages and encoded data, and put each tool result right after its call."""
    groups: list[list[Message]] = []  # a message, then the results of its calls
    waiting: dict[str, list[Message]] = {}  # by the id of a call that has no result yet
    unanswered: dict[str, str] = {}  # the name of each such call of the latest reply, by id
    for message in map(without_data, messages):
        if message.role == "assistant" and message.text.startswith("<think>"):
            message = _without_thinking(message)
        if message.role == "tool":
            if not message.call_id and unanswered:
                message = replace(message, call_id=_call_answered(message, unanswered))
            unanswered.pop(message.call_id, None)
            if group := waiting.pop(message.call_id, None):
                group.append(message)
            else:
                groups.append([message])
        elif message.calls:
            message = _with_call_ids(message, len(groups))
            groups.append([message])
            unanswered = OrderedDict((call.id, call.name) for call in message.calls)
            waiting.update(dict.fromkeys(unanswered, groups[-1]))
        elif message.text or message.attachments or message.reasoning or message.usage:
            groups.append([message])
    return tuple(message for group in groups for message in group)


def _call_answered(result: Message, unanswered: dict[str, str]) -> str:
    # Results come in nearly the order of their calls; looking further would take quadratic time.
    nearest = list(islice(unanswered.items(), 64))
    return next((call_id for call_id, name in nearest if name == result.name), nearest[0][0])


def _with_call_ids(message: Message, position: int) -> Message:
    if all(call.id for call in message.calls):
        return message
    calls = (replace(call, id=call.id or f"call_{position}_{n}") for n, call in enumerate(message.calls))
    return replace(message, calls=tuple(calls))


def _without_thinking(message: Message) -> Message:
    thought, closed, text = message.text.removeprefix("<think>").partition("</think>")
    if not closed:
        return message
    return replace(message, text=text.lstrip(), parts=(), reasoning=join(message.reasoning, thought.strip()))
