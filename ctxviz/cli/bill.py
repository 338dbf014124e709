"""`ctxviz bill`: what logs recorded that their calls cost."""

import argparse
import atexit
import gc
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ctxviz.chat import Json, excerpt, plural
from ctxviz.cli.options import source, warn
from ctxviz.cli.prices import add_price_arguments, pricing_of
from ctxviz.cost import calls
from ctxviz.cost.calls import Group, Table, Totals
from ctxviz.cost.folders import Bills, sources
from ctxviz.errors import InputError
from ctxviz.text.tables import Cell, to_csv, to_text

_ROWS = 10
_NAMED = 5
_NAME_WIDTH = 44
_CSV_KEYS = (
    *("requests", "input_tokens", "cached_tokens", "written_tokens", "output_tokens", "dollars"),
    *("fee_dollars", "compactions", "peak_tokens", "hit_rate", "delegated_requests", "delegated_dollars"),
    *("unpriced_requests", "is_floor"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a log, a folder of logs, or - for standard input"
    )
    parser.add_argument(
        "--by", choices=("log", "day", "model"), default="log", help="what a row is (default: log)"
    )
    parser.add_argument(
        "--all", action="store_true", help="print every row, and delegated work under its parent"
    )
    add_price_arguments(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON instead of a table")
    form.add_argument("--csv", action="store_true", help="print every row as CSV")


def run(arguments: argparse.Namespace) -> int:
    gc.set_threshold(1_000_000)  # every call's row stays alive, so frequent collections find nothing
    atexit.register(gc.freeze)  # nor does the last one, at the exit
    pricing = pricing_of(arguments)
    bills = _read(arguments.paths)
    table = calls.table(bills.logs, pricing, bills.names)
    for notice in _notices(bills):
        warn(notice)
    for name in pricing.unused():
        warn(f"No call names the model {excerpt(name)!r}, so what you gave for it was not used.")
    groups = table.grouped(arguments.by)
    if arguments.json:
        print(json.dumps(_report(table, groups, bills, arguments.by)))
    elif arguments.csv:
        for caveat in table.totals.caveats():
            warn(caveat)
        rows = ([group.name, *(getattr(group.totals, key) for key in _CSV_KEYS)] for group in groups)
        sys.stdout.buffer.write(to_csv([arguments.by, *_CSV_KEYS], rows).encode(errors="replace"))
    else:
        print(_text(table.totals, groups, arguments.by, arguments.all))
    return 0


def _read(paths: Sequence[str]) -> Bills:
    found = sources(map(source, dict.fromkeys(paths)))
    bills, shows_progress = Bills(), sys.stderr.isatty()
    try:
        for number, each in enumerate(found, 1):
            if shows_progress:
                print(f"\rReading file {number:,} of {len(found):,}", end="", file=sys.stderr, flush=True)
            bills.read(each)
    finally:
        if shows_progress:
            print(f"\r{'':40}\r", end="", file=sys.stderr, flush=True)
    if bills.logs:
        return bills
    if len(found) == 1 and bills.unread:
        raise InputError(bills.unread[0][1])
    for notice in _unread(bills):
        warn(notice)
    if not bills.without_usage:
        raise InputError("No file could be read as a log.")
    raise InputError(
        f"No usage is recorded in {_some(bills.without_usage)}, so the bill is not known. For an estimate, "
        "use `ctxviz audit` on request bodies, or `ctxviz compare` on a chat."
    )


def _notices(bills: Bills) -> Iterator[str]:
    yield from _unread(bills)
    yield from bills.notices[:_NAMED]
    if len(bills.notices) > _NAMED:
        yield f"There are {len(bills.notices) - _NAMED:,} more such notices. --json lists all."
    if bills.without_usage:
        yield f"No usage is recorded in {_some(bills.without_usage)}. What that cost is not known."


def _unread(bills: Bills) -> Iterator[str]:
    yield from (f"Skipped {each.name}. {why}" for each, why in bills.unread if each.is_named)
    if others := [each.name for each, _ in bills.unread if not each.is_named]:
        yield f"Skipped {plural(len(others), 'file')} that could not be read as a log: {_some(others)}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(_short, names[:_NAMED])) + f" and {len(names) - _NAMED:,} more" * (
        len(names) > _NAMED
    )


def _short(name: str) -> str:
    """Logs' names differ at their ends."""
    return name if len(name) <= _NAME_WIDTH else f"…{name[1 - _NAME_WIDTH :]}"


def _report(table: Table, groups: list[Group], bills: Bills, by: str) -> Json:
    def entry(group: Group) -> Json:
        return {"name": group.name, **asdict(group.totals), "children": list(map(entry, group.children))}

    return asdict(table.totals) | {
        "by": by,
        "groups": list(map(entry, groups)),
        "without_usage": bills.without_usage,
        "unread": [{"name": each.name, "why": why} for each, why in bills.unread],
        "notices": bills.notices,
    }


def _text(totals: Totals, groups: list[Group], by: str, everything: bool) -> str:
    shown = groups if everything else groups[-_ROWS:] if by == "day" else groups[:_ROWS]
    rows: list[list[Cell]] = []
    for group in shown:
        rows.append([_short(group.name), *group.totals.cells()])
        if everything:
            rows += ([f"  └ {_short(child.name)}", *child.totals.cells()] for child in group.children)
    parts = [f"{totals.sentence()}\n{_buckets(totals)}", to_text([by.title(), *calls.HEADER], rows)]
    notes = totals.caveats()
    if totals.unpriced:
        notes.append("To price them, give --alias NAME=MODEL or --price MODEL=INPUT,OUTPUT.")
    if len(groups) > len(shown):
        which = "latest" if by == "day" else "dearest"
        notes.insert(
            0, f"These are the {which} {len(shown)} of {plural(len(groups), by)}. --all lists every one."
        )
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))


def _buckets(totals: Totals) -> str:
    parts = [f"{totals.cached_tokens:,} read from the cache", f"{totals.written_tokens:,} written to it"]
    parts = parts if totals.hit_rate is not None else []
    return f"Tokens: {', '.join([*parts, f'{totals.output_tokens:,} of output'])}."
