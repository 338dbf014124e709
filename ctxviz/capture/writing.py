"""Write each model call as one line of a file that only its owner can read."""

import json
import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import httpx2

from ctxviz.capture.keys import Keys
from ctxviz.chat import Json, plural
from ctxviz.errors import InputError
from ctxviz.files.json_values import as_dict, decoded

_MODEL_CALL = re.compile(r"/(chat/completions|responses|responses/compact|messages)/?$")
_STREAMED_ERROR = re.compile(r'^data:.*"(?:error"\s*:\s*[{"]|type"\s*:\s*"error").*$', re.MULTILINE)


@dataclass
class Passing:
    """One call, as far as it got."""

    request: httpx2.Request
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: int | None = None
    headers: httpx2.Headers = field(default_factory=httpx2.Headers)
    chunks: list[bytes] = field(default_factory=list)

    @property
    def may_be_model_call(self) -> bool:
        return self.request.method == "POST" and bool(_MODEL_CALL.search(self.request.url.path))


def record_of(call: Passing, upstream: httpx2.URL) -> Json | None:
    """None for anything but a model call. No header and no part of the address is in it."""
    body = as_dict(decoded(_text([call.request.content], call.request.headers)))
    if not body.keys() & {"messages", "input"}:
        return None
    keys, text = Keys(upstream, call.request, body), _text(call.chunks, call.headers)
    response = as_dict(decoded(text)) or text or None
    if (call.status or 0) >= httpx2.codes.MULTIPLE_CHOICES or as_dict(response).get("error"):
        response = keys.out_of_error(response)
    elif isinstance(response, str):
        response = _STREAMED_ERROR.sub(lambda line: keys.out_of_error(line[0]), response)
    return {
        "time": call.time.isoformat(),
        "status": call.status,
        "request": keys.out_of(body),
        "response": keys.out_of(response),
    }


def _text(chunks: list[bytes], headers: httpx2.Headers) -> str:
    """Unpacked, as far as it arrived."""
    packing = {"content-encoding": headers.get("content-encoding", "identity")}
    pieces: list[bytes] = []
    with suppress(httpx2.DecodingError):
        pieces.extend(httpx2.Response(200, headers=packing, content=iter(chunks)).iter_bytes())
    return b"".join(pieces).decode(errors="replace")


class LogFile:
    """It is opened for each line, so it may be moved or removed meanwhile."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self._path, self._report = path, report
        self.written = self.lost = 0
        self._is_failing = False
        if path.is_fifo():
            raise InputError(f"{path} is a pipe, which could hold the calls up. Name a file.")
        try:
            os.close(self._open())
        except OSError as error:
            raise InputError(f"{path} cannot be written as a private file: {error.strerror}.") from None

    def append(self, record: Json) -> None:
        try:
            self._write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
        except OSError as error:
            if not self._is_failing:
                self._report(f"{self._path} cannot be written: {error.strerror}. Calls go on, unrecorded.")
            self.lost, self._is_failing = self.lost + 1, True
            return
        if self._is_failing:
            self._report(f"{self._path} is being written again. It lacks {plural(self.lost, 'call')}.")
        self.written, self._is_failing = self.written + 1, False

    def _open(self) -> int:
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        descriptor = os.open(self._path, flags, 0o600)
        try:
            mode = os.fstat(descriptor).st_mode
            if os.name == "posix" and stat.S_ISREG(mode) and mode & 0o077:
                os.fchmod(descriptor, 0o600)
                self._report(f"Others had access to {self._path}. Now only you have.")
        except OSError:
            os.close(descriptor)
            raise
        return descriptor

    def _write(self, line: bytes) -> None:
        with os.fdopen(self._open(), "r+b", buffering=0) as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                line = b"\n" * (file.read(1) != b"\n") + line
            try:
                while line:
                    line = line[file.write(line) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(size)  # half a line is of no use
                raise
