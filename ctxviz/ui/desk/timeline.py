"""Every request as a bar, with a click to put one on the tray."""

import streamlit as st

from ctxviz.chat import plural
from ctxviz.cost.findings import percent
from ctxviz.desk import recorded
from ctxviz.engine import Replay, Request
from ctxviz.ui import state, text
from ctxviz.ui.charts import FAINT
from ctxviz.ui.desk import charts, log


def show(replay: Replay, request: Request) -> str:
    """Draw the bars, and return what they show in words."""
    size = charts.group_size(replay)
    hint = "click one" if size == 1 else f"the largest of each {size:,}"
    events = log.marked_events(replay) if replay.setup.as_recorded else []
    key = " ".join(
        f'<span style="color:{colour}">{sign}</span>&nbsp;{kind}'
        for kind, (sign, colour) in charts.MARKS.items()
        if any(event.kind == kind for event in events)
    )
    if not replay.setup.as_recorded:
        key = f'<i class="cv-swatch" style="background:{FAINT}"></i>not sent'
    st.html(
        f'<div class="cv-heading cv-timeline"><h2>Every request</h2> '
        f'<span class="cv-quiet">({hint}) {key}</span></div>'
    )
    finding = _finding(replay, request)
    text.chart(
        charts.requests_chart(replay, request, events),
        finding,
        key="timeline",
        height=140 if replay.chat.log else 175,
        on_select=_select_clicked,
        selection_mode="points",
    )
    return finding


def _finding(replay: Replay, request: Request) -> str:
    if not replay.requests:
        return "Each turn will add a bar: the whole of what is sent."
    if replay.setup.as_recorded:
        peak = max(replay.requests, key=lambda each: (each.reply_tokens is not None, each.input_tokens))
        return (
            f"The largest request is number {peak.number + 1:,}, at {recorded.size_of(replay, peak)} tokens."
        )
    total = sum(each.input_tokens for each in replay.requests)
    sentence = f"{total:,} tokens sent in {plural(len(replay.requests), 'request')}"
    if overflows := sum(not each.fits for each in replay.requests):
        sentence += (
            f", of which {overflows:,} {'overflows' if overflows == 1 else 'overflow'} (red, marked !)"
        )
    if usage := replay.billed(request):
        return (
            f"{sentence}. The log was billed {usage.input_tokens:,} for this one, "
            f"where we count {replay.logged_tokens(request):,} in what it shows."
        )
    if request.number and request.input_tokens:
        shared = replay.shared(request).tokens
        share = percent(shared / request.input_tokens)
        return f"{sentence}. This one shares its first {share} with the last."
    return f"{sentence}."


def _select_clicked() -> None:
    for point in state.reported("timeline").selection.points:
        if (data := point.get("customdata")) is None:
            continue
        if (number := int(data[0] if isinstance(data, list) else data)) < 0:
            log.open_event(-1 - number)
            return
        state.select(number)
