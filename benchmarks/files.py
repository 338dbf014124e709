"""How fast, and in how much memory, large files open: python -m benchmarks.files"""

import json
import sys
from collections.abc import Callable

from benchmarks import logs
from benchmarks.measure import at_most, cpu_seconds, peak_megabytes
from ctxviz.files import load

EXPORT_BYTES = 100_000_000


def export(name: str, generate: Callable[[int], bytes]) -> list[bool]:
    chats = EXPORT_BYTES * 100 // len(generate(100)) + 1
    data = generate(chats)
    if len(load(data).chats) != chats:
        raise SystemExit(f"The {name} export did not open whole.")
    what = f"{len(data) / 1e6:.0f} MB {name} export"
    seconds, plain_seconds = cpu_seconds(lambda: load(data)), cpu_seconds(lambda: json.loads(data))
    megabytes, plain_megabytes = peak_megabytes(lambda: load(data)), peak_megabytes(lambda: json.loads(data))
    return [
        at_most(f"{what} in {seconds:.2f} s, times json.loads", seconds / plain_seconds, 3),
        at_most(f"{what} in {megabytes:.0f} MB, times json.loads", megabytes / plain_megabytes, 2),
    ]


def agent_log(name: str, generate: Callable[[int], bytes]) -> bool:
    short, long = generate(1_000), generate(10_000)
    if load(long).listing[0].messages < 10_000:
        raise SystemExit(f"The {name} log did not open whole.")
    # Ten short loads take as long as one long one, so a busy moment is as likely to fall in either.
    rounds = [
        (
            cpu_seconds(lambda: load(long), 1),
            cpu_seconds(lambda: [load(short).format for _ in range(10)], 1) / 10,
        )
        for _ in range(5)
    ]
    seconds, short_seconds = map(min, zip(*rounds, strict=True))
    ratio = seconds / short_seconds
    return at_most(f"{name} log of 10,000 messages in {seconds:.2f} s, times one of 1,000", ratio, 13)


if __name__ == "__main__":
    results = [
        *export("ChatGPT", logs.chatgpt_export),
        *export("Claude", logs.claude_export),
        agent_log("Claude Code", logs.claude_code_log),
        agent_log("Codex", logs.codex_log),
    ]
    sys.exit(not all(results))
