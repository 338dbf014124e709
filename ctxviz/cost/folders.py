"""Find the logs under some paths, and read only their bills."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from ctxviz.chat import plural
from ctxviz.cost.calls import log_of
from ctxviz.errors import InputError
from ctxviz.files import load
from ctxviz.files.agent_calls import Billed
from ctxviz.files.agent_scan import scan

_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj", ".log", ".zip")
_NOT_LOGS = ("node_modules", ".git", "__MACOSX", "__pycache__")
_BUFFER = 1 << 20


class Source(NamedTuple):
    name: str
    content: Path | bytes
    is_named: bool = True  # False where it was only found in a folder


@dataclass
class Bills:
    """`logs` and `names` are in step."""

    logs: list[Billed] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    without_usage: list[str] = field(default_factory=list)
    unread: list[tuple[Source, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def read(self, source: Source) -> None:
        """A file that cannot be read is noted, and spoils no other."""
        try:
            logs, notices = _bills(source.content)
        except InputError as error:
            self.unread.append((source, str(error)))
            return
        billed = [log for log in logs if log.calls]
        if not billed:
            self.without_usage.append(source.name)
            return
        if broken := sum(log.broken_lines for log in logs):
            notices = (*notices, f"Skipped {plural(broken, 'broken line')}, which may have held a bill.")
        self.notices += (f"{source.name}: {notice}" for notice in notices)
        for number, log in enumerate(logs, 1):
            if log.calls or log.unbilled:
                self.logs.append(log)
                self.names.append(source.name if len(billed) == 1 else f"{source.name} #{number}")


def sources(paths: Iterable[Path | bytes]) -> list[Source]:
    """Each file once, however often it is named. A folder is searched to any depth."""
    found: dict[object, Source] = {}
    for path in paths:
        if isinstance(path, bytes):
            found[path] = Source("standard input", path)
            continue
        for source in _under(path) if path.is_dir() else [Source(str(path), path)]:
            found.setdefault(os.path.realpath(source.content), source)
    if not found:
        raise InputError("The folder holds no log. It was searched for JSON, JSON Lines and ZIP files.")
    return list(found.values())


def _under(folder: Path) -> Iterator[Source]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NOT_LOGS)
        for name in sorted(files):
            path = Path(parent, name)
            if name.lower().removesuffix(".gz").endswith(_ENDINGS) and path.is_file():
                yield Source(str(path.relative_to(folder)), path, is_named=False)


def _bills(content: Path | bytes) -> tuple[list[Billed], tuple[str, ...]]:
    # Whatever stops the quick way, the full reader says better. A pipe can be read only once.
    if isinstance(content, bytes) or content.is_file():
        with suppress(OSError, EOFError, zlib.error), _opened(content) as file:
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            stream = io.BufferedReader(gzip.GzipFile(fileobj=file), _BUFFER) if is_packed else file
            if (logs := scan(stream)) is not None:
                return logs, ()
    loaded = load(content)
    return list(map(log_of, loaded.billed.values())), loaded.notices


def _opened(content: Path | bytes) -> IO[bytes]:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb", buffering=_BUFFER)
