"""The comparison for the chat on the desk, worked out once and kept until its terms change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from ctxviz.chat import Chat, Message
from ctxviz.compare import OWN, Comparison, Progress, compare, terms_for
from ctxviz.engine import Replay
from ctxviz.scenario import edits
from ctxviz.ui import state
from ctxviz.ui.state import Slot

_QUICK_MESSAGES = 60
_SLOW_REPLAYS: Slot[dict[str, Replay]] = Slot("slow_replays", factory=dict)


def comparison() -> Comparison:
    now = state.scenario()
    chat = edits.append(now, Message("user", asked())).chat if asked() else now.chat
    inputs = (chat, now.what_if, now.watched, now.prices, now.pause_seconds)
    terms = state.memo("compare_terms", inputs, lambda: terms_for(*inputs))

    def work() -> Comparison:
        with progress_bar(len(chat.messages) > _QUICK_MESSAGES) as progress:
            return compare(terms, progress, slow_replays=_SLOW_REPLAYS.get())

    return state.memo("comparison", terms, work)


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Progress | None]:
    slot = st.empty()
    yield (lambda share, label: slot.progress(share, f"Replaying the chat: {label}")) if shown else None
    slot.empty()


def on_desk() -> str:
    return state.scenario().policy.preset_name or OWN


def asked() -> str:
    """The visitor's own question, asked as one more turn. It holds only for the chat it was typed for."""
    return _question()[0]


def ask(question: str) -> None:
    is_own = question.strip() and question.strip() != last_question(state.scenario().chat).strip()
    _question()[0] = edits.checked_text(question, "question") if is_own else ""


def last_question(chat: Chat) -> str:
    return next((message.text for message in reversed(chat.messages) if message.role == "user"), "")


def set_price(dollars: float | None) -> None:
    state.change(prices=replace(state.scenario().prices, input_mtok=dollars))


def _question() -> list[str]:
    return state.memo("compare_question", state.scenario().chat, lambda: [""])
