"""What a cure saves: one that the desk's policy already has, or one that is tried on a log."""

from dataclasses import replace

import streamlit as st

from ctxviz.cache.causes import Cause
from ctxviz.cache.cures import REMEDIES
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.recorded import Cured, cured
from ctxviz.policy import Policy
from ctxviz.providers.models import Model
from ctxviz.ui import state, text
from ctxviz.ui.cost import views

_IN_CHUNKS = "Trimming in chunks"


def in_force(bill: Bill, model: Model) -> dict[Cause, str]:
    """By the cause that it cures, what each cure of the desk's policy saves against doing without it."""
    setup = state.scenario().setup
    if setup.as_recorded:
        return {}
    policy = setup.policy
    without: dict[Cause, tuple[str, Policy]] = {}
    if policy.timestamp == "end":
        without["timestamp"] = "Sending the timestamp last", replace(policy, timestamp="top")
    if policy.retrieve_share and not policy.retrieved_first:
        without["retrieved"] = "Sending retrieved text last", replace(policy, retrieved_first=True)
    if policy.trim and policy.low_mark < 1:
        cause: Cause = "summary" if policy.summary_share else "cut"
        without[cause] = _IN_CHUNKS, replace(policy, low_mark=1.0, whole_turns=False)
    said = {}
    for cause, (action, uncured) in without.items():
        before, _ = views.bill_under(f"uncured_{cause}", replace(setup, policy=uncured), model)
        if saved := round(before.dollars - bill.dollars, 12):
            verb = f"saves {money(saved)} of" if saved > 0 else f"adds {money(-saved)} to"
            said[cause] = f"{action} {verb} {money(before.dollars)}."
        elif any(miss.cause == cause for miss in bill.misses):
            said[cause] = f"{action} saves nothing here."
    return said


def try_on_log(bill: Bill, model: Model) -> tuple[Cause, Cured] | None:
    """Offer a cure for each of the log's misses that has one, and work out the one that is chosen."""
    if not state.scenario().as_recorded:
        return None
    replay = state.replay()
    has_bodies = bool(replay.chat.log and replay.chat.log.requests)
    actions: dict[str, Cause] = {
        _IN_CHUNKS if cause == "cut" else REMEDIES[cause].action: cause
        for cause, *_ in findings.breaks(bill)
        if cause == "cut" or (cause in REMEDIES and (has_bodies or cause == "expired"))
    }
    if not actions:
        return None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html('<p class="cv-say">Try a cure on this log:</p>', width="content")
        chosen = st.pills("Try a cure", list(actions), key="cure_tried", label_visibility="collapsed")
    if not (cause := actions.get(chosen or "")):
        return None
    if cause == "cut":
        return cause, _in_chunks(model)
    if not (tried := state.memo("cure", (replay, model, cause), lambda: cured(replay, model, cause))):
        text.notice("That would change nothing here: this model sells none, or the log already has it.")
        return None
    return cause, tried


def _in_chunks(model: Model) -> Cured:
    """Both ways of trimming, in a window of the log's largest request, as its app's own is not known."""
    peak = max(request.input_tokens for request in state.replay().requests)
    setup = replace(state.scenario().what_if, window=peak, reserve=0)
    before, after = (
        views.bill_under(f"tried_{name}", replace(setup, policy=Policy.preset(name)), model)[0]
        for name in ("trim", "chunked-trim")
    )
    return Cured(f"{_IN_CHUNKS}, within the log's peak of {peak:,} tokens,", before, after)
