"""A text as its tokens, and how many copies of it fit in a window."""

import codecs
import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ctxviz.providers import vocab
from ctxviz.providers.models import ESTIMATE, TOKENIZERS
from ctxviz.providers.table import counter_for


class Piece(NamedTuple):
    """Whole characters. It has several ids where a character's bytes are split between tokens."""

    text: str
    ids: tuple[int, ...]


class Sample(NamedTuple):
    name: str
    text: str
    estimate: int
    tokens: dict[str, int]  # by tokenizer


def pieces(tokenizer: str, ids: Sequence[int]) -> Iterator[Piece]:
    """Joined, their texts are the text that was encoded."""
    token_bytes = vocab.encoding(tokenizer).decode_single_token_bytes
    decoder = codecs.getincrementaldecoder("utf-8")()
    text, start = "", 0
    for end, token in enumerate(ids, 1):
        text += decoder.decode(token_bytes(token))
        if not decoder.getstate()[0]:  # no half of a character is waiting
            yield Piece(text, tuple(ids[start:end]))
            text, start = "", end


def estimate(text: str) -> int:
    return counter_for(ESTIMATE).text(text)


def error_of(estimated: int, real: int) -> str:
    if estimated == real:
        return "exactly right"
    share = abs(estimated - real) / real
    return f"{'under 1%' if share < 0.01 else f'{share:.0%}'} too {'high' if estimated > real else 'low'}"


class Copies(NamedTuple):
    """Copies of one text, with no wrapper. The estimate rounds once; a tokenizer counts each copy alone."""

    quarters: int  # of a token, in one copy

    @classmethod
    def of(cls, text: str, model: str) -> "Copies":
        counter = counter_for(model)
        return cls(len(text) if counter is counter_for(ESTIMATE) else 4 * counter.text(text))

    def tokens(self, copies: int) -> int:
        return -(-copies * self.quarters // 4)

    def fitting(self, window: int) -> int:
        return 4 * window // self.quarters


@cache
def sample_texts() -> dict[str, dict[str, str]]:
    """Under "languages", one sentence in each, English first. Under "kinds", texts that are not prose."""
    data = json.loads((files("ctxviz") / "data" / "token_samples.json").read_text("utf-8"))
    return {group: data[group] for group in ("languages", "kinds")}


def samples(group: str) -> list[Sample]:
    return [
        Sample(name, text, estimate(text), {each: len(vocab.encode(each, text)) for each in TOKENIZERS})
        for name, text in sample_texts()[group].items()
    ]
