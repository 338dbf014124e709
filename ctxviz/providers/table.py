"""The one table of providers. A model belongs to the first that knows its name."""

from functools import lru_cache

from ctxviz.errors import InputError
from ctxviz.providers import open_models, others, teaching
from ctxviz.providers.anthropic.provider import Anthropic
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.counter import Counter
from ctxviz.providers.models import Model
from ctxviz.providers.openai.provider import OpenAI
from ctxviz.providers.provider import Family, Provider

_OPEN_MODELS = open_models.OpenModels()
PROVIDERS: tuple[Provider, ...] = (
    _OPEN_MODELS,
    teaching.Estimate(),
    teaching.Tokenizer(),
    Anthropic(),
    OpenAI(),
    others.VLLM,
    others.LLAMA_CPP,
    others.GEMINI,
    others.DEEPSEEK,
    others.Unknown(),  # takes any name, so it stays last
)

_counters: dict[Family, Counter] = {}  # bounded, as names fall into a limited number of families


def identify(model: str) -> tuple[Provider, Family]:
    """Sees through resellers' prefixes, dates and fine-tune ids."""
    # A folder's name keeps its case, and the host may yet choose a model that a file named first.
    family = _OPEN_MODELS.family(model.strip())
    return (_OPEN_MODELS, family) if family else _identified(model)


@lru_cache(maxsize=256)
def _identified(model: str) -> tuple[Provider, Family]:
    name = model.strip().lower()
    return next((provider, family) for provider in PROVIDERS if (family := provider.family(name)))


def provider_of(model: str) -> Provider:
    return identify(model)[0]


def family_of(model: str) -> Family:
    return identify(model)[1]


def counter_for(model: str) -> Counter:
    if not isinstance(model, str) or not model.strip():
        raise InputError('No model is named. Give a "model", such as "gpt-4o" or "estimate".')
    provider, family = identify(model)
    if family not in _counters:
        _counters[family] = provider.counter(family)
    return _counters[family]


def rules_for(model: str, *, has_cache_price: bool = False) -> Rules:
    provider, family = identify(model)
    return provider.cache_rules(family, has_cache_price)


def accuracy(model: str) -> str:
    provider, family = identify(model)
    return provider.accuracy(family)


def margin(model: str) -> float:
    provider, family = identify(model)
    return provider.margin(family)


def by_rank() -> list[Provider]:
    return sorted(PROVIDERS, key=lambda provider: provider.rank)


def rules_of(model: Model) -> Rules:
    return rules_for(model.name, has_cache_price=model.prices.cache_read_mtok is not None)
