"""One prompt, which differs every time: a code among dull notes, or among codes that look like it."""

from functools import lru_cache
from itertools import product
from random import Random
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.providers.table import counter_for

QUESTION = "What is the access code for the north gate? Reply with the number only."

_WHO = ("The gardener", "A neighbour", "The night porter", "Our cook", "The new clerk", "A visitor")
_DID = ("repainted", "swept", "measured", "inspected", "photographed", "tidied", "repaired", "locked")
_WHAT = ("the boat shed", "the reading room", "the east stairs", "the old stable", "the greenhouse")
_WHEN = ("before breakfast", "after the storm", "on a quiet afternoon", "in early spring", "at dusk")

_KINDS = (
    "fern maple cedar willow birch clover ivy poppy amber copper silver marble granite coral ivory olive "
    "otter badger falcon heron robin salmon fox wolf river harbor meadow valley forest island canyon garden "
    "winter summer autumn spring north south east west lemon cherry plum ginger pepper honey cocoa mint"
)
_PLACES = (
    "shed gate barn door tower cabin vault locker attic cellar garage studio office lodge mill bridge "
    "stable kitchen pantry library chapel hall porch dock depot hut safe chest cupboard drawer "
    "workshop gallery cottage hangar kiosk lobby loft market school station"
)
_NAMES = tuple(map(" ".join, product(_KINDS.split(), _PLACES.split())))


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


def among_look_alikes(tokens: int, depth: float, model: str, random: Random) -> Prompt:
    """As `build`, but every sentence gives a code, each with a name and four digits of its own."""
    names = random.sample(_NAMES, len(_NAMES))
    codes = random.sample(range(1000, 10_000), len(names))
    planted, *others = (
        f"The code for the {name} is {code}." for name, code in zip(names, codes, strict=True)
    )
    question = f"What is the code for the {names[0]}?"
    counter = counter_for(model)
    room = tokens - counter.request_tokens - counter.message(Message("user", f"{planted}\n\n{question}"))
    notes = []
    for note in others:
        if (room := room - counter.text(f" {note}")) < 0:
            break
        notes.append(note)
    notes.insert(round(depth * len(notes)), planted)
    return Prompt(Message("user", f"{' '.join(notes)}\n\n{question}"), str(codes[0]))


@lru_cache(maxsize=2048)
def _tokens(model: str, note: str) -> int:
    return counter_for(model).text(f" {note}")
