"""CSV as spreadsheets save it and people type it."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from ctxviz.chat import excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits, tables
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import role_of
from ctxviz.files.tables import Columns, Row
from ctxviz.files.times import seconds

NAME = "CSV"
_DELIMITERS = ",;\t|"
_HEAD_ROWS, _HEAD_CHARACTERS = 40, 200_000  # where the header is looked for
_END = "\x00end"

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES))  # the default is less than a long message


def read(text: str, reading: Reading) -> bool:
    """False if this is not a table of messages."""
    heads = {mark: list(islice(_rows(text[:_HEAD_CHARACTERS], mark), _HEAD_ROWS)) for mark in _DELIMITERS}
    for find in (_by_header, _by_values):
        for delimiter, head in heads.items():
            if found := find(head):
                start, header, layout = found
                rows = _body(text, delimiter, start, header, layout, reading)
                tables.read_rows(list(rows), layout, NAME, reading)
                return True
    return False


def header_of(text: str) -> str:
    """The first row, if the text has the look of a table, for saying what was found."""
    for delimiter in _DELIMITERS:
        head = [cells for _, cells in islice(_rows(text[:_HEAD_CHARACTERS], delimiter), 5)]
        if len(head) > 1 and len(head[0]) > 1 and all(len(cells) == len(head[0]) for cells in head):
            return excerpt(", ".join(head[0]), 120)
    return ""


def _rows(text: str, delimiter: str, whole: bool = False) -> Iterator[Row]:
    reader = csv.reader(chain(io.StringIO(text), [_END]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells and cells[-1].endswith(_END):
            if whole and cells != [_END]:
                raise InputError(f"A quote opens on line {line:,} and never closes. Close it, or double it.")
            return
        if any(cell.strip("-: \t\xa0") for cell in cells):  # neither empty nor a Markdown table's rule
            yield line, cells
        line = reader.line_num + 1


def _by_header(head: list[Row]) -> tuple[int, list[str], Columns] | None:
    for line, cells in head:
        if role_of(cells[0].partition(":")[0].strip("*# ")) and (
            ":" in cells[0] or cells[0].startswith(("#", "*"))
        ):
            return None  # a transcript, which may well quote a table
        if layout := tables.find_columns(cells):
            return line + 1, cells, layout
    return None


def _by_values(head: list[Row]) -> tuple[int, list[str], Columns] | None:
    """With no header that is known: the column of roles, and beside it the one with the most text."""
    for speaker in range(min(10, max((len(cells) for _, cells in head), default=0))):
        rows = [row for row in head if len(row[1]) > max(speaker, 1) and role_of(row[1][speaker][:40])]
        if not {"user", "assistant"} <= {role_of(cells[speaker]) for _, cells in rows}:
            continue
        if len(rows) < 0.8 * sum(line >= rows[0][0] for line, _ in head) or head.index(rows[0]) > 5:
            continue
        others = [place for place in range(min(len(cells) for _, cells in rows)) if place != speaker]
        header = head[head.index(rows[0]) - 1][1] if rows[0] is not head[0] else []
        named = {place for place, name in enumerate(header) if tables.is_label(name)}
        if named.issuperset(others):
            continue
        time = next(
            (place for place in others if ":" in rows[0][1][place] and seconds(rows[0][1][place])), None
        )
        text = max(
            others,
            key=lambda place: (place not in {time, *named}, sum(len(cells[place]) for _, cells in rows)),
        )
        return rows[0][0], ["?"] * (len(others) + 1), Columns(speaker, text, time=time)
    return None


def _body(
    text: str, delimiter: str, start: int, header: list[str], layout: Columns, reading: Reading
) -> Iterator[Row]:
    limits.check_count(text.count("\n"), limits.MAX_LINES, "lines")
    limits.check_count(text.count(delimiter), limits.MAX_VALUES, "cells")
    names = [tables.column_key(cell) for cell in header]
    last = max(place for place, cell in enumerate(header) if cell.strip())
    used = (
        [layout.speaker, layout.text] if layout.speaker is not None else [place for _, place in layout.sides]
    )
    if twice := next((header[place] for place in used if names[place] and names.count(names[place]) > 1), ""):
        raise InputError(
            f"Two columns are named “{twice.strip()}”, so it is ambiguous which to read. Rename one."
        )
    lines: list[str] = []
    for line, cells in _rows(text, delimiter, whole=True):
        if line < start or [tables.column_key(cell) for cell in cells[: len(names) + 1]] == names:
            reading.skip("row", "above the header", line < start - 1)
        elif not any(cell.strip() for cell in cells[last + 1 :]):
            yield line, cells
        elif layout.speaker is not None and layout.text == last:  # typed text with no quotes around it
            lines = lines or text.split("\n")
            typed = next(csv.reader([lines[line - 1]], delimiter=delimiter))
            yield (
                line,
                [*cells[:last], delimiter.join(typed[last:] if len(typed) == len(cells) else cells[last:])],
            )
        else:
            raise InputError(
                f"Line {line:,} has more cells than the header, so it is ambiguous where its text ends. "
                "Put the text in double quotes."
            )
