"""Everything that touches genai-prices. It is slow to import, so `catalog` loads this on first use."""

import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, date, datetime, time
from functools import cache

import genai_prices
from genai_prices.data_snapshot import find_provider_by_id, get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices

from ctxviz.providers.models import Prices, Tier
from ctxviz.providers.table import provider_of

SOURCE = f"genai-prices {genai_prices.__version__}"
_PRICE_NAMES = [field.name for field in fields(Prices)]
_PROVIDER_ALIASES = {"bedrock": "aws", "vertex_ai": "google", "xai": "x-ai", "together_ai": "together"}
_LISTED_FIRST = ("anthropic", "google", "openai")
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|tts|audio|voice|voxtral|realtime|sonic|live|image|banana|ocr"
    r"|davinci|babbage|curie|^ada|turbo-instruct|^ft:|\.ft-|decision"
)


def find(name: str) -> tuple[Provider, ModelInfo] | None:
    """`name` may start with a provider, as in `azure/gpt-4o` or `openai:gpt-4o`."""
    providers = get_snapshot().providers
    for provider, model_name in _candidates(name.lower().removeprefix("models/"), providers):
        if provider and (model := provider.find_model(model_name, all_providers=providers)):
            return provider, model
    return None


def _candidates(name: str, providers: list[Provider]) -> Iterator[tuple[Provider | None, str]]:
    prefix, *rest = re.split("[/:]", name, maxsplit=1)
    if rest:
        yield find_provider_by_id(providers, _PROVIDER_ALIASES.get(prefix, prefix)), rest[0]
    if "anthropic." in name or "amazon." in name:
        yield find_provider_by_id(providers, "aws"), name
    yield from ((p, name) for p in providers if p.model_match and p.model_match.is_match(name))
    if own := provider_of(name).price_list_id:
        yield find_provider_by_id(providers, own), name
    if "/" in name:
        yield find_provider_by_id(providers, "openrouter"), name


def tiers_on(model: ModelInfo, day: date) -> list[Tier]:
    """The base prices, then those for longer prompts. Where they vary by the hour, the dearest."""
    hourly = (model.get_prices(datetime.combine(day, time(hour), UTC)) for hour in range(24))
    listed = max(hourly, key=lambda prices: _prices(prices, 0).input_mtok or 0)
    tiered = [price for name in _PRICE_NAMES if isinstance(price := getattr(listed, name), TieredPrices)]
    starts = sorted({0, *(tier.start for price in tiered for tier in price.tiers)})
    return [Tier(start, _prices(listed, start)) for start in starts]


def _prices(listed: ModelPrice, above_tokens: int) -> Prices:
    values = {}
    for name in _PRICE_NAMES:
        price = getattr(listed, name)
        if isinstance(price, TieredPrices):
            price = [price.base, *(tier.price for tier in price.tiers if tier.start <= above_tokens)][-1]
        values[name] = None if price is None else float(price)
    return Prices(**values)


@cache
def chat_models() -> tuple[str, ...]:
    """Priced chat models. Those under their maker's own name come first, then `provider/model` ones."""
    own, resold = [], []
    now = datetime.now(UTC)
    for provider in sorted(get_snapshot().providers, key=lambda provider: provider.id not in _LISTED_FIRST):
        for model in provider.models:
            prices = _prices(model.get_prices(now), 0)
            if model.deprecated or not (prices.input_mtok and prices.output_mtok):
                continue
            if _NOT_FOR_CHAT.search(model.id.lower()):
                continue
            if _is_found_as(model.id, model) and "/" not in model.id:
                own.append(model.id)
            elif _is_found_as(f"{provider.id}/{model.id}", model):
                resold.append(f"{provider.id}/{model.id}")
    return (*own, *resold)


def _is_found_as(name: str, model: ModelInfo) -> bool:
    found = find(name)
    return found is not None and found[1] is model
