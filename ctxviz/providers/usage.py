"""Read the tokens that a call was billed for, in any provider's words."""

from typing import Any

from ctxviz.chat import Json, Usage

_READS_APART = ("cache_read_input_tokens", "cacheReadInputTokens")
_WRITES_APART = ("cache_creation_input_tokens", "cacheWriteInputTokens")
_READS = (
    *(*_READS_APART, "cached_tokens", "cache_read", "cached_input_tokens", "cachedInputTokens"),
    *("cachedContentTokenCount", "cached_content_token_count", "prompt_cache_hit_tokens"),
)
_WRITES = (*_WRITES_APART, "cache_creation", "cache_write_tokens", "cache_write_input_tokens")


def tokens(record: Json, *keys: str) -> int:
    """The first of these keys that has a value, as a count. 0 for anything that is not one."""
    value = _given(record, keys)
    if isinstance(value, str) and value.isdecimal() and len(value) < 12:
        return int(value)
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def usage_of(value: Any, model: str = "") -> Usage | None:
    """A bill in any provider's words. Only Anthropic and Bedrock leave the cache out of the input."""
    bill = value if isinstance(value, dict) else {}
    details = _part(bill, "prompt_tokens_details", "input_tokens_details", "input_token_details")
    apart = tokens(bill, *_READS_APART) + tokens(bill, *_WRITES_APART)
    total = tokens(bill, "prompt_tokens", "promptTokenCount", "prompt_token_count")
    if not (total := total or tokens(bill, "input_tokens", "inputTokens") + apart):
        return None
    flat = details | _part(details, "cache_creation_token_details") | bill
    flat |= _part(bill, "cache_creation")
    long = tokens(flat, "ephemeral_1h_input_tokens")
    written = max(long + tokens(flat, "ephemeral_5m_input_tokens"), *(tokens(flat, key) for key in _WRITES))
    output = tokens(
        bill,
        "output_tokens",
        "outputTokens",
        "completion_tokens",
        "candidatesTokenCount",
        "candidates_token_count",
    )
    return Usage(
        total,
        output + tokens(bill, "thoughtsTokenCount", "thoughts_token_count"),  # only Gemini lists them apart
        max(tokens(flat, key) for key in _READS),
        written,
        long,
        cache_reported=_given(flat, _READS) is not None,
        model=model,
    )


def _given(record: Json, keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


def _part(record: Json, *keys: str) -> Json:
    return part if isinstance(part := _given(record, keys), dict) else {}
