"""The position test: a result that was really measured, and with a real model, one's own."""

import json
from dataclasses import replace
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
    LONGEST_AMONG_LOOK_ALIKES,
    MOST_TRIALS,
    SHORTEST,
    TRIALS,
    default_reply_tokens,
    lengths_up_to,
)
from ctxviz.ui import live, state, text
from ctxviz.ui.position.charts import measured_curve, measured_map
from ctxviz.ui.state import Slot

_OWN_RESULTS: Slot[tuple[position.Results, ...]] = Slot("position_results", ())


def newest() -> position.Results:
    """The visitor's last test that measured something, or else the shipped one."""
    return next((each for each in reversed(_OWN_RESULTS.get()) if each.tally().trials), shipped()[0])


def curve(results: position.Results) -> None:
    is_shipped = results is shipped()[0]
    contrast = shipped("needle.json")[0] if is_shipped else None
    text.chart(measured_curve(results, contrast), results.finding, key="position_curve", height=320)
    source = f"Measured on {results.date}" if is_shipped else "Your own test"
    sizes = " to ".join(f"{size:,}" for size in sorted({min(results.lengths), max(results.lengths)}))
    method = (
        f"{source}, on {results.model}: a code {results.setting}, in {sizes} tokens. Bars are 95% intervals."
    )
    text.caption(" ".join([method, *results.caveats]))


def headline(results: position.Results) -> None:
    start, middle, end = (results.tally(depth=depth) for depth in (0.0, 0.5, 1.0))
    lesson = "Fitting is not using" if results.has_dip else "No clear dip in this test"
    text.headline(
        f"{lesson}: a code was found in {start} trials at the start, "
        f"{middle} in the middle and {end} at the end."
    )


def lesson_view() -> None:
    headline(shipped()[0])
    curve(shipped()[0])


def show() -> None:
    text.heading(
        "Test a real model", "A fresh code is planted at five depths, and the model is asked for it."
    )
    caller, plan = live.caller(), None
    # Behind a fold, as looking up the model's price and window takes seconds.
    if (
        caller
        and (fold := st.expander("Run it on this server's model", key="fold_test", on_change="rerun")).open
    ):
        with fold:
            plan = _controls(caller)
    if not caller:
        text.caption("To test another model, set CTXVIZ_BASE_URL and CTXVIZ_MODEL.")
    progress = st.empty()
    if caller and plan:
        with progress.container():
            _run(caller, plan)
        st.rerun()
    for number, own in reversed(list(enumerate(_OWN_RESULTS.get(), 1))):
        _describe(own, f"Your test {number}", f"own_{number}")
        st.download_button(
            "Download the results, which a reload would lose",
            json.dumps(own.to_json(), indent=1),
            f"position-test-{own.date}-{number}.json",
            "application/json",
            key=f"position_download_{number}",
            on_click="ignore",
            icon=":material/download:",
        )
    fold = st.expander("How the shipped results were measured", key="fold_shipped", on_change="rerun")
    if fold.open:
        with fold:
            for number, (results, method) in enumerate((shipped(), shipped("needle.json"))):
                _describe(results, f"Measured {method}", f"shipped_{number}")


@cache
def shipped(name: str = "needle_look_alikes.json") -> tuple[position.Results, str]:
    saved = json.loads((files("ctxviz") / "data" / name).read_text("utf-8"))
    return position.Results.from_json(saved), f"{saved['server']}, with the command “{saved['command']}”"


def _describe(results: position.Results, source: str, key: str) -> None:
    if not results.tally().trials:
        text.notice(" ".join([results.finding, *results.caveats]), "warning", title=f"{source}.")
        return
    text.say(f"{results.setting.capitalize()}: {results.finding}")
    text.caption(" ".join([f"{source}.", *results.caveats]))
    fold = st.expander("Every call and its reply", type="compact", key=f"fold_{key}", on_change="rerun")
    if fold.open:
        with fold:
            text.chart(measured_map(results), results.finding, key=f"position_map_{key}", height=250)
            header = ["Tokens", "Depth", "Planted", "Result", "Reply"]
            text.table(f"Every call: {source}", header, map(_row, results.calls))


def _row(trial: position.Trial) -> list[str | int]:
    result = "call failed" if trial.error else "✓ found" if trial.found else "✕ missed"
    return [trial.tokens, f"{trial.depth:.0%}", trial.value, result, trial.error or excerpt(trial.reply, 120)]


def _controls(caller: Caller) -> position.Plan | None:
    """Draw the test's settings. Returns their plan if the visitor has just started the test."""
    known = state.memo("position_terms", caller.host, lambda: position.terms(caller))
    look_alikes = st.toggle("Among look-alikes, which is harder than among dull notes", value=True)
    most = LONGEST_AMONG_LOOK_ALIKES if look_alikes else LONGEST
    with st.container(horizontal=True):
        longest = st.number_input(
            "Longest prompt, in tokens", SHORTEST, most, max(known.default_lengths), 100, width=200
        )
        trials = st.number_input("Trials at each point", 1, MOST_TRIALS, TRIALS, width=160)
        cap = caller.host.output_tokens
        reply = st.number_input("Reply limit", 1, cap, default_reply_tokens(caller.host), width=160)
    plan = position.Plan(lengths_up_to(longest), trials, reply, look_alikes)
    sizes = ", ".join(f"{length:,}" for length in plan.lengths)
    text.say(f"{caller.host.model}, at {len(DEPTHS)} depths in {sizes} tokens: {plan.cost(known)}")
    text.caption(" ".join([*known.unknowns, live.caps(caller)]))
    try:
        plan.check(known, caller)
    except InputError as error:
        text.notice(str(error), "warning")
        return None
    place = st.empty()
    if not place.button("Run the test", type="primary"):
        return None
    with place.container(horizontal=True, gap="xsmall"):
        st.button("Running…", disabled=True)  # another press would pay for the first calls twice
        st.button("Stop and keep the results", key="position_stop")
    return plan


def _run(caller: Caller, plan: position.Plan) -> None:
    # Any click starts a new run of the page, which ends this one at its next drawing. The new run may
    # start while a call is still out, so a trial is kept only after a drawing has shown that it has not.
    results, earlier = position.begin(caller, plan), _OWN_RESULTS.get()
    bar = st.progress(0.0, f"0 of {results.planned} calls")
    for _ in position.run(caller, plan, results):
        done = len(results.calls)
        bar.progress(done / results.planned, f"{done} of {results.planned} calls; found in {results.tally()}")
        _OWN_RESULTS.set((*earlier, replace(results, calls=list(results.calls))))
