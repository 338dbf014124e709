"""What ctxviz asks of a provider. docs/contributing/extending.md shows how to add one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ctxviz.providers.body import Body
from ctxviz.providers.cache_rules import ASSUMED, NO_CACHE, Rules, Setting
from ctxviz.providers.counter import Counter
from ctxviz.providers.models import Model


class Family(NamedTuple):
    """Models that are counted and cached alike."""

    maker: str  # its provider's name
    line: str = ""  # such as "gpt", "o" or "opus"
    version: tuple[int, int] = (0, 0)
    size: str = ""  # "mini", "nano" or nothing


class Provider(ABC):
    name: str
    rank = 100  # where providers are listed for people, the lowest comes first
    wire = ""  # the name of its own request format, if it has one
    shape: Literal["system", "portable"] = "portable"  # how notes are sent: see engine/portable.py
    takes_user_after_result = False  # whether the user may speak straight after a tool result
    popular: tuple[str, ...] = ()  # offered first among the models
    listed_rules: tuple[Rules, ...] = ()  # shown on the Cache page
    price_list_id = ""  # where genai-prices may list a name that it does not recognise by itself

    @abstractmethod
    def family(self, model: str) -> Family | None:
        """None if the model is another provider's. Its name comes in lower case."""

    @abstractmethod
    def counter(self, family: Family) -> Counter: ...

    @abstractmethod
    def accuracy(self, family: Family) -> str:
        """How far to trust a count, in a sentence."""

    def cache_rules(self, family: Family, has_cache_price: bool) -> Rules:
        return ASSUMED if has_cache_price else NO_CACHE

    def model(self, name: str) -> Model | None:
        """A model's window and prices, where they do not come from the price list."""
        return None

    def api_name(self, name: str) -> str:
        """The name under which a model is sold, where the provider's own app calls it something else."""
        return name

    def price_factor(self, family: Family, service: str) -> float | None:
        """What a tier or speed costs beside the standard one, where the price list does not say."""
        return None

    def cache_settings(self, body: Body) -> Iterable[Setting]:
        """The settings of a request that must stay the same for a hit, leaving out those at their default."""
        return ()

    def window(self, family: Family) -> int | None:
        """Set only where it does not come from the price list."""
        return None

    def margin(self, family: Family) -> float:
        """The share of the room that is left free, because the count may be too low."""
        return 0

    def input_limit(self, family: Family, window: int) -> int | None:
        """Set only where less input is accepted than the window holds."""
        return None

    def sealed_tokens(self, signature: str) -> int:
        """An estimate of the thinking that a signature holds. 0 where its size says nothing."""
        return 0

    def reasons(self, family: Family) -> bool:
        """Whether the model is known to spend part of its output limit on hidden reasoning."""
        return False


def plain_name(model: str) -> str:
    """The name of a fine-tune's base, with dashes between its words."""
    return base_name(model).replace("_", "-").replace(" ", "-")


def base_name(model: str) -> str:
    """The model that a fine-tune was made from: `ft:BASE:owner:label:id`. Any other name is its own."""
    _, is_tuned, rest = model.partition("ft:")
    return rest.split(":")[0] if is_tuned and re.search(r"(?:^|[/:])ft:", model) else model
