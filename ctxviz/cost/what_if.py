"""Bills for a chat that is only a few sizes. It is built, replayed and billed like any other."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, cycle
from typing import NamedTuple

from ctxviz.chat import Chat, Message, prompt_end
from ctxviz.cost.bills import Bill
from ctxviz.cost.replayed import bill_for
from ctxviz.engine import Replay, replay
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.errors import InputError
from ctxviz.policy import Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE

DAYS_A_MONTH = 30
LEAST_TOKENS = 5  # a message's wrapper, and one token of text
MOST_TOKENS = 200_000
MOST_TURNS = 1000
PLAN_PRESETS = ("keep-all", "strict-trim", "chunked-trim", "last-turns", "no-memory")
PLAN_LIMITS = {
    "fixed_tokens": (0, MOST_TOKENS),
    "question_tokens": (LEAST_TOKENS, MOST_TOKENS),
    "reply_tokens": (LEAST_TOKENS, MOST_TOKENS),
    "turns": (1, MOST_TURNS),
    "chats_a_day": (1, 100_000_000),
    "budget_dollars": (1, 1_000_000_000),
    "window": (1, MAX_WINDOW),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Sizes:
    fixed_tokens: int = 1500
    question_tokens: int = 50
    reply_tokens: int = 250
    turns: int = 60

    def __post_init__(self) -> None:
        sizes = (self.fixed_tokens or LEAST_TOKENS, self.question_tokens, self.reply_tokens)
        if not all(LEAST_TOKENS <= size <= MOST_TOKENS for size in sizes):
            raise InputError(
                f"Each size must be from {LEAST_TOKENS} to {MOST_TOKENS:,} tokens. The fixed part may be 0."
            )
        if not 1 <= self.turns <= MOST_TURNS:
            raise InputError(f"Give from 1 to {MOST_TURNS:,} turns.")

    def chat(self) -> Chat:
        """Under the estimate, each message has exactly its size. Names tell them apart, at no cost."""
        fixed, question, reply = (
            "." * 4 * (tokens - 4) for tokens in (self.fixed_tokens, self.question_tokens, self.reply_tokens)
        )
        messages = [Message("system", fixed)] if fixed else []
        for turn in map(str, range(self.turns)):
            messages += (Message("user", question, turn), Message("assistant", reply, turn))
        return Chat(tuple(messages))

    def replay(self, policy: Policy | str, window: int) -> Replay:
        return replay(self.chat(), policy, window=window)

    def first_turn_over(self, window: int) -> int:
        """The first turn that no longer fits if everything is kept, even beyond the last."""
        room = window - self.fixed_tokens - self.question_tokens
        return 1 if room < 0 else room // (self.question_tokens + self.reply_tokens) + 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """What a visitor typed on the Cost page's “What if”. `sizes` refuses what cannot be built."""

    fixed_tokens: int = 1500
    question_tokens: int = 50
    reply_tokens: int = 250
    turns: int = 40
    chats_a_day: int = 1000
    budget_dollars: int = 1000  # a month
    window: int | None = None  # None follows the model's
    preset: str = "keep-all"

    def __post_init__(self) -> None:
        for name, (low, high) in PLAN_LIMITS.items():
            value = getattr(self, name)
            if not (type(value) is int and low <= value <= high) and (name, value) != ("window", None):
                raise InputError(f"The plan's {name} must be a whole number from {low:,} to {high:,}.")
        if self.preset not in PLAN_PRESETS:
            raise InputError(f"The plan's policy must be one of {', '.join(PLAN_PRESETS)}.")

    @property
    def sizes(self) -> Sizes:
        return Sizes(
            fixed_tokens=self.fixed_tokens,
            question_tokens=self.question_tokens,
            reply_tokens=self.reply_tokens,
            turns=self.turns,
        )

    @property
    def chats_a_month(self) -> int:
        return self.chats_a_day * DAYS_A_MONTH


def turn_passing(chat_bill: Bill, dollars: float) -> int | None:
    """The turn at which the total so far first passes a budget."""
    totals = accumulate(line.dollars for line in chat_bill.lines)
    return next((turn for turn, total in enumerate(totals, 1) if round(total, 12) > dollars), None)


class Ranked(NamedTuple):
    preset: str
    bill: Bill


REVERSAL_SIZES, REVERSAL_WINDOW = Sizes(), 8000


@lru_cache(maxsize=2)
def reversal(*, pauses: bool = False) -> tuple[Ranked, ...]:
    """A chat on which caching turns the ranking round. With pauses, every other request finds it expired."""
    chat, model = REVERSAL_SIZES.chat(), catalog.lookup(ESTIMATE)
    if pauses:
        # An hour passes before turns 3, 5, 7 and so on.
        timed = (replace(m, time=3600.0 * (int(m.name or 0) // 2)) for m in chat.messages)
        chat = replace(chat, messages=tuple(timed))
    return tuple(
        Ranked(preset, bill_for(replay(chat, preset, window=REVERSAL_WINDOW), model, pause_seconds=0))
        for preset in ("keep-all", "strict-trim", "chunked-trim")
    )


def accepted(bill: Bill, its_replay: Replay) -> Bill:
    """Only the requests that fit: a provider rejects the others, and bills nothing for them."""
    return replace(bill, lines=tuple(line for line in bill.lines if its_replay.requests[line.number].fits))


def carried_on(chat: Chat, requests: int) -> Chat | None:
    """The chat with its own turns repeated until it has this many replies. None if it has no reply."""
    start = prompt_end(chat.messages)
    last = max((at for at, message in enumerate(chat.messages) if message.role == "assistant"), default=None)
    if last is None:
        return None
    while chat.messages[last + 1 : last + 2] and chat.messages[last + 1].role == "tool":
        last += 1
    turns = [replace(message, time=None, usage=None) for message in chat.messages[start : last + 1]]
    messages, replies = list(chat.messages[:start]), 0
    for message in cycle(turns):
        messages.append(message)
        replies += message.role == "assistant"
        if replies == requests:
            break
    return replace(chat, messages=tuple(messages), log=None)
