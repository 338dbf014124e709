"""Get a search by meaning ready, with progress in view, before a page replays the chat."""

import time
from dataclasses import replace

import streamlit as st

from ctxviz.chat import Chat
from ctxviz.errors import InputError
from ctxviz.memory.search import passages
from ctxviz.scenario import edits
from ctxviz.ui import state, text

_QUIET_SECONDS = 0.3  # a bar that came and went with every turn would make the page jump
_STEP = 50

_FAILURE = state.Slot[str]("meaning_failure", "")
_EMBEDDED = state.Slot[tuple[int, int]](
    "meaning_embedded", (0, 0)
)  # how many messages, and the last one's hash


def is_ready(chat: Chat) -> bool:
    """False, with the cause and a way on, if the model cannot be had. Only a click tries again."""
    if not _FAILURE.get():
        try:
            _prepare(chat)
        except InputError as error:
            _FAILURE.set(str(error))
    if failure := _FAILURE.get():
        text.headline(
            "A search by meaning cannot run here yet.", "Nothing was searched, and your chat is kept."
        )
        text.notice(failure, "warning")
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Try again", type="primary", on_click=_FAILURE.clear)
            if state.scenario().policy.needs_embeddings:
                st.button("Search by words instead", on_click=search_by, args=("words",))
    return not failure


def search_by(search: str) -> None:
    _FAILURE.clear()
    state.update(edits.with_policy(state.scenario(), replace(state.scenario().policy, search=search)))  # type: ignore[arg-type]


def _prepare(chat: Chat) -> None:
    from ctxviz.memory import embedding, meaning  # only now, as they are slow to load

    messages, (done, last) = chat.messages, _EMBEDDED.get()
    if not 0 < done <= len(messages) or hash(messages[done - 1].text) != last:
        done = 0
    bar, started = st.empty(), time.monotonic()
    fetching = f"Downloading {embedding.MODEL} ({embedding.MODEL_MEGABYTES} MB), once"
    try:
        if not embedding.is_ready():
            bar.progress(0.0, fetching)
        embedder = embedding.embedder(
            lambda have, size: bar.progress(min(1.0, have / max(size, 1)), fetching)
        )
        texts = [
            part for message in messages[done:] if not message.is_instruction for part in passages(message)
        ]
        meaning.check_size(len(texts))
        for number, part in enumerate(texts):
            if number % _STEP == 0 and time.monotonic() - started > _QUIET_SECONDS:
                # Drawing is also where Streamlit ends a run whose visitor has left or clicked.
                bar.progress(number / len(texts), f"Embedding passage {number:,} of {len(texts):,}")
            embedder.vector(part)
    finally:
        bar.empty()
    _EMBEDDED.set((len(messages), hash(messages[-1].text)) if messages else (0, 0))
