"""Where a user replaces a value that they gave earlier."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.memory.entries import identity, label
from ctxviz.memory.reading import Reader
from ctxviz.text.own_words import own_words
from ctxviz.text.words import sentences, terms
from ctxviz.watch.matching import MAX_DETAIL_CHARACTERS, fold
from ctxviz.watch.values import Value, values

_TAKES_BACK = re.compile(
    r"(?i)\b(?:actually|correction|instead|i meant|my mistake|scratch that|(?:make|change) (?:that|it)"
    r"|rather than)\b|^(?:no|sorry|oops|wait)\b[,:.!]|, not |其实|不对|改[成到为]"
)
# These tell of a change only beside a word of the earlier sentence.
_TELLS_OF_CHANGE = re.compile(
    r"(?i)\b(?:now|new|changed?|moved?|updated?|rescheduled?|postponed?|switch(?:ed)?|raised?|lower(?:ed)?)\b"
)
_DENIED = re.compile(r"(?i)\b(?:not|of|than|from) (?:\w+ )?$")
_MARKER_TERMS = frozenset(terms("actually sorry instead make change new move update need want like thanks"))


class Correction(NamedTuple):
    old: str
    old_at: int  # positions in the chat
    new: str  # the sentence that takes the old value back, where it gives no new one
    new_at: int


class _Said(NamedTuple):
    position: int
    text: str


class Corrections:
    """Reads a chat once, from the start, and may be given more of it later."""

    def __init__(self) -> None:
        self.found: list[Correction] = []
        self._read = 0
        self._reader = Reader()
        self._last_turn = -1
        self._stated: dict[str, _Said] = {}
        self._latest: dict[tuple[str, str], _Said] = {}  # by shape, and a word of its sentence or ""

    def read(self, messages: Sequence[Message]) -> None:
        for position in range(self._read, len(messages)):
            if messages[position].role == "user":
                self._read_turn(position, own_words(messages[position].text))
                self._last_turn = position
        self._read = max(self._read, len(messages))

    def _read_turn(self, position: int, text: str) -> None:
        takes_back = False
        for sentence in sentences(text):
            takes_back = takes_back or bool(_TAKES_BACK.search(sentence))
            before = len(self.found)
            changes = self._reader.read(sentence)
            instead = {label(key): value for key, value in changes if value}
            for key, value in changes:
                old = self._stated.pop(identity(key), None)
                # One wish follows another in any chat, without making the first untrue.
                if old and (key != "wants" or takes_back):
                    new = value or instead.get(label(key)) or sentence[:MAX_DETAIL_CHARACTERS]
                    self._add(old, new, position)
                if value:
                    self._stated[identity(key)] = _Said(position, value)
            if found := values(sentence):
                self._read_values(position, sentence, found, takes_back, len(self.found) == before)

    def _read_values(
        self, position: int, sentence: str, found: list[Value], takes_back: bool, may_correct: bool
    ) -> None:
        topic = set(terms(sentence)) - _MARKER_TERMS
        subject = topic.difference(terms(" ".join(value.text for value in found)))
        given = [v for v in found if not _DENIED.search(sentence[max(0, v.start - 24) : v.start])]
        if may_correct and (takes_back or _TELLS_OF_CHANGE.search(sentence)):
            for value in given:
                earlier = [said for word in topic if (said := self._latest.get((value.shape, word)))]
                last = self._latest.get((value.shape, ""))
                # "Sorry, 471" names no subject, so it can only mean what was just said.
                if takes_back and not subject and last and last.position >= self._last_turn:
                    earlier.append(last)
                if earlier:
                    self._add(
                        max(earlier, key=lambda said: (earlier.count(said), said)), value.text, position
                    )
        for value in given or found:
            for word in ("", *topic):
                self._latest[value.shape, word] = _Said(position, value.text)

    def _add(self, old: _Said, new: str, position: int) -> None:
        if old.position < position and fold(old.text) != fold(new):
            self.found.append(Correction(old.text, old.position, new, position))
