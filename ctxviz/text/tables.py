"""Tables as CSV and as aligned text."""

import csv
import io
from collections.abc import Iterable, Sequence

Cell = str | int | float | None


class Rounded(str):
    """A figure as people read it, such as "$3,024". A CSV holds its number instead."""

    number: float


def rounded(text: str, number: float) -> Rounded:
    figure = Rounded(text)
    figure.number = round(number, 10)
    return figure


def to_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """CSV that a spreadsheet opens as UTF-8, and in which no cell runs as a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_inert(cell) for cell in row] for row in (header, *rows))
    return "\ufeff" + out.getvalue()


def as_shown(row: Sequence[Cell]) -> list[Cell]:
    """A row for `to_csv` in which a rounded figure stays as people read it."""
    return [str(cell) if isinstance(cell, Rounded) else cell for cell in row]


def to_text(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Columns for a terminal: numbers to the right, words to the left."""
    body = list(rows)
    shown = [[printable(show(cell)) for cell in row] for row in (header, *body)]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    right = numeric_columns(body) or [False] * len(header)
    return "\n".join(
        "  ".join(
            cell.rjust(width) if numeric else cell.ljust(width)
            for cell, width, numeric in zip(row, widths, right, strict=True)
        ).rstrip()
        for row in shown
    )


def show(cell: Cell) -> str:
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else f"{cell:,}"


def numeric_columns(rows: Sequence[Sequence[Cell]]) -> list[bool]:
    """Which columns hold figures, including those written as text such as "$0.12" or "45%"."""
    return [all(map(_is_figure, column)) for column in zip(*rows, strict=True)]


def printable(text: str) -> str:
    """Text with no control character that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _is_figure(cell: Cell) -> bool:
    return not isinstance(cell, str) or (len(cell) < 16 and cell.lstrip("$<~≈+-−– ")[:1] in "0123456789")


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, Rounded):
        return cell.number
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
