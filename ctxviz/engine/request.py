"""One request as cursors into the chat, and the settings that it was planned under."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from ctxviz.chat import Message, RecordEntry, StoredText
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.memory.record import Record
from ctxviz.memory.search import Retrieval
from ctxviz.memory.summary import Summary
from ctxviz.policy import Policy
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.table import margin, provider_of

Verdict = Literal["pinned", "kept", "cleared", "retrieved", "summarized", "dropped"]
Shape = Literal["auto", "system", "portable"]
CutCause = Literal["", "window", "turns", "messages", "compaction", "app"]

RECORDED = "recorded"  # in place of a policy's name: what a log says was sent
MAX_WINDOW = 100_000_000


def check_window(window: int, reserve: int) -> None:
    for name, value, least in (("window", window, 1), ("reserve", reserve, 0)):
        if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= MAX_WINDOW:
            raise InputError(
                f"The {name} is {value!r}. It must be a whole number from {least} to {MAX_WINDOW:,}."
            )
    if reserve >= window:
        raise DoesNotFit(
            f"A reserve of {reserve:,} tokens leaves nothing of a window of {window:,} for the request. "
            f"Lower the reserve or raise the window by more than {reserve - window:,}."
        )


@dataclass(frozen=True, slots=True)
class Setup:
    """All that a replay depends on, apart from the chat."""

    policy: Policy
    window: int
    reserve: int = 0
    model: str = ESTIMATE
    record: tuple[RecordEntry, ...] = ()
    summaries: Mapping[str, StoredText] = field(default_factory=dict)
    as_recorded: bool = False  # follow the chat's log, and not the policy
    shape: Shape = "auto"
    has_own_counter: bool = False

    def __post_init__(self) -> None:
        check_window(self.window, self.reserve)
        if not isinstance(self.model, str) or not self.model:
            raise InputError(f"The model is {self.model!r}. Give its name, such as 'gpt-4o' or 'estimate'.")
        if self.shape not in get_args(Shape):
            raise InputError(f"The shape is {self.shape!r}. Choose from {', '.join(get_args(Shape))}.")

    @property
    def margin(self) -> int:
        """Tokens left free besides the reserve, where the model's tokenizer is not known."""
        share = 0 if self.as_recorded or self.has_own_counter else margin(self.model)
        return math.floor(share * (self.window - self.reserve))

    @property
    def most_tokens(self) -> int:
        """The largest request that fits."""
        return self.window - self.reserve - self.margin

    @property
    def is_portable(self) -> bool:
        shape = provider_of(self.model).shape if self.shape == "auto" else self.shape
        return shape == "portable" and not self.as_recorded


class Sections(NamedTuple):
    """The tokens of one request by section. They add up to its input."""

    hidden: int = 0  # billed in a log, but not shown by it
    tools: int = 0
    system: int = 0
    facts: int = 0
    record: int = 0
    pinned: int = 0
    summary: int = 0
    history: int = 0
    results: int = 0
    retrieved: int = 0
    question: int = 0
    reasoning: int = 0  # apart from history only as recorded


class SummaryCall(NamedTuple):
    """The extra call that rewrote the summary just before a request."""

    key: str  # the digest of its prompt, under which a written summary is stored
    input_tokens: int
    output_tokens: int
    author: str  # empty for the offline summary, which is billed as if a model wrote it
    start: int  # it read the messages from `start` up to the request's cut
    budget: int


class Request(NamedTuple):
    """One model call. Positions count the chat's messages from 0."""

    number: int  # its position among the requests, from 0
    turn: int  # from 1; 0 before the user's first message
    end: int  # it is built from the messages before this position; its reply stands here
    question: int  # the newest user message, or -1
    cut: int  # unbroken history begins here
    cut_cause: CutCause
    cleared: int  # tool results before this position are placeholders
    sections: Sections
    input_tokens: int
    fits: bool  # input and reserve are within the window
    reply_tokens: int | None  # None while it is unanswered
    left_out_tokens: int  # of the messages behind the cut that are not sent in place
    set_aside: int  # the allowances for summary and retrieval
    clock: str
    record: Record
    summary: Summary | None  # as sent, which may be a shrunk copy of `rolling`
    rolling: Summary | None
    summary_call: SummaryCall | None
    retrieval: Retrieval | None


def as_sent(message: Message) -> tuple[object, ...]:
    """What a model sees of a message. Its time and its bill are not sent."""
    return message.role, message.text, message.name, message.call_id, message.calls, message.attachments


def digest(messages: Iterable[Message]) -> str:
    """The key under which output for exactly these messages is stored. Saved files rely on it."""
    seen = [[m.role, m.name, m.text, [[c.name, c.arguments] for c in m.calls]] for m in messages]
    return hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:24]


def round_window(tokens: int) -> int:
    """Up, to two significant figures."""
    step: int = 10 ** max(0, len(str(tokens)) - 2)
    return -(-tokens // step) * step
