import json
from random import Random

import pytest

import ctxviz
from ctxviz import position
from ctxviz.cli import main
from ctxviz.position import prompt
from ctxviz.position.plan import DEPTHS
from ctxviz.providers.openai.wire import to_openai
from tests.live import mock
from tests.live.mock import KEY, refuses, says


def run(capsys, *flags):
    status = main(["needle", *flags])
    out, err = capsys.readouterr()
    assert KEY not in out + err
    return status, json.loads(out) if "--json" in flags and out else out, err


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("tokens", [300, 5000])
def test_a_prompt_has_its_length_and_its_value_once_at_its_depth(tokens, depth):
    message, value = prompt.build(tokens, depth, "gpt-4o", Random(1))
    assert tokens - 20 < ctxviz.count({"model": "gpt-4o", "messages": [to_openai(message)]}) <= tokens
    assert "".join(filter(str.isdigit, message.text)) == value
    assert message.text.index(value) / len(message.text) == pytest.approx(depth, abs=0.08)


def test_a_model_that_reads_only_the_ends_yields_a_u(server, capsys):
    server.respond = mock.reads_only_the_ends
    status, report, err = run(capsys, "--json")
    assert status == 0
    assert [(row["depth"], row["trials"], row["found"]) for row in report["results"]] == [
        (depth, 9, found) for depth, found in zip(DEPTHS, (9, 0, 0, 0, 9), strict=True)
    ]
    assert len({call["value"] for call in report["calls"]}) > 40
    assert "price of this model is unknown" in err
    assert "window of this model is unknown" in err


def test_one_length_as_a_table(server, capsys):
    server.respond = mock.reads_only_the_ends
    _, out, _ = run(capsys, "--tokens", "500", "--trials", "2")
    assert "2 of 2 at the start, 0 of 2 in the middle and 2 of 2 at the end" in out
    assert len(server.bodies) == 10
    assert all(480 < ctxviz.count(body) <= 500 for body in server.bodies)


def test_a_listed_models_cost_is_stated(server, capsys, monkeypatch):
    monkeypatch.setenv("CTXVIZ_MODEL", "gpt-4o")
    _, _, err = run(capsys, "--tokens", "4000", "--trials", "1")
    assert "5 calls will send about 20,000 tokens, and cost up to about $0.05" in err
    assert "unknown" not in err


def test_a_failed_call_is_not_a_miss(server, capsys):
    server.respond = mock.in_turn(refuses(429, "Slow down"), mock.reads_only_the_ends)
    status, report, err = run(capsys, "--tokens", "500", "--json")
    assert (status, report["results"][0]) == (0, {"depth": 0.0, "trials": 2, "found": 2, "failed": 1})
    assert "rate limit" in err


def test_a_lasting_fault_ends_the_test_and_keeps_what_was_measured(server, capsys):
    server.respond = mock.in_turn(says("No idea."), says("No idea."), refuses(401, KEY))
    status, report, err = run(capsys, "--json")
    assert (status, len(server.bodies)) == (1, 3)
    assert sum(row["trials"] for row in report["results"]) == 2
    assert "Stopped after 3 of 45 calls" in err


def test_a_server_that_always_fails_gives_an_error_and_no_result(server, capsys):
    server.respond = refuses(500, "Broken")
    status, out, err = run(capsys, "--json")
    assert (status, out, len(server.bodies)) == (1, "", 6)
    assert "nothing was measured" in err


def test_a_silent_cut_is_pointed_out(server, capsys):
    server.respond = says("No idea.", prompt=200)
    assert "cut the prompt silently" in run(capsys, "--tokens", "900", "--trials", "1")[2]


@pytest.mark.parametrize(
    "entry", [{"meta": {"n_ctx": 800, "n_ctx_train": 8192}}, {"max_model_len": 800}, {"context_length": 800}]
)
def test_the_servers_own_window_bounds_the_test(server, caller, capsys, entry):
    server.models = [{"id": "another", "max_model_len": 9}, {"id": "mock-model", **entry}]
    assert position.terms(caller).default_lengths == (150, 300, 600)
    status, _, err = run(capsys, "--tokens", "900")
    assert (status, server.bodies) == (1, [])
    assert "window of 800" in err


@pytest.mark.parametrize("flags", [("--tokens", "0"), ("--tokens", "9" * 12), ("--trials", "-1")])
def test_figures_out_of_range_are_refused(server, capsys, flags):
    status, _, err = run(capsys, *flags)
    assert (status, server.bodies) == (1, [])
    assert "It must be from" in err


def test_a_reply_limit_over_the_cap_is_refused_before_it_is_quoted_for(server, capsys):
    status, _, err = run(capsys, "--reply-tokens", "100000")
    assert (status, server.bodies) == (1, [])
    assert "over the cap of 1,024" in err


def test_with_no_model_nothing_is_simulated(capsys):
    status, out, err = run(capsys, "--json")
    assert (status, out) == (1, "")
    assert "CTXVIZ_BASE_URL" in err


@pytest.mark.parametrize(
    ("value", "reply", "found"),
    [
        ("123456", "It is 123,456.", True),
        ("123456", "123 456", True),
        ("123456", "91234567", False),
        ("1996", "The code is 1,996.", True),
        ("1996", "2041. The code for the fern shed is 1996.", False),
    ],
)
def test_the_first_number_of_the_codes_length_is_the_answer(value, reply, found):
    assert position.Trial(100, 0.0, value, reply).found == found


def test_the_limit_is_blamed_only_for_a_reply_that_gave_no_code():
    replies = ("It is 1996, and", "It is 2041, and", "To find the code, we")
    calls = [position.Trial(100, 0.0, "1996", reply, cut_short=True) for reply in replies]
    assert position.Results("m", "", (100,), 3, calls).caveats == [
        "In 1 of the misses, the reply was cut short before it gave a code."
    ]


def test_look_alikes_each_have_their_own_code(server, capsys):
    server.respond = says("No idea.")
    _, report, _ = run(capsys, "--look-alikes", "--tokens", "400", "--trials", "1", "--json")
    assert report["look_alikes"]
    for body, call in zip(server.bodies, report["calls"], strict=True):
        codes = [word for word in body["messages"][-1]["content"].replace(".", "").split() if word.isdigit()]
        assert len(set(codes)) == len(codes) > 25
        assert codes.index(call["value"]) == round(call["depth"] * (len(codes) - 1))


def test_the_interval_is_wilsons():
    assert position.Tally(20, 5, 0).interval == pytest.approx((0.112, 0.469), abs=0.001)
