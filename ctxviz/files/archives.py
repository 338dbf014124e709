"""Find the files that may hold chats in a ZIP, a ZIP inside it, or a gzip. Nothing is written to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple, cast

from ctxviz.chat import clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import formats, limits
from ctxviz.files.loaded import Reading

OTHER_FILES = ("other file", "in the ZIP, such as pictures and account details")

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_UNPACKED = "Unpacked, the file"
_STEP = 1 << 20
_DEEPEST = 3  # ZIPs, one inside another


class Packed(NamedTuple):
    """A file that is unpacked only as it is read."""

    name: str
    size: int  # once unpacked
    open: Callable[[], IO[bytes]]

    def content(self) -> bytes:
        with damage_refused(), self.open() as stream:
            return stream.read(self.size)  # no further, even if the stated size is false


@dataclass
class _Allowance:
    """All that comes out of one file counts together, however deep it lies."""

    max_bytes: int
    size: int = 0
    files: int = 0

    def spend(self, size: int) -> None:
        limits.check_bytes(self.size + size, self.max_bytes, _UNPACKED)
        self.size += size


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def single(name: str, data: bytes, max_bytes: int) -> Packed:
    """A file as it is, or the one inside a gzip."""
    if not data.startswith(b"\x1f\x8b"):
        return Packed(name, len(data), partial(io.BytesIO, data))

    def unzipped() -> IO[bytes]:
        return cast(IO[bytes], gzip.GzipFile(fileobj=io.BytesIO(data)))

    with damage_refused(), unzipped() as stream:  # measured first, so that a refusal holds nothing
        while stream.read(_STEP):
            limits.check_bytes(stream.tell(), max_bytes, _UNPACKED)
        return Packed(name, stream.tell(), unzipped)


def members(data: bytes, max_bytes: int, reading: Reading) -> list[Packed]:
    """Pictures and the like stay packed."""
    if found := _members(data, _Allowance(max_bytes), reading, 1):
        return found
    cause = f" Skipped {reading.failures[-1][0]}. {reading.failures[-1][1]}" if reading.failures else ""
    raise InputError(f"The ZIP holds no JSON, CSV or text file.{cause}")


def _members(data: bytes, allowance: _Allowance, reading: Reading, depth: int) -> list[Packed]:
    allowance.files += data.count(b"PK\x01\x02")
    limits.check_count(allowance.files, limits.MAX_ARCHIVE_FILES, "files in it")
    with damage_refused():
        archive = zipfile.ZipFile(io.BytesIO(data))
    files = [f for f in archive.infolist() if not f.filename.endswith("/") and "__MACOSX/" not in f.filename]
    files.sort(key=lambda file: (file.filename.count("/"), len(file.filename), file.filename))
    if any(file.filename == "[Content_Types].xml" for file in files):
        raise InputError("This is an Excel or Word file. Save it as CSV or as plain text, and open that.")

    def packed(file: zipfile.ZipInfo) -> Packed:
        if file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The ZIP uses an unusual compression. Unpack it, and open the file inside.")
        allowance.spend(file.file_size)
        found = Packed(file.filename, file.file_size, partial(archive.open, file))
        if file.filename.lower().endswith(".gz"):
            reading.need(2 * found.size)
            found = single(found.name, found.content(), allowance.max_bytes)
            allowance.spend(found.size)
        return found

    chosen = _named(files, formats.json_formats())
    found = list(map(packed, chosen))
    inner = [file for file in files if file.filename.lower().endswith(".zip")]
    for file in inner:
        try:
            if depth == _DEEPEST:
                raise InputError(
                    f"It lies more than {_DEEPEST} ZIPs deep. Unpack it, and open what is inside."
                )
            reading.need(2 * file.file_size)
            found += _members(packed(file).content(), allowance, reading, depth + 1)
        except InputError as error:
            if not found and isinstance(error, limits.TooLarge):
                raise
            reading.fail(excerpt(clean(file.filename), 100), str(error))
    if not found:
        found = list(map(packed, chosen := _named(files, formats.text_formats())))
    reading.skip(*OTHER_FILES, len(files) - len(chosen) - len(inner))
    return found


def _named(
    files: list[zipfile.ZipInfo], wanted: Sequence[formats.JsonFormat | formats.TextFormat]
) -> list[zipfile.ZipInfo]:
    endings = tuple(suffix for each in wanted for suffix in each.suffixes)
    return [file for file in files if file.filename.lower().removesuffix(".gz").endswith(endings)]


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "The archive is damaged or has a password. Download it again, or open the file inside it."
        ) from None
