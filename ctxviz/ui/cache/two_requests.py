"""Two requests, one above the other, and the exact place where they first differ."""

from html import escape

import streamlit as st

from ctxviz.cache.causes import CAUSES, Cause
from ctxviz.cache.pairs import Pair, Side
from ctxviz.chat import plural
from ctxviz.cost import findings
from ctxviz.cost.bills import Bill, Line, money
from ctxviz.ui import state, text
from ctxviz.ui.cache import cures
from ctxviz.ui.cache.source import Requests
from ctxviz.ui.cost import views
from ctxviz.ui.cost.charts import BUCKETS
from ctxviz.ui.cost.views import Finding
from ctxviz.ui.state import Slot

TAB = "Two requests"
_LABELLED_SHARE = 0.16  # a narrower band is named only in the line under its bar
OPEN_TAB: Slot[str | None] = Slot("cache_tab")
_CHOSEN: Slot[tuple[Bill | None, int, int]] = Slot("cache_pair", (None, 0, 0))  # earlier, then later


def open_request(bill: Bill, number: int) -> None:
    _choose(bill, number)
    OPEN_TAB.set(TAB)


def two_requests(requests: Requests) -> Finding:
    bill = requests.bill
    if len(bill.lines) < 2:
        return Finding(
            findings.cache_finding(bill), "Add a turn on the Desk to have two requests to compare."
        )
    earlier, later = _ask(bill)
    pair, line = requests.pair(earlier, later), bill.lines[later]
    scale = max(pair.earlier.input_tokens, pair.later.input_tokens, line.input_tokens, 1)
    shared = ("shared", "Shared", pair.shared_tokens)
    was_billed = bill.source == "usage"
    billed = _bar(f"How request {later + 1:,} {'was' if was_billed else 'is'} billed", _billed(line), scale)
    st.html(
        '<div class="cv-pair">'
        + _bar(f"Request {earlier + 1:,}", [shared, ("gone", "Not shared", _rest(pair, pair.earlier))], scale)
        + _bar(f"Request {later + 1:,}", [shared, ("new", "New or moved", _rest(pair, pair.later))], scale)
        + billed
        + "</div>"
    )
    text.heading("Where they first differ", _place(pair))
    excerpts = _excerpt(earlier, pair, pair.earlier) + _excerpt(later, pair, pair.later)
    st.html(f'<div class="cv-differ">{excerpts}</div>')
    if line.earlier not in (None, earlier):
        text.caption(f"Its bill follows from request {(line.earlier or 0) + 1:,}, which it is closer to.")
    text.caption(requests.assumptions)
    return _finding(earlier, line, pair, bill, cures.in_force(bill, requests.model))


def _choose(bill: Bill, later: int, earlier: int | None = None) -> None:
    later = max(later, 1)
    if earlier is None:
        earlier = bill.lines[later].earlier or 0
    _CHOSEN.set((bill, min(earlier, later - 1), later))


def _ask(bill: Bill) -> tuple[int, int]:
    """Ask which two requests to compare. Each new bill starts at its dearest miss."""
    if _CHOSEN.get()[0] is not bill:
        missed = [line for line in bill.lines if line.cause not in (None, "rounded")]
        _choose(bill, max(missed, key=lambda line: line.lost_dollars, default=bill.lines[-1]).number)
    _, earlier, later = _CHOSEN.get()
    with st.container(horizontal=True):
        st.number_input(
            "Request",
            min_value=2,
            max_value=len(bill.lines),
            width=150,
            **state.bind("cache_later", later + 1, lambda typed: _choose(bill, typed - 1)),
        )
        st.number_input(
            "against request",
            min_value=1,
            max_value=len(bill.lines),
            width=150,
            **state.bind(
                "cache_earlier",
                earlier + 1,
                lambda typed: _choose(bill, max(later, min(typed, len(bill.lines) - 1)), typed - 1),
            ),
        )
    return earlier, later


def _rest(pair: Pair, side: Side) -> int:
    return max(0, side.input_tokens - pair.shared_tokens)


def _billed(line: Line) -> list[tuple[str, str, int]]:
    sizes = {"cached": line.cached_tokens, "written": line.written_tokens, "uncached": line.uncached_tokens}
    return [(name, BUCKETS[name].label, tokens) for name, tokens in sizes.items()]


def _bar(title: str, bands: list[tuple[str, str, int]], scale: int) -> str:
    bands = [band for band in bands if band[2]]
    drawn = "".join(
        f'<span class="cv-band-{kind}" style="width:{tokens / scale:.2%}">'
        f"{f'{name} {tokens:,}' if tokens / scale >= _LABELLED_SHARE else ''}</span>"
        for kind, name, tokens in bands
    )
    words = " + ".join(f"{tokens:,} {name.lower()}" for _, name, tokens in bands)
    return f'<p><b>{title}</b> <span class="cv-quiet">{words}</span></p><div aria-hidden="true">{drawn}</div>'


def _place(pair: Pair) -> str:
    if not pair.earlier.place:
        return "nowhere: the later request only adds to the earlier one" if pair.later.place else "nowhere"
    if pair.earlier.text == pair.later.text:
        return "the text is the same: its role, its attachments or a setting of the request changed"
    return f"at character {pair.offset + 1:,} of the first message that is not shared"


def _excerpt(number: int, pair: Pair, side: Side) -> str:
    same, different = pair.around(side)
    words = f"{escape(same)}<mark>{escape(different)}</mark>" if side.place else "<i>(ends here)</i>"
    place = f'<span class="cv-quiet">{escape(side.place)}</span>'
    return f"<p><b>Request {number + 1:,}</b> {place}</p><code>{words}</code>"


def _finding(earlier: int, line: Line, pair: Pair, bill: Bill, in_force: dict[Cause, str]) -> Finding:
    opening = f"{views.supposing()}, request" if state.scenario().chat.log else "Request"
    shares = f"{opening} {line.number + 1:,} shares {plural(pair.shared_tokens, 'token')} "
    shares += f"with request {earlier + 1:,}"
    if not (line.input_tokens and bill.hits_known):
        return Finding(f"{shares}.", "The log does not say how much of it was a hit.")
    verb = "were" if bill.source == "usage" else "can be"
    sentence = f"{shares}, and {line.cached_tokens:,} of its {line.input_tokens:,} {verb} a hit."
    if not line.cause:
        return Finding(sentence, "All that was sent before is a hit. Only the new part is paid for in full.")
    missed = f"{line.lost_tokens:,}{' more' * bool(line.cached_tokens)} were sent before, but miss"
    if line.cause == "unknown":
        return Finding(sentence, f"{missed}: {money(line.lost_dollars)}. Why is not known.")
    cure = in_force.get(line.cause) or findings.cure(line.cause)
    return Finding(
        sentence, f"{missed} because {CAUSES[line.cause].what}: {money(line.lost_dollars)}. {cure}"
    )
