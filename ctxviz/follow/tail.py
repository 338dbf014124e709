"""The chat in a file, or in the newest log of a folder, as it is now."""

import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import IO

from ctxviz.chat import Chat, Json
from ctxviz.cost import calls
from ctxviz.cost.folders import sources
from ctxviz.errors import InputError
from ctxviz.files import Loaded, limits, load
from ctxviz.files.growing import Growing
from ctxviz.files.json_values import as_dict, decoded
from ctxviz.files.opening import read_records
from ctxviz.scenario import saved

_SEAM = 256  # bytes at each end of what was read, which tell a file that grew from one that was rewritten
_SEARCH_SHARE = 20  # searching a folder takes at most a twentieth of the time


class Tail:
    """`chat` is the last that could be read. `fault` says why it may be out of date."""

    def __init__(self, path: Path) -> None:
        self.given, self.file = path, None if path.is_dir() else path
        self.chat: Chat | None = None
        self.chats = 0  # in its file
        self.notices: tuple[str, ...] = ()
        self.fault = ""
        self._seen: object = None
        self._passed_over: dict[Path, int] = {}  # a folder's other files, by when they were written
        self._next_search = 0.0
        self._start_over()

    def _start_over(self) -> None:
        self._growing, self._offset, self._ends, self._is_current = Growing(), 0, b"", False

    def poll(self) -> None:
        if not self.given.is_dir():
            self._read(self.given)
            return
        if (started := time.monotonic()) >= self._next_search:
            files = self._newest_first()
            self._next_search = started + (time.monotonic() - started) * _SEARCH_SHARE
            for written, file in files:
                if file == self.file or (self._passed_over.get(file) != written and self._move_to(file)):
                    break
                self._passed_over[file] = written
        if self.file:
            self._read(self.file)
        else:
            self.fault = "The folder holds no log yet."

    def _newest_first(self) -> list[tuple[int, Path]]:
        found = []
        with suppress(InputError):
            for file in (each.content for each in sources([self.given]) if isinstance(each.content, Path)):
                with suppress(OSError):
                    found.append((file.stat().st_mtime_ns, file))
        return sorted(found, reverse=True)

    def _move_to(self, file: Path) -> bool:
        """Not to a file that is no log, or to a delegated task's, which is written beside its parent's."""
        other = Tail(file)
        other.poll()
        if other.chat is None or _is_delegated(other.chat):
            return False
        self.file, self.chat, self.chats, self.notices = file, other.chat, other.chats, other.notices
        self._seen, self._offset, self._ends = other._seen, other._offset, other._ends
        self._growing, self._is_current, self.fault = other._growing, other._is_current, ""
        return True

    def _read(self, file: Path) -> None:
        try:
            now = file.stat()
            if (seen := (now.st_ino, now.st_size, now.st_mtime_ns)) == self._seen:
                return
            self._seen, self.fault = seen, ""
            limits.check_bytes(now.st_size, limits.MAX_BYTES)
            with file.open("rb") as stream:
                new = self._new_records(stream)
            if new:
                chat = self._growing.add(new, self.chat if self._is_current else None)
                self._is_current = False
                self.chat = chat or self._newest_of(read_records(self._growing.records))
                self._is_current = True
            elif not self._growing.records:  # not a record on each line, so there is no telling what is new
                self.fault = "" if now.st_size else "Nothing is in it yet."
                self.chat = self._newest_of(load(file)) if now.st_size else self.chat
        except InputError as error:
            self.fault = str(error)
        except OSError as error:
            self._seen = None
            is_gone = isinstance(error, FileNotFoundError)
            self.fault = "The file is not there." if is_gone else f"It cannot be read: {error.strerror}."

    def _new_records(self, stream: IO[bytes]) -> list[Json]:
        if self._ends != _ends_of(stream, self._offset):
            self._start_over()
        stream.seek(self._offset)
        new: list[Json] = []
        for line in stream:
            record = as_dict(decoded(line.decode("utf-8-sig", "replace")))
            is_first = not (new or self._growing.records or line.isspace())
            if not record and (is_first or not line.endswith(b"\n")):
                break  # half a line waits for its other half
            self._offset += len(line)
            new += [record] * bool(record)
        self._ends = _ends_of(stream, self._offset)
        return new

    def _newest_of(self, loaded: Loaded) -> Chat:
        self.chats, self.notices = len(loaded.chats), loaded.notices
        if self.chats == 1 or not (billed := loaded.billed):
            return loaded.chats[-1]
        chats = list(billed.values())
        places = sorted(
            range(len(chats)), key=lambda at: (not _is_delegated(chats[at]), _last_time(chats[at]))
        )
        # An app asks another model for a title or the like, in a chat of one request.
        longer = next((chats[at] for at in reversed(places) if _replies(chats[at]) > 1), None)
        at = next(
            at
            for at in reversed(places)
            if not longer or _replies(chats[at]) > 1 or chats[at].model == longer.model
        )
        table = calls.table_of(chats)
        group = next((group for group in table.grouped() if group.log == at), None)
        return saved.with_delegated(chats[at], group, table) if group else chats[at]


def _ends_of(stream: IO[bytes], length: int) -> bytes:
    size = min(_SEAM, length)
    stream.seek(0)
    head = stream.read(size)
    stream.seek(length - size)
    return head + stream.read(size)


def _is_delegated(chat: Chat) -> bool:
    return chat.title.startswith("Delegated task")


def _last_time(chat: Chat) -> float:
    return next((message.time for message in reversed(chat.messages) if message.time is not None), -inf)


def _replies(chat: Chat) -> int:
    return sum(message.role == "assistant" for message in chat.messages)
