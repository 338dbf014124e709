"""What fills the window, and what is wasted."""

import streamlit as st

from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.cost.replayed import bill_for
from ctxviz.desk import waste
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.ui import state, text

_ROWS = 10


def show() -> None:
    replay, request = state.replay(), state.selected()
    filling = waste.filling(replay, request)
    views = {"By role": filling.by_role, "By tool": filling.by_tool, "Largest messages": filling.by_message}
    with st.container(key="panel", gap="xsmall"):
        view = st.segmented_control(
            "Group this request", list(views), default="By role", required=True, label_visibility="collapsed"
        )
        if rows := views[view][:_ROWS]:
            shares = [(name, tokens, percent(tokens / request.input_tokens)) for name, tokens in rows]
            text.table(view, ("In this request", "Tokens", "Share"), shares)
        else:
            text.caption("This request has none.")
        _waste()


def _waste() -> None:
    scenario, replay = state.scenario(), state.replay()

    def find() -> list[waste.Waste]:
        try:
            model = catalog.lookup(scenario.model, scenario.prices)
        except InputError:
            return waste.waste(replay, None)
        return waste.waste(replay, bill_for(replay, model, pause_seconds=scenario.pause_seconds))

    found = state.memo("waste", (replay, scenario.prices, scenario.pause_seconds), find)
    text.heading("Wasted", "over the whole chat, under this policy")
    rows = [(*each[:3], "no price" if each.dollars is None else money(each.dollars)) for each in found]
    text.table("Waste", ("Kind", "Found", "Tokens", "Cost"), rows)
    text.caption(
        "An estimate: each token is priced at its request's average price of input, caching counted."
    )
