"""What is the same for every policy in a comparison."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ctxviz import watch
from ctxviz.chat import Chat
from ctxviz.engine import Setup
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import Model, Prices
from ctxviz.text.matching import Matcher

OWN = "fine-tuned"
MEANING = "retrieve-meaning"
MOST_EMBEDDED_UNASKED = 100_000  # characters, which take a second or two

_SUGGESTED = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    chat: Chat
    setup: Setup  # its policy holds the pins, and is a row of its own if it is no preset
    details: tuple[str, ...]
    suggested: bool = False  # nothing was watched, so the details are our own pick
    model: Model | None = None  # None where no price is known
    no_price: str = ""  # why not, and what to do
    pause_seconds: float = 30
    by_meaning: bool = False  # the embedding model is there, and a row may use it

    @property
    def policies(self) -> dict[str, Policy]:
        desk = self.setup.policy
        presets = {name: replace(preset.policy, pins=desk.pins) for name, preset in PRESETS.items()}
        if self.by_meaning:
            presets[MEANING] = Policy.preset("retrieve", search="both", pins=desk.pins)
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
        setup=replace(setup, as_recorded=False),
        details=tuple(watched or _suggested(chat)),
        suggested=not watched,
        model=model,
        no_price=no_price,
        pause_seconds=pause_seconds,
    )


def meaning_for(chats: Sequence[Chat]) -> Literal["no model", "on request", "included"]:
    """Nothing is ever downloaded for a comparison. A long chat, or an endpoint, waits to be asked for."""
    from ctxviz.memory import embedding  # only now, as it is slow to load

    if not embedding.is_ready():
        return "no model"
    characters = sum(len(message.text) for chat in chats for message in chat.messages)
    is_quick = characters <= MOST_EMBEDDED_UNASKED and not os.environ.get(embedding.URL, "").strip()
    return "included" if is_quick else "on request"


def _suggested(chat: Chat) -> list[str]:
    """What the last turn repeats needs no memory, so it would tell no policy from another."""
    start = max((at for at, message in enumerate(chat.messages) if message.role == "user"), default=0)
    sent = [message for message in chat.messages[start:] if message is not chat.messages[-1]]
    texts = [text for each in sent for text in (each.text, *(call.arguments for call in each.calls))]
    details = watch.suggest(chat, limit=2 * _SUGGESTED)
    return [detail for detail in details if not any(map(Matcher(detail).quoted_in, texts))][:_SUGGESTED]
