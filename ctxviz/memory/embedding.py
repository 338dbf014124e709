"""Turn a text into a vector, with a small model on the CPU or at an endpoint that the host names.

Only a search by meaning imports this module. One text is embedded at a time, since a batch changes the
vectors of a quantized model, and a later message must never change an earlier search.
"""

from __future__ import annotations

import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxviz.chat import excerpt
from ctxviz.errors import InputError
from ctxviz.providers import hub

MODEL, MODEL_MEGABYTES = "Xenova/all-MiniLM-L6-v2", 24
FOLDER, URL, NAME, KEY = (f"CTXVIZ_EMBEDDINGS_{each}" for each in ("FOLDER", "URL", "MODEL", "API_KEY"))
# Vectors are whole numbers of this length. Their products are then exact, in whatever order they are summed.
LENGTH = 2000
CACHE_BYTES = 32_000_000
MOST_ENDPOINT_CALLS = 100_000  # in the life of one process, as visitors spend the host's key

_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS, _MOST_CHARACTERS = 256, 2000
_TIMEOUT_SECONDS = 30

Vector = NDArray[np.int16]
Embed = Callable[[str], Sequence[float]]

_loading = threading.Lock()


class NoModel(InputError):
    """A search by meaning cannot run. It never falls back on words."""


class Embedder:
    """Embeds each text once, for as long as the cache holds it. The cache keeps no text."""

    def __init__(self, name: str, embed: Embed, cache_bytes: int = CACHE_BYTES) -> None:
        self.name = name
        self._embed = embed
        self._cache_bytes = cache_bytes
        self._known: OrderedDict[bytes, Vector] = OrderedDict()
        self._lock = threading.Lock()

    def vector(self, text: str) -> Vector:
        text = text[:_MOST_CHARACTERS]
        key = blake2b(text.encode(errors="replace"), digest_size=16).digest()
        with self._lock:
            if key in self._known:
                self._known.move_to_end(key)
                return self._known[key]
        raw = np.asarray(self._embed(text), dtype=np.float64)
        vector: Vector = np.rint(raw * LENGTH / (np.linalg.norm(raw) or 1)).astype(np.int16)
        with self._lock:
            self._known[key] = vector
            if len(self._known) * vector.nbytes > self._cache_bytes:
                self._known.popitem(last=False)
        return vector


def embedder(progress: hub.Progress | None = None) -> Embedder:
    """The one that the host has chosen. The default model is downloaded on first use."""
    if url := os.environ.get(URL, "").strip():
        return _at_endpoint(url, os.environ.get(NAME, "").strip(), os.environ.get(KEY, "").strip())
    with _loading:
        return _in_folder(_named_folder() or hub.cached(MODEL, _WEIGHTS, _TOKENIZER) or _downloaded(progress))


def is_ready() -> bool:
    """Whether a search by meaning can start with no download."""
    return bool(os.environ.get(URL, "").strip() or _named_folder() or hub.cached(MODEL, _WEIGHTS, _TOKENIZER))


def _named_folder() -> Path | None:
    return Path(named).expanduser() if (named := os.environ.get(FOLDER, "").strip()) else None


def _downloaded(progress: hub.Progress | None) -> Path:
    if progress is None:
        print(f"ctxviz: downloading {MODEL} ({MODEL_MEGABYTES} MB), once.", file=sys.stderr)
    try:
        return hub.download(MODEL, _WEIGHTS, _TOKENIZER, progress=progress)
    except hub.Unreachable as cause:
        raise NoModel(
            f"A search by meaning needs the model {MODEL} ({MODEL_MEGABYTES} MB). {cause} Try again with a "
            f"network, or set {FOLDER} to a folder that holds its {_WEIGHTS} and {_TOKENIZER}."
        ) from None


@cache
def _in_folder(folder: Path) -> Embedder:
    import onnxruntime
    import tokenizers

    names = (_WEIGHTS, "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
    weights = next((folder / name for name in names if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise NoModel(f"The folder in {FOLDER} must hold {_TOKENIZER} and {_WEIGHTS}, as {MODEL} does.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False  # visitors share the host
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
        session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # neither library has a class for a bad file
        raise NoModel(
            f"The embedding model's files are damaged ({type(error).__name__}). Get them again."
        ) from None
    wanted = {each.name for each in session.get_inputs()}

    def embed(text: str) -> Sequence[float]:
        ids = tokenizer.encode(text, padding=None, truncation=None).ids
        row = np.array([ids if len(ids) <= _MOST_TOKENS else [*ids[: _MOST_TOKENS - 1], ids[-1]]], np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        tokens = session.run(None, {name: inputs[name] for name in wanted})[0][0]
        return tokens.mean(axis=0)  # type: ignore[no-any-return]

    return Embedder("the host's own model" if _named_folder() else MODEL, embed)


@cache
def _at_endpoint(url: str, model: str, key: str) -> Embedder:
    import openai

    if not model:
        raise NoModel(f"{URL} is set, but not {NAME}. Set it to the name of the endpoint's embedding model.")
    client = openai.OpenAI(base_url=url, api_key=key or "none", timeout=_TIMEOUT_SECONDS, max_retries=1)
    calls = iter(range(MOST_ENDPOINT_CALLS))
    sizes: set[int] = set()

    def embed(text: str) -> Sequence[float]:
        if next(calls, None) is None:
            raise NoModel(
                f"This server has made {MOST_ENDPOINT_CALLS:,} embedding calls, which is the limit."
            )
        # The server's own words are left out, since they may repeat the key.
        try:
            reply = client.embeddings.create(model=model, input=text, encoding_format="float")
            vector = [float(each) for each in reply.data[0].embedding]
        except openai.APIStatusError as error:
            fault = f"answered with status {error.status_code}"
        except openai.OpenAIError:
            fault = "could not be reached"
        except (ValueError, TypeError, AttributeError, LookupError):
            fault = "did not answer with a vector"
        else:
            if vector and np.isfinite(vector).all() and sizes <= {len(vector)}:
                sizes.add(len(vector))
                return vector
            fault = "gave a vector that cannot be compared with others"
        raise NoModel(f"The embeddings endpoint {fault}. Check {URL}, {NAME} and {KEY}.") from None

    return Embedder(excerpt(model), embed)
