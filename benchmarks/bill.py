"""`ctxviz bill` on about 400 MB of agents' logs, against `json.loads` on each of their lines."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import logs
from benchmarks.measure import at_most

MEGABYTES = 400
_BEFORE_AN_ID = re.compile(rb'(?<=")(?=[0-9a-f]{8}-[0-9a-f]{4}-)')
_PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open("rb"):
        json.loads(line)
"""


def _fuller(log: bytes) -> bytes:
    """Longer results, each logged twice, bring a log to the 12 kB a call that public ones have."""
    lines = []
    for record in map(json.loads, log.splitlines()):
        payload, content = record.get("payload", {}), record.get("message", {}).get("content")
        if "output" in payload:
            payload["output"] = _listing(payload["output"])
            event = {"type": "exec_command_end", "aggregated_output": payload["output"]}
            lines.append(record | {"type": "event_msg", "payload": event})
        elif isinstance(content, list) and content[0]["type"] == "tool_result":
            content[0]["content"] = _listing(content[0]["content"])
            record["toolUseResult"] = {"stdout": content[0]["content"]}
        lines.append(record)
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def _listing(text: str) -> str:
    return text.replace(" the ", "\n") * 3


def write_logs(folder: Path, megabytes: int) -> int:
    """Three sessions of Claude Code to one of Codex, each with ids of its own. Gives the number of calls."""
    kinds = [_fuller(logs.claude_code_log(700))] * 3 + [_fuller(logs.codex_log(700))]
    calls = [logs.claude_code_log(700).count(b'"type": "text"')] * 3 + [kinds[3].count(b'"token_count"')]
    pieces = [_BEFORE_AN_ID.split(log) for log in kinds]
    size = made = number = 0
    while size < megabytes * 1e6:
        size += (folder / f"{number}.jsonl").write_bytes((b"%d-" % number).join(pieces[number % 4]))
        made, number = made + calls[number % 4], number + 1
    return made


def _run(*arguments: str) -> tuple[float, float, bytes]:
    """A process's CPU seconds, its peak megabytes, and what it printed."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else b""
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, peak, printed


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy does not compile at each start
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        calls = write_logs(Path(folder), MEGABYTES)
        runs = [
            (_run("-c", _PARSE, folder), _run("-m", "ctxviz", "bill", folder, "--json")) for _ in range(3)
        ]
    parsing, (billing, peak, printed) = min(run[0] for run in runs)[0], min(run[1] for run in runs)
    counted = json.loads(printed)["requests"]
    print(f"{counted:,} of {calls:,} calls in {billing:.1f} s; json.loads took {parsing:.1f} s")
    holds = [at_most("CPU, times json.loads", billing / parsing, 1.5), at_most("Peak MB", peak, 300)]
    return not (all(holds) and counted == calls)


if __name__ == "__main__":
    sys.exit(main())
