"""Let whoever waits for a replay, however deep it runs, see it advance and end it by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int], object]  # how many messages are done, and of how many

listener: ContextVar[Listener | None] = ContextVar("replay_listener", default=None)


@contextmanager
def reported_to(tell: Listener) -> Iterator[None]:
    token = listener.set(tell)
    try:
        yield
    finally:
        listener.reset(token)
