"""Read a log as it grows, at a cost that does not grow with it.

The ordinary readers read the last few records twice, without and with the new ones, and the difference is
put on the end of the chat. Where that could differ from reading all the records, they are all read.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import Chat, Json, Log, Logged
from ctxviz.errors import InputError
from ctxviz.files.json_values import as_id
from ctxviz.files.opening import read_records

_STRETCHES = (24, 25, 26, 27, 32, 48, 64, 128, 256, 512)  # in records: some start in the middle of a reply
_STRETCHES_OF_BODIES = (3, 6, 12)  # each repeats the history
_STRETCH_GROWTH = 3
_NAMES, _PARENTS = ("uuid", "id"), ("parentUuid", "parentId", "$rewindTo")
_HEADERS = ("session", "session_meta")
_SETTINGS = "turn_context"  # a Codex record that holds until the next


class _Stretch(NamedTuple):
    """The records from `start` on, and the chat that they give alone."""

    start: int
    most: int  # records, past which a shorter one is sought
    opening: list[Json]  # earlier records that are needed to read them
    chat: Chat


class Growing:
    """The records of one log so far."""

    def __init__(self) -> None:
        self.records: list[Json] = []
        self._places: dict[str, int] = {}  # of each record, by its id
        self._settings: list[int] = []
        self._stretch: _Stretch | None = None

    def add(self, new: Sequence[Json], chat: Chat | None) -> Chat | None:
        """`chat` with what these records add to it. None where all the records must be read."""
        known = len(self.records)
        named = (
            self._places.get(as_id(record.get(key)), known) for record in new for key in _NAMES + _PARENTS
        )
        earliest = min(named, default=known)  # a rewind, or a repeated line, reaches back
        stretch, self._stretch = self._stretch, None
        if not stretch or stretch.start > earliest or known - stretch.start > stretch.most:
            stretch = self._ending(chat, earliest) if chat else None
        for at, record in enumerate(new, known):
            if name := as_id(record.get("uuid") or record.get("id")):
                self._places.setdefault(name, at)
            if record.get("type") == _SETTINGS:
                self._settings.append(at)
        self.records += new
        if not (
            chat and stretch and (after := _only_chat([*stretch.opening, *self.records[stretch.start :]]))
        ):
            return None
        if grown := _spliced(chat, stretch, after):
            self._stretch = stretch._replace(chat=after)
        return grown

    def _ending(self, chat: Chat, earliest: int) -> _Stretch | None:
        """The shortest stretch that ends as the chat does."""
        for size in _STRETCHES_OF_BODIES if chat.log and chat.log.requests else _STRETCHES:
            if (start := len(self.records) - size) <= 0:
                break
            if start > earliest:
                continue
            opening = [record for record in self.records[:1] if record.get("type") in _HEADERS]
            settings = next((at for at in reversed(self._settings) if at < start), None)
            opening += [] if settings is None else [self.records[settings]]
            alone = _only_chat([*opening, *self.records[start:]])
            if alone and _agree(chat, alone, len(alone.messages)):
                return _Stretch(start, _STRETCH_GROWTH * size, opening, alone)
        return None


def _only_chat(records: list[Json]) -> Chat | None:
    with suppress(InputError):
        if len((loaded := read_records(records)).chats) == 1:
            return loaded.chats[0]
    return None


def _agree(chat: Chat, alone: Chat, kept: int) -> bool:
    """Whether both end alike, from the last billed reply among the first `kept` messages of `alone`."""
    replies = (at for at in range(min(kept, len(alone.messages) - 1) - 1, 0, -1) if alone.messages[at].usage)
    ending = alone.messages[next(replies, 0) :]
    return len(ending) < len(alone.messages) and chat.messages[-len(ending) :] == ending


def _spliced(chat: Chat, stretch: _Stretch, after: Chat) -> Chat | None:
    before = stretch.chat
    pairs = enumerate(zip(before.messages, after.messages, strict=False))
    kept = next((at for at, (a, b) in pairs if a != b), min(len(before.messages), len(after.messages)))
    if not (chat.log and before.log and after.log and _agree(chat, before, kept)):
        return None
    # A compaction may keep messages from anywhere in the chat.
    if _fixed(before, before.log) != _fixed(after, after.log):
        return None
    if any(message.injected == "compaction" for message in after.messages[kept:]):
        return None
    shift, known = len(chat.messages) - len(before.messages), len(before.log.requests)
    if after.log.requests[:known] != before.log.requests:
        return None
    bodies = (_moved(each, stretch.start, shift) for each in after.log.requests[known:])
    was, now, calls = set(before.log.other_calls), set(after.log.other_calls), chat.log.other_calls
    if gone := was - now:
        calls = tuple(call for call in calls if call not in gone)
        if len(calls) + len(gone) != len(chat.log.other_calls):
            return None
    calls += tuple(call for call in after.log.other_calls if call not in was)
    log = replace(chat.log, other_calls=calls, requests=(*chat.log.requests, *bodies))
    return replace(
        chat,
        messages=chat.messages[: kept + shift] + after.messages[kept:],
        model=after.model or chat.model,
        log=replace(log, window=after.log.window or log.window),
    )


def _fixed(chat: Chat, log: Log) -> object:
    return chat.title, chat.tools, chat.facts, log.app, log.id, log.compactions


def _moved(logged: Logged, records: int, messages: int) -> Logged:
    end = None if logged.end is None else logged.end + messages
    return replace(logged, record=logged.record + records, end=end)
