"""Read a large export one chat at a time, so that its JSON is never in memory whole."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from ctxviz.chat import Chat, Json
from ctxviz.errors import InputError
from ctxviz.files import formats, limits
from ctxviz.files.archives import Packed, damage_refused
from ctxviz.files.loaded import Reading

LEAST_BYTES = 4_000_000  # a smaller file is read whole

_STEP = 1 << 20  # characters
_LIST_OF_OBJECTS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\[\s*+\{")
_BETWEEN = re.compile(r"[\s,]*+")
_LONGEST_WORD = 20  # of JSON, such as a number or an escape, which the end of a step may cut
_DECODER = json.JSONDecoder(strict=False)


class _Broken(InputError):
    pass


def format_of(file: Packed, reading: Reading) -> formats.JsonFormat | None:
    """None unless it is a long list of chats, in UTF-8 and in a format that can be read this way."""
    if file.size < LEAST_BYTES:
        return None
    with damage_refused(), file.open() as stream:
        if not _LIST_OF_OBJECTS.match(stream.read(1000)):
            return None
    try:
        with _text(file) as text:
            first = next(_items(text, reading))[0]
    except _Broken:
        return None
    return next((each for each in formats.json_formats() if each.read_each and each.matches(first)), None)


def read(file: Packed, format: formats.JsonFormat, reading: Reading) -> None:
    def records() -> Iterator[Json]:
        with _text(file) as text:
            for number, (item, start, stop) in enumerate(_items(text, reading), 1):
                limits.check_count(number, limits.MAX_FILE_MESSAGES, "records")
                reading.progress(start / file.size)
                reading.read_again = partial(_chat_at, file, format.read, start, stop)
                if isinstance(item, dict):
                    yield item
                else:
                    reading.skip("value", "where a record was expected")

    assert format.read_each
    before = len(reading.chats)
    try:
        format.read_each(records(), reading)
    except _Broken as error:
        reading.fail(f"all after chat {len(reading.chats) - before:,}", str(error))
    finally:
        reading.read_again = None


def _chat_at(file: Packed, read: Callable[[list[Json], Reading], None], start: int, stop: int) -> Chat:
    with _text(file) as text:
        for skipped in range(0, start, _STEP):
            text.read(min(_STEP, start - skipped))
        read([_DECODER.decode(text.read(stop - start))], reading := Reading())
    return reading.finish().chats[0]


def _text(file: Packed) -> closing[io.TextIOWrapper]:
    return closing(io.TextIOWrapper(file.open(), encoding="utf-8-sig", newline=""))


def _items(text: io.TextIOWrapper, reading: Reading) -> Iterator[tuple[Any, int, int]]:
    """Each item of the list, with the characters at which it starts and stops."""
    held = _more(text, _STEP)
    dropped, at = 0, held.index("[") + 1
    while True:
        at = gap.end() if (gap := _BETWEEN.match(held, at)) else at
        if held.startswith("]", at):
            if (held[at + 1 :] + _more(text, _STEP)).strip():
                raise _Broken("More follows the list of chats. Save each export as a file of its own.")
            return
        try:
            item, stop = _DECODER.raw_decode(held, at)
        except json.JSONDecodeError as error:
            if error.pos < len(held) - _LONGEST_WORD and not error.msg.startswith("Unterminated"):
                raise _Broken("The JSON is broken there. Download the export again.") from None
            if not (more := _more(text, max(_STEP, len(held) - at))):
                raise _Broken("The JSON ends too soon. Save or copy it again, whole.") from None
            held, dropped, at = held[at:] + more, dropped + at, 0
            if len(held) > 4 * _STEP:
                limits.check_count(sum(map(held.count, ",[{")), limits.MAX_VALUES, "JSON values")
            reading.need_for(held)
        except (RecursionError, ValueError):
            raise _Broken("The JSON is nested too deeply there, or holds an endless number.") from None
        else:
            yield item, dropped + at, dropped + stop
            at = stop


def _more(text: io.TextIOWrapper, characters: int) -> str:
    with damage_refused():
        try:
            return text.read(characters)
        except UnicodeDecodeError:
            raise _Broken("The file is cut off, or is not in UTF-8. Save it again, as UTF-8.") from None
