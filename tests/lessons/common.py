import re
from dataclasses import replace

from ctxviz.lessons import check, read
from ctxviz.lessons.desks import Desk, build
from ctxviz.lessons.loading import SHIPPED
from tests.conftest import ROOT

LESSONS = dict(enumerate(map(read, sorted(SHIPPED.glob("*.toml"))), 1))
MANUAL = (ROOT / "docs" / "writing-lessons.md").read_text("utf-8")
OWN_LESSON = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def task_desk(number, **changes):
    lesson = LESSONS[number]
    return build(Desk(**changes).over(lesson.desk_of(lesson.task)))


def attempt(number, edit=lambda scenario: scenario, **changes):
    return check(LESSONS[number], edit(task_desk(number, **changes)), reminded=changes.get("reminder", False))


def changed(**fields):
    return lambda scenario: replace(scenario, **fields)


# Lesson 8 needs the embedding model, so a test of it is no quick one.
OFFLINE = {number: lesson for number, lesson in LESSONS.items() if number != 8}
