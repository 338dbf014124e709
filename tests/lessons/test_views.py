"""Each view under a scene shows what the scene's text says."""

import json
import re

import pytest

from tests.desk.page import chat, plain
from tests.lessons.common import LESSONS
from tests.lessons.test_own_lessons import open_page, words


def scene(number, label):
    step = [each.label for each in LESSONS[number].scenes].index(label) + 1
    return open_page(lesson=str(number), step=str(step))


def marked_row(app):
    return plain(re.search(r'cv-wanted">(.*?)</div>', words(app))[1])


def series(app):
    (chart,) = app.get("plotly_chart")
    return {trace.get("name"): trace["x"] for trace in json.loads(chart.proto.spec)["data"]}


def test_a_search_that_shares_no_word_shows_the_question_and_what_stayed():
    app = scene(4, "A search misses")
    assert "A search by words misses “allergic to walnuts”" in words(app)
    assert "Which dessert would you suggest?" in words(app)
    assert re.fullmatch(r"✕ stayed · turn 2 .*walnuts\. 0\.00", marked_row(app))


@pytest.mark.parametrize(
    ("label", "row"),
    [
        ("By meaning", r"↩ fetched · turn 2 .*cheesecake\. 0\.00 0\.\d\d"),
        ("Meaning misses", r"✕ stayed · turn 4 His birthday candles.*"),
        ("Words find it", r"↩ fetched · turn 4 His birthday candles.*catalogue\. [\d.]+"),
    ],
)
def test_a_search_marks_the_watched_detail(embeddings, label, row):
    assert re.fullmatch(row, marked_row(scene(8, label)))


def test_a_miss_of_a_few_tokens_is_not_drawn_as_a_broken_cache():
    top, end = (series(scene(6, label)) for label in ("Time at the top", "Time at the end"))
    assert len(top["Cache miss"]) == len(end["Miss under 5%"]) == 13
    assert "Cache miss" not in end and "Miss under 5%" not in top


def test_the_scene_on_waiting_is_in_tokens():
    assert "The first request sends 200 tokens, and the last 20,000." in words(scene(5, "Longer is slower"))


def test_a_reply_that_is_cut_short_says_how_much_of_it_came():
    assert re.search(r"The reply · 10 of \d+ tokens", plain(chat(scene(2, "Cut short"))))
