"""The Cache page: how much of each request is a hit, where did the cache break, and what did that cost?"""

from functools import partial

import streamlit as st

from ctxviz.ui import model_picker, opening
from ctxviz.ui.cache import source, switches
from ctxviz.ui.cache.providers import provider_rules
from ctxviz.ui.cache.two_requests import OPEN_TAB, TAB, two_requests
from ctxviz.ui.cache.whole_chat import whole_chat
from ctxviz.ui.cost import views

_SENT, _REPLAYED = "As sent", "Replayed"


def show() -> None:
    if not (model := model_picker.priced_model()):
        return
    top, log = st.container(key="finding"), opening.request_log()
    sent = views.sent(log, model) if log else None
    with st.container(horizontal=True, vertical_alignment="bottom", key="cache_switches"):
        if (
            sent
            and st.segmented_control("Show the log", (_SENT, _REPLAYED), default=_SENT, required=True)
            == _SENT
        ):
            requests = source.logged(sent)
        else:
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
