"""`ctxviz needle`: does the real model use a detail at each depth of its prompt? It never prompts."""

import argparse
import json
import sys

from ctxviz import live, position
from ctxviz.cli.options import warn
from ctxviz.errors import InputError
from ctxviz.position.plan import DEPTHS, REPLY_TOKENS, TRIALS, default_reply_tokens
from ctxviz.text.tables import printable, to_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--look-alikes",
        action="store_true",
        help="plant the code among other codes, which is harder (default: among dull notes)",
    )
    parser.add_argument(
        "--tokens", type=int, metavar="N", help="test this one prompt length (default: three that fit)"
    )
    parser.add_argument(
        "--trials",
        type=int,
        default=TRIALS,
        metavar="N",
        help=f"at each depth and length (default: {TRIALS})",
    )
    parser.add_argument(
        "--reply-tokens",
        type=int,
        metavar="N",
        help=f"the limit of each reply; raise it for a model that reasons first (default: {REPLY_TOKENS})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: argparse.Namespace) -> int:
    if (host := live.configured()) is None:
        raise InputError(
            "No real model is set, and this test is never simulated. "
            "Set CTXVIZ_BASE_URL, CTXVIZ_MODEL and, if the server needs one, CTXVIZ_API_KEY."
        )
    caller = live.Caller(host)
    known = position.terms(caller)
    plan = position.Plan(
        known.default_lengths if arguments.tokens is None else (arguments.tokens,),
        arguments.trials,
        default_reply_tokens(host) if arguments.reply_tokens is None else arguments.reply_tokens,
        arguments.look_alikes,
    )
    plan.check(known, caller)
    for notice in (*known.unknowns, plan.cost(known)):
        warn(notice)

    results = position.begin(caller, plan)
    was_interrupted = _make_calls(caller, plan, results)
    if not (results.tally().trials or was_interrupted):
        raise InputError(f"{results.finding} {results.calls[-1].error}")
    for caveat in results.caveats:
        warn(caveat)
    print(json.dumps(results.to_json()) if arguments.json else _table(results))
    return 130 if was_interrupted else int(len(results.calls) < results.planned)


def _make_calls(caller: live.Caller, plan: position.Plan, results: position.Results) -> bool:
    try:
        for _ in position.run(caller, plan, results):
            if sys.stderr.isatty():
                print(f"{len(results.calls)} of {results.planned}; Ctrl+C stops", end="\r", file=sys.stderr)
    except KeyboardInterrupt:
        return True
    return False


def _table(results: position.Results) -> str:
    rows = [
        [f"{depth:.0%}", *(str(results.tally(tokens=length, depth=depth)) for length in results.lengths)]
        for depth in DEPTHS
    ]
    header = ["Depth", *(f"{length:,} tokens" for length in results.lengths)]
    return f"{to_text(header, rows)}\n\n{printable(results.finding)}"
