"""OpenAI's tokenizers, built from the vocabularies shipped in the package."""

from __future__ import annotations

import base64
import gzip
import re
import threading
from importlib.resources import files
from typing import TYPE_CHECKING

from ctxviz.errors import InputError

if TYPE_CHECKING:
    import tiktoken

# How each tokenizer splits text before merging. A test holds these equal to tiktoken's own (MIT).
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERNS = {
    "o200k_base": (
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "cl100k_base": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
}
_SLICE = 250_000  # tiktoken panics on a run of about a million spaces
_UP_TO_LAST_WORD = re.compile(r".*\S(?= )", re.DOTALL)

_encodings: dict[str, tiktoken.Encoding] = {}
_lock = threading.Lock()


def unpacked(name: str) -> bytes:
    return gzip.decompress((files("ctxviz") / "data" / "vocab" / f"{name}.tiktoken.gz").read_bytes())


def encoding(name: str) -> tiktoken.Encoding:
    """It has no special tokens, so `<|endoftext|>` is ordinary text. Pass users' text to `encode`."""
    if name not in _encodings:
        if name not in PATTERNS:
            raise InputError(f"There is no tokenizer named {name!r}. Choose {' or '.join(PATTERNS)}.")
        with _lock:
            if name not in _encodings:
                import tiktoken  # slow to import, and a bill counts nothing

                lines = map(bytes.split, unpacked(name).splitlines())
                ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
                _encodings[name] = tiktoken.Encoding(
                    name, pat_str=PATTERNS[name], mergeable_ranks=ranks, special_tokens={}
                )
    return _encodings[name]


def encode(name: str, text: str) -> list[int]:
    """The tokens of any text. A long one is sliced at a word's end, which no token crosses."""
    encode_slice = encoding(name).encode_ordinary
    if len(text) <= _SLICE:
        return encode_slice(text)
    tokens: list[int] = []
    start = 0
    while len(text) - start > _SLICE:
        words = _UP_TO_LAST_WORD.match(text, start, start + _SLICE)
        end = words.end() if words else start + _SLICE
        tokens += encode_slice(text[start:end])
        start = end
    return tokens + encode_slice(text[start:])
