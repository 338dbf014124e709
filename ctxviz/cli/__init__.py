"""The `ctxviz` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ctxviz.errors import InputError
from ctxviz.text.tables import printable

_COMMANDS = {
    "serve": "open the playground in a browser (the default); takes Streamlit's flags",
    "replay": "show what each request of a chat file sends, and what becomes of each message",
    "compare": "try every policy on a chat file, and recommend one",
    "bill": "add up what logs recorded that their calls cost",
    "capture": "pass an app's model calls on through a local proxy, and write them to a log",
    "audit": "show where the prefix cache broke in a log of requests, why, and what that cost",
    "needle": "test whether a real model uses a detail at each depth of its prompt",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return _run(words)
    except InputError as error:
        print(f"ctxviz: {printable(str(error))}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Keep the exit from flushing again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="ctxviz", description="See what a language model is really sent.")
    choices = parser.add_subparsers(dest="command", required=True)
    parsers = {
        name: choices.add_parser(name, help=text, description=text) for name, text in _COMMANDS.items()
    }
    if words[0] not in parsers:
        parser.parse_args(words)  # prints the help or the mistake, and exits
    # Only the chosen command is imported, so that each starts quickly.
    command = importlib.import_module(f"ctxviz.cli.{words[0]}")
    if words[0] == "serve":
        return int(command.run(words[1:]))
    command.add_arguments(parsers[words[0]])
    return int(command.run(parser.parse_args(words)))
