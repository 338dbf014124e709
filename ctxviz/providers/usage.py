"""Read the tokens that a call was billed for, in any provider's words."""

from dataclasses import replace
from typing import Any, Literal

from ctxviz.chat import Call, Json, Usage, clean

_READS_APART = ("cache_read_input_tokens", "cacheReadInputTokens")
_WRITES_APART = ("cache_creation_input_tokens", "cacheWriteInputTokens")
_READS = (
    *(*_READS_APART, "cached_tokens", "cache_read", "cached_input_tokens", "cachedInputTokens"),
    *("cachedContentTokenCount", "cached_content_token_count", "prompt_cache_hit_tokens"),
    *("flex_cache_read", "priority_cache_read"),
)
_WRITES = (
    *(*_WRITES_APART, "cache_creation", "cache_write_tokens", "cache_write_input_tokens"),
    *("flex_cache_creation", "priority_cache_creation"),
)
_OUTPUTS = (
    *("output_tokens", "outputTokens", "completion_tokens"),
    *("candidatesTokenCount", "candidates_token_count"),
)
_STANDARD = (
    "",
    "default",
    "standard",
    "standard_only",
    "auto",
    "on_demand",
    "unspecified",
    "traffic_type_unspecified",
)
_EXTRA_KINDS: dict[str, Literal["compaction", "advisor"]] = {
    "compaction": "compaction",
    "advisor_message": "advisor",
}

_SPAN_PREFIXES = ("gen_ai.usage.details.", "gen_ai.usage.", "llm.token_count.", "llm.usage.", "ai.usage.")
_SPAN_INPUTS = ("input_tokens", "prompt_tokens", "prompt", "inputTokens", "promptTokens")
_SPAN_OUTPUTS = (*_OUTPUTS, "completion", "completionTokens")
_SPAN_READS = (
    *(*_READS, "cache_read.input_tokens", "cache_read_tokens", "input_cached_tokens", "input_tokens.cached"),
    *("prompt_details.cache_read", "inputTokenDetails.cacheReadTokens"),
)
_SPAN_WRITES = (
    *(*_WRITES, "cache_write.input_tokens", "cache_creation.input_tokens", "cache_creation_tokens"),
    *("input_tokens.cache_write", "prompt_details.cache_write", "inputTokenDetails.cacheWriteTokens"),
)
_SPAN_TIERS = ("openai.response.service_tier", "gen_ai.openai.response.service_tier")


def tokens(record: Json, *keys: str) -> int:
    """The first of these keys that has a value, as a count. 0 for anything that is not one."""
    for key in keys:
        if type(value := record.get(key)) is int:  # nearly always, and `bill` asks many times a call
            return value if 0 < value < 1e12 else 0
        if value is not None and value != "":
            if isinstance(value, str) and value.isdecimal() and len(value) < 12:
                return int(value)
            return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0
    return 0


def usage_of(value: Any, model: str = "") -> Usage | None:
    """A bill in any provider's words. Only Anthropic and Bedrock leave the cache out of the input."""
    bill = value if isinstance(value, dict) else {}
    details = _part(bill, "prompt_tokens_details", "input_tokens_details", "input_token_details")
    apart = tokens(bill, *_READS_APART) + tokens(bill, *_WRITES_APART)
    total = tokens(bill, "prompt_tokens", "promptTokenCount", "prompt_token_count")
    if not (total := total or tokens(bill, "input_tokens", "inputTokens") + apart):
        return None
    total += tokens(bill, "toolUsePromptTokenCount", "tool_use_prompt_token_count")
    flat = details | _part(details, "cache_creation_token_details") | bill | _part(bill, "cache_creation")
    long = tokens(flat, "ephemeral_1h_input_tokens") + sum(
        tokens(each, "inputTokens") for each in _parts(bill, "cacheDetails") if each.get("ttl") == "1h"
    )
    # LangChain names the tier only in the keys of its details.
    named = next((tier for tier in ("flex", "priority") if tier in details), "")
    return Usage(
        total,
        _output(bill, total),
        _most(flat, _READS),
        max(long + tokens(flat, "ephemeral_5m_input_tokens"), _most(flat, _WRITES)),
        long,
        cache_reported=_given(flat, _READS) is not None,
        model=model,
        tier=_tier(bill) or named,
        speed=_unless_standard(bill.get("speed")),
        searches=tokens(_part(bill, "server_tool_use"), "web_search_requests"),
    )


def response_usage(response: Json, model: str = "", fallback_usage: Any = None) -> Usage | None:
    """The bill of a whole response, which also names the call, its tier and OpenAI's searches."""
    bill = _given(response, ("usage", "usageMetadata", "usage_metadata")) or fallback_usage
    if not (usage := usage_of(bill, model)):
        return None
    searches = sum(
        item.get("type") == "web_search_call"
        and item.get("status") != "failed"
        and _part(item, "action").get("type", "search") == "search"
        for item in _parts(response, "output")
    )
    call = _given(response, ("id", "responseId", "response_id"))
    return replace(
        usage,
        call=clean(call) if isinstance(call, str) else "",
        tier=usage.tier or _tier(response),
        searches=usage.searches or searches,
    )


def asked_for(body: Json) -> Usage:
    """The tier and speed that a request asks for, as a bill with no tokens."""
    return Usage(0, tier=_tier(body), speed=_unless_standard(body.get("speed")))


def extra_calls(value: Any, usage: Usage, time: float | None = None) -> tuple[Call, ...]:
    """The steps in Anthropic's `iterations` that are billed, but left out of the figures around them."""
    calls = []
    for number, step in enumerate(_parts(value, "iterations") if isinstance(value, dict) else ()):
        kind, model = _EXTRA_KINDS.get(str(step.get("type"))), step.get("model")
        if kind and (own := usage_of(step, clean(model) if isinstance(model, str) else usage.model)):
            call = f"{usage.call}#{number}" if usage.call else ""
            speed = usage.speed if kind == "compaction" else own.speed
            calls.append(Call(replace(own, call=call, tier=usage.tier, speed=speed), kind, time))
    return tuple(calls)


def span_usage(attributes: Json, model: str = "") -> Usage | None:
    """The bill in a trace's attributes, under any instrumentation's names."""
    bill = {
        key.removeprefix(prefix): value
        for prefix in _SPAN_PREFIXES
        for key, value in attributes.items()
        if key.startswith(prefix)
    }
    total, cached, written = tokens(bill, *_SPAN_INPUTS), _most(bill, _SPAN_READS), _most(bill, _SPAN_WRITES)
    if total < cached + written:  # Anthropic's own figure was passed on, against the conventions
        total += cached + written
    if not total:
        return None
    call = attributes.get("gen_ai.response.id")
    return Usage(
        total,
        tokens(bill, *_SPAN_OUTPUTS),
        cached,
        written,
        cache_reported=_given(bill, _SPAN_READS) is not None or written > 0,
        model=model,
        call=clean(call) if isinstance(call, str) else "",
        tier=_unless_standard(_given(attributes, _SPAN_TIERS)),
    )


def _output(bill: Json, input_tokens: int) -> int:
    """Gemini lists reasoning apart from the output. So does xAI, which only its total shows."""
    output = tokens(bill, *_OUTPUTS) + tokens(bill, "thoughtsTokenCount", "thoughts_token_count")
    reasoning = tokens(_part(bill, "completion_tokens_details", "output_tokens_details"), "reasoning_tokens")
    is_apart = reasoning and tokens(bill, "total_tokens") == input_tokens + output + reasoning
    return output + reasoning if is_apart else output


def _tier(record: Json) -> str:
    tier = _given(record, ("service_tier", "serviceTier", "trafficType", "traffic_type"))
    return _unless_standard(tier.get("type") if isinstance(tier, dict) else tier).removeprefix("on_demand_")


def _unless_standard(name: Any) -> str:
    return "" if not isinstance(name, str) or name.lower() in _STANDARD else clean(name[:40].lower())


def _most(record: Json, keys: tuple[str, ...]) -> int:
    return max([0, *[tokens(record, key) for key in keys if key in record]])


def _given(record: Json, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in record and record[key] not in (None, ""):
            return record[key]
    return None


def _part(record: Json, *keys: str) -> Json:
    return part if isinstance(part := _given(record, keys), dict) else {}


def _parts(record: Json, key: str) -> list[Json]:
    items = record.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
