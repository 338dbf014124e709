"""Watched details on the desk: the card for one that is lost, and the list to edit."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from ctxviz import watch
from ctxviz.chat import excerpt
from ctxviz.engine import Replay, Request
from ctxviz.ui import buttons, state, text
from ctxviz.ui.state import Slot
from ctxviz.watch import Status
from ctxviz.watch.cures import PIN, Cure, cures

# Past either size, trying four cures would slow every turn, so they wait for a click.
_QUICK_MESSAGES = 200
_QUICK_TOKENS = 30_000
_NEW_DETAIL = Slot("new_detail", "")
_CURE_TRIALS: Slot[dict[str, Replay]] = Slot("cure_trials", factory=dict)


def alert_html() -> str:
    """The card for the selected request, if there is anything to say."""
    replay, request = state.replay(), state.selected()
    statuses = [watch.check(replay, request, detail) for detail in state.scenario().watched]
    troubled = sorted((each for each in statuses if each.occurs and not each.kept), key=lambda s: not s.stale)
    if troubled:
        return _card(replay, request, troubled[0], len(troubled) - 1)
    cured = [each for each in statuses if each.place in ("pinned", "record", "summary", "retrieved")]
    if not (cured := [each for each in cured if each.left_at or each.said_at is None]):
        return ""
    how = " ".join(dict.fromkeys(each.why for each in cured[:2]))
    names = " and ".join(f"“{excerpt(each.detail, 40)}”" for each in cured[:2])
    return text.notice_html(how, "good", title=f"In this request: {names}.")


def editor(request: Request | None = None) -> None:
    """The watched details with their status in a request, by default the selected one."""
    replay, watched = state.replay(), state.scenario().watched
    request = request or state.selected()
    if not watched:
        text.caption("Watch any words from the chat, and see in which request they are lost.")
    for number, detail in enumerate(watched):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"watched-{number}"):
            st.html(_status_html(watch.check(replay, request, detail)))
            st.button("Remove", key=f"unwatch-{number}", type="tertiary", on_click=_remove, args=(detail,))
    st.text_input(
        "Watch a detail",
        key=_NEW_DETAIL.key,
        placeholder="Words from the chat, then Enter",
        on_change=_add_typed,
    )
    if offered := suggestions():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="suggested"):
            st.html('<span class="cv-caption">From this chat:</span>', width="content")
            for number, detail in enumerate(offered):
                st.button(
                    _literal(detail),
                    key=f"suggested-{number}",
                    icon=":material/add:",
                    on_click=_add,
                    args=(detail,),
                )


def suggestions() -> list[str]:
    chat, watched = state.scenario().chat, state.scenario().watched
    return state.memo("suggestions", (chat, watched), lambda: watch.suggest(chat, watched))


def _card(replay: Replay, request: Request, status: Status, others: int) -> str:
    offered = None if replay.setup.as_recorded else _checked_cures(replay, request, status)
    if status.stale:
        title, ask = "An old value is sent without its correction.", "Send the correction:"
    else:
        more = f" and {others} more" if others else ""
        lead = "Perhaps not in this request" if status.unsure else "Not in this request"
        title, ask = f"{lead}: “{excerpt(status.detail, 40)}”{more}.", "Bring it back:"
    if offered == []:
        ask = "No pin, summary, record or search brings it back and fits. Raise the window."
    choices = [
        buttons.html(cure.label, f"cure-{cure.label}", partial(_apply, cure), primary=cure.label == PIN)
        for cure in offered or ()
    ]
    if replay.setup.as_recorded:
        ask = "No cure changes what was sent."
        choices = [buttons.html("Try a what-if", "try_what_if", lambda: state.change(as_recorded=False))]
    elif offered is None:
        choices = [buttons.html("Find what brings it back", "find_cures", primary=True)]
    return (
        f'<div class="cv-lost cv-{"warning" if status.stale or status.unsure else "error"}">'
        f'<p role="alert"><b>{escape(title)}</b>{escape(status.why)} '
        f'<span class="{"cv-ask" * bool(choices)}">{ask}</span></p>'
        f"{buttons.row('cures', *choices)}</div>"
    )


def _checked_cures(replay: Replay, request: Request, status: Status) -> list[Cure] | None:
    """The cures that bring the detail back. In a long chat, None until the visitor asks for them."""
    inputs = (replay, request.number, status.detail)
    last = replay.requests[-1] if replay.requests else request
    if (
        len(replay.chat.messages) <= _QUICK_MESSAGES
        and last.input_tokens + last.left_out_tokens <= _QUICK_TOKENS
    ):
        trials = _CURE_TRIALS.get()
        return state.memo("cures", inputs, lambda: cures(replay, request, status, trials))
    asked: list[list[Cure]] = state.memo("asked_cures", inputs, list)
    if not asked and buttons.clicked("find_cures"):
        with st.spinner("Replaying the chat with each cure…"):
            asked.append(cures(replay, request, status))
    return asked[0] if asked else None


def _apply(cure: Cure) -> None:
    state.update(replace(state.scenario(), policy=cure.setup.policy, record=cure.setup.record))


def _status_html(status: Status) -> str:
    if status.stale:
        tone, verdict = "warning", "⚠ Outdated"
    elif status.unsure:
        tone, verdict = "warning", "? Unsure"
    elif status.sent:
        tone, verdict = "good", "✓ Sent"
    else:
        tone, verdict = ("error", "✕ Not sent") if status.occurs else ("info", "? Not said")
    return (
        f'<p class="cv-watched cv-{tone}"><b>“{escape(status.detail)}”</b> <span>{verdict}</span>'
        f"<small>{escape(status.why)}</small></p>"
    )


def _literal(words: str) -> str:
    """A label in which Markdown changes nothing: inside a code span, all is text."""
    fence = "`" * (words.count("`") + 1)
    return f"{fence} {words} {fence}"


def _add(detail: str) -> None:
    with state.refusals_told():
        state.change(watched=watch.with_detail(state.scenario().watched, detail))
        _NEW_DETAIL.set("")


def _add_typed() -> None:
    if _NEW_DETAIL.get().strip():
        _add(_NEW_DETAIL.get())


def _remove(detail: str) -> None:
    state.change(watched=tuple(each for each in state.scenario().watched if each != detail))
