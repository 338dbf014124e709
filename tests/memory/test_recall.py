import json
import subprocess
import sys
from importlib.resources import files

import pytest

import ctxviz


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
