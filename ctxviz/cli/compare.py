"""`ctxviz compare`: every policy on one chat or many, and which to choose."""

import argparse
import importlib
import json
import runpy
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import reduce
from pathlib import Path

from ctxviz import watch
from ctxviz.chat import Json, excerpt, plural
from ctxviz.cli import checks, options
from ctxviz.cli.checks import Block, Check, Grid
from ctxviz.compare import ASSUMPTION, Advice, Comparison, advise, compare, table, terms_for
from ctxviz.compare.function import Trimmer, replay_through
from ctxviz.compare.many import combined
from ctxviz.compare.outcomes import FUNCTION
from ctxviz.compare.terms import MEANING, meaning_for
from ctxviz.cost.folders import sources
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS
from ctxviz.scenario import Scenario

_DETAILS_NAMED = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_chat_arguments(parser)
    parser.add_argument(
        "more", nargs="*", metavar="FILE", help="more files or folders: all their chats count"
    )
    parser.add_argument("--all", action="store_true", help="rank over all of the file's chats")
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        metavar="TEXT",
        help="a detail that must survive; may be repeated (default: some that the chat suggests)",
    )
    parser.add_argument(
        "--function",
        metavar="FILE.py:NAME",
        help="also score your own function, which takes and returns a list of messages; this runs its code",
    )
    parser.add_argument(
        "--meaning",
        action=argparse.BooleanOptionalAction,
        help="include a search by meaning (default: if its model is there and the chat is short)",
    )
    parser.add_argument(
        "--check",
        choices=[*PRESETS, MEANING, FUNCTION, table.RECORDED],
        metavar="NAME",
        help="the row that thresholds judge (default: your function, else as-recorded, else the recommended)",
    )
    checks.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    watched = reduce(watch.with_detail, [*arguments.must_keep, *arguments.watch], tuple[str, ...]())
    with redirect_stdout(sys.stderr):  # what the user's code prints is no part of the report
        trim = _imported(arguments.function) if arguments.function else None
    scenarios = _scenarios(arguments)
    by_meaning, comparisons = _by_meaning(arguments, scenarios), []
    for done, each in enumerate(scenarios):
        terms = terms_for(each.chat, each.setup, watched, each.prices, each.pause_seconds)
        terms = replace(terms, by_meaning=by_meaning)

        def report(share: float, label: str, done: int = done) -> None:
            _show_progress((done + share) / len(scenarios), label)

        with redirect_stdout(sys.stderr):
            others = {FUNCTION: replay_through(trim, terms)} if trim else None
        comparisons.append(compare(terms, report, others=others))
    _show_progress(1, "")
    comparison = combined(comparisons)
    advice = advise(comparison)
    name, judged = _judged(arguments, comparison, advice)
    blocks = _blocks(comparison, advice, {(each.model, each.window) for each in scenarios})
    blocks += checks.as_blocks(judged, name)
    if arguments.json:
        print(
            json.dumps(_report(comparison, advice) | {"checked": name, "thresholds": checks.as_json(judged)})
        )
    else:
        print(checks.as_text(blocks))
    return checks.finish(arguments, advice.sentence, blocks, judged, name)


def _scenarios(arguments: argparse.Namespace) -> list[Scenario]:
    if not (arguments.all or arguments.more or Path(arguments.file).is_dir()):
        scenario, loaded = options.open_scenario(arguments)
        if len(loaded.chats) > 1:
            options.warn(f"This is one of {len(loaded.chats):,} chats. Add --all to rank over them all.")
        return [scenario]
    found: list[Scenario] = []
    for each in sources(map(options.source, [arguments.file, *arguments.more])):
        try:
            found += options.scenarios_in(each.content, arguments)
        except InputError as error:
            if each.is_named:
                raise
            options.warn(f"Skipped {each.name}. {excerpt(str(error), 100)}")
    if not found:
        raise InputError("No file holds a chat with any turns, so there is nothing to compare.")
    return found


def _by_meaning(arguments: argparse.Namespace, scenarios: list[Scenario]) -> bool:
    is_wanted = arguments.meaning or arguments.check == MEANING
    if arguments.meaning is False:
        return False
    state = meaning_for([each.chat for each in scenarios])
    if is_wanted and state == "no model":
        raise InputError(
            "The model for a search by meaning is not here, and `compare` downloads nothing. Fetch it by "
            "choosing “Search by: meaning” once in the app."
        )
    if state == "on request" and not is_wanted:
        options.warn(
            "A search by meaning is left out, as every message must be embedded. Add --meaning for it."
        )
    return bool(is_wanted or state == "included")


def _imported(named: str) -> Trimmer:
    where, _, name = named.rpartition(":")
    if not (where and name):
        raise InputError("Name your function as FILE.py:NAME or MODULE:NAME, such as memory.py:trim.")
    is_file = where.endswith(".py")
    sys.path.append(str(Path(where).parent if is_file else Path()))  # so that it finds its neighbours
    try:
        names = runpy.run_path(where) if is_file else vars(importlib.import_module(where))
    except (Exception, SystemExit) as error:  # a script's own exit must not pass for thresholds that hold
        raise InputError(f"{where} cannot be loaded. {type(error).__name__}: {error}") from None
    if not callable(function := names.get(name)):
        raise InputError(f"{where} has no function named {name!r}.")
    trim: Trimmer = function
    return trim


def _judged(
    arguments: argparse.Namespace, comparison: Comparison, advice: Advice
) -> tuple[str | None, list[Check]]:
    if arguments.min_hit_rate is None and arguments.max_tokens is None and not arguments.must_keep:
        if arguments.check:
            options.warn("--check judges nothing without --min-hit-rate, --max-tokens or --must-keep.")
        return None, []
    usual = FUNCTION if arguments.function else table.RECORDED if comparison.is_anchored else None
    if not (name := arguments.check or usual or (advice.best and advice.best.name)):
        return "no policy", [Check("check", False, f"No policy is recommended. {advice.sentence}")]
    row = comparison.recorded if name == table.RECORDED else comparison.outcomes.get(name)
    if row is None or (row.statuses is None and arguments.must_keep):
        needs = "--function" if name == FUNCTION else "a log with each request's usage"
        raise InputError(f"There is no row {name!r} to check. That needs {needs}.")
    lost = {status.detail: status.why for status in row.statuses or () if not status.kept}
    return name, checks.judged(arguments, row.hit_rate, row.largest_tokens, lost)


def _show_progress(share: float, label: str) -> None:
    if sys.stderr.isatty():
        line = f"{share:.0%} {label}" if label else ""
        print(f"\r{line:<30}\r", end="", file=sys.stderr, flush=True)


def _report(comparison: Comparison, advice: Advice) -> Json:
    terms = comparison.terms
    return {
        "chats": comparison.chats,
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
        "savings": [saving._asdict() for saving in comparison.savings],
    }


def _blocks(comparison: Comparison, advice: Advice, settings: set[tuple[str, int]]) -> list[Block]:
    terms, setup = comparison.terms, comparison.terms.setup
    named = terms.details[:_DETAILS_NAMED] if terms.suggested else terms.details
    details = ", ".join(f"“{detail}”" for detail in named)
    details += f" and {len(terms.details) - len(named):,} more" * (named != terms.details)
    if terms.suggested:
        found = f"these details were suggested: {details}" if details else "nothing that was typed stands out"
        details = f"Nothing is watched, {'so' if details else 'and'} {found}. Name your own with --watch."
    names = [record["policy"] for record in table.records(comparison)]
    rows = [[*row, name] for row, name in zip(table.shown_rows(comparison), names, strict=True)]
    size = plural(comparison.requests, "request") + f" in {comparison.chats:,} chats" * (comparison.chats > 1)
    setting = f"Model {setup.model}, window {setup.window:,}"
    blocks: list[Block] = [
        f"{size}. {setting if len(settings) == 1 else 'Each has its own model and window'}, "
        f"reserve {setup.reserve:,}.{' Token counts are estimates.' * comparison.estimated}",
        details if terms.suggested else f"Watched: {details}.",
        Grid([*table.COLUMNS.values(), "Name"], rows, names.index(advice.best.name) if advice.best else None),
        advice.sentence,
        advice.reason,
        *advice.cautions,
    ]
    if comparison.savings:
        blocks += [Grid(table.SAVING_HEADER, table.saving_rows(comparison)), table.SAVINGS_NOTE]
    return [*blocks, f"{ASSUMPTION} {table.basis_of_hits(comparison)}"]
