"""The Tokens page: what does this text become, and what does it cost?"""

from collections.abc import Callable

import streamlit as st

from ctxviz import tokens
from ctxviz.chat import plural
from ctxviz.errors import InputError
from ctxviz.providers import open_models
from ctxviz.providers.models import TOKENIZERS
from ctxviz.providers.table import accuracy
from ctxviz.scenario import edits
from ctxviz.ui import state, storage, text
from ctxviz.ui.state import Slot
from ctxviz.ui.tokens import copies, languages, pieces

_OPENING = "Mirela’s unbelievably gluten-free birthday cake costs $1,249.50 🎂"
_OFFERED = ("English", "Khmer", "Chinese", "Code", "Numbers", "Emoji")
_CHOSEN = Slot("tokens_chosen", "")
_TEXT = Slot("tokens_text", "")


def show() -> None:
    _resume()
    top = st.container()
    typed, tokenizer = _text_box()
    try:
        typed = edits.checked_text(typed, "text", may_be_empty=True)
    except InputError as error:
        text.notice(str(error), "error")
        typed = ""
    storage.keep_tokens({"text": typed, "tokenizer": _CHOSEN.get()})
    ids = state.memo("token_ids", (typed, tokenizer), lambda: tokens.encode(tokenizer, typed))
    with top:
        text.headline(*_headline(typed, len(ids), tokenizer))

    views: dict[str, Callable[[], None]] = {
        "The pieces": lambda: pieces.show(typed, ids, tokenizer),
        "Other languages": lambda: languages.show(tokenizer),
        "How many fit": lambda: copies.show(typed, tokenizer),
    }
    for tab, view in zip(
        st.tabs(list(views), key="tokens_tab", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view()


def _resume() -> None:
    """Bring back what this tab had before a reload, unless the visitor was quicker."""
    _TEXT.start_at(_OPENING)
    kept = storage.take_tokens()
    if isinstance(kept.get("text"), str) and _TEXT.get() == _OPENING:
        _TEXT.set(kept["text"])
    if isinstance(kept.get("tokenizer"), str) and not _CHOSEN.get():
        _CHOSEN.set(kept["tokenizer"])


def _headline(typed: str, count: int, tokenizer: str) -> tuple[str, str]:
    if not typed:
        return "A model reads tokens, not letters.", "Type or paste some text to see its tokens."
    return (
        f"A model reads this text as {plural(count, 'token')}, not as {plural(len(typed), 'character')}.",
        f"Counted with {tokenizer}.",
    )


def _tokenizer() -> str:
    """The desk's own, until another is chosen here."""
    desks = tokens.tokenizer_of(state.scenario().model)
    offered = list(dict.fromkeys(filter(None, (*TOKENIZERS, desks, *open_models.listed()))))
    chosen = _CHOSEN.get() if _CHOSEN.get() in offered else desks or offered[0]
    bound = state.bind("tokens_tokenizer", chosen, _CHOSEN.set)
    st.selectbox("Tokenizer", offered, width=200, label_visibility="collapsed", **bound)
    if tokens.tokenizer_of(chosen) is None:
        state.tell(accuracy(chosen), "warning")
    return tokens.tokenizer_of(chosen) or offered[0]


def _text_box() -> tuple[str, str]:
    typed = st.text_area("Type or paste any text", key=_TEXT.key, height=68, persist_state="session")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html('<span class="cv-caption">Or try:</span>', width="content")
        for name in _OFFERED:
            st.button(name, size="small", on_click=_use_sample, args=(name,))
        st.space("stretch")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
            st.html('<span class="cv-caption" aria-hidden="true">Tokenizer</span>', width="content")
            tokenizer = _tokenizer()
    return typed or "", tokenizer


def _use_sample(name: str) -> None:
    texts = tokens.sample_texts()
    _TEXT.set((texts["languages"] | texts["kinds"])[name])
