"""An index of vectors that only grows, and can be searched as it stood at any earlier size."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ctxviz.errors import InputError
from ctxviz.memory import embedding

MOST_PASSAGES = 20_000


def check_size(passages: int) -> None:
    if passages > MOST_PASSAGES:
        raise InputError(
            f"A search by meaning takes at most {MOST_PASSAGES:,} messages and sections of long ones, "
            f"and this chat has {passages:,}. Search by words, or open a part of it."
        )


class Vectors:
    """A text is embedded when a search first reaches it. `texts` is its owner's list, which may grow."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._embedder = embedding.embedder()
        self._texts = texts
        self._rows: NDArray[np.float32] = np.empty((0, 0), np.float32)
        self._count = 0

    def likeness(self, question: str, size: int) -> NDArray[np.float64]:
        """The cosine between the question and each of the first `size` texts."""
        if not size or not question.strip():
            return np.zeros(size)
        asked = self._embedder.vector(question).astype(np.float32)
        # `@` would wake a pool of threads, which then spin for longer than a whole turn takes.
        products: NDArray[np.float32] = np.einsum("ij,j->i", self._first(size), asked)
        return products.astype(np.float64) / embedding.LENGTH**2

    def around(self, question: str, chosen: Sequence[int]) -> list[tuple[float, float]]:
        """A point for each text, 1 less its cosine from the centre. Like texts lie in like directions."""
        asked = self._embedder.vector(question) / embedding.LENGTH
        rows = self._first(max(chosen) + 1)[list(chosen)].astype(np.float64) / embedding.LENGTH
        cosines = rows @ asked
        rest = rows - np.outer(cosines, asked)
        left, spread, _ = np.linalg.svd(rest - rest.mean(axis=0), full_matrices=False)
        flat = np.pad(left * spread, ((0, 0), (0, 2)))
        angles = np.arctan2(flat[:, 1], flat[:, 0])
        return list(
            zip(
                ((1 - cosines) * np.cos(angles)).tolist(),
                ((1 - cosines) * np.sin(angles)).tolist(),
                strict=True,
            )
        )

    def _first(self, size: int) -> NDArray[np.float32]:
        check_size(size)
        for number in range(self._count, size):
            vector = self._embedder.vector(self._texts[number])
            if number == len(self._rows):
                self._rows = np.resize(self._rows, (max(size, number + number // 4 + 16), len(vector)))
            self._rows[number], self._count = vector, number + 1
        return self._rows[:size]


def closest(likeness: NDArray[np.float64], count: int, least: float) -> list[int]:
    """The places of the highest figures, the highest first. Of equals, the newest wins."""
    if len(likeness) > count:
        least = max(least, float(np.partition(likeness, -count)[-count]))
    places = np.flatnonzero(likeness >= least)[::-1]
    return list(places[np.argsort(-likeness[places], kind="stable")][:count].tolist())
