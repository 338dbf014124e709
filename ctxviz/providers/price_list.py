"""Everything that touches genai-prices. It is slow to import, so `catalog` loads this on first use."""

import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

import genai_prices
from genai_prices.data_snapshot import find_provider_by_id, get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Provider, StartDateConstraint, TieredPrices

from ctxviz.providers.models import Prices, Tier
from ctxviz.providers.table import family_of, identify, provider_of

SOURCE = f"genai-prices {genai_prices.__version__}"
_PRICE_NAMES = [field.name for field in fields(Prices)]
_PROVIDER_ALIASES = {"bedrock": "aws", "vertex_ai": "google", "xai": "x-ai", "together_ai": "together"}
_LISTED_FIRST = ("anthropic", "google", "openai")
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|tts|audio|voice|voxtral|realtime|sonic|live|image|banana|ocr"
    r"|davinci|babbage|curie|^ada|turbo-instruct|^ft:|\.ft-|decision"
)


@lru_cache(maxsize=1024)
def find(name: str) -> tuple[Provider, ModelInfo] | None:
    """`name` may start with a provider, as in `azure/gpt-4o` or `openai:gpt-4o`."""
    providers = get_snapshot().providers
    name = name.lower().removeprefix("models/")
    for each in dict.fromkeys([provider_of(name).api_name(name), name]):
        for provider, model_name in _candidates(each, providers):
            if provider and (model := provider.find_model(model_name, all_providers=providers)):
                return provider, model
    return None


def family_window(name: str) -> int | None:
    """The window of the listed model that is most like this one: in its words first, then in its version."""
    provider, family = identify(name)
    if not (family.line or provider.popular):
        return None
    words, version = _words(name), _version(name)
    relatives = [
        (len(words & _words(model.id)), -len(_words(model.id) - words), _version(model.id), window)
        for seller in get_snapshot().providers
        if seller.id in (*_LISTED_FIRST, provider.name)
        for model in seller.models
        if (window := model.context_window)
        and not _NOT_FOR_CHAT.search(model.id)
        and family_of(model.id)._replace(version=family.version) == family
    ]
    older = [each for each in relatives if each[2] <= version]
    return max(older or relatives)[-1] if relatives else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", name.lower())) - {"latest", "preview"}


def _version(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", name)[:2]]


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


def dearest_hour(model: ModelInfo, day: date) -> datetime:
    hours = (datetime.combine(day, time(hour), UTC) for hour in range(24))
    return max(hours, key=lambda hour: _prices(model.get_prices(hour), 0).input_mtok or 0)


def listed_at(model: ModelInfo, when: datetime, service: str = "") -> ModelPrice | None:
    """None where the model has no price for this tier or speed."""
    if not service:
        return model.get_prices(when)
    for variant in model.price_variants or ():
        if service in variant.when.values() and (not variant.constraint or variant.constraint.active(when)):
            return model.get_prices(when, dict(variant.when))
    return None


def first_listed(name: str, service: str) -> date | None:
    """The day from which the list has this tier or speed, which is often later than it was first sold."""
    variants = found[1].price_variants or () if (found := find(name)) else ()
    limits = (variant.constraint for variant in variants if service in variant.when.values())
    return min((each.start_date for each in limits if isinstance(each, StartDateConstraint)), default=None)


def fee(listed: ModelPrice, name: Literal["web_searches", "requests"]) -> float | None:
    """In dollars for one."""
    price = getattr(listed, f"{name}_kcount")
    return float(price) / 1000 if isinstance(price, Decimal) else None


def tiers_of(listed: ModelPrice) -> list[Tier]:
    """The base prices, then those for longer prompts."""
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
