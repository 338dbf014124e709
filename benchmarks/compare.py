"""The CPU of Compare's first view of 2,000 messages, beside that of the checkout given as an argument."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import at_most, data_folder

# The page runs in a process of its own for each checkout, after a shorter chat has warmed it up.
_VISIT = """
import random, sys, time
from streamlit.testing.v1 import AppTest
from ctxviz.chat import Chat, Message
from ctxviz.scenario import Scenario
from ctxviz.scenario.examples import small_talk
from ctxviz.ui.state import OWN, Workspace

def visit(turns):
    choose = random.Random(turns).choice
    messages = [Message(m.role, f"{m.text} ({turn})") for turn in range(turns) for m in choose(small_talk())]
    messages[int(float(sys.argv[1]) * turns) * 2] = Message("user", "I am allergic to walnuts.")
    scenario = Scenario(chat=Chat(tuple(messages)), window=4000, watched=("allergic to walnuts",))
    app = AppTest.from_string("from ctxviz.ui import compare; compare.show()", default_timeout=300)
    app.session_state["workspaces"] = {OWN: Workspace(scenario)}
    start = time.process_time()
    assert not app.run().exception
    return time.process_time() - start

visit(150)
print(visit(1000))
"""


def seconds(checkout: Path, place: float) -> float:
    env = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    command = [sys.executable, "-c", _VISIT, str(place)]
    return float(subprocess.run(command, cwd=checkout, env=env, capture_output=True, check=True).stdout)


def main() -> bool:
    other, held = data_folder("app.py"), []
    for said, place in (("in the first turn", 0), ("20 turns from the end", 0.98)):
        # The least of three runs each, in turns, as other work on the machine only ever adds time.
        runs = [[seconds(each, place) for each in (Path(__file__).parent.parent, other)] for _ in range(3)]
        ours, theirs = map(min, zip(*runs, strict=True))
        held.append(at_most(f"a detail {said}: {ours:.2f} s over {theirs:.2f} s", ours / theirs, 1 / 3))
    return all(held)


if __name__ == "__main__":
    sys.exit(not main())
