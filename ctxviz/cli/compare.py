"""`ctxviz compare`: every policy on one chat, and which to choose."""

import argparse
import json
import sys
from functools import reduce

from ctxviz import watch
from ctxviz.chat import Json, plural
from ctxviz.cli import options
from ctxviz.compare import ASSUMPTION, Advice, Comparison, advise, compare, table, terms_for
from ctxviz.text.tables import printable, to_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_chat_arguments(parser)
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        metavar="TEXT",
        help="a detail that must survive; may be repeated (default: some that the chat suggests)",
    )


def run(arguments: argparse.Namespace) -> int:
    watched = reduce(watch.with_detail, arguments.watch, tuple[str, ...]())
    scenario, _ = options.open_scenario(arguments)
    terms = terms_for(scenario.chat, scenario.setup, watched, scenario.prices, scenario.pause_seconds)
    comparison = compare(terms, _show_progress)
    _show_progress(1, "")
    advice = advise(comparison)
    print(json.dumps(_report(comparison, advice)) if arguments.json else _text(comparison, advice))
    return 0


def _show_progress(share: float, label: str) -> None:
    if sys.stderr.isatty():
        line = f"{share:.0%} {label}" if label else ""
        print(f"\r{line:<30}\r", end="", file=sys.stderr, flush=True)


def _report(comparison: Comparison, advice: Advice) -> Json:
    terms = comparison.terms
    return {
        "model": terms.setup.model,
        "estimated": comparison.estimated,
        "window": terms.setup.window,
        "reserve": terms.setup.reserve,
        "details": terms.details,
        "details_suggested": terms.suggested,
        "recommended": advice.best.name if advice.best else None,
        "recommendation": f"{advice.sentence} {advice.reason}",
        "cautions": advice.cautions,
        "policies": table.records(comparison),
    }


def _text(comparison: Comparison, advice: Advice) -> str:
    terms, setup = comparison.terms, comparison.terms.setup
    details = ", ".join(f"“{detail}”" for detail in terms.details) or "none"
    if terms.suggested:
        details = (
            f"Nothing is watched, so these details were suggested: {details}. Name your own with --watch."
        )
    names = [record["policy"] for record in table.records(comparison)]
    rows = [[*row, name] for row, name in zip(table.shown_rows(comparison), names, strict=True)]
    above = [
        f"{plural(comparison.requests, 'request')}. Model {setup.model}, window {setup.window:,}, "
        f"reserve {setup.reserve:,}.{' Token counts are estimates.' * comparison.estimated}",
        details if terms.suggested else f"Watched: {details}.",
    ]
    below = [advice.sentence, advice.reason, *advice.cautions, f"{ASSUMPTION} Cache hits are a best case."]
    body = to_text([*table.COLUMNS.values(), "Name"], rows)
    return "\n".join([*map(printable, above), "", body, "", *map(printable, below)])
