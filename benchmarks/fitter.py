"""One more turn of a `Fitter` at 2,000 turns, against one call of LangChain's `trim_messages`."""

import sys
from itertools import cycle, islice

from langchain_core.messages import convert_to_messages, trim_messages

import ctxviz
from benchmarks.measure import at_least, cpu_seconds
from ctxviz.scenario.examples import small_talk

TURNS, TIMED, WINDOW = 2000, 50, 8000


def main() -> bool:
    messages = [{"role": "system", "content": "You are a friendly helper."}]
    for number, turn in enumerate(islice(cycle(small_talk()), TURNS + 3 * TIMED)):
        messages += [{"role": each.role, "content": f"{each.text} ({number})"} for each in turn]
    objects = convert_to_messages(messages)
    options = {
        "max_tokens": WINDOW,
        "token_counter": "approximate",
        "include_system": True,
        "start_on": "human",
    }
    theirs = cpu_seconds(lambda: [trim_messages(objects[: 2 * TURNS], **options) for _ in range(TIMED)])
    holds = []
    for policy, target in (("trim", 3), ("hybrid", 1)):
        for kind, chat in (("dicts", messages), ("LangChain's objects", objects)):
            ours = turns_seconds(policy, chat)
            print(
                f"{policy}, {kind}: {1000 * ours / TIMED:.2f} ms a turn, against {1000 * theirs / TIMED:.2f}"
            )
            holds.append(at_least("times as fast as trim_messages", theirs / ours, target))
    return all(holds)


def turns_seconds(policy: str, chat: list) -> float:
    fitter, ends = ctxviz.Fitter(policy, window=WINDOW), iter(range(2 * TURNS, len(chat), 2))
    fitter.fit(chat[: 2 * TURNS - 2])
    return cpu_seconds(lambda: [fitter.fit(chat[: next(ends)]) for _ in range(TIMED)])


if __name__ == "__main__":
    sys.exit(not main())
