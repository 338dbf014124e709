"""Where a log's money went: by kind of token, by model, and by who made the call."""

from collections import defaultdict
from dataclasses import replace

import streamlit as st

from ctxviz.chat import excerpt, plural
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.calls import Row, Table, Totals
from ctxviz.cost.findings import percent
from ctxviz.providers.models import Model
from ctxviz.text.tables import Cell
from ctxviz.ui import model_picker, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import BUCKETS, mounting_chart, spent_chart
from ctxviz.ui.cost.views import Finding

_HEADER = ("Calls by", "Model", "Price", "Calls", "Input", "Cache hits", "Output")
_CALLERS = {
    "reply": "The chat",
    "delegated": "Delegated work",
    "rewound": "Rewound turns",
    "retried": "Retries",
    "compaction": "Compaction",
    "advisor": "An advisor",
    "total": "The whole run",
}


def where_it_went(model: Model) -> Finding:
    table, bill = views.billed_calls(model), views.desk_bill(model)
    totals, own = table.totals, views.own_requests(bill)
    finding = Finding(totals.sentence(), " ".join(_largest(bill, totals)))
    if bill.dollars:
        with st.container(key="spent_charts"):
            kinds, mounting = st.columns(2, gap="medium")
        with kinds:
            text.heading("By kind of token")
            text.chart(spent_chart(bill), finding.detail, key="spent_chart", height=240)
        if own.dollars:
            with mounting:
                text.heading("As it mounted up", "the chat's own requests" * bool(bill.other_lines))
                text.chart(mounting_chart(own), finding.sentence, key="mounting_chart", height=240)
    rows = _rows(table)
    text.table("The bill by caller and model", _HEADER, rows, marked={len(rows) - 1})
    if caveats := totals.caveats():
        text.notice(" ".join(caveats), "warning", title="This is a floor." * (totals.dollars is not None))
    model_picker.name_other_models()
    unlogged = totals.compactions and not any(row.call.kind == "compaction" for row in table.rows)
    summaries = " The calls that wrote its summaries are not in the log, so they are not in the bill."
    text.caption(views.small_print(bill, model) + summaries * bool(unlogged))
    return finding


def _largest(bill: Bill, totals: Totals) -> list[str]:
    if not bill.dollars:
        return totals.caveats()
    dollars, bucket = max((dollars, name) for name, dollars in bill.buckets._asdict().items())
    said = [f"The most went on {BUCKETS[bucket].label.lower()}: {money(dollars)}."]
    if not bill.hits_known:
        said.append("The log has no cached figure, so all input has the full price.")
    if totals.delegated_dollars:
        said.append(f"Delegated work took {money(totals.delegated_dollars)}.")
    misses = {miss.cause: miss.dollars for miss in findings.breaks(bill)}
    if totals.compactions:
        compactions = plural(totals.compactions, "compaction")
        rewritten = misses.pop("compaction", 0)
        said.append(
            f"Misses after {compactions} cost {money(rewritten)}." if rewritten else f"It has {compactions}."
        )
    if (lost := sum(misses.values())) > 0:
        said.append(f"{'Other cache' if totals.compactions else 'Cache'} misses cost {money(lost)}.")
    return said


def _rows(table: Table) -> list[list[Cell]]:
    grouped: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in table.rows:
        grouped[_CALLERS[row.call.kind], excerpt(row.call.usage.model) or "not named"].append(row)
    parts = [(names, replace(table, rows=rows).totals) for names, rows in grouped.items()]
    parts.sort(key=lambda part: -(part[1].dollars or 0))
    return [
        [
            *names,
            "–" if totals.dollars is None else money(totals.dollars),
            totals.requests,
            totals.input_tokens,
            None if totals.hit_rate is None else percent(totals.hit_rate),
            totals.output_tokens,
        ]
        for names, totals in (*parts, (("In all", ""), table.totals))
    ]
