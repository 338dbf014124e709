"""The record: a small table of what is known about this user, sent with every request."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxviz.chat import RecordEntry
from ctxviz.memory.notes import RECORD_HEADING, NoteCost, pack
from ctxviz.text.statements import entry_line, identity, label

MAX_ENTRIES = 100


@dataclass(frozen=True, slots=True)
class Record:
    entries: tuple[RecordEntry, ...] = ()  # all that is known, up to MAX_ENTRIES, in the order first known
    text: str = ""
    tokens: int = 0
    left_out: int = 0  # how many of the entries are not in the text
    budget: int | None = field(default=None, compare=False)  # what the text was fitted to

    @property
    def warning(self) -> str:
        """Empty where every entry is sent."""
        if not self.left_out:
            return ""
        count = len(self.entries)
        which = "its only entry" if count == 1 else f"{self.left_out:,} of its {count:,} entries"
        return (
            f"The record is larger than its room, so {which} {'is' if self.left_out == 1 else 'are'} not "
            "sent. Shorten it, or raise the window or the record cap."
        )


EMPTY = Record()


def update(previous: Record, changes: Sequence[RecordEntry], budget: int, cost: NoteCost) -> Record:
    """Apply the changes in order, and write as much of the record as fits the budget."""
    if not changes and budget == previous.budget:
        return previous
    known = {identity(entry.key): entry for entry in previous.entries}
    for change in changes:
        if change.key.strip() and change.value.strip():
            known[identity(change.key)] = change
        else:
            known.pop(identity(change.key), None)
    entries = list(known.values())
    ranked = sorted(range(len(entries)), key=lambda n: _importance(entries[n]))[:MAX_ENTRIES]
    lines = {n: _line(entries[n].key, entries[n].value) for n in ranked}

    def choose(room: int) -> list[str]:
        chosen = []
        for n, line in lines.items():
            if len(line) <= room:
                chosen.append(n)
                room -= len(line) + 1
        return [lines[n] for n in sorted(chosen)]

    sent, text, tokens = pack(choose, "\n".join, RECORD_HEADING, budget, cost)
    return Record(tuple(entries[n] for n in sorted(ranked)), text, tokens, len(ranked) - len(sent), budget)


def _line(key: str, value: str) -> str:
    return " ".join(f"- {entry_line(key, value)}".split())


def _importance(entry: RecordEntry) -> tuple[bool, bool, bool, int]:
    """Sorts allergies first, then the name and what was set before the chat, tastes last; then by newness."""
    key = label(entry.key).casefold()
    basic = entry.source < 0 or key == "name"
    return "allerg" not in key, not basic, key in ("likes", "dislikes"), -entry.source
