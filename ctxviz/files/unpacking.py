"""From a path, bytes or pasted text to plain text: unpack it, decode it, and take off a Markdown fence."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ctxviz.chat import clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import archives, limits, long_lists
from ctxviz.files.archives import Packed
from ctxviz.files.loaded import Reading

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
    """One text, or else files that are yet to be taken out: those of a ZIP, or one large export."""

    reading: Reading  # with the notices so far
    text: str = ""
    files: tuple[Packed, ...] = ()


def unpack(
    source: bytes | str | os.PathLike[str], max_bytes: int = limits.MAX_BYTES, reading: Reading | None = None
) -> Unpacked:
    """A file, given its content as bytes or its path."""
    reading = reading or Reading()
    data = source if isinstance(source, bytes) else _read_file(Path(source), max_bytes)
    limits.check_bytes(len(data), max_bytes)
    if archives.is_zip(data):
        return Unpacked(reading, files=tuple(archives.members(data, max_bytes, reading)))
    file = archives.single("the file", data, max_bytes)
    if long_lists.format_of(file, reading):
        return Unpacked(reading, files=(file,))
    return Unpacked(reading, text_of(file, reading))


def unpack_pasted(text: str, reading: Reading | None = None) -> Unpacked:
    reading = reading or Reading()
    limits.check_bytes(len(text), limits.MAX_BYTES, "The text")
    reading.need_for(text)
    return Unpacked(reading, unfenced(clean(text)))


def text_of(file: Packed, reading: Reading) -> str:
    reading.need(limits.BYTES_A_CHARACTER * file.size)
    text = unfenced(decode(file.content(), reading))
    reading.need_for(text)
    return text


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


def decode(data: bytes, reading: Reading) -> str:
    """Bytes as text. A note is left in `reading` if the encoding was a guess."""
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"This is {kind}. Save the chat as plain text, CSV or JSON, and open that.")
    if data.startswith(b"{"):
        data = data.rstrip(_HIGH_BYTES)  # a log that is still being written may end inside a character
    # Valid Unicode is taken however odd it looks: by its score, UTF-8 with some Chinese in it can lose
    # to Windows-1252. Nor is an encoding that the chat happens to mention trusted.
    import charset_normalizer  # slow to import, and a scan for the bill does without it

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
