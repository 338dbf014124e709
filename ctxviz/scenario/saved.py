"""A scenario as a file, and telling such a file from a chat in any other format."""

import json
import re
from dataclasses import replace
from pathlib import Path

from ctxviz.chat import clean
from ctxviz.errors import InputError
from ctxviz.files import ListedChat, Loaded, limits
from ctxviz.scenario import codec
from ctxviz.scenario.value import Scenario

_HEAD_BYTES = 1_000_000
_MARKED = re.compile(rf'[{{,]\s*+"{codec.MARK}"\s*+:')


def file_name(scenario: Scenario) -> str:
    words = re.findall(r"[^\W_]+", scenario.chat.title.partition(":")[0][:40].lower())
    return f"{'-'.join(words) or 'chat'}.ctxviz.json"


def read(source: bytes | str) -> Scenario | None:
    """The scenario in a file's content or in pasted text. None if it is something else."""
    data = source if isinstance(source, bytes) else clean(source).encode()
    if not _is_scenario(data[:_HEAD_BYTES]):
        return None
    limits.check_bytes(len(data), limits.MAX_BYTES)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError("This scenario is cut off, or is not in UTF-8. Save it again, as UTF-8.") from None
    return codec.decode(_unfenced(text))


def load_chat(path: Path) -> Loaded | None:
    """A saved scenario's chat and model, as `formats.load` would give them. None for any other file."""
    if (scenario := _read_path(path)) is None:
        return None
    chat = replace(scenario.chat, model=scenario.model)
    listed = ListedChat(chat.title, len(chat.messages), sum(len(message.text) for message in chat.messages))
    notice = "Only the scenario's chat and model are read. Set the policy, window and reserve with flags."
    return Loaded("ctxviz scenario", (chat,), (listed,), (notice,))


def _read_path(path: Path) -> Scenario | None:
    """None also for what cannot be read, and for a pipe, which can be read only once."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            return read(head + file.read(limits.MAX_BYTES)) if _is_scenario(head) else None
    except OSError:
        return None


def _unfenced(text: str) -> str:
    """Text copied from a chat window comes in a Markdown fence."""
    return text.strip().strip("`").removeprefix("json").lstrip()


def _is_scenario(head: bytes) -> bool:
    text = _unfenced(head.decode(json.detect_encoding(head), "ignore"))
    return text.startswith("{") and _MARKED.search(text) is not None
