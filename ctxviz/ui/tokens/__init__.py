"""The Tokens page: what does this text become, and what does it cost?"""

from collections.abc import Callable

import streamlit as st

from ctxviz import tokens
from ctxviz.chat import plural
from ctxviz.errors import InputError
from ctxviz.providers import vocab
from ctxviz.providers.models import TOKENIZERS
from ctxviz.scenario import edits
from ctxviz.ui import state, text
from ctxviz.ui.state import Slot
from ctxviz.ui.tokens import copies, languages, pieces

_OPENING = "Mirela’s unbelievably gluten-free birthday cake costs $1,249.50 🎂"
_OFFERED = ("English", "Khmer", "Chinese", "Code", "Numbers", "Emoji")
_TEXT = Slot("tokens_text", "")


def show() -> None:
    top = st.container()
    typed = _text_box()
    try:
        typed = edits.checked_text(typed, "text", may_be_empty=True)
    except InputError as error:
        text.notice(str(error), "error")
        typed = ""
    ids = state.memo("token_ids", typed, lambda: {name: vocab.encode(name, typed) for name in TOKENIZERS})
    with top:
        text.headline(*_headline(typed, ids))

    views: dict[str, Callable[[], None]] = {
        "The pieces": lambda: pieces.show(typed, ids),
        "Other languages": languages.show,
        "How many fit": lambda: copies.show(typed),
    }
    for tab, view in zip(
        st.tabs(list(views), key="tokens_tab", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view()


def _headline(typed: str, ids: dict[str, list[int]]) -> tuple[str, str]:
    if not typed:
        return "A model reads tokens, not letters.", "Type or paste some text to see its tokens."
    newer, older = (len(ids[name]) for name in TOKENIZERS)
    guess = tokens.estimate(typed)
    return (
        f"A model reads this text as {plural(newer, 'token')}, not as {plural(len(typed), 'character')}.",
        f"That is with {TOKENIZERS[0]}; the older {TOKENIZERS[1]} makes {older:,}. "
        f"The estimate of four characters a token says {guess:,}.",
    )


def _text_box() -> str:
    _TEXT.start_at(_OPENING)
    typed = st.text_area("Type or paste any text", key=_TEXT.key, height=90, persist_state="session")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html('<span class="cv-caption">Or try:</span>', width="content")
        for name in _OFFERED:
            st.button(name, size="small", on_click=_use_sample, args=(name,))
    return typed or ""


def _use_sample(name: str) -> None:
    texts = tokens.sample_texts()
    _TEXT.set((texts["languages"] | texts["kinds"])[name])
