"""Every request of a log, as a tree that forks where two requests first differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ctxviz.providers.blocks import Block

NEAR_MISSES = 16  # of the ways on from one fork, how many of the newest are searched for a shared start


class Use(NamedTuple):
    number: int  # of the request
    time: float
    lifetime_seconds: float


@dataclass(slots=True, eq=False)
class Branch:
    """Blocks that one request was the first to send. A depth counts blocks from a request's start."""

    parent: Branch | None = None
    start: int = 0
    blocks: Sequence[Block] = ()
    forks: dict[int, dict[str, Branch]] = field(default_factory=dict)
    visits: dict[int, Use] = field(default_factory=dict)  # the newest, by the depth at which it left
    marks: dict[int, Use] = field(default_factory=dict)  # by the depth of the prefix that was written

    def newest_visit(self, depth: int) -> Use | None:
        return max((use for left, use in self.visits.items() if left >= depth), default=None)

    def request(self, depth: int) -> list[Block]:
        """The blocks that lead here."""
        runs = []
        branch: Branch | None = self
        while branch:
            runs.append(branch.blocks[: depth - branch.start])
            depth, branch = branch.start, branch.parent
        return [block for run in reversed(runs) for block in run]


class Leg(NamedTuple):
    """A request follows this branch as far as this depth."""

    branch: Branch
    depth: int

    def onward(self) -> Iterator[tuple[Block, Use]]:
        """What earlier requests sent next from here, each with its newest use."""
        branch, depth = self
        forks = islice(reversed(branch.forks.get(depth, {}).values()), NEAR_MISSES)
        for way in (branch, *forks):
            if use := way.newest_visit(depth + 1):
                yield way.blocks[depth - way.start], use


def follow(root: Branch, blocks: Sequence[Block]) -> list[Leg]:
    """The longest prefix of these blocks that was ever sent."""
    legs, depth = [], 0
    branch: Branch | None = root
    while branch:
        for known in branch.blocks:
            if depth == len(blocks) or known.content != blocks[depth].content:
                break
            depth += 1
        legs.append(Leg(branch, depth))
        branch = branch.forks.get(depth, {}).get(blocks[depth].content) if depth < len(blocks) else None
    return legs


def extend(legs: list[Leg], rest: Sequence[Block], use: Use) -> list[Leg]:
    """Record a request: the legs that it followed, then the rest of its blocks as a new branch."""
    branch, depth = legs[-1]
    if rest:
        fork = branch.forks.setdefault(depth, {})[rest[0].content] = Branch(branch, depth, rest)
        legs = [*legs, Leg(fork, depth + len(rest))]
    for branch, depth in legs:
        branch.visits[depth] = use
    return legs
