"""What stands under a lesson's text: the desk, or a view from one of the other pages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from ctxviz import watch
from ctxviz.chat import plural
from ctxviz.compare import compare, terms_for
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.replayed import bill_for
from ctxviz.errors import InputError
from ctxviz.lessons.desks import Desk
from ctxviz.lessons.lesson import Step, View
from ctxviz.policy import Policy
from ctxviz.providers import catalog
from ctxviz.ui import desk, position, state, text
from ctxviz.ui.cache import source
from ctxviz.ui.cache.two_requests import OPEN_TAB, TAB, two_requests
from ctxviz.ui.cache.whole_chat import whole_chat
from ctxviz.ui.compare.trays import side_by_side
from ctxviz.ui.cost import views as cost_views
from ctxviz.ui.cost.charts import INPUT_BUCKETS, lines_chart, totals_chart
from ctxviz.ui.lessons import search, spotlight
from ctxviz.ui.lessons.progress import Sheet
from ctxviz.ui.position import measured, places
from ctxviz.ui.tokens import copies, languages

_WINDOWS_OF = ("gpt-4o", "claude-haiku-4-5", "gpt-5", "claude-sonnet-4-6", "gemini-2.5-flash")
_COMPARED = ("summary", "retrieve", "record")


def show(step: Step, described: Desk, sheet: Sheet) -> None:
    view = step.view
    others: dict[View, Callable[[], None]] = {
        "windows": _windows,
        "copies": partial(_copies, described),
        "compare": _compare,
        "total": _total,
        "each": _each,
        "cache": _cache,
        "position": partial(_position, sheet),
        "study": position.tendency,
        "test": measured.lesson_view,
        "languages": languages.show,
        "search": search.show,
    }
    if view in others:
        with st.container(key=f"lesson_{view}", gap="xsmall"):
            others[view]()
    else:
        desk.show(partial(spotlight.show, step.spotlight))


def _windows() -> None:
    window = state.scenario().window
    sizes = {name: size for name in _WINDOWS_OF if (size := catalog.lookup(name).window)}
    text.headline(
        f"The largest of these windows holds {max(sizes.values()) / window:,.0f} times as much as this desk.",
        "A long document or an agent's tool results can still fill one.",
    )
    rows = [(name, size, f"{size / window:,.0f}×") for name, size in ({"This desk": window} | sizes).items()]
    text.table("Windows", ("Model", "Window, in tokens", "Times this desk"), rows, marked={0})
    text.caption("From the price list that ships with the app.")


def _copies(described: Desk) -> None:
    copies.COUNT.start_at(described.copies)
    copies.show_bare(described.document)
    st.text(described.document)


def _compare() -> None:
    """Policies side by side, one of which pins the messages that hold the watched details."""
    now, replay = state.scenario(), state.replay()
    inputs = (now.chat, now.setup, now.watched, now.prices, now.pause_seconds)
    terms = terms_for(*inputs)
    said = {watch.check(replay, replay.requests[-1], detail).said_at for detail in terms.details}
    pins = frozenset(at for at in said if at is not None)
    policies = {"trim": Policy(), "pins": replace(Policy(), pins=pins)}
    policies |= {name: Policy.preset(name) for name in _COMPARED}
    comparison = state.memo("lesson_comparison", inputs, lambda: compare(terms, policies=policies))
    outcomes = comparison.outcomes
    whole = [each.label for each in outcomes.values() if each.kept == each.total]
    text.headline(f"Every detail is kept by: {', '.join(whole)}." if whole else "None keeps every detail.")
    lost = {name: [f"“{s.detail}”" for s in each.statuses if not s.kept] for name, each in outcomes.items()}
    side_by_side(
        comparison, answers={name: f"Misses {', '.join(gone)}" for name, gone in lost.items() if gone}
    )


def _uncached_bill() -> Bill:
    now, replay = state.scenario(), state.replay()
    if not replay.requests:
        raise InputError("This chat has no turns, so there is nothing to pay.")
    model = catalog.lookup(now.model, now.prices)
    return state.memo(
        "lesson_bill", (replay, model), lambda: bill_for(replay, model, pause_seconds=0, caching=False)
    )


def _priced(bill: Bill) -> str:
    now = state.scenario()
    price = money(catalog.lookup(now.model, now.prices).prices.input_mtok or 0)
    estimated = " Counts are estimates." * bill.estimated
    return f"The chat costs {money(bill.dollars)}, at {price} a million input tokens, uncached.{estimated}"


def _total() -> None:
    bill = _uncached_bill()
    finding = f"{plural(len(bill.lines), 'request')} send {plural(bill.input_tokens, 'token')} in all"
    if bill.summarizing_tokens:
        finding += f", and the summarizer takes {bill.summarizing_tokens:,} more"
    text.headline(f"{finding}.", _priced(bill))
    text.chart(totals_chart({"This chat": bill}, "Tokens"), finding, key="lesson_total_chart", height=350)


def _each() -> None:
    """In dollars where output has a price of its own to show, and otherwise in tokens."""
    bill = _uncached_bill()
    first, last = bill.lines[0], bill.lines[-1]
    if bill.buckets.output:
        finding = f"The first request costs {money(first.dollars)}, and the last {money(last.dollars)}."
        figure = lines_chart(bill, "Dollars")
    else:
        finding = (
            f"The first request sends {first.input_tokens:,} tokens, and the last {last.input_tokens:,}."
        )
        figure = lines_chart(bill, "Tokens", INPUT_BUCKETS)
    text.headline(finding, _priced(bill))
    text.chart(figure, finding, key="lesson_each_chart", height=350)


def _cache() -> None:
    now = state.scenario()
    requests = source.replayed(catalog.lookup(now.model, now.prices))
    cost_views.tabs(
        OPEN_TAB.key, {"Whole chat": partial(whole_chat, requests), TAB: partial(two_requests, requests)}
    )


def _position(sheet: Sheet) -> None:
    top = st.container()
    placed = places.show(**state.bind("lesson_reminder", sheet.reminded, partial(setattr, sheet, "reminded")))
    with top:
        text.headline(places.finding(placed))
