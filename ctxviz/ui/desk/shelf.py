"""The shelf: what a search fetched for this request, what stayed behind, and how close each is in meaning."""

import streamlit as st

from ctxviz.chat import Json, excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.memory.search import Hit, Retrieval
from ctxviz.policy import SETTINGS
from ctxviz.text.sections import facts_sections
from ctxviz.text.tables import Cell
from ctxviz.ui import meaning, state, text
from ctxviz.ui.charts import FAINT, INK, SECTIONS, figure, label

_LISTED = 40
_RINGS = (0.25, 0.5, 0.75, 1.0)


def show(replay: Replay, request: Request) -> None:
    found, policy = request.retrieval, replay.setup.policy
    if not policy.retrieve_share:
        text.heading("Shelf", "Off. The policies Retrieve and Hybrid search it.")
        return
    if found is None:
        text.heading("Shelf", "Empty: everything is still on the desk.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.heading(
            "Shelf", f"{plural(len(found.hits), 'passage')} fetched, {plural(found.tokens, 'token')}"
        )
        st.segmented_control(
            "Search by",
            SETTINGS["search"].choices,
            format_func="by {}".format,
            required=True,
            label_visibility="collapsed",
            **state.bind("shelf_search", policy.search, meaning.search_by),
        )
    _outcome(found, policy.needs_embeddings)
    _table(replay, found)
    if policy.needs_embeddings:
        _map(replay, request, found)
    behind = sum(replay.verdict(request, at) in ("dropped", "summarized") for at in range(request.cut))
    text.caption(f"{plural(behind, 'old message')} stayed on the shelf.")


def _outcome(found: Retrieval, by_meaning: bool) -> None:
    words = ", ".join(found.searched[:12])
    if found.passed and not found.hits:
        text.notice(f"What matches is too large for the allowance. The search was for: {words}.", "warning")
    elif by_meaning and not found.hits:
        text.notice("Nothing on the shelf is close to the question in meaning.", "warning")
    elif by_meaning:
        text.caption("Higher is closer. Meaning runs up to 1. A good match brings its neighbours along.")
    elif not found.searched:
        text.notice(
            "The question has no word to search for, so nothing was fetched. Name what you mean.", "warning"
        )
    elif not found.hits:
        text.notice(f"Nothing shares a word with it. The search was for: {words}.", "warning")
    else:
        text.caption(f"Searched for the stems: {words}. A higher score is a better match.")


def _table(replay: Replay, found: Retrieval) -> None:
    policy = replay.setup.policy

    def row(hit: Hit, fate: str) -> list[Cell]:
        place = "facts" if hit.source < 0 else str(replay.turn_of(hit.source))
        likeness = None if hit.by_meaning is None else f"{hit.by_meaning:.2f}"
        scores: list[Cell] = (
            [round(hit.by_words, 1), likeness] if policy.needs_embeddings else [round(hit.score, 1)]
        )
        return [fate, *scores, place, excerpt(hit.text, 110)]

    fetched = sorted(found.hits, key=lambda hit: -hit.score)[:_LISTED]
    rows = [row(hit, "fetched") for hit in fetched] + [row(hit, "stayed") for hit in found.passed]
    if policy.search_facts:
        listed = {hit.text for hit in (*found.hits, *found.passed)}
        others = [section for _, section in facts_sections(replay.chat.facts) if section not in listed]
        rows += [row(Hit(-1, "", section, 0.0, True), "stayed") for section in others[:_LISTED]]
    if rows:
        scores = ("Words", "Meaning") if policy.needs_embeddings else ("Score",)
        text.table("The shelf", ("", *scores, "Turn", "Text"), rows, marked=range(len(fetched)))


def _map(replay: Replay, request: Request, found: Retrieval) -> None:
    if not (placed := replay.shelf_map(request)):
        return
    sent: dict[int, str] = {}
    for hit in found.hits:
        sent[hit.source] = f"{sent.get(hit.source, '')}\n{hit.text}"
    question = label(excerpt(replay.chat.messages[request.question].text, 80))
    star = {"symbol": "star", "size": 18, "color": SECTIONS["question"].fill}
    traces: list[Json] = [_points("the question", [0.0], [0.0], [question], star)]
    for name, is_sent, marker in (
        ("fetched", True, {"size": 12, "color": SECTIONS["retrieved"].fill}),
        ("stayed", False, {"symbol": "circle-open", "size": 9, "color": INK}),
    ):
        group = [each for each in placed if (each.text in sent.get(each.source, "")) == is_sent]
        texts = [label(excerpt(each.text, 80)) for each in group]
        traces.append(_points(name, [each.x for each in group], [each.y for each in group], texts, marker))
    nearest = min(placed, key=lambda each: each.x**2 + each.y**2)
    rings = [
        {"type": "circle", "x0": -r, "y0": -r, "x1": r, "y1": r, "line": {"color": FAINT, "width": 1}}
        for r in _RINGS
    ]
    axis = {"visible": False, "range": [-1.25, 1.25]}
    # Its label stands outside the rings, where it covers no point.
    beyond = {"axref": "x", "ayref": "y", "ax": nearest.x / 2, "ay": 1.16 if nearest.y > 0 else -1.16}
    note = {"x": nearest.x, "y": nearest.y, "text": label(excerpt(nearest.text, 40)), "standoff": 6} | beyond
    chart = figure(
        traces,
        shapes=rings,
        annotations=[note],
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        hovermode="closest",
    )
    finding = f"Closest to the question in meaning: “{excerpt(nearest.text, 80)}”"
    text.chart(chart, finding, key="shelf_map", height=280)
    text.caption(
        f"The question among {plural(len(placed), 'passage')}. Each ring outward is 0.25 less alike in "
        "meaning. Directions only hint at which passages are like each other."
    )


def _points(name: str, xs: list[float], ys: list[float], texts: list[str], marker: Json) -> Json:
    points = {"type": "scatter", "mode": "markers", "name": name, "x": xs, "y": ys, "marker": marker}
    return points | {"hovertext": texts, "hoverinfo": "text"}
