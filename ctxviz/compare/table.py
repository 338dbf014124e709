"""A comparison as rows: the page, its CSV and the command all show these."""

from ctxviz.chat import Json
from ctxviz.compare.outcomes import Comparison, Outcome
from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.text.tables import Cell

RECORDED = "as-recorded"
SAVING_HEADER = ("What you can change", "Saves about", "Of the bill", "The catch")
SAVINGS_NOTE = "Each is an estimate, tried alone on this log's own bill, so they do not add up."

COLUMNS = {
    "label": "Policy",
    "details_kept": "Details kept",
    "sent_tokens": "Tokens sent",
    "summarizing_tokens": "Summarizer's tokens",
    "largest_tokens": "Largest request",
    "overflows": "Overflows",
    "hit_rate": "Cache hit rate",
    "dollars": "Dollars",
}


def records(comparison: Comparison) -> list[Json]:
    """None is a figure that is not known, such as dollars without a price."""
    found = list(map(_record, comparison.outcomes.values()))
    if recorded := comparison.recorded:
        some = f" ({recorded.requests:,} of {comparison.requests:,} requests)"
        label = "As recorded" + some * (recorded.requests < comparison.requests)
        label += f", with {recorded.delegated:,} delegated calls" * bool(recorded.delegated)
        label += ", at least" * recorded.is_floor
        figures = {key: figure for key, figure in recorded._asdict().items() if key in COLUMNS}
        if comparison.is_anchored:
            figures |= {
                "details_kept": comparison.kept_as_recorded,
                "details_total": found[0]["details_total"],
            }
        found.append(dict.fromkeys(found[0]) | figures | {"policy": RECORDED, "label": label})
    return found


def shown_rows(comparison: Comparison) -> list[list[Cell]]:
    return [[shown(record, key) for key in COLUMNS] for record in records(comparison)]


def shown(record: Json, key: str) -> str:
    figure = record[key]
    if figure is None or (key == "details_kept" and not record["details_total"]):
        return "–"
    if key == "details_kept":
        return f"{figure} of {record['details_total']}"
    if key == "dollars":
        return money(figure)
    if key == "hit_rate":
        return percent(figure)
    return figure if isinstance(figure, str) else f"{figure:,}"


def _record(outcome: Outcome) -> Json:
    return {
        "policy": outcome.name,
        "label": outcome.label,
        "details_kept": outcome.kept,
        "details_total": outcome.total,
        "sent_tokens": outcome.sent_tokens,
        "summarizing_tokens": outcome.summarizing_tokens,
        "largest_tokens": outcome.largest_tokens,
        "overflows": outcome.overflows,
        "hit_rate": outcome.hit_rate,
        "dollars": outcome.dollars,
        "details": [
            {"detail": each.detail, "kept": each.kept, "counted": each in outcome.scored, "why": each.why}
            for each in outcome.statuses
        ],
    }


def basis_of_hits(comparison: Comparison) -> str:
    if comparison.is_anchored:
        return "Each what-if starts from the log's own bill: its sizes, prices, misses and delegated calls."
    return "Cache hits are a best case."


def saving_rows(comparison: Comparison) -> list[list[Cell]]:
    """To stand under `SAVING_HEADER`."""
    return [
        [each.action, money(each.dollars), percent(each.share) if each.share > 0 else "–", each.catch]
        for each in comparison.savings
    ]
