"""The tabs with charts: where each detail is lost, and what other windows would do."""

import streamlit as st

from ctxviz.chat import excerpt
from ctxviz.compare import Advice, Comparison, Outcome, sweep
from ctxviz.compare.outcomes import Survival, label_of, stride, survival_of
from ctxviz.compare.sweep import Point
from ctxviz.cost.bills import money
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text, working
from ctxviz.ui.compare import charts, comparing

_NO_DETAILS = "There is no detail that a policy could lose. Add one under Watched details."


def survival(comparison: Comparison, advice: Advice) -> None:
    outcomes = comparison.outcomes
    if not outcomes["trim"].total:
        return text.notice(_NO_DETAILS)
    best = advice.best.name if advice.best else "hybrid"
    usual = list(dict.fromkeys(["trim" if comparing.on_desk() == best else comparing.on_desk(), best]))
    chosen = st.multiselect("Policies to follow", list(outcomes), usual, format_func=label_of)
    followed: dict[str, Survival] = state.memo("survival", comparison, dict)
    for name in chosen:
        if name not in followed:
            followed[name] = survival_of(comparing.replay(name), comparison.terms.details)
        finding = _first_loss(outcomes[name], followed[name])
        text.heading(outcomes[name].label, finding)
        height = 100 + 32 * len(comparison.terms.details)
        chart = charts.survival(outcomes[name], followed[name])
        text.chart(chart, finding, key=f"survival-{name}", height=height)
    if (step := stride(comparison.requests)) > 1:
        text.caption(f"The chat is long, so the chart looks into one request in every {step}.")
    return None


def _first_loss(outcome: Outcome, followed: Survival) -> str:
    lost = [status for status in outcome.scored if not status.kept]
    if not lost:
        has_gaps = any(each.fate == "lost" for stretches in followed for each in stretches)
        return "has every detail in the last request" + (", but not in all before it." if has_gaps else ".")
    first = min(lost, key=lambda status: status.left_at.number if status.left_at else 0)
    what = f"{len(lost)} of {outcome.total} details, first " * (len(lost) > 1)
    return f"loses {what}“{excerpt(first.detail, 40)}”. {first.why}"


def trade_offs(comparison: Comparison, advice: Advice) -> None:
    total = comparison.outcomes["trim"].total
    if not total:
        return text.notice(_NO_DETAILS)
    swept: list[Point] = state.memo("sweep", comparison, list)
    with st.container(gap="xsmall"):
        if not swept and state.reported("sweep_windows"):
            swept += sweep.sweep(comparison, working.stage)
        points = swept or sweep.points(comparison)
        best = sweep.best_trade_offs(points)
        finding = _best_of(best, total, len({point.window for point in points}))
        if comparison.terms.model:
            finding += " The rings go by tokens, but the recommendation goes by dollars, with caching."
        with st.container(horizontal=True, vertical_alignment="center"):
            if not swept:
                st.button("Try other window sizes", key="sweep_windows", type="primary")
            text.say(finding)
    text.chart(charts.trade_offs(points, best, total), finding, key="trade_offs", height=400)
    text.caption(
        "Up and to the left is better. A ringed point keeps more than any that sends fewer tokens, and is "
        "named with its window. A hollow point overflows. The summarizer's tokens are counted."
    )
    if best:
        rows: list[list[Cell]] = [
            [
                p.label,
                p.window,
                f"{p.kept} of {total}",
                p.tokens,
                "–" if p.dollars is None else money(p.dollars),
            ]
            for p in best
        ]
        header = ["Best trade-offs", "Window", "Details kept", "Tokens", "Dollars"]
        text.table("The best trade-offs", header, rows)
    return None


def _best_of(best: list[Point], total: int, windows: int) -> str:
    where = f"Across {windows} windows" if windows > 1 else "In this window"
    if not best:
        return f"{where}, every policy overflows."
    top = best[-1]
    window = f" with a window of {top.window:,}" * (windows > 1)
    return f"{where}, {top.label}{window} keeps {top.kept} of {total} for the fewest tokens: {top.tokens:,}."
