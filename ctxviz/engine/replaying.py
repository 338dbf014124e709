"""`replay`: the one value of which every page and command is a view."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ctxviz.chat import Chat, Message, RecordEntry, StoredText, Usage
from ctxviz.engine import budget, layout, progress
from ctxviz.engine.layout import Part, Shared
from ctxviz.engine.planner import Planner
from ctxviz.engine.recorded import RecordedPlanner, recorded_setup
from ctxviz.engine.request import RECORDED, Request, Setup, Verdict
from ctxviz.memory import record as records
from ctxviz.memory import summary as summaries
from ctxviz.memory.search import Placed
from ctxviz.policy import Policy, as_policy
from ctxviz.providers import open_models
from ctxviz.providers.counter import Counter
from ctxviz.providers.models import ESTIMATE


def replay(
    chat: Chat,
    policy: Policy | str = "trim",
    *,
    window: int,
    reserve: int = 0,
    model: str = ESTIMATE,
    record: Sequence[RecordEntry] = (),
    summaries: Mapping[str, StoredText] | None = None,
) -> Replay:
    """Work out one request for each assistant message, and one more if the chat ends unanswered.

    `record` holds entries that were typed in. `summaries` holds those that a person or a real model
    wrote, by the key of their call. A request that overflows is a result, not an error.
    The policy "recorded" gives what the chat's own log says was sent.
    """
    open_models.allow(model)
    if policy == RECORDED:
        return Replay.of(chat, recorded_setup(window, model))
    return Replay.of(chat, Setup(as_policy(policy), window, reserve, model, tuple(record), summaries or {}))


@dataclass(frozen=True, slots=True, eq=False)
class Replay:
    """Every request of a chat under one setup. A `position` counts the chat's messages from 0."""

    chat: Chat
    setup: Setup
    requests: tuple[Request, ...]
    _planner: Planner = field(repr=False)

    @classmethod
    def of(cls, chat: Chat, setup: Setup) -> Replay:
        return _planned(chat, setup, (RecordedPlanner if setup.as_recorded else Planner)(chat, setup), ())

    def updated(self, chat: Chat, setup: Setup) -> Replay:
        """The same as `Replay.of`, but where the chat only grew, only the new requests are planned."""
        if chat is self.chat and setup == self.setup:
            return self
        known, ledger = len(self.chat.messages), self._planner.ledger
        only_grew = (
            setup == self.setup
            and not (chat.log and chat.log.requests and chat.log is not self.chat.log)
            and (chat.facts, chat.tools) == (self.chat.facts, self.chat.tools)
            and chat.messages[:known] == self.chat.messages
        )
        if not (only_grew and len(ledger) == known and ledger.can_extend(chat.messages[known:])):
            return Replay.of(chat, setup)
        self._planner.extend(chat.messages[known:])
        unanswered = bool(self.requests) and self.requests[-1].reply_tokens is None
        return _planned(chat, setup, self._planner, self.requests[: len(self.requests) - unanswered])

    def upcoming(self) -> Request:
        """The request that would go out now, with every message of the chat behind it."""
        last = self.requests[-1] if self.requests else None
        if last and last.reply_tokens is None:
            return last
        return self._planner.plan(last, len(self.chat.messages), answered=False)

    @property
    def lineage(self) -> object:
        """The same for as long as `updated` only adds requests. A weak key for what is worked out from it."""
        return self._planner

    @property
    def counter(self) -> Counter:
        return self._planner.counter

    def tokens(self, position: int) -> int:
        return self._planner.ledger.tokens(position)

    def turn_of(self, position: int) -> int:
        return bisect_right(self._planner.ledger.turn_starts, position)

    def start_of(self, turn: int) -> int:
        """The position of a turn's user message. Turns count from 1."""
        return self._planner.ledger.turn_starts[turn - 1]

    def parts(self, request: Request) -> list[Part]:
        """The messages and notes of a request, each with its tokens and section, before any are joined."""
        return list(layout.parts(self._planner.frame, request))

    def sent(self, request: Request) -> list[Message]:
        return [part.message for part in self.sent_parts(request)]

    def sent_parts(self, request: Request) -> list[Part]:
        """The messages as they are sent, in the request's shape."""
        return list(layout.sent(self._planner.frame, request))

    def as_sent(self, position: int) -> Message:
        """A message as a request that keeps it sends it: a tool result may be shortened."""
        return self._planner.ledger.whole.messages[position]

    def shared(self, later: Request, earlier: Request | None = None) -> Shared:
        """What a request has in common with an earlier one, by default the one before it."""
        if earlier is None and later.number == 0:
            return Shared(0, 0, None, next(layout.sent(self._planner.frame, later), None))
        return layout.shared(self._planner.frame, earlier or self.requests[later.number - 1], later)

    def verdict(self, request: Request, position: int) -> Verdict | None:
        """What became of a message in a request. None for its reply and all that follows."""
        return None if position >= request.end else self._planner.verdict(request, position)

    def left_out(self, request: Request) -> int:
        """How many messages are behind the cut, and not sent in place."""
        return self._planner.left_out(request)

    def left_at(self, position: int) -> Request | None:
        """The first request in which a message is behind the cut and is not the question."""
        if self.setup.as_recorded:  # a log's app may leave a message out, and later send it again
            gone = (r for r in self.requests if self.verdict(r, position) in ("summarized", "dropped"))
            return next(gone, None)
        at = bisect_left(self.requests, True, key=lambda r: r.cut > position and r.question != position)
        return self.requests[at] if at < len(self.requests) else None

    def sent_whole_in(self, position: int) -> range:
        """The numbers of the requests that send a message in place, uncleared."""
        first = bisect_right(self.requests, position, key=lambda request: request.end)

        def is_gone(request: Request) -> bool:
            return self.verdict(request, position) not in ("kept", "pinned")

        return range(first, bisect_left(self.requests, True, lo=first, key=is_gone))

    def reply_room(self, request: Request) -> int:
        """The most that the reply can be. Below 0, the request is rejected."""
        return self.setup.window - request.input_tokens

    def reply(self, request: Request) -> Message | None:
        return None if request.reply_tokens is None else self.chat.messages[request.end]

    def billed(self, request: Request) -> Usage | None:
        """What a provider really billed for the recorded reply, where the chat says."""
        return reply.usage if (reply := self.reply(request)) else None

    def logged_tokens(self, request: Request) -> int:
        """Our count of what a log's own app sent here, whatever the policy, to set beside its bill."""
        return self._planner.logged_tokens(request.end)

    def known(self, end: int) -> tuple[RecordEntry, ...]:
        """The whole record after the messages before `end`, whether or not the policy sends it."""
        return records.update(records.EMPTY, self.record_changes(end), 0, self._planner.note_tokens).entries

    def record_changes(self, end: int) -> list[RecordEntry]:
        """Every entry set or erased before `end`, in order."""
        return self._planner.record_changes(-1, end)

    def last_rewrite(self, request: Request) -> Request | None:
        """The request before which this one's summary was written."""
        earlier = (self.requests[number] for number in range(request.number - 1, -1, -1))
        return request if request.summary_call else next((r for r in earlier if r.summary_call), None)

    def shelf_map(self, request: Request) -> list[Placed]:
        """The shelf's passages about the question, by meaning. Empty after a search by words alone."""
        if request.retrieval is None or self._planner.shelf is None:
            return []
        return self._planner.shelf.map(self.chat.messages[request.question].text, request.cut)

    def summary_prompt(self, request: Request) -> list[Message]:
        """What a model is sent to write the summary. Empty if this request had no rewrite."""
        if not (call := request.summary_call):
            return []
        earlier = self.requests[request.number - 1].rolling if request.number else None
        return summaries.prompt(earlier, self._planner.crossed(call.start, request.cut), call.budget)


def last_only(chat: Chat, setup: Setup) -> Replay:
    """A quicker replay, of which only the last request is whole: the others are planned with no search."""
    return _planned(chat, setup, Planner(chat, setup), (), searches_from=len(chat.messages) - 1)


def _planned(
    chat: Chat, setup: Setup, planner: Planner, answered: Sequence[Request], searches_from: int = 0
) -> Replay:
    budget.check(planner.ledger, setup)
    requests, tell = list(answered), progress.listener.get()
    last = requests[-1] if requests else None
    for position in range(last.end + 1 if last else 0, len(chat.messages)):
        if chat.messages[position].role == "assistant":
            if tell:
                tell(position, len(chat.messages))
            last = planner.plan(last, position, answered=True, search=position >= searches_from)
            requests.append(last)
    if len(chat.messages) > planner.ledger.prompt_end and chat.messages[-1].role != "assistant":
        requests.append(planner.plan(last, len(chat.messages), answered=False))
    return Replay(chat, setup, tuple(requests), planner)
