"""The bill for the chat on the desk: as it mounts up, and request by request."""

import streamlit as st

from ctxviz.cache.causes import CAUSES
from ctxviz.chat import excerpt, plural
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import percent
from ctxviz.cost.replayed import bill_for
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers.models import Model
from ctxviz.scenario import edits
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.actual import Actual, actual_bill
from ctxviz.ui.cost.charts import BUCKETS, amount, lines_chart, totals_chart
from ctxviz.ui.cost.views import Finding

_NO_REQUEST = Finding(
    "There is no request yet, so there is nothing to pay.",
    "Type a turn on the Desk, or try “What if”, which needs no chat.",
)
_POLICY_HEADER = ("Policy", "Tokens sent", "Cache hits", "Without caching", "With caching")
_LISTED_REQUESTS = 300


def running_total(model: Model) -> Finding:
    bill = views.desk_bill(model)
    if not bill.lines:
        return _NO_REQUEST
    replay, own = state.replay(), state.scenario().policy.preset_name
    with st.container(horizontal=True, vertical_alignment="center"):
        unit = views.unit_switch("total_unit")
        others = st.multiselect(
            "Other policies",
            list(PRESETS),
            ["keep-all", "chunked-trim"],
            format_func=lambda name: PRESETS[name].label,
            placeholder="Add policies to compare",
            label_visibility="collapsed",
            key="cost_policies",
            persist_state="session",
        )
    overflowing = sum(not request.fits for request in replay.requests)
    priced = {views.policy_label(): (bill, overflowing)}
    priced |= {PRESETS[name].label: _under(name, model) for name in others if name != own}
    actual = actual_bill(model, bill)

    finding = _finding(bill, overflowing, actual, model)
    drawn = (actual.name, actual.bill) if actual and actual.is_this_chat else None
    figure = totals_chart({name: each for name, (each, _) in priced.items()}, unit, actual=drawn)
    text.chart(figure, finding.sentence, key="totals_chart", height=330)
    rows = [_row(name + " (overflows)" * bool(over), each) for name, (each, over) in priced.items()]
    if actual:
        rows.append(_row(actual.name + f" ({actual.scope})" * bool(actual.scope), actual.bill))
    text.table("Totals by policy", _POLICY_HEADER, rows, marked={0})
    text.caption(f"{views.small_print(bill, model)} A request that overflows is priced as if accepted.")
    return finding


def each_request(model: Model) -> Finding:
    bill = views.desk_bill(model)
    if not bill.lines:
        return _NO_REQUEST
    sentence = _dearest(bill)
    unit = views.unit_switch("request_unit")
    text.chart(lines_chart(bill, unit), sentence, key="lines_chart", height=310)
    dollars = {name: money(amount(bill, name, "Dollars")) for name in BUCKETS}
    if model.prices.output_mtok is None:
        dollars["output"] = "not priced"
    text.table(
        "The bill by kind of token",
        ["In all", *(bucket.label for bucket in BUCKETS.values()), "Total"],
        [
            ["Tokens", *(tokens := [int(amount(bill, name, "Tokens")) for name in BUCKETS]), sum(tokens)],
            ["Dollars", *dollars.values(), money(bill.dollars)],
        ],
    )
    text.caption(f"{views.small_print(bill, model)} An offline summary is billed as if a model wrote it.")
    _every_line(bill)
    supposing = views.supposing()
    return Finding(f"{sentence}.", f"{supposing}. " * bool(supposing) + _resent(bill))


def _every_line(bill: Bill) -> None:
    fold = st.expander("Every request as a table", key="cost_lines", on_change="rerun")
    if fold.open:
        with fold:
            rows = (
                [*findings.line_row(line)[:8], money(line.dollars)] for line in bill.lines[:_LISTED_REQUESTS]
            )
            text.table("Every request", [*findings.LINE_HEADER[:8], "Dollars"], rows)
            if len(bill.lines) > _LISTED_REQUESTS:
                text.caption(f"The first {_LISTED_REQUESTS} are listed. The CSV has all {len(bill.lines):,}.")
    views.lines_download(bill, "requests.csv")


def _under(preset: str, model: Model) -> tuple[Bill, int]:
    """The desk's chat under another policy: its bill, and how many of its requests overflow."""
    scenario = edits.with_policy(state.scenario(), Policy.preset(preset))

    def compute() -> tuple[Bill, int]:
        replay = scenario.replay()
        overflowing = sum(not request.fits for request in replay.requests)
        return bill_for(replay, model, pause_seconds=scenario.pause_seconds), overflowing

    return state.memo(
        f"bill_{preset}", (scenario.chat, scenario.setup, model, scenario.pause_seconds), compute
    )


def _finding(bill: Bill, overflowing: int, actual: Actual | None, model: Model) -> Finding:
    overflows = f" {overflowing:,} of {len(bill.lines):,} requests would overflow." * bool(overflowing)
    supposing = views.supposing()
    if actual:
        replayed = f"{supposing or 'On the desk'}, this chat would cost {_price(bill)}"
        if others := actual.bill.other_models(model):
            replayed += f", all on {excerpt(model.name)}, where the log used {excerpt(', '.join(others))}"
        return Finding(actual.sentence, f"{replayed}.{overflows}")
    sentence = f"{supposing}, this chat would cost" if supposing else "This chat costs"
    sentence += f" {_price(bill)}"
    if bill.resent_tokens and not supposing:
        sentence += f", and {percent(bill.resent_tokens / bill.input_tokens)} of them are resent"
    return Finding(f"{sentence}.", _resent(bill) + overflows)


def _price(bill: Bill) -> str:
    about = "about " * (bill.estimated or bill.cached_tokens > 0)
    return f"{about}{money(bill.dollars)} for {plural(bill.input_tokens, 'token')} sent"


def _dearest(bill: Bill) -> str:
    """Describe the dearest request after the first, which finds the cache empty whatever the policy."""
    if len(bill.lines) == 1:
        return f"The only request costs {money(bill.dollars)}"
    dearest = max(bill.lines[1:], key=lambda line: round(line.dollars, 12))
    least = min(line.dollars for line in bill.lines)
    sentence = f"Request {dearest.number + 1:,} costs {money(dearest.dollars)}"
    if least:
        sentence += f", {dearest.dollars / least:,.1f} times the cheapest"
    if dearest.cause and dearest.lost_dollars > dearest.dollars / 4:
        sentence += f", because {CAUSES[dearest.cause].what}"
    return sentence


def _resent(bill: Bill) -> str:
    if not (bill.resent_tokens and bill.dollars):
        return "Nothing has been paid for twice yet."
    share = f"Resent text is {percent(bill.resent_dollars / bill.dollars)} of the bill"
    if not bill.saved_dollars:
        return f"{share}, as none of it is cached."
    uncached = money(bill.dollars_without_cache)
    return f"{share}, with caching at its best. Without it, the chat would cost {uncached}."


def _row(name: str, bill: Bill) -> list[Cell]:
    hits = percent(bill.hit_rate) if bill.hits_known else None
    return [name, bill.input_tokens, hits, money(bill.dollars_without_cache), money(bill.dollars)]
