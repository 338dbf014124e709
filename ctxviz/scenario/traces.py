"""When text is deleted from the chat, remove what repeats it, so that it is neither sent nor saved."""

import re
from dataclasses import replace

from ctxviz.chat import plural
from ctxviz.scenario import written
from ctxviz.scenario.examples import base_of
from ctxviz.scenario.value import Scenario
from ctxviz.text.words import sentences, words

# A word with a digit, or a capital letter in mid-sentence: a value or a name.
_TELLING = re.compile(r"\b\w*\d\w*|(?<=[a-z,] )[A-Z]\w+")
_LEAST_QUOTED_WORDS = 3


def removed(scenario: Scenario, deleted: list[str]) -> Scenario:
    """The scenario, whose chat has lost these texts, without what only they gave it."""
    if not (scenario.record or scenario.watched or written.texts(scenario)):
        return scenario
    gone = _plain("\n".join(deleted))
    left = _plain("\n".join([scenario.chat.facts, *(message.text for message in scenario.chat.messages)]))

    def is_lost(text: str) -> bool:
        return bool((plain := _plain(text)).strip()) and plain in gone and plain not in left

    quotes = [each for text in deleted for each in sentences(text) if len(words(each)) >= _LEAST_QUOTED_WORDS]
    stored = {key: _plain(each.text) for key, each in written.texts(scenario).items()}
    signs = {_plain(each) for each in (*quotes, *_TELLING.findall("\n".join(deleted)))} if stored else set()
    repeating = {
        key for key, text in stored.items() if any(each in text and each not in left for each in signs)
    }
    repeating |= {
        key for key, each in scenario.answers.items() if each.text in deleted and is_lost(each.text)
    }
    shipped = base_of(scenario.example)
    return replace(
        written.without(scenario, repeating),
        record=tuple(each for each in scenario.record if each in shipped.record or not is_lost(each.value)),
        watched=tuple(each for each in scenario.watched if each in shipped.watched or not is_lost(each)),
    )


def notice(old: Scenario, new: Scenario) -> str:
    """What went with a change to the messages, if anything did."""
    lost = [
        (len(old.record) - len(new.record), "line", " of the record"),
        (len(old.watched) - len(new.watched), "watched detail", ""),
        (len(written.texts(old)) - len(written.texts(new)), "stored text", ""),
    ]
    named = [plural(count, noun) + rest for count, noun, rest in lost if count > 0]
    if not named or old.chat.messages == new.chat.messages:
        return ""
    return f"What came from that text went with it: {', '.join(named)}. Undo brings it all back."


def _plain(text: str) -> str:
    """Its words between single spaces, so that `in` matches whole words."""
    return f" {' '.join(words(text))} "
