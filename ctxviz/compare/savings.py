"""What the user of an agent can change, each tried on the log's own bill."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from ctxviz.cache.simulator import Served
from ctxviz.cost.anchored import Anchor, Step
from ctxviz.cost.bills import priced
from ctxviz.cost.recorded import cured
from ctxviz.engine.request import round_window
from ctxviz.providers.models import Model

WORTH_SAVING = 0.01  # of the bill
RESULT_CAP = 2000
RESULTS_KEPT = 3
CLEARED_AT_ONCE = 20_000
SUMMARY_TOKENS = 4000  # where the log has no summary of its own to go by
READ_AGAIN = 10_000  # after a compaction, likewise

_PLACEHOLDER_TOKENS = 20
_PEAK_SHARES = (3 / 4, 1 / 2)


class Saving(NamedTuple):
    name: str
    action: str
    dollars: float  # below 0 where it costs more than it saves
    share: float  # of the recorded bill
    catch: str

    @property
    def pays(self) -> bool:
        return self.share >= WORTH_SAVING


def savings(anchor: Anchor, model: Model | None) -> list[Saving]:
    """The largest first. Each is tried alone, so they do not add up."""
    if not (anchor.is_priced and (whole := anchor.as_it_was.dollars)):
        return []
    tried = [*_compacting(anchor), *_capping(anchor), *_clearing(anchor)]
    found = [(name, action, whole - dollars, catch) for name, action, dollars, catch in tried]
    for miss in anchor.explained.misses if model else ():
        if model and (cure := cured(anchor.replay, model, miss.cause)):
            # A cure is worked out as a best case, and cannot save more than its misses were billed.
            found.append(
                (miss.cause, cure.action, min(cure.saved_dollars, miss.dollars), "It loses nothing.")
            )
    ranked = (Saving(name, action, saved, saved / whole, catch) for name, action, saved, catch in found)
    return sorted(ranked, key=lambda saving: -saving.dollars)


_Tried = Iterator[tuple[str, str, float, str]]


def _compacting(anchor: Anchor) -> _Tried:
    """The better of two thresholds. Neither is so low that little but the summary would fit."""
    requests = anchor.replay.requests
    compacted = [b for a, b in pairwise(requests) if b.summary and b.summary != a.summary]
    summary = int(median(r.sections.summary for r in compacted)) if compacted else 0
    summary = max(summary, SUMMARY_TOKENS)
    after = requests[0].input_tokens + summary + READ_AGAIN
    if compacted:
        after = max(after, int(median(request.input_tokens for request in compacted)))
    peak = max(request.input_tokens for request in requests)
    limits = [limit for share in _PEAK_SHARES if (limit := round_window(int(peak * share))) >= 1.5 * after]
    if limits:
        dollars, limit = min((_compacted_at(anchor, limit, after, summary), limit) for limit in limits)
        catch = "A summary loses details, and the agent reads some files again."
        yield "compact", f"Compacting at {limit:,} tokens", dollars, catch


def _compacted_at(anchor: Anchor, limit: int, after: int, summary: int) -> float:
    """Each compaction reads the context once more, writes a summary, and starts the cache afresh."""
    steps: list[Step] = []
    removed, calls = 0, 0.0
    for request in anchor.replay.requests:
        shared, row = _recorded_prefix(anchor, request.number), anchor.rows.get(request.number)
        if shared is not None:
            removed = min(removed, max(0, request.input_tokens - after))
        size = request.input_tokens - removed
        if size > limit and steps and row and row.tariff.model:
            read = Served(input_tokens=size, cached_tokens=min(steps[-1].tokens, row.line.cached_tokens))
            calls += priced(0, read, row.tariff.model, row.tariff.rules, summary).dollars
            removed, shared = request.input_tokens - after, 0
        steps.append(Step(request.input_tokens - removed, shared))
    return anchor.bill(steps).dollars + calls


def _capping(anchor: Anchor) -> _Tried:
    replay = anchor.replay
    over = {at: tokens - RESULT_CAP for at, tokens in _results(anchor).items() if tokens > RESULT_CAP}
    if not over:
        return
    steps, last_end = [], 0
    for request in replay.requests:
        sent = {at: tokens for at, tokens in over.items() if replay.verdict(request, at) == "kept"}
        scale = _scale(anchor, request.number)
        spared = int(scale * sum(tokens for at, tokens in sent.items() if at >= last_end))
        size = request.input_tokens - int(scale * sum(sent.values()))
        steps.append(Step(size, _recorded_prefix(anchor, request.number), spared))
        last_end = request.end
    catch = "The agent may ask again for what was cut."
    yield "cap", f"Capping each tool result at {RESULT_CAP:,} tokens", anchor.bill(steps).dollars, catch


def _clearing(anchor: Anchor) -> _Tried:
    """In batches, since each clearing breaks the cache."""
    replay, count = anchor.replay, 0
    results = {at: n - _PLACEHOLDER_TOKENS for at, n in _results(anchor).items() if n > _PLACEHOLDER_TOKENS}
    before = [0, *accumulate(map(replay.tokens, range(len(replay.chat.messages))))]
    steps: list[Step] = []
    whole: list[int] = []
    cleared: list[int] = []
    last_end = 0
    for request in replay.requests:
        if (shared := _recorded_prefix(anchor, request.number)) is not None:
            whole, cleared = (
                [at for at in each if replay.verdict(request, at) == "kept"] for each in (whole, cleared)
            )
        new = range(last_end, request.end)
        whole += (at for at in new if at in results and replay.verdict(request, at) == "kept")
        old = whole[:-RESULTS_KEPT]
        if sum(results[at] for at in old) >= CLEARED_AT_ONCE:
            # Only what is known to stand before the first of them is still a hit.
            logged = max(0, before[old[0]] - before[request.cut] - sum(results[at] for at in cleared))
            prefix = replay.requests[0].sections.hidden + int(logged * _scale(anchor, request.number))
            shared = prefix if shared is None else min(shared, prefix)
            whole, cleared, count = whole[-RESULTS_KEPT:], cleared + old, count + 1
        gone = int(_scale(anchor, request.number) * sum(results[at] for at in cleared))
        steps.append(Step(request.input_tokens - gone, shared))
        last_end = request.end
    if count:
        action = f"Clearing old tool results in batches of {CLEARED_AT_ONCE:,} tokens"
        catch = f"Only the newest {RESULTS_KEPT} stay, so the agent may run a tool again."
        yield "clear", action, anchor.bill(steps).dollars, catch


def _results(anchor: Anchor) -> dict[int, int]:
    messages = anchor.replay.chat.messages
    return {at: anchor.replay.tokens(at) for at, message in enumerate(messages) if message.role == "tool"}


def _scale(anchor: Anchor, number: int) -> float:
    """Below 1 where our count of a request is above its bill."""
    request = anchor.replay.requests[number]
    return min(1, request.input_tokens / max(1, anchor.replay.logged_tokens(request)))


def _recorded_prefix(anchor: Anchor, number: int) -> int | None:
    """These changes are made on top of the app's own compactions, which break the prefix as they did."""
    return anchor.explained.lines[number].cached_tokens if anchor.rewrote_history(number) else None
