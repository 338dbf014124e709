"""Where a visitor is in the lessons, and their work on each step. The browser keeps places and ticks."""

from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from ctxviz.chat import Json
from ctxviz.errors import InputError
from ctxviz.lessons import Broken, Lesson, Result, desks, every_lesson
from ctxviz.scenario import Scenario
from ctxviz.ui import state, storage
from ctxviz.ui.desk import OPEN_TAB
from ctxviz.ui.state import Slot

_TABS = {"sent": "What was sent", "memory": "Memory"}


@dataclass
class Sheet:
    """One visitor's work on one step. Each has its own, so moving about loses nothing."""

    lesson: Lesson
    workspace: state.Workspace
    reminded: bool
    guess: str | None = None  # empty if the answer was shown without one
    hinted: bool = False
    checked: tuple[Scenario, bool, Result] | None = None


@dataclass
class Progress:
    number: int = 1
    places: dict[int, int] = field(default_factory=dict)  # the step at which each lesson was left
    scenes: dict[int, int] = field(default_factory=dict)  # and its last scene seen
    solved: set[int] = field(default_factory=set)
    sheets: dict[tuple[int, int], Sheet] = field(default_factory=dict)
    is_chosen: bool = False  # by a link or a click, so the place that the browser kept does not replace it

    @property
    def step(self) -> int:
        return self.places.get(self.number, 0)

    @property
    def sheet(self) -> Sheet:
        return self.sheets[self.number, self.step]


_PROGRESS = Slot("lesson_progress", factory=lambda: _from_address(len(every_lesson())))


def current(lessons: list[Lesson | Broken]) -> Progress:
    now = _PROGRESS.get()
    if kept := storage.take_lessons():
        _resume(now, kept, len(lessons))
    # A lesson's file may have been removed or shortened since.
    now.number = min(now.number, len(lessons))
    if isinstance(lesson := lessons[now.number - 1], Lesson):
        now.places[now.number] = min(now.step, len(lesson.steps) - 1)
    storage.keep_lessons(
        {"lesson": now.number}
        | {f"step {number}": step for number, step in now.places.items()}
        | {f"solved {number}": True for number in now.solved}
    )
    address = {"lesson": now.number, "step": now.step}
    wanted = {name: str(value) for name, value in address.items() if value}
    others = {name: value for name, value in st.query_params.items() if name not in address}
    if st.query_params.to_dict() != others | wanted:
        st.query_params.from_dict(others | wanted)
    return now


def go(lessons: list[Lesson | Broken], number: int, step: int | None = None) -> None:
    """Go to a step, or to where that lesson was left. As a callback, it runs before the sidebar."""
    now = _PROGRESS.get()
    now.number, now.is_chosen = number, True
    if step is not None:
        now.places[number] = step
    if isinstance(lesson := lessons[number - 1], Lesson):
        if 0 < now.step < len(lesson.steps) - 1:
            now.scenes[number] = now.step
        with suppress(InputError):  # the page meets it again, and shows it
            lay_out(lesson)


def lay_out(lesson: Lesson) -> bool:
    """Put this step's work on the desk. Returns whether anything else was there."""
    now = _PROGRESS.get()
    step, sheet = lesson.steps[now.step], now.sheets.get((now.number, now.step))
    desk = lesson.desk_of(step)
    if sheet is None or sheet.lesson is not lesson:
        sheet = Sheet(lesson, state.Workspace(desks.build(desk)), desk.reminder)
        if desk.turn is not None:
            sheet.workspace.replay = replay = sheet.workspace.scenario.replay()
            sheet.workspace.selected = desks.shown(desk, replay).number
        now.sheets[now.number, now.step] = sheet
    if state.workspaces()[state.LESSON] is sheet.workspace:
        return False
    state.workspaces()[state.LESSON] = sheet.workspace
    OPEN_TAB.set(_TABS.get(step.view, "Chat"))
    return True


def start_again(lesson: Lesson) -> None:
    """Put this step's desk back as it began, as one step that Undo takes back."""
    now = _PROGRESS.get()
    old = now.sheets.pop((now.number, now.step))
    lay_out(lesson)
    now.sheet.hinted, new = old.hinted, now.sheet.workspace
    new.earlier = old.workspace.earlier
    if old.workspace.scenario != new.scenario:
        new.earlier.append(old.workspace.scenario)


def _from_address(count: int) -> Progress:
    numbers = {str(number): number for number in range(1, count + 1)}
    asked, step = st.query_params.get("lesson", "1"), st.query_params.get("step", "")
    if asked not in numbers:
        state.tell(f"The link names no lesson: they run from 1 to {count}. This is the first.", "warning")
        return Progress(is_chosen=True)
    place = int(step) if step.isdecimal() and len(step) < 4 else 0
    return Progress(numbers[asked], {numbers[asked]: place}, is_chosen="lesson" in st.query_params)


def _resume(now: Progress, kept: Json, count: int) -> None:
    numbers = range(1, count + 1)
    figures = {name: value for name, value in kept.items() if isinstance(value, int) and value >= 0}
    places = {number: figures[f"step {number}"] for number in numbers if f"step {number}" in figures}
    now.solved |= {number for number in numbers if figures.get(f"solved {number}")}
    now.places = places | now.places if now.is_chosen else places
    if not now.is_chosen:
        now.number = figures.get("lesson") or now.number
