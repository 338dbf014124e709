"""Why the stand-in could not answer, and the one click that would let it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ctxviz import standin
from ctxviz.chat import Message, RecordEntry, excerpt
from ctxviz.engine import Replay, Request, Setup
from ctxviz.engine.layout import note
from ctxviz.memory import record as records
from ctxviz.text.corrections import belongs_with
from ctxviz.text.matching import MAX_DETAIL_CHARACTERS
from ctxviz.text.words import sentences, terms

_SEARCHED_MESSAGES = 400
_FATES = {
    "dropped": "was dropped",
    "cleared": "was cleared",
    "summarized": "was summarized without it",
    "retrieved": "was fetched only in part",
}


class Hint(NamedTuple):
    why: str
    is_loss: bool = False  # the answer is known to exist, and the policy left it out
    pins: tuple[int, ...] = ()  # the messages that answer the question, where they would fit if pinned
    recording: Setup | None = None  # the settings under which the record would carry the answer


def why_unknown(replay: Replay, request: Request) -> Hint:
    """Tell a detail that the policy left out from one that the stand-in could not match."""
    setup, start = replay.setup, max(0, request.end - _SEARCHED_MESSAGES)
    facts = [Message("system", replay.chat.facts)]
    known = standin.answer([*facts, *replay.chat.messages[start : request.end]])
    if known.kind == "answered" and known.source is not None:
        if known.source == 0 and not request.sections.facts:
            return Hint("The answer is in the facts, but the search left that section on the shelf.", True)
        position = start + known.source - 1
        if known.source and (fate := _FATES.get(replay.verdict(request, position) or "")):
            return _left_out(replay, request, position, fate)
    if setup.record and not setup.policy.record and _record_answers(replay, request):
        why = "The answer is kept in the record, but this policy does not send it."
        return Hint(why, True, recording=replace(setup, policy=replace(setup.policy, record=True)))
    missed = "the stand-in's word matching missed it"
    lacks_facts = replay.chat.facts.strip() and not request.sections.facts
    is_unsent = request.record.left_out or (setup.record and not setup.policy.record)
    if request.left_out_tokens or request.cleared or lacks_facts or is_unsent:
        return Hint(f"If it was said, either the policy left it out, or {missed}.")
    return Hint(f"The policy is not to blame: either it was never said, or {missed}.")


def _left_out(replay: Replay, request: Request, position: int, fate: str) -> Hint:
    why = f"The answer was given at turn {replay.turn_of(position)}, but that message {fate}"
    needed = _needed(replay, request, position)
    pins = needed if _fit_if_pinned(replay, request, needed) else ()
    if not replay.setup.policy.record:
        return Hint(f"{why}.", True, pins)
    if request.record.left_out:
        return Hint(f"{why}, and the record is too full to be sent whole.", True, pins)
    if any(entry.source == position for entry in request.record.entries):
        why += ", and the stand-in did not find it in the record"
    else:
        why += ", and the record missed it"
    entry = _entry(replay, request, needed or (position,))
    recording = replace(replay.setup, record=(*replay.setup.record, entry))
    return Hint(f"{why}.", True, pins, recording if _record_answers(replay, request, entry) else None)


def _needed(replay: Replay, request: Request, position: int) -> tuple[int, ...]:
    """A message with its corrections, or with the statement that it corrects, if they answer the question."""
    messages, start = replay.chat.messages, max(0, request.end - _SEARCHED_MESSAGES)
    group = [start + at for at in belongs_with(messages[start : request.end], position - start)]
    sent = sorted(at for at in {*group, *replay.setup.policy.pins} if at < request.question)
    answer = standin.answer([messages[at] for at in (*sent, request.question)])
    return tuple(group) if answer.kind == "answered" else ()


def _fit_if_pinned(replay: Replay, request: Request, positions: Sequence[int]) -> bool:
    sizes = request.sections
    yielding = sizes.history + sizes.results + sizes.summary + sizes.retrieved
    return sum(map(replay.tokens, positions)) <= replay.reply_room(request) - replay.setup.reserve + yielding


def _entry(replay: Replay, request: Request, positions: Sequence[int]) -> RecordEntry:
    """A note that quotes, from each message, the sentence closest to the question."""
    messages = replay.chat.messages
    asked = set(terms(messages[request.question].text))
    quoted = (
        max(sentences(messages[at].text), key=lambda each: len(asked.intersection(terms(each))), default="")
        for at in positions
    )
    keys = {entry.key for entry in replay.setup.record}
    key = next(key for number in range(1, len(keys) + 2) if (key := f"note {number}") not in keys)
    return RecordEntry(key, excerpt(" ".join(quoted), MAX_DETAIL_CHARACTERS), positions[-1])


def _record_answers(replay: Replay, request: Request, *added: RecordEntry) -> bool:
    def tokens(text: str) -> int:
        return replay.counter.message(note(text))

    room = request.record.budget if replay.setup.policy.record else None
    entries = (*replay.known(request.end), *added)
    record = records.update(records.EMPTY, entries, room or replay.setup.window, tokens)
    return standin.answer([note(record.text), replay.chat.messages[request.question]]).kind == "answered"
