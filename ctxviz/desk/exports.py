"""A request and its verdicts, in forms to copy or save."""

from collections.abc import Iterator

from ctxviz.chat import Json
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import reason
from ctxviz.providers.openai.wire import to_openai
from ctxviz.text.tables import Cell

VERDICT_HEADER = ("position", "turn", "role", "tokens", "verdict", "reason", "text")


def logged_body(replay: Replay, request: Request) -> Json | None:
    """As recorded, the body that was sent, where the log holds it."""
    logged = replay.chat.log.requests if replay.chat.log and replay.setup.as_recorded else ()
    return next((each.body for each in reversed(logged) if each.end == request.end), None)


def request_body(replay: Replay, request: Request) -> Json:
    """The log's own body, or else the request as a body for OpenAI's chat API."""
    if logged := logged_body(replay, request):
        return logged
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
