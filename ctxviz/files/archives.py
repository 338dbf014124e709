"""ZIP and gzip, unpacked in memory and never past the limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.loaded import Reading

_JSON, _TEXT = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv", ".txt", ".md")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_UNPACKED = "Unpacked, the file"
OTHER_FILES = ("other file", "in the ZIP, such as pictures and account details")
_STEP = 1 << 20


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def gunzip(data: bytes, max_bytes: int) -> bytes:
    with _unpacking():
        # Measure first, so that a refusal holds nothing in memory.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while stream.read(_STEP):
                limits.check_bytes(stream.tell(), max_bytes, _UNPACKED)
        return gzip.decompress(data)


def members(data: bytes, max_bytes: int, reading: Reading) -> Iterator[tuple[str, bytes]]:
    """Each file that may hold chats. Names only keep an export's pictures and uploads from being unpacked."""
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
    chosen = _named(files, _JSON) or _named(files, _TEXT)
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


def _named(files: list[zipfile.ZipInfo], endings: tuple[str, ...]) -> list[zipfile.ZipInfo]:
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
