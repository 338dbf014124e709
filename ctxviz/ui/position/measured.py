"""The position test: a result that was really measured, and with a real model, one's own."""

import json
from functools import cache
from importlib.resources import files

import streamlit as st

from ctxviz import position
from ctxviz.chat import excerpt
from ctxviz.errors import InputError
from ctxviz.live import Caller
from ctxviz.position.plan import (
    DEPTHS,
    LONGEST,
    MOST_TRIALS,
    SHORTEST,
    TRIALS,
    default_reply_tokens,
    lengths_up_to,
)
from ctxviz.ui import live, state, text
from ctxviz.ui.position.charts import measured_curve, measured_map
from ctxviz.ui.state import Slot

_FULL_SCORE = "No dip at these lengths. Copying one code is far easier than the study's task."
_FEW_TRIALS = "With few trials, a small difference may be chance."
_OWN_RESULTS: Slot[position.Results | None] = Slot("position_results")


def show() -> None:
    text.heading(
        "Test a real model",
        "A fresh six-digit code is planted among dull notes, and the model is asked for it.",
    )
    caller, plan = live.caller(), None
    # Behind a fold, as looking up the model's price and window takes seconds.
    if (
        caller
        and (fold := st.expander("Run it on this server's model", key="fold_test", on_change="rerun")).open
    ):
        with fold:
            plan = _controls(caller)
    progress = st.empty()
    if caller and plan:
        results = position.begin(caller, plan)
        _OWN_RESULTS.set(results)
        with progress.container():
            _run(caller, plan, results)
        st.rerun()
    if own := _OWN_RESULTS.get():
        draw(own, "Your own test.")
        st.download_button(
            "Download the results, which a reload would lose",
            lambda: json.dumps(own.to_json(), indent=1),
            f"position-test-{own.date}.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
    else:
        results, method = shipped()
        how = "" if caller else " To test another model, set CTXVIZ_BASE_URL and CTXVIZ_MODEL."
        draw(results, f"Measured on {results.date}, {method}{how}")


@cache
def shipped() -> tuple[position.Results, str]:
    saved = json.loads((files("ctxviz") / "data" / "needle.json").read_text("utf-8"))
    return position.Results.from_json(saved), f"{saved['server']}, with the command “{saved['command']}”."


def draw(results: position.Results, source: str) -> None:
    text.say(results.finding)
    for caveat in results.caveats:
        text.notice(caveat, "warning")
    if results.tally().trials:
        left, right = st.columns(2, gap="medium")
        with left:
            text.chart(measured_curve(results), results.finding, key="position_curve", height=250)
        with right:
            text.chart(measured_map(results), results.finding, key="position_map", height=250)
        reading = _FULL_SCORE if results.tally().share == 1 else _FEW_TRIALS
        text.caption(f"{reading} {source}")
    fold = st.expander("Every call and its reply", type="compact", key="fold_trials", on_change="rerun")
    if fold.open:
        with fold:
            header = ["Tokens", "Depth", "Planted", "Result", "Reply"]
            text.table("Every call", header, map(_row, results.calls))


def _row(trial: position.Trial) -> list[str | int]:
    result = "call failed" if trial.error else "✓ found" if trial.found else "✕ missed"
    return [trial.tokens, f"{trial.depth:.0%}", trial.value, result, trial.error or excerpt(trial.reply, 120)]


def _controls(caller: Caller) -> position.Plan | None:
    """Draw the test's settings. Returns their plan if the visitor has just started the test."""
    known = state.memo("position_terms", caller.host, lambda: position.terms(caller))
    with st.container(horizontal=True):
        longest = st.number_input(
            "Longest prompt, in tokens", SHORTEST, LONGEST, max(known.default_lengths), 100, width=200
        )
        trials = st.number_input("Trials at each point", 1, MOST_TRIALS, TRIALS, width=160)
        cap = caller.host.output_tokens
        reply = st.number_input("Reply limit", 1, cap, default_reply_tokens(caller.host), width=160)
    plan = position.Plan(lengths_up_to(longest), trials, reply)
    sizes = ", ".join(f"{length:,}" for length in plan.lengths)
    text.say(f"{caller.host.model}, at {len(DEPTHS)} depths in {sizes} tokens: {plan.cost(known)}")
    text.caption(" ".join([*known.unknowns, live.caps(caller)]))
    try:
        plan.check(known, caller)
    except InputError as error:
        text.notice(str(error), "warning")
        return None
    return plan if st.button("Run the test", type="primary") else None


def _run(caller: Caller, plan: position.Plan, results: position.Results) -> None:
    # Any click starts a new run of the page, which ends this one at its next drawing.
    st.button("Stop and keep the results", key="position_stop")
    bar = st.progress(0.0, f"0 of {results.planned} calls")
    for _ in position.run(caller, plan, results):
        done = len(results.calls)
        bar.progress(done / results.planned, f"{done} of {results.planned} calls; found in {results.tally()}")
