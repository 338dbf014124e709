"""When text is deleted from the chat, remove what repeats it, so that it is neither sent nor saved."""

import re
from dataclasses import replace

from ctxviz.chat import excerpt, plural
from ctxviz.scenario import written
from ctxviz.scenario.examples import base_of
from ctxviz.scenario.value import Scenario
from ctxviz.text.statements import statements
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
    signs = {_plain(each) for each in (*quotes, *_values("\n".join(deleted)))} if stored else set()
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
    """What went with a change to the messages, and what of a deleted one is left."""
    return f"{_went(old, new)} {_left(old, new)}".strip()


def _went(old: Scenario, new: Scenario) -> str:
    lost = [
        (len(old.record) - len(new.record), "line", " of the record"),
        (len(old.watched) - len(new.watched), "watched detail", ""),
        (len(written.texts(old)) - len(written.texts(new)), "stored text", ""),
    ]
    named = [plural(count, noun) + rest for count, noun, rest in lost if count > 0]
    if not named or old.chat.messages == new.chat.messages:
        return ""
    return f"What came from that text went with it: {', '.join(named)}. Undo brings it all back."


def _left(old: Scenario, new: Scenario) -> str:
    """A reply often repeats a name or value of the visitor's own, and is not deleted with it."""
    before, now = old.chat.messages, new.chat.messages
    if len(before) - len(now) not in (0, 1) or before is now:
        return ""
    at = next((at for at, each in enumerate(now) if each != before[at]), len(now))
    is_edit = len(before) == len(now)
    if at == len(before) or before[at].role != "user" or before[at + 1 :] != now[at + is_edit :]:
        return ""
    if before[at] in base_of(new.example).chat.messages:
        return ""
    rest = _plain(now[at].text) if is_edit else ""
    signs = {_plain(each): each for each in _values(before[at].text) if _plain(each) not in rest}
    texts = [_plain(message.text) for message in now] if signs else []
    for plain, sign in signs.items():
        if count := sum(plain in text for text in texts):
            others = plural(count, "other message")
            return f"“{excerpt(sign)}” is still in {others}, so it may still be sent, saved or shared."
    return ""


def _values(text: str) -> list[str]:
    """Its names and numbers, and what its writer states, as a password may be a plain word."""
    return [*_TELLING.findall(text), *(value for _, value in statements(text) if value)]


def _plain(text: str) -> str:
    """Its words between single spaces, so that `in` matches whole words."""
    return f" {' '.join(words(text))} "
