"""A real model's answers and summaries, stored in the scenario under the request that they are for."""

from collections.abc import Iterator
from dataclasses import replace

from ctxviz.chat import Message, StoredText, prompt_end
from ctxviz.engine import Replay, Request, digest
from ctxviz.engine.reasons import overflow_advice
from ctxviz.live import faults
from ctxviz.live.calls import Caller, Show, unseen
from ctxviz.scenario import Scenario, edits, written

MOST_REWRITES = 5  # calls for one press of a button


def stored(scenario: Scenario, replay: Replay, request: Request) -> StoredText | None:
    """What a real model answered to exactly this request, if it was ever asked."""
    return scenario.answers.get(digest(replay.sent(request))) if scenario.answers else None


def answer(
    caller: Caller, scenario: Scenario, replay: Replay, request: Request, show: Show = unseen
) -> Scenario:
    """Send one request. If the chat was waiting for it, the answer also becomes its next message."""
    room = replay.reply_room(request)
    if room < 0:
        raise faults.Fault(f"Nothing was sent. {overflow_advice(request.sections, replay.setup)}")
    if room == 0:
        raise faults.Fault(
            "Nothing was sent: the request fills the window and leaves no room for a reply. "
            "Set a reply reserve, or raise the window."
        )
    messages = replay.sent(request)
    reply = _with_text(caller.call(messages, room, tools=scenario.chat.tools, show=show))
    key = digest(messages)
    answered = replace(
        scenario, answers=scenario.answers | {key: reply}, places=scenario.places | {key: request.end}
    )
    if request.reply_tokens is None:
        return edits.append(answered, Message("assistant", reply.text))
    return answered


def up_to(scenario: Scenario, position: int) -> Scenario:
    """The desk as it was when this message was the last, so that a turn that waited can be answered."""
    later = range(position + 1, len(scenario.chat.messages))
    earlier = replace(scenario, record=tuple(each for each in scenario.record if each.source not in later))
    return edits.splice(earlier, later.start, later.stop, ()) if later else scenario


def carried_over(before: Scenario, after: Scenario, now: Scenario) -> Scenario:
    """What a call added to a scenario, put on the one that the visitor has made of it meanwhile."""
    asked, said = edits.after_prompt(before), edits.after_prompt(now)
    start = prompt_end(before.chat.messages)
    shift = prompt_end(now.chat.messages) - start

    def added(old: dict[str, StoredText], new: dict[str, StoredText]) -> dict[str, StoredText]:
        # A text may repeat any message before its place, so it is not brought to a chat that has lost one.
        read = {key: after.places.get(key, len(before.chat.messages)) - start for key in new}
        changed = {key: text for key, text in new.items() if old.get(key) != text}
        return {key: text for key, text in changed.items() if said[: read[key]] == asked[: read[key]]}

    now = replace(
        now,
        answers=now.answers | added(before.answers, after.answers),
        summaries=now.summaries | added(before.summaries, after.summaries),
        records=now.records | added(before.records, after.records),
    )
    places = {key: max(0, at + shift) for key, at in after.places.items() if key not in before.places}
    now = written.tidied(replace(now, places=now.places | places))
    if said[: len(asked)] != asked:
        return now
    reply, later = after.chat.messages[len(before.chat.messages) :], said[len(asked) :]
    entries = (replace(each, source=each.source + shift) for each in after.record[len(before.record) :])
    now = replace(now, record=(*now.record, *entries))
    if not reply or (later and later[0].role != "user"):
        return now
    at = len(now.chat.messages) - len(later)
    return edits.splice(now, at, at, reply)


def offline_rewrites(replay: Replay, request: Request) -> list[int]:
    """The numbers of the latest requests, up to this one, whose summaries nobody has written yet."""
    numbers: list[int] = []
    for earlier in reversed(replay.requests[: request.number + 1]):
        if call := earlier.summary_call:
            if call.author or len(numbers) == MOST_REWRITES:
                break
            numbers.insert(0, earlier.number)
    return numbers


def write_summaries(
    caller: Caller, scenario: Scenario, replay: Replay, request: Request, show: Show = unseen
) -> Iterator[Scenario]:
    """Write those summaries in order, as each builds on the one before. Yields the scenario after each."""
    for number in offline_rewrites(replay, request):
        replay = replay.updated(scenario.chat, scenario.setup)
        if call := replay.requests[number].summary_call:
            # Twice the budget lets it finish its sentence; the engine trims it to fit.
            limit = caller.host.output_tokens if caller.host.reasons else 2 * call.budget
            prompt = replay.summary_prompt(replay.requests[number])
            summary = _with_text(caller.call(prompt, limit, show=show))
            places = scenario.places | {call.key: replay.requests[number].end}
            scenario = replace(scenario, summaries=scenario.summaries | {call.key: summary}, places=places)
            yield scenario


def _with_text(reply: StoredText) -> StoredText:
    if not reply.text.strip():
        raise faults.Fault("The model's reply was empty. Try again.")
    return reply
