"""The Lessons page: predict, see it on the live desk, then do a task that the engine checks."""

from functools import partial

import streamlit as st

from ctxviz.chat import Chat
from ctxviz.errors import InputError
from ctxviz.lessons import Broken, every_lesson
from ctxviz.ui import meaning, presenter, state, text
from ctxviz.ui.lessons import progress, steps, views
from ctxviz.ui.lessons.progress import Lessons, Progress

_PARTS = ("1 Predict", "2 See it", "3 Task")


def show() -> None:
    lessons = every_lesson()
    now = progress.current(lessons)
    lesson = lessons[now.number - 1]
    presenter.lead(partial(progress.advance, now, lessons, is_presenting=True), partial(_path, lessons, now))
    panel = st.container(key="lesson", gap="xsmall")
    with panel:
        _header(lessons, now)
    if isinstance(lesson, Broken):
        _broken(f"“{lesson.title}” cannot be opened.", "Mend its file and reload.", lesson.cause)
        progress.note_for_sharing(now)
        return
    by_meaning = lesson.desk_of(lesson.steps[now.step]).tune.get("search", "words") != "words"
    if by_meaning and not meaning.is_ready(Chat()):  # building its desk would download the model unseen
        progress.note_for_sharing(now)
        return
    try:
        # On a first visit, the sidebar has been drawn for some other desk.
        if progress.lay_out(lesson):
            st.rerun()
        with panel:
            shows_view = steps.show(lesson, now)
        if shows_view:
            step = lesson.steps[now.step]
            views.show(step, lesson.desk_of(step), now.sheet)
    except InputError as error:
        _broken(f"This step of “{lesson.title}” cannot be opened.", "", str(error))
    progress.note_for_sharing(now)


def _header(lessons: Lessons, now: Progress) -> None:
    def title(number: int) -> str:
        each = lessons[number - 1]
        sign = "⚠ " if isinstance(each, Broken) else "✓ " * (number in now.solved)
        return f"{sign}{number}. {each.title}"

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson_header"):
        st.selectbox(
            "Lesson",
            range(1, len(lessons) + 1),
            format_func=title,
            filter_mode=None,
            label_visibility="collapsed",
            # A new tick changes the titles, which only a new widget shows.
            **state.bind(f"lesson_number_{len(now.solved)}", now.number, partial(progress.go, lessons)),
        )
        solved = f"{len(now.solved)} of {len(lessons)} solved"
        st.html(f'<p class="cv-caption cv-solved">{"✓ " * bool(now.solved)}{solved}</p>', width="content")
        if last := progress.last_step(lessons[now.number - 1]):
            firsts = dict(zip(_PARTS, (0, now.scene, last), strict=True))
            part = _PARTS[(now.step > 0) + (now.step == last)]
            st.segmented_control(
                "Step",
                _PARTS,
                required=True,
                label_visibility="collapsed",
                **state.bind(
                    "lesson_part", part, lambda chosen: progress.go(lessons, now.number, firsts[chosen])
                ),
            )
        beside = partial(progress.beside, now, lessons, is_presenting=presenter.is_on())
        can_ask_again = presenter.is_on() and now.guess is not None
        st.button(
            "Previous",
            key="lesson_back",
            disabled=not (beside(-1) or can_ask_again),
            on_click=progress.move,
            args=(lessons, -1),
        )
        st.button(
            "Continue" if now.step < last else "Next lesson",
            key="lesson_onward",
            disabled=not beside(1),
            on_click=progress.move,
            args=(lessons, 1),
        )


def _path(lessons: Lessons, now: Progress) -> None:
    """Which lessons a presenter's clicker goes through."""

    def choose(numbers: list[int]) -> None:
        now.path = tuple(sorted(numbers))

    def begin() -> None:
        progress.go(lessons, path[0] if path else 1)
        progress.guess(None)

    numbers = range(1, len(lessons) + 1)
    path = [number for number in numbers if number in now.path]
    with st.popover(f"Lessons {', '.join(map(str, path))}" if path else "All lessons", key="lesson_path"):
        st.pills(
            "The clicker goes through",
            numbers,
            selection_mode="multi",
            **state.bind("lesson_path_numbers", path, choose),
        )
        st.button("Go to the start", key="lesson_begin", on_click=begin)


def _broken(headline: str, advice: str, cause: str) -> None:
    text.headline(headline, f"{advice} The other lessons still open.".strip())
    text.notice(cause, "error")
