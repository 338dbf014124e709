"""What a step is about, drawn beside the desk's chat so that nobody has to scroll to find it."""

from collections.abc import Callable
from html import escape

import streamlit as st

from ctxviz import watch
from ctxviz.chat import excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.lessons.lesson import Spotlight
from ctxviz.memory.notes import SUMMARY_HEADING
from ctxviz.ui import state
from ctxviz.ui.desk import cards, timeline

_MOST_DETAILS = 3
_WHOLE, _BRIEF = 240, 60  # characters of one message, and of each of several
_NOTE = 1200


def show(subject: Spotlight, replay: Replay, request: Request) -> str:
    """Returns a caption for it. Where the request has no such thing, the chart of requests is drawn."""
    html = _SUBJECTS[subject](replay, request) if subject in _SUBJECTS else ""
    if html:
        st.html(f'<div class="cv-spotlight">{html}</div>')
        return ""
    if subject != "requests":
        return timeline.show(replay, request)
    with st.container(key="lesson_requests", gap="xsmall"):
        return timeline.show(replay, request)


def _card(kind: str, meta: str, said: str) -> str:
    return cards.card(kind, meta, f'<p class="cv-text" dir="auto">{escape(said)}</p>')


def _message(replay: Replay, request: Request, at: int, characters: int) -> str:
    message, verdict = replay.chat.messages[at], replay.verdict(request, at) or "kept"
    meta = f"{message.role} · turn {replay.turn_of(at)} · <b>{cards.ICONS[verdict]} {verdict}</b>"
    return _card(f"cv-{verdict}", meta, excerpt(cards.content(message), characters))


def _details(replay: Replay, request: Request) -> str:
    """The message that gave the watched detail. Of several details, whether each is sent."""
    statuses = [watch.check(replay, request, each) for each in state.scenario().watched[:_MOST_DETAILS]]
    if len(statuses) == 1 and (at := statuses[0].said_at) is not None:
        return _message(replay, request, at, _WHOLE)
    return "".join(
        cards.card(
            "cv-kept" if each.kept else "cv-error cv-missed",
            f"<b>{'✓ sent' if each.kept else '? unsure' if each.unsure else '✕ not sent'}</b>",
            cards.body(each.detail, _BRIEF),
        )
        for each in statuses
    )


def _cut(replay: Replay, request: Request) -> str:
    if not request.left_out_tokens:
        return ""
    before = _message(replay, request, request.cut - 1, _BRIEF)
    after = _message(replay, request, request.cut, _BRIEF) if request.cut < request.end else ""
    return f'{before}<div class="cv-cut">✂ the cut</div>{after}'


def _gap(replay: Replay, request: Request) -> str:
    """The last message sent from behind the cut, and the one that the model reads next."""
    behind = range(request.cut - 1, -1, -1)
    pinned = next((at for at in behind if replay.verdict(request, at) in ("pinned", "kept")), None)
    if pinned is None or request.cut >= request.end:
        return _cut(replay, request)
    line = f'<div class="cv-cut">✂ {plural(request.cut - pinned - 1, "message")} not sent</div>'
    return _message(replay, request, pinned, _BRIEF) + line + _message(replay, request, request.cut, _BRIEF)


def _note(kind: str, title: str, tokens: int, note: str) -> str:
    meta = f"<b>{title}</b> · {plural(tokens, 'token')}"
    return _card(f"{kind} cv-note", meta, excerpt(note, _NOTE)) if note else ""


def _summary(_: Replay, request: Request) -> str:
    if (summary := request.summary) is None:
        return ""
    return _note("cv-summarized", "The summary", summary.tokens, summary.text.removeprefix(SUMMARY_HEADING))


def _record(_: Replay, request: Request) -> str:
    entries = (line.removeprefix("- ") for line in request.record.text.splitlines()[1:])
    return _note("cv-pinned", "The record", request.record.tokens, " · ".join(entries))


_SUBJECTS: dict[Spotlight, Callable[[Replay, Request], str]] = {
    "details": _details,
    "cut": _cut,
    "gap": _gap,
    "summary": _summary,
    "record": _record,
}
