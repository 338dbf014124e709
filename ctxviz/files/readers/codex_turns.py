"""From the entries of a Codex log, which repeat each other, to messages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ctxviz.chat import Message, Usage
from ctxviz.files.tidy import continues, one_reply


@dataclass(frozen=True)
class Shown:
    """A message as the app showed it. Most logs also have it as an item, as it was sent."""

    message: Message


Entry = Message | Shown | Usage | int  # a number rewinds that many turns


def assemble(entries: list[Entry]) -> list[Message]:
    return _replies(_without_copies(list(_with_unseen_as_context(entries))))


def _with_unseen_as_context(entries: list[Entry]) -> Iterator[Entry]:
    """Each release brings new tags. Where the log shows what was typed, other tagged text is the app's."""
    typed = {e.message.text.strip() for e in entries if isinstance(e, Shown) and e.message.role == "user"}
    for entry in entries:
        if typed and isinstance(entry, Message) and entry.role == "user":
            text = entry.text.strip()
            if text.startswith("<") and text.endswith(">") and text not in typed:
                entry = replace(entry, role="system", injected="context")
        yield entry


def _without_copies(entries: list[Entry]) -> Iterator[Message | Usage | int]:
    """Keep what was shown only where that side's stretch of the chat has no text as items."""
    stretches: list[int] = []
    sent: set[int] = set()
    stretch, speaker = 0, ""
    for entry in entries:
        message = entry.message if isinstance(entry, Shown) else entry
        if isinstance(message, Message) and message.role in ("user", "assistant"):
            if message.role != speaker:
                stretch, speaker = stretch + 1, message.role
            if message is entry and message.text:
                sent.add(stretch)
        stretches.append(stretch)
    context = {entry.text for entry in entries if isinstance(entry, Message) and entry.injected}
    for entry, stretch in zip(entries, stretches, strict=True):
        if not isinstance(entry, Shown):
            yield entry
        elif entry.message.text not in context if entry.message.injected else stretch not in sent:
            yield entry.message


def _replies(entries: Iterator[Message | Usage | int]) -> list[Message]:
    """Join each reply's items and give it its bill, which older logs write before it and newer ones after."""
    groups: list[list[Message]] = []
    reply: list[Message] | None = None
    bills_lead: bool | None = None
    waiting: Usage | None = None
    for entry in entries:
        if isinstance(entry, int):
            while entry and groups:
                entry -= groups.pop()[0].role == "user"
        elif isinstance(entry, Usage):
            bills_lead = bills_lead is not False
            if bills_lead:
                waiting = entry
            elif reply and not reply[-1].usage:
                reply[-1] = replace(reply[-1], usage=entry)
        elif entry.role != "assistant":
            groups.append([entry])
            reply = reply if entry.role == "tool" else None
        elif reply and groups and groups[-1] is reply and continues(reply[-1], entry):
            reply.append(entry)
        else:
            bills_lead = bool(bills_lead)
            groups.append(reply := [replace(entry, usage=waiting)])
            waiting = None
    return [one_reply(group) for group in groups]
