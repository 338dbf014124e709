"""The Cost page: what does this chat cost, and why does the bill bend upward?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ctxviz.providers.models import Model
from ctxviz.ui import state
from ctxviz.ui.cost import growth, spent, this_chat, views, what_if
from ctxviz.ui.cost.less_costs_more import less_costs_more
from ctxviz.ui.cost.views import Finding


def show() -> None:
    if not (model := views.priced_model()):
        return
    top = st.container(key="finding")
    views.truth_switch("cost")
    tabs: dict[str, Callable[[], Finding]] = {
        "Running total": partial(this_chat.running_total, model),
        "Each request": partial(this_chat.each_request, model),
        "What if": partial(what_if.what_if, model),
        "When less costs more": less_costs_more,
    }
    views.tabs("cost_tab", _first_view(model) | tabs, top)


def _first_view(model: Model) -> dict[str, Callable[[], Finding]]:
    """A log opens on its bill and an example on its lesson. Any other chat opens on its running total."""
    scenario = state.scenario()
    if scenario.as_recorded and views.billed_calls(model).rows:
        return {"Where it went": partial(spent.where_it_went, model)}
    if scenario.example and not scenario.chat.log:
        return {"Why it grows": partial(growth.growth, model)}
    return {}
