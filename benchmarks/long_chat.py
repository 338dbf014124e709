"""What a typed turn costs the server in a chat of 4,000 messages, against one of 40.

With `--meaning`, under a search by both words and meaning, once the chat is embedded.
"""

import asyncio
import sys

from benchmarks import visitors
from benchmarks.measure import at_most
from benchmarks.room import TURNS
from benchmarks.visitors import Server, Visitor
from ctxviz.policy import Policy
from ctxviz.scenario import codec, edits
from ctxviz.scenario.examples import example

ROUNDS = 10


def stored(messages: int) -> str:
    """Small talk after the Bakery's own turns, so that both chats fill the window and lose a detail."""
    scenario = example("bakery")
    if "--meaning" in sys.argv:
        scenario = edits.with_policy(scenario, Policy.preset("retrieve", search="both"))
    while len(scenario.chat.messages) < messages - 1:
        scenario = edits.add_small_talk(scenario)
    return codec.encode(scenario)


async def turn_ms(server: Server, messages: int) -> float:
    cpu, desk = 0.0, stored(messages)
    for number in range(ROUNDS):
        visitor = Visitor(server, desk)
        await visitor.arrive()
        before = server.cpu_seconds()
        for turn in TURNS:
            await visitor.say(turn.format(n=messages + number))
        cpu += server.cpu_seconds() - before
        assert not visitor.errors, visitor.errors
        assert f"Turn {messages // 2 - 1 + len(TURNS)}:" in visitor.headline, visitor.headline
        await visitor.leave()
    return 1000 * cpu / (ROUNDS * len(TURNS))


def main() -> bool:
    with visitors.desk() as server:
        _, short, long = (asyncio.run(turn_ms(server, messages)) for messages in (40, 40, 4000))
    print(f"a typed turn: {short:.1f} ms of CPU among 40 messages, {long:.1f} ms among 4,000")
    return at_most("a turn in the long chat, against the short", long / short, 2)


if __name__ == "__main__":
    sys.exit(not main())
