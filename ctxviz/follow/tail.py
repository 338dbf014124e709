"""The chat in a file as it is now."""

from dataclasses import replace
from http import HTTPStatus
from math import inf
from pathlib import Path
from typing import IO

from ctxviz.chat import Chat, Json, Log, excerpt, plural
from ctxviz.cost import calls
from ctxviz.errors import InputError
from ctxviz.files import Loaded, limits, load
from ctxviz.files.growing import Growing
from ctxviz.files.json_values import as_dict, as_text, decoded
from ctxviz.files.opening import read_records
from ctxviz.scenario import saved

_SEAM = 256  # bytes at each end of what was read, which tell a file that grew from one that was rewritten
_OF_A_CALL = {"status", "request", "response"}


class Tail:
    """`chat` is the last that could be read. `fault` says why it may be out of date."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.chat: Chat | None = None
        self.chats = 0  # in its file
        self.notices: tuple[str, ...] = ()
        self.fault = ""
        self._seen: object = None
        self._start_over()

    def _start_over(self) -> None:
        self._growing, self._offset, self._ends, self._is_current = Growing(), 0, b"", False
        self._broken = 0

    @property
    def gap(self) -> str:
        return f"{plural(self._broken, 'broken line')} may have held a bill." * bool(self._broken)

    @property
    def failure(self) -> str:
        """What went wrong with the last call that `capture` wrote down, which the chat leaves out."""
        if not (call := self._last_call):
            return ""
        if (status := call["status"]) is None:
            return "The app hung up before any answer came."
        if not isinstance(status, int) or status < HTTPStatus.BAD_REQUEST:
            return ""
        error = as_dict(call["response"]).get("error")
        said = excerpt(as_text(as_dict(error).get("message") or error), 140)
        return f"Status {status}, “{said}”" if said else f"Status {status}."

    @property
    def _last_call(self) -> Json | None:
        return next((each for each in self._growing.records[-1:] if each.keys() >= _OF_A_CALL), None)

    def poll(self) -> None:
        file = self.file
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
            self._broken += not (record or line.isspace())
            new += [record] * bool(record)
        self._ends = _ends_of(stream, self._offset)
        return new

    def _newest_of(self, loaded: Loaded) -> Chat:
        self.chats, self.notices = len(loaded.chats), loaded.notices
        if self.chats == 1 and self._last_call and not (chat := loaded.chats[0]).log:
            return replace(chat, log=Log(loaded.format))  # a first call with no usage is still a record
        if self.chats == 1 or not (billed := loaded.billed):
            return max(reversed(loaded.chats), key=_last_time)
        chats = list(billed.values())
        places = sorted(
            range(len(chats)), key=lambda at: (not is_delegated(chats[at]), _last_time(chats[at]))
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


def is_delegated(chat: Chat) -> bool:
    return chat.title.startswith("Delegated task")


def _last_time(chat: Chat) -> float:
    return next((message.time for message in reversed(chat.messages) if message.time is not None), -inf)


def _replies(chat: Chat) -> int:
    return sum(message.role == "assistant" for message in chat.messages)
