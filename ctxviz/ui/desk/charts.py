"""The desk's charts: one request as the tray, and every request as a bar under the window's line."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ctxviz.chat import Json
from ctxviz.desk.recorded import deed
from ctxviz.engine import Replay, Request
from ctxviz.engine.events import Event
from ctxviz.ui.charts import CLEAR, FAINT, HATCH, INK, RED, SECTIONS, figure


def section_labels(replay: Replay, request: Request) -> dict[str, str]:
    """The sections that this request has, in order, each with its name."""
    labels = {name: look.label for name, look in SECTIONS.items() if getattr(request.sections, name)}
    if "history" in labels and request.cut < request.question:
        first, last = max(1, replay.turn_of(request.cut)), request.turn - 1
        if first <= last:
            labels["history"] += f", turns {first}–{last}" if first < last else f", turn {first}"
    return labels


def tray(replay: Replay, request: Request) -> go.Figure:
    window, reserve = replay.setup.window, replay.setup.reserve
    sizes = request.sections._asdict()
    used = request.input_tokens + reserve
    traces = [
        _band(name, sizes[section], {"color": SECTIONS[section].fill}, SECTIONS[section].text)
        for section, name in section_labels(replay, request).items()
    ]
    if used < window:
        traces.append(_band("Free", window - used, {"color": CLEAR}, INK))
    if reserve:
        traces.append(_band("Reply reserve", reserve, {"color": CLEAR, "pattern": HATCH}, None))
    shapes = [_box(0, window, {"color": INK, "width": 2.5})]
    if not request.fits:
        shapes.append(
            _box(window, used, {"color": RED, "width": 3}) | {"fillcolor": "rgba(214, 52, 43, 0.35)"}
        )
    width = max(window, used)
    return figure(
        traces,
        barmode="stack",
        bargap=0.1,
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 2, "b": 2},
        xaxis={"visible": False, "range": [-0.002 * width, 1.002 * width]},
        yaxis={"visible": False},
        uniformtext={"mode": "hide", "minsize": 14},
        shapes=shapes,
    )


def _band(name: str, tokens: int, marker: Json, text_colour: str | None) -> Json:
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": [tokens],
        "y": [0],
        "marker": marker | {"line": {"width": 0}},
        "text": [f"<b>{name}</b><br>{tokens:,}" if text_colour else ""],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "textfont": {"color": text_colour or INK, "size": 16},
        "hovertemplate": f"{name}: {tokens:,} tokens<extra></extra>",
    }


def _box(start: int, stop: int, line: Json) -> Json:
    return {"type": "rect", "x0": start, "x1": stop, "yref": "paper", "y0": 0, "y1": 1, "line": line}


MAX_BARS = 60
MARKS = {"compaction": ("▼", RED), "clearing": ("◆", "#c9803a")}


def group_size(replay: Replay) -> int:
    """How many requests one bar stands for."""
    return max(1, -(-len(replay.requests) // MAX_BARS))


def requests_chart(replay: Replay, selected: Request, events: Sequence[Event] = ()) -> go.Figure:
    """A bar's `customdata` is the number of its request, and a mark's is -1 less its place in `events`."""
    window, reserve, size = replay.setup.window, replay.setup.reserve, group_size(replay)
    groups = (replay.requests[at : at + size] for at in range(0, len(replay.requests), size))
    shown = [max(group, key=lambda request: request.input_tokens) for group in groups]
    places = [at * size + (size + 1) / 2 for at in range(len(shown))]

    def bars(name: str, heights: Sequence[int], marker: Json) -> Json:
        return {
            "type": "bar",
            "name": name,
            "x": places,
            "y": list(heights),
            "marker": {"line": {"width": 0}} | marker,
            "hoverinfo": "skip",
        }

    columns = ((look, [getattr(r.sections, name) for r in shown]) for name, look in SECTIONS.items())
    traces = [bars(look.label, sizes, {"color": look.fill}) for look, sizes in columns if any(sizes)]
    if reserve:
        traces.append(bars("Reply reserve", [reserve] * len(shown), {"color": CLEAR, "pattern": HATCH}))
    if not replay.setup.as_recorded:
        traces.append(bars("Not sent", [request.left_out_tokens for request in shown], {"color": FAINT}))

    used = [request.input_tokens + reserve for request in shown]
    tallest = max([window, *used])
    whole_chat = max((size + r.left_out_tokens for size, r in zip(used, shown, strict=True)), default=0)
    # What is not sent can dwarf the window, so it may run off the top.
    top = 1.12 * max(tallest, min(whole_chat, 1.4 * tallest))
    if replay.setup.as_recorded:  # a real window can dwarf all that was sent
        top = 1.25 * min(tallest, 1.5 * max(used, default=window))
    if not all(request.fits for request in shown):
        outline = {"color": "rgba(214, 52, 43, 0.18)", "line": {"color": RED, "width": 2.5}}
        over = [(at, size) for at, size, request in zip(places, used, shown, strict=True) if not request.fits]
        traces.append(
            bars("Overflows", [size for _, size in over], outline)
            | {"x": [at for at, _ in over], "base": 0, "text": "!", "textposition": "outside"}
            | {"textfont": {"color": RED, "size": 16, "weight": 700}, "constraintext": "none"}
        )
    traces.append(
        bars("Requests", [round(top)] * len(shown), {"color": CLEAR})
        | {"base": 0, "customdata": [r.number for r in shown], "hovertext": list(map(_hover, shown))}
        | {"hoverinfo": "text"}
    )
    for trace in traces:
        trace |= {"width": 0.82 * size, "unselected": {"marker": {"opacity": 1}}}

    if events:
        traces.append(_marks(events, 0.93 * top))

    middle = selected.number // size * size + (size + 1) / 2
    line = {"color": INK, "width": 2}
    return figure(
        traces,
        barmode="stack",
        showlegend=False,
        xaxis={
            "range": [0.4, max(len(shown), 8) * size + 0.6],
            "tickformat": ",d",
            **({"tickvals": places, "tickangle": 0} if len(replay.requests) <= 16 else {}),
        },
        yaxis={"range": [0, top], "showgrid": False, "showticklabels": False},
        shapes=[
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": window, "y1": window, "line": line},
            {"type": "rect", "x0": middle - size / 2, "x1": middle + size / 2, "y0": 0, "y1": 0.99 * top}
            | {"line": line},
        ][: 1 + bool(shown)],
        annotations=[
            {"text": f"<b>window {window:,}{' ↑' * (window > 0.9 * top)}</b>", "showarrow": False}
            | {"xref": "paper", "x": 0, "y": min(window, 0.9 * top), "xanchor": "left"}
            | {"yanchor": "top" if replay.setup.as_recorded else "bottom"}
        ],
    )


def _marks(events: Sequence[Event], height: float) -> Json:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Compactions and clearings",
        "x": [event.after.number + 0.5 for event in events],
        "y": [height] * len(events),
        "marker": {
            "symbol": ["triangle-down" if event.kind == "compaction" else "diamond" for event in events],
            "color": [MARKS[event.kind][1] for event in events],
            "opacity": 1,
            "size": [17 if event.kind == "compaction" else 12 for event in events],
        },
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [-1 - at for at in range(len(events))],
        "hovertext": [f"Before request {e.after.number + 1:,}, the app {deed(e)}" for e in events],
        "hoverinfo": "text",
    }


def _hover(request: Request) -> str:
    lines = [
        f"<b>Request {request.number + 1:,}, turn {request.turn:,}</b>",
        f"{request.input_tokens:,} sent",
    ]
    if request.left_out_tokens:
        lines.append(f"{request.left_out_tokens:,} not sent")
    if not request.fits:
        lines.append("overflows")
    return "<br>".join(lines)
