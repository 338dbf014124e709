"""Open a file or pasted text: find its format in `formats.FORMATS`, and have that reader read it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ctxviz.chat import Chat, Json, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import (
    archives,
    bodies,
    formats,
    json_text,
    limits,
    long_lists,
    message_lists,
    unpacking,
    unread,
)
from ctxviz.files.loaded import Loaded, Reading
from ctxviz.files.readers.csv_table import header_of

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_WRAPPER_DEPTH = 3
_HEAD_CHARACTERS = 1_000_000  # where a scenario's mark is looked for
_OBJECT = re.compile(r"\s*+\{")
_MARKED = re.compile(r'[{,]\s*+"ctxviz_scenario"\s*+:')


class _NotAChat(InputError):
    """Readable, but in no known format. In a ZIP such a file is passed over."""

    def __init__(self, found: str, advice: str) -> None:
        super().__init__(f"{found} {advice}")
        self.found = found


def load(source: bytes | str | os.PathLike[str], *, max_bytes: int = limits.MAX_BYTES) -> Loaded:
    """Open a file, given its content as bytes or its path. Bad input raises InputError."""
    return read_chats(unpacking.unpack(source, max_bytes))


def read_chats(unpacked: unpacking.Unpacked) -> Loaded:
    _read_unpacked(unpacked)
    return unpacked.reading.finish()


def read_records(records: list[Json]) -> Loaded:
    """The lines of a log, already decoded."""
    reading = Reading()
    try:
        if _read_json(records, reading):
            return reading.finish()
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    raise InputError(f"Found JSON with no chat in it: {json_text.describe(records)}.")


def read_several(files: Sequence[tuple[str, bytes]], reading: Reading) -> Loaded:
    """Files by name and content, read as if they were one. A bad one is named, and the others open."""
    for at in _in_turn([len(data) for _, data in files], reading):
        name, data = files[at]
        with _failure_named(name, reading):
            _refuse_scenario((unpacked := unpacking.unpack(data, reading=reading)).text)
            _read_unpacked(unpacked)
    return reading.finish()


def is_scenario(text: str) -> bool:
    return bool(_OBJECT.match(text) and _MARKED.search(text, 0, _HEAD_CHARACTERS))


def _refuse_scenario(text: str) -> None:
    if is_scenario(text):
        raise InputError("It is a saved scenario. Open it by itself, and not in a ZIP.")


def _read_unpacked(unpacked: unpacking.Unpacked) -> None:
    reading, files = unpacked.reading, unpacked.files
    if not files:
        _read_text(unpacked.text, reading)
        return
    start, logged = len(reading.chats), len(reading.log)
    for at in _in_turn([file.size for file in files], reading):
        with _failure_named(files[at].name, reading):
            try:
                _read_file(files[at], reading)
            except _NotAChat:
                if len(files) == 1:
                    raise
                reading.skip(*archives.OTHER_FILES)
    reading.prefer({each.export for each in formats.json_formats() if each.export}, start, logged)


def _in_turn(sizes: list[int], reading: Reading) -> Iterator[int]:
    """The place of each file, whose share of the progress goes by its size."""
    start, scale = reading.stretch[0], reading.stretch[1] / (sum(sizes) or 1)
    for at, size in enumerate(sizes):
        reading.stretch = (start, size * scale)
        yield at
        start += size * scale


@contextmanager
def _failure_named(name: str, reading: Reading) -> Iterator[None]:
    reading.progress()
    try:
        yield
    except limits.TooLarge:
        raise
    except InputError as error:
        cause = error.found if isinstance(error, _NotAChat) and reading.chats else str(error)
        reading.fail(excerpt(clean(name), 100), cause)


def _read_file(file: archives.Packed, reading: Reading) -> None:
    if format := long_lists.format_of(file, reading):
        long_lists.read(file, format, reading)
    else:
        _refuse_scenario(text := unpacking.text_of(file, reading))
        _read_text(text, reading)


def _read_text(text: str, reading: Reading) -> None:
    before = len(reading.chats)
    _read_by_format(text, reading)
    if notice := unread.notice(text, [chat for chat in reading.chats[before:] if isinstance(chat, Chat)]):
        reading.note(notice)


def _read_by_format(text: str, reading: Reading) -> None:
    if not text or text.isspace():
        raise _NotAChat(
            "There is nothing to read: it is empty.", "Open a file, or paste text, that holds a chat."
        )
    if json_text.looks_like_json(text):
        try:
            values = json_text.parse(text, reading)
            if _read_json(values, reading):
                return
        except RecursionError:
            raise InputError(limits.TOO_DEEP) from None
        found = f"JSON with no chat in it: {json_text.describe(values)}"
    else:
        text = _TERMINAL_CODE.sub("", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))
        if any(each.read(text, reading) for each in formats.text_formats()):
            return
        if header := header_of(text):
            found = f"a table with the columns {header}"
        else:
            found = f"text with no speakers (“{excerpt(text.lstrip(), 40)}”)"
    raise _NotAChat(f"Found {found}.", formats.what_is_read())


def _read_json(values: list[Any], reading: Reading, depth: int = 0) -> bool:
    """False if no reader knows this shape."""
    if len(values) == 1 and isinstance(values[0], list) and message_lists.as_item(values[0]) is values[0]:
        values = values[0]
    limits.check_count(len(values), limits.MAX_FILE_MESSAGES, "records")
    records = _records(values)
    if _holds_chats(records) and _read_inside(records[0], reading, depth):
        return True
    for each in formats.json_formats():
        if any(map(each.matches, records[: each.sample])):
            each.read(records, reading)
            strays = sum(not isinstance(value, dict | list) for value in values)
            reading.skip("value", "where a record was expected", strays)
            return True
    return len(records) == 1 and _read_inside(records[0], reading, depth)


def _records(values: list[Any]) -> list[Json]:
    records: list[Json] = []
    for value in map(message_lists.as_item, values):
        if isinstance(value, dict):
            records.append(value)
        elif message_lists.is_list(value):
            records.append({"messages": value})
        elif isinstance(value, list):
            records += (item for item in value if isinstance(item, dict))
    return records


def _holds_chats(records: list[Json]) -> bool:
    """One object that maps ids to chats, such as {"a": {"messages": [...]}, "b": {"messages": [...]}}."""
    values = list(records[0].values()) if len(records) == 1 else []
    return len(values) > 1 and all(
        isinstance(v, dict) and bodies.holds_messages(v) and v.keys() == values[0].keys() for v in values
    )


def _read_inside(record: Json, reading: Reading, depth: int) -> bool:
    """Chats under a key of their own, as in {"data": [...]}, or each under its id."""
    if depth == _WRAPPER_DEPTH:
        return False
    lists_by_id = [
        {"title": key, "messages": value} for key, value in record.items() if message_lists.is_list(value)
    ]
    if len(lists_by_id) > 1:
        return _read_json(lists_by_id, reading, depth + 1)
    by_id = [{"title": key} | value for key, value in record.items() if isinstance(value, dict)]
    inner = [value for value in record.values() if isinstance(value, list)][:20]
    return any(_read_json([value], reading, depth + 1) for value in inner) or (
        bool(by_id) and _read_json(by_id, reading, depth + 1)
    )
