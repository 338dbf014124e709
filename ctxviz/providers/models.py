"""A model's prices and window, as frozen values."""

from dataclasses import dataclass
from typing import NamedTuple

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


class Window(NamedTuple):
    tokens: int
    input_limit: int | None  # set only where the provider takes less input than the window
    is_assumed: bool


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
    search_dollars: float | None = None  # the fee for one hosted web search
    request_dollars: float = 0  # a fee for each call
    listed_as: str = ""  # the same for all names of one listed model
    own: Prices | None = None  # those of the prices that a person gave; None if it was not looked up

    def prices_for(self, input_tokens: int) -> Prices:
        reached = [tier.prices for tier in self.tiers if input_tokens > tier.above_tokens]
        return reached[-1] if reached else self.prices
