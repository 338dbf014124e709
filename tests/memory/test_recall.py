import json
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

import pytest

import ctxviz
from ctxviz.cost.replayed import bill_for
from ctxviz.providers import catalog
from ctxviz.scenario.examples import example


@pytest.mark.parametrize("check", ["recall", "details", "hybrid"])
def test_the_outside_data_meets_its_target(shared, check):
    run = subprocess.run([sys.executable, shared / "check.py", check], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_search_by_both_meets_its_target(shared, embeddings):
    test_the_outside_data_meets_its_target(shared, "meaning")


@pytest.mark.parametrize("policy", ["trim", "summary", "record", "retrieve", "hybrid"])
def test_each_memory_brings_the_bakerys_allergy_back(policy):
    bakery = json.loads((files("ctxviz") / "data/examples/bakery.json").read_text("utf-8"))
    system, *turns, _reply = bakery["messages"]
    chat = [system, {"role": "system", "content": bakery["facts"]}, *turns]
    sent = ctxviz.fit(chat, policy, window=bakery["window"], reserve=bakery["reserve"], model="estimate")
    text = "\n".join(message["content"] for message in sent).replace(":", "")
    assert ("allergic to walnuts" in text) == (policy != "trim")


@pytest.mark.parametrize(
    ("name", "least"), [("bakery", 0.728), ("name", 0.553), ("lamp", 0.863), ("agent", 0.923)]
)
def test_hybrid_hits_the_cache_no_less_than_in_the_first_release(name, least):
    played = replace(example(name), policy=ctxviz.Policy.preset("hybrid")).replay()
    assert round(bill_for(played, catalog.lookup("estimate"), pause_seconds=30).hit_rate, 3) >= least


def test_a_record_that_waits_holds_all_that_is_behind_the_cut():
    played = replace(example("bakery"), policy=ctxviz.Policy.preset("hybrid"), window=2200).replay()
    moves = list(pairwise(played.requests))
    assert all(a.record == b.record for a, b in moves if a.cut == b.cut)
    assert {b.record.entries == played.known(b.end) for a, b in moves if a.cut != b.cut} == {True}
