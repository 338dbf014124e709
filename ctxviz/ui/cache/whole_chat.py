"""Hit, written and uncached tokens for each request, and the cause, price and cure of every miss."""

from ctxviz.cache.causes import Cause
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import percent
from ctxviz.cost.recorded import Cured
from ctxviz.text.tables import Cell
from ctxviz.ui import model_picker, state, text
from ctxviz.ui.cache import cures
from ctxviz.ui.cache.source import Requests
from ctxviz.ui.cache.two_requests import open_request
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import INPUT_BUCKETS, lines_chart
from ctxviz.ui.cost.views import Finding

_CHART = "cache_chart"
_TOTALS_HEADER = ("In all", "Input tokens", "Cached", "Written", "Cache hits", "Dollars")


def whole_chat(requests: Requests) -> Finding:
    bill, model = requests.bill, requests.model
    if not bill.lines:
        return Finding(findings.cache_finding(bill), "Type two turns on the Desk, or choose an example.")
    recorded, in_force = views.recorded_bill(model), cures.in_force(bill, model)
    cause, tried = cures.try_on_log(bill, model) or (None, None)
    drawn = tried.after if tried else bill
    finding = _with_cure(tried, bill) if tried else _finding(bill, recorded, in_force)

    def open_clicked() -> None:
        for point in state.reported(_CHART).selection.points:
            if isinstance(number := point.get("customdata"), int) and number < len(bill.lines):
                open_request(bill, number)

    if any(line.input_tokens for line in drawn.lines):
        figure = lines_chart(drawn, "Tokens", INPUT_BUCKETS)
        text.chart(
            figure, finding.sentence, key=_CHART, height=300, on_select=open_clicked, selection_mode="points"
        )
    if drawn.misses:
        rows = findings.miss_rows(drawn, {cause: tried.sentence()} if cause and tried else in_force)
        text.table("Every miss, by cause", findings.MISS_HEADER, rows)
    if recorded:
        text.table("Cache totals", _TOTALS_HEADER, _totals(bill, recorded, tried))
        model_picker.name_other_models()
    notes = ["Click a bar to see where that request differs from the one before.", requests.assumptions]
    if bill.other_lines:
        notes.append("The bars and the misses are of the chat's own requests.")
    if bill.source == "usage":
        notes += views.billed_calls(model).totals.caveats()
    text.caption(" ".join(notes))
    views.lines_download(drawn, "cache.csv")
    return finding


def _finding(bill: Bill, recorded: Bill | None, in_force: dict[Cause, str]) -> Finding:
    missed = findings.miss_finding(bill, in_force)
    if bill.source == "usage":
        return Finding(findings.recorded_finding(bill), missed if bill.hits_known else "")
    sentence = findings.cache_finding(bill)
    if (supposing := views.supposing()) and len(bill.lines) > 1:
        sentence = f"{supposing}, {sentence[0].lower()}{sentence[1:]}"
    details = [*in_force.values(), missed]
    if recorded and recorded is not bill:
        details.append(
            _as_recorded(recorded if views.has_only_a_total(recorded) else views.own_requests(recorded))
        )
    return Finding(sentence, " ".join(filter(None, details)))


def _with_cure(tried: Cured, recorded: Bill) -> Finding:
    sentence = tried.sentence()
    before, after = percent(tried.before.hit_rate), percent(tried.after.hit_rate)
    hits = f"Hits would go from {before} to {after}."
    if before != percent(recorded.hit_rate):
        hits = f"At best, hits are {before} without it and {after} with it."
    return Finding(f"What if: {sentence[0].lower()}{sentence[1:]}", f"{hits} {_as_recorded(recorded)}")


def _as_recorded(recorded: Bill) -> str:
    hits = f", with {percent(recorded.hit_rate)} hits" * recorded.hits_known
    return f"{views.RECORDED}, these calls cost {views.price(recorded)}{hits}."


def _totals(bill: Bill, recorded: Bill, tried: Cured | None) -> list[list[Cell]]:
    bills = {} if bill is recorded else {f"What if: {views.policy_label()}": bill}
    if tried:
        bills["What if: with the cure"] = tried.after
        if tried.before != recorded:
            bills["Worked out alike, without it"] = tried.before
    if recorded.other_lines and not views.has_only_a_total(recorded):
        bills[f"{views.RECORDED}: the chat's own requests"] = views.own_requests(recorded)
    bills[views.RECORDED] = recorded
    return [
        [
            *(name, each.input_tokens, each.cached_tokens if each.hits_known else None, each.written_tokens),
            *(percent(each.hit_rate) if each.hits_known else None, money(each.dollars)),
        ]
        for name, each in bills.items()
    ]
