"""One prompt: dull notes that differ every time, with one code among them."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.providers.table import counter_for

QUESTION = "What is the access code for the north gate? Reply with the number only."

_WHO = ("The gardener", "A neighbour", "The night porter", "Our cook", "The new clerk", "A visitor")
_DID = ("repainted", "swept", "measured", "inspected", "photographed", "tidied", "repaired", "locked")
_WHAT = ("the boat shed", "the reading room", "the east stairs", "the old stable", "the greenhouse")
_WHEN = ("before breakfast", "after the storm", "on a quiet afternoon", "in early spring", "at dusk")


class Prompt(NamedTuple):
    message: Message
    value: str


def build(tokens: int, depth: float, model: str, random: Random) -> Prompt:
    """A request of at most `tokens` by our count, and within a sentence of it. Depth 0 is its start."""
    value = str(random.randrange(100_000, 1_000_000))
    planted = f"The access code for the north gate is {value}."
    counter = counter_for(model)
    room = tokens - counter.request_tokens - counter.message(Message("user", f"{planted}\n\n{QUESTION}"))
    notes = []
    while True:
        note = " ".join(random.choice(words) for words in (_WHO, _DID, _WHAT, _WHEN)) + "."
        if (room := room - _tokens(model, note)) < 0:
            break
        notes.append(note)
    notes.insert(round(depth * len(notes)), planted)
    return Prompt(Message("user", f"{' '.join(notes)}\n\n{QUESTION}"), value)


@lru_cache(maxsize=2048)
def _tokens(model: str, note: str) -> int:
    return counter_for(model).text(f" {note}")
