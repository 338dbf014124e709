"""Put a policy on the desk, and hand over the code for it."""

import streamlit as st

from ctxviz.compare import OWN, Advice, Outcome, Terms, snippet
from ctxviz.compare.outcomes import label_of
from ctxviz.compare.terms import MEANING
from ctxviz.policy import PRESETS
from ctxviz.scenario import edits, what_if
from ctxviz.ui import state, text
from ctxviz.ui.compare import comparing
from ctxviz.ui.state import Slot

FOLD = "Use a policy in your app"
IS_OPEN = Slot("compare_use", False)
OPEN_TAB: Slot[str | None] = Slot("compare_tab")
_OTHERS = {OWN: "Your own mix of switches.", MEANING: "Searches old messages by words and by meaning."}
_JUST_USED = Slot("policy_used", "")


def button(outcome: Outcome, key: str) -> None:
    st.button("Use this policy", key=key, type="primary", on_click=_apply, args=(outcome,))


def show(advice: Advice) -> None:
    terms = comparing.terms()
    names, chat = list(terms.policies), terms.chat
    choice = _choice(terms, advice.best.name if advice.best else comparing.on_desk())
    used = _JUST_USED.take()
    choice[0] = used if used in names else choice[0]
    outcome = comparing.outcome(choice[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = state.bind("compare_policy", choice[0], lambda name: choice.__setitem__(0, name))
        st.selectbox("Policy to use", names, format_func=label_of, filter_mode=None, width=260, **bound)
        if outcome.setup.policy == state.scenario().policy and not state.scenario().as_recorded:
            text.notice(f"{outcome.label} is on the desk.", "good")
        else:
            button(outcome, "use_chosen")
    does = PRESETS[outcome.name].help if outcome.name in PRESETS else _OTHERS[outcome.name]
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
    elif unknown := snippet.differences(outcome.setup, outcome.last):
        text.caption(
            f"The script's request may differ from the desk's, as fit is not given {'; '.join(unknown)}."
        )
    else:
        text.caption("That script prints this chat's last request, as the desk builds it under this policy.")


def _choice(terms: Terms, default: str) -> list[str]:
    """The policy whose code is shown. A new comparison starts afresh."""
    return state.memo("policy_to_use", terms, lambda: [default])


def _apply(outcome: Outcome) -> None:
    state.update(what_if.begin(edits.with_policy(state.scenario(), outcome.setup.policy)))
    _JUST_USED.set(outcome.name)
    IS_OPEN.set(True)
