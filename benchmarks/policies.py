"""Does each preset grow in step with the chat, and how long does Compare take?"""

import random
import sys
from dataclasses import replace
from functools import partial
from itertools import accumulate
from statistics import median

from benchmarks.measure import at_most, cpu_seconds
from ctxviz import watch
from ctxviz.chat import Chat, Message, ToolCall
from ctxviz.compare import compare, terms_for
from ctxviz.engine import Replay, Setup
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers.models import Prices

WINDOW = 8000
PIN_EVERY = 20  # messages
DETAILS = ("allergic to walnuts", "locker 417", "Mirela", "14 March", "never deploy on Fridays")

_OPENING = (
    "My name is Mirela and I am allergic to walnuts. I have locker 417 until 14 March. "
    "One rule: never deploy on Fridays."
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


class Writer:
    """Sentences of made-up words, a few of them common and most rare, as in a real chat."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(0)
        self._words = ["".join(self._random.choices(_SYLLABLES, k=3)) for _ in range(5000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, 5001)))
        self._random.seed(seed)

    def text(self, sentences: int) -> str:
        lines = (self._random.choices(self._words, cum_weights=self._weights, k=9) for _ in range(sentences))
        return " ".join(" ".join(words).capitalize() + "." for words in lines)


def generated_chat(turns: int, calls_per_turn: int = 0, seed: int = 0) -> Chat:
    """Without `calls_per_turn`, one turn in ten calls a tool."""
    writer = Writer(seed)
    messages = [Message("system", "You are a helpful assistant.")]
    for turn in range(turns):
        messages.append(Message("user", writer.text(1) if turn else _OPENING))
        for number in range(calls_per_turn or turn % 10 == 5):
            call = ToolCall(f"call_{turn}_{number}", "search", f'{{"query": "{writer.text(1)}"}}')
            messages += [
                Message("assistant", calls=(call,)),
                Message("tool", writer.text(12), call_id=call.id),
            ]
        messages.append(Message("assistant", writer.text(3)))
    return Chat(tuple(messages))


def _setup(chat: Chat, policy: Policy, pinned: bool) -> Setup:
    if not pinned:
        return Setup(policy, WINDOW)
    # The window grows by what the pins take, or every late request would simply overflow.
    pins = frozenset(range(1, len(chat.messages), PIN_EVERY))
    taken = Replay.of(chat, Setup(Policy(pins=pins), 1)).requests[-1].sections.pinned
    return Setup(replace(policy, pins=pins), WINDOW + taken)


def _mean_seconds(runs: list[tuple[Chat, Setup]]) -> float:
    return cpu_seconds(lambda: [Replay.of(*run) for run in runs], 1) / len(runs)


def _growth(short: list[Chat], long: Chat, policy: Policy, pinned: bool) -> tuple[float, float]:
    """The long chat's seconds, and their ratio to a short one's: the median of pairs timed back to back."""
    runs = [(chat, _setup(chat, policy, pinned)) for chat in (*short, long)]
    rounds = 1 if policy.summary_share or policy.retrieve_share else 5
    pairs = [(_mean_seconds(runs[:-1]), _mean_seconds(runs[-1:])) for _ in range(rounds)]
    return median(seconds for _, seconds in pairs), median(seconds / base for base, seconds in pairs)


def _comparing_seconds(chat: Chat, window: int) -> str:
    slow_replays: dict[str, Replay] = {}

    def seconds(details: tuple[str, ...]) -> float:
        terms = terms_for(chat, Setup(Policy(), window), details, Prices(), 30)
        return cpu_seconds(partial(compare, terms, slow_replays=slow_replays), 1)

    return f"{seconds(DETAILS[1:]):.2f} s, then {seconds(DETAILS):.2f} s for one more detail"


def _check_milliseconds(turns: int) -> float:
    """Of checking five details, as on every rerun of the desk."""
    replay = Replay.of(generated_chat(turns), Setup(Policy(), 500))
    last = replay.requests[-1]
    return 10 * cpu_seconds(lambda: [watch.check(replay, last, detail) for detail in DETAILS * 100])


def main() -> int:
    # The short chats differ, so that no run finds its text in a cache.
    short, long = [generated_chat(1000, seed=seed) for seed in range(1, 6)], generated_chat(10_000)
    held = []
    for name, preset in PRESETS.items():
        for pinned in (False, True):
            seconds, ratio = _growth(short, long, preset.policy, pinned)
            what = f"{name}{' with pins' * pinned}, 10,000 turns ({seconds:.2f} s) over 1,000"
            held.append(at_most(what, ratio, 15))
    ratio = _check_milliseconds(2000) / (base := _check_milliseconds(20))
    held.append(at_most(f"checking 5 details, 2,000 turns over 20 ({base:.2f} ms)", ratio, 2))
    print(f"     Compare on 200 turns: {_comparing_seconds(generated_chat(200), WINDOW)}")
    log = generated_chat(200, calls_per_turn=24)
    print(
        f"     Compare on an agent log of {len(log.messages):,} messages: {_comparing_seconds(log, 100_000)}"
    )
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
