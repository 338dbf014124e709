"""From a file's bytes, or pasted text, to the reader for it."""

import os
import re
from pathlib import Path

from ctxviz.chat import clean, excerpt
from ctxviz.errors import InputError
from ctxviz.files import archives, documents, limits, records
from ctxviz.files.decoding import decode
from ctxviz.files.loaded import Loaded, Reading
from ctxviz.files.readers import chatgpt, claude_export, delimited, transcript

READABLE = (
    "ctxviz reads OpenAI, Anthropic and Gemini requests or message lists, ChatGPT and Claude exports, "
    "Claude Code and Codex logs, LangChain messages, OpenTelemetry spans, ShareGPT, a CSV with role and "
    "content columns, and transcripts with lines such as “User: Hello”."
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OPENING_FENCE = re.compile(r"\s*+```\w*+\s*?\n")


class UnknownShape(InputError):
    """Readable, but not a chat. In a ZIP such a file is passed over."""


def load(source: bytes | str | os.PathLike[str], *, max_bytes: int = limits.MAX_BYTES) -> Loaded:
    """Open a file, given its content as bytes or its path. Bad input raises InputError."""
    reading = Reading()
    data = source if isinstance(source, bytes) else _read_file(Path(source), max_bytes)
    limits.check_bytes(len(data), max_bytes)
    if archives.is_zip(data):
        _read_zip(data, max_bytes, reading)
    else:
        text = decode(archives.gunzip(data, max_bytes) if archives.is_gzip(data) else data, reading)
        del data  # a large file read from a path is then held only once
        _read_text(text, reading)
    return reading.finish()


def load_text(text: str) -> Loaded:
    """Open pasted text, in any format that a file may have."""
    limits.check_bytes(len(text), limits.MAX_BYTES, "The text")
    reading = Reading()
    _read_text(clean(text), reading)
    return reading.finish()


def _read_file(path: Path, max_bytes: int) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size, max_bytes)
        with path.open("rb") as file:  # a pipe has no size, so it is read only to just past the limit
            return file.read() if path.is_file() else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(
            f"Cannot open {excerpt(str(path), 200)}: {error.strerror}. Give the path of a file."
        ) from None


def _read_zip(data: bytes, max_bytes: int, reading: Reading) -> None:
    for name, content in archives.members(data, max_bytes, reading):
        try:
            _read_text(decode(content, reading), reading)
        except UnknownShape:
            reading.skip(*archives.OTHER_FILES)
        except limits.TooLarge:
            raise
        except InputError as error:
            reading.fail(excerpt(clean(name), 100), str(error))
    reading.prefer({chatgpt.NAME, claude_export.NAME})


def _read_text(text: str, reading: Reading) -> None:
    text = text.removeprefix("\ufeff")
    if not text or text.isspace():
        raise UnknownShape(
            "There is nothing to read: it is empty. Open a file, or paste text, that holds a chat."
        )
    if (
        (fence := _OPENING_FENCE.match(text))
        and text.count("```", fence.end()) % 2
        and text.rstrip().endswith("\n```")
    ):
        text = "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix(
            "```"
        )  # copied from a chat window
    try:
        if documents.looks_like_json(text):
            values = documents.parse(text, reading)
            if not records.read(values, reading):
                raise UnknownShape(f"Found JSON with no chat in it: {records.describe(values)}. {READABLE}")
            return
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = _TERMINAL_CODE.sub("", text)
    if not delimited.read(text, reading) and not transcript.read(text, reading):
        header = delimited.header_of(text)
        found = (
            f"a table with the columns {header}"
            if header
            else f"text with no speakers (“{excerpt(text.lstrip(), 40)}”)"
        )
        raise UnknownShape(f"Found {found}. {READABLE}")
