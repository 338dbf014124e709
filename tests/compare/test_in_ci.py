"""What a team's CI reads from `compare` and `audit`: the exit code, the JSON and the report."""

import json
from argparse import Namespace
from html import unescape
from itertools import pairwise

import pytest

from ctxviz.cli import checks, main
from ctxviz.compare.many import _savings
from ctxviz.compare.outcomes import Comparison
from ctxviz.compare.savings import Saving


def billed_log(path, opening):
    records = []
    for number, text in enumerate([opening, "Noted.", "Go on.", "Done.", "And now?", "Nothing."]):
        role = "assistant" if number % 2 else "user"
        message = {"role": role, "content": [{"type": "text", "text": text}]}
        if role == "assistant":
            usage = {"input_tokens": 3000 + 10 * number, "output_tokens": 3}
            message |= {"id": f"{path.stem}-m{number}", "model": "claude-sonnet-4-5", "usage": usage}
        parent = records[-1]["uuid"] if records else None
        ids = {"uuid": f"{path.stem}-{number}", "parentUuid": parent, "sessionId": path.stem}
        records.append({"type": role, "message": message} | ids)
    path.write_text("\n".join(map(json.dumps, records)))
    return str(path)


@pytest.mark.parametrize(("detail", "code"), [("417", 0), ("walnuts", 3)])
def test_a_log_cannot_lose_what_only_another_says(tmp_path, capsys, detail, code):
    logs = [billed_log(tmp_path / "a.jsonl", "My locker is 417."), billed_log(tmp_path / "b.jsonl", "Hello.")]
    assert main(["compare", *logs, "--must-keep", detail, "--no-meaning", "--json"]) == code
    assert json.loads(capsys.readouterr().out)["checked"] == "as-recorded"


@pytest.mark.parametrize("command", ["compare", "audit"])
def test_a_report_replaces_a_report_but_never_a_log(tmp_path, capsys, command):
    log, report = billed_log(tmp_path / "a.jsonl", "My locker is 417."), tmp_path / "report"
    before = (tmp_path / "a.jsonl").read_text()
    with pytest.raises(SystemExit, match="2"):
        main([command, log, "--html", log])
    assert "would be overwritten" in capsys.readouterr().err
    assert (tmp_path / "a.jsonl").read_text() == before
    assert main([command, log, "--html", str(report)]) == 0
    assert main([command, log, "--html", str(report), "--max-tokens", "9"]) == 3
    page = report.read_text()
    assert page.count("FAILS") == 1
    assert "FAILS" in "".join(page.partition("</h1>")[2].split("</p>")[:2])


@pytest.mark.parametrize(("rate", "shown"), [(0.796, "79.6%"), (0.79999, "79.99%"), (0.7, "70%")])
def test_a_hit_rate_that_fails_is_not_rounded_up_to_its_threshold(rate, shown):
    (check,) = checks.judged(Namespace(min_hit_rate=0.8, max_tokens=None, must_keep=[]), rate, 0, {})
    assert (check.holds, check.sentence) == (False, f"The hit rate is {shown}, and the least is 80%.")


def run_function(tmp_path, source):
    (tmp_path / "own.py").write_text(source)
    log = billed_log(tmp_path / "a.jsonl", "My locker is 417.")
    return main(["compare", log, "--function", f"{tmp_path / 'own.py'}:trim", "--no-meaning", "--json"])


def test_what_a_function_prints_stays_out_of_the_json(tmp_path, capsys):
    assert run_function(tmp_path, "print('loaded')\ndef trim(m):\n    print('cut')\n    return m[-1:]") == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["chats"] == 1
    assert "loaded\ncut\n" in printed.err


@pytest.mark.parametrize("source", ["raise SystemExit(0)", "def trim(m):\n    raise SystemExit(0)"])
def test_a_function_that_exits_does_not_pass(tmp_path, capsys, source):
    assert run_function(tmp_path, source) == 1
    assert "SystemExit" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kept", "broken"),
    [
        ("m", 0),
        ("[e for e in m if e['role'] == 'user']", 0),
        ("[e for e in m if e['role'] != 'assistant']", 4),
        ("[e for e in m if e['role'] != 'tool']", 4),
    ],
)
def test_a_function_that_parts_a_call_from_its_result_is_not_recommended(tmp_path, capsys, kept, broken):
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "My locker is 417."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "It is shut."},
        {"role": "assistant", "content": "Shut."},
        {"role": "user", "content": "Which one?"},
    ]
    (tmp_path / "chats.jsonl").write_text(f"{json.dumps({'messages': messages})}\n")
    (tmp_path / "own.py").write_text(f"def trim(m):\n    return {kept}")
    files = [str(tmp_path / "chats.jsonl"), str(tmp_path / "other.json")]
    (tmp_path / "other.json").write_text(json.dumps(messages))
    flags = ["--function", f"{tmp_path / 'own.py'}:trim", "--watch", "417", "--no-meaning", "--json"]
    assert main(["compare", *files, *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    warned = [each for each in report["cautions"] if "from its result" in each]
    assert [f"in {broken} requests" in each for each in warned] == [True] * bool(broken)
    assert (report["recommended"] == "your-function") == ("'user'" in kept)


@pytest.mark.parametrize(("name", "action"), [("compact", "Compacting earlier"), ("expired", "Large")])
def test_only_compactions_add_up_to_compacting_earlier(name, action):
    each = [Saving(name, "Small", 1, 0.1, ""), Saving(name, "Large", 2, 0.2, "")]
    (total,) = _savings([Comparison(None, {}, None, True, 1, (one,)) for one in each], 20)
    assert (total.action, total.dollars) == (action, 3)


def test_an_audit_s_report_has_the_causes_that_were_printed(tmp_path, capsys):
    rules, log, report = "Mind the rules. " * 600, tmp_path / "requests.jsonl", tmp_path / "report.html"
    chats = [
        [{"role": "system", "content": f"{n}. {rules}"}, {"role": "user", "content": "Hi"}] for n in "ab"
    ]
    log.write_text("\n".join(json.dumps({"model": "gpt-4o", "messages": chat}) for chat in chats))
    assert main(["audit", str(log), "--html", str(report)]) == 0
    lines = capsys.readouterr().out.splitlines()
    cause = next(below for line, below in pairwise(lines) if line.startswith("Cause")).split("  ")[0]
    assert cause in unescape(report.read_text(encoding="utf-8")).partition("First at")[2]
