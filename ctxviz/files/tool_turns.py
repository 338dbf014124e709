"""Part one entry of an export, which holds text, tool calls and their results, into messages."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from ctxviz.chat import Message
from ctxviz.files.app_logs import one_reply


def replies_and_results(pieces: Iterable[Message], time: float | None) -> list[Message]:
    """A piece with no time of its own gets the entry's."""
    messages: list[Message] = []
    for role, group in groupby(pieces, key=lambda piece: piece.role):
        run = [replace(piece, time=piece.time or time) for piece in group]
        messages += run if role == "tool" else [one_reply(run)]
    return messages
