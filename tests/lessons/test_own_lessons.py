"""A lesson of one's own is one more file, and a broken one spoils no other."""

import os
from typing import get_args

import pytest
from streamlit.testing.v1 import AppTest

from ctxviz.errors import InputError
from ctxviz.lessons import Broken, Lesson, check, every_lesson, read
from ctxviz.lessons.desks import Desk, build
from ctxviz.lessons.lesson import Freedom, Spotlight, View
from ctxviz.lessons.measures import MEASURES
from tests.conftest import ROOT
from tests.lessons.common import LESSONS, MANUAL, OFFLINE, OWN_LESSON


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("CTXVIZ_LESSONS", str(tmp_path))
    return tmp_path / "room.toml"


def open_page(**query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page("pages/lessons.py")
    app.query_params.update(query)
    return app.run()


def words(app):
    assert not app.exception
    return " ".join(each.proto.body for each in app.main.get("html"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_manuals_lesson_works_however_it_is_saved(file, encoding):
    file.write_text(OWN_LESSON.replace("The room", "The café’s room"), encoding, newline="\r\n")
    lesson = every_lesson()[7]
    assert (lesson.title, lesson.answer()) == ("The café’s room number", "No")
    assert "412" in lesson.fill(lesson.scenes[0].text, lesson.scenes[0])
    assert [check(lesson, build(desk)).solved for desk in (lesson.desk, lesson.solution)] == [False, True]


def test_a_hosts_first_lesson_keeps_the_number_that_its_links_and_ticks_have(file):
    file.write_text(OWN_LESSON, "utf-8")
    assert "still know the room" in words(open_page(lesson="8"))
    assert every_lesson()[8] == LESSONS[8]


def test_the_manual_names_every_key_measure_and_view():
    names = [*Desk.model_fields, *MEASURES, *get_args(View), *get_args(Freedom), *get_args(Spotlight)[1:]]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"The room number"', "“The room number”", "not valid TOML: Invalid value (at line 1"),
        ("hint =", "hnit =", "task.hnit: There is no such key."),
        ('hint = "Pin it."', "", "task.hint: It is missing."),
        ("window = 60", 'window = "wide"', "desk.window: Input should be a valid integer"),
        ('"trim"', '"trimm"', "desk: There is no policy named 'trimm'"),
        ("desk.window = 200", "desk.tune.max_turn = 2", "scenes.1.desk: A policy has no field 'max_turn'"),
        ("desk.window = 200", "desk.tune.low_mark = 2", "must be a number from 0 to 1"),
        ("desk.window = 200", 'desk.example = "shop"', "no example named 'shop'"),
        ("desk.window = 200", "desk.sizes.turns = 5000", "from 1 to 1,000 turns"),
        ("window = 60", 'example = "name"', "only one of example, chat and sizes"),
        ("{may_send}", "{may_sent}", "Did you mean may_send?"),
        ("{may_send}", "{sent.real}", "no figure named 'sent.real'"),
        ("{may_send}", "{may_send", "expected '}'"),
        ('has = "412"', "at_least = 1", "The condition on answer needs has, lacks or says."),
        ('figure = "answer", ', "", "A condition needs a figure"),
        ("title =", "version = 2\ntitle =", "version: Input should be 1"),
        ('"pins"]', '"pin"]', "no control named 'pin'"),
    ],
)
def test_a_broken_file_is_named_with_its_cause(file, right, wrong, cause):
    file.write_text(OWN_LESSON.replace(right, wrong), "utf-8")
    broken = (others := every_lesson()).pop(7)
    assert broken.title == "room.toml"
    assert cause in broken.cause
    assert [type(each) for each in others] == [Lesson] * len(LESSONS)


def test_a_huge_file_and_a_wrong_folder_are_refused(file):
    assert every_lesson()[7] == Broken("CTXVIZ_LESSONS", "It names no folder with .toml files in it.")
    file.write_text("#" * 1_000_001)
    with pytest.raises(InputError, match="a lesson may have 1,000,000"):
        read(file)


def test_the_page_shows_a_cause_and_then_the_mended_lesson(file):
    file.write_text(OWN_LESSON.replace("hint =", "hnit ="), "utf-8")
    app = open_page(lesson="8")
    assert "“room.toml” cannot be opened" in words(app)
    for seconds, (text, shown) in enumerate(
        [(OWN_LESSON.replace("[1, 3]", "[1, 9]"), "There is no turn 9"), (OWN_LESSON, "still know the room")]
    ):
        file.write_text(text, "utf-8")
        os.utime(file, (seconds, seconds))
        assert shown in words(app.run())


def test_every_shipped_step_draws_and_leaves_the_visitors_desk_alone():
    app = open_page()
    for lesson in OFFLINE.values():
        assert not app.get("plotly_chart"), "nothing may give the prediction away"
        if lesson.predict.choices:
            app.button(key="lesson_choice_0").click().run()
            assert lesson.answer() in words(app)
        for step in lesson.steps[1:]:
            app.button(key="lesson_onward").click().run()
            assert lesson.fill(step.text, step)[:12].split("'")[0] in words(app)
            assert "cannot be opened" not in words(app)
            assert not any("Send to the desk" in button.label for button in app.button)
        if not app.button(key="lesson_onward").disabled:
            app.button(key="lesson_onward").click().run()
    own = app.session_state["workspaces"]["own"]
    assert own.scenario is own.start


@pytest.mark.parametrize("lesson", ["0", "99", "three", "²"])
def test_a_link_to_no_lesson_opens_the_first_and_says_so(lesson):
    shown = words(open_page(lesson=lesson, step="-1"))
    assert f"they run from 1 to {len(LESSONS)}" in shown
    assert "Does the model know her name?" in shown


def test_a_released_file_with_stems_still_opens(file):
    file.write_text(OWN_LESSON.replace("hint =", 'stems."room is 412" = ["room", "412"]\nhint ='), "utf-8")
    lesson = read(file)
    assert check(lesson, build(lesson.solution)).solved


def test_a_step_whose_desk_cannot_be_built_says_why_and_spoils_nothing_else(file):
    file.write_text(OWN_LESSON.replace("desk.window = 200", "desk.pins = [9]"), "utf-8")
    built = build.cache_info()
    every_lesson()
    assert build.cache_info() == built, "listing the lessons builds no desk"
    app = open_page(lesson="8", step="1")
    assert "There is no turn 9" in words(app)
    assert "Get the room number" in words(app.button(key="lesson_onward").click().run())


def test_a_lesson_that_was_played_opens_at_its_question():
    app = open_page(lesson="1")
    app.button(key="lesson_choice_0").click().run()
    app.button(key="lesson_onward").click().run()
    for number in (5, 1):
        app.selectbox(key="lesson_number_0").set_value(number).run()
    assert "Make a guess first" in words(app)


def test_a_link_opens_a_scene_at_its_request():
    shown = words(open_page(lesson="3", step="4", request="9"))
    assert "always keep the first message" in shown
    assert "request 9 of 14" in shown
