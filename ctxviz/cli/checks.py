"""For a team's CI: thresholds that fail a command, and a report to send on."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from math import floor
from pathlib import Path
from typing import NamedTuple

from ctxviz import watch
from ctxviz.chat import Json, clean
from ctxviz.cli.options import warn
from ctxviz.cost.findings import percent
from ctxviz.errors import InputError
from ctxviz.text.tables import Cell, numeric_columns, printable, show, to_text

THRESHOLD_FAILED = 3  # 1 is bad input, and 2 a bad flag

_DOCTYPE = "<!doctype html>"
_VERDICTS = {"Holds": "holds", "FAILS": "fails"}  # and their styles
_LONG_CELL = 40  # characters, past which a cell is a sentence and may wrap

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; line-height: 1.3 } p, h1 { overflow-wrap: anywhere } div { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #8886; text-align: left }
th { vertical-align: bottom } td { white-space: nowrap } td.long { white-space: normal; min-width: 18rem }
.number { text-align: right; font-variant-numeric: tabular-nums }
tr > :first-child { position: sticky; left: 0; background: Canvas }
.marked td { font-weight: bold; background: color-mix(in srgb, #2a7 20%, Canvas) }
.holds, .fails { border-left: .3rem solid #2a7; padding: .2rem .7rem; margin: .4rem 0 }
.fails { border-color: #d33; background: #d332; font-weight: bold }
@media (max-width: 40rem) { table { font-size: .85rem } th, td { padding: .3rem .4rem } }
"""


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    marked: int | None = None  # the row that stands out in HTML


class Check(NamedTuple):
    threshold: str
    holds: bool
    sentence: str


Block = str | Grid


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(f"thresholds (the exit code is {THRESHOLD_FAILED} if one fails)")
    group.add_argument("--min-hit-rate", type=_share, metavar="R", help="such as 0.8 or 80%%")
    group.add_argument("--max-tokens", type=int, metavar="N", help="of the largest request")
    group.add_argument(
        "--must-keep",
        action="append",
        default=[],
        metavar="TEXT",
        help="a detail that must be in the last request; may be repeated",
    )
    parser.add_argument(
        "--html", type=_report_path, metavar="FILE", help="also write the report as one HTML file"
    )


def must_keep(arguments: argparse.Namespace) -> list[str]:
    return list(map(watch.checked_detail, arguments.must_keep))


def judged(
    arguments: argparse.Namespace, hit_rate: float | None, largest: int, lost: Mapping[str, str]
) -> list[Check]:
    """`lost` says why, for each detail that is not kept. A figure that is not known fails its threshold."""
    checks = []
    if (least := arguments.min_hit_rate) is not None:
        found = "not known" if hit_rate is None else percent(hit_rate)
        holds = hit_rate is not None and hit_rate >= least
        if hit_rate is not None and not holds and float(found.rstrip("%")) >= round(least * 100, 9):
            found = f"{floor(hit_rate * 10_000) / 100:g}%"  # rounded up, it would seem to hold
        checks.append(
            Check("min-hit-rate", holds, f"The hit rate is {found}, and the least is {least * 100:g}%.")
        )
    if (most := arguments.max_tokens) is not None:
        sentence = f"The largest request has {largest:,} tokens, and the most is {most:,}."
        checks.append(Check("max-tokens", largest <= most, sentence))
    for detail in must_keep(arguments):
        fate = f"is not kept. {lost[detail]}" if detail in lost else "is kept."
        checks.append(Check("must-keep", detail not in lost, f"“{detail}” {fate}"))
    return checks


def as_json(checks: Sequence[Check]) -> list[Json]:
    return [check._asdict() for check in checks]


def as_blocks(checks: Sequence[Check], row: str | None = None) -> list[str]:
    """`row` names what was judged, where there is a choice."""
    verdicts = [f"{'Holds' if check.holds else 'FAILS'}: {check.sentence}" for check in checks]
    return [f"The thresholds judge {row}."] * bool(row and checks) + verdicts


def as_text(blocks: Sequence[Block]) -> str:
    lines = (
        printable(each) if isinstance(each, str) else f"\n{to_text(each.header, each.rows)}\n"
        for each in blocks
    )
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip("\n")


def finish(
    arguments: argparse.Namespace,
    title: str,
    blocks: Sequence[Block],
    checks: Sequence[Check],
    row: str | None = None,
) -> int:
    """Write the report if one was asked for, and give the exit code."""
    if arguments.html:
        try:
            arguments.html.write_text(clean(as_html(title, blocks, as_blocks(checks, row))), "utf-8")
        except OSError as error:
            raise InputError(f"The report cannot be written to {arguments.html}: {error.strerror}.") from None
    for check in checks:
        if not check.holds:
            warn(f"--{check.threshold} fails. {check.sentence}")
    return 0 if all(check.holds for check in checks) else THRESHOLD_FAILED


def as_html(title: str, blocks: Sequence[Block], verdicts: Sequence[str] = ()) -> str:
    """It has no script, and fetches nothing. The thresholds come first, as they decide the exit code."""
    top = (f'<p class="{_VERDICTS.get(each.partition(":")[0], "")}">{escape(each)}</p>' for each in verdicts)
    body = (
        f"<p>{escape(each)}</p>" if isinstance(each, str) else _table(each)
        for each in blocks
        if each != title and each not in verdicts
    )
    return (
        f'{_DOCTYPE}\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>ctxviz report</title><style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n"
        + "\n".join([*top, *body])
        + "\n</html>\n"
    )


def _table(grid: Grid) -> str:
    numeric = numeric_columns(grid.rows) or [False] * len(grid.header)

    def row(tag: str, cells: Sequence[Cell], is_marked: bool = False) -> str:
        inner = (
            f'<{tag} class="{style}">{escape(text)}</{tag}>'
            for text, right in zip(map(show, cells), numeric, strict=True)
            for style in ["number" if right else "long" * (len(text) > _LONG_CELL)]
        )
        return f'<tr class="{"marked" * is_marked}">{"".join(inner)}</tr>'

    rows = (row("td", each, at == grid.marked) for at, each in enumerate(grid.rows))
    return f'<div tabindex="0"><table>{row("th", grid.header)}{"".join(rows)}</table></div>'


def _report_path(name: str) -> Path:
    """With its own name forgotten, as in `--html a.json b.json`, the report would replace a log."""
    path = Path(name)
    with suppress(OSError):  # writing it will name the cause
        if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
            with path.open("rb") as file:
                if not _DOCTYPE.encode().startswith(file.read(len(_DOCTYPE))):
                    raise argparse.ArgumentTypeError(
                        f"{name!r} is no report, and would be overwritten. Give a name such as report.html."
                    )
    return path


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no share. Give one such as 0.8 or 80%.")
    return share
