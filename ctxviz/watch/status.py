"""What became of a watched detail in a request, and why, in plain words."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from itertools import takewhile
from weakref import WeakKeyDictionary

from ctxviz.chat import Chat, excerpt
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import cut_cause
from ctxviz.text.corrections import Correction, Corrections
from ctxviz.text.matching import Matcher
from ctxviz.text.statements import entry_line
from ctxviz.watch.details import MAX_WATCHED
from ctxviz.watch.sightings import Place, Sightings

_MOST_TEXTS = 5 * MAX_WATCHED
_UNSURE = " Something that is sent may mean the same, but I cannot be sure."
_CARRIED = {
    "history": "It is still in the history.",
    "question": "It is in the question itself.",
    "system": "It is in the system prompt, which is always sent.",
    "facts": "It is in the facts, which are always sent.",
    "pinned": "Its message is pinned, so it is always sent.",
    "record": "The record carries it.",
    "summary": "The summary carries it.",
    "retrieved": "The search fetched it, for this question only.",
}


@dataclass(frozen=True, slots=True)
class Status:
    detail: str
    said_at: int | None  # the newest message before the request's end that holds it
    occurs: bool  # anywhere up to this request: in the chat, the facts or the record
    place: Place | None  # where the request carries it
    left_at: Request | None  # the first request whose history lacks that message, if this one's does
    why: str
    stale: Correction | None = None  # the request has the old value of this detail, and not the new
    unsure: bool = False  # it is not found in the request, but something there may mean the same

    @property
    def sent(self) -> bool:
        return self.place is not None

    @property
    def kept(self) -> bool:
        return self.sent and not self.stale


class Watch:
    """Follows details through the requests of one chat, under any policy. The chat may only grow."""

    def __init__(self) -> None:
        self._sightings: dict[tuple[str, int | None], Sightings] = {}
        self._corrections = Corrections()

    def sightings(self, chat: Chat, text: str, since: int | None = None) -> Sightings:
        """With `since`, only in the messages from there on, and not in the facts."""
        if (text, since) not in self._sightings:
            if len(self._sightings) >= _MOST_TEXTS:
                del self._sightings[next(iter(self._sightings))]
            found = Sightings(text, chat.facts) if since is None else Sightings(text, since=since)
            self._sightings[text, since] = found
        self._sightings[text, since].read(chat)
        return self._sightings[text, since]

    def check(self, replay: Replay, request: Request, detail: str) -> Status:
        seen = self.sightings(replay.chat, detail)
        said_at, place = seen.said_at(replay, request.end), seen.place(replay, request)
        left_at = None if said_at is None else _left_at(replay, request, said_at)
        stale = self._stale(replay, request, seen) if request.cut_cause else None
        if stale:
            why = (
                f"“{excerpt(stale.old, 40)}” from turn {replay.turn_of(stale.old_at)} is sent, but not its "
                f"correction from turn {replay.turn_of(stale.new_at)}, “{excerpt(stale.new, 40)}”."
            )
        elif place:
            why = _CARRIED[place]
            if place == "pinned" and not replay.setup.policy.pins:
                why = "It is in the first message, which this policy always sends."
        elif said_at is not None:
            why = _why_lost(replay, request, seen.matcher, said_at, left_at or request)
            if request.question >= 0 and seen.matcher.quoted_in(replay.chat.messages[request.question].text):
                why += " The question has its words, but does not state it."
        else:
            occurs, why = _why_unsaid(replay, request, seen)
            return Status(detail, None, occurs, None, None, why)
        unsure = not place and seen.is_in_doubt(replay, request)
        return Status(detail, said_at, True, place, left_at, why + _UNSURE * unsure, stale, unsure)

    def belongs_with(self, chat: Chat, position: int, end: int) -> list[int]:
        """A statement and its corrections before `end`, given any one of them."""
        self._corrections.read(chat.messages)
        return self._corrections.group(position, end)

    def _stale(self, replay: Replay, request: Request, seen: Sightings) -> Correction | None:
        if seen.newest(request.cut) is None:  # so none of its corrections is behind the cut
            return None
        self._corrections.read(replay.chat.messages)
        change = seen.correction(self._corrections.found, request.end)
        if change is None or change.new_at >= request.cut:
            return None
        old = self.sightings(replay.chat, change.old, change.old_at)
        new = self.sightings(replay.chat, change.new, change.new_at)
        return change if old.place(replay, request) and not new.place(replay, request) else None


_watches: WeakKeyDictionary[object, Watch] = WeakKeyDictionary()


def watch_of(replay: Replay) -> Watch:
    """The same Watch for as long as a replay only grows, so that only its new turns are read."""
    return _watches.setdefault(replay.lineage, Watch())


def check(replay: Replay, request: Request, detail: str) -> Status:
    return watch_of(replay).check(replay, request, detail)


def when(request: Request) -> str:
    """A turn with tool calls has many requests, so those are named by their number."""
    return (
        f"turn {request.turn}" if request.question == request.end - 1 else f"request {request.number + 1:,}"
    )


def _left_at(replay: Replay, request: Request, position: int) -> Request | None:
    def is_out(each: Request) -> bool:
        if replay.setup.as_recorded:
            return replay.verdict(each, position) not in (None, "kept")
        behind = position < each.cut and position != each.question
        return behind or replay.verdict(each, position) == "cleared"

    if not is_out(request):
        return None
    if replay.setup.as_recorded:  # an app may leave a message out, and later send it again
        earlier = replay.requests[: request.number][::-1]
        return [request, *takewhile(is_out, earlier)][-1]
    first = bisect_left(replay.requests, True, key=is_out)
    return replay.requests[first] if first < request.number else request


def _why_lost(replay: Replay, request: Request, matcher: Matcher, said_at: int, left: Request) -> str:
    is_result = replay.chat.messages[said_at].role == "tool"
    said = f"{'Returned by a tool' if is_result else 'Said'} at turn {max(1, replay.turn_of(said_at))}"
    if replay.verdict(left, said_at) == "cleared":
        cause = "by the log's app" if replay.setup.as_recorded else "because the window was full"
        return f"{said}, cleared at {when(left)} {cause}."
    verdict = replay.verdict(request, said_at)
    if verdict == "kept" and replay.as_sent(said_at).text != replay.chat.messages[said_at].text:
        return f"{said}, but cut out when that result was shortened to fit."
    fate = "put behind the cut" if verdict == "retrieved" else verdict
    why = f"{said}, {fate} at {when(left)} because {cut_cause(left, replay.setup)}."
    misses = ["the record does not hold it"] * replay.setup.policy.record
    if request.summary:
        denies = matcher.quoted_in(request.summary.text) and not matcher.affirmed_in(request.summary.text)
        misses.append("the summary denies it" if denies else "the summary left it out")
    if request.retrieval:
        searched = request.retrieval.searched
        misses.append("the search did not fetch it" if searched else "the question has no word to search for")
    return f"{why} {', and '.join(misses).capitalize()}." if misses else why


def _why_unsaid(replay: Replay, request: Request, seen: Sightings) -> tuple[bool, str]:
    if seen.in_facts:
        return True, "It is in the facts, which are on the shelf, and the search did not fetch it."
    typed = (entry for entry in replay.setup.record if entry.source < request.end)
    if seen.judge("\n".join(entry_line(entry.key, entry.value) for entry in typed), request.end) == "yes":
        sends = "has no room for it" if replay.setup.policy.record else "does not send that"
        return True, f"It is only in the record, and this policy {sends}."
    if seen.positions and seen.positions[0] < len(replay.chat.messages):
        return False, f"It is not said until turn {replay.turn_of(seen.positions[0])}."
    return False, "These words occur nowhere in the chat, the facts or the record. Check their spelling."
