"""The few settings that every page follows. The rest wait behind folds."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ctxviz.engine.request import MAX_WINDOW, RECORDED
from ctxviz.policy import PRESETS, SETTINGS, Policy, Setting
from ctxviz.scenario import edits, examples
from ctxviz.ui import buttons, earlier, linked, model_picker, opening, presenter, saving, sharing, state, text

TAGLINE = "A model has no memory. See what it is sent, what it forgets and what that costs."

_VARIANTS = ("strict-trim", "chunked-trim")
_OWN = "own"


def show() -> None:
    with st.sidebar:
        st.html(f'<p class="cv-brand">ctxviz</p><p class="cv-caption">{TAGLINE}</p>')
        _example()
        _policy()
        st.number_input(
            "Window, in tokens",
            min_value=1,
            max_value=MAX_WINDOW,
            step=100,
            **state.bind("window", state.scenario().window, lambda size: state.change(window=size)),
        )
        for title, body in (
            ("System prompt, facts", _prompt_and_facts),
            ("Fine-tune the policy", _fine_tune),
            ("Model and reserve", _model_and_reserve),
        ):
            fold = st.expander(title, type="compact", key=f"fold{body.__name__}", on_change="rerun")
            if fold.open:
                with fold:
                    body()
        _files()


def _files() -> None:
    dialogs = {"Open": opening.dialog, "Save": lambda: saving.dialog(linked.home()), "Share": sharing.dialog}
    openers = (buttons.html(label, label.lower()) for label in dialogs)
    st.html(buttons.row("files", *openers, buttons.html("Present", "present", presenter.start)))
    for label, dialog in dialogs.items():
        if buttons.clicked(label.lower()):
            dialog()


def _example() -> None:
    scenario = state.scenario()
    titles = {name: examples.title(name) for name in examples.NAMES}
    # A changed example has a row of its own, so that choosing the example again is a change.
    is_shipped = scenario.example and scenario.chat == examples.example(scenario.example).chat
    if not is_shipped:
        name = titles.get(scenario.example, "").partition(":")[0]
        titles = {_OWN: f"{name}, changed" if scenario.example else "Your own chat"} | titles

    if state.in_use() != state.LESSON:
        earlier.follow()
        titles |= {key: f"Earlier: {label}" for key, label in earlier.labels().items()}

    def open_example(name: str) -> None:
        if name in examples.NAMES:
            state.open_desk(examples.example(name))
        else:
            earlier.reopen(name)

    st.selectbox(
        "Example",
        list(titles),
        format_func=titles.__getitem__,
        filter_mode=None,
        **state.bind("example", scenario.example if is_shipped else _OWN, open_example, titles),
    )


def _policy() -> None:
    scenario = state.scenario()
    current = scenario.policy.preset_name
    labels = {
        name: preset.label for name, preset in PRESETS.items() if name not in _VARIANTS or name == current
    }
    if current is None:
        labels[_OWN] = "Fine-tuned"
    explained = PRESETS[current].help if current else "Your own mix of the switches below."
    if scenario.chat.log or scenario.as_recorded:
        labels = {RECORDED: "As recorded"} | {name: f"What if: {label}" for name, label in labels.items()}
    if scenario.as_recorded:
        current, explained = RECORDED, "What the log says was sent. Any other choice is a what-if."
    st.selectbox(
        "Policy",
        list(labels),
        format_func=labels.__getitem__,
        filter_mode=None,
        **state.bind("policy", current or _OWN, _use_preset, labels),
    )
    text.caption(explained)


def _use_preset(name: str | None) -> None:
    scenario = state.scenario()
    if name == RECORDED:
        state.change(as_recorded=True)
    elif name in PRESETS:
        state.update(edits.with_policy(scenario, Policy.preset(name)))
        if not scenario.as_recorded and (lost := edits.tuning_lost(scenario.policy, Policy.preset(name))):
            state.tell(
                f"“{PRESETS[name].label}” has its own values for: {', '.join(lost)}. Undo brings yours back."
            )
    else:
        state.change(as_recorded=False)


def _prompt_and_facts() -> None:
    scenario = state.scenario()
    st.text_area(
        "System prompt",
        height=140,
        **state.bind(
            "system_prompt",
            edits.system_prompt(scenario),
            lambda typed: state.update(edits.set_system_prompt(state.scenario(), typed)),
        ),
    )
    st.text_area(
        "Facts",
        height=180,
        placeholder="Reference text that the app sends with every request.",
        **state.bind(
            "facts", scenario.chat.facts, lambda typed: state.update(edits.set_facts(state.scenario(), typed))
        ),
    )


def _fine_tune() -> None:
    policy = state.scenario().policy
    ways = ("trim", *_VARIANTS)
    variant = next((name for name in ways if _trimming(PRESETS[name].policy) == _trimming(policy)), None)
    st.radio(
        "Ways to trim",
        ways,
        index=None,
        format_func=lambda name: PRESETS[name].label,
        **state.bind("variant", variant, _trim_like),
    )
    for name, setting in SETTINGS.items():
        _setting(name, setting, getattr(policy, name))


def _trimming(policy: Policy) -> dict[str, Any]:
    return {name: getattr(policy, name) for name in ("trim", "whole_turns", "low_mark")}


def _trim_like(name: str | None) -> None:
    if name:
        state.change(policy=replace(state.scenario().policy, **_trimming(PRESETS[name].policy)))


def _setting(name: str, setting: Setting, value: object) -> None:
    def apply(new: object) -> None:
        state.change(policy=replace(state.scenario().policy, **{name: new}))  # type: ignore[arg-type]

    bound = state.bind(f"policy_{name}", value, apply)
    bound["help"] = setting.help
    if setting.kind == "switch":
        st.toggle(setting.label, **bound)
    elif setting.kind == "choice":
        st.selectbox(setting.label, setting.choices, **bound)
    elif setting.kind == "share":
        st.slider(
            setting.label, float(setting.low), float(setting.high), step=0.01, format="percent", **bound
        )
    elif setting.kind == "limit":
        st.number_input(
            setting.label, int(setting.low), int(setting.high), None, placeholder="No limit", **bound
        )
    else:
        st.number_input(setting.label, int(setting.low), int(setting.high), **bound)


def _model_and_reserve() -> None:
    model_picker.show()
    st.number_input(
        "Reply reserve",
        min_value=0,
        max_value=MAX_WINDOW,
        step=50,
        help="Tokens of the window that the app leaves free for the reply.",
        **state.bind("reserve", state.scenario().reserve, lambda size: state.change(reserve=size)),
    )
