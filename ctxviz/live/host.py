"""The real model and its caps, as set by whoever starts the server. Nothing else can set them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ctxviz.errors import InputError
from ctxviz.providers.table import identify

_NUMBERS = {
    "output_tokens": "CTXVIZ_MAX_OUTPUT_TOKENS",
    "input_tokens": "CTXVIZ_MAX_INPUT_TOKENS",
    "visitor_calls": "CTXVIZ_MAX_VISITOR_CALLS",
    "total_calls": "CTXVIZ_MAX_TOTAL_CALLS",
    "timeout_seconds": "CTXVIZ_TIMEOUT_SECONDS",
}
_SHORTEST_SECRET = 7  # local servers take dummy keys such as "none", which are also ordinary words


@dataclass(frozen=True, slots=True, kw_only=True)
class Host:
    model: str
    base_url: str = field(repr=False)
    api_key: str = field(default="", repr=False)
    output_tokens: int = 1024
    input_tokens: int = 32_000
    visitor_calls: int = 100
    total_calls: int = 1000
    timeout_seconds: int = 120

    @property
    def reasons(self) -> bool:
        """Whether the model is known to spend part of its output limit on hidden reasoning."""
        provider, family = identify(self.model)
        return provider.reasons(family)

    def redact(self, text: str) -> str:
        """A server's words, without the key or the address if it repeats them."""
        for secret in (self.api_key, self.base_url):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


def configured(environment: Mapping[str, str] = os.environ) -> Host | None:
    """None when no model is set. Streamlit copies its top-level secrets into the environment."""
    base_url, model, api_key = (
        environment.get(f"CTXVIZ_{name}", "").strip() for name in ("BASE_URL", "MODEL", "API_KEY")
    )
    if not base_url:
        return None
    # No message quotes a value, since a key may have been pasted into the wrong variable.
    if not _is_web_address(base_url):
        raise InputError("CTXVIZ_BASE_URL is not a web address. Write it like http://127.0.0.1:11434/v1.")
    if not model:
        raise InputError("CTXVIZ_BASE_URL is set, but CTXVIZ_MODEL is not. Set it to the model's name.")
    if not (api_key.isascii() and api_key.isprintable()):
        raise InputError("CTXVIZ_API_KEY holds a character that no key has. Copy the key again.")
    numbers = {
        name: _whole_number(variable, written)
        for name, variable in _NUMBERS.items()
        if (written := environment.get(variable, "").strip())
    }
    base_url = base_url.rstrip("/").removesuffix("/chat/completions")
    return Host(model=model, base_url=base_url, api_key=api_key, **numbers)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_whole and text.isprintable() and " " not in text


def _whole_number(variable: str, written: str) -> int:
    digits = written.replace(",", "").replace("_", "")
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) > 0):
        raise InputError(f"{variable} must be a whole number from 1 to 999,999,999.")
    return int(digits)
