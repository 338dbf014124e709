"""What the lessons and the guide say is what the engine does."""

import re
from itertools import pairwise

import pytest

from ctxviz.cost.what_if import Sizes
from ctxviz.lessons import Lesson, check, every_lesson
from ctxviz.lessons.desks import Desk, build, shown
from ctxviz.lessons.measures import measured
from ctxviz.policy import PRESETS, SETTINGS
from tests.conftest import ROOT
from tests.lessons.common import LESSONS


def scene(number, label):
    lesson = LESSONS[number]
    step = next(each for each in lesson.scenes if each.label == label)
    return lesson.desk_of(step), lesson.fill(step.text, step)


def verdicts(desk):
    replay = build(desk).replay()
    request = shown(desk, replay)
    return [(m.role, replay.verdict(request, at)) for at, m in enumerate(replay.chat.messages[: request.end])]


@pytest.mark.parametrize(
    "lesson", [each for each in every_lesson() if each != LESSONS[8]], ids=lambda lesson: lesson.title
)
def test_every_lesson_plays_from_start_to_end(lesson):
    assert isinstance(lesson, Lesson), lesson.cause
    assert lesson.answer()
    assert lesson.fill(lesson.predict.explanation, lesson.predict)
    for step in lesson.steps:
        assert measured(lesson.desk_of(step), "sent") > 0
        assert lesson.fill(step.text, step)
    assert not check(lesson, build(lesson.desk_of(lesson.task))).solved
    result = check(lesson, build(lesson.solution), reminded=lesson.solution.reminder)
    assert result.solved, result.text


def test_the_lesson_on_meaning_plays_and_each_scene_is_as_it_says(embeddings):
    lesson = LESSONS[8]
    test_every_lesson_plays_from_start_to_end(lesson)
    assert [measured(lesson.desk_of(step), "kept") for step in lesson.steps] == [0, 1, 0, 1, 1, 0]
    shelf = build(scene(8, "By meaning")[0]).replay().requests[-1].retrieval
    closest = max(shelf.hits, key=lambda hit: hit.by_meaning)
    assert ("cheesecake" in closest.text, closest.by_words) == (True, 0)


@pytest.mark.parametrize("number", LESSONS)
def test_a_step_is_short_and_a_task_states_its_bounds(number):
    lesson = LESSONS[number]
    assert max(len(lesson.fill(step.text, step)) for step in lesson.steps) <= 230
    stated = re.findall(r"\d+(?:[.,]\d+)*", lesson.task.text)
    bounds = {
        bound
        for need in lesson.task.needs
        for bound in (need.at_least, need.at_most)
        if bound and need.figure not in ("timestamps", "fetched")
    }
    assert {float(each.replace(",", "")) for each in stated} == bounds


@pytest.mark.parametrize("number", LESSONS)
def test_the_guide_has_the_computed_answer_and_the_checked_solution(number):
    lesson, steps = LESSONS[number], []
    solution = lesson.task.solution
    steps += [PRESETS[solution.policy].label] if solution.policy else []
    steps += [f"pin turn {turn}" for turn in solution.pins]
    steps += [f"{SETTINGS[name].label} {value}" for name, value in solution.tune.items()]
    steps += [f"reply reserve {solution.reserve}"] * bool(solution.reserve) + ["reminder"] * solution.reminder
    row = f"| {number}. {lesson.title} | {lesson.answer()} | {', '.join(steps).capitalize()} |"
    assert row in (ROOT / "docs" / "teaching.md").read_text("utf-8")


def test_a_prediction_follows_its_desk():
    def on(number, **changes):
        lesson = LESSONS[number]
        return lesson.model_copy(update={"desk": Desk(**changes).over(lesson.desk)}).answer()

    assert on(1, policy="keep-all") == "Yes, it has just been told"
    assert on(2, window=2000) == "5"
    assert on(3, window=4000) == "It offers the lemon cake"
    assert on(3, policy="keep-all") == "An error appears"
    assert on(4, window=2400) == "The summary"
    assert on(7, system="", facts="") == "Near the start"


@pytest.mark.parametrize(
    ("number", "label", "words"),
    [
        (1, "With history", "68 tokens"),
        (2, "Cut short", "3,150 sent of 3,160 leaves 10 tokens"),
        (
            2,
            "How many fit?",
            "951 characters. 16 copies of it fit in 4,000 tokens, and 10 copies leave 1,622",
        ),
        (4, "A summary misses", "no room for “driving over”"),
        (5, "Twice the turns", "42,000 tokens against 11,000, or 3.8 times"),
        (5, "Half the size", "at turn 100."),
        (5, "Half the size", "at turn 141."),
        (6, "Time at the top", "hits fall to 0%"),
        (6, "Trim every turn", "It costs $0.327, where keeping everything would cost $0.0845"),
        (6, "Trim in chunks", "$0.0684"),
    ],
)
def test_the_figures_of_a_scene(number, label, words):
    assert words in scene(number, label)[1]


@pytest.mark.parametrize(
    ("number", "label", "answer"),
    [
        (1, "With history", "Your name is Mirela"),
        (1, "Without", "I don't see"),
        (1, "Tell it again", "I don't see"),
        (3, "Strict trimming", "Our banana walnut loaf"),
        (3, "Ask what was lost", "I don't see"),
        (4, "A wrong summary", "allergic to lemons"),
        (4, "The next day", "what you mean"),
        (4, "With a record", "order: 1224; product: table lamp; colour wanted: dark green"),
        (7, "Buried", "allergic to walnuts"),
    ],
)
def test_the_answer_in_a_scene(number, label, answer):
    assert answer in measured(scene(number, label)[0], "answer")


def test_the_shops_record_says_each_thing_once():
    record = build(scene(4, "With a record")[0]).replay().requests[-1].record.text
    assert [record.count(each) for each in ("Tomas", "1224", "dark green")] == [1, 1, 1]


def test_no_reply_in_the_chat_knows_what_its_request_was_not_sent():
    messages = build(scene(1, "Tell it again")[0]).chat.messages
    assert [each.text for each in messages[4:] if each.role == "assistant" and "Mirela" in each.text] == []


def test_the_wall():
    assert measured(scene(2, "Rejected")[0], "reply_room") < 0
    replay = build(LESSONS[2].desk).replay()
    sent = [request.input_tokens for request in replay.requests]
    assert len({later - earlier for earlier, later in pairwise(sent)}) == 1
    assert {request.reply_tokens for request in replay.requests[:13]} == {100}
    assert replay.reply_room(replay.requests[11]) == 100
    assert replay.requests[0].sections.system + replay.requests[0].sections.facts == 3000 / 2
    large = Desk(sizes=Sizes(fixed_tokens=7850, question_tokens=50, turns=1), window=8000)
    assert (measured(large, "sent"), measured(large, "reply_room")) == (7900, 100)


def test_a_document_rides_along():
    desk = scene(2, "A document")[0]
    replay = build(desk).replay()
    assert [desk.document in [m.text for m in replay.sent(each)] for each in replay.requests] == [True] * 4


def test_where_the_cut_falls():
    def kept(label):
        return [(at, role) for at, (role, fate) in enumerate(verdicts(scene(3, label)[0])) if fate == "kept"]

    assert kept("One turn earlier")[1] == (3, "user")
    assert kept("A ragged cut")[1][1] == "assistant"
    assert kept("Strict trimming")[1][1] == "user"
    assert len(kept("Strict trimming")) < len(kept("A ragged cut"))
    first, after_the_gap = kept("Keep the first")[1:3]
    assert first == (1, "user")
    assert after_the_gap[0] > 3


def test_a_search_needs_a_shared_word():
    desk = scene(4, "A search misses")[0]
    assert measured(desk, "kept") == 0
    assert measured(Desk(ask="Which cake would you suggest?").over(desk), "kept") == 1


def test_the_next_day():
    fates = [fate for _, fate in verdicts(scene(4, "The next day")[0])]
    assert [at for at, fate in enumerate(fates) if fate == "dropped"] == [1, 2, 3, 4]
    assert [role for role, _ in verdicts(scene(4, "With a record")[0])] == ["system", "user"]


def test_a_timestamp_at_the_end_and_a_reminder_mend_what_they_should():
    assert measured(scene(6, "Time at the end")[0], "hit_rate") > 0.85
    assert [measured(scene(7, label)[0], "buried") for label in ("Buried", "A reminder")] == [1, 0]
