"""Put a policy on the desk, and hand over the code for it."""

import streamlit as st

from ctxviz.compare import Advice, Comparison, Outcome, snippet
from ctxviz.compare.outcomes import label_of
from ctxviz.policy import PRESETS
from ctxviz.scenario import edits
from ctxviz.ui import state, text
from ctxviz.ui.compare import comparing
from ctxviz.ui.state import Slot

TAB = "Use a policy"
OPEN_TAB: Slot[str | None] = Slot("compare_tab")
_JUST_USED = Slot("policy_used", "")


def button(outcome: Outcome, key: str) -> None:
    st.button("Use this policy", key=key, type="primary", on_click=_apply, args=(outcome,))


def show(comparison: Comparison, advice: Advice) -> None:
    names, chat = list(comparison.outcomes), comparison.terms.chat
    choice = _choice(comparison, advice.best.name if advice.best else comparing.on_desk())
    choice[0] = _JUST_USED.take() or choice[0]
    outcome = comparison.outcomes[choice[0]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = state.bind("compare_policy", choice[0], lambda name: choice.__setitem__(0, name))
        st.selectbox("Policy to use", names, format_func=label_of, filter_mode=None, width=260, **bound)
        if outcome.name == comparing.on_desk():
            text.notice(f"{outcome.label} is on the desk.", "good")
        else:
            button(outcome, "use_chosen")
    does = PRESETS[outcome.name].help if outcome.name in PRESETS else "Your own mix of switches."
    text.say(f"{does} In your own app, run these lines before each call to the model:")
    st.code(snippet.snippet(chat, outcome.setup, outcome.last), "python", wrap_lines=True)
    if not outcome.setup.reserve:
        text.caption(
            "With no reserve, a request may fill the window and leave no room for the reply. "
            "Set one under “Model and reserve”."
        )
    st.download_button(
        "Download them with this whole chat",
        lambda: snippet.script(chat, outcome.setup, outcome.last),
        "fit_chat.py",
        "text/x-python",
        on_click="ignore",
        icon=":material/download:",
    )
    if not outcome.last.fits:
        text.notice(
            "This chat's last request overflows under this policy, so fit raises DoesNotFit.", "warning"
        )
    elif unknown := snippet.differences(chat, outcome.setup, outcome.last):
        text.caption(
            f"The script's request may differ from the desk's, as fit is not given {'; '.join(unknown)}."
        )
    else:
        text.caption("That script prints this chat's last request, the one that is drawn here.")


def _choice(comparison: Comparison, default: str) -> list[str]:
    """The policy whose code is shown. A new comparison starts afresh."""
    return state.memo("policy_to_use", comparison, lambda: [default])


def _apply(outcome: Outcome) -> None:
    state.update(edits.with_policy(state.scenario(), outcome.setup.policy))
    _JUST_USED.set(outcome.name)
    OPEN_TAB.set(TAB)
