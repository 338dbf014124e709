"""`ctxviz audit`: where the prefix cache broke in a log of requests, why, and what that cost."""

import argparse
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from ctxviz import watch
from ctxviz.cache.causes import CAUSES
from ctxviz.chat import Chat, Json, Logged, excerpt, plural
from ctxviz.cli import checks
from ctxviz.cli.checks import Block, Check, Grid
from ctxviz.cli.options import source, warn
from ctxviz.cli.prices import add_price_arguments, pricing_of
from ctxviz.cost import calls, findings
from ctxviz.cost.auditing import Audited
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.folders import sources
from ctxviz.cost.logged import Sent, as_billed, as_sent
from ctxviz.engine import Replay
from ctxviz.engine.recorded import recorded_setup
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.errors import InputError
from ctxviz.files import Loaded, load
from ctxviz.providers import catalog, open_models
from ctxviz.providers.models import ESTIMATE
from ctxviz.text.tables import Cell

_LISTED_MISSES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="request bodies as they were sent, or any log with usage, or a folder"
    )
    parser.add_argument("--model", metavar="M", help="treat every request as sent to this model")
    add_price_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    checks.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    open_models.allow(arguments.model)
    pricing, files = pricing_of(arguments), _load(arguments.file)
    chats = [chat for loaded in files for chat in loaded.billed.values()]
    logs = list(map(calls.log_of, chats))
    if arguments.model:
        with suppress(catalog.UnknownModel):
            names = (call.usage.model for log in logs for call in log.calls)
            pricing.stand_in(catalog.lookup(arguments.model), names)
    table = calls.table(logs, pricing)
    if bodies := [each for loaded in files for each in loaded.log]:
        if len(files) > 1 and all(each.time for each in bodies):
            bodies.sort(key=lambda each: each.time or 0)
        sent = as_sent(_named(bodies, arguments), pricing=pricing)
    elif table.rows:
        sent = as_billed(chats, table, pricing)
    else:
        raise InputError(
            f"The file holds a chat ({files[0].format}), not a log of requests, and it records no usage. A "
            "hit needs an earlier request, so give two or more bodies that each await a reply, one a line. "
            "For a chat, use `ctxviz compare`."
        )
    for notice in dict.fromkeys([*(notice for loaded in files for notice in loaded.notices), *sent.notes]):
        warn(notice)
    if sent.audited and not sent.models:
        name = sent.audited[-1].model
        matches = catalog.near_matches(name)
        near = f", such as {' or '.join(matches)}" * bool(matches)
        warn(f"No price is listed for {name!r}. For dollars, give --model a listed name{near}.")
    bill = sent.bill() if sent.models else None
    judged = _judged(arguments, sent, table, [chat for loaded in files for chat in loaded.chats])
    blocks = _tables(sent, bill) if bodies else _misses(sent, bill)
    if table.rows:
        blocks.append(" ".join([table.totals.sentence(), *table.totals.caveats()]))
    blocks += checks.as_blocks(judged)
    if arguments.json:
        recorded = asdict(table.totals) if table.rows else None
        print(json.dumps(_report(sent, bill) | {"recorded": recorded, "thresholds": checks.as_json(judged)}))
    else:
        print(checks.as_text(blocks))
    return checks.finish(arguments, f"Where the cache broke in {Path(arguments.file).name}", blocks, judged)


def _judged(arguments: argparse.Namespace, sent: Sent, table: calls.Table, chats: list[Chat]) -> list[Check]:
    """By the log's own bill where it has one, and else by what its bodies predict."""
    sizes = [each.input_tokens for each in sent.audited]
    hit_rate = table.totals.hit_rate
    sent_tokens = sum(sizes)
    if sent_tokens and not table.rows:
        hit_rate = sum(each.cached_tokens for each in sent.audited) / sent_tokens
    details = checks.must_keep(arguments)
    statuses = []
    for chat in chats if details else ():
        replay = Replay.of(chat, recorded_setup(MAX_WINDOW, ESTIMATE))
        statuses += [watch.check(replay, last, each) for last in replay.requests[-1:] for each in details]
    said = {status.detail for status in statuses if status.occurs}
    lost = {detail: "It occurs nowhere in the log." for detail in details if detail not in said}
    lost |= {status.detail: status.why for status in statuses if status.occurs and not status.kept}
    return checks.judged(arguments, hit_rate, table.totals.peak_tokens or max(sizes, default=0), lost)


def _load(path: str) -> list[Loaded]:
    files = []
    for each in sources([source(path)]):
        try:
            files.append(load(each.content))
        except InputError as error:
            if each.is_named:
                raise
            warn(f"Skipped {each.name}. {excerpt(str(error), 100)}")
    if not files:
        raise InputError("No file could be read as a log.")
    return files


def _named(bodies: list[Logged], arguments: argparse.Namespace) -> list[Logged]:
    if arguments.model:
        return [replace(each, body=each.body | {"model": arguments.model}) for each in bodies]
    if not arguments.alias and not any(each.body.get("model") for each in bodies):
        raise InputError("No request names its model. Give one with --model, such as --model gpt-4o.")
    return bodies


def _report(sent: Sent, bill: Bill | None) -> Json:
    return {
        "input_tokens": sum(each.input_tokens for each in sent.audited),
        "cached_tokens": sum(each.cached_tokens for each in sent.audited),
        "dollars": bill.dollars if bill else None,
        "saved_dollars": bill.saved_dollars if bill else None,
        "requests": [
            asdict(each)
            | {"cure": CAUSES[each.cause].cure if each.cause else None, "record": logged.record}
            | {"billed": asdict(logged.usage) if logged.usage else None}
            for each, logged in zip(sent.audited, sent.log, strict=True)
        ],
    }


def _tables(sent: Sent, bill: Bill | None) -> list[Block]:
    audited, usages = sent.audited, [each.usage for each in sent.log]
    numbers, records = list(range(1, len(audited) + 1)), [each.record for each in sent.log]
    columns: dict[str, Sequence[Cell]] = {"Request": numbers} | (
        {"Record": records} if records != numbers else {}
    )
    columns["Input"] = [each.input_tokens for each in audited]
    columns["Cached"] = [each.cached_tokens for each in audited]
    columns["Written"] = [each.written_tokens for each in audited]
    if any(usages):
        columns["Billed input"] = [usage.input_tokens if usage else None for usage in usages]
        columns["Billed cached"] = [u.cached_tokens if u and u.cache_reported else None for u in usages]
    rows = [[*cells, *_miss(each)] for each, *cells in zip(audited, *columns.values(), strict=True)]
    parts: list[Block] = [Grid([*columns, "Missed because", "Where", "Price"], rows)]
    if bill and bill.misses:
        parts.append(Grid(findings.MISS_HEADER, list(findings.miss_rows(bill))))
    tokens = plural(sum(each.input_tokens for each in audited), "input token")
    estimate = " (an estimate)" * any(each.estimated for each in audited)
    finding = f" {findings.cache_finding(bill)}" if bill else ""
    parts.append(f"{plural(len(audited), 'request')}, {tokens}{estimate}.{finding}")
    if bill and (recorded := sent.recorded()):
        parts.append(f"{findings.recorded_finding(recorded)} {findings.shortfall(bill, recorded)}".strip())
    return parts


def _misses(sent: Sent, bill: Bill | None) -> list[Block]:
    """An agent's log has hundreds of requests, so only the dearest misses are listed."""
    missed = [(n, each) for n, each in enumerate(sent.audited, 1) if each.cause not in (None, "rounded")]
    if not any(each.usage and each.usage.cache_reported for each in sent.log):
        return ["The log has no request with a cached figure, so its misses are not known."]
    if not missed:
        return ["No request broke the cache."]
    dearest = sorted(missed, key=lambda pair: (pair[1].lost_dollars or 0, pair[1].lost_tokens))[
        -_LISTED_MISSES:
    ]
    rows: list[list[Cell]] = [
        [number, each.input_tokens, each.cached_tokens, *_miss(each)[::2]]
        for number, each in sorted(dearest, key=lambda pair: pair[0])
    ]
    parts: list[Block] = [Grid(["Request", "Input", "Cached", "Missed because", "Price"], rows)]
    if len(missed) > len(rows):
        parts.append(
            f"These are the dearest {len(rows)} of {len(missed):,} misses. --json lists every request."
        )
    if bill:
        parts.append(Grid(findings.MISS_HEADER, list(findings.miss_rows(bill))))
    return parts


def _miss(each: Audited) -> list[str | None]:
    if each.cause in (None, "rounded"):
        return [None, None, None]
    where = (
        f"{each.setting or each.place}, against request {(each.earlier or 0) + 1:,}" if each.place else None
    )
    return [CAUSES[each.cause].what, where, None if each.lost_dollars is None else money(each.lost_dollars)]
