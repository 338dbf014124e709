"""What every page has: navigation, the stylesheet, the sidebar, the visitor's kept work, and messages."""

from collections.abc import Callable
from contextvars import ContextVar
from copy import copy

import streamlit as st

from ctxviz.scenario import examples
from ctxviz.text import caching
from ctxviz.ui import (
    buttons,
    charts,
    following,
    linked,
    live,
    meaning,
    presenter,
    sharing,
    sidebar,
    state,
    storage,
    styles,
    text,
    working,
)

_inside_main: ContextVar[bool] = ContextVar("inside_main", default=False)


def _menu() -> dict[str, list[st.Page]]:
    return {
        "": [
            st.Page("pages/desk.py", title="Desk", default=True),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/cost.py", title="Cost"),
            st.Page("pages/cache.py", title="Cache"),
            st.Page("pages/lessons.py", title="Lessons"),
        ],
        "More": [
            st.Page("pages/tokens.py", title="Tokens"),
            st.Page("pages/position.py", title="Position"),
        ],
    }


_MENU = state.Slot("menu", factory=_menu)  # making a page looks for its file


def main() -> None:
    try:
        with state.one_run():
            _run()
    finally:
        caching.forget_soon()


def _run() -> None:
    # A page can be run only once, and the last run may still hold its own.
    menu = {section: list(map(copy, pages)) for section, pages in _MENU.get().items()}
    current = st.navigation(menu, position="top")
    st.set_page_config(f"{current.title} · ctxviz", "🗂️", "wide", initial_sidebar_state=250)
    state.HAS_DIALOG.set(False)
    sharing.note_address(current.url_path)
    following.prepare()
    storage.restore()
    st.html(styles.html(desk_only=not current.url_path, presenting=presenter.is_on()))
    charts.PRESENTING.set(presenter.is_on())
    _use_workspace(current.url_path == "lessons")
    live.follow_shape()
    linked.go_to_request()
    sidebar.show()
    # This stands before the page, so that the scripts keep their place whatever it draws.
    above = st.container(key="above", gap="xsmall")
    with above:
        buttons.listen()
        storage.veil()
    entered = _inside_main.set(True)
    try:
        with state.refusals_told():
            scenario = state.scenario()
            if following.is_waiting() and current.url_path != "tokens":
                following.show_waiting()
            elif scenario.too_large and current.url_path != "tokens":
                storage.ask_to_reopen()
            elif not scenario.setup.policy.needs_embeddings or meaning.is_ready(scenario.chat):
                with working.in_view(above, current.url_path):
                    current.run()
    finally:
        _inside_main.reset(entered)
        deferred = state.take_deferred()
    # Drawn last, since the page may have changed the scenario.
    storage.keep(above)
    if presenter.is_on():
        presenter.show(above)
    following.banner(above)
    if linked.is_in_use() or storage.fault():
        with above.container(gap="xsmall"):
            linked.banner()
            storage.warning()
    if told := state.take_messages():
        above.html("".join(text.notice_html(message, tone) for message, tone in told))
    if deferred and not state.HAS_DIALOG.get():
        deferred()


def page(show: Callable[[], None]) -> None:
    """Run a page. On a cold server, a deep link starts at the page's script and skips `app.py`."""
    if _inside_main.get():
        show()
    else:
        main()


def _use_workspace(is_lesson: bool) -> None:
    if is_lesson and state.LESSON not in state.workspaces():
        state.workspaces()[state.LESSON] = state.Workspace(examples.example(examples.DEFAULT))
    state.use(state.LESSON if is_lesson else linked.home())
