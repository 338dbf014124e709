"""The bill for the chat on the desk: as it mounts up, and request by request."""

import streamlit as st

from ctxviz.cache.causes import CAUSES
from ctxviz.chat import excerpt, plural
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import percent
from ctxviz.live.records import bill_sentence
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers.models import Model
from ctxviz.scenario import edits
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import BUCKETS, amount, lines_chart, totals_chart
from ctxviz.ui.cost.views import Finding

_NO_REQUEST = Finding(
    "There is no request yet, so there is nothing to pay.",
    "Type a turn on the Desk, or try “What if”, which needs no chat.",
)
_POLICY_HEADER = ("Policy", "Tokens sent", "Cache hits", "Without caching", "With caching")
_LISTED_REQUESTS = 300


def running_total(model: Model) -> Finding:
    scenario, bill = state.scenario(), views.own_requests(views.desk_bill(model))
    if not bill.lines:
        return _NO_REQUEST
    if views.has_only_a_total(bill):
        return _only_a_total(model)
    is_log = scenario.chat.log is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        unit = views.unit_switch("total_unit")
        others = st.multiselect(
            "Other policies",
            list(PRESETS),
            [] if is_log else ["keep-all", "chunked-trim"],
            format_func=lambda name: PRESETS[name].label,
            placeholder="Add policies to compare",
            label_visibility="collapsed",
            key="log_policies" if is_log else "cost_policies",
            persist_state="session",
        )
    what_if = "What if: " * is_log
    overflowing = sum(not request.fits for request in state.replay().requests)
    own = views.RECORDED if scenario.as_recorded else what_if + views.policy_label()
    priced = {own: (bill, overflowing)}
    for name in others:
        if (label := what_if + PRESETS[name].label) != own:
            setup = edits.with_policy(scenario, Policy.preset(name)).what_if
            priced[label] = views.bill_under(name, setup, model)
    recorded = views.recorded_bill(model)
    is_beside = recorded and not (scenario.as_recorded or views.has_only_a_total(recorded))
    beside = views.own_requests(recorded) if recorded and is_beside else None

    finding = _finding(bill, overflowing, recorded, model)
    drawn = (views.RECORDED, beside) if beside and beside.lines else None
    bills = {name: each for name, (each, _) in priced.items()}
    figure = totals_chart(bills, unit, actual=drawn, guides=not is_log)
    text.chart(figure, finding.sentence, key="totals_chart", height=330)
    rows = [_row(name + " (overflows)" * bool(over), each) for name, (each, over) in priced.items()]
    if beside:
        rows.append(_row(views.RECORDED, beside))
    if recorded and recorded.other_lines:
        others_too = ", with delegated and other calls" * (not views.has_only_a_total(recorded))
        rows.append(_row(views.RECORDED + others_too, recorded))
    text.table("Totals by policy", _POLICY_HEADER, rows, marked={0})
    text.caption(f"{views.small_print(bill, model)} A request that overflows is priced as if accepted.")
    _record_keeping()
    return finding


def _record_keeping() -> None:
    """Those calls are made on a click, so they belong to no request and no policy."""
    if kept := bill_sentence(state.scenario()):
        text.caption(f"{kept} These are not in the totals.")


def each_request(model: Model) -> Finding:
    bill = views.own_requests(views.desk_bill(model))
    if not bill.lines:
        return _NO_REQUEST
    if views.has_only_a_total(bill):
        return _only_a_total(model)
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
    offline = " An offline summary is billed as if a model wrote it." * bool(bill.summarizing_tokens)
    apart = " Delegated and other calls are under “Where it went”." * bool(views.desk_bill(model).other_lines)
    text.caption(views.small_print(bill, model) + offline + apart)
    _record_keeping()
    _every_line(bill)
    supposing = views.supposing()
    return Finding(f"{sentence}.", f"{supposing}. " * bool(supposing) + _resent(bill))


def _only_a_total(model: Model) -> Finding:
    return Finding(
        views.billed_calls(model).totals.sentence(),
        "The log does not say what each request was billed. A what-if estimates that.",
    )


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


def _finding(bill: Bill, overflowing: int, recorded: Bill | None, model: Model) -> Finding:
    overflows = f" {overflowing:,} of {len(bill.lines):,} requests would overflow." * bool(overflowing)
    supposing = views.supposing()
    if recorded and state.scenario().as_recorded:
        return Finding(f"{supposing}, {_as_recorded(recorded)}", _left_out(recorded, model) or _resent(bill))
    sentence = f"{supposing}, this chat would cost" if supposing else "This chat costs"
    sentence += f" {_price(bill)}"
    if recorded:
        detail = f"{views.RECORDED}, {_as_recorded(recorded)} {_left_out(recorded, model)}".strip()
        if others := recorded.other_models(model):
            detail += f" The what-if is all on {excerpt(model.name)}, "
            detail += f"where the log used {excerpt(', '.join(others))}."
        return Finding(f"{sentence}.", detail + overflows)
    if bill.resent_tokens and not supposing:
        sentence += f", and {percent(bill.resent_tokens / bill.input_tokens)} of them are resent"
    return Finding(f"{sentence}.", _resent(bill) + overflows)


def _as_recorded(recorded: Bill) -> str:
    if views.has_only_a_total(recorded):
        return f"the whole run cost {_price(recorded)}."
    billed = sum(line.input_tokens > 0 for line in recorded.lines)
    what = "this chat's own requests" if recorded.other_lines else "this chat"
    if billed < len(recorded.lines):
        what = f"{billed:,} of its {len(recorded.lines):,} requests"
    return f"{what} cost {_price(views.own_requests(recorded))}."


def _left_out(recorded: Bill, model: Model) -> str:
    """What the recorded figure of the chat's own requests does not hold."""
    if recorded.source != "usage":
        return "The log has no usage, so that is worked out from what it sent."
    totals = views.billed_calls(model).totals
    if recorded.other_lines and not views.has_only_a_total(recorded):
        return f"With its {plural(len(recorded.other_lines), 'other call')}, the log cost {totals.price}."
    return " ".join(totals.caveats())


def _price(bill: Bill) -> str:
    return f"{views.price(bill)} for {plural(bill.input_tokens, 'token')} sent"


def _dearest(bill: Bill) -> str:
    """Describe the dearest request after the first, which finds the cache empty whatever the policy."""
    if len(bill.lines) == 1:
        return f"The only request costs {money(bill.dollars)}"
    dearest = max(bill.lines[1:], key=lambda line: round(line.dollars, 12))
    least = min((line.dollars for line in bill.lines if line.dollars), default=0)
    sentence = f"Request {dearest.number + 1:,} costs {money(dearest.dollars)}"
    if least:
        sentence += f", {dearest.dollars / least:,.1f} times the cheapest"
    if dearest.cause and dearest.lost_dollars > dearest.dollars / 4:
        sentence += f", because {CAUSES[dearest.cause].what}"
    return sentence


def _resent(bill: Bill) -> str:
    if not bill.hits_known:
        return "The log does not say how much was a cache hit."
    if not (bill.resent_tokens and bill.dollars):
        return "Nothing has been paid for twice yet."
    share = f"Resent text is {percent(bill.resent_dollars / bill.dollars)} of the bill"
    if not bill.saved_dollars:
        return f"{share}, as none of it is cached."
    uncached = money(bill.dollars_without_cache)
    best = ", at its best" * (bill.source != "usage")
    return f"{share}, with caching{best}. Without it, the chat would cost {uncached}."


def _row(name: str, bill: Bill) -> list[Cell]:
    hits = percent(bill.hit_rate) if bill.hits_known else None
    return [name, bill.input_tokens, hits, money(bill.dollars_without_cache), money(bill.dollars)]
