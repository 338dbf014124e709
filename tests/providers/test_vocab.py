import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from tiktoken_ext import openai_public

from ctxviz.errors import InputError
from ctxviz.providers import vocab
from ctxviz.providers.models import TOKENIZERS


@pytest.mark.parametrize("name", TOKENIZERS)
def test_the_vocabulary_and_pattern_are_those_that_tiktoken_pins(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda url, expected_hash: expected_hash)
    pinned = getattr(openai_public, name)()
    assert hashlib.sha256(vocab.unpacked(name)).hexdigest() == pinned["mergeable_ranks"]
    assert vocab.PATTERNS[name] == pinned["pat_str"]


def test_threads_share_one_build(monkeypatch):
    monkeypatch.setattr(vocab, "_encodings", {})
    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(vocab.encoding, ["cl100k_base"] * 4))
    assert all(each is built[0] for each in built)


@pytest.mark.parametrize("name", TOKENIZERS)
@pytest.mark.parametrize(("text", "times"), [("<|endoftext|>", 1), (" ", 1_100_000), ("a", 1_100_000)])
def test_awkward_text_is_encoded_as_ordinary_text(name, text, times):
    tokens = vocab.encode(name, text * times + "x")
    assert len(tokens) > 2
    assert vocab.encoding(name).decode(tokens) == text * times + "x"


@pytest.mark.parametrize("name", TOKENIZERS)
def test_slicing_a_long_text_changes_no_token(name, monkeypatch):
    text = "It's 12345 km.\n\n  Ünï   code! 你好 (x) " * 200
    monkeypatch.setattr(vocab, "_SLICE", 53)
    assert vocab.encode(name, text) == vocab.encoding(name).encode_ordinary(text)


def test_an_unknown_tokenizer_is_refused():
    with pytest.raises(InputError, match="o200k_base"):
        vocab.encoding("gpt2")
