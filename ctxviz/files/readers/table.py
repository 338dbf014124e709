"""Rows of a speaker and a text, or of a prompt and a response, as chats."""

from collections import defaultdict
from collections.abc import Iterator

from ctxviz.chat import Chat, Message
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.columns import Columns
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles, role_of
from ctxviz.files.times import oldest_first, written_times
from ctxviz.files.values import join

Row = tuple[int, list[str]]  # where it is in the file, and its cells


def read(rows: list[Row], columns: Columns, name: str, reading: Reading) -> None:
    limits.check_count(len(rows), limits.MAX_FILE_MESSAGES, "rows")
    stamps = [f"{_cell(row, columns.date)} {_cell(row, columns.time)}".strip() for row in rows]
    chats: dict[str, list[tuple[Row, float | None]]] = defaultdict(list)
    title = ""
    for row, time in zip(rows, written_times(stamps, reading), strict=True):
        title = _cell(row, columns.chat) or title  # merged cells leave the rows below them empty
        chats[title].append((row, time))
    if columns.sides and columns.chat is None and len(rows) > 1:
        reading.note(
            "The rows were read as turns of one chat. To keep them apart, add a conversation_id column."
        )

    def is_reply(timed: tuple[Row, float | None]) -> bool:
        return role_of(_cell(timed[0], columns.speaker)) == "assistant"

    for number, (title, timed) in enumerate(chats.items(), 1):
        with reading.attempt("chat", number, title):
            limits.check_chat_length(len(timed))
            timed = oldest_first(timed, lambda each: each[1], reading, is_reply)
            messages = (
                _from_sides(timed, columns) if columns.sides else _from_speakers(timed, columns, reading)
            )
            model = next(filter(None, (_cell(row, columns.model) for row, _ in reversed(timed))), "")
            reading.add(Chat(tuple(messages), title=title, model=model), name)


def _from_speakers(
    timed: list[tuple[Row, float | None]], columns: Columns, reading: Reading
) -> Iterator[Message]:
    said = [(row, time) for row, time in timed if _cell(row, columns.text)]
    reading.skip("row", "with no text", len(timed) - len(said))
    for row, _ in said:
        if not _cell(row, columns.speaker):
            raise InputError(f"Row {row[0]:,} has a text but no speaker. Fill in who said it.")
    roles = assign_roles((_cell(row, columns.speaker) for row, _ in said), reading)
    for row, time in said:
        yield Message(roles[_cell(row, columns.speaker)], _cell(row, columns.text), time=time)


def _from_sides(timed: list[tuple[Row, float | None]], columns: Columns) -> Iterator[Message]:
    system = ""
    for row, time in timed:
        for role in dict.fromkeys(role for role, _ in columns.sides):
            text = join(*(_cell(row, column) for side, column in columns.sides if side == role))
            if role != "system" or text != system:
                yield Message(role, text, time=time)
            if role == "system":
                system = text


def _cell(row: Row, column: int | None) -> str:
    return row[1][column].strip() if column is not None and column < len(row[1]) else ""
