"""Models by name, with their windows and dated prices. It works offline."""

import math
from dataclasses import asdict, astuple, replace
from datetime import date, datetime
from difflib import get_close_matches
from functools import lru_cache

from ctxviz.chat import excerpt
from ctxviz.errors import InputError
from ctxviz.providers.models import ESTIMATE, TOKENIZERS, Model, Prices, Tier, Window
from ctxviz.providers.provider import base_name
from ctxviz.providers.table import accuracy, by_rank, counter_for, identify, provider_of

_NO_OVERRIDES = Prices()
_LONGEST_NAME = 200


class UnknownModel(InputError):
    """No price is listed under this name. `matches` are listed names that are like it."""

    def __init__(self, name: str, matches: list[str]) -> None:
        self.name, self.matches = name, matches
        advice = f"Did you mean {', '.join(matches)}? Or enter" if matches else "Choose another, or enter"
        super().__init__(
            f"No price is listed for the model {excerpt(name)!r}. "
            f"{advice} its input price, in dollars a million tokens."
        )


def lookup(name: str, overrides: Prices = _NO_OVERRIDES, on: date | None = None) -> Model:
    """A model with its prices on a day (today by default) or at a moment, and any of them overridden."""
    exact = counter_for(name).exact
    name = name.strip()
    given = {key: price for key, price in asdict(overrides).items() if price is not None}
    for key, price in given.items():
        if isinstance(price, bool) or not isinstance(price, int | float) or not 0 <= price < math.inf:
            label = key.removesuffix("_mtok").replace("_", " ")
            raise InputError(f"The {label} price is {price!r}. Enter 0 or more dollars a million tokens.")
    model = provider_of(name).model(name) or _listed(name, on or date.today())
    if model.prices.input_mtok is None and overrides.input_mtok is None:
        raise UnknownModel(name, near_matches(name))
    return replace(_overridden(model, given), exact=exact, accuracy=accuracy(name), own=overrides)


def on_service(model: Model, service: str, when: date) -> Model | None:
    """A model on a tier or at a speed, such as "flex" or "fast". None if that has no known price."""
    standard, listed = _listed(model.name, when).prices, _listed(model.name, when, service)
    provider, family = identify(model.name)
    if listed.prices.input_mtok and standard.input_mtok:
        if model.prices == standard:
            return replace(model, prices=listed.prices, tiers=listed.tiers)
        return _times(model, listed.prices.input_mtok / standard.input_mtok)
    from ctxviz.providers import price_list

    factor = provider.price_factor(family, service)
    if factor is None and (day := price_list.first_listed(model.name, service)):
        then, base = (_listed(model.name, day, each).prices.input_mtok for each in (service, ""))
        factor = then / base if then and base else None
    return None if factor is None else _times(model, factor)


def _overridden(model: Model, given: dict[str, float]) -> Model:
    if not given:
        return model

    def apply(prices: Prices) -> Prices:
        # Cache prices are set as shares of the input price, so they follow it unless given too.
        scale = given.get("input_mtok", prices.input_mtok or 1) / (prices.input_mtok or 1)
        cache = {k: p * scale for k, p in asdict(prices).items() if k.startswith("cache") and p is not None}
        return replace(prices, **cache | given)

    is_all_given = "input_mtok" in given and ("output_mtok" in given or model.prices.output_mtok is None)
    return replace(
        model,
        prices=apply(model.prices),
        tiers=tuple(Tier(tier.above_tokens, apply(tier.prices)) for tier in model.tiers),
        price_source="Your own prices." if is_all_given else f"Partly your own prices. {model.price_source}",
    )


def _scaled(prices: Prices, factor: float) -> Prices:
    return Prices(*(None if price is None else price * factor for price in astuple(prices)))


def _times(model: Model, factor: float) -> Model:
    tiers = tuple(Tier(tier.above_tokens, _scaled(tier.prices, factor)) for tier in model.tiers)
    return replace(model, prices=_scaled(model.prices, factor), tiers=tiers)


def window_of(name: str) -> Window | None:
    """Known even for a model with no price. One that is not listed takes its family's, marked as assumed."""
    provider, family = identify(name)
    own = provider.window(family)
    return Window(own, None, is_assumed=False) if own else _listed_window(name)


@lru_cache(maxsize=256)
def _listed_window(name: str) -> Window | None:
    if own := provider_of(name).model(name):
        return Window(own.window, own.input_limit, is_assumed=False) if own.window else None
    if len(name) > _LONGEST_NAME:
        return None
    from ctxviz.providers import price_list

    base = price_list.find(base_name(name))  # a fine-tune has its base model's window, but never its prices
    listed = base[1].context_window if base else None
    if not (tokens := listed or price_list.family_window(base_name(name))):
        return None
    provider, family = identify(name)
    return Window(tokens, provider.input_limit(family, tokens), is_assumed=not listed)


@lru_cache(maxsize=256)
def _listed(name: str, when: date, service: str = "") -> Model:
    """A day stands for its dearest hour. A tier or speed that is not listed has no prices."""
    from ctxviz.providers import price_list  # 0.4 s, so kept off the first paint

    if len(name) > _LONGEST_NAME:
        raise InputError(f"The model's name has {len(name):,} characters. Use at most {_LONGEST_NAME}.")
    model = Model(name=name, prices=Prices())
    if window := window_of(name):
        model = replace(model, window=window.tokens, input_limit=window.input_limit)
    if not (found := price_list.find(name)):
        return model
    seller, info = found
    moment = when if isinstance(when, datetime) else price_list.dearest_hour(info, when)
    if (listed := price_list.listed_at(info, moment, service)) is None:
        return model
    day = f"{when.day} {when:%B %Y}"
    first, *tiers = price_list.tiers_of(listed)
    return replace(
        model,
        prices=first.prices,
        tiers=tuple(tiers),
        price_source=f"{seller.name}'s prices for {info.id} on {day}, from {price_list.SOURCE}.",
        search_dollars=price_list.fee(listed, "web_searches"),
        request_dollars=price_list.fee(listed, "requests") or 0,
        listed_as=f"{seller.id}/{info.id}",
    )


def popular() -> list[str]:
    return [name for provider in by_rank() for name in provider.popular]


def names() -> list[str]:
    """Chat models with a listed price, the popular ones first."""
    from ctxviz.providers import price_list

    listed = price_list.chat_models()
    return list(dict.fromkeys([*(name for name in popular() if name in listed), *listed]))


def near_matches(name: str, limit: int = 4) -> list[str]:
    typed = "-".join(name[:_LONGEST_NAME].lower().split())
    known = {each.lower(): each for each in (ESTIMATE, *TOKENIZERS, *names())}
    like_kind = [each for each in known if "/" in typed or "/" not in each]
    containing = [each for each in known if typed and typed in each]
    found = [*containing[:2], *get_close_matches(typed, like_kind, limit), *containing]
    return [known[each] for each in dict.fromkeys(found) if each != name][:limit]
