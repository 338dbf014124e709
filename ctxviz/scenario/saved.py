"""Scenarios and files: name a saved one, and open a file that may hold either one or some chats."""

import re
from pathlib import Path

from ctxviz.errors import InputError
from ctxviz.files import Loaded
from ctxviz.files.opening import read_chats
from ctxviz.files.unpacking import unpack, unpack_pasted
from ctxviz.scenario import codec
from ctxviz.scenario.value import MARK, Scenario

_HEAD_CHARACTERS = 1_000_000  # where the mark is looked for
_OBJECT = re.compile(r"\s*+\{")
_MARKED = re.compile(rf'[{{,]\s*+"{MARK}"\s*+:')


def file_name(scenario: Scenario) -> str:
    words = re.findall(r"[^\W_]+", scenario.chat.title.partition(":")[0][:40].lower())
    return f"{'-'.join(words) or 'chat'}.ctxviz.json"


def read(given: bytes | Path | str) -> Scenario | Loaded:
    """The saved scenario, or else the chats, in a file's content, a file at a path, or pasted text."""
    unpacked = unpack_pasted(given) if isinstance(given, str) else unpack(given)
    text = unpacked.text
    if not _OBJECT.match(text) or not _MARKED.search(text, 0, _HEAD_CHARACTERS):
        return read_chats(unpacked)
    if unpacked.reading.notes:  # the encoding was a guess, and one wrong letter would lose stored answers
        raise InputError("This scenario is cut off, or is not in UTF-8. Save it again, as UTF-8.")
    return codec.decode(text.strip())
