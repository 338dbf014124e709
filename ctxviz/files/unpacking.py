"""From a path, bytes or pasted text to plain text: unzip in memory, decode, and take off a Markdown fence."""

import gzip
import io
import math
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from ctxviz.chat import clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import formats, limits
from ctxviz.files.loaded import Reading

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_UNPACKED = "Unpacked, the file"
OTHER_FILES = ("other file", "in the ZIP, such as pictures and account details")
_STEP = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_CHAOS = 0.2  # the library's own default
_HIGH_BYTES = bytes(range(128, 256))
_NOT_TEXT = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "a rich text file",
    b"PAR1": "a Parquet file",
    b"SQLite format": "a database",
}


_OPENING_FENCE = re.compile(r"\s*+```\w*+\s*?\n")
_TICKED_OBJECT = re.compile(r'\s*+`++(?:json)?\s*+(?=\{\s*+")')


@dataclass(frozen=True)
class Unpacked:
    """One text, or a ZIP whose files are yet to be taken out one at a time."""

    text: str = ""
    members: Iterator[tuple[str, bytes]] | None = None
    reading: Reading = field(default_factory=Reading)  # with the notices so far


def unpack(source: bytes | str | os.PathLike[str], max_bytes: int = limits.MAX_BYTES) -> Unpacked:
    """A file, given its content as bytes or its path."""
    reading = Reading()
    data = source if isinstance(source, bytes) else _read_file(Path(source), max_bytes)
    limits.check_bytes(len(data), max_bytes)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Unpacked(members=_members(data, max_bytes, reading), reading=reading)
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, max_bytes)
    return Unpacked(unfenced(decode(data, reading)), reading=reading)


def unpack_pasted(text: str) -> Unpacked:
    limits.check_bytes(len(text), limits.MAX_BYTES, "The text")
    return Unpacked(unfenced(clean(text)))


def unfenced(text: str) -> str:
    """Without the fence that text copied from a chat window has around it. Line numbers stay the same."""
    text = text.removeprefix("\ufeff")
    if (
        (fence := _OPENING_FENCE.match(text))
        and text.count("```", fence.end()) % 2
        and text.rstrip().endswith("\n```")
    ):
        return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
    # Around one JSON object the ticks cannot be part of a message, so they may be few, or never closed.
    if fence := _TICKED_OBJECT.match(text):
        inside = text[fence.end() :].rstrip().rstrip("`").rstrip()
        if inside.endswith("}") and "\n```" not in inside:
            return "\n" * fence[0].count("\n") + inside
    return text


def _read_file(path: Path, max_bytes: int) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size, max_bytes)
        with path.open("rb") as file:  # a pipe has no size, so it is read only to just past the limit
            return file.read() if path.is_file() else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(
            f"Cannot open {excerpt(str(path), 200)}: {error.strerror}. Give the path of a file."
        ) from None


def _gunzip(data: bytes, max_bytes: int) -> bytes:
    with _unpacking():
        # Measure first, so that a refusal holds nothing in memory.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while stream.read(_STEP):
                limits.check_bytes(stream.tell(), max_bytes, _UNPACKED)
        return gzip.decompress(data)


def _members(data: bytes, max_bytes: int, reading: Reading) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file in a ZIP that may hold chats. Pictures and the like stay packed."""
    limits.check_count(data.count(b"PK\x01\x02"), limits.MAX_ARCHIVE_FILES, "files in it")
    with _unpacking():
        archive = zipfile.ZipFile(io.BytesIO(data))
    files = [
        file
        for file in archive.infolist()
        if not file.filename.endswith("/") and "__MACOSX/" not in file.filename
    ]
    if any(file.filename == "[Content_Types].xml" for file in files):
        raise InputError("This is an Excel or Word file. Save it as CSV or as plain text, and open that.")
    chosen = _named(files, formats.json_formats()) or _named(files, formats.text_formats())
    if not chosen:
        raise InputError(
            "The ZIP holds no JSON, CSV or text file. If it holds more ZIPs, open those one by one."
        )
    limits.check_bytes(sum(file.file_size for file in chosen), max_bytes, _UNPACKED)
    reading.skip(*OTHER_FILES, len(files) - len(chosen))
    for file in sorted(
        chosen, key=lambda file: (file.filename.count("/"), len(file.filename), file.filename)
    ):
        if file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The ZIP uses an unusual compression. Unpack it, and open the file inside.")
        with _unpacking(), archive.open(file) as stream:
            content = stream.read(file.file_size)  # no further, even if the stated size is false
        yield file.filename, content


def _named(
    files: list[zipfile.ZipInfo], wanted: Sequence[formats.JsonFormat | formats.TextFormat]
) -> list[zipfile.ZipInfo]:
    endings = tuple(suffix for each in wanted for suffix in each.suffixes)
    return [file for file in files if file.filename.lower().endswith(endings)]


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "The archive is damaged or has a password. Download it again, or open the file inside it."
        ) from None


def decode(data: bytes, reading: Reading) -> str:
    """Bytes as text. A note is left in `reading` if the encoding was a guess."""
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"This is {kind}. Save the chat as plain text, CSV or JSON, and open that.")
    if data.startswith(b"{"):
        data = data.rstrip(_HIGH_BYTES)  # a log that is still being written may end inside a character
    # Valid Unicode is taken however odd it looks: by its score, UTF-8 with some Chinese in it can lose
    # to Windows-1252. Nor is an encoding that the chat happens to mention trusted.
    found = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = next((match for match in found if match.encoding != "cp1252"), found.best())
    if (
        best is None
        or (best.encoding == "cp1252" and best.chaos > _MOST_CHAOS)
        or str(best).count("\0", 0, 12) > 2
    ):
        raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if best.encoding == "cp1252":
        reading.note("The file was read as Windows-1252. If letters look wrong, save it as UTF-8.")
    return str(best)
