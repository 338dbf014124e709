"""The shape that every chat template takes: one leading system message, then turns that alternate.

Instructions and facts join that message. Other notes are quoted in a user message, so that a user's or a
tool's words never gain the weight of an instruction. Where a turn is missing, a line in brackets stands in.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import Message

GAP = "[Earlier messages are left out.]"
NO_QUESTION = "[The assistant speaks next.]"
NO_REPLY = "[No reply.]"

_OPEN, _CLOSE = "<quoted>\n", "\n</quoted>"
_QUOTE = re.compile(rf"{_OPEN}(.*?){_CLOSE}", re.DOTALL)


class Part(NamedTuple):
    """One message of a request."""

    message: Message
    tokens: int
    section: str  # a field of Sections, "clock", or "filler" for a turn that the portable shape adds
    position: int | None  # in the chat; None for a note that the app adds


def is_instruction(part: Part, *, clock_leads: bool) -> bool:
    """Whether it belongs in the leading system message."""
    if part.position is not None:
        return part.message.is_instruction
    return part.section == "facts" or (part.section == "clock" and clock_leads)


def turns(parts: Iterable[Part], *, opening: int | None, fills_after_result: bool) -> list[list[Part]]:
    """Group parts, none of them an instruction, into those that are sent as one message.

    `opening` is the position at which the chat's turns begin, or None where these parts follow others.
    """
    groups: list[list[Part]] = []
    for part in parts:
        if part.message.role not in ("user", "assistant", "tool"):
            text = _OPEN + part.message.text.replace(_CLOSE.strip(), "</ quoted>") + _CLOSE
            part = part._replace(message=Message("user", text, attachments=part.message.attachments))
        role, last = part.message.role, groups[-1][-1] if groups else None
        before = last.message.role if last else ""
        if last and role == before and _may_join(last, part):
            groups[-1].append(part)
            continue
        if (role == before == "assistant") or (role != "user" and not last and opening is not None):
            follows_on = part.position == ((last.position or 0) + 1 if last else opening)
            groups.append([_filler("user", NO_QUESTION if follows_on else GAP)])
        elif (before, role) == ("tool", "user") and fills_after_result:
            groups.append([_filler("assistant", NO_REPLY)])
        groups.append([part])
    return groups


def joined(group: Sequence[Part], role: str = "") -> Message:
    """A group as one message. Its text is in parts only if a member's was, or if it has attachments."""
    members = named([part.message for part in group])
    first = replace(members[0], role="system") if role == "system" != members[0].role else members[0]
    if len(members) == 1:
        return first
    texts = [text for member in members for text in member.parts or (member.text,) if text]
    attachments = tuple(each for member in members for each in member.attachments)
    name = first.name if all(member.name == first.name for member in members) else ""
    if len(texts) > 1 and (attachments or any(member.parts for member in members)):
        return Message(first.role, "\n".join(texts), name, parts=tuple(texts), attachments=attachments)
    return Message(first.role, "\n\n".join(texts), name, attachments=attachments)


def named(members: Sequence[Message]) -> list[Message]:
    """One message has one name. Where those that are joined differ, each name goes before its words."""
    if len({member.name for member in members}) == 1:
        return list(members)
    labelled = ((Message(m.role, f"{m.name}:"), m) if m.name else (m,) for m in members)
    return [member for pair in labelled for member in pair]


def unquoted(messages: Iterable[Message]) -> list[Message]:
    """A request in either shape, with each quoted note as a system message and no line that only fills in."""
    plain = []
    for message in messages:
        if message.role == "user" and _OPEN in message.text:
            for at, text in enumerate(_QUOTE.split(message.text)):
                if text.strip():
                    plain.append(Message("system" if at % 2 else "user", text.strip()))
        elif message.text not in (GAP, NO_QUESTION, NO_REPLY):
            plain.append(message)
    return plain


def _may_join(last: Part, part: Part) -> bool:
    """Several templates drop the text beside a call, and a reply's reasoning must stay as it was."""
    if part.message.role != "assistant":
        return part.message.role == "user"
    is_plain = not any(each.message.calls or each.message.reasoning for each in (last, part))
    return is_plain and part.position == (last.position or 0) + 1


def _filler(role: str, text: str) -> Part:
    return Part(Message("user" if role == "user" else "assistant", text), 0, "filler", None)
