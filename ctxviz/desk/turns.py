"""Take a turn: add what the visitor typed, and the offline stand-in's reply to the request it makes."""

from dataclasses import replace
from typing import Literal
from weakref import WeakKeyDictionary

from ctxviz import standin
from ctxviz.chat import Message
from ctxviz.desk.sentences import cut_short
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import overflow_advice
from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, edits

Kind = Literal["message", "document"]

# The newest answer of each growing replay. It goes with the replay, so it stays with one visitor.
_newest: WeakKeyDictionary[object, tuple[list[Message], standin.Answer]] = WeakKeyDictionary()


def answer(replay: Replay, request: Request) -> standin.Answer:
    """The stand-in's answer to a request, worked out once for the turn and the page that shows it."""
    sent, newest = replay.sent(request), _newest.get(replay.lineage)
    if newest is None or newest[0] != sent:
        newest = _newest[replay.lineage] = (sent, standin.answer(sent))
    return newest[1]


def reply_text(replay: Replay, request: Request) -> str:
    """That answer as the chat would hold it: only as much as the window has room for."""
    text = answer(replay, request).text
    fits = replay.counter.message(Message("assistant", text)) <= replay.reply_room(request)
    return text if fits else cut_short(replay, request, text)


def ask(scenario: Scenario, replay: Replay, text: str, kind: Kind = "message") -> tuple[Scenario, Replay]:
    """Add a user message, unless it could not be sent even with no history at all."""
    message = Message("user", edits.checked_text(text, kind))
    typed = scenario.typed | {len(scenario.chat.messages)}
    asked = replace(edits.append(scenario, message), typed=typed)
    replay = replay.updated(asked.chat, asked.setup)
    alone = replay.requests[-1].sections._replace(history=0, results=0)
    # With retrieval, a document too large to send whole is still searched by sections on later turns.
    if sum(alone) > scenario.window and not (kind == "document" and scenario.policy.retrieve_share):
        search = " Under the policy Retrieve, a document may be larger than the window." * (
            kind == "document"
        )
        raise InputError(f"The {kind} was not added. {overflow_advice(alone, asked.setup)}{search}")
    return asked, replay


def answer_last(scenario: Scenario, replay: Replay) -> tuple[Scenario, Replay]:
    """Give an unanswered chat the stand-in's reply. A request with no room for a word gets none."""
    request = replay.requests[-1] if replay.requests else None
    if request is None or request.reply_tokens is not None or replay.reply_room(request) < 0:
        return scenario, replay
    if not (text := reply_text(replay, request)).strip():
        return scenario, replay
    answered = edits.append(scenario, Message("assistant", text))
    return answered, replay.updated(answered.chat, answered.setup)


def take_turn(
    scenario: Scenario, replay: Replay, text: str, kind: Kind = "message"
) -> tuple[Scenario, Replay]:
    """The scenario after one more turn, with its replay."""
    return answer_last(*ask(scenario, replay, text, kind))
