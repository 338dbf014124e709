"""The Compare page: which policy to choose for the chat on the desk."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ctxviz import standin
from ctxviz.chat import excerpt, plural
from ctxviz.compare import ASSUMPTION, Advice, Comparison, Outcome, advise, table
from ctxviz.ui import state, text, watch
from ctxviz.ui.compare import chart_tabs, comparing, use
from ctxviz.ui.compare.trays import side_by_side

_EVERY_POLICY = "Every policy, with answers and charts"
_LONGEST_QUESTION_SHOWN = 300


def show() -> None:
    if all(message.role in ("system", "developer") for message in state.scenario().chat.messages):
        text.headline(
            "There is no chat to compare policies on yet.",
            "Type a few turns on the Desk, choose an example, or open a file of your own.",
        )
        return
    with st.container(gap="xsmall"):
        first = comparing.first_view()
        advice = advise(first)
        text.headline(advice.sentence, advice.reason)
        if first.terms.no_price:
            _ask_for_price(first.terms.no_price)
        _recommendation(first, advice)
        folds: list[tuple[str, str, Callable[[], None]]] = [
            ("What else would cut this bill", "compare_savings", partial(_savings, first)),
            ("Watched details", "compare_details", partial(_details, first)),
            (_EVERY_POLICY, "compare_every", partial(_every_policy, advice)),
            (use.FOLD, use.IS_OPEN.key, partial(use.show, advice)),
        ]
        asks = not first.terms.details
        for title, key, body in folds[not first.savings :]:
            is_open = asks and key == "compare_details"
            if (fold := st.expander(title, is_open, type="compact", key=key, on_change="rerun")).open:
                with fold, st.container(gap="xsmall"):
                    body()
        _small_print(first)


def _recommendation(first: Comparison, advice: Advice) -> None:
    best, now = advice.best.name if advice.best else "", state.scenario()
    on_desk = table.RECORDED if now.as_recorded and first.recorded else comparing.on_desk()
    names = dict.fromkeys(filter(None, (best, on_desk, table.RECORDED, "keep-all")))
    side_by_side(first, best=best, on_desk=on_desk, only=list(names))
    with st.container(horizontal=True, vertical_alignment="center"):
        if advice.best:
            use.button(advice.best, "use_best")
        text.caption(_basis(first))
    for caution in advice.cautions:
        text.notice(caution, "warning")
    if comparing.meaning_waits():
        st.button(
            "Try a search by meaning too",
            type="tertiary",
            help="Every message must be embedded first, so this waits to be asked for.",
            on_click=comparing.include_meaning,
        )


def _savings(first: Comparison) -> None:
    text.table("What you can change", table.SAVING_HEADER, table.saving_rows(first))
    text.caption(table.SAVINGS_NOTE)


def _every_policy(advice: Advice) -> None:
    bodies = {
        "Side by side": _overview,
        "Answers": _answers,
        "Survival": chart_tabs.survival,
        "Other windows": chart_tabs.trade_offs,
        "Table": _table,
    }
    tabs = st.tabs(list(bodies), key=use.OPEN_TAB.key, on_change="rerun")
    for tab, body in zip(tabs, bodies.values(), strict=True):
        if tab.open:
            with tab, st.container(gap="xsmall"):
                body(comparing.everything(), advice)


def _overview(comparison: Comparison, advice: Advice) -> None:
    side_by_side(comparison, best=advice.best.name if advice.best else "", on_desk=comparing.on_desk())


def _basis(comparison: Comparison) -> str:
    terms = comparison.terms
    details = ", ".join(f"“{excerpt(detail, 40)}”" for detail in terms.details)
    if terms.suggested:
        basis = (
            f"Nothing is watched, so these are suggested: {details}." if details else "Nothing is watched."
        )
    else:
        basis = f"Watching {details}."
    if not (state.scenario().example or state.scenario().as_recorded):
        basis += f" This is for a window of {terms.setup.window:,}: set your app's own in the sidebar."
    if pins := len(terms.setup.policy.pins):
        basis += f" Every policy sends your {plural(pins, 'pin')}."
    return basis


def _small_print(comparison: Comparison) -> None:
    terms = comparison.terms
    counts = "Estimated tokens" if comparison.estimated else "Tokens"
    prices = f" {table.basis_of_hits(comparison)}" * bool(terms.model)
    prices += f" {terms.model.price_source}" if terms.model and not comparison.is_anchored else ""
    text.caption(f"{ASSUMPTION} {counts} and cost are for all {comparison.requests:,} requests.{prices}")


def _answers(comparison: Comparison, advice: Advice) -> None:
    question = comparing.asked() or excerpt(
        comparing.last_question(state.scenario().chat), _LONGEST_QUESTION_SHOWN
    )
    st.text_input(
        "The question. Type another, and it is asked as one more turn",
        **state.bind("compare_asked", question, comparing.ask),
    )
    text.caption("The offline stand-in answers. It matches words, and sees only each policy's request.")
    if comparing.asked():
        text.caption("Your question counts as one more turn in these rows, and nowhere else.")
    comparison = comparing.with_question()
    outcomes = comparison.outcomes
    answers = state.memo("answers", comparison, lambda: {name: _answer(outcomes[name]) for name in outcomes})
    side_by_side(
        comparison, best=advice.best.name if advice.best else "", on_desk=comparing.on_desk(), answers=answers
    )


def _answer(outcome: Outcome) -> str:
    if outcome.last.input_tokens > outcome.setup.window:
        return "No answer: the request is larger than the window, so it is rejected."
    return f"“{excerpt(standin.answer(outcome.sent).text, 400)}”"


def _details(comparison: Comparison) -> None:
    if comparison.terms.suggested and comparison.terms.details:
        text.notice("Nothing is watched, so the suggestions below are used. Add one, and only yours count.")
    label = comparison.outcomes[comparing.on_desk()].label
    under = "as recorded" if state.scenario().as_recorded else f"under the policy on the desk: {label}"
    text.caption(f"In the last request, {under}.")
    watch.editor(state.replay().requests[-1])


def _table(comparison: Comparison, advice: Advice) -> None:
    header = list(table.COLUMNS.values())
    marked = [list(comparison.outcomes).index(advice.best.name)] if advice.best else []
    text.table("Every policy on this chat", header, table.shown_rows(comparison), marked=marked)


def _ask_for_price(reason: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(reason, "warning")
        st.number_input(
            "Input price, $ a million tokens",
            min_value=0.0001,
            value=None,
            format="%g",
            width=220,
            **state.bind("compare_price", state.scenario().prices.input_mtok, comparing.set_price),
        )
