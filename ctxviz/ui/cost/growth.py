"""Why the bill bends upward: a long chat at a real price, and the two things that bend it back."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from ctxviz.chat import Chat, excerpt, plural
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import duration, percent
from ctxviz.cost.replayed import bill_for
from ctxviz.cost.what_if import DAYS_A_MONTH, carried_on
from ctxviz.engine import Replay, Setup
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model, Prices
from ctxviz.scenario import examples
from ctxviz.ui import state, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import bend_chart, resent_chart
from ctxviz.ui.cost.views import Finding

REAL_MODEL = "claude-sonnet-4-6"  # prices the chat while the desk has only a teaching price
REQUESTS = 100
_CHART_HEIGHT = 370  # style.css shortens it on a phone


class _Bills(NamedTuple):
    uncached: Bill
    cached: Bill
    overflows: int


def growth(model: Model) -> Finding:
    scenario = state.scenario()
    if model.name in (ESTIMATE, *TOKENIZERS) and scenario.prices == Prices():
        model = catalog.lookup(REAL_MODEL)
    chat = state.memo("long_chat", scenario.chat, lambda: carried_on(scenario.chat, REQUESTS))
    whose = "The desk's chat"
    if chat is None:
        scenario, whose = (
            examples.example(examples.DEFAULT),
            "The desk has no reply yet, so the bakery's chat",
        )
        chat = carried_on(scenario.chat, REQUESTS) or Chat()
    trimmed = scenario.what_if if scenario.policy.trim else replace(scenario.what_if, policy=Policy())
    name = trimmed.policy.preset_name
    policy = PRESETS[name].label if name else "Your own policy"

    with st.container(horizontal=True, key="bend_switches"):
        caches = st.toggle("Cache what is resent", key="bend_cache", persist_state="session")
        trims = st.toggle(
            f"{policy}, in {trimmed.window:,} tokens", key="bend_policy", persist_state="session"
        )
    whole = _bills("whole", chat, Setup(Policy(trim=False), MAX_WINDOW, model=trimmed.model), model)
    chosen = _bills("trimmed", chat, trimmed, model) if trims else whole
    bill, plain = chosen.cached if caches else chosen.uncached, whole.uncached
    chats = state.scenario().plan.chats_a_day
    unit = "turn" if sum(message.role == "user" for message in chat.messages) == REQUESTS else "request"

    def monthly(each: Bill) -> str:
        return money(each.dollars * chats * DAYS_A_MONTH)

    scale = f"{plural(chats, 'such chat')} a day on {excerpt(model.name)}"
    last = bill.lines[-1]
    if not (caches or trims):
        finding = Finding(
            f"Each {unit} resends the whole chat, {_bend(plain, unit)}",
            f"{unit.capitalize()} {REQUESTS} sends {last.input_tokens:,} tokens, and only "
            f"{last.input_tokens - last.resent_tokens:,} are new. "
            f"At {scale}, that is {monthly(plain)} a month.",
        )
    else:
        cure = " with ".join([f"“{policy}”"] * trims + ["caching"] * caches)
        verb = "bends the bill back" if bill.dollars < plain.dollars else "takes the bill"
        finding = Finding(
            f"{cure[0].upper()}{cure[1:]} {verb} from {monthly(plain)} to {monthly(bill)} a month.",
            f"{_how(bill, whole, unit, caches=caches, trims=trims, alone=monthly(whole.cached))} "
            f"That is for {scale}.",
        )
    figures = {
        "resent": (f"Tokens sent on each {unit}", resent_chart(bill, plain, unit)),
        "bend": (
            "A month's bill, by the length of a chat",
            bend_chart(bill, plain, chats * DAYS_A_MONTH, unit),
        ),
    }
    with st.container(key="bend_charts"):
        for column, (key, (title, figure)) in zip(st.columns(2), figures.items(), strict=True):
            with column:
                text.heading(title)
                text.chart(figure, f"{title}. {finding.sentence}", key=f"{key}_chart", height=_CHART_HEIGHT)
    text.caption(
        f"{whose}, with its turns repeated up to {REQUESTS} requests, each built and priced. One chat costs "
        f"{money(bill.dollars)}. Kept whole, it is priced as if it fitted. "
        + f"Under the policy, {plural(chosen.overflows, 'request')} would overflow. " * bool(chosen.overflows)
        + f"Turns are {duration(state.scenario().pause_seconds)} apart, and a month is {DAYS_A_MONTH} days. "
        + views.small_print(bill, model)
    )
    views.lines_download(bill, "long-chat.csv")
    return finding


def _bills(name: str, chat: Chat, setup: Setup, model: Model) -> _Bills:
    pause = state.scenario().pause_seconds

    def compute() -> _Bills:
        replay = Replay.of(chat, setup)
        uncached, cached = (bill_for(replay, model, pause_seconds=pause, caching=on) for on in (False, True))
        return _Bills(uncached, cached, sum(not request.fits for request in replay.requests))

    return state.memo(f"growth_{name}", (chat, setup, model, pause), compute)


def _bend(bill: Bill, unit: str) -> str:
    half = bill.lines[: len(bill.lines) // 2]
    if dollars := sum(line.dollars for line in half):
        return f"so twice the {unit}s cost {bill.dollars / dollars:.1f} times as much."
    tokens = sum(line.input_tokens for line in half)
    return f"so twice the {unit}s send {bill.input_tokens / tokens:.1f} times as much."


def _how(bill: Bill, whole: _Bills, unit: str, *, caches: bool, trims: bool, alone: str) -> str:
    if caches and not bill.cached_tokens:
        return "Nothing is a cache hit here: the Cache page says why."
    if not trims:
        return f"As much is resent, but at best {percent(bill.hit_rate)} of it all is a cheap cache hit."
    if not caches:
        most = max(line.input_tokens for line in bill.lines)
        return f"No {unit} sends over {most:,} tokens. The price is what the model forgets."
    if bill.dollars > whole.cached.dollars:
        return f"Caching alone is cheaper, at {alone}: whenever the cut moves, the cache misses."
    return f"Less is resent, and at best {percent(bill.hit_rate)} of it all is a cheap cache hit."
