"""Keep a refusal inside the panel that raised it, so that the rest of the page is still drawn."""

from collections.abc import Iterator
from contextlib import contextmanager

from ctxviz.errors import InputError
from ctxviz.ui import text


@contextmanager
def refusal_in_place() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        text.notice(str(error), "error")
