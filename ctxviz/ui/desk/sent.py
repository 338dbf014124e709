"""What was sent: the exact request, in order, to read, copy or save."""

import json
from html import escape

import streamlit as st

from ctxviz.chat import plural
from ctxviz.desk import exports
from ctxviz.engine import Replay, Request
from ctxviz.ui import state, text
from ctxviz.ui.charts import SECTIONS
from ctxviz.ui.desk import cards

_PAGE = 60
_OPEN_CHARACTERS = 400
_MOST_CHARACTERS = 20_000
_MOST_JSON = 300_000


def show() -> None:
    replay, request = state.replay(), state.selected()

    def as_json() -> str:
        return json.dumps(exports.request_body(replay, request), indent=2, ensure_ascii=False)

    with st.container(key="panel", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            wants_json = st.toggle("As JSON", key="sent_as_json")
            file_name = f"request-{request.number + 1}.json"
            st.download_button(
                "Request",
                as_json,
                file_name,
                "application/json",
                on_click="ignore",
                icon=":material/download:",
            )
            text.csv_button(
                "Verdicts",
                "verdicts.csv",
                exports.VERDICT_HEADER,
                lambda: exports.verdict_rows(replay, request),
            )
        if replay.setup.as_recorded and not exports.logged_body(replay, request):
            text.caption(
                "The log holds no request bodies. This one is rebuilt from its messages, "
                "compactions and clearings, and each size is an estimate."
            )
        if not wants_json:
            _in_order(replay, request)
        elif len(body := as_json()) <= _MOST_JSON:
            st.code(body, language="json", wrap_lines=True)
        else:
            text.notice(
                f"At {len(body):,} characters this is too long to show. Download the request instead."
            )


def _in_order(replay: Replay, request: Request) -> None:
    parts, sections = replay.sent_parts(request), request.sections
    pages = -(-len(parts) // _PAGE)
    page = st.pagination(pages, key=f"sent_page_{pages}") if pages > 1 else 1
    blocks = []
    if sections.hidden and page == 1:
        unseen = "The log's first bill was this much larger than what it shows: a hidden prompt and tools."
        if replay.setup.as_recorded:
            unseen = "Billed, but not shown by the log: mostly the app's own prompt and tools."
        blocks.append(_block("hidden", "", sections.hidden, unseen))
    if sections.tools and page == 1:
        definitions = json.dumps(replay.chat.tools, indent=1, ensure_ascii=False)
        blocks.append(
            _block("tools", plural(len(replay.chat.tools), "definition"), sections.tools, definitions)
        )
    for part in parts[(page - 1) * _PAGE : page * _PAGE]:
        section = (
            part.section if part.section in SECTIONS else "history" if part.section == "filler" else "system"
        )
        blocks.append(_block(section, part.message.role, part.tokens, cards.content(part.message)))
    if replay.counter.request_tokens and page >= pages:
        blocks.append(
            _block("question", "", replay.counter.request_tokens, "(The provider primes the reply.)")
        )
    st.html(f'<div class="cv-sent">{"".join(blocks) or "Nothing is sent yet."}</div>')


def _block(section: str, role: str, tokens: int, content: str) -> str:
    look = SECTIONS[section]
    meta = " · ".join(filter(None, (f"<b>{look.label}</b>", role, plural(tokens, "token"))))
    rest = len(content) - _MOST_CHARACTERS
    shown = escape(content[:_MOST_CHARACTERS]) + (
        f" … {rest:,} more characters in the download." * (rest > 0)
    )
    is_open = len(content) <= _OPEN_CHARACTERS or section in ("summary", "record", "retrieved")
    return (
        f'<details style="border-color:{look.fill}"{" open" * is_open}>'
        f'<summary class="cv-meta">{meta}</summary><p class="cv-text" dir="auto">{shown}</p></details>'
    )
