"""What an update of a followed log costs, and whether calls at once through `ctxviz capture` lose a line.

An update is all that a real server does for one more line: it reads, plans, and draws the whole desk again.
"""

import asyncio
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path

import httpx2

from benchmarks import logs
from benchmarks.measure import at_least, at_most
from benchmarks.visitors import Server, Visitor
from ctxviz.cost.calls import table_of
from ctxviz.files import load
from tests.browser.driver import serve
from tests.capture.conftest import capturing, lines_of, mocked

UPDATES = 100
CALLS = 50
_WARMING = 5  # updates
_AT_A_COMPACTION = 12  # lines, until the request after it is settled


class Watcher(Visitor):
    async def cpu_ms(self, server: Server, file: Path, lines: list[bytes]) -> float:
        before = server.cpu_seconds()
        for line in lines:
            with file.open("ab") as stream:
                stream.write(line)
            began = time.monotonic()
            await self._run(None)
            took = time.monotonic() - began
            await asyncio.sleep(2 * took * (took > 1))  # the page rests after a slow update
        spent = server.cpu_seconds() - before
        assert not self.errors, self.errors
        assert escape(table_of(load(file).chats).totals.sentence()) in self.headline, self.headline
        return 1000 * spent


async def update_ms(server: Server, file: Path, messages: int) -> tuple[float, float]:
    """The mean of a line in an ordinary stretch, and what the next compaction adds to that, once."""
    lines = logs.claude_code_log(messages + 2000).splitlines(keepends=True)
    start = logs.claude_code_log(messages).count(b"\n")
    stop = start + UPDATES
    compaction = next(at for at in range(stop + 1, len(lines)) if b"compact_boundary" in lines[at])
    file.write_bytes(b"".join(lines[: start - _WARMING]))
    await (watcher := Watcher(server)).arrive()
    await watcher.cpu_ms(server, file, lines[start - _WARMING : start])
    usual = await watcher.cpu_ms(server, file, lines[start:stop]) / UPDATES
    await watcher.cpu_ms(server, file, [b"".join(lines[stop:compaction])])
    extra = await watcher.cpu_ms(server, file, lines[compaction : compaction + _AT_A_COMPACTION])
    await watcher.leave()
    return usual, extra - _AT_A_COMPACTION * usual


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
        file = Path(folder, "log.jsonl")
        with serve([sys.executable, "-m", "ctxviz", "serve", str(file), "--follow"]) as url:
            short, long = (asyncio.run(update_ms(Server(url), file, size)) for size in (100, 10_000))
        kept = lines_kept(Path(folder, "calls.jsonl"))
    for what, a, b in zip(("an update", "a compaction, once more"), short, long, strict=True):
        print(f"     {what}: {a:,.0f} ms of CPU from 100 messages, {b:,.0f} ms from 10,000")
    is_flat = at_most("an update at 10,000 messages, over one at 100", long[0] / short[0], 2)
    return at_least(f"lines of {CALLS} calls at once", kept, CALLS) and is_flat


if __name__ == "__main__":
    sys.exit(not main())
