"""Which prices a recorded call had: its model's at its own time, tier and speed, or the user's own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import NamedTuple

from ctxviz.chat import Logged, Usage, excerpt
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.cache_rules import MINUTE, NO_CACHE, Rules
from ctxviz.providers.models import Model, Prices
from ctxviz.providers.table import provider_of, rules_for, rules_of
from ctxviz.providers.usage import asked_for

_STEP_SECONDS = 30 * MINUTE  # listed prices change on the hour or the half hour
_EARLIEST = 1e9  # a smaller time counts seconds from some start of its own, and is no date
_DEARER = ("priority", "fast", "ultrafast")  # so the standard price is a floor for these


class Tariff(NamedTuple):
    model: Model | None  # None where the call cannot be priced
    rules: Rules
    lacks: str = ""  # what has no known price


class Pricing:
    """`own` has the user's prices by model. `aliases` says which model a private deployment's name means."""

    def __init__(
        self, own: Mapping[str, Prices] | None = None, aliases: Mapping[str, str] | None = None
    ) -> None:
        self._aliases = dict(aliases or {})
        self._given = {name: catalog.lookup(name, prices) for name, prices in (own or {}).items()}
        self._known: dict[tuple[str, float | None, str, str], Tariff] = {}

    @classmethod
    def of(cls, chosen: Model | None, names: Iterable[str]) -> "Pricing":
        """The model chosen on a page brings its own prices, and stands in where a log has no listed one."""
        pricing = cls()
        if chosen:
            pricing.stand_in(chosen, names)
        return pricing

    def stand_in(self, chosen: Model, names: Iterable[str]) -> None:
        """A round teaching price stands in only for a call that names no model."""
        self._given.setdefault(chosen.name, chosen)
        distinct = set(names) - self._aliases.keys()
        is_for_teaching = provider_of(chosen.name).model(chosen.name) is not None
        if not any(self._standard(name, date.today()) for name in distinct):
            self._aliases |= {name: chosen.name for name in distinct if not (name and is_for_teaching)}

    def unused(self) -> list[str]:
        """The names that were given a price or an alias, but that no call has had so far."""
        asked = {name for name, *_ in self._known}
        used = {model.listed_as or model.name for model, *_ in self._known.values() if model}
        given = (name for name, model in self._given.items() if (model.listed_as or name) not in used)
        return [*(name for name in self._aliases if name not in asked), *given]

    def tariff(self, usage: Usage, time: float | None) -> Tariff:
        key = (usage.model, time and time - time % _STEP_SECONDS, usage.tier, usage.speed)
        if (tariff := self._known.get(key)) is None:
            tariff = self._known[key] = self._tariff(*key)
        return tariff

    def of_request(self, logged: Logged) -> Tariff:
        """The bill says how a request was served. Without one, it is taken to be as it asked."""
        name = str(logged.body.get("model") or "")
        usage = logged.usage or asked_for(logged.body)
        tariff = self.tariff(Usage(0, model=name, tier=usage.tier, speed=usage.speed), logged.time)
        # A private deployment's response names the model behind it.
        return tariff if tariff.model or not usage.model else self.tariff(usage, logged.time)

    def _tariff(self, name: str, time: float | None, *services: str) -> Tariff:
        name, when = self._aliases.get(name, name), _moment(time)
        if not name.strip():
            return Tariff(None, NO_CACHE, "a model that the log does not name")
        if not (model := self._standard(name, when)):
            return Tariff(None, rules_for(name), excerpt(name))
        rules, lacks = rules_of(model), ""
        for service in dict.fromkeys(filter(None, services)):
            if served := catalog.on_service(model, service, when):
                model = served
                continue
            lacks = f"“{service}” on {excerpt(name)}"
            if service not in _DEARER:
                return Tariff(None, rules, lacks)
        return Tariff(model, rules, lacks)

    def _standard(self, name: str, when: date) -> Model | None:
        given, listed = self._given.get(name), None
        if given and given.own is None:
            return given
        with suppress(InputError):
            listed = catalog.lookup(name, given.own if given and given.own else Prices(), when)
            if not given and listed.listed_as:  # prices for gpt-4o are for gpt-4o-2024-08-06 too
                twins = (each.own for each in self._given.values() if each.listed_as == listed.listed_as)
                listed = catalog.lookup(name, next(filter(None, twins), Prices()), when)
        return listed


def _moment(time: float | None) -> date:
    with suppress(OverflowError, OSError, ValueError):
        if time and time > _EARLIEST:
            return datetime.fromtimestamp(time, UTC)
    return date.today()
