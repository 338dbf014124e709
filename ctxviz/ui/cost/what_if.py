"""The monthly bill for a chat that is only a few sizes."""

from typing import NamedTuple

import streamlit as st

from ctxviz.chat import excerpt, plural
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import duration, percent
from ctxviz.cost.replayed import bill_for
from ctxviz.cost.what_if import DAYS_A_MONTH, LEAST_TOKENS, MOST_TOKENS, MOST_TURNS, Sizes, turn_passing
from ctxviz.engine import Replay
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import totals_chart
from ctxviz.ui.cost.views import Finding

_POLICIES = ("keep-all", "strict-trim", "chunked-trim", "last-turns", "no-memory")
_TEACHING_WINDOW = 8000
_MODELS_HEADER = (
    "Model",
    "Cache hits",
    "A chat",
    "A month",
    "A month without caching",
    "Window full at turn",
)


class _Plan(NamedTuple):
    sizes: Sizes
    preset: str
    window: int
    chats_a_month: int
    budget: int  # dollars a month


def what_if(model: Model) -> Finding:
    boxes, chart = st.columns([2, 3])
    try:
        with boxes, st.container(key="what_if_boxes"):
            plan = _ask(model)
    except InputError as error:
        return Finding("These sizes cannot be priced.", str(error))
    sizes, pause = plan.sizes, state.scenario().pause_seconds
    replay = state.memo("what_if_replay", plan[:3], lambda: sizes.replay(plan.preset, plan.window))
    bill = state.memo(
        "what_if_bill", (replay, model, pause), lambda: bill_for(replay, model, pause_seconds=pause)
    )
    full, spent = sizes.first_turn_over(plan.window), turn_passing(bill, plan.budget / plan.chats_a_month)
    finding = _finding(plan, bill, full, spent)
    marks = ((full, "window full"), (spent, "budget spent"))
    milestones = [(turn, f"{words}: turn {turn:,}") for turn, words in marks if turn and turn <= sizes.turns]
    with chart:
        figure = totals_chart(
            {PRESETS[plan.preset].label: bill}, "Dollars", milestones=milestones, counted="Turn"
        )
        text.chart(figure, finding.sentence, key="what_if_chart", height=310)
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
        f"chat starting cold. A month is {DAYS_A_MONTH} days. An overflow is priced as if accepted."
    )
    views.lines_download(bill, "what-if.csv")
    return finding


def _ask(model: Model) -> _Plan:
    cells = iter([column for _ in range(4) for column in st.columns(2, gap="xsmall")])

    def number(label: str, low: int, high: int, default: int, step: int, tag: str = "") -> int:
        key = f"what_if_{label}{tag}"
        return next(cells).number_input(label, low, high, default, step, key=key, persist_state="session")

    fixed = number("Fixed tokens", 0, MOST_TOKENS, 1500, 100)
    turns = number("Turns a chat", 1, MOST_TURNS, 40, 5)
    question = number("Tokens a question", LEAST_TOKENS, MOST_TOKENS, 50, 10)
    reply = number("Tokens a reply", LEAST_TOKENS, MOST_TOKENS, 250, 10)
    chats = number("Chats a day", 1, 100_000_000, 1000, 100)
    budget = number("Budget, $ a month", 1, 1_000_000_000, 1000, 100)
    usual = _window_of(model) or _TEACHING_WINDOW
    window = number("Window", 1, MAX_WINDOW, usual, 1000, str(usual))
    preset = next(cells).selectbox(
        "Its policy",
        _POLICIES,
        format_func=lambda name: PRESETS[name].label,
        filter_mode=None,
        key="what_if_policy",
        persist_state="session",
    )
    sizes = Sizes(fixed_tokens=fixed, question_tokens=question, reply_tokens=reply, turns=turns)
    return _Plan(sizes, preset, window, chats * DAYS_A_MONTH, budget)


def _window_of(model: Model) -> int | None:
    """The model's window. For a real model with none listed, it is the one set in the sidebar."""
    scenario = state.scenario()
    is_asked = model.name == scenario.model and model.name not in (ESTIMATE, *TOKENIZERS)
    return model.input_limit or model.window or (scenario.window if is_asked else None)


def _name(model: Model) -> str:
    return excerpt(model.name) + " (input only)" * (model.prices.output_mtok is None)


def _finding(plan: _Plan, bill: Bill, full: int, spent: int | None) -> Finding:
    month, uncached = (
        money(each * plan.chats_a_month) for each in (bill.dollars, bill.dollars_without_cache)
    )
    chats = plural(plan.chats_a_month // DAYS_A_MONTH, "chat")
    sentence = f"At {chats} a day of {plural(plan.sizes.turns, 'turn')}, the bill is {month} a month"
    budget = f"is spent if chats reach turn {spent:,}" if spent else "holds"
    return Finding(
        f"{sentence}, or {uncached} without caching." if bill.saved_dollars else f"{sentence}.",
        f"One chat costs {money(bill.dollars)}. Kept whole, it outgrows the window at turn {full:,}. "
        f"The budget of ${plan.budget:,} {budget}.",
    )


def _on_each_model(plan: _Plan, replay: Replay, own: Model, pause: float) -> list[list[Cell]]:
    listed = set(catalog.names())
    models = [
        own,
        *(catalog.lookup(name) for name in catalog.popular() if name in listed and name != own.name),
    ]
    bills = [(model, bill_for(replay, model, pause_seconds=pause)) for model in models]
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
