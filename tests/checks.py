"""Run an outside check with its commands in this process, as starting Python is most of their time."""

import io
import runpy
import subprocess
import sys
from unittest.mock import patch


def _in_process(command, *, capture_output, input=b"", text=False):
    _, flag, target, *arguments = map(str, command)
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(held), "utf-8") for held in (input, b"", b""))
    code = 0
    with patch.multiple(sys, argv=[flag, *arguments], stdin=stdin, stdout=stdout, stderr=stderr):
        try:
            if flag == "-m":
                runpy.run_module(target, run_name="__main__")
            else:
                exec(target, {})
        except SystemExit as ending:
            code = int(ending.code or 0)
    printed = [stream.detach().getvalue() for stream in (stdout, stderr)]
    return subprocess.CompletedProcess(command, code, *(each.decode() if text else each for each in printed))


def holds(script, *arguments):
    """What the check prints, its misses among it, is shown where the test fails."""
    with patch.object(subprocess, "run", _in_process), patch.object(sys, "argv", [str(script), *arguments]):
        try:
            runpy.run_path(str(script), run_name="__main__")
        except SystemExit as ending:
            return not ending.code
    return False
