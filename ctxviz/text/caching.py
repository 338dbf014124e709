"""Results of pure work on short texts, kept for a while, since each request repeats most of the last.

All visitors share them, so each cache holds a fixed number, and the server empties them all.
"""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

KEPT_SECONDS = 600
SENTENCE = 500  # characters; few sentences are longer

_clearers: list[Callable[[], None]] = []
_is_due = threading.Lock()


def remembered(size: int, longest: int | None = None) -> Callable[[F], F]:
    """Keep the latest `size` results, but none for a first argument that is longer than `longest`."""

    def decorate(work: F) -> F:
        cached = lru_cache(size)(work)
        _clearers.append(cached.cache_clear)
        if longest is None:
            return cast(F, cached)

        def if_short(text: str, *args: Any, **kwargs: Any) -> Any:
            return (cached if len(text) <= longest else work)(text, *args, **kwargs)

        def if_short_and_alone(text: str) -> Any:  # twice as fast
            return cached(text) if len(text) <= longest else work(text)

        is_alone = work.__code__.co_argcount + work.__code__.co_kwonlyargcount == 1
        return cast(F, wraps(work)(if_short_and_alone if is_alone else if_short))

    return decorate


def forget() -> None:
    for clear in _clearers:
        clear()


def forget_soon(seconds: float = KEPT_SECONDS) -> None:
    """Forget everything within that time, even if nobody comes back."""

    def on_time() -> None:
        _is_due.release()
        forget()

    if _is_due.acquire(blocking=False):
        timer = threading.Timer(seconds, on_time)
        timer.daemon = True
        timer.start()
