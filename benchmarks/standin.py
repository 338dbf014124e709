"""The stand-in's time on the bakery's request, and its growth up to a request of 1 MB."""

import sys
from functools import partial

import ctxviz
from benchmarks.measure import at_most, cpu_seconds
from ctxviz import Message
from ctxviz.scenario.examples import example
from ctxviz.standin import answer
from ctxviz.text import caching


def document(characters: int) -> list[Message]:
    lines = (
        f"Crate {number:06} of the spring order holds brass bolts." for number in range(characters // 52)
    )
    return [Message("user", " ".join(lines)), Message("user", "What is in crate 000007?")]


def statements(characters: int) -> list[Message]:
    said = (f"My dog {number:06} is called Rex, and I am not 4." for number in range(characters // 44))
    return [*(Message("user", text) for text in said), Message("user", "What is my dog called?")]


def answer_afresh(messages: list[Message]) -> None:
    caching.forget()
    answer(messages)


def main() -> bool:
    bakery = example("bakery")
    replay = ctxviz.replay(bakery.chat, bakery.policy, window=bakery.window, reserve=bakery.reserve)
    sent = replay.sent(replay.requests[-1])
    results = [
        at_most("bakery, unseen text, ms", 1000 * cpu_seconds(partial(answer_afresh, sent)), 25),
        at_most("bakery, text seen before, ms", 1000 * cpu_seconds(partial(answer, sent), repeats=10), 10),
    ]
    for build in (document, statements):
        small, large = (cpu_seconds(partial(answer, build(size))) for size in (200_000, 1_000_000))
        results.append(at_most(f"1 MB of {build.__name__}, seconds", large, 3))
        results.append(at_most(f"five times the {build.__name__}, times the time", large / small, 7.5))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
