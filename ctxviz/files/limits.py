"""The most that is read. Each limit is well above what people bring, and is checked before the work."""

from typing import Any

from ctxviz.errors import InputError

MAX_BYTES = 500_000_000  # of a file, and again of what is unpacked from an archive
MAX_ARCHIVE_FILES = 100_000
MAX_VALUES = 30_000_000  # tiny JSON values take some 30 times their size in memory
MAX_LINES = 5_000_000
MAX_TRANSCRIPT_LINES = 1_000_000
MAX_NESTING = 100
MAX_CHAT_MESSAGES = 200_000
MAX_FILE_MESSAGES = 2_000_000
MAX_CHATS = 200_000

# What reading takes in memory, at most.
BYTES_A_CHARACTER = 7
_BYTES_A_MARK = {",": 30, "[": 70, "{": 100, "\n": 100}

TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep, which is the limit. Flatten it."


class TooLarge(InputError):
    """The whole file is past a limit, so skipping one chat would not help."""


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"The file has more than {limit:,} {what}, which is the limit. Split it into parts.")


def check_bytes(size: int, limit: int, what: str = "The file") -> None:
    if size > limit:
        shown = f"{limit / 1e6:g} MB" if limit >= 1e6 else f"{limit:,} bytes"
        raise TooLarge(f"{what} is over the limit of {shown}. Open only the part with the chats you need.")


def memory_for(text: str) -> int:
    """The bytes that reading it may take. Many tiny values or lines take far more than their text."""
    return BYTES_A_CHARACTER * len(text) + sum(text.count(mark) * n for mark, n in _BYTES_A_MARK.items())


def check_chat_length(messages: int) -> None:
    if messages > MAX_CHAT_MESSAGES:
        raise InputError(
            f"The chat has more than {MAX_CHAT_MESSAGES:,} messages, which is the limit. Split it into parts."
        )


def check_nesting(value: Any) -> None:
    """For JSON that is kept as it is, since whatever copies or prints it later will recurse."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [
            child
            for node in level
            if isinstance(node, dict | list | tuple)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return
    raise InputError(TOO_DEEP)
