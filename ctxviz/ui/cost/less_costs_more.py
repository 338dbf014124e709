"""A worked example, apart from the desk, in which the policy that sends less costs more."""

import streamlit as st

from ctxviz.cost import what_if
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import percent
from ctxviz.cost.what_if import REVERSAL_SIZES, REVERSAL_WINDOW
from ctxviz.policy import PRESETS
from ctxviz.text.tables import Cell
from ctxviz.ui import text
from ctxviz.ui.cost.charts import ranking_chart
from ctxviz.ui.cost.views import Finding

_HEADER = ("Policy", "Tokens sent", "Cache hits", "Cost, in uncached tokens", "Dollars")


def less_costs_more() -> Finding:
    pauses = st.toggle("Long pauses: every other request finds the cache expired", key="reversal_pauses")
    ranked = dict(what_if.reversal(pauses=pauses))
    bills = {PRESETS[preset].label: bill for preset, bill in ranked.items()}
    finding = _finding(
        ranked["keep-all"], ranked["strict-trim"], min(bills, key=lambda name: bills[name].dollars)
    )
    sent, paid = st.columns(2, gap="large")
    with sent:
        text.heading("What is sent", "in tokens")
        text.chart(ranking_chart(bills, "Tokens"), finding.sentence, key="sent_chart", height=250)
    with paid:
        text.heading("What is paid", "with caching")
        text.chart(ranking_chart(bills, "Dollars"), finding.sentence, key="paid_chart", height=250)
    # At the teaching price, an uncached token is a millionth of a dollar.
    rows: list[list[Cell]] = [
        [name, bill.input_tokens, percent(bill.hit_rate), round(bill.dollars * 1e6, 1), money(bill.dollars)]
        for name, bill in bills.items()
    ]
    text.table("The three policies", _HEADER, rows)
    sizes = REVERSAL_SIZES
    text.caption(
        f"An example of its own: your chat is untouched. It has {sizes.turns} turns, "
        f"{sizes.fixed_tokens:,} fixed tokens, questions of {sizes.question_tokens}, replies of "
        f"{sizes.reply_tokens} and a window of {REVERSAL_WINDOW:,}. Input is $1 a million tokens; a hit "
        "costs 0.1 of that and a write 1.25. Keeping everything is priced as if it fitted."
    )
    return finding


def _finding(kept: Bill, trimmed: Bill, cheapest: str) -> Finding:
    fewer = f"Trimming sends {percent(1 - trimmed.input_tokens / kept.input_tokens)} fewer tokens"
    ratio = trimmed.dollars / kept.dollars
    if ratio > 1:
        return Finding(
            f"{fewer} than keeping everything, yet costs {ratio:.1f} times as much.",
            f"Each trim changes the start of the history, so the cache misses. “{cheapest}” is the cheapest.",
        )
    return Finding(
        f"{fewer}, and with long pauses it costs {percent(1 - ratio)} less again.",
        f"After a pause the whole request is paid for, however long it is. “{cheapest}” is the cheapest.",
    )
