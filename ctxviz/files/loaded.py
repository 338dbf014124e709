"""`Loaded` is what opening a file gives. Readers add chats and notices to a `Reading`, which becomes one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, overload

from ctxviz.chat import Chat, Json, Log, Logged, excerpt, plural
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.tidy import tidy

NAMED_FAILURES = 5
MOST_NOTES = 10


class ListedChat(NamedTuple):
    title: str  # the chat's own, or else the start of its first question
    messages: int
    characters: int


class Shelf(Sequence[Chat]):
    """The chats of a large export. Each is read from the file again when it is asked for."""

    def __init__(self, entries: Sequence[Chat | Callable[[], Chat]]) -> None:
        self.entries = entries

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, at: int) -> Chat: ...
    @overload
    def __getitem__(self, at: slice) -> Shelf: ...
    def __getitem__(self, at: int | slice) -> Chat | Shelf:
        if isinstance(at, slice):
            return Shelf(self.entries[at])
        return entry if isinstance(entry := self.entries[at], Chat) else entry()


class Watcher(NamedTuple):
    """How a page follows the reading. Either may raise, which ends it."""

    progress: Callable[[float], None]  # is told the share that is done
    need: Callable[[int], None]  # is told the bytes of memory that the next step takes


@dataclass(frozen=True, slots=True)
class Loaded:
    format: str  # a name for people
    chats: Sequence[Chat]  # never empty
    listing: tuple[ListedChat, ...]  # one for each chat
    notices: tuple[str, ...] = ()
    log: tuple[Logged, ...] = ()  # only for a log of requests, the oldest first

    @property
    def billed(self) -> dict[int, Chat]:
        """The chats that have a log, by their place."""
        entries = self.chats.entries if isinstance(self.chats, Shelf) else self.chats
        return {at: chat for at, chat in enumerate(entries) if isinstance(chat, Chat) and chat.log}

    @property
    def requests(self) -> tuple[Json, ...]:
        """The bodies of a log, as they were sent."""
        return tuple(each.body for each in self.log)

    @property
    def request_times(self) -> tuple[float | None, ...]:
        return tuple(each.time for each in self.log)


@dataclass
class Reading:
    """What has been read from one file so far, and what was left out."""

    formats: list[str] = field(default_factory=list)  # one for each chat
    chats: list[Chat | Callable[[], Chat]] = field(default_factory=list)
    listing: list[ListedChat] = field(default_factory=list)
    log: list[Logged] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    failures: list[tuple[str, str]] = field(default_factory=list)
    messages: int = 0
    watcher: Watcher | None = None
    shelves: bool = False  # whether a chat that can be read again is let go once it is listed
    read_again: Callable[[], Chat] | None = None  # gives the chat that is being read now
    stretch: tuple[float, float] = (0, 1)  # of all the work, where the file being read starts, and its share

    def progress(self, share: float = 0) -> None:
        if self.watcher:
            self.watcher.progress(self.stretch[0] + share * self.stretch[1])

    def need(self, size: int) -> None:
        if self.watcher:
            self.watcher.need(size)

    def need_for(self, text: str) -> None:
        if self.watcher:
            self.watcher.need(limits.memory_for(text))

    def add(self, chat: Chat, format: str) -> None:
        limits.check_chat_length(len(chat.messages))
        limits.check_nesting(chat.tools)
        self.progress()
        self.messages += len(chat.messages)
        limits.check_count(self.messages, limits.MAX_FILE_MESSAGES, "messages")
        limits.check_count(len(self.chats) + 1, limits.MAX_CHATS, "chats")
        if messages := tidy(chat.messages):
            log = chat.log or (Log(format) if any(message.usage for message in messages) else None)
            log = log and replace(log, app=log.app or format)
            chat = replace(chat, messages=messages, log=log)
            self.chats.append(self.read_again if self.read_again and self.shelves and not log else chat)
            self.listing.append(_listed(chat, len(self.chats)))
            self.formats.append(format)
        else:
            self.skip("chat", "with no messages")

    def prefer(self, formats: set[str], start: int, logged: int) -> None:
        """Of the chats from `start` on, keep only those in these formats, if any: an export holds uploads."""
        exported = [at for at in range(start, len(self.chats)) if self.formats[at] in formats]
        if exported:
            kept = [*range(start), *exported]
            self.skip("chat", "from files that were uploaded to the app", len(self.chats) - len(kept))
            self.chats, self.formats = [self.chats[at] for at in kept], [self.formats[at] for at in kept]
            self.listing = [self.listing[at] for at in kept]
            del self.log[logged:]

    def skip(self, noun: str, why: str, count: int = 1) -> None:
        """Count toward a notice that reads "Skipped 3 <noun>s <why>."."""
        if count > 0:
            self.skipped[noun, why] += count

    def note(self, sentence: str) -> None:
        if sentence not in self.notes and len(self.notes) < MOST_NOTES:
            self.notes.append(sentence)

    def fail(self, name: str, cause: str) -> None:
        self.failures.append((name, cause))
        limits.check_count(len(self.failures), limits.MAX_CHATS, "parts that cannot be read")

    @contextmanager
    def attempt(self, noun: str, number: int, title: str = "") -> Iterator[None]:
        """Read one of many: if it is bad it is named, and the others still open."""
        self.progress()
        try:
            yield
        except limits.TooLarge:
            raise
        except InputError as error:
            self.fail(f"{noun} {number}" + (f" (“{excerpt(title)}”)" if title else ""), str(error))

    def finish(self) -> Loaded:
        if not self.chats:
            if len(self.failures) == 1 and not self.skipped:
                raise InputError(self.failures[0][1])
            raise InputError(" ".join(["The file holds no messages that can be shown.", *self._notices()]))
        held = tuple(chat for chat in self.chats if isinstance(chat, Chat))
        return Loaded(
            format=", ".join(dict.fromkeys(self.formats)),
            chats=held if len(held) == len(self.chats) else Shelf(self.chats),
            listing=tuple(self.listing),
            notices=tuple(self._notices()),
            log=tuple(self.log),
        )

    def _notices(self) -> Iterator[str]:
        for name, cause in self.failures[:NAMED_FAILURES]:
            yield f"Skipped {name}. {cause}"
        if len(self.failures) > NAMED_FAILURES:
            yield f"Skipped {len(self.failures) - NAMED_FAILURES:,} more that could not be read."
        yield from self.notes
        for (noun, why), count in self.skipped.items():
            yield f"Skipped {plural(count, noun)} {why}."


def _listed(chat: Chat, number: int) -> ListedChat:
    question = next((m.text for m in chat.messages if m.role == "user" and m.text.strip()), "")
    characters = sum(len(m.text) for m in chat.messages)
    characters += sum(len(call.arguments) for m in chat.messages for call in m.calls)
    return ListedChat(chat.title or excerpt(question) or f"Chat {number}", len(chat.messages), characters)
