"""Every policy at several window sizes, and the best trade-offs among them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ctxviz.compare.outcomes import Comparison, Progress, label_of
from ctxviz.compare.trying import compare
from ctxviz.engine import Replay
from ctxviz.engine.request import MAX_WINDOW, round_window
from ctxviz.policy import Policy

_HISTORY_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)


class Point(NamedTuple):
    name: str
    window: int
    kept: int
    tokens: int  # the summarizer's too
    dollars: float | None
    overflows: int

    @property
    def label(self) -> str:
        return label_of(self.name)


def points(comparison: Comparison) -> list[Point]:
    return [
        Point(each.name, each.setup.window, each.kept, each.all_tokens, each.dollars, each.overflows)
        for each in comparison.outcomes.values()
    ]


def windows(comparison: Comparison) -> list[int]:
    """From a little above what must always be sent, up to a window that holds the whole chat."""
    setup = comparison.terms.setup
    bare = replace(setup, policy=Policy(pins=setup.policy.pins), window=setup.reserve + 1)
    least = max(request.input_tokens for request in Replay.of(comparison.terms.chat, bare).requests)
    history = comparison.outcomes["keep-all"].largest_tokens - least
    sizes = {round_window(setup.reserve + least + int(share * history)) for share in _HISTORY_SHARES}
    return sorted(size for size in sizes - {setup.window} if size <= MAX_WINDOW)


def sweep(comparison: Comparison, progress: Progress | None = None) -> list[Point]:
    """The comparison's own points, and the same at other windows."""
    terms, sizes, found = comparison.terms, windows(comparison), points(comparison)
    for done, window in enumerate(sizes):

        def report(share: float, label: str, done: int = done) -> None:
            if progress:
                progress((done + share) / len(sizes), f"{label}, window {sizes[done]:,}")

        found += points(compare(replace(terms, setup=replace(terms.setup, window=window)), report))
    return found


def best_trade_offs(candidates: Iterable[Point]) -> list[Point]:
    """Those that never overflow, and keep more details than anything that sends fewer tokens."""
    best: list[Point] = []
    for point in sorted(candidates, key=lambda each: (each.tokens, -each.kept, each.window)):
        if not point.overflows and (not best or point.kept > best[-1].kept):
            best.append(point)
    return best
