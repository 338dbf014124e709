"""Find the messages that hold a detail, and the part of a request that carries it."""

import sys
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal

from ctxviz.chat import Chat, Message
from ctxviz.engine import Replay, Request
from ctxviz.text.corrections import Correction
from ctxviz.text.holding import Holding, holds
from ctxviz.text.matching import Matcher
from ctxviz.text.own_words import LONGEST_TYPED, without_questions
from ctxviz.text.statements import statements

Place = Literal["history", "question", "system", "facts", "pinned", "record", "summary", "retrieved"]

_RECORDED_PLACES: dict[str, Place] = {"system": "system", "question": "question"}

_NAMED_WITHIN = 12  # messages


class Sightings:
    """The messages that hold a text, from the position `since`. Each is read once, as the chat grows.

    Once it has been stated, a message that only asks about it, or only denies it, does not hold it.
    What a person wrote may hold it in other words.
    """

    def __init__(self, text: str, facts: str = "", since: int = 0) -> None:
        self.matcher = Matcher(text)
        self.in_facts = self.matcher.quoted_in(facts) or holds(facts, text) == "yes"
        self._facts = facts
        self._loose: dict[int, str] = {}  # instructions that have its words before anyone has stated it
        self.doubtful: list[int] = []  # the messages that may hold it
        self._said = self._name = ""  # the message that first states it, and the user's name
        self._named_at = sys.maxsize
        self.positions: list[int] = []
        self._read = since
        self._stated_at = self._denied_at = sys.maxsize  # the first message that does so
        self._held: tuple[object, int, list[int]] = (None, 0, [])
        self._notes: dict[Place, tuple[object, Holding]] = {}
        self._changes: list[Correction] = []
        self._corrections_read = 0

    def read(self, chat: Chat) -> None:
        unread = range(self._read, len(chat.messages))
        self.positions += (at for at in unread if self._holds(chat.messages[at], at))
        self._read = max(self._read, len(chat.messages))

    def _holds(self, message: Message, position: int) -> bool:
        text = _text(message)
        if not self._name and position < _NAMED_WITHIN and message.role == "user":
            self._name, self._named_at = dict(statements(text)).get("name", ""), position
        is_stated, is_quoted = self._stated_at < position, self.matcher.quoted_in(text)
        is_written = message.is_instruction or (message.role == "user" and len(text) <= LONGEST_TYPED)
        if is_written and (is_stated or not is_quoted):
            judged = self.judge(text, position)
            if judged == "unsure":  # The doubt may lie only in a question that follows.
                judged = self.judge(without_questions(text), position)
                self.doubtful += [position] * (judged == "unsure")
            if judged != "yes" or not is_quoted:
                return judged == "yes" and self.judge(without_questions(text), position) == "yes"
        if not is_quoted:
            return False
        if message.is_instruction and not is_stated and self.judge(text, position) != "yes":
            self._loose[position] = text
            return True
        told = text if message.role == "tool" or message.calls else without_questions(text)
        if self.matcher.quoted_in(told):
            self._said = self._said or text[:LONGEST_TYPED]
            self._stated_at = min(self._stated_at, position)
        elif is_stated:
            return False
        else:
            told = text
        if not self.matcher.affirmed_in(told):
            if is_stated and position < self._denied_at:
                return False
            self._denied_at = min(self._denied_at, position)
        return True

    def judge(self, text: str, end: int) -> Holding:
        """Whether a text holds the detail, going only by what was said before `end`."""
        said = self._said if self._stated_at < end else ""
        name = self._name if self._named_at < end else ""
        return holds(text, self.matcher.detail, said=said, name=name, may_deny=self._denied_at < end)

    def _still(self, place: Place, text: str, end: int) -> bool:
        """A prompt's or the facts' mere words count only until the chat says what is meant by them."""
        return self._stated_at >= end or self._judge_note(place, text, end) == "yes"

    def _counts(self, position: int, end: int) -> bool:
        return position not in self._loose or self._still("system", self._loose[position], end)

    def facts_hold(self, end: int) -> bool:
        return self.in_facts and self._still("facts", self._facts, end)

    def is_in_doubt(self, replay: Replay, request: Request) -> bool:
        """Whether something that the request sends may hold the detail."""
        notes: dict[Place, str] = {"record": request.record.text}
        notes["summary"] = request.summary.text if request.summary else ""
        notes["system"] = "\n".join(text for at, text in self._loose.items() if at < request.end)
        notes["facts"] = self._facts if self.in_facts and request.sections.facts else ""
        return any(
            self._judge_note(place, note, request.end) == "unsure" for place, note in notes.items()
        ) or any(
            at < request.end and replay.verdict(request, at) in ("pinned", "kept") for at in self.doubtful
        )

    def newest(self, end: int) -> int | None:
        count = bisect_left(self.positions, end)
        return self.positions[count - 1] if count else None

    def includes(self, position: int) -> bool:
        return self.newest(position + 1) == position

    def given(self, replay: Replay, request: Request) -> Place | None:
        """Where the request carries it with no help from memory."""
        if request.sections.facts and self.facts_hold(request.end):
            return "facts"
        if self.includes(request.question):
            return "question"
        held = (at for at in self._always_sent(replay) if at < request.end and self._counts(at, request.end))
        return "system" if any(replay.chat.messages[at].is_instruction for at in held) else None

    def place(self, replay: Replay, request: Request) -> Place | None:
        """Where the request carries it. Of several places, the one that needs no cure is named."""
        self.read(replay.chat)
        if request.sections.facts and self.facts_hold(request.end):
            return "facts"
        if replay.setup.as_recorded:
            return self._recorded_place(replay, request)
        start, stop = bisect_left(self.positions, request.cut), bisect_left(self.positions, request.end)
        for at in range(stop - 1, start - 1, -1):
            position, sent = self.positions[at], replay.as_sent(self.positions[at])
            is_cut_out = sent.text != replay.chat.messages[position].text and not self.matcher.quoted_in(
                sent.text
            )
            is_held = not is_cut_out and self._counts(position, request.end)
            if is_held and replay.verdict(request, position) != "cleared":
                return _section(replay, request, position)
        if self.includes(request.question):
            return "question"
        held = next((at for at in self._always_sent(replay) if self._counts(at, request.end)), request.cut)
        if held < request.cut:
            return _section(replay, request, held)
        if self._in_note("record", request.record.text, request.end):
            return "record"
        if request.summary and self._in_note("summary", request.summary.text, request.end):
            return "summary"
        for hit in request.retrieval.hits if request.retrieval else ():
            is_source = self.facts_hold(request.end) if hit.source < 0 else self.includes(hit.source)
            if is_source and (
                self.matcher.quoted_in(f"{hit.title * (hit.source < 0)}\n{hit.text}")
                or self.judge(hit.text, request.end) == "yes"
            ):
                return "retrieved"
        return None

    def _recorded_place(self, replay: Replay, request: Request) -> Place | None:
        """A log's app may leave gaps in its history, and add or reword what it sends."""
        messages, log = replay.chat.messages, replay.chat.log
        if log and log.requests:
            for message, _, section, at in reversed(replay.parts(request)):
                is_as_said = at is not None and message is messages[at]
                if section != "summary" and (
                    self.includes(at or 0) if is_as_said else self.matcher.quoted_in(_text(message))
                ):
                    return _RECORDED_PLACES.get(section, "history")
        else:
            for at in reversed(self.positions[: bisect_left(self.positions, request.end)]):
                if replay.verdict(request, at) == "kept" and messages[at].injected != "compaction":
                    place = _section(replay, request, at)
                    return "history" if place == "pinned" else place
        summary = request.summary
        return "summary" if summary and self._in_note("summary", summary.text, request.end) else None

    def said_at(self, replay: Replay, end: int) -> int | None:
        """The newest message before `end` that holds it. A log's summary only repeats what was said."""
        at = self.newest(end)
        while (
            replay.setup.as_recorded and at is not None and replay.chat.messages[at].injected == "compaction"
        ):
            if (earlier := self.newest(at)) is None:
                break
            at = earlier
        return at

    def correction(self, corrections: Sequence[Correction], end: int) -> Correction | None:
        """The last correction before `end` from or to this text. If A became B and then C, it is A to C."""
        for each in corrections[self._corrections_read :]:
            last = self._changes[-1] if self._changes else None
            if self._is_value(each.new, each.new_at):
                self._changes.append(each)
            elif last and (each.old_at, each.old) == (last.new_at, last.new):
                is_old = self._is_value(last.old, last.old_at)
                self._changes.append(last._replace(new=each.new, new_at=each.new_at) if is_old else each)
            elif self._is_value(each.old, each.old_at):
                self._changes.append(each)
        self._corrections_read = len(corrections)
        count = bisect_left(self._changes, end, key=lambda change: change.new_at)
        return self._changes[count - 1] if count else None

    def _is_value(self, value: str, position: int) -> bool:
        return self.includes(position) and (
            self.matcher.quoted_in(value) or Matcher(value).quoted_in(self.matcher.detail)
        )

    def _always_sent(self, replay: Replay) -> list[int]:
        """Those of the positions that would be sent even with no history at all."""
        if replay.setup.as_recorded:
            return [at for at in self.positions if replay.chat.messages[at].is_instruction]
        policy, checked, held = self._held
        if policy != replay.setup.policy:
            checked, held = 0, []
        end = len(replay.chat.messages)
        count = bisect_left(self.positions, end)
        if checked < count:
            some = replay.requests[-1] if replay.requests else replay.upcoming()
            bare = some._replace(end=end, cut=end, question=-1, retrieval=None)
            held += (
                at for at in self.positions[checked:count] if replay.verdict(bare, at) in ("pinned", "kept")
            )
        self._held = (replay.setup.policy, max(checked, count), held)
        return held

    def _in_note(self, place: Place, note: str, end: int) -> bool:
        return self._judge_note(place, note, end) == "yes"

    def _judge_note(self, place: Place, note: str, end: int) -> Holding:
        is_stated, is_unsaid = self._stated_at < end, self.newest(end) is None
        state = (note, is_stated, is_unsaid, self._denied_at < end, self._named_at < end)
        # A note seldom changes from one request to the next.
        if place not in self._notes or self._notes[place][0] != state:
            found = self.judge(note, end)
            if not is_stated and self.matcher.quoted_in(note):
                found = "yes"
            elif found != "no" and is_stated and place == "summary":
                found = self.judge(without_questions(note), end)
            self._notes[place] = (state, found)
        return self._notes[place][1]


def _text(message: Message) -> str:
    if not message.calls:
        return message.text
    return "\n".join([message.text, *(call.arguments.replace("\\n", "\n") for call in message.calls)])


def _section(replay: Replay, request: Request, position: int) -> Place:
    if replay.chat.messages[position].is_instruction:
        return "system"
    if position == request.question:
        return "question"
    return "pinned" if position < request.cut or replay.verdict(request, position) == "pinned" else "history"
