"""A model's prices and window, as frozen values."""

from dataclasses import dataclass

ESTIMATE = "estimate"
TOKENIZERS = ("o200k_base", "cl100k_base")


@dataclass(frozen=True, slots=True)
class Prices:
    """Dollars a million tokens. None is a price that is not known, or not overridden."""

    input_mtok: float | None = None
    output_mtok: float | None = None
    cache_read_mtok: float | None = None
    cache_write_mtok: float | None = None


@dataclass(frozen=True, slots=True)
class Tier:
    """The prices for every token of a request whose input is longer than `above_tokens`."""

    above_tokens: int
    prices: Prices


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    name: str  # as it was asked for
    window: int | None = None
    input_limit: int | None = None  # set only where the provider takes less input than the window
    prices: Prices  # the input price is always set; with no cache price, those tokens cost as input
    tiers: tuple[Tier, ...] = ()  # in rising order
    price_source: str = ""  # a sentence
    exact: bool = False  # False where counts must be labelled as estimates
    accuracy: str = ""  # a sentence on how exact the count is

    def prices_for(self, input_tokens: int) -> Prices:
        reached = [tier.prices for tier in self.tiers if input_tokens > tier.above_tokens]
        return reached[-1] if reached else self.prices
