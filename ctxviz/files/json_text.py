"""Text to JSON values: one document, one a line, or several printed one after another."""

import json
import re
from typing import Any

from ctxviz.chat import excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.json_values import as_id
from ctxviz.files.loaded import Reading

# Not "[10:02] Ann: hi" or "[User]", with which a transcript may start.
_START = re.compile(
    r"""\s*+(?:\{\s*+(?:["'}]|\w++\s*+:|\Z)|\[\s*+(?:[{\["]|\]\s*+\Z|[-\d.,\s]*+\]?\s*+\Z))"""
)
_COMMENT = re.compile(r"(?:\s*+(?://|/\*|#)[^\n]*+\n)?")
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
_DECODER = json.JSONDecoder(strict=False)  # people paste real line breaks into strings


def looks_like_json(text: str) -> bool:
    comment = _COMMENT.match(text)
    return bool(_START.match(text, comment.end() if comment else 0))


def parse(text: str, reading: Reading) -> list[Any]:
    if len(text) > limits.MAX_VALUES:
        limits.check_count(sum(map(text.count, ",[{")), limits.MAX_VALUES, "JSON values")
    documents: list[Any] = []
    position = 0
    while found := _NEXT_VALUE.search(text, position):
        try:
            document, position = _decode(text, found.start())
        except InputError:
            if not _is_one_a_line(text):
                raise
            return _parse_lines(text, reading)
        documents.append(document)
        reading.progress(position / len(text) / 2)
        limits.check_count(len(documents), limits.MAX_LINES, "lines")
    return documents


def _decode(text: str, start: int = 0, first_line: int = 1) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1:,}, column {error.colno:,}"
        raise InputError(f"The JSON is broken at {place}: {_cause(error)}") from None
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    except ValueError:
        raise InputError("The JSON holds a number with thousands of digits. Put it in quotes.") from None


def _cause(error: json.JSONDecodeError) -> str:
    here = error.doc[error.pos : error.pos + 80].strip()
    if not here or error.msg.startswith("Unterminated"):
        return "it ends too soon. Save or copy it again, whole."
    if here[0] in "'‘“”":
        return 'JSON needs straight double quotes ("). From Python, save it with json.dump.'
    if here[0] in "]}" and "delimiter" not in error.msg:
        return f"a value is missing before “{here[0]}”. Remove the comma that comes before it."
    if here.startswith(("//", "/*", "#")):
        return "JSON allows no comments. Remove it."
    return f"{error.msg[0].lower()}{error.msg[1:]}. Mend that line."


def _is_one_a_line(text: str) -> bool:
    """True if one of the first lines is a whole object at the margin, and no list opens above it."""
    start = 0
    for _ in range(3):
        end = text.find("\n", start)
        line = text[start : end if end >= 0 else len(text)].rstrip()
        if end < 0 and not start:
            return False
        if line.startswith(("{", "[")):
            try:
                return _decode(line)[1] == len(line)
            except InputError:
                if line.endswith(("[", "{", ",")):
                    return False
        start = end + 1
    return False


def _parse_lines(text: str, reading: Reading) -> list[Any]:
    limits.check_count(text.count("\n"), limits.MAX_LINES, "lines")
    lines = text.rstrip().split("\n")
    documents = []
    for number, line in enumerate(lines, 1):
        reading.progress(number / len(lines) / 2)
        if found := _NEXT_VALUE.search(line):
            try:
                documents.append(_decode(line, found.start(), number)[0])
            except InputError as error:
                if number == len(lines):
                    reading.note(f"The last line, line {number:,}, is cut off or broken, and was left out.")
                else:
                    reading.fail(f"line {number:,}", str(error))
    return documents


def describe(values: list[Any]) -> str:
    """What the JSON holds, in a few words, for saying why it is not a chat."""
    value = values[0] if len(values) == 1 else values
    if isinstance(value, list):
        return f"a list that starts with {_shape(value[0])}" if value else "an empty list"
    return _shape(value)


def _shape(value: Any) -> str:
    if isinstance(value, dict):
        return (
            f"an object with the keys {excerpt(as_id(', '.join(list(value)[:20])), 120)}"
            if value
            else "an empty object"
        )
    return {str: "a text", list: "a list", bool: "true or false", type(None): "null"}.get(
        type(value), "a number"
    )
