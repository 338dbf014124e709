"""Compare's charts: where each detail is lost, and details kept against tokens sent."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ctxviz.chat import Json, excerpt
from ctxviz.compare import Outcome
from ctxviz.compare.outcomes import Survival
from ctxviz.compare.sweep import Point
from ctxviz.ui.charts import CLEAR, FAINT, HATCH, INK, RED, SECTIONS, SERIES, figure, label

# For each fate: its name, its fill, and the colour of the words on it.
_FATES: dict[str, tuple[str, Json, str]] = {
    "sent": ("✓ sent as said", {"color": SECTIONS["history"].fill}, "#ffffff"),
    "carried": ("✓ in a summary, record or search", {"color": SECTIONS["summary"].fill}, "#2b2503"),
    "outdated": ("⚠ outdated", {"color": SECTIONS["question"].fill, "pattern": {"shape": "."}}, "#2e1c00"),
    "lost": (
        "✕ lost",
        {"color": CLEAR, "pattern": HATCH | {"fgcolor": RED}, "line": {"color": RED, "width": 2}},
        "",
    ),
}
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagram")


def survival(outcome: Outcome, followed: Survival) -> go.Figure:
    """Details down, requests across. A request's number is at the middle of its stretch."""
    traces = []
    for fate, (name, marker, ink) in _FATES.items():
        found = [(row, s) for row, stretches in enumerate(followed) for s in stretches if s.fate == fate]
        spans = [f"{s.start + 1:,}" + f"–{s.stop:,}" * (s.stop > s.start + 1) for _, s in found]
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "y": [row for row, _ in found],
                "base": [stretch.start + 0.5 for _, stretch in found],
                "x": [stretch.stop - stretch.start for _, stretch in found],
                "marker": marker,
                "text": [f"{name[0]} {span}" if ink else "" for span in spans],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": ink or INK},
                "customdata": spans,
                "hovertemplate": f"{name}: request %{{customdata}}<extra></extra>",
            }
        )
    count, rows = outcome.last.number + 1, len(outcome.statuses)
    return figure(
        traces,
        barmode="overlay",
        bargap=0.25,
        showlegend=True,
        uniformtext={"mode": "hide", "minsize": 13},
        xaxis={"title": {"text": "Request", "standoff": 10}, "range": [0.4, count + 0.6], "showgrid": False}
        | ({"dtick": 1, "tickangle": 0} if count <= 15 else {"tickformat": ",d"}),
        yaxis={
            "tickfont": {"size": 14},
            "tickvals": list(range(rows)),
            "ticktext": [label(excerpt(status.detail, 22)) + " " for status in outcome.statuses],
            "range": [rows - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
    )


def trade_offs(points: Sequence[Point], best: Sequence[Point], total: int) -> go.Figure:
    names = list(dict.fromkeys(point.name for point in points))

    def height(point: Point) -> float:
        """Policies that keep as many details stand a little apart, so that none hides another."""
        return point.kept + (names.index(point.name) / len(names) - 0.5) * min(0.5, 0.2 * total)

    traces = []
    for number, name in enumerate(names):
        own = [point for point in points if point.name == name]
        symbol = _SYMBOLS[number % len(_SYMBOLS)]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": own[0].label,
                "x": [point.tokens for point in own],
                "y": list(map(height, own)),
                "marker": {
                    "color": SERIES[number % len(SERIES)],
                    "size": 11,
                    "symbol": [symbol + "-open" * bool(point.overflows) for point in own],
                    "line": {"width": [2 * bool(point.overflows) for point in own]},
                },
                "customdata": [_described(point, total) for point in own],
                "hovertemplate": "%{customdata}<extra></extra>",
            }
        )
    rings = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "Best trade-offs",
        "x": [point.tokens for point in best],
        "y": list(map(height, best)),
        "line": {"color": INK, "dash": "dot", "shape": "hv"},
        "marker": {"symbol": "circle-open", "size": 24, "color": INK, "line": {"width": 2}},
        "hoverinfo": "skip",
    }
    names_of_best = [
        {
            "x": point.tokens,
            "y": height(point),
            "text": f"<b>{point.label}, {point.window:,}</b>",
            "showarrow": False,
            "xanchor": "left",
            "xshift": -12,
            "yshift": 23,
        }
        for point in best
    ]
    return figure(
        [*traces, rings],
        annotations=names_of_best,
        xaxis={"title": {"text": "Tokens sent in the whole chat"}, "gridcolor": FAINT, "zeroline": False},
        yaxis={
            "title": {"text": "Details kept"},
            "dtick": 1 if total <= 10 else 2,
            "range": [-0.4, total + 0.3 + 0.1 * total],
            "gridcolor": FAINT,
            "zeroline": False,
        },
    )


def _described(point: Point, total: int) -> str:
    overflows = f"<br>{point.overflows:,} requests overflow" * bool(point.overflows)
    return (
        f"<b>{point.label}</b>, window {point.window:,}<br>"
        f"{point.kept} of {total} details, {point.tokens:,} tokens{overflows}"
    )
