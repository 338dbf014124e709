"""How much memory this host has, and a share of it for each file that is being read."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ctxviz.files.limits import TooLarge

VARIABLE = "CTXVIZ_MEMORY_MB"

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
# Streamlit Community Cloud puts an app here. It promises less memory than its container's limit says.
_COMMUNITY_CLOUD, _ITS_LEAST_BYTES = Path("/mount/src"), 690_000_000
_HEADROOM = 100_000_000  # for counting the chat, and for everyone else's turns
_SMALL = 10_000_000  # a step of this size may take half of the headroom
_TINY = 500_000  # so much is never refused, so that a full host still opens a short chat

_lock = threading.Lock()
_shares: dict[object, int] = {}


def memory_bytes() -> int:
    if (given := os.environ.get(VARIABLE, "").strip()).isdecimal():
        return int(given) * 1_000_000
    limits = [psutil.virtual_memory().total, *[_ITS_LEAST_BYTES] * _COMMUNITY_CLOUD.is_dir()]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(path.read_text()))
    return int(min(limits))


def _free_bytes(size: int) -> int:
    headroom = _HEADROOM if size > _SMALL else _HEADROOM // 2
    return memory_bytes() - headroom - int(psutil.Process().memory_info().rss)


@contextmanager
def share() -> Iterator[Callable[[int], None]]:
    """Gives `need(size)`, which sets that many bytes aside in place of the last, or raises `TooLarge`."""
    reader, asked = object(), 0

    def need(size: int) -> None:
        nonlocal asked
        if (asked := asked + size) <= _TINY:
            return
        if size > _free_bytes(size):
            give_back()
        with _lock:
            _shares.pop(reader, None)
            free = _free_bytes(size)
            if size > free:
                raise TooLarge(
                    f"Reading this takes about {max(size / 1e6, 1):,.0f} MB of memory, and this host has "
                    f"{max(free, 0) / 1e6:,.0f} MB free. Open a part of it, or run ctxviz yourself."
                )
            if size > free - sum(_shares.values()):
                raise TooLarge("This host is busy reading other large files. Try again in a minute.")
            _shares[reader] = size

    try:
        yield need
    finally:
        with _lock:
            _shares.pop(reader, None)


def give_back() -> None:
    """Linux's allocator keeps what a thread has freed, which would count against the next visitor."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)
