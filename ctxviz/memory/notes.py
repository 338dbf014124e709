"""The notes that a policy adds to a request: their headings, and how one is filled to its budget."""

from collections.abc import Callable
from typing import TypeVar

SUMMARY_HEADING = "Summary of the earlier chat:"
RECORD_HEADING = "Known about this user:"
RETRIEVED_HEADING = "Found by search:"

# The tokens that a note with this text costs as a system message, its wrapper included.
NoteCost = Callable[[str], int]
Item = TypeVar("Item")

CHARACTERS_PER_TOKEN = 4
_TRIES = 4


def speaker(role: str, name: str = "") -> str:
    """The label before a quoted message, such as "User" or "Tool search"."""
    label = role.title() if role in ("user", "assistant", "tool") else "Note"
    return " ".join([label, *name[:64].split()])


def pack(
    choose: Callable[[int], list[Item]],
    write: Callable[[list[Item]], str],
    heading: str,
    budget: int,
    cost: NoteCost,
) -> tuple[list[Item], str, int]:
    """The fullest note within the budget: its items, its text and its tokens.

    `choose` picks the items for a body of at most so many characters, and `write` makes that body.
    Each count corrects the guess of how many characters a token holds.
    """
    best: tuple[list[Item], str, int] = ([], "", 0)
    empty = cost(heading)
    if budget < empty:
        return best
    room = (budget - empty + 1) * CHARACTERS_PER_TOKEN - 1
    counted: dict[str, int] = {}
    tries = 0
    while room > 0 and (tries < _TRIES or not best[0]):
        tries += 1
        if not (items := choose(room)):
            break
        body = write(items)
        if body not in counted:
            counted[body] = cost(f"{heading}\n{body}")
        tokens = counted[body]
        scaled = len(body) * (budget - empty) // max(1, tokens - empty)
        if tokens > budget:
            room = min(room, len(body), max(scaled, len(body) // 2) + 1) - 1
            if tries > _TRIES:
                room = room * 9 // 10
            continue
        if tokens >= best[2]:
            best = (items, f"{heading}\n{body}", tokens)
        if scaled <= room * 1.03:
            break
        room = scaled
    return best
