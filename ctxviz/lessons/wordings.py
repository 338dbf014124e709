"""A detail as a visitor wrote it themselves, such as "pickup: Saturday" for "pickup day is Saturday"."""

import re
from collections.abc import Iterator, Sequence

from ctxviz.scenario import Scenario
from ctxviz.text import cues
from ctxviz.text.statements import entry_line
from ctxviz.text.words import sentences


def wordings(start: Scenario, now: Scenario, stems: Sequence[str]) -> list[str]:
    """Their sentences with a word for each stem, unless the clause with the first stem denies it."""
    given = set(_written(start))
    first, *others = (re.compile(rf"(?i)\b{re.escape(stem)}") for stem in stems)
    return [
        sentence
        for sentence in dict.fromkeys(_written(now))
        if sentence not in given
        and all(other.search(sentence) for other in others)
        and any(
            first.search(clause) and not cues.LESSON_DENIAL.search(clause)
            for clause in re.split("[,;]", sentence)
        )
    ]


def _written(scenario: Scenario) -> Iterator[str]:
    yield from (entry_line(entry.key, entry.value) for entry in scenario.record)
    texts = [scenario.chat.facts, *(each.text for each in scenario.summaries.values())]
    texts += (message.text for message in scenario.chat.messages if message.role != "assistant")
    for text in texts:
        yield from sentences(text)
