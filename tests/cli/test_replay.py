import json
from importlib.resources import files

from benchmarks import logs
from ctxviz.cli import main

EXAMPLE = str(files("ctxviz") / "data/examples/lost-rule.jsonl")


def printed(capsys, *arguments):
    assert main(["replay", *map(str, arguments)]) == 0
    return capsys.readouterr()


def test_as_recorded_each_request_is_its_bill(capsys):
    report = json.loads(printed(capsys, EXAMPLE, "--policy", "recorded", "--json").out)
    assert all(request["input_tokens"] == request["billed_tokens"] for request in report["requests"])
    assert report["messages"][0]["verdict"] == "summarized"


def test_a_long_log_fits_a_screen_and_a_policy_is_named_a_what_if(tmp_path, capsys):
    (path := tmp_path / "log.jsonl").write_bytes(logs.claude_code_log(900))
    recorded, what_if = printed(capsys, path, "--policy", "recorded").out, printed(capsys, path).out
    assert max(recorded.count("\n"), what_if.count("\n")) < 30
    assert "compaction" in recorded
    assert "What if, under trim" in what_if
    assert recorded.splitlines()[1].removeprefix("As recorded") in what_if
    assert printed(capsys, path, "--rows").out.count("\n") > 1200


def test_the_estimate_warns_only_where_it_is_far_too_low(tmp_path, capsys):
    (path := tmp_path / "chat.txt").write_text("User: 今天天气怎么样\nAssistant: 晴天", "utf-8")
    assert "far too low" in printed(capsys, path).err
    assert printed(capsys, path, "--model", "o200k_base").err == ""
    path.write_text("User: Un café, s'il vous plaît\nAssistant: Voilà", "utf-8")
    assert printed(capsys, path).err == ""
