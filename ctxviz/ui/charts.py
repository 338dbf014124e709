"""The colours and the base layout of every chart. All of them read on a light and a dark page."""

import html
from contextvars import ContextVar
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ctxviz.chat import Json

# styles/streamlit.css redraws lines of this exact colour in the page's text colour.
INK = "#7f8491"
FAINT = "rgba(127, 132, 145, 0.3)"
RED = "#d6342b"
CLEAR = "rgba(0, 0, 0, 0)"
HATCH = {"shape": "\\", "fgcolor": INK, "bgcolor": CLEAR, "size": 7, "solidity": 0.25}

# Okabe and Ito's palette for colour-blind eyes, for series that are not sections.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c7a00", INK)


_FONT_SIZE = 14
_ENLARGED = 1.25

PRESENTING: ContextVar[bool] = ContextVar("presenting", default=False)


class Look(NamedTuple):
    label: str
    fill: str
    text: str


# In the order that they are drawn. Neighbours differ in lightness as well as hue.
SECTIONS = {
    "hidden": Look("Not in the log", "#5b6170", "#ffffff"),
    "tools": Look("Tools", "#8fc7ec", "#10212e"),
    "system": Look("System", "#2f5d9f", "#ffffff"),
    "facts": Look("Facts", "#c49ad6", "#26122e"),
    "record": Look("Record", "#a8326b", "#ffffff"),
    "pinned": Look("Pinned", "#56b4e9", "#0b2230"),
    "summary": Look("Summary", "#ecd453", "#2b2503"),
    "history": Look("History", "#17785a", "#ffffff"),
    "reasoning": Look("Reasoning", "#8a5a2b", "#ffffff"),
    "results": Look("Tool results", "#8fd3b6", "#0c2a1f"),
    "retrieved": Look("Retrieved", "#6a4bc4", "#ffffff"),
    "question": Look("Question", "#f09a1a", "#2e1c00"),
}


class _Ready(go.Figure):  # type: ignore[misc]
    """A figure that only hands over its dict. Plotly's object tree would cost a seventh of a typed turn."""

    def __init__(self, spec: Json) -> None:
        self._spec = spec

    def to_dict(self) -> Json:
        return self._spec


def figure(traces: list[Json], **layout: Any) -> go.Figure:
    """A figure from plain dicts, with no zoom and a clear background.

    Plotly does not read it on the way, so use nested dicts, never its underscore shorthand.
    """
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"fixedrange": True, "automargin": True, **layout.get(axis, {})}
    base = {
        "margin": {"l": 0, "r": 0, "t": 8, "b": 0},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "dragmode": False,
        "font": {"size": _FONT_SIZE},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "template": {},
    }
    return _Ready({"data": traces, "layout": base | layout})


def for_a_room(chart: go.Figure) -> go.Figure:
    """A copy with larger text. A style sheet cannot do this, since Plotly lays out by the sizes given."""
    spec = chart.to_dict()
    # Streamlit's theme gives these a small size of their own, unless they name one.
    font = {"font": {"size": _FONT_SIZE}}
    layout = spec["layout"] | {"legend": font | spec["layout"]["legend"]}
    for name in ("xaxis", "yaxis"):
        axis = {"tickfont": font["font"]} | layout[name]
        layout[name] = axis | {"title": font | axis.get("title", {})}
    return _Ready(_enlarged(spec | {"layout": layout}))


def _enlarged(part: Any, name: str = "") -> Any:
    if isinstance(part, list) and part and isinstance(part[0], dict):
        return [_enlarged(each) for each in part]
    if not isinstance(part, dict):
        return part
    if name.endswith("font") and "size" in part:
        return part | {"size": part["size"] * _ENLARGED}
    return {key: _enlarged(value, key) for key, value in part.items()}


def label(text: str) -> str:
    """Someone's text, safe to put in a label or a hover: Plotly obeys tags and `%{...}`."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
