"""Open a file or pasted text: find its format in `formats.FORMATS`, and have that reader read it."""

import os
import re
from typing import Any

from ctxviz.chat import Json, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import bodies, formats, json_text, limits, message_lists, unpacking
from ctxviz.files.loaded import Loaded, Reading
from ctxviz.files.readers.csv_table import header_of

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_WRAPPER_DEPTH = 3


class _NotAChat(InputError):
    """Readable, but in no known format. In a ZIP such a file is passed over."""


def load(source: bytes | str | os.PathLike[str], *, max_bytes: int = limits.MAX_BYTES) -> Loaded:
    """Open a file, given its content as bytes or its path. Bad input raises InputError."""
    return read_chats(unpacking.unpack(source, max_bytes))


def read_chats(unpacked: unpacking.Unpacked) -> Loaded:
    reading = unpacked.reading
    if unpacked.members is None:
        _read_text(unpacked.text, reading)
        return reading.finish()
    for name, content in unpacked.members:
        try:
            _read_text(unpacking.unfenced(unpacking.decode(content, reading)), reading)
        except _NotAChat:
            reading.skip(*unpacking.OTHER_FILES)
        except limits.TooLarge:
            raise
        except InputError as error:
            reading.fail(excerpt(clean(name), 100), str(error))
    reading.prefer({each.export for each in formats.json_formats() if each.export})
    return reading.finish()


def _read_text(text: str, reading: Reading) -> None:
    if not text or text.isspace():
        raise _NotAChat(
            "There is nothing to read: it is empty. Open a file, or paste text, that holds a chat."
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
    raise _NotAChat(f"Found {found}. {formats.what_is_read()}")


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
