"""The Cost page: what does this chat cost, and why does the bill bend upward?"""

from functools import partial

from ctxviz.ui import model_picker
from ctxviz.ui.cost import this_chat, views, what_if
from ctxviz.ui.cost.less_costs_more import less_costs_more


def show() -> None:
    if model := model_picker.priced_model():
        views.tabs(
            "cost_tab",
            {
                "Running total": partial(this_chat.running_total, model),
                "Each request": partial(this_chat.each_request, model),
                "What if": partial(what_if.what_if, model),
                "When less costs more": less_costs_more,
            },
        )
