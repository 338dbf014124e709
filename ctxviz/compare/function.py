"""Replay a chat through the user's own trimming function, so that it is scored as a policy is."""

from collections.abc import Callable
from dataclasses import replace

from ctxviz.chat import Json, Log, Logged, Message
from ctxviz.compare.terms import Terms
from ctxviz.engine import Replay
from ctxviz.engine.recorded import recorded_setup
from ctxviz.errors import InputError
from ctxviz.policy import Policy
from ctxviz.providers import objects
from ctxviz.providers.openai.wire import from_openai, to_openai

Trimmer = Callable[[list[Json]], object]


def replay_through(trim: Trimmer, terms: Terms) -> Replay:
    """What it returns for each request is read as a log of request bodies is."""
    chat, setup = terms.chat, terms.setup
    whole = Replay.of(chat, replace(setup, policy=Policy(trim=False)))
    facts = (Message("system", chat.facts),) * bool(chat.facts.strip())
    bodies = []
    for request in whole.requests:
        given = list(map(to_openai, facts + chat.messages[: request.end]))
        body: Json = {"model": setup.model, "messages": _trimmed(trim, given, request.number + 1)}
        if chat.tools:
            body["tools"] = list(chat.tools)
        bodies.append(Logged(body, request.number + 1, end=request.end))
    unbilled = tuple(replace(message, usage=None, unlogged_tokens=0) for message in chat.messages)
    logged = replace(chat, messages=unbilled, log=Log("function", requests=tuple(bodies)))
    replay = Replay.of(logged, recorded_setup(setup.window, setup.model))
    requests = []
    for request, kept in zip(replay.requests, whole.requests, strict=True):
        sections = request.sections._replace(hidden=kept.sections.hidden)
        fits = sum(sections) + setup.reserve <= setup.window
        requests.append(request._replace(sections=sections, input_tokens=sum(sections), fits=fits))
    return replace(replay, chat=replace(logged, messages=chat.messages), requests=tuple(requests))


def broken_requests(replay: Replay) -> int:
    """How many part a tool call from its result, where the chat itself had both."""
    own = _unpaired(list(map(to_openai, replay.chat.messages)))
    sent = replay.chat.log.requests if replay.chat.log else ()
    return sum(not _unpaired(each.body["messages"]) <= own for each in sent)


def _unpaired(messages: list[Json]) -> set[str]:
    """The ids of calls with no result after them, and of results with no call before them."""
    waiting: set[str] = set()
    unpaired: set[str] = set()
    for message in messages:
        if message["role"] == "tool":
            unpaired |= {message.get("tool_call_id", "")} - waiting
            waiting.discard(message.get("tool_call_id", ""))
        else:
            unpaired |= waiting
            waiting = {call["id"] for call in message.get("tool_calls", ())}
    return unpaired | waiting


def _trimmed(trim: Trimmer, messages: list[Json], number: int) -> list[Json]:
    try:
        sent = trim(messages)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Your function raised {type(error).__name__} at request {number:,}: {error}"
        ) from None
    if not isinstance(sent, list | tuple) or not sent:
        got = "no messages" if isinstance(sent, list | tuple) else f"a {type(sent).__name__}"
        raise InputError(
            f"Your function gave {got} at request {number:,}. It must return the messages to send."
        )
    try:
        return [to_openai(from_openai(objects.as_openai(message))) for message in sent]
    except InputError as error:
        raise InputError(
            f"Your function gave something that is no message at request {number:,}. {error}"
        ) from None
