"""What an update of a followed log costs, and whether calls at once through `ctxviz capture` lose a line."""

import gc
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from benchmarks import logs
from benchmarks.measure import at_least, at_most, cpu_seconds
from ctxviz.desk import recorded, spending
from ctxviz.follow import desks, outlook
from ctxviz.follow.tail import Tail
from ctxviz.scenario.saved import scenario_for
from tests.capture.conftest import capturing, lines_of, mocked

UPDATES = 100
CALLS = 50


def update_seconds(file: Path, messages: int) -> tuple[float, float]:
    """The mean for one more line: reading, planning and the forecasts. Then the desk's totals, once."""
    lines = logs.claude_code_log(messages + 2 * UPDATES).splitlines(keepends=True)
    known = logs.claude_code_log(messages).count(b"\n")
    file.write_bytes(b"".join(lines[:known]))
    (tail := Tail(file)).poll()
    desk, replay = desks.moved_on(scenario_for(tail.chat), None, tail.chat)
    outlook.cache_sentence(replay, desk.prices, 0)
    gc.collect()
    start = time.process_time()
    for line in lines[known : known + UPDATES]:
        with file.open("ab") as stream:
            stream.write(line)
        tail.poll()
        desk, replay = desks.moved_on(desk, replay, tail.chat)
        outlook.window_sentence(replay)
        outlook.cache_sentence(replay, desk.prices, 0)
    update = (time.process_time() - start) / UPDATES
    return update, cpu_seconds(lambda: spending.spending(replay, *recorded.money_of(desk, replay)), 1)


def lines_kept(file: Path) -> int:
    def call(number: int) -> None:
        body = {"model": "gpt-4o", "messages": [{"role": "user", "content": f"{number} " * 20_000}]}
        client.post(f"{proxy.url}/chat/completions", json=body, headers={"x-act": "gather"})

    with (
        mocked() as upstream,
        capturing(file, upstream.url) as proxy,
        httpx2.Client(trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(CALLS) as pool,
    ):
        list(pool.map(call, range(CALLS)))
        return len({line["response"]["id"] for line in lines_of(file, CALLS)})


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        short, long = (update_seconds(Path(folder, f"{size}.jsonl"), size) for size in (100, 10_000))
        kept = lines_kept(Path(folder, "calls.jsonl"))
    for what, a, b in zip(("An update", "The desk's totals"), short, long, strict=True):
        print(f"     {what}: {a * 1000:.1f} ms at 100 messages, {b * 1000:.1f} ms at 10,000")
    is_flat = at_most("an update at 10,000 messages, over one at 100", long[0] / short[0], 2)
    return at_least(f"lines of {CALLS} calls at once", kept, CALLS) and is_flat


if __name__ == "__main__":
    sys.exit(not main())
