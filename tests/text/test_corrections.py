import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ctxviz.chat import Message
from ctxviz.standin import answer
from ctxviz.text.corrections import Reader, belongs_with
from ctxviz.text.own_words import without_questions
from ctxviz.text.statements import entry_line, identity

CHATTER = "The kettle took 6 minutes to boil. | Ines got back from Oslo on Sunday. | What a grey week."
LINES = (Path(__file__).parent / "corrections.txt").read_text("utf-8").splitlines()


def record_of(said):
    reader, known = Reader(), {}
    for text in said.replace("~", CHATTER).split(" | "):
        known |= {identity(key): value and entry_line(key, value) for key, value in reader.read(text)}
    return "\n".join(filter(None, known.values()))


@pytest.mark.parametrize(
    "line", [line for line in LINES if not line.startswith("#")], ids=lambda line: line[:60]
)
def test_the_record_holds_the_value_that_stands(line):
    said, expected = line.split(" => ")
    record = record_of(said)
    for part in expected.split(", "):
        is_there = bool(re.search(rf"(?<!\w){re.escape(part.lstrip('!'))}(?!\w)", record))
        assert is_there != part.startswith("!"), f"{line} GOT {record!r}"


def test_the_record_the_watch_and_the_stand_in_agree():
    said = [
        "My locker is 4417",
        "My bad, it's 5522",
        "I like figs",
        "Oops, the locker is 5523",
        "Which is my locker?",
    ]
    chat = [Message("user", text) for text in said]
    assert record_of(" | ".join(said)) == "locker: 5523\nlikes: figs"
    assert [belongs_with(chat, at) for at in range(4)] == [[0, 1, 3], [0, 1, 3], [2], [0, 1, 3]]
    assert answer([*chat[:2], chat[-1]]).text.startswith("Your locker is 5522.")


def test_a_statement_before_a_question_is_kept_as_typed():
    assert without_questions("I'm Ana, what's my name?") == "I'm Ana"
    for told in ("Ana here", "Name: Ana", "As a vegan", "Allergic to figs"):
        assert without_questions(f"{told}, what can I eat?") == told
    assert without_questions("About the cake, what can I eat?") == ""


def test_long_friendly_chats_are_seldom_taken_to_correct_anything(shared):
    heard = []
    for line in (shared / "data/recall/locomo.jsonl").read_text("utf-8").strip().split("\n"):
        reader = Reader()
        heard += [reader.hear(m["content"]) for m in json.loads(line)["messages"] if m["role"] == "user"]
    assert sum(bool(each.changes) for each in heard) < 0.015 * len(heard)


@pytest.mark.parametrize("check", ["corrections", "constraints"])
def test_outside_sentences_meet_their_target(shared, check):
    run = subprocess.run([sys.executable, shared / "check_said.py", check], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
