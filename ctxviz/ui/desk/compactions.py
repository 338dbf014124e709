"""A compaction or a clearing, before and after: what the app wrote, and what that no longer holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from html import escape

import streamlit as st

from ctxviz import watch
from ctxviz.chat import excerpt, plural
from ctxviz.desk import recorded
from ctxviz.desk.losses import Said
from ctxviz.engine import Replay, Request
from ctxviz.engine.events import Event
from ctxviz.ui import state, text
from ctxviz.ui.charts import SECTIONS
from ctxviz.ui.desk import cards, log

_LISTED = 60
_LARGEST = 8
_MOST_CHARACTERS = 60_000
_LOOKS = {
    "not found": ("error", "✕ not found"),
    "unsure": ("warning", "? unsure"),
    "reworded": ("good", "≈ seems reworded"),
    "word for word": ("good", "✓ word for word"),
}
_ROLES = {"user": "user message", "assistant": "assistant message", "tool": "tool result"}
_METHOD = (
    "This matches words, not meaning: a rule may survive in other words, or in a prompt that the log lacks. "
    "Rules are told from other sentences by English words such as “never” and “always”."
)


def show() -> None:
    replay, request = state.replay(), state.selected()
    events = log.marked_events(replay)
    with st.container(key="panel", gap="xsmall"):
        if not events:
            trimmed = any(each.cut_cause for each in replay.requests)
            text.heading("No compaction", "The log shows no summary, and no clearing of tool results.")
            text.caption(
                "Its app left old messages out, which Chat shows at the cut."
                if trimmed
                else "Each request sent the whole chat so far."
            )
            return
        number = _chosen(events, request)
        names = [f"Before request {event.after.number + 1:,}: {recorded.deed(event)}" for event in events]
        st.selectbox(
            "Compaction or clearing",
            range(len(events)),
            format_func=names.__getitem__,
            label_visibility="collapsed",
            filter_mode=None,
            **state.bind("event", number, log.open_event),
        )
        st.html(f'<div class="cv-event">{_event(replay, events[number], number)}</div>')


def _chosen(events: Sequence[Event], request: Request) -> int:
    """The one that was chosen, while its request is on the tray. Otherwise the newest up to that request."""
    chosen = log.CHOSEN_EVENT.get()
    if chosen is not None and chosen < len(events) and events[chosen].after.number == request.number:
        return chosen
    return max((at for at, event in enumerate(events) if event.after.number <= request.number), default=0)


def _event(replay: Replay, event: Event, number: int) -> str:
    blocks = [_bars(replay, event), _watched(replay, event)]
    if event.kind == "clearing":
        return "".join([*blocks, _replaced(replay, event, "What was cleared", is_open=True)])
    said = log.said_before(replay, number)
    rules, others = [s for s in said if s.is_rule], [s for s in said if not s.is_rule]
    if event.summary:
        blocks.append(_fold("The summary that the app wrote", _text(event.summary)))
        blocks.append(f'<p class="cv-say">{recorded.loss_sentence(said)}</p>')
    else:
        blocks.append(text.notice_html("The summary is encrypted or not logged: what it holds is not known."))
    blocks.append(_sentences(replay, rules))
    if others:
        title = "Your other sentences: tasks, questions and remarks"
        blocks.append(_fold(title, _sentences(replay, others), is_open=not rules))
    blocks += [_replaced(replay, event, "What it replaced"), f'<p class="cv-caption">{_METHOD}</p>']
    return "".join(blocks)


def _bars(replay: Replay, event: Event) -> str:
    shown = {name: r for name, r in (("Before", event.before), ("After", event.after)) if r}
    widest = max(request.input_tokens for request in shown.values()) or 1
    rows = (
        f"<span>{name}</span><div>"
        + "".join(
            f'<i style="width:{size / widest:.2%};background:{look.fill}" title="{look.label} {size:,}"></i>'
            for section, look in SECTIONS.items()
            if (size := getattr(request.sections, section))
        )
        + f"</div><b>{recorded.size_of(replay, request)}</b>"
        for name, request in shown.items()
    )
    return f'<div class="cv-before-after">{"".join(rows)}</div>'


def _watched(replay: Replay, event: Event) -> str:
    """The watched details that were sent until this event, with what became of them."""
    rows = []
    for detail in state.scenario().watched:
        if event.before and not watch.check(replay, event.before, detail).sent:
            continue
        after = watch.check(replay, event.after, detail)
        if after.sent:
            look = ("good", "✓ still sent")
        else:
            is_unsure = after.unsure or (event.kind == "compaction" and not event.summary)
            look = _LOOKS["unsure" if is_unsure else "not found"]
        rows.append(_line(*look, detail, f"Watched. {after.why}"))
    return "".join(rows)


def _sentences(replay: Replay, said: Sequence[Said]) -> str:
    rows = (
        _line(
            *_LOOKS[each.finding],
            each.sentence,
            f"Turn {replay.turn_of(each.position)}."
            + f" The closest that is still sent: “{excerpt(each.closest, 200)}”" * bool(each.closest),
        )
        for each in said[:_LISTED]
    )
    more = f'<p class="cv-caption">And {len(said) - _LISTED:,} more.</p>' * (len(said) > _LISTED)
    return "".join(rows) + more


def _line(tone: str, finding: str, said: str, note: str) -> str:
    return (
        f'<p class="cv-watched cv-{tone}"><span><b>{finding}</b></span> “{escape(excerpt(said, 240))}”'
        f"<small>{escape(note)}</small></p>"
    )


def _replaced(replay: Replay, event: Event, title: str, *, is_open: bool = False) -> str:
    if not event.positions:
        return ""
    messages = replay.chat.messages
    roles = Counter(_ROLES.get(messages[at].role, "note") for at in event.positions)
    title += f": {plural(len(event.positions), 'message')}, about {event.tokens_freed:,} tokens freed"
    kinds = ", ".join(plural(count, role) for role, count in roles.most_common())
    first, last = (max(1, replay.turn_of(event.positions[at])) for at in (0, -1))
    turns = f"turns {first}–{last}" if first < last else f"turn {first}"
    freed = f"From {turns}: {kinds}. The largest:"
    largest = _listed(
        f"{replay.tokens(at):,} tokens, turn {max(1, replay.turn_of(at))}, {messages[at].role}: "
        + excerpt(cards.content(messages[at]), 90)
        for at in nlargest(_LARGEST, event.positions, key=replay.tokens)
    )
    return _fold(title, f'<p class="cv-caption">{freed}</p>{largest}', is_open=is_open)


def _listed(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _text(written: str) -> str:
    rest = len(written) - _MOST_CHARACTERS
    more = f" … and {rest:,} more characters." * (rest > 0)
    return f'<p class="cv-text" dir="auto">{escape(written[:_MOST_CHARACTERS])}{more}</p>'


def _fold(title: str, body_html: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{escape(title)}</summary>{body_html}</details>"
