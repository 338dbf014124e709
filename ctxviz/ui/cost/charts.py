"""A bill as charts: a bar for each request or policy, and running totals."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import Literal, NamedTuple

import plotly.graph_objects as go

from ctxviz.cache.causes import CAUSES
from ctxviz.chat import Json
from ctxviz.cost.bills import Bill, Line, money
from ctxviz.cost.findings import percent
from ctxviz.ui.charts import CLEAR, FAINT, INK, RED, SERIES, figure, label

Unit = Literal["Dollars", "Tokens"]
MAX_BARS = 60
_SLIGHT_SHARE = 0.05  # of a request's tokens
_SLIGHT = f"Miss under {_SLIGHT_SHARE:.0%}"
LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "traceorder": "normal",
    "font": {"size": 14},
}


class Bucket(NamedTuple):
    label: str
    fill: str
    pattern: str = ""


# In the order of a request: the hit is its start. The keys are the fields of `Dollars`.
BUCKETS = {
    "cached": Bucket("Cached input", "#17785a"),
    "written": Bucket("Cache writes", "#f09a1a", "/"),
    "uncached": Bucket("Uncached input", "#8fb4e3"),
    "output": Bucket("Output", "#6a4bc4", "."),
    "summarizing": Bucket("Summarizing", "#ecd453", "x"),
}
INPUT_BUCKETS = ("cached", "written", "uncached")


def amount(item: Line | Bill, bucket: str, unit: Unit) -> float:
    found: float = getattr(item.buckets, bucket) if unit == "Dollars" else getattr(item, f"{bucket}_tokens")
    return found


def shown(figure: float, unit: Unit) -> str:
    return label(money(figure)) if unit == "Dollars" else f"{figure:,.0f}"


def axis(title: str, low: float, high: float, /, **more: object) -> Json:
    look = {"title": {"text": title, "standoff": 14}, "tickfont": {"size": 14}, "zeroline": False}
    return look | {"range": [low, high], "tickformat": ",d", "showgrid": False} | more


def value_axis(title: str, unit: Unit, top: float) -> Json:
    ticks = "$,~r" if unit == "Dollars" else ",d"
    return axis(title, 0, top, tickformat=ticks, nticks=6, showgrid=True, gridcolor=FAINT)


def group_size(bill: Bill) -> int:
    """How many requests one bar stands for."""
    return max(1, -(-len(bill.lines) // MAX_BARS))


def lines_chart(bill: Bill, unit: Unit, buckets: Sequence[str] = tuple(BUCKETS)) -> go.Figure:
    """A bar for a group is its mean. Each point's `customdata` is the request that a click should open."""
    size = group_size(bill)
    groups = [bill.lines[at : at + size] for at in range(0, len(bill.lines), size)]
    places = [at * size + (size + 1) / 2 for at in range(len(groups))]
    means = {
        name: [fmean(amount(line, name, unit) for line in group) for group in groups] for name in buckets
    }
    traces = [_bars(name, x=places, y=heights) for name, heights in means.items() if any(heights)]
    tops = [sum(column) for column in zip(*means.values(), strict=True)]
    top = 1.12 * max(tops, default=0) or 1
    worst = [max(group, key=lambda line: (_missed(line), line.lost_dollars)) for group in groups]
    marks = {
        "Cache miss": {"symbol": "x", "color": RED, "size": 12 if len(groups) <= 30 else 7},
        _SLIGHT: {"symbol": "circle", "color": INK, "size": 5 if len(groups) <= 30 else 3},
    }
    for name, marker in marks.items():
        if missed := [at for at, line in enumerate(worst) if _miss_name(line) == name]:
            traces.append(
                {"type": "scatter", "mode": "markers", "name": name, "hoverinfo": "skip", "marker": marker}
                | {"x": [places[at] for at in missed], "y": [tops[at] + 0.05 * top for at in missed]}
            )
    hovers = [
        _hover(group, worst[at], {name: heights[at] for name, heights in means.items()}, unit)
        for at, group in enumerate(groups)
    ]
    traces.append(
        {"type": "bar", "x": places, "y": [top] * len(groups), "base": 0, "marker": {"color": CLEAR}}
        | {"customdata": [line.number for line in worst], "hovertext": hovers, "hoverinfo": "text"}
        | {"showlegend": False}
    )
    title = "Request" if size == 1 else f"Request (each bar is the mean of {size:,})"
    every_tick = {"tickvals": places, "tickangle": 0} if len(bill.lines) <= 16 else {}
    return figure(
        [trace | {"unselected": {"marker": {"opacity": 1}}} for trace in traces],
        barmode="stack",
        bargap=0.18,
        showlegend=True,
        legend=LEGEND,
        xaxis=axis(title, 0.4, max(len(groups), 8) * size + 0.6, **every_tick),
        yaxis=value_axis(unit, unit, top),
    )


def ranking_chart(bills: dict[str, Bill], unit: Unit) -> go.Figure:
    """One bar for each bill's input, with its name and total above it."""
    places = list(range(len(bills)))
    sizes = {name: [amount(bill, name, unit) for bill in bills.values()] for name in INPUT_BUCKETS}
    totals = [sum(column) for column in zip(*sizes.values(), strict=True)]
    traces = [
        _bars(name, x=xs, y=places, orientation="h", width=0.46) for name, xs in sizes.items() if any(xs)
    ]
    notes = [
        {"text": f"{label(name)}: <b>{shown(total, unit)}</b>", "x": 0, "y": at - 0.23, "showarrow": False}
        | {"xanchor": "left", "yanchor": "bottom", "font": {"size": 15}}
        for at, (name, total) in enumerate(zip(bills, totals, strict=True))
    ]
    return figure(
        traces,
        barmode="stack",
        annotations=notes,
        legend=LEGEND | {"y": 0, "yanchor": "top"},
        xaxis={"visible": False, "range": [0, max(totals)]},
        yaxis={"visible": False, "range": [len(bills) - 0.7, -0.65]},
    )


def _bars(bucket: str, **points: object) -> Json:
    look = BUCKETS[bucket]
    pattern = {"shape": look.pattern, "fillmode": "overlay", "fgcolor": "#ffffff", "fgopacity": 0.45}
    marker = {"color": look.fill, "line": {"width": 0}, "pattern": pattern | {"size": 7, "solidity": 0.2}}
    return {"type": "bar", "name": look.label, "marker": marker, "hoverinfo": "skip", **points}


def _missed(line: Line) -> bool:
    return line.cause not in (None, "rounded", "unpromised")


def _miss_name(line: Line) -> str:
    """A timestamp at the end misses on every turn, and crosses would say that the cache had failed."""
    if not _missed(line):
        return ""
    return _SLIGHT if line.lost_tokens < _SLIGHT_SHARE * line.input_tokens else "Cache miss"


def _hover(group: Sequence[Line], worst: Line, amounts: dict[str, float], unit: Unit) -> str:
    first, last = group[0].number + 1, group[-1].number + 1
    title = f"Request {first:,}" if first == last else f"Mean of requests {first:,} to {last:,}"
    rows = [f"{BUCKETS[name].label}: {shown(size, unit)}" for name, size in amounts.items() if size]
    if worst.cause and _missed(worst):
        rows.append(f"✕ {CAUSES[worst.cause].what}: {shown(worst.lost_dollars, 'Dollars')}")
    return "<br>".join([f"<b>{title}</b>", *rows])


MAX_POINTS = 200
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross", "triangle-down", "hexagon")


def totals_chart(
    bills: dict[str, Bill],
    unit: Unit,
    *,
    actual: tuple[str, Bill] | None = None,
    milestones: Sequence[tuple[int, str]] = (),
    counted: str = "Request",
    guides: bool = True,
) -> go.Figure:
    """The first bill is the one in question: it is drawn boldest, and its ends are labelled.

    The `guides` are a straight line, and each bill without caching.
    """
    traces, ends = [], {}
    for at, (name, bill) in enumerate(bills.items()):
        colour, width = SERIES[at % len(SERIES)], 2 if at else 4
        style: Json = {"marker": {"symbol": _SYMBOLS[at % len(_SYMBOLS)], "size": 8, "maxdisplayed": 7}}
        style |= {"mode": "lines+markers", "legendgroup": name, "legendrank": at, "zorder": int(not at)}
        cached = guides and unit == "Dollars" and bill.saved_dollars != 0
        traces.append(_curve(name, bill, _steps(bill, unit), unit, colour, width) | style)
        if cached:
            steps = [line.dollars_without_cache for line in bill.lines]
            uncached = _curve(f"{name}, without caching", bill, steps, unit, colour, width - 0.5, "dot")
            traces.append(uncached | {"legendgroup": name, "showlegend": False})
        if not at:
            ends["with caching" if cached else "what if" if actual else "in all"] = sum(_steps(bill, unit))
            ends |= {"without caching": bill.dollars_without_cache} if cached else {}
    if actual:
        traces.append(_curve(*actual, _steps(actual[1], unit), unit, RED, 3, "dashdot"))
        ends[actual[0].lower()] = sum(_steps(actual[1], unit))
    bill = next(iter(bills.values()))
    first, count = bill.lines[0], len(bill.lines)
    each = first.dollars_without_cache if unit == "Dollars" else first.input_tokens
    if guides:
        traces.append(_curve("If each were like the first", bill, [each] * count, unit, INK, 2, "dash"))
        ends["straight line"] = each * count
    if any(trace["line"]["dash"] == "dot" for trace in traces):
        key = {"type": "scatter", "mode": "lines", "x": [None], "y": [None], "name": "Without caching"}
        traces.append(key | {"line": {"color": INK, "dash": "dot", "width": 3}})
    top = 1.08 * max(trace["y"][-1] or 0 for trace in traces) or 1
    # A label points toward the middle, and the one that is farther out passes above the other's pole.
    inward = sorted(milestones, key=lambda milestone: -abs(2 * milestone[0] - count))
    flags = [(0.98 - 0.12 * at, milestone) for at, milestone in enumerate(inward)]
    return figure(
        traces,
        hovermode="closest",
        margin={"l": 0, "r": 112, "t": 8, "b": 0},
        legend=LEGEND,
        xaxis=axis(counted, 0, count * 1.01, **({"dtick": 1} if count < 8 else {})),
        yaxis=value_axis(f"{unit} so far", unit, top),
        shapes=[
            {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": height}
            | {"line": {"color": INK, "width": 1}}
            for height, (x, _) in flags
        ],
        annotations=[
            *_end_labels(ends, unit, top, 0.26 if actual else 0.18),  # on a phone, its key shortens the plot
            *(
                {"text": label(words), "x": x, "yref": "paper", "y": height, "showarrow": False}
                | {"xanchor": "right" if 2 * x > count else "left", "yanchor": "top"}
                for height, (x, words) in flags
            ),
        ],
    )


def resent_chart(bill: Bill, plain: Bill, counted: str) -> go.Figure:
    """A bar for each request, on the scale of `plain`, so that a cure is seen to shrink them."""
    bands = {
        "Resent, from the cache": (BUCKETS["cached"].fill, [line.cached_tokens for line in bill.lines]),
        "Resent, paid in full": (SERIES[0], [x.resent_tokens - x.cached_tokens for x in bill.lines]),
        "New": (BUCKETS["written"].fill, [x.input_tokens - x.resent_tokens for x in bill.lines]),
    }
    places = [line.number + 1 for line in bill.lines]
    traces = [
        {"type": "bar", "name": name, "x": places, "y": tokens, "hovertemplate": "%{y:,}"}
        | {"marker": {"color": fill, "line": {"width": 0}}}
        for name, (fill, tokens) in bands.items()
        if any(tokens)
    ]
    top = 1.05 * max(line.input_tokens for line in (*plain.lines, *bill.lines))
    return figure(
        traces,
        barmode="stack",
        bargap=0,
        hovermode="x unified",
        showlegend=True,
        legend=LEGEND | {"x": 0.01, "yanchor": "top", "orientation": "v", "bgcolor": CLEAR},
        xaxis=axis(
            counted.capitalize(), 0, len(places) * 1.05, nticks=4, title=_close_title(counted.capitalize())
        ),
        yaxis=value_axis("", "Tokens", top),
    )


def bend_chart(bill: Bill, plain: Bill, chats: int, counted: str) -> go.Figure:
    """The bill for this many chats, beside `plain`, or beside a straight line where it is the plain one."""
    steps = [line.dollars * chats for line in bill.lines]
    if bill is plain:
        name, other, colour = "as it grows", "if each cost<br>like the first", RED
        others = [steps[0]] * len(steps)
    else:
        name, other, colour = "now", "before", SERIES[2]
        others = [line.dollars * chats for line in plain.lines]
    top = 1.05 * max(sum(steps), sum(others)) or 1
    title = f"{counted.capitalize()}s in a chat"
    return figure(
        [
            _curve(other.replace("<br>", " "), bill, others, "Dollars", INK, 2, "dash"),
            _curve(name, bill, steps, "Dollars", colour, 5),
        ],
        showlegend=False,
        margin={"l": 0, "r": 92, "t": 8, "b": 0},
        xaxis=axis(title, 0, len(steps), title=_close_title(title)),
        yaxis=value_axis("", "Dollars", top),
        annotations=_end_labels({name: sum(steps), other: sum(others)}, "Dollars", top, 0.26),
    )


def spent_chart(bill: Bill) -> go.Figure:
    """A bar for each kind of token, the dearest first, with its dollars and its share above it."""
    spent = {BUCKETS[name]: dollars for name, dollars in bill.buckets._asdict().items()}
    spent[Bucket("Fees", INK)] = bill.fee_dollars
    ranked = sorted(((dollars, look) for look, dollars in spent.items() if dollars), reverse=True)
    bars: Json = {"type": "bar", "orientation": "h", "width": 0.4, "hoverinfo": "skip"}
    bars |= {"x": [dollars for dollars, _ in ranked], "y": list(range(len(ranked)))}
    notes = [
        {"text": f"{look.label}: <b>{shown(dollars, 'Dollars')}</b> ({percent(dollars / bill.dollars)})"}
        | {"x": 0, "y": at - 0.2, "showarrow": False, "xanchor": "left", "yanchor": "bottom"}
        | {"font": {"size": 15}}
        for at, (dollars, look) in enumerate(ranked)
    ]
    return figure(
        [bars | {"marker": {"color": [look.fill for _, look in ranked]}}],
        annotations=notes,
        xaxis={"visible": False},
        yaxis={"visible": False, "range": [max(len(ranked), 3) - 0.7, -0.7]},
    )


def mounting_chart(bill: Bill) -> go.Figure:
    """The running total of a log's own requests, with a mark at each cache miss."""
    steps = _steps(bill, "Dollars")
    totals = list(accumulate(steps))
    marks = []
    for name, symbol, colour in (("Compaction", "diamond", SERIES[1]), ("Cache miss", "x", RED)):
        lines = [x for x in bill.lines if _missed(x) and (x.cause == "compaction") == (name == "Compaction")]
        lines = sorted(lines, key=lambda line: -line.lost_dollars)[:MAX_BARS]
        if lines:
            marks.append(
                {"type": "scatter", "mode": "markers", "name": name, "hoverinfo": "text"}
                | {"x": [x.number + 1 for x in lines], "y": [totals[x.number] for x in lines]}
                | {"hovertext": [_hover([line], line, {}, "Dollars") for line in lines]}
                | {"marker": {"symbol": symbol, "color": colour, "size": 11}}
            )
    return figure(
        [_curve("So far", bill, steps, "Dollars", SERIES[0], 3) | {"showlegend": False}, *marks],
        showlegend=True,
        legend=LEGEND | {"x": 0.01, "yanchor": "top", "orientation": "v", "bgcolor": CLEAR},
        xaxis=axis("Request", 0, len(steps) * 1.02, title=_close_title("Request")),
        yaxis=value_axis("", "Dollars", 1.05 * sum(steps) or 1),
    )


def _close_title(words: str) -> Json:
    return {"text": words, "standoff": 4}


def _steps(bill: Bill, unit: Unit) -> list[float]:
    return [line.dollars if unit == "Dollars" else line.input_tokens for line in bill.lines]


def _curve(
    name: str, bill: Bill, steps: Sequence[float], unit: Unit, colour: str, width: float, dash: str = "solid"
) -> Json:
    points = [(0, 0.0), *zip((line.number + 1 for line in bill.lines), accumulate(steps), strict=True)]
    points = points[::-1][:: -(-len(points) // MAX_POINTS)][::-1]  # thinned from the end, to keep the total
    return {
        "type": "scatter",
        "mode": "lines",
        "name": label(name),
        "x": [x for x, _ in points],
        "y": [y for _, y in points],
        "line": {"color": colour, "width": width, "dash": dash},
        "hovertext": [f"{label(name)}<br>{shown(y, unit)} after {x:,}" for x, y in points],
        "hoverinfo": "text",
    }


def _end_labels(ends: dict[str, float], unit: Unit, top: float, gap: float) -> list[Json]:
    """Beside the ends of the lines, pushed apart where they would overlap."""
    ordered = sorted(ends.items(), key=lambda end: end[1])
    notes, floor = [], gap / 2
    for at, (words, total) in enumerate(ordered):
        height = min(max(total / top, floor), 1 - gap * (len(ordered) - at - 0.5))
        floor = height + gap
        notes.append(
            {"text": f"<b>{shown(total, unit)}</b><br>{words}", "showarrow": False, "align": "left"}
            | {"xref": "paper", "x": 1, "xanchor": "left", "yref": "paper", "y": height, "yanchor": "middle"}
            | {"font": {"size": 13}}
        )
    return notes
