"""JSON whose records are themselves messages, or prompts with their responses."""

from ctxviz.chat import Json
from ctxviz.files import bodies, message_lists, tables
from ctxviz.files.json_values import as_id, as_json_text
from ctxviz.files.loaded import Reading


def matches(record: Json) -> bool:
    return message_lists.is_message(record)


def read(records: list[Json], reading: Reading) -> None:
    keys = list(records[0])
    layout = tables.find_columns(keys)
    if layout and layout.sides and layout.chat is None and layout.time is None:  # a data set: a chat a line
        bodies.read_bodies([{"messages": [record]} for record in records], reading)
    elif layout and layout.sides:
        rows = [(n, [as_json_text(record.get(key)) for key in keys]) for n, record in enumerate(records, 1)]
        tables.read_rows(rows, layout, "JSON rows", reading)
    else:
        chats: dict[str, list[Json]] = {}
        for record in records:
            chat = as_id(record.get(keys[layout.chat])) if layout and layout.chat is not None else ""
            chats.setdefault(chat, []).append(record)
        bodies.read_bodies([{"title": title, "messages": items} for title, items in chats.items()], reading)
