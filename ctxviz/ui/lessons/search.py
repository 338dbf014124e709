"""One search as a ranking: what it fetched, how each passage scored, and where the watched detail came."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from ctxviz import watch
from ctxviz.chat import excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.memory.search import Hit
from ctxviz.ui import state, text

_MOST_LISTED = 5
_BRIEF = 90  # characters of a passage
_HOW = {"words": "by words", "meaning": "by meaning", "both": "both ways"}


def show() -> None:
    replay, request = state.replay(), state.selected()
    if (found := request.retrieval) is None:
        text.headline("Nothing is searched.", "That takes a policy that retrieves, and a full window.")
        return
    policy = replay.setup.policy
    statuses = [watch.check(replay, request, detail) for detail in state.scenario().watched[:1]]
    wanted = statuses[0].said_at if statuses else None
    outcome = f"fetches {plural(len(found.hits), 'passage') if found.hits else 'nothing'}"
    if wanted is not None and wanted < request.cut:
        is_fetched = statuses[0].sent and any(hit.source == wanted for hit in found.hits)
        outcome = f"{'fetches' if is_fetched else 'misses'} “{excerpt(statuses[0].detail, 40)}”"
    text.headline(f"A search {_HOW[policy.search]} {outcome}.")

    ranked = sorted(found.hits, key=lambda hit: -hit.score)
    asked = [at for at in range(request.cut) if replay.chat.messages[at].role == "user"]
    # Where nothing is fetched, the oldest on the shelf show what was searched.
    listed = ranked[:_MOST_LISTED] or [_passage(replay, at, found.passed) for at in asked[:_MOST_LISTED]]
    if wanted is not None and wanted < request.cut and all(hit.source != wanted for hit in listed):
        listed.append(_passage(replay, wanted, [*ranked, *found.passed]))
    scales = {"Words": max((hit.by_words for hit in listed), default=0) or 1}
    scales |= {"Meaning": 1} if policy.needs_embeddings else {}
    question = escape(excerpt(replay.chat.messages[request.question].text, _BRIEF))
    titles = "".join(f'<span role="columnheader">{name}</span>' for name in scales)
    rows = "".join(_row(replay, request, hit, scales, is_wanted=hit.source == wanted) for hit in listed)
    st.html(
        f'<div class="cv-ranking cv-by-{policy.search}" role="table" aria-label="What the search found" '
        f'style="--scores: {len(scales)}"><div role="row"><span role="columnheader">'
        f"<small>The question</small> <b>{question}</b></span>{titles}</div>{rows}</div>"
    )
    if found.hits:
        scale = " Meaning runs up to 1." * policy.needs_embeddings
        text.caption(f"Best first. A good match brings its neighbours along.{scale}")
    else:
        text.caption(f"Nothing was fetched. The search was for: {', '.join(found.searched) or 'no word'}.")


def _passage(replay: Replay, at: int, scored: Sequence[Hit]) -> Hit:
    """The search keeps only its best scores, so this message's may be unknown: a `score` below 0 says so."""
    shares_nothing = not scored and not replay.setup.policy.needs_embeddings
    unscored = Hit(at, "", replay.chat.messages[at].text, 0 if shares_nothing else -1, True)
    return next((hit for hit in scored if hit.source == at), unscored)


def _row(replay: Replay, request: Request, hit: Hit, scales: dict[str, float], *, is_wanted: bool) -> str:
    is_fetched = request.retrieval is not None and hit in request.retrieval.hits
    place = "facts" if hit.source < 0 else f"turn {replay.turn_of(hit.source)}"
    scores = {"Words": None if hit.score < 0 else hit.by_words, "Meaning": hit.by_meaning}
    bars = "".join(_bar(scores[name], most) for name, most in scales.items())
    kinds = f"{'cv-retrieved' if is_fetched else 'cv-error' * is_wanted}{' cv-wanted' * is_wanted}"
    return (
        f'<div role="row" class="{kinds}"><span role="cell">'
        f"<small>{'↩ fetched' if is_fetched else '✕ stayed'} · {place}</small> "
        f"<bdi>{escape(excerpt(hit.text, _BRIEF))}</bdi></span>{bars}</div>"
    )


def _bar(score: float | None, most: float) -> str:
    if score is None:
        return '<span role="cell">–</span>'
    return f'<span role="cell" class="cv-bar" style="--share: {max(0, score) / most:.0%}">{score:.2f}</span>'
