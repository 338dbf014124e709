"""A chat as frozen values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Role = Literal["system", "developer", "user", "assistant", "tool"]
CallKind = Literal["reply", "delegated", "rewound", "retried", "compaction", "advisor", "total"]
Json = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """Replace lone surrogates, which JSON allows but nothing can encode or draw."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def excerpt(text: str, length: int = 60) -> str:
    """The start of a text on one line, for naming it in a sentence."""
    line = " ".join(text[: 4 * length].split())
    if len(line) <= length and len(text) <= 4 * length:
        return line
    return line[: length - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """Content that is not text. Only what is needed to count it is kept, never its data."""

    kind: str
    width: int | None = None
    height: int | None = None
    detail: str = "auto"


@dataclass(frozen=True, slots=True)
class Usage:
    """What a provider billed for one request. `input_tokens` includes cache reads and writes."""

    input_tokens: int
    output_tokens: int = 0
    cached_tokens: int = 0
    written_tokens: int = 0
    long_written_tokens: int = 0  # those of the written tokens that got the longer lifetime
    cache_reported: bool = True  # False where the bill has no cached figure, which is not the same as 0
    model: str = ""  # the one that was billed, where a log says
    call: str = ""  # names the call alike wherever a log repeats it; empty where it has no id
    tier: str = ""  # such as "flex", "priority" or "batch"; empty for the standard one
    speed: str = ""  # such as "fast"; empty for the standard one
    searches: int = 0  # hosted web searches, each of which has a fee
    output_is_floor: bool = False  # the log wrote its output figure before the reply had ended


@dataclass(frozen=True, slots=True)
class Call:
    """A billed call. In a chat's log, one that no message of the chat carries, and so never a "reply"."""

    usage: Usage
    kind: CallKind
    time: float | None = None
    task: str = ""  # the id of the delegated task that made it
    requests: int = 1  # more only for a "total"


@dataclass(frozen=True, slots=True)
class Compaction:
    id: str  # the same wherever a copy or a fork repeats it
    time: float | None = None


@dataclass(frozen=True, slots=True)
class Logged:
    """One request of a log, as it was sent."""

    body: Json
    record: int  # its place in the file, from 1
    time: float | None = None
    usage: Usage | None = None
    end: int | None = None  # in its chat's log: the position of its reply


@dataclass(frozen=True, slots=True)
class Log:
    """Marks a chat as one that was really sent, and holds what its messages do not say."""

    app: str  # the format's name
    id: str = ""  # of the session or the delegated task
    parent: str = ""  # the id of the chat that delegated this one, or that it was forked from
    other_calls: tuple[Call, ...] = ()
    requests: tuple[Logged, ...] = ()  # this chat's request bodies, where the log has them
    compactions: tuple[Compaction, ...] = ()  # those on rewound branches too
    is_fork: bool = False  # the user branched it off its parent, which delegated nothing to it
    window: int = 0  # the last that the app said it had, which may be less than its model's; 0 if none
    unbilled: int = 0  # replies that were logged without their usage, where there are no `requests` to tell


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str = ""
    name: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    # Set only where the text came in several parts, since providers count each part alone.
    parts: tuple[str, ...] = ()
    reasoning: str = ""
    attachments: tuple[Attachment, ...] = ()
    # A system message that a log's own app added. Unlike an instruction, it may be dropped.
    injected: Literal["", "context", "compaction"] = ""
    time: float | None = None  # Unix seconds
    usage: Usage | None = None  # on an assistant message: the bill for the request it answers
    # What a log's own app did, which only the replay "as recorded" follows.
    survives: int = 0  # how many of the compactions after this message still send it
    clears: tuple[str, ...] = ()  # on a reply: the calls whose results are cleared from its request on
    unlogged_tokens: int = 0  # an estimate of what is resent with it but not logged, such as sealed reasoning

    @property
    def is_instruction(self) -> bool:
        return self.role in ("system", "developer") and not self.injected


@dataclass(frozen=True, slots=True)
class RecordEntry:
    """One thing known about the user. An empty value erases the key."""

    key: str
    value: str
    source: int = -1  # the message from which it holds; -1 is before the chat


@dataclass(frozen=True, slots=True)
class StoredText:
    """A summary or an answer that a person or a real model wrote for one exact request."""

    text: str
    author: str  # "person", or the model's name
    usage: Usage | None = None
    first_token_seconds: float | None = None
    cut_short: bool = False


@dataclass(frozen=True, slots=True)
class Chat:
    """Messages in order, the system prompt first, with what the app sends beside them."""

    messages: tuple[Message, ...] = ()
    facts: str = ""
    tools: tuple[Json, ...] = ()  # definitions, in the shape of OpenAI's chat API
    title: str = ""
    model: str = ""  # the model that a file names, if it names one
    log: Log | None = None


def prompt_end(messages: Sequence[Message]) -> int:
    """The leading instructions are the system prompt."""
    return next((at for at, message in enumerate(messages) if not message.is_instruction), len(messages))
