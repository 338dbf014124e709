"""Predicted against reported cache hits, over ten turns with the real model that the environment sets."""

import sys
from dataclasses import replace

from ctxviz import live
from ctxviz.desk import turns
from ctxviz.live import answers
from ctxviz.live.receipt import reusable
from ctxviz.policy import Policy
from ctxviz.scenario import examples
from ctxviz.text.tables import to_text

TURNS = 10
REPLY_TOKENS = 24
WINDOW = 300  # small enough that the history is cut on the way


def measure(caller: live.Caller) -> list[list[int]]:
    policy = Policy.preset("chunked-trim")
    scenario = replace(
        examples.example("empty"), model="o200k_base", policy=policy, window=WINDOW, reserve=REPLY_TOKENS
    )
    rows = []
    for number, (question, _) in enumerate(examples.small_talk()[:TURNS], 1):
        scenario, replay = turns.ask(scenario, scenario.replay(), question.text)
        request = replay.requests[-1]
        scenario = answers.answer(caller, scenario, replay, request)
        reply = answers.stored(scenario, replay, request)
        if reply is None or reply.usage is None:
            sys.exit("The server reports no usage, so there is nothing to compare.")
        reported = [reply.usage.input_tokens, reply.usage.cached_tokens]
        rows.append([number, request.input_tokens, *reusable(replay, request), *reported])
    return rows


def main() -> None:
    if (host := live.configured()) is None:
        sys.exit("Set CTXVIZ_BASE_URL and CTXVIZ_MODEL first.")
    rows = measure(live.Caller(replace(host, output_tokens=REPLY_TOKENS)))
    totals = ["All", *map(sum, list(zip(*rows, strict=True))[1:])]
    header = [
        "Turn",
        "Sent (ours)",
        "Shared (ours)",
        "With the last reply",
        "Sent (server)",
        "Cached (server)",
    ]
    print(to_text(header, [*rows, totals]))


if __name__ == "__main__":
    main()
