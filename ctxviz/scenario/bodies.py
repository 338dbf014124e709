"""A log's request bodies with each repeated item stored once, since every body resends the history."""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from ctxviz.chat import Json
from ctxviz.errors import InputError

# Each value of a body: the number of an item or, for a list, runs `[start, stop]` of items.
Packed = dict[str, int | tuple[tuple[int, int], ...]]

_LEAST_CHARACTERS = 25  # what the smallest item counts as, since it takes memory too


def pack(bodies: Iterable[Json]) -> tuple[list[Any], list[Packed]]:
    """The distinct items, and each body in terms of them."""
    items: list[Any] = []
    by_text: dict[str, int] = {}
    by_identity: dict[int, int] = {}

    def number(item: Any) -> int:
        if id(item) not in by_identity:
            # By text, as equal objects may differ in the order of their keys, and a cache sees that.
            by_identity[id(item)] = found = by_text.setdefault(json.dumps(item), len(items))
            if found == len(items):
                items.append(item)
        return by_identity[id(item)]

    packed: list[Packed] = [
        {
            key: _runs(map(number, each)) if isinstance(each, list) else number(each)
            for key, each in body.items()
        }
        for body in bodies
    ]
    return items, packed


def unpack(items: Sequence[Any], packed: Sequence[Packed], most_characters: int) -> list[Json]:
    """The bodies, which share their items. Their whole size is checked before any is built."""
    sums = [
        0,
        *accumulate(max(_LEAST_CHARACTERS, len(json.dumps(item, ensure_ascii=False))) for item in items),
    ]
    characters = 0
    for body in packed:
        for value in body.values():
            for start, stop in [(value, value + 1)] if isinstance(value, int) else value:
                if not 0 <= start < stop <= len(items):
                    raise InputError("A request of its log names an item that the log does not hold.")
                characters += sums[stop] - sums[start]
    if characters > most_characters:
        raise InputError(
            f"Its log unpacks to {characters:,} characters, and its limit is {most_characters:,}."
        )
    return [{key: _value(items, value) for key, value in body.items()} for body in packed]


def _runs(numbers: Iterable[int]) -> tuple[tuple[int, int], ...]:
    runs: list[tuple[int, int]] = []
    for number in numbers:
        start = runs.pop()[0] if runs and runs[-1][1] == number else number
        runs.append((start, number + 1))
    return tuple(runs)


def _value(items: Sequence[Any], packed: int | tuple[tuple[int, int], ...]) -> Any:
    if isinstance(packed, int):
        return items[packed]
    return [item for start, stop in packed for item in items[start:stop]]
