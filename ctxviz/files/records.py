"""Find which reader some JSON is for."""

from typing import Any

from ctxviz.chat import Json, excerpt
from ctxviz.files import columns, limits, lists
from ctxviz.files.loaded import Reading
from ctxviz.files.readers import bodies, chatgpt, claude_code, claude_export, codex, otel, table
from ctxviz.files.values import as_id, as_json_text

_READERS = (chatgpt, claude_export, claude_code, codex, otel)
_SAMPLE = 200  # records looked at to tell the format
_WRAPPER_DEPTH = 3


def read(values: list[Any], reading: Reading, depth: int = 0) -> bool:
    """False if no reader knows this shape."""
    if len(values) == 1 and isinstance(values[0], list) and lists.as_item(values[0]) is values[0]:
        values = values[0]
    limits.check_count(len(values), limits.MAX_FILE_MESSAGES, "records")
    records = _records(values)
    sample = records[:_SAMPLE]
    reader = next((reader for reader in _READERS if any(map(reader.matches, sample))), None)
    if reader:
        reader.read(records, reading)
    elif _holds_chats(records):
        return _read_inside(records[0], reading, depth) or _read_bodies(records, reading)
    elif not _read_bodies(records, reading) and not _read_rows(records, reading):
        return len(records) == 1 and _read_inside(records[0], reading, depth)
    reading.skip("value", "where a record was expected", sum(not isinstance(v, dict | list) for v in values))
    return True


def describe(values: list[Any]) -> str:
    value = values[0] if len(values) == 1 else values
    if isinstance(value, list):
        return f"a list that starts with {_shape(value[0])}" if value else "an empty list"
    return _shape(value)


def _shape(value: Any) -> str:
    if isinstance(value, dict):
        return (
            f"an object with the keys {excerpt(as_id(', '.join(list(value)[:20])), 120)}"
            if value
            else "an empty object"
        )
    return {str: "a text", list: "a list", bool: "true or false", type(None): "null"}.get(
        type(value), "a number"
    )


def _records(values: list[Any]) -> list[Json]:
    records: list[Json] = []
    for value in map(lists.as_item, values):
        if isinstance(value, dict):
            records.append(value)
        elif lists.is_list(value):
            records.append({"messages": value})
        elif isinstance(value, list):
            records += (item for item in value if isinstance(item, dict))
    return records


def _holds_chats(records: list[Json]) -> bool:
    """One object that maps ids to chats, such as {"a": {"messages": [...]}, "b": {"messages": [...]}}."""
    values = list(records[0].values()) if len(records) == 1 else []
    return len(values) > 1 and all(
        isinstance(v, dict) and bodies.matches(v) and v.keys() == values[0].keys() for v in values
    )


def _read_bodies(records: list[Json], reading: Reading) -> bool:
    if any("role" not in record and bodies.matches(record) for record in records[:_SAMPLE]):
        bodies.read(records, reading)
        return True
    return False


def _read_rows(records: list[Json], reading: Reading) -> bool:
    """Records that are themselves messages, or prompts with their responses."""
    if not lists.is_list(records):
        return False
    keys = list(records[0])
    layout = columns.find(keys)
    if layout and layout.sides and layout.chat is None and layout.time is None:  # a data set: a chat a line
        bodies.read([{"messages": [record]} for record in records], reading)
    elif layout and layout.sides:
        rows = [(n, [as_json_text(record.get(key)) for key in keys]) for n, record in enumerate(records, 1)]
        table.read(rows, layout, "JSON rows", reading)
    else:
        chats: dict[str, list[Json]] = {}
        for record in records:
            chat = as_id(record.get(keys[layout.chat])) if layout and layout.chat is not None else ""
            chats.setdefault(chat, []).append(record)
        bodies.read([{"title": title, "messages": items} for title, items in chats.items()], reading)
    return True


def _read_inside(record: Json, reading: Reading, depth: int) -> bool:
    """Chats under a key of their own, as in {"data": [...]}, or each under its id."""
    if depth == _WRAPPER_DEPTH:
        return False
    lists_by_id = [{"title": key, "messages": value} for key, value in record.items() if lists.is_list(value)]
    if len(lists_by_id) > 1:
        return read(lists_by_id, reading, depth + 1)
    by_id = [{"title": key} | value for key, value in record.items() if isinstance(value, dict)]
    inner = [value for value in record.values() if isinstance(value, list)][:20]
    return any(read([value], reading, depth + 1) for value in inner) or (
        bool(by_id) and read(by_id, reading, depth + 1)
    )
