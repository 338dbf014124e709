"""The Cache page: how much of each request is a hit, where did the cache break, and what did that cost?"""

from functools import partial

import streamlit as st

from ctxviz.ui import state
from ctxviz.ui.cache import source, switches
from ctxviz.ui.cache.providers import provider_rules
from ctxviz.ui.cache.two_requests import OPEN_TAB, TAB, two_requests
from ctxviz.ui.cache.whole_chat import whole_chat
from ctxviz.ui.cost import views


def show() -> None:
    if not (model := views.priced_model()):
        return
    top = st.container(key="finding")
    views.truth_switch("cache")
    if not state.scenario().as_recorded:
        with st.container(horizontal=True, vertical_alignment="bottom", key="cache_switches"):
            switches.switches()
    requests = source.replayed(model)
    views.tabs(
        OPEN_TAB.key,
        {
            "Whole chat": partial(whole_chat, requests),
            TAB: partial(two_requests, requests),
            "Providers' rules": partial(provider_rules, requests),
        },
        top,
    )
