"""Where each watched detail sits in the request on the desk, with or without a reminder at its end."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from ctxviz import watch as recall
from ctxviz.chat import Message, excerpt, plural
from ctxviz.cost.findings import percent
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import overflow_advice
from ctxviz.position import placing
from ctxviz.position.placing import Placed
from ctxviz.ui import state, text, watch
from ctxviz.ui.charts import SECTIONS

_LAST_MESSAGES = 2
_MOST_MARKS = 20  # for one detail, besides its last


def show(**switch: Any) -> list[Placed]:
    """`switch` binds the reminder's toggle, for a page that keeps its value."""
    replay, request, watched = state.replay(), state.selected(), state.scenario().watched
    above, note = st.container(gap="xsmall"), placing.reminder(replay, request, watched)
    shown = replay, request
    is_on = st.toggle(
        "Repeat a reminder at the end", disabled=note is None, **(switch or {"key": "reminder"})
    )
    if is_on and note:
        inputs = (replay, request.number, note)
        shown = state.memo("reminded", inputs, lambda: placing.with_reminder(replay, request, note))
        _reminder(request, *shown, note)
    placed = placing.place(*shown, watched)
    with above:
        about = "" if replay.counter.exact else "about "
        text.heading(
            "Where your details sit",
            f"At {recall.when(request)}, in {about}{plural(shown[1].input_tokens, 'token')}.",
        )
        st.html(_strip(*shown, placed) + _list(placed, is_reminded=is_on and note is not None))
    fold = st.expander("Choose the watched details", type="compact", key="fold_watched", on_change="rerun")
    if fold.open:
        with fold:
            watch.editor()
    return placed


def finding(placed: Sequence[Placed]) -> str:
    if not placed:
        return "Watch a detail to see where it sits in the request."
    first = min(placed, key=lambda each: (not each.is_buried, bool(each.depths)))
    name = f"“{excerpt(first.detail, 40)}”"
    if not first.depths:
        return f"{name} is not in this request, so no model can use it."
    if first.is_buried:
        depth = percent(first.depths[-1])
        return f"{name} is sent, but {depth} of the way in, where models most often miss it."
    edge = max(first.depths, key=lambda depth: abs(depth - 0.5))
    return f"{name} is {placing.zone(edge)} of the request, where models tend to do well."


def _strip(replay: Replay, request: Request, placed: Sequence[Placed]) -> str:
    """The request from its first token to its last, with each detail's number over its place."""
    runs = [(name, size) for name in ("hidden", "tools") if (size := getattr(request.sections, name))]
    for part in replay.parts(request):
        section = {"clock": "system", "results": "history"}.get(part.section, part.section)
        joined = runs.pop()[1] if runs and runs[-1][0] == section else 0
        runs.append((section, joined + part.tokens))
    bands = "".join(
        f'<span style="flex: {size}; background: {look.fill}; color: {look.text}" '
        f'title="{look.label}: {size:,} tokens">{look.label * (size > request.input_tokens / 10)}</span>'
        for look, size in ((SECTIONS[name], size) for name, size in runs)
    )
    marks = "".join(
        f'<b class="cv-mark" style="left: {depth:.2%}">{number}</b>'
        for number, each in enumerate(placed, 1)
        for depth in each.depths[:_MOST_MARKS] + each.depths[_MOST_MARKS:][-1:]
    )
    return (
        f'<div class="cv-strip" aria-hidden="true">{marks}<div class="cv-bands">{bands}</div>'
        '<div class="cv-ends"><span>start</span><span>middle</span><span>end</span></div></div>'
    )


def _list(placed: Sequence[Placed], *, is_reminded: bool) -> str:
    items = []
    for number, each in enumerate(placed, 1):
        ends = dict.fromkeys(each.depths[:1] + each.depths[-1:])
        where = " and ".join(f"{placing.zone(depth)} ({percent(depth)})" for depth in ends)
        between = f", with {len(each.depths) - 2:,} more between" * (len(each.depths) > 2)
        why = "" if is_reminded and each.depths else each.why
        items.append(
            f'<div role="listitem"><b class="cv-mark">{number}</b><span><b>“{escape(each.detail)}”</b> '
            f"is {where + between or 'not sent'}. {escape(why)}</span></div>"
        )
    return f'<div class="cv-places" role="list">{"".join(items)}</div>'


def _reminder(plain: Request, replay: Replay, request: Request, note: Message) -> None:
    lines = "".join(
        f'<p class="{"cv-marked" * (message == note)}"><b>{message.role}</b> '
        f"{escape(excerpt(message.text, 140))}</p>"
        for message in replay.sent(request)[-_LAST_MESSAGES:]
    )
    st.html(f'<div class="cv-request-end"><span class="cv-caption">The request now ends:</span>{lines}</div>')
    pushed = request.left_out_tokens - plain.left_out_tokens
    effect = f", and here it pushes {plural(pushed, 'token')} of history out" if pushed > 0 else ""
    text.caption(f"It costs {plural(replay.counter.message(note), 'token')} a request{effect}.")
    if not request.fits:
        text.notice(overflow_advice(request.sections, replay.setup), "warning")
