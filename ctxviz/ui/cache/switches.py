"""The switches that break the cache and mend it. They change the desk's policy, so every page follows."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ctxviz.policy import PRESETS
from ctxviz.ui import state
from ctxviz.ui.cost import views

_Choices = dict[str, dict[str, Any]]

_TIMESTAMP: _Choices = {
    "None": {"timestamp": "none"},
    "At the top": {"timestamp": "top"},
    "At the end": {"timestamp": "end"},
}
_TRIMMING: _Choices = {
    "Never": {"trim": False, "whole_turns": False, "low_mark": 1.0},
    "Every turn": {"trim": True, "whole_turns": False, "low_mark": 1.0},
    "In chunks": {"trim": True, "whole_turns": True, "low_mark": PRESETS["chunked-trim"].policy.low_mark},
}


def switches() -> None:
    policy = state.scenario().policy
    stamp = next(name for name, fields in _TIMESTAMP.items() if fields["timestamp"] == policy.timestamp)
    _switch("Timestamp", _TIMESTAMP, stamp)

    trimming = "In chunks" if policy.low_mark < 1 else "Every turn"
    _switch("Trimming", _TRIMMING, trimming if policy.trim else "Never")

    share = policy.retrieve_share or PRESETS["retrieve"].policy.retrieve_share
    retrieval: _Choices = {
        "None": {"retrieve_share": 0.0, "retrieved_first": False},
        "First": {"retrieve_share": share, "retrieved_first": True},
        "Last": {"retrieve_share": share, "retrieved_first": False},
    }
    place = "First" if policy.retrieved_first else "Last"
    _switch("Retrieved text", retrieval, place if policy.retrieve_share else "None")

    is_timed = all(m.time is not None for m in state.scenario().chat.messages if m.role == "user")
    views.pause_box("cache", is_timed=is_timed and bool(state.replay().requests))


def _switch(label: str, choices: _Choices, current: str) -> None:
    def apply(choice: str) -> None:
        state.change(policy=replace(state.scenario().policy, **choices[choice]))

    st.segmented_control(label, list(choices), required=True, **state.bind(f"cache_{label}", current, apply))
