"""Where each watched detail sits in a request, and the same request with a reminder at its end."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ctxviz import watch
from ctxviz.chat import Message
from ctxviz.engine import Part, Replay, Request
from ctxviz.text.holding import holds
from ctxviz.text.matching import Matcher

_SENTENCE = re.compile(r"[^.!?。\n]+")
_EDGE = 0.2  # the share of a request that is called its start, and its end


class Placed(NamedTuple):
    detail: str
    depths: tuple[float, ...]  # as shares of the request's tokens; none if it is not sent
    why: str

    @property
    def is_buried(self) -> bool:
        return bool(self.depths) and all(_EDGE < depth < 1 - _EDGE for depth in self.depths)


def zone(depth: float) -> str:
    return "near the start" if depth <= _EDGE else "near the end" if depth >= 1 - _EDGE else "in the middle"


def place(replay: Replay, request: Request, details: Sequence[str]) -> list[Placed]:
    parts = replay.parts(request)
    placed = []
    for detail in details:
        status = watch.check(replay, request, detail)
        depths: tuple[float, ...] = ()
        if status.sent:
            # A detail that the chat only ever denies or asks about is placed by its bare words.
            depths = tuple(_depths(partial(_states, detail), parts, request)) or tuple(
                _depths(Matcher(detail).quoted_in, parts, request)
            )
        placed.append(Placed(detail, depths, status.why))
    return placed


def reminder(replay: Replay, request: Request, details: Sequence[str]) -> Message | None:
    """A note that repeats the details said so far. As an instruction, it is always sent."""
    said = [detail for detail in details if watch.check(replay, request, detail).occurs]
    return Message("system", f"Reminder: {'; '.join(said)}") if said else None


def with_reminder(replay: Replay, request: Request, note: Message) -> tuple[Replay, Request]:
    """Planned again by the engine, since the note's tokens may push older messages out."""
    chat = replace(replay.chat, messages=(*replay.chat.messages[: request.end], note))
    reminded = Replay.of(chat, replay.setup)
    return reminded, reminded.upcoming()


def _states(detail: str, text: str) -> bool:
    return holds(text, detail) == "yes"


def _depths(is_in: Callable[[str], bool], parts: Sequence[Part], request: Request) -> Iterator[float]:
    before = request.sections.hidden + request.sections.tools
    for part in parts:
        arguments = (call.arguments.replace("\\n", "\n") for call in part.message.calls)
        text = "\n".join([part.message.text, *arguments])
        if is_in(text):
            # Within a message, its sentence is placed by characters.
            sentence = next((found for found in _SENTENCE.finditer(text) if is_in(found[0])), None)
            within = sum(sentence.span()) / 2 / len(text) if sentence else 0.5
            yield (before + within * part.tokens) / request.input_tokens
        before += part.tokens
