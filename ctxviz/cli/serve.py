"""`ctxviz serve`: start the app, from a checkout or from an installed copy."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ctxviz.errors import InputError
from ctxviz.follow.served import LOOPBACK, Served
from ctxviz.text.tables import printable

_PACKAGE = Path(__file__).parent.parent
_ADDRESS = "--server.address"
_HELP = """usage: ctxviz serve [PATH] [--follow] [Streamlit's flags]

  PATH      a log, or a folder of logs, to open. Only this computer can then connect,
            unless you give --server.address
  --follow  keep up with it as it grows; in a folder, with the newest log
"""


def run(words: Sequence[str]) -> int:
    served, flags = parse(words)
    if "--help" in flags:
        print(_HELP, flush=True)
    if served:
        os.environ.update(served.environment())
        if not (address := _address(flags)):
            flags.insert(0, f"{_ADDRESS}=127.0.0.1")
        elif address not in LOOPBACK:
            notice = (
                f"Anyone who can reach this computer at {address} can read {served.path}, with no password."
            )
            print(f"ctxviz: {printable(notice)}", file=sys.stderr, flush=True)
    installed = _PACKAGE / "site"
    app = (installed if installed.is_dir() else _PACKAGE.parent) / "app.py"
    # Streamlit reads the theme from `.streamlit` beside the script, wherever it is started.
    command = [sys.executable, "-m", "streamlit", "run", str(app), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    return subprocess.call(command)


def parse(words: Sequence[str]) -> tuple[Served | None, list[str]]:
    """Our own arguments, and Streamlit's flags, each of which takes one value."""
    paths, flags, follows, rest = [], [], False, iter(words)
    for word in rest:
        if word == "--follow":
            follows = True
        elif word in ("-h", "--help"):
            flags.append("--help")
        elif word == "--":
            flags += [word, *rest]
        elif not word.startswith("--"):
            paths.append(Path(word))
        elif "=" not in word and (value := next(rest, None)) is not None:
            flags += [word, value]
        else:
            flags.append(word)
    if len(paths) > 1 or (follows and not paths):
        raise InputError("Give one PATH: a log, or a folder of logs.")
    for path in paths:
        is_awaited = follows and not path.exists() and path.parent.is_dir() and str(path) != "-"
        if not (path.is_file() or path.is_dir() or is_awaited):
            raise InputError(f"There is no file or folder at {path}.")
    return Served(paths[0], follows) if paths else None, flags


def _address(flags: list[str]) -> str:
    """An empty address is all of them."""
    words = [part for flag in flags for part in flag.split("=", 1)]
    given = [words[at + 1] or "any address" for at, word in enumerate(words[:-1]) if word == _ADDRESS]
    return given[-1] if given else os.environ.get("STREAMLIT_SERVER_ADDRESS", "")
