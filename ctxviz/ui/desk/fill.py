"""What fills the window, and what is wasted."""

import streamlit as st

from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.desk import waste
from ctxviz.engine import Replay, Request
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.desk import log

_ROWS = 10
_RANKED_ROWS = 25
_COLUMNS = {"Whole bill": "Spent on", "Tools": "Tool", "Files": "File", "Results": "Result"}
_RANKINGS = {"Whole bill": "by_kind", "Tools": "by_tool", "Files": "by_file", "Results": "by_result"}
_THIS_REQUEST = "This request"
_COLUMNS_NOTE = "Size is in tokens, and Resent sums it over every request that carried it."
_NOTES = {
    "Tools": "A tool counts its calls and its results.",
    "Files": "A file counts the calls that name it as their path, and their results. Shell commands do not.",
}


def show() -> None:
    replay, request = state.replay(), state.selected()
    with st.container(key="panel", gap="xsmall"):
        if replay.chat.log:
            log.FILL_VIEW.start_at("Whole bill")
            view = st.segmented_control(
                "Rank by",
                [*_COLUMNS, _THIS_REQUEST],
                key=log.FILL_VIEW.key,
                required=True,
                label_visibility="collapsed",
            )
            if view in _COLUMNS:
                _ranking(str(view))
                return
        _this_request(replay, request)
        _waste()


def _ranking(view: str) -> None:
    paid, ranks = log.paid(), log.spent()
    ranked = getattr(ranks, _RANKINGS[view])
    if not ranked:
        text.caption(f"This log has none. {_NOTES.get(view, '')}")
        return
    total = paid.bill.dollars if paid.bill else 0
    sent = ranks.input_tokens or 1

    def row(name: str, tokens: int, sent_tokens: int, dollars: float) -> list[Cell]:
        share = percent(dollars / total if total else sent_tokens / sent)
        return [name, *[money(dollars)] * bool(total), share, tokens or None, sent_tokens or None]

    header = (_COLUMNS[view], *["Cost"] * bool(total), "Share", "Size", "Resent")
    text.table(view, header, (row(*each) for each in ranked[:_RANKED_ROWS]))
    if not total:
        method = "No request has a price of its own, so this ranks by estimated tokens."
    elif paid.totals:
        method = (
            f"The bill is {paid.totals.price}. How it splits is an estimate, "
            "at the prices that each request really paid."
        )
    else:
        method = f"All of this is an estimate, of {money(total)} in all."
    more = f"These are the first {_RANKED_ROWS} of {len(ranked):,}." * (len(ranked) > _RANKED_ROWS)
    text.caption(f"{_COLUMNS_NOTE} {method} {_NOTES.get(view, '')} {more}")


def _this_request(replay: Replay, request: Request) -> None:
    filling = waste.filling(replay, request)
    views = {"By role": filling.by_role, "By tool": filling.by_tool, "Largest messages": filling.by_message}
    view = st.segmented_control(
        "Group this request", list(views), default="By role", required=True, label_visibility="collapsed"
    )
    if rows := views[view][:_ROWS]:
        whole = sum(tokens for _, tokens in filling.by_role)
        shares = [(name, tokens, percent(tokens / whole)) for name, tokens in rows]
        text.table(view, ("In this request", "Tokens", "Share"), shares)
    else:
        text.caption("This request has none.")


def _waste() -> None:
    replay, bill = state.replay(), log.paid().bill
    found = state.memo("waste", (replay, bill), lambda: waste.waste(replay, bill))
    how = "as recorded" if replay.setup.as_recorded else "under this policy"
    text.heading("Wasted", f"over the whole chat, {how}")
    rows = [(*each[:3], "no price" if each.dollars is None else money(each.dollars)) for each in found]
    text.table("Waste", ("Kind", "Found", "Tokens", "Cost"), rows)
    text.caption(
        "An estimate: each token is priced at its request's average price of input, caching counted."
    )
