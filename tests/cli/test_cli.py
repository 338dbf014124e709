import json

import pytest

from ctxviz.cli import main
from ctxviz.providers.openai.wire import to_openai
from ctxviz.scenario.examples import example
from ctxviz.text import tables


@pytest.fixture
def name_file(tmp_path):
    path = tmp_path / "name.json"
    path.write_text(json.dumps([to_openai(message) for message in example("name").chat.messages]))
    return str(path)


def test_replay_prints_verdicts_and_requests_as_json(name_file, capsys):
    assert main(["replay", name_file, "--window", "30", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["chats"] == 1
    assert report["messages"][1] == {
        "role": "user",
        "text": "My name is Mirela.",
        "tokens": 9,
        "verdict": "dropped",
    }
    assert [m["verdict"] for m in report["messages"]] == ["kept", *["dropped"] * 5, "kept", "kept", None]
    assert report["requests"][-1]["input_tokens"] == 25


def test_an_overflow_is_a_result(name_file, capsys):
    assert main(["replay", name_file, "--window", "40", "--policy", "keep-all"]) == 0
    assert "First overflow, at turn 3: The request is 14 tokens too large" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--policy", "best"], "Choose from"),
        (["--chat", "2"], "the file has 1 chat"),
        (["--window", "50", "--reserve", "60"], "Lower the reserve"),
        (["--window", "-5"], "whole number"),
    ],
)
def test_a_mistake_goes_to_stderr_with_its_remedy(name_file, capsys, flags, said):
    assert main(["replay", name_file, *flags]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert said in printed.err


def test_a_misspelt_model_gets_its_near_names_and_a_window_marked_as_assumed(name_file, capsys):
    assert main(["replay", name_file, "--model", "gpt-4oo"]) == 0
    warnings = capsys.readouterr().err
    assert "Did you mean gpt-4o," in warnings
    assert "A window of 128,000 is assumed" in warnings


def test_a_missing_file_is_named(capsys):
    assert main(["replay", "nowhere.json"]) == 1
    assert "nowhere.json" in capsys.readouterr().err


def test_no_cell_runs_as_a_formula_and_no_text_drives_the_terminal():
    rows = [["=1+1", " @x", "\t-2", -3, "plain"]]
    assert tables.to_csv("abcde", rows).splitlines()[1] == "'=1+1,' @x,'\t-2,-3,plain"
    assert "\x1b" not in tables.to_text(["text"], [["\x1b[2Jgone"]])


def test_a_window_assumed_for_a_files_unknown_model_is_marked(tmp_path, capsys):
    body = {"model": "my-own", "messages": [{"role": "user", "content": "Hi"}]}
    (file := tmp_path / "body.json").write_text(json.dumps(body))
    assert main(["replay", str(file)]) == 0
    assert "8,000 is assumed" in capsys.readouterr().err
