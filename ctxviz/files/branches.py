"""Logs that keep edits and rewinds as a tree of parent links."""

from collections.abc import Mapping


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root down to a leaf. A cycle, or a parent that is missing, ends the walk."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))
