"""Files that run newest first, and times that run past midnight."""

import pytest

from ctxviz.files import load
from tests.files.common import assistant, lines, load_text, open_json, said, user

CHAT = [user("q1"), assistant("a1"), user("q2"), assistant("a2")]
SAID = [(m["role"], m["content"]) for m in CHAT]
SAVES = {
    "csv": lambda timed: load_text(
        "time,role,content\n" + "".join("{timestamp},{role},{content}\n".format(**m) for m in timed)
    ),
    "list": open_json,
    "body": lambda timed: open_json({"messages": timed}),
    "lines": lambda timed: load(lines(*timed)),
}


def at_minutes(*minutes):
    return [m | {"timestamp": f"2026-03-01T09:0{n}:00"} for m, n in zip(CHAT, minutes, strict=True)]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("minutes", "order"),
    [((1, 2, 3, 4), (3, 2, 1, 0)), ((1, 1, 2, 2), (3, 2, 1, 0)), ((1, 1, 2, 2), (2, 3, 0, 1))],
)
def test_newest_first_is_turned_round(save, minutes, order):
    loaded = SAVES[save]([at_minutes(*minutes)[at] for at in order])
    assert said(loaded) == SAID
    assert "newest first" in loaded.notices[0]


@pytest.mark.parametrize("save", SAVES)
def test_one_time_out_of_step_changes_nothing(save):
    loaded = SAVES[save](at_minutes(1, 3, 2, 4))
    assert (said(loaded), loaded.notices) == (SAID, ())


def test_prompt_and_response_rows_newest_first():
    assert said(load_text("time,prompt,response\n2026-03-02,q2,a2\n2026-03-01,q1,a1\n")) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "[23:58] User: q1\n[23:59] Assistant: a1\n[00:01] User: q2\n[00:02] Assistant: a2",
        "time,role,text\n23:58,user,q1\n23:59,assistant,a1\n00:01,user,q2\n00:02,assistant,a2",
        "time,role,text\n00:02,assistant,a2\n00:01,user,q2\n23:59,assistant,a1\n23:58,user,q1",
    ],
)
def test_clock_times_run_on_past_midnight(text):
    loaded = load_text(text)
    times = [message.time for message in loaded.chats[0].messages]
    assert (said(loaded), [time - times[0] for time in times]) == (SAID, [0, 60, 180, 240])


def test_clock_times_with_hours_between_them_are_not_newest_first():
    loaded = load_text("time,role,text\n17:00,user,q1\n17:00,assistant,a1\n09:00,user,q2\n09:00,assistant,a2")
    assert said(loaded) == SAID
