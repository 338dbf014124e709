"""Accuracy by position: the paper's curves, and a measured test as a curve and a heat map."""

import plotly.graph_objects as go

from ctxviz.position import Results, paper
from ctxviz.position.plan import DEPTHS
from ctxviz.ui.charts import FAINT, INK, SERIES, figure

_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_DEPTH_NAMES = [{0.0: "start", 0.5: "middle", 1.0: "end"}.get(depth, f"{depth:.0%}") for depth in DEPTHS]
_DEPTH_AXIS = {"type": "category", "title": {"text": "Where the code was planted"}, "showgrid": False}
# Light at both ends, so one dark text colour reads on every cell.
_MISSED_TO_FOUND = [[0, "#f2a65a"], [0.5, "#ece7df"], [1, "#6db6e8"]]


def paper_curves() -> go.Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": model,
            "x": list(paper.POSITIONS),
            "y": list(accuracy),
            "line": {"color": colour, "width": 3},
            "marker": {"symbol": symbol, "size": 9},
            "hovertemplate": f"{model}, position %{{x}}: %{{y}}%<extra></extra>",
        }
        for (model, accuracy), colour, symbol in zip(paper.ACCURACY.items(), SERIES, _SYMBOLS, strict=False)
    ]
    return figure(
        traces,
        xaxis={
            "title": {"text": "Position of the useful document, of 20"},
            "tickvals": list(paper.POSITIONS),
            "showgrid": False,
            "zeroline": False,
        },
        yaxis={"title": {"text": "Right answers"}, "ticksuffix": "%", "range": [48, 80], "gridcolor": FAINT},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
    )


def measured_curve(results: Results, contrast: Results | None = None) -> go.Figure:
    """With each share's 95% interval. `contrast` is drawn behind it, as a dotted line."""
    tallies = [results.tally(depth=depth) for depth in DEPTHS]
    behind = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{each.setting.capitalize()}: {each.tally()}",
            "x": _DEPTH_NAMES,
            "y": [each.tally(depth=depth).share for depth in DEPTHS],
            "line": {"color": SERIES[1], "width": 2, "dash": "dot"},
        }
        for each in filter(None, [contrast])
    ]
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": _DEPTH_NAMES,
        "y": [tally.share for tally in tallies],
        "text": list(map(str, tallies)),
        "name": results.setting.capitalize(),
        "error_y": {
            "array": [tally.interval[1] - (tally.share or 0) for tally in tallies],
            "arrayminus": [(tally.share or 0) - tally.interval[0] for tally in tallies],
            "color": SERIES[0],
        },
        "cliponaxis": False,
        "line": {"color": SERIES[0], "width": 4},
        "marker": {"size": 12},
        "hovertemplate": "%{x}: found in %{text}<extra></extra>",
    }
    # The counts stand under the axis, where no line can cross them.
    ticks = [f"<b>{name}</b><br>{tally}" for name, tally in zip(_DEPTH_NAMES, tallies, strict=True)]
    return figure(
        [trace, *behind],
        showlegend=bool(behind),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 15}},
        xaxis=_DEPTH_AXIS
        | {"range": [-0.45, len(DEPTHS) - 0.55], "tickvals": _DEPTH_NAMES, "ticktext": ticks}
        | {"tickangle": 0, "tickfont": {"size": 14}},
        yaxis={
            "title": {"text": "Found"},
            "tickformat": ".0%",
            "tickvals": [0, 0.5, 1],
            "range": [-0.04, 1.05],
            "gridcolor": FAINT,
            "zerolinecolor": INK,
        },
    )


def measured_map(results: Results) -> go.Figure:
    rows = [[results.tally(tokens=length, depth=depth) for depth in DEPTHS] for length in results.lengths]
    trace = {
        "type": "heatmap",
        "x": _DEPTH_NAMES,
        "y": [f"{length:,}" for length in results.lengths],
        "z": [[tally.share for tally in row] for row in rows],
        "text": [[str(tally) if tally.trials else "" for tally in row] for row in rows],
        "texttemplate": "%{text}",
        "textfont": {"color": "#1c1f26", "size": 14},
        "colorscale": _MISSED_TO_FOUND,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverongaps": False,
        "hovertemplate": "%{x} of %{y} tokens: found in %{text}<extra></extra>",
    }
    return figure(
        [trace],
        xaxis=_DEPTH_AXIS,
        yaxis={"type": "category", "title": {"text": "Prompt, in tokens"}, "showgrid": False},
    )
