"""The shelf: what a search fetched for this request, and what stayed behind."""

from ctxviz.chat import excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.memory.search import Hit
from ctxviz.text.sections import facts_sections
from ctxviz.ui import text

_LISTED = 40


def show(replay: Replay, request: Request) -> None:
    found, policy = request.retrieval, replay.setup.policy
    if not policy.retrieve_share:
        text.heading("Shelf", "Off. The policies Retrieve and Hybrid search it.")
        return
    if found is None:
        text.heading("Shelf", "Empty: everything is still on the desk.")
        return
    text.heading("Shelf", f"{plural(len(found.hits), 'passage')} fetched, {plural(found.tokens, 'token')}")
    if not found.searched:
        text.notice(
            "The question has no word to search for, so nothing was fetched. Name what you mean.", "warning"
        )
    elif not found.hits:
        cause = (
            "What matches is too large for the allowance" if found.passed else "Nothing shares a word with it"
        )
        text.notice(f"{cause}. The search was for: {', '.join(found.searched[:12])}.", "warning")
    else:
        text.caption(
            f"Searched for the stems: {', '.join(found.searched[:12])}. A higher score is a better match."
        )

    def row(hit: Hit, fate: str) -> tuple[str, float, str, str]:
        place = "facts" if hit.source < 0 else f"turn {replay.turn_of(hit.source)}"
        return fate, round(hit.score, 1), place, excerpt(hit.text, 110)

    fetched = sorted(found.hits, key=lambda hit: -hit.score)[:_LISTED]
    rows = [row(hit, "↩ fetched") for hit in fetched] + [row(hit, "stayed") for hit in found.passed]
    if policy.search_facts:
        listed = {hit.text for hit in (*found.hits, *found.passed)}
        others = [section for _, section in facts_sections(replay.chat.facts) if section not in listed]
        rows += [row(Hit(-1, "", section, 0.0, True), "stayed") for section in others[:_LISTED]]
    if rows:
        text.table("The shelf", ("", "Score", "From", "Text"), rows, marked=range(len(fetched)))
    behind = sum(replay.verdict(request, at) in ("dropped", "summarized") for at in range(request.cut))
    text.caption(f"{plural(behind, 'old message')} stayed on the shelf.")
