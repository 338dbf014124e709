"""The browser's copy of a scenario: one document, then a line for each change, so a turn costs little."""

from dataclasses import dataclass

from ctxviz.chat import Chat, Json
from ctxviz.errors import InputError
from ctxviz.scenario import codec, written
from ctxviz.scenario.value import Scenario

MAX_CHARACTERS = 5_000_000  # what browsers hold for one site
MAX_CHANGES = 200
_SMALL_CHARACTERS = 20_000


def read(text: str) -> Scenario:
    if len(text) > MAX_CHARACTERS or text.count("\n") > MAX_CHANGES:
        raise InputError("This scenario is longer than any that ctxviz keeps in a browser.")
    document, *changes = text.split("\n")
    return codec.decode(document, changes)


@dataclass
class Journal:
    """What the browser has been sent. Of the text, only its size is kept here."""

    scenario: Scenario
    revision: int = 0
    changes: int = 0
    characters: int = 0  # 0 while the browser holds no text that a change could be added to
    first_characters: int = 0
    too_large: bool = False
    missed: bool = False  # the browser says that a write never reached it
    refused: bool = False  # the browser says that it has no room

    @classmethod
    def resume(cls, text: str) -> "Journal":
        first = len(text.partition("\n")[0])
        return cls(read(text), changes=text.count("\n"), characters=len(text), first_characters=first)

    def write(self, scenario: Scenario) -> Json:
        """What updates the copy: its revision, with a whole `text`, a line to `append`, or neither."""
        earlier, self.scenario = self.scenario, scenario
        if not self.missed and (scenario is earlier or scenario == earlier):
            return {"revision": self.revision}
        old = earlier.chat.messages
        is_same_chat = bool(old) and scenario.chat.messages[: len(old)] == old
        if self.too_large and is_same_chat and not self.missed:
            return {"revision": self.revision}
        if self.characters and not self.missed and _only_adds(earlier, scenario):
            line = codec.encode_change(earlier, scenario)
            grown = self.characters + 1 + len(line)
            room = min(MAX_CHARACTERS, 2 * self.first_characters + _SMALL_CHARACTERS)
            if self.changes < MAX_CHANGES and grown <= room:
                self.revision, self.changes, self.characters = self.revision + 1, self.changes + 1, grown
                return {"revision": self.revision, "append": line}
        return self._rewrite(scenario, has_older_copy=is_same_chat and bool(self.characters))

    def give_up(self) -> None:
        """The browser had no room, so the next write only names the chat."""
        self.too_large = self.missed = self.refused = True

    def _rewrite(self, scenario: Scenario, *, has_older_copy: bool) -> Json:
        text = "" if self.refused else codec.encode(scenario)
        self.too_large = self.refused or len(text) > MAX_CHARACTERS
        self.missed, self.refused, self.changes = False, False, 0
        if self.too_large:
            self.characters = 0
            if has_older_copy and text:
                return {"revision": self.revision}
            # Otherwise a reload would show the chat before it, as if that were this one.
            self.revision += 1
            named = Scenario(chat=Chat(title=scenario.chat.title), too_large=True)
            return {"revision": self.revision, "text": codec.encode(named)}
        self.revision += 1
        self.characters = self.first_characters = len(text)
        return {"revision": self.revision, "text": text}


def _only_adds(old: Scenario, new: Scenario) -> bool:
    """Whether no text was taken out. If any was, the lines that hold it must go too."""
    return (
        (old.example, old.chat.title, old.chat.facts) == (new.example, new.chat.title, new.chat.facts)
        and new.chat.messages[: len(old.chat.messages)] == old.chat.messages
        and new.record[: len(old.record)] == old.record
        and new.watched[: len(old.watched)] == old.watched
        and written.texts(old).items() <= written.texts(new).items()
    )
