"""Hit, written and uncached tokens for each request, and the cause, price and cure of every miss."""

from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, money
from ctxviz.text.tables import Cell
from ctxviz.ui import state, text
from ctxviz.ui.cache.source import Requests
from ctxviz.ui.cache.two_requests import open_request
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import INPUT_BUCKETS, lines_chart
from ctxviz.ui.cost.views import Finding

_CHART = "cache_chart"
_BILLED_HEADER = ("In all", "Requests", "Input tokens", "Written", "Cache hits", "Dollars")


def whole_chat(requests: Requests) -> Finding:
    bill = requests.bill
    finding = _finding(requests)
    if not bill.lines:
        return finding._replace(detail="Type two turns on the Desk, or choose an example.")

    def open_clicked() -> None:
        for point in state.reported(_CHART).selection.points:
            if isinstance(number := point.get("customdata"), int) and number < len(bill.lines):
                open_request(bill, number)

    figure = lines_chart(bill, "Tokens", INPUT_BUCKETS)
    text.chart(
        figure, finding.sentence, key=_CHART, height=300, on_select=open_clicked, selection_mode="points"
    )
    if requests.recorded:
        rows = [_row("Predicted, as drawn", bill), _row("As recorded", requests.recorded)]
        text.table("Predicted beside billed", _BILLED_HEADER, rows)
    if bill.misses:
        text.table("Every miss, by cause", findings.MISS_HEADER, findings.miss_rows(bill))
    text.caption(f"Click a bar to see where that request differs from the one before. {requests.assumptions}")
    views.lines_download(bill, "cache.csv")
    return finding


def _finding(requests: Requests) -> Finding:
    """The tab's headline: the log's recorded hits if it has them, and otherwise the prediction."""
    bill, recorded = requests.bill, requests.recorded
    predicted, missed = findings.cache_finding(bill), findings.miss_finding(bill)
    if requests.supposing and len(bill.lines) > 1:
        predicted = f"{requests.supposing}, {predicted[0].lower()}{predicted[1:]}"
    if not recorded:
        return Finding(predicted, missed)
    if requests.is_as_sent and (fewer := findings.shortfall(bill, recorded)):
        missed = f"{missed} {fewer}" if findings.breaks(bill) else fewer
    return Finding(findings.recorded_finding(recorded), f"{predicted} {missed}")


def _row(name: str, bill: Bill) -> list[Cell]:
    tokens = (bill.input_tokens, bill.written_tokens)
    return [name, len(bill.lines), *tokens, findings.percent(bill.hit_rate), money(bill.dollars)]
