"""Each token as a coloured piece with its id, and the wrapper that a message adds."""

from collections.abc import Sequence
from html import escape
from itertools import islice

import streamlit as st

from ctxviz import tokens
from ctxviz.chat import Message, excerpt, plural
from ctxviz.providers.models import ESTIMATE, TOKENIZERS
from ctxviz.providers.table import counter_for
from ctxviz.ui import text

PAGE = 300  # pieces drawn at once

_MARKS = {" ": "·", "\n": "↵", "\t": "⇥"}
_MOST_CHARACTERS = 200  # in some scripts, token after token ends inside a character
_MOST_IDS = 12
_FEW = 40  # tokens, which are drawn large enough for a room


def show(typed: str, ids: Sequence[int], tokenizer: str) -> None:
    if not typed:
        text.caption("There is no text yet.")
        return
    page = 1
    if (pages := -(-len(ids) // PAGE)) > 1:
        page = st.number_input(f"Page, of {pages:,} with up to {PAGE} pieces each", 1, pages, width=280)
    shown = "".join(map(_piece_html, islice(tokens.pieces(tokenizer, ids), (page - 1) * PAGE, page * PAGE)))
    st.html(
        f'<div class="cv-pieces{" cv-few-pieces" * (len(ids) <= _FEW)}" dir="auto" tabindex="0" '
        f'role="region" aria-label="{escape(tokenizer)} pieces">'
        f"{shown or 'The text ends on an earlier page.'}</div>"
    )
    text.caption(
        "Under each piece is its id, and · is a space. A piece with several ids is that many tokens: "
        "its characters were split into bytes. The rule of four characters a token would be "
        f"{tokens.error_of(tokens.estimate(typed), len(ids) or 1)} here."
    )
    if tokenizer in TOKENIZERS:
        wrapper(typed, len(ids))
    else:
        whole = counter_for(tokenizer).whole([Message("user", typed)], ())
        text.heading(
            f"As a request, it is {plural(whole, 'token')}", "The model's chat template adds the rest."
        )


def wrapper(typed: str, bare: int) -> None:
    counter, empty = counter_for(TOKENIZERS[0]), Message("user")
    around, primer = counter.message(empty), counter.request_tokens
    text.heading(
        f"As a request, it is {plural(bare + around + primer, 'token')}",
        f"Each message adds {around} around its text, and {primer} more start the reply.",
    )

    def marks(*names: str) -> str:
        return "".join(_box(escape(name), "1", "cv-wrapper") for name in names)

    inside = _box(escape(excerpt(typed, 30)) or "·", f"{bare:,}")
    st.html(
        f'<div class="cv-pieces cv-request-pieces">{marks("‹start›", "user", "‹separator›")}{inside}'
        f"{marks('‹end›', '‹start›', 'assistant', '‹separator›')}</div>"
    )
    text.caption(
        "Under each part is its number of tokens. This is OpenAI's format, and other models have their own. "
        f"The estimate adds {counter_for(ESTIMATE).message(empty)} a message."
    )


def _piece_html(piece: tokens.Piece) -> str:
    shown = "".join(map(_visible, piece.text[:_MOST_CHARACTERS])) + "…" * (len(piece.text) > _MOST_CHARACTERS)
    ids = " ".join(map(str, piece.ids[:_MOST_IDS])) + " …" * (len(piece.ids) > _MOST_IDS)
    return _box(shown, ids, "cv-split" * (len(piece.ids) > 1))


def _visible(character: str) -> str:
    if character in _MARKS:
        return f"<i>{_MARKS[character]}</i>"
    return escape(character) if character.isprintable() else f"<i>U+{ord(character):04X}</i>"


def _box(html: str, below: str, kind: str = "") -> str:
    return f'<span class="cv-piece {kind}"><bdi>{html}</bdi><small>{below}</small></span>'
