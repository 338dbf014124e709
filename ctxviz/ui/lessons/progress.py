"""Where a visitor is in the lessons, and their work on each step. The browser keeps the place and ticks."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ctxviz.chat import Json
from ctxviz.errors import InputError
from ctxviz.lessons import Broken, Lesson, Result, desks, every_lesson
from ctxviz.ui import linked, presenter, sharing, state, storage
from ctxviz.ui.desk import OPEN_TAB
from ctxviz.ui.state import Slot

Lessons = list[Lesson | Broken]

WORKSHOP = (1, 3, 4, 5)  # the 45 minutes of docs/teaching.md
_TABS = {"sent": "What was sent", "memory": "Memory"}


class Place(NamedTuple):
    lesson: int = 1
    step: int = 0

    def query(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._asdict().items() if value}


@dataclass
class Sheet:
    """One visitor's work on one step. Each has its own, so moving about loses nothing."""

    lesson: Lesson
    workspace: state.Workspace
    reminded: bool
    opened_on: int | None = None  # the request that the step is about; None for the newest
    hinted: bool = False
    checked: tuple[object, Result] | None = None  # what was on show, and the verdict on it

    def on_show(self) -> object:
        return self.workspace.scenario, self.workspace.selected, self.reminded


@dataclass
class Progress:
    place: Place = field(default_factory=Place)
    guess: str | None = None  # this lesson's; empty if the answer was shown without one
    scene: int = 1  # the last one seen of this lesson
    path: tuple[int, ...] = WORKSHOP  # the lessons that a presenter goes through
    solved: set[int] = field(default_factory=set)
    sheets: dict[Place, Sheet] = field(default_factory=dict)
    is_chosen: bool = False  # by a link or a click, so the place that the browser kept does not replace it
    has_moved: bool = False  # since the address was last written
    unnamed: Place = field(default_factory=Place)  # what the page showed while its address named no lesson
    asked_request: int | None = None  # by a link

    @property
    def number(self) -> int:
        return self.place.lesson

    @property
    def step(self) -> int:
        return self.place.step

    @property
    def sheet(self) -> Sheet:
        return self.sheets[self.place]


_PROGRESS = Slot("lesson_progress", factory=lambda: _from_address(len(every_lesson())))


def current(lessons: Lessons) -> Progress:
    now = _PROGRESS.get()
    if kept := storage.take_lessons():
        _resume(now, kept, len(lessons))
    _follow_address(now, lessons)
    storage.keep_lessons(
        {"lesson": now.number, f"step {now.number}": now.step, "path": list(now.path)}
        | {f"solved {number}": True for number in now.solved}
    )
    return now


def go(lessons: Lessons, number: int, step: int = 0) -> None:
    _choose(_PROGRESS.get(), lessons, Place(number, step))
    _prepare(lessons)


def move(lessons: Lessons, by: int) -> None:
    """One press of Continue, or with -1 of Previous."""
    advance(_PROGRESS.get(), lessons, by, is_presenting=presenter.is_on())
    _prepare(lessons)


def guess(given: str | None) -> None:
    """Show the prediction's answer, or with None ask again."""
    _guess(_PROGRESS.get(), given, is_presenting=presenter.is_on())


def advance(now: Progress, lessons: Lessons, by: int, *, is_presenting: bool) -> None:
    """For a presenter, showing the answer is a step too. It touches nothing but `now`, as a clicker needs."""
    is_predicting = is_presenting and now.step == 0 and isinstance(lessons[now.number - 1], Lesson)
    if is_predicting and (now.guess is None) == (by > 0):
        _guess(now, "" if by > 0 else None, is_presenting=True)
    elif place := beside(now, lessons, by, is_presenting=is_presenting):
        _choose(now, lessons, place)
        if is_presenting and by < 0 and now.step == 0 and now.guess is None:
            now.guess = ""


def beside(now: Progress, lessons: Lessons, by: int, *, is_presenting: bool) -> Place | None:
    """The next step, or with -1 the one before. A presenter on the path skips the lessons that are off it."""
    if 0 <= now.step + by <= last_step(lessons[now.number - 1]):
        return Place(now.number, now.step + by)
    is_on_path = is_presenting and now.number in now.path
    order = [number for number in range(1, len(lessons) + 1) if number in now.path or not is_on_path]
    if not 0 <= (at := order.index(now.number) + by) < len(order):
        return None
    return Place(order[at], 0 if by > 0 else last_step(lessons[order[at] - 1]))


def last_step(lesson: Lesson | Broken) -> int:
    return len(lesson.steps) - 1 if isinstance(lesson, Lesson) else 0


def lay_out(lesson: Lesson) -> bool:
    """Put this step's work on the desk. Returns whether anything else was there."""
    now = _PROGRESS.get()
    step, sheet = lesson.steps[now.step], now.sheets.get(now.place)
    desk = lesson.desk_of(step)
    if sheet is None or sheet.lesson is not lesson:
        sheet = Sheet(lesson, state.Workspace(desks.build(desk)), desk.reminder)
        if desk.turn is not None:
            sheet.workspace.replay = replay = sheet.workspace.scenario.replay()
            sheet.workspace.selected = sheet.opened_on = desks.shown(desk, replay).number
        now.sheets[now.place] = sheet
    if state.workspaces()[state.LESSON] is sheet.workspace:
        return False
    state.workspaces()[state.LESSON] = sheet.workspace
    if now.asked_request is not None:
        state.select(now.asked_request)
        now.asked_request = None
    OPEN_TAB.set(_TABS.get(step.view, "Chat"))
    return True


def start_again(lesson: Lesson) -> None:
    """Put this step's desk back as it began, as one step that Undo takes back."""
    now = _PROGRESS.get()
    if (old := now.sheets.pop(now.place, None)) is None:
        return
    lay_out(lesson)
    now.sheet.hinted, new = old.hinted, now.sheet.workspace
    new.earlier = old.workspace.earlier
    if old.workspace.scenario != new.scenario:
        new.earlier.append(old.workspace.scenario)


def _guess(now: Progress, given: str | None, *, is_presenting: bool) -> None:
    now.guess, now.is_chosen = given, True
    now.sheets.pop(now.place, None)  # the sidebar may have changed the desk that the answer is about
    if is_presenting:  # a room must not find the task as a rehearsal left it
        now.sheets = {place: sheet for place, sheet in now.sheets.items() if place.lesson != now.number}


def _choose(now: Progress, lessons: Lessons, place: Place) -> None:
    _arrive(now, lessons, place)
    now.is_chosen = now.has_moved = True


def _prepare(lessons: Lessons) -> None:
    """A callback runs before the sidebar, which is then drawn for the new step's desk at once."""
    if isinstance(lesson := lessons[_PROGRESS.get().number - 1], Lesson):
        with suppress(InputError):  # the page meets it again, and shows it
            lay_out(lesson)


def _arrive(now: Progress, lessons: Lessons, wanted: Place) -> None:
    # A lesson's file may have been removed or shortened since the place was noted.
    number = min(wanted.lesson, len(lessons))
    last = last_step(lessons[number - 1])
    if number != now.number:
        now.guess, now.scene = None, 1
    now.place = Place(number, min(wanted.step, last))
    if 0 < now.step < last:
        now.scene = now.step


def _follow_address(now: Progress, lessons: Lessons) -> None:
    """Each move adds an address to the browser's history, and its Back and Forward go to one of them."""
    named, run = _named(len(lessons)), get_script_run_ctx()
    # On any other run the address may lag behind quick presses, and must not pull the page back.
    is_recalled = run is not None and run.is_history_navigation
    _arrive(now, lessons, (named or now.unnamed) if is_recalled else now.place)
    if named is None and not now.has_moved:
        now.unnamed = now.place
    elif named != now.place and (now.has_moved or not is_recalled):
        ours = (*Place._fields, linked.REQUEST)
        others = {name: value for name, value in st.query_params.items() if name not in ours}
        st.query_params.from_dict(others | now.place.query())
    now.has_moved = False


def note_for_sharing(now: Progress) -> None:
    sheet = now.sheets.get(now.place)
    sharing.note_lesson(now.place.query(), sheet.opened_on if sheet else state.workspace().selected)


def _named(count: int) -> Place | None:
    number = linked.number_in_address("lesson") or 0
    return Place(number, linked.number_in_address("step") or 0) if 1 <= number <= count else None


def _from_address(count: int) -> Progress:
    if named := _named(count):
        return Progress(named, is_chosen=True, asked_request=linked.asked_request())
    if is_asked := "lesson" in st.query_params:
        state.tell(f"The link names no lesson: they run from 1 to {count}. This is the first.", "warning")
    return Progress(is_chosen=is_asked)


def _resume(now: Progress, kept: Json, count: int) -> None:
    numbers = range(1, count + 1)
    figures = {name: value for name, value in kept.items() if isinstance(value, int) and value >= 0}
    now.solved |= {number for number in numbers if figures.get(f"solved {number}")}
    if isinstance(path := kept.get("path"), list):
        now.path = tuple(number for number in numbers if number in path)
    if not now.is_chosen and (number := figures.get("lesson")):
        now.place = Place(number, figures.get(f"step {number}", 0))
