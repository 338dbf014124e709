"""Choose the model, which decides how tokens are counted and what they cost."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from ctxviz.chat import clean, excerpt
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.providers import catalog, open_models
from ctxviz.providers.catalog import UnknownModel
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model, Prices, Window
from ctxviz.providers.table import accuracy
from ctxviz.scenario import naming, saved
from ctxviz.ui import state, text

_TEACHING = (ESTIMATE, *TOKENIZERS)
_PRICE_LABELS = {
    "input_mtok": "Input",
    "output_mtok": "Output",
    "cache_read_mtok": "Cache read",
    "cache_write_mtok": "Cache write",
}
_WINDOW_SOURCES = {
    "log": "✓ The desk has the window that the log gives, {:,}.",
    "model": "✓ The desk has this model's window, {:,}.",
    "family": "Its window is not listed, so {:,} is assumed, as for others of its family.",
}
_ASKED_ABOUT = 4
_DEAREST = 1_000_000.0


def show() -> None:
    scenario = state.scenario()
    st.selectbox(
        "Model or tokenizer",
        list(dict.fromkeys([*_TEACHING, *open_models.listed(), scenario.model, *catalog.names()])),
        accept_new_options=True,
        help="Type to search, or enter a name of your own.",
        **state.bind("model", scenario.model, _choose),
    )
    listed = _listed(scenario.model)
    if listed is None and not scenario.model.startswith(open_models.PREFIX):
        _near_matches("side")
    if scenario.model not in _TEACHING:
        _window(catalog.window_of(scenario.model))
    _price_boxes("side", listed.prices if listed else Prices(), per_row=2)
    if listed and scenario.prices != Prices():
        st.button("Use its listed prices", width="stretch", on_click=lambda: state.change(prices=Prices()))
    if model := _listed(scenario.model, scenario.prices):
        text.caption(f"{model.price_source} {model.accuracy}")
    else:
        text.caption(accuracy(scenario.model))


def priced_model() -> Model | None:
    """The desk's model with its prices. Where it lacks one, the page asks for it instead."""
    scenario = state.scenario()
    model = _listed(scenario.model, scenario.prices)
    if scenario.chat.log and model is None and scenario.model == scenario.chat.model:
        text.headline(
            f"Which model is “{excerpt(scenario.model)}”?",
            "The log's name for it is not listed, so its prices and its cache rules are not known. "
            "Say which model is behind it, or enter its prices.",
        )
        _ask_which(scenario.model)
        _price_boxes("page", Prices(), per_row=4)
        return None
    if model and (model.prices.output_mtok is not None or _listed(scenario.model)):
        return model
    text.headline(
        f"What does “{excerpt(scenario.model)}” cost?",
        "Enter its output price too, or 0 if output is free." * bool(model),
    )
    with st.container():  # the boxes keep their place, and so the focus, when the matches go
        _near_matches("page")
    _price_boxes("page", Prices(), per_row=4)
    return None


def name_other_models() -> None:
    """Offer to say which model is behind each name of the log that is not listed."""
    scenario = state.scenario()
    unlisted = state.memo(
        "unlisted_models",
        scenario.chat,
        lambda: [name for name in naming.models_of(scenario.chat) if not (name and _listed(name))],
    )
    for name in unlisted[:_ASKED_ABOUT]:
        _ask_which(name)


def _ask_which(name: str) -> None:
    def rename(listed: str | None) -> None:
        if not listed:
            return
        renamed = naming.rename_model(state.scenario(), name, listed)
        if renamed.as_recorded:
            fresh = saved.scenario_for(renamed.chat)
            renamed = replace(renamed, window=fresh.window, reserve=fresh.reserve)
        state.open_desk(renamed)  # `update` would take a changed chat for a what-if
        state.tell(f"Those calls are now counted and priced as {listed}. Undo on the Desk takes that back.")

    with st.container(horizontal=True, vertical_alignment="center"):
        called = f"“{excerpt(name)}”" if name else "the model that the log does not name"
        st.html(f'<p class="cv-say">Count and price {escape(called)} as</p>', width="content")
        st.selectbox(
            "The model behind that name",
            catalog.names(),
            index=None,
            placeholder="Choose a model",
            label_visibility="collapsed",
            width=260,
            **state.bind(f"model_behind_{name}", None, rename),
        )


def _listed(name: str, overrides: Prices | None = None) -> Model | None:
    try:
        return catalog.lookup(name, overrides or Prices())
    except UnknownModel:
        return None


def _choose(name: str | None) -> None:
    if name := clean(name or "").strip():
        _listed(name)  # refuses a name that cannot be a model's
        state.change(model=name)
        if state.scenario().prices != Prices():
            state.tell(f"Your own prices stay, and now price {excerpt(name)}.")


def _near_matches(place: str) -> None:
    scenario = state.scenario()
    if scenario.prices.input_mtok is not None:
        return
    matches = catalog.near_matches(scenario.model)
    advice = "Choose a near match, or enter" if matches else "Choose another model, or enter"
    text.notice(f"No price is listed under this name. {advice} its input and output prices.", "warning")
    with st.container(horizontal=True, gap="xsmall"):
        for match in matches:
            st.button(f"`{match}`", key=f"{place}_match_{match}", on_click=_choose, args=(match,))


def _window(known: Window | None) -> None:
    scenario, window = state.scenario(), known and (known.input_limit or known.tokens)
    if source := saved.window_source(scenario.chat, scenario.model, scenario.window):
        text.caption(_WINDOW_SOURCES[source].format(scenario.window))
    elif not (known and window):
        st.number_input(
            "Its window is not listed. What is it?",
            min_value=1,
            max_value=MAX_WINDOW,
            step=1000,
            **state.bind("model_window", scenario.window, lambda size: state.change(window=size)),
        )
    else:
        label = f"{'Assume' if known.is_assumed else 'Use'} its window: {window:,}"
        st.button(label, width="stretch", on_click=_use_window, args=(window,))


def _use_window(window: int) -> None:
    with state.refusals_told():
        state.change(window=window)


def _price_boxes(place: str, listed: Prices, per_row: int) -> None:
    text.caption("Dollars a million tokens. Type a price to use your own.")
    names = list(_PRICE_LABELS)
    for start in range(0, len(names), per_row):
        for column, name in zip(st.columns(per_row, gap="xsmall"), names[start:], strict=False):
            usual, own = getattr(listed, name), getattr(state.scenario().prices, name)
            column.number_input(
                _PRICE_LABELS[name],
                min_value=0.0,
                max_value=_DEAREST,
                value=None,
                format="%g",
                placeholder="–" if usual is None else f"{usual:g}",
                **state.bind(f"{place}_{name}", own, partial(_set_price, name)),
            )


def _set_price(name: str, price: float | None) -> None:
    state.change(prices=replace(state.scenario().prices, **{name: price}))
