"""`ctxviz audit`: where the prefix cache broke in a log of requests, why, and what that cost."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from ctxviz.cache.causes import CAUSES
from ctxviz.chat import Json, plural
from ctxviz.cli.options import warn
from ctxviz.cost import findings
from ctxviz.cost.auditing import Audited
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.logged import Sent, as_sent
from ctxviz.errors import InputError
from ctxviz.files import load
from ctxviz.providers import catalog
from ctxviz.text.tables import Cell, to_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="request bodies as they were sent, one a line")
    parser.add_argument("--model", metavar="M", help="treat every request as sent to this model")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(arguments: argparse.Namespace) -> int:
    loaded = load(arguments.file)
    if not (log := loaded.log):
        raise InputError(
            f"The file holds a chat ({loaded.format}), not a log of requests. A hit needs an earlier "
            "request, so give two or more bodies that each await a reply, one a line. For a chat, use "
            "`ctxviz compare`."
        )
    if arguments.model:
        log = tuple(replace(each, body=each.body | {"model": arguments.model}) for each in log)
    elif not any(each.body.get("model") for each in log):
        raise InputError("No request names its model. Give one with --model, such as --model gpt-4o.")
    sent = as_sent(log)
    for notice in (*loaded.notices, *sent.notes):
        warn(notice)
    if not sent.models:
        name = sent.audited[-1].model
        matches = catalog.near_matches(name)
        near = f", such as {' or '.join(matches)}" * bool(matches)
        warn(f"No price is listed for {name!r}. For dollars, give --model a listed name{near}.")
    bill = sent.bill() if sent.models else None
    print(json.dumps(_report(sent, bill)) if arguments.json else _tables(sent, bill))
    return 0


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


def _tables(sent: Sent, bill: Bill | None) -> str:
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
    rows = ([*cells, *_miss(each)] for each, *cells in zip(audited, *columns.values(), strict=True))
    parts = [to_text([*columns, "Missed because", "Where", "Price"], rows)]
    if bill and bill.misses:
        parts.append(to_text(findings.MISS_HEADER, findings.miss_rows(bill)))
    tokens = plural(sum(each.input_tokens for each in audited), "input token")
    estimate = " (an estimate)" * any(each.estimated for each in audited)
    finding = f" {findings.cache_finding(bill)}" if bill else ""
    parts.append(f"{plural(len(audited), 'request')}, {tokens}{estimate}.{finding}")
    if bill and (recorded := sent.recorded()):
        parts.append(f"{findings.recorded_finding(recorded)} {findings.shortfall(bill, recorded)}".strip())
    return "\n\n".join(parts)


def _miss(each: Audited) -> list[str | None]:
    if each.cause in (None, "rounded"):
        return [None, None, None]
    where = f"{each.place}, against request {(each.earlier or 0) + 1:,}" if each.place else None
    return [CAUSES[each.cause].what, where, None if each.lost_dollars is None else money(each.lost_dollars)]
