"""Words, tables and charts on a page. Everything here escapes its text, so users' text stays text."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from html import escape
from typing import Any, Literal

import plotly.graph_objects as go
import streamlit as st

from ctxviz.text import tables
from ctxviz.text.tables import Cell
from ctxviz.ui import charts

Tone = Literal["info", "good", "warning", "error"]

_ICONS = {"info": "ℹ", "good": "✓", "warning": "⚠", "error": "✕"}
_NOTE_CHARACTERS = 30


def headline(sentence: str, detail: str = "") -> None:
    """The page's answer, with an optional quieter line under it."""
    st.html(headline_html(sentence, detail))


def headline_html(sentence: str, detail: str = "") -> str:
    below = f'<p class="cv-detail">{escape(detail)}</p>' if detail else ""
    return f'<div aria-live="polite"><h1 class="cv-headline">{escape(sentence)}</h1>{below}</div>'


def heading(title: str, finding: str = "") -> None:
    """The title of one part of a page, with what it shows in words."""
    after = f' <span class="cv-quiet">{escape(finding)}</span>' if finding else ""
    st.html(f'<div class="cv-heading"><h2>{escape(title)}</h2>{after}</div>')


def say(sentence: str) -> None:
    st.html(f'<p class="cv-say">{escape(sentence)}</p>')


def caption(sentence: str) -> None:
    st.html(f'<p class="cv-caption">{escape(sentence)}</p>')


def notice(message: str, tone: Tone = "info", *, title: str = "") -> None:
    st.html(notice_html(message, tone, title=title))


def notice_html(message: str, tone: Tone = "info", *, title: str = "") -> str:
    bold = f"<b>{escape(title)}</b> " if title else ""
    return (
        f'<div class="cv-notice cv-{tone}" role="{"alert" if tone == "error" else "status"}">'
        f'<span aria-hidden="true">{_ICONS[tone]}</span><p>{bold}{escape(message)}</p></div>'
    )


def table(
    name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], *, marked: Container[int] = ()
) -> None:
    """A plain table, and a button that downloads it as it is shown. `marked` rows stand out.

    `name` is for screen readers and names the file, so no two tables of a page share one.
    """
    body = list(rows)
    numeric = tables.numeric_columns(body) or [False] * len(header)

    def cells(tag: str, row: Sequence[Cell]) -> str:
        return "".join(
            f'<{tag} class="{"cv-number" * right}">{escape(tables.show(cell))}</{tag}>'
            for cell, right in zip(row, numeric, strict=True)
        )

    lines = (
        f'<tr class="{"cv-marked" * (at in marked)}">{cells("td", row)}</tr>' for at, row in enumerate(body)
    )
    ends_in_notes = all(numeric[1:-1]) and any(len(tables.show(row[-1])) > _NOTE_CHARACTERS for row in body)
    noted = f' class="cv-noted" style="--figures: {len(header) - 2}"' * (ends_in_notes and len(header) > 2)
    st.html(
        f'<div class="cv-table" tabindex="0" role="region" aria-label="{escape(name)}"><table{noted}>'
        f"<thead><tr>{cells('th', header)}</tr></thead><tbody>{''.join(lines)}</tbody></table></div>"
    )
    st.download_button(
        "Download this table",
        lambda: tables.to_csv(header, map(tables.as_shown, body)),
        "-".join(re.findall(r"[^\W_]+", name.lower().replace("'", ""))) + ".csv",
        "text/csv",
        key=f"table-csv-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def csv_button(
    label: str, file_name: str, header: Sequence[str], rows: Callable[[], Iterable[Sequence[Cell]]]
) -> None:
    """For figures that no table on the page shows.

    `rows` runs only on a click, in another thread, so it must not read the session's state.
    """
    st.download_button(
        label,
        lambda: tables.to_csv(header, rows()),
        file_name,
        "text/csv",
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )


def chart(figure: go.Figure, finding: str, *, key: str, height: int, **options: Any) -> None:
    """`finding` is what a screen reader says in the chart's place."""
    if charts.PRESENTING.get():
        figure = charts.for_a_room(figure)
    st.plotly_chart(figure, key=key, height=height, alt=finding, config={"displayModeBar": False}, **options)
