"""The rules that hold for a chat from any file."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from ctxviz.chat import Message
from ctxviz.files.encoded import without_data
from ctxviz.files.values import join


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


def one_reply(pieces: Sequence[Message]) -> Message:
    """Join a reply that a log wrote in pieces. Each piece may repeat the bill, so the last one holds."""
    if len(pieces) == 1:
        return pieces[0]
    return Message(
        "assistant",
        join(*(piece.text for piece in pieces)),
        calls=tuple(call for piece in pieces for call in piece.calls),
        reasoning=join(*(piece.reasoning for piece in pieces)),
        attachments=tuple(item for piece in pieces for item in piece.attachments),
        time=next((piece.time for piece in pieces if piece.time is not None), None),
        usage=next((piece.usage for piece in reversed(pieces) if piece.usage), None),
    )


def continues(before: Message, piece: Message) -> bool:
    """Reasoning, a text and calls make one reply. A second text right after the first is another."""
    return before.role == piece.role == "assistant" and not (before.text and piece.text)


def join_replies(messages: Iterable[Message]) -> list[Message]:
    groups: list[list[Message]] = []
    for message in messages:
        if groups and continues(groups[-1][-1], message):
            groups[-1].append(message)
        else:
            groups.append([message])
    return [one_reply(group) for group in groups]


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
