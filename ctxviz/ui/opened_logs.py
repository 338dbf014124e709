"""The bill of several logs in the Open dialog: the table of `ctxviz bill`, a plot, and a way into each."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from itertools import islice

import streamlit as st

from ctxviz.chat import excerpt
from ctxviz.cost.bills import money
from ctxviz.cost.calls import HEADER, By, Group, Table
from ctxviz.text import tables
from ctxviz.ui import buttons, charts, text

_WAYS: dict[By, str] = {"log": "By log", "day": "By day", "model": "By model"}
_ROWS = 100
_BARS = 5


def show(table: Table, open_log: Callable[[int], None]) -> int:
    """`open_log` is given a log's place in the table. Returns how many logs have a row."""
    text.heading(table.totals.sentence())
    for caveat in table.totals.caveats():
        text.caption(caveat)
    by: By = st.segmented_control(
        "Group",
        list(_WAYS),
        default="log",
        required=True,
        format_func=_WAYS.__getitem__,
        label_visibility="collapsed",
    )
    groups = table.grouped(by)
    _plot(groups, by)
    rows = list(_rows(groups))
    header = [by.capitalize(), *HEADER]
    heads = "".join(f'<th class="{"cv-number" * bool(at)}">{name}</th>' for at, name in enumerate(header))
    lines = "".join(_line(group, is_child, open_log) for group, is_child in islice(rows, _ROWS))
    st.html(
        '<div class="cv-table cv-logs" tabindex="0" role="region" aria-label="The bill">'
        f"<table><thead><tr>{heads}</tr></thead><tbody>{lines}</tbody></table></div>"
    )
    if by == "log":
        more = f" The first {_ROWS} of {len(rows):,} rows are shown." * (len(rows) > _ROWS)
        under = " A log's figures include those of the rows marked ↳ under it." * (len(rows) > len(groups))
        text.caption(f"Press a log's name to open it.{under}{more}")
    text.csv_button(
        "Download this table",
        f"bill-by-{by}.csv",
        header,
        lambda: (
            [f"{'↳ ' * is_child}{group.name}", *tables.as_shown(group.totals.cells())]
            for group, is_child in rows
        ),
    )
    return min(len(rows), _ROWS) if by == "log" else 0


def _rows(groups: list[Group]) -> Iterator[tuple[Group, bool]]:
    for group in groups:
        yield group, False
        yield from ((child, True) for child in group.children)


def _line(group: Group, is_child: bool, open_log: Callable[[int], None]) -> str:
    label = "↳ " * is_child + excerpt(group.name)
    name = (
        escape(label)
        if group.log is None
        else buttons.html(label, f"log-{group.log}", partial(open_log, group.log))
    )
    cells = "".join(
        f'<td class="cv-number">{escape(tables.show(cell))}</td>' for cell in group.totals.cells()
    )
    return f'<tr class="{"cv-child" * is_child}"><td>{name}</td>{cells}</tr>'


def _plot(groups: list[Group], by: By) -> None:
    """Dollars, or input tokens where nothing has a price."""
    is_priced = any(group.totals.dollars for group in groups)
    shown = groups if by == "day" else groups[:_BARS]
    totals = [(g.totals.dollars or 0) if is_priced else g.totals.input_tokens for g in shown]
    delegated = [group.totals.delegated_dollars * is_priced for group in shown]
    parts = {"Its own calls": [a - b for a, b in zip(totals, delegated, strict=True)]}
    parts |= {"Delegated": delegated} if any(delegated) else {}
    along, across = ("x", "y") if by == "day" else ("y", "x")
    names = [charts.label(excerpt(group.name, 24)) for group in shown]
    traces = [
        {
            "type": "bar",
            "orientation": "v" if by == "day" else "h",
            "name": name,
            along: names if by == "day" else list(range(len(shown))),
            across: values,
            "marker": {"color": colour},
            "hovertext": [charts.label(money(v)) if is_priced else f"{v:,.0f} tokens" for v in values],
            "hoverinfo": "text+name",
        }
        for (name, values), colour in zip(parts.items(), charts.SERIES, strict=False)
    ]
    places = {"tickvals": list(range(len(shown))), "ticktext": names, "autorange": "reversed"}
    axes = {
        f"{along}axis": {"type": "category", "nticks": 6} if by == "day" else places,
        f"{across}axis": {"tickprefix": "$"} if is_priced else {"title": {"text": "Input tokens"}},
    }
    figure = charts.figure(traces, barmode="stack", showlegend=len(parts) > 1, **axes)
    top = max(shown, key=lambda group: (group.totals.dollars or 0, group.totals.input_tokens))
    height = 160 if by == "day" else 70 + 50 * (len(parts) > 1) + 22 * len(shown)
    text.chart(
        figure, f"The most went on {excerpt(top.name)}: {top.totals.price}.", key="bill-plot", height=height
    )
