"""The tray, its key, and the buttons that move through the requests."""

import time

import streamlit as st

from ctxviz.desk import recorded
from ctxviz.engine import Replay, Request
from ctxviz.ui import buttons, state, text
from ctxviz.ui.charts import SECTIONS
from ctxviz.ui.desk import charts
from ctxviz.ui.state import Slot

_PLAY_SECONDS = 1.0
_LABELLED_SHARE = 0.18  # a narrower section may lose its label, so the key names it
_LABELLED_ON_A_PHONE = 0.38
_SHOWN_AT: Slot[float | None] = Slot("playing")  # when Play last stepped; None while it is stopped
_JUST_STEPPED = Slot("played", False)


def show(replay: Replay, request: Request) -> None:
    sizes = request.sections._asdict()
    labels = charts.section_labels(replay, request)
    listed = ", ".join(f"{label} {sizes[name]:,}" for name, label in labels.items())
    text.chart(
        charts.tray(replay, request), f"{_total(replay, request)}: {listed}.", key="tray_bar", height=62
    )

    count = len(replay.requests)
    # Any other action stops Play, whose next step would close a dialog that the action opened.
    if not (_JUST_STEPPED.take() or buttons.clicked("play") or state.storage_reply()):
        _SHOWN_AT.clear()
    playing = _SHOWN_AT.get() is not None
    place = f"request {request.number + 1:,} of {count:,}" if count else "no request yet"
    st.html(
        buttons.row(
            "steps",
            buttons.html("◀ Back", "back", lambda: _step(-1), disabled=not request.number),
            buttons.html("Next ▶", "next", lambda: _step(1), disabled=request.number >= count - 1),
            buttons.html("Stop" if playing else "Play", "play", _toggle, disabled=count < 2),
            f'<span class="cv-place">{place}</span><span class="cv-key">{_key(replay, request)}</span>',
        )
    )
    if playing:
        _advance()


def _step(by: int) -> None:
    state.select(state.selected().number + by)


def _total(replay: Replay, request: Request) -> str:
    reserved = f" + {replay.setup.reserve:,} reserved" if replay.setup.reserve else ""
    verb = "sent"
    if replay.setup.as_recorded:
        verb = (
            "billed" if replay.billed(request) else verb if recorded.was_sent(replay, request) else "unsent"
        )
    return f"{request.input_tokens:,} {verb}{reserved} of {replay.setup.window:,}"


def _key(replay: Replay, request: Request) -> str:
    width = max(replay.setup.window, request.input_tokens + replay.setup.reserve)
    items = [
        f'<span class="{"cv-wide" * (size / width >= _LABELLED_SHARE)}'
        f'{" cv-widest" * (size / width >= _LABELLED_ON_A_PHONE)}">'
        f'<i class="cv-swatch" style="background:{look.fill}"></i>{look.label.lower()} {size:,}</span>'
        for name, look in SECTIONS.items()
        if (size := getattr(request.sections, name))
    ]
    estimated = "" if replay.counter.exact else ", estimated"
    if replay.setup.as_recorded and replay.billed(request):
        estimated = ", sections estimated"
    elif replay.setup.as_recorded and not recorded.is_counted(replay):
        estimated = ", estimated"
    total = _total(replay, request).replace("+ ", '+ <i class="cv-swatch cv-hatch"></i>')
    items.append(f'<span><b class="cv-total">{total}</b>{estimated}</span>')
    return " ".join(items)


def _is_at_the_end() -> bool:
    """A log's newest request may be followed by one that was never sent."""
    return state.workspace().selected in (None, len(state.replay().requests) - 1)


def _toggle() -> None:
    if _SHOWN_AT.take() is None:
        _SHOWN_AT.set(time.monotonic())
        if _is_at_the_end():
            state.select(0)


@st.fragment(run_every=_PLAY_SECONDS)
def _advance() -> None:
    shown_at = _SHOWN_AT.get()
    if shown_at is None or time.monotonic() - shown_at < 0.9 * _PLAY_SECONDS:
        return
    state.select(state.selected().number + charts.group_size(state.replay()))
    _SHOWN_AT.set(time.monotonic())
    _JUST_STEPPED.set(True)
    if _is_at_the_end():
        _SHOWN_AT.clear()
    st.rerun()
