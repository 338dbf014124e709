"""A full room: what a typed turn costs the server, against a bare Streamlit app.

`python -m benchmarks.room 300` tries a room of another size, up to 1,000.
"""

import asyncio
import statistics
import sys
import time
from typing import NamedTuple

from benchmarks import visitors
from benchmarks.measure import at_most
from benchmarks.visitors import Server, Visitor

PAUSE_SECONDS = 10
LARGEST_ROOM = 1000
TURNS = (
    "My dog is called Rex{n}.",
    "I live in Oslo, at number {n}.",
    "What is my dog called?",
    "The bus was {n} minutes late today.",
    "Which cake would you suggest for {n} guests?",
    "Where do I live?",
)


class Result(NamedTuple):
    cpu_ms: float
    megabytes: float
    waits: list[float]
    errors: int


async def fill(server: Server, size: int, is_desk: bool) -> Result:
    first = Visitor(server)
    await first.arrive()
    for turn in TURNS:
        await first.say(turn.format(n=0))
    before = server.megabytes()
    room = [Visitor(server) for _ in range(size)]
    for visitor in room:
        await visitor.arrive()
    waits: list[float] = []

    async def chat(number: int, visitor: Visitor) -> None:
        for step, turn in enumerate(TURNS):
            due = start + PAUSE_SECONDS * (step + number / size)
            await asyncio.sleep(due - time.monotonic())
            await visitor.say(turn.format(n=number + 1))
            waits.append(time.monotonic() - due)
        if is_desk and f"Turn {14 + len(TURNS)}:" not in visitor.headline:
            visitor.errors.append("a turn was lost")

    start, cpu = time.monotonic(), server.cpu_seconds()
    async with asyncio.timeout(5 * PAUSE_SECONDS * len(TURNS)):
        await asyncio.gather(*(chat(number, visitor) for number, visitor in enumerate(room)))
    cpu_ms = 1000 * (server.cpu_seconds() - cpu) / len(waits)
    result = Result(cpu_ms, (server.megabytes() - before) / size, waits, sum(len(v.errors) for v in room))
    await asyncio.gather(*(visitor.leave() for visitor in (first, *room)))
    return result


def main(size: int) -> bool:
    results = []
    for app in (visitors.bare, visitors.desk):
        with app() as server:
            results.append(result := asyncio.run(fill(server, size, app is visitors.desk)))
        middle, slow = statistics.median(result.waits), statistics.quantiles(result.waits, n=20)[-1]
        print(
            f"{app.__name__}, {size} visitors: {result.cpu_ms:.1f} ms of CPU a turn; "
            f"median wait {middle:.2f} s, 95th percentile {slow:.2f} s"
        )
    bare, desk = results
    return all(
        [
            at_most("CPU a turn, against the bare app", desk.cpu_ms / bare.cpu_ms, 3),
            at_most("megabytes a visitor", desk.megabytes, 5),
            at_most("errors", bare.errors + desk.errors, 0),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main(min(LARGEST_ROOM, int(sys.argv[1]) if sys.argv[1:] else 100)))
