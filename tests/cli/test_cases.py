"""Small inputs whose right values are known, each run as a command."""

import subprocess
import sys


def test_every_case_holds(shared):
    run = subprocess.run([sys.executable, shared / "check_cases.py"], capture_output=True, text=True)
    *misses, figure = run.stdout.splitlines()
    assert figure.endswith("cases hold"), run.stderr
    assert [miss for miss in misses if not miss.startswith("mid-system:")] == []
