"""The arguments that commands on a chat file have in common."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctxviz.chat import Chat, plural
from ctxviz.errors import InputError
from ctxviz.files import MAX_BYTES, ListedChat, Loaded
from ctxviz.providers import catalog, open_models
from ctxviz.providers.models import ESTIMATE, TOKENIZERS
from ctxviz.providers.table import accuracy, margin
from ctxviz.text.tables import printable

if TYPE_CHECKING:
    from ctxviz.scenario import Scenario

DEFAULT_WINDOW = 8000


def add_chat_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a chat file in any format, or - for standard input")
    parser.add_argument(
        "--window",
        type=int,
        metavar="N",
        help=f"in tokens (default: the log's, the model's, or else {DEFAULT_WINDOW})",
    )
    parser.add_argument("--reserve", type=int, default=0, metavar="N", help="tokens left for the reply")
    parser.add_argument(
        "--model",
        metavar="M",
        help="a model's name, hf:OWNER/NAME, hf:FOLDER, o200k_base, cl100k_base or estimate "
        "(default: the file's, or else estimate)",
    )
    parser.add_argument("--chat", type=int, default=1, metavar="K", help="which of the file's chats, from 1")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def open_scenario(arguments: argparse.Namespace) -> tuple[Scenario, Loaded]:
    from ctxviz.scenario import Scenario, saved  # this loads the engine, which `bill` does without

    loaded = saved.read(source(arguments.file))
    if isinstance(loaded, Scenario):
        loaded = _chat_of(loaded)
    if not 1 <= arguments.chat <= len(loaded.chats):
        chats = plural(len(loaded.chats), "chat")
        raise InputError(f"There is no chat {arguments.chat}: the file has {chats}, counted from 1.")
    for notice in loaded.notices:
        warn(notice)
    chat = loaded.chats[arguments.chat - 1]
    model, window = _model_and_window(arguments.model, chat.model, _window_for(chat, arguments))
    return Scenario(chat=chat, window=window, reserve=arguments.reserve, model=model), loaded


def scenarios_in(file: bytes | Path, arguments: argparse.Namespace) -> list[Scenario]:
    """One for each of a file's chats that has any turns."""
    from ctxviz.scenario import Scenario, saved

    loaded = saved.read(file)
    if isinstance(loaded, Scenario):
        loaded = _chat_of(loaded)
    for notice in loaded.notices:
        warn(notice)
    chats = [chat for chat in loaded.chats if any(m.role in ("user", "assistant") for m in chat.messages)]
    set_for = cache(partial(_model_and_window, arguments.model))  # so that each warning is given once
    return [
        Scenario(chat=chat, model=model, window=window, reserve=arguments.reserve)
        for chat in chats
        for model, window in [set_for(chat.model, _window_for(chat, arguments))]
    ]


def source(name: str) -> bytes | Path:
    """What a FILE argument stands for: a path, or for - all of standard input."""
    return sys.stdin.buffer.read(MAX_BYTES + 1) if name == "-" else Path(name)


def warn(notice: str) -> None:
    print(f"ctxviz: {printable(notice)}", file=sys.stderr)


def _chat_of(scenario: Scenario) -> Loaded:
    chat = replace(scenario.chat, model=scenario.model)
    listed = ListedChat(chat.title, len(chat.messages), sum(len(message.text) for message in chat.messages))
    notice = "Only the scenario's chat and model are read. Set the policy, window and reserve with flags."
    return Loaded("ctxviz scenario", (chat,), (listed,), (notice,))


def _window_for(chat: Chat, arguments: argparse.Namespace) -> int | None:
    """The flag's, or else the one that a log gives for its own model."""
    window: int | None = arguments.window
    is_logged = window is None and arguments.model in (None, chat.model)
    return chat.log.window or None if chat.log and is_logged else window


def _model_and_window(chosen: str | None, in_file: str, window: int | None) -> tuple[str, int]:
    open_models.allow(chosen)
    name = chosen or in_file or ESTIMATE
    known = catalog.window_of(name)
    try:
        catalog.lookup(name)
    except InputError as unknown:
        if not name.startswith(open_models.PREFIX):
            warn(str(unknown))
    if margin(name):
        warn(accuracy(name))
    known_window = (known.input_limit or known.tokens) if known else None
    if window is None and known and known.is_assumed:
        warn(f"A window of {known_window:,} is assumed, as for others of its family. Set it with --window.")
    if window is None and known_window is None and name not in (ESTIMATE, *TOKENIZERS):
        warn(f"The window of {name} is not known, so {DEFAULT_WINDOW:,} is assumed. Set it with --window.")
    return name, window if window is not None else known_window or DEFAULT_WINDOW
