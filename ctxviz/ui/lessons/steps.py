"""The lesson's own panel for each kind of step: its few lines of text, and what to press."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import streamlit as st

from ctxviz.chat import excerpt
from ctxviz.lessons import Lesson, check, desks, every_lesson
from ctxviz.ui import live, presenter, state, text
from ctxviz.ui.desk import cards
from ctxviz.ui.lessons import controls, progress
from ctxviz.ui.lessons.progress import Progress, Sheet

_QUOTED_WHOLE = 300


def show(lesson: Lesson, now: Progress) -> bool:
    """Returns whether the step's view may be drawn: before a guess, it would give the answer away."""
    if now.step == 0:
        (_question if now.guess is None else _outcome)(lesson, now)
        return now.guess is not None
    (_task if now.step == len(lesson.steps) - 1 else _scenes)(lesson, now)
    return True


def _question(lesson: Lesson, now: Progress) -> None:
    predict = lesson.predict

    def commit(guess: str) -> None:
        progress.guess(guess)
        progress.go(every_lesson(), now.number)

    with st.container(key="lesson_question"):
        text.say(lesson.fill(predict.text, predict))
        if predict.quotes:
            st.html(f'<div class="cv-quotes">{"".join(_quotes(lesson))}</div>')
        text.headline(lesson.fill(predict.question, predict))
        if predict.choices:
            with st.container(horizontal=True, gap="xsmall", key="lesson_choices"):
                for at, choice in enumerate(predict.choices):
                    label = _plain(choice.text)
                    st.button(label, key=f"lesson_choice_{at}", on_click=commit, args=(choice.text,))
        else:
            _ask_number(commit)
        if presenter.is_on():
            st.button("Show the answer", key="lesson_reveal", size="small", on_click=commit, args=("",))
        else:
            text.caption("Make a guess first. Then the desk shows what really happens.")


def _ask_number(commit: Callable[[str], None]) -> None:
    def submitted() -> None:
        if (number := state.reported("lesson_guess")) is None:
            state.tell("Type a number first.", "warning")
        else:
            commit(f"{number:,}")

    with (
        st.form("lesson_number", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.number_input("Your guess", value=None, step=1, key="lesson_guess", width=170)
        st.form_submit_button("Show me", type="primary", on_click=submitted)


def _quotes(lesson: Lesson) -> Iterator[str]:
    desk = lesson.desk_of(lesson.predict)
    replay = state.memo("lesson_quotes", desk, desks.build(desk).replay)
    for turn in lesson.predict.quotes:
        said = replay.chat.messages[desks.request_of(replay, turn).question].text
        yield cards.card("", f"turn {turn}", cards.body(excerpt(said, _QUOTED_WHOLE), _QUOTED_WHOLE))


def _outcome(lesson: Lesson, now: Progress) -> None:
    guess, answer = now.guess, lesson.answer()
    tone: text.Tone = "good" if guess == answer else "warning" if guess else "info"
    said = f"You said “{guess}”. " * bool(guess)
    verdict = f"Right: {answer}." if guess == answer else f"{said}The answer is “{answer}”."
    explanation = lesson.fill(lesson.predict.explanation, lesson.predict)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson_outcome"):
        text.notice(explanation, tone, title=verdict)
        st.button("Ask again", size="small", type="tertiary", on_click=progress.guess, args=(None,))


def _scenes(lesson: Lesson, now: Progress) -> None:
    def open_scene(step: int) -> None:
        if step == now.step:
            progress.start_again(lesson)
        progress.go(every_lesson(), now.number, step)

    with st.container(horizontal=True, gap="xsmall", key="lesson_scenes"):
        for step, scene in enumerate(lesson.scenes, 1):
            st.button(
                _plain(scene.label),
                key=f"lesson_scene_{step}",
                size="small",
                type="primary" if step == now.step else "secondary",
                on_click=open_scene,
                args=(step,),
            )
    scene, space = lesson.scenes[now.step - 1], now.sheet.workspace
    text.say(lesson.fill(scene.text, scene))
    if space.scenario != space.start:
        text.caption("You have changed this scene. Press its button to see it as described.")


def _task(lesson: Lesson, now: Progress) -> None:
    task, sheet = lesson.task, now.sheet
    text.say(lesson.fill(task.text, task))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="lesson_controls"):
        for name in task.controls:
            controls.show(name)
        with st.container(horizontal=True, gap="xsmall", width="content"):
            st.button("Check", key="lesson_check", type="primary", on_click=_check, args=(lesson, now))
            if sheet.hinted:
                st.button("Show a solution", on_click=_show_solution, args=(lesson, sheet))
            else:
                st.button("Hint", on_click=_hint, args=(sheet,))
            st.button("Start again", on_click=progress.start_again, args=(lesson,))
    # A verdict is on one request of one desk, and goes as soon as another is on show.
    if sheet.checked and sheet.checked[0] == sheet.on_show():
        result = sheet.checked[1]
        if result.unsure:
            text.notice(result.text, "warning", title="The check is unsure.")
        else:
            tone: text.Tone = "good" if result.solved else "error"
            text.notice(result.text, tone, title="Solved." if result.solved else "Not yet.")
    elif sheet.hinted:
        text.notice(lesson.fill(task.hint, task), title="Hint.")


def _check(lesson: Lesson, now: Progress) -> None:
    sheet = now.sheet
    # It is the answer on screen that is judged, and with the real model off that is the stand-in's.
    judged = sheet.workspace.scenario if live.chosen() else replace(sheet.workspace.scenario, answers={})
    with state.refusals_told():
        result = check(lesson, judged, reminded=sheet.reminded)
        if result.request is not None:
            state.select(result.request)  # so the reply under the verdict is the one that was judged
        sheet.checked = (sheet.on_show(), result)
        if result.solved:
            now.solved.add(now.number)


def _hint(sheet: Sheet) -> None:
    sheet.hinted, sheet.checked = True, None


def _show_solution(lesson: Lesson, sheet: Sheet) -> None:
    with state.refusals_told():
        state.update(desks.build(lesson.solution))
        sheet.reminded = lesson.solution.reminder


def _plain(label: str) -> str:
    """A button's label is Markdown, so each sign in it is escaped."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", label)
