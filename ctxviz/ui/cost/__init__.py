"""The Cost page: what does this chat cost, and why does the bill bend upward?"""

from functools import partial

from ctxviz.ui import model_picker, state
from ctxviz.ui.cost import growth, this_chat, views, what_if
from ctxviz.ui.cost.less_costs_more import less_costs_more


def show() -> None:
    if model := model_picker.priced_model():
        # Someone's own chat leads with its own bill.
        lesson = {"Why it grows": partial(growth.growth, model)} if state.scenario().example else {}
        views.tabs(
            "cost_tab",
            lesson
            | {
                "Running total": partial(this_chat.running_total, model),
                "Each request": partial(this_chat.each_request, model),
                "What if": partial(what_if.what_if, model),
                "When less costs more": less_costs_more,
            },
        )
