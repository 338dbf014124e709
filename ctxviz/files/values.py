"""Take values out of JSON that may hold anything anywhere."""

import json
from typing import Any

from ctxviz.chat import Json, Usage, clean

_READS_APART = ("cache_read_input_tokens", "cacheReadInputTokens")
_WRITES_APART = ("cache_creation_input_tokens", "cacheWriteInputTokens")
_READS = (
    *(*_READS_APART, "cached_tokens", "cache_read", "cached_input_tokens", "cachedInputTokens"),
    *("cachedContentTokenCount", "cached_content_token_count", "prompt_cache_hit_tokens"),
)
_WRITES = (*_WRITES_APART, "cache_creation", "cache_write_tokens", "cache_write_input_tokens")


def as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return clean(value) if isinstance(value, str) else ""


def as_id(value: Any) -> str:
    return str(value) if isinstance(value, int) else as_text(value)


def dicts(value: Any) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def first(record: Json, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def join(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def as_json_text(value: Any) -> str:
    """Arguments or a result as the text that a model sees."""
    if value is None or isinstance(value, str):
        return as_text(value)
    return clean(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def decoded(value: Any) -> Any:
    """Logs often keep JSON inside a string. Any other value comes back as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return value
    return value


def tokens(record: Json, *keys: str) -> int:
    value = first(record, *keys)
    if isinstance(value, str) and value.isdecimal() and len(value) < 12:
        return int(value)
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def usage_of(value: Any, model: str = "") -> Usage | None:
    """A bill in any provider's words. Only Anthropic and Bedrock leave the cache out of the input."""
    bill = as_dict(value)
    details = as_dict(first(bill, "prompt_tokens_details", "input_tokens_details", "input_token_details"))
    apart = tokens(bill, *_READS_APART) + tokens(bill, *_WRITES_APART)
    total = tokens(bill, "prompt_tokens", "promptTokenCount", "prompt_token_count")
    if not (total := total or tokens(bill, "input_tokens", "inputTokens") + apart):
        return None
    flat = details | as_dict(details.get("cache_creation_token_details")) | bill
    flat |= as_dict(bill.get("cache_creation"))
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
        cache_reported=first(flat, *_READS) is not None,
        model=model,
    )
