"""The bill of an agent's log without its chat: stream it, and decode only the lines that may hold usage.

Each format's `bills` is the one definition of its calls, which its reader uses too.
"""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO

import orjson

from ctxviz.chat import Json
from ctxviz.files import formats
from ctxviz.files.agent_calls import Billed

_LONGEST_FIRST_LINE = 20_000_000  # a longer one is a whole export, which is not worth decoding twice


def scan(stream: IO[bytes]) -> list[Billed] | None:
    """None if it is not an agent's log with a record on each line. Some of the stream has then been read."""
    head: list[bytes] = []
    known = formats.json_formats()
    while len(head) < formats.JsonFormat.sample and (line := stream.readline(_LONGEST_FIRST_LINE)):
        head.append(line := line.removeprefix(codecs.BOM_UTF8))
        if line.isspace():
            continue
        if (record := _decode(line)) is None:
            return None
        if billing := next((f.billing for f in known if f.billing and f.matches(record)), None):
            broken: list[None] = []
            logs = billing.bills(_records(chain(head, stream), billing.may_bill, broken))
            for log in logs[:1]:
                log.broken_lines = len(broken)
            return logs
    return None


def _records(lines: Iterable[bytes], wanted: Callable[[bytes], bool], broken: list[None]) -> Iterator[Json]:
    for line in filter(wanted, lines):
        if (record := _decode(line)) is not None:
            yield record
        elif not line.isspace():
            broken.append(None)


def _decode(line: bytes) -> Json | None:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:  # it refuses half an emoji, which agents write where they cut a text short
            value = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None
