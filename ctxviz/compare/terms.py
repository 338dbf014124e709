"""What is the same for every policy in a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ctxviz import watch
from ctxviz.chat import Chat
from ctxviz.engine import Setup
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import Model, Prices

OWN = "fine-tuned"


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    chat: Chat
    setup: Setup  # its policy holds the pins, and is a row of its own if it is no preset
    details: tuple[str, ...]
    suggested: bool = False  # nothing was watched, so the details are our own pick
    model: Model | None = None  # None where no price is known
    no_price: str = ""  # why not, and what to do
    pause_seconds: float = 30

    @property
    def policies(self) -> dict[str, Policy]:
        desk = self.setup.policy
        presets = {name: replace(preset.policy, pins=desk.pins) for name, preset in PRESETS.items()}
        return presets if desk.preset_name else presets | {OWN: desk}


def terms_for(
    chat: Chat, setup: Setup, watched: Sequence[str], prices: Prices, pause_seconds: float
) -> Terms:
    """Equal for any two presets on the desk, so choosing one does not call for a new comparison."""
    if not any(message.role in ("user", "assistant", "tool") for message in chat.messages):
        raise InputError(
            "This chat has no turns yet, so there is nothing to compare. Add some, or open a file."
        )
    if setup.policy.preset_name:
        setup = replace(setup, policy=Policy(pins=setup.policy.pins))
    try:
        model, no_price = catalog.lookup(setup.model, prices), ""
    except catalog.UnknownModel as unknown:
        model, no_price = None, str(unknown)
    return Terms(
        chat=chat,
        setup=setup,
        details=tuple(watched or watch.suggest(chat)),
        suggested=not watched,
        model=model,
        no_price=no_price,
        pause_seconds=pause_seconds,
    )
