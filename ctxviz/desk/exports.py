"""A request and its verdicts, in forms to copy or save."""

from collections.abc import Iterator

from ctxviz.chat import Json
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import reason
from ctxviz.providers.openai.wire import to_openai
from ctxviz.text.tables import Cell

VERDICT_HEADER = ("position", "turn", "role", "tokens", "verdict", "reason", "text")


def request_body(replay: Replay, request: Request) -> Json:
    """The request as a body for OpenAI's chat API."""
    body: Json = {"model": replay.setup.model, "messages": list(map(to_openai, replay.sent(request)))}
    return body | {"tools": list(replay.chat.tools)} if replay.chat.tools else body


def verdict_rows(replay: Replay, request: Request) -> Iterator[tuple[Cell, ...]]:
    for position, message in enumerate(replay.chat.messages[: request.end]):
        verdict, why = replay.verdict(request, position), reason(replay, request, position)
        yield (
            position,
            replay.turn_of(position),
            message.role,
            replay.tokens(position),
            verdict,
            why,
            message.text,
        )
