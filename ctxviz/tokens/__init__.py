"""A text as its tokens, and how many copies of it fit in a window."""

import codecs
import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ctxviz.providers import open_models, vocab
from ctxviz.providers.models import ESTIMATE, TOKENIZERS
from ctxviz.providers.table import counter_for, provider_of

_MOST_SPLIT = 32  # tokens in one piece, for a text that is itself full of replacement marks


class Piece(NamedTuple):
    """Whole characters. It has several ids where a character's bytes are split between tokens."""

    text: str
    ids: tuple[int, ...]


class Sample(NamedTuple):
    name: str
    text: str
    estimate: int
    tokens: dict[str, int]  # by tokenizer


def tokenizer_of(model: str) -> str | None:
    """The name of a model's own tokenizer. None where its counts are made without it."""
    counter = counter_for(model)
    if isinstance(counter, open_models.TemplateCounter):
        return model
    is_own = counter.exact or provider_of(model).name == "openai"
    return getattr(counter, "tokenizer", None) if is_own else None


def encode(tokenizer: str, text: str) -> list[int]:
    counter = counter_for(tokenizer)
    if isinstance(counter, open_models.TemplateCounter):
        return counter.encode(text)
    return vocab.encode(tokenizer, text)


def _decoded_pieces(counter: open_models.TemplateCounter, ids: Sequence[int]) -> Iterator[Piece]:
    """Each is decoded after the one before it, since some tokenizers drop a space that opens a text."""
    before = start = 0
    for end in range(1, len(ids) + 1):
        known, text = (counter.tokenizer.decode(list(ids[before:stop]), False) for stop in (start, end))
        if not text.endswith("\ufffd") or end == len(ids) or end - start >= _MOST_SPLIT:
            yield Piece(text[len(known) :], tuple(ids[start:end]))
            before, start = start, end


def pieces(tokenizer: str, ids: Sequence[int]) -> Iterator[Piece]:
    """Joined, their texts are the text that was encoded."""
    if isinstance(counter := counter_for(tokenizer), open_models.TemplateCounter):
        yield from _decoded_pieces(counter, ids)
        return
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


def samples(group: str, tokenizers: Sequence[str] = TOKENIZERS) -> list[Sample]:
    return [
        Sample(name, text, estimate(text), {each: len(encode(each, text)) for each in tokenizers})
        for name, text in sample_texts()[group].items()
    ]
