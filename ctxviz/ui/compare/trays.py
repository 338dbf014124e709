"""The policies' trays, one above another on one scale, with their figures."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from ctxviz.chat import Json, plural
from ctxviz.compare import Comparison, Outcome, table
from ctxviz.ui.charts import SECTIONS

_FIGURES = {"sent_tokens": "Tokens sent", "hit_rate": "Cache hits", "dollars": "Cost"}
_MOST_OVERFLOW_DRAWN = 1.15  # of the window


def side_by_side(
    comparison: Comparison,
    *,
    best: str = "",
    on_desk: str = "",
    answers: Mapping[str, str] | None = None,
    only: Sequence[str] = (),
) -> None:
    """Each policy's last request, with what the whole chat costs under it. Policies go by their names."""
    records = {record["policy"]: record for record in table.records(comparison)}
    names, setup = [name for name in only or records if name in records], comparison.terms.setup
    outcomes = {name: comparison.outcomes[name] for name in names if name in comparison.outcomes}
    largest = max(outcome.last.input_tokens for outcome in outcomes.values()) + setup.reserve
    scale = min(max(largest, setup.window), setup.window * _MOST_OVERFLOW_DRAWN)
    titles = [
        "Policy",
        f"The last request, in a window of {setup.window:,}",
        "Details kept",
        *_FIGURES.values(),
    ]
    rows = [_row("cv-titles", "".join(f'<div role="columnheader">{title}</div>' for title in titles))]
    for name in names:
        record, outcome = records[name], outcomes.get(name)
        tag = ", ".join(["★ best"] * (name == best) + ["on the desk"] * (name == on_desk))
        cells = [
            f'<div role="rowheader">{escape(record["label"])} <small>{tag}</small></div>',
            _cell(_tray(outcome, scale) if outcome else "What the log says was billed"),
            _kept(record, outcome),
            *(_cell(_figure(record, key), title) for key, title in _FIGURES.items()),
        ]
        if answers and name in answers:
            cells.append(f'<div role="cell" class="cv-answer">{escape(answers[name])}</div>')
        rows.append(_row("cv-best" * (name == best), "".join(cells)))
    st.html(
        f'<div class="cv-comparison"><div class="cv-policies{" cv-few" * bool(only)}" role="table" '
        f'aria-label="{"The best and the usual policies" if only else "Every policy"} compared">'
        f"{''.join(rows)}</div>{_legend(list(outcomes.values()))}</div>"
    )


def _row(style: str, cells: str) -> str:
    return f'<div role="row" class="{style}">{cells}</div>'


def _cell(content: str, title: str = "") -> str:
    return f'<div role="cell" data-title="{title.lower()}">{content}</div>'


def _figure(record: Json, key: str) -> str:
    extra = record["summarizing_tokens"] if key == "sent_tokens" else 0
    if extra:
        return f'<span title="{extra:,} of them are the summarizer’s">{record[key] + extra:,}</span>'
    return table.shown(record, key)


def _kept(record: Json, outcome: Outcome | None) -> str:
    figure = table.shown(record, "details_kept")
    if not record["details_total"]:
        return _cell(figure)
    tone, sign = ("good", "✓") if record["details_kept"] == record["details_total"] else ("error", "✕")
    why = "\n".join(f"“{status.detail}”: {status.why}" for status in (outcome.statuses if outcome else ()))
    return _cell(f'<span class="cv-score cv-{tone}" title="{escape(why)}">{sign} {figure}</span>')


def _tray(outcome: Outcome, scale: float) -> str:
    window, reserve = outcome.setup.window, outcome.setup.reserve
    sizes = {name: size for name, size in outcome.last.sections._asdict().items() if size}
    bands = []
    for name, size in sizes.items():
        look = SECTIONS[name]
        fits_name = size / scale > 0.018 * len(look.label) + 0.02
        bands.append(
            f'<span style="width:{size / scale:.2%};background:{look.fill};color:{look.text}" '
            f'title="{look.label}: {size:,} tokens">{look.label * fits_name}</span>'
        )
    if reserve:
        free = max(0, window - reserve - outcome.last.input_tokens)
        bands.append(
            f'<span class="cv-reserved" style="width:{reserve / scale:.2%};margin-left:{free / scale:.2%}" '
            f'title="Reply reserve: {reserve:,} tokens"></span>'
        )
    bands.append(f'<i style="width:{window / scale:.2%}"></i>')
    described = ", ".join(f"{SECTIONS[name].label} {size:,}" for name, size in sizes.items())
    if outcome.overflows:
        bands.append(f"<b>✕ {plural(outcome.overflows, 'overflow')}</b>")
        described += f"; {plural(outcome.overflows, 'overflow')}"
    return f'<div class="cv-small-tray" role="img" aria-label="{described}">{"".join(bands)}</div>'


def _legend(outcomes: Sequence[Outcome]) -> str:
    lasts = [outcome.last.sections for outcome in outcomes]
    keys = [
        f'<span><span class="cv-swatch" style="background:{look.fill}"></span>{look.label}</span>'
        for name, look in SECTIONS.items()
        if any(getattr(sections, name) for sections in lasts)
    ]
    if outcomes[0].setup.reserve:
        keys.append('<span><span class="cv-swatch cv-reserved"></span>Reply reserve</span>')
    if any(outcome.summarizing_tokens for outcome in outcomes):
        keys.append("<span>Tokens include the summarizer's.</span>")
    return f'<p class="cv-caption cv-policies-key">{" ".join(keys)}</p>'
