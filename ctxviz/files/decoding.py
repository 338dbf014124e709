"""Bytes to text."""

import math

import charset_normalizer

from ctxviz.errors import InputError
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


def decode(data: bytes, reading: Reading) -> str:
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
