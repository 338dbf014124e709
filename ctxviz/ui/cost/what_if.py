"""The monthly bill for a chat that is only a few sizes."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ctxviz.chat import excerpt, plural
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import duration, percent
from ctxviz.cost.replayed import bill_for
from ctxviz.cost.what_if import DAYS_A_MONTH, PLAN_LIMITS, PLAN_PRESETS, Plan, accepted, turn_passing
from ctxviz.engine import Replay
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import totals_chart
from ctxviz.ui.cost.views import Finding

_TEACHING_WINDOW = 32_000
_BOXES = {  # by the field of the plan: a label, and a step
    "fixed_tokens": ("Fixed tokens", 100),
    "turns": ("Turns a chat", 5),
    "question_tokens": ("Tokens a question", 10),
    "reply_tokens": ("Tokens a reply", 10),
    "chats_a_day": ("Chats a day", 100),
    "budget_dollars": ("Budget, $ a month", 100),
    "window": ("Window", 1000),
}
_MODELS_HEADER = (
    "Model",
    "Cache hits",
    "A chat",
    "A month",
    "A month without caching",
    "Window full at turn",
)


def what_if(model: Model) -> Finding:
    plan, pause = state.scenario().plan, state.scenario().pause_seconds
    window = plan.window or _window_of(model) or _TEACHING_WINDOW
    boxes, chart = st.columns([2, 3])
    with boxes, st.container(key="what_if_boxes"):
        _ask(plan, window)
    try:
        sizes = plan.sizes
    except InputError as error:
        return Finding("These sizes cannot be priced.", str(error))
    replay = state.memo(
        "what_if_replay", (sizes, plan.preset, window), lambda: sizes.replay(plan.preset, window)
    )
    bill = state.memo("what_if_bill", (replay, model, pause), lambda: _bill(replay, model, pause))
    if not bill.lines:
        return Finding(
            "Every request is rejected, so there is no bill.",
            f"The fixed tokens and one question make {replay.requests[0].input_tokens:,} tokens, and the "
            f"window holds {window:,}. No policy can trim those: raise the window, or send less.",
        )
    full, spent = sizes.first_turn_over(window), turn_passing(bill, plan.budget_dollars / plan.chats_a_month)
    finding = _finding(plan, bill, full, spent)
    marks = ((full, "window full"), (spent, "budget spent"))
    milestones = [
        (turn, f"{words}: turn {turn:,}") for turn, words in marks if turn and turn <= len(bill.lines)
    ]
    with chart:
        figure = totals_chart(
            {PRESETS[plan.preset].label: bill}, "Dollars", milestones=milestones, counted="Turn"
        )
        text.chart(figure, finding.sentence, key="what_if_chart", height=370)
    rows = state.memo(
        "what_if_models",
        (replay, model, pause, plan, _window_of(model)),
        lambda: _on_each_model(plan, replay, model, pause),
    )
    text.heading("The same chat on other models", "cheapest first, with the same token counts")
    ours = {at for at, row in enumerate(rows) if row[0] == _name(model)}
    text.table("The same chat on other models", _MODELS_HEADER, rows, marked=ours)
    text.caption(
        f"{model.price_source} Cache hits are a best case, with {duration(pause)} between turns and each "
        f"chat starting cold. A month is {DAYS_A_MONTH} days."
    )
    views.lines_download(bill, "what-if.csv")
    return finding


def _bill(replay: Replay, model: Model, pause: float) -> Bill:
    return accepted(bill_for(replay, model, pause_seconds=pause), replay)


def _ask(plan: Plan, window: int) -> None:
    cells = iter([column for _ in range(4) for column in st.columns(2, gap="xsmall")])
    shown = replace(plan, window=window)
    for name, (label, step) in _BOXES.items():
        bound = state.bind(f"what_if_{name}", getattr(shown, name), partial(_set, name))
        next(cells).number_input(label, *PLAN_LIMITS[name], step=step, **bound)
    next(cells).selectbox(
        "Its policy",
        PLAN_PRESETS,
        format_func=lambda name: PRESETS[name].label,
        filter_mode=None,
        **state.bind("what_if_policy", plan.preset, partial(_set, "preset")),
    )
    views.pause_box("cost")


def _set(name: str, value: Any) -> None:
    state.change(plan=replace(state.scenario().plan, **{name: value}))


def _window_of(model: Model) -> int | None:
    """The model's window. For a real model with none listed, it is the one set in the sidebar."""
    scenario = state.scenario()
    is_asked = model.name == scenario.model and model.name not in (ESTIMATE, *TOKENIZERS)
    return model.input_limit or model.window or (scenario.window if is_asked else None)


def _name(model: Model) -> str:
    return excerpt(model.name) + " (input only)" * (model.prices.output_mtok is None)


def _finding(plan: Plan, bill: Bill, full: int, spent: int | None) -> Finding:
    month, uncached = (
        money(each * plan.chats_a_month) for each in (bill.dollars, bill.dollars_without_cache)
    )
    price = f"{month} a month" + f", or {uncached} without caching" * bool(bill.saved_dollars)
    chats = plural(plan.chats_a_day, "chat")
    budget = f"The budget of ${plan.budget_dollars:,} "
    budget += f"is spent if chats reach turn {spent:,}." if spent else "holds."
    if (answered := len(bill.lines)) < plan.turns:
        return Finding(
            f"From turn {answered + 1:,} of {plan.turns:,}, every request is rejected: the window is full.",
            f"Up to there, {chats} a day cost {price}. {budget} A policy that trims would go on.",
        )
    return Finding(
        f"At {chats} a day of {plural(plan.turns, 'turn')}, the bill is {price}.",
        f"One chat costs {money(bill.dollars)}. Kept whole, it outgrows the window at turn {full:,}. "
        + budget,
    )


def _on_each_model(plan: Plan, replay: Replay, own: Model, pause: float) -> list[list[Cell]]:
    listed = set(catalog.names())
    models = [
        own,
        *(catalog.lookup(name) for name in catalog.popular() if name in listed and name != own.name),
    ]
    bills = [(model, _bill(replay, model, pause)) for model in models]
    return [
        [
            _name(model),
            percent(bill.hit_rate),
            money(bill.dollars),
            money(bill.dollars * plan.chats_a_month),
            money(bill.dollars_without_cache * plan.chats_a_month),
            plan.sizes.first_turn_over(window) if (window := _window_of(model)) else None,
        ]
        for model, bill in sorted(bills, key=lambda pair: pair[1].dollars)
    ]
