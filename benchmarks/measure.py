"""Timing, memory and reporting for the benchmarks."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs, which a busy machine disturbs least."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def at_most(what: str, figure: float, target: float) -> bool:
    return _report(what, figure, f"at most {target:g}", figure <= target)


def at_least(what: str, figure: float, target: float) -> bool:
    return _report(what, figure, f"at least {target:g}", figure >= target)


def _report(what: str, figure: float, target: str, holds: bool) -> bool:
    print(f"{'ok  ' if holds else 'MISS'} {what}: {figure:.2f} (target: {target})", flush=True)
    return holds


def data_folder(*names: str) -> Path:
    """The folder named on the command line, which must hold these files."""
    if len(sys.argv) != 2 or not all(Path(sys.argv[1], name).is_file() for name in names):
        sys.exit(f"Name the folder that holds {', '.join(names)}.")
    return Path(sys.argv[1])
