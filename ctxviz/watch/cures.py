"""Changes that bring a lost detail back. None is offered until a replay has shown that it does."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import RecordEntry
from ctxviz.engine import Replay, Request, Setup
from ctxviz.policy import PRESETS
from ctxviz.text.holding import holds
from ctxviz.text.matching import MAX_DETAIL_CHARACTERS, Matcher
from ctxviz.text.statements import entry_line
from ctxviz.text.words import sentences
from ctxviz.watch.status import Status, watch_of

PIN, SUMMARIZE, RECORD, RETRIEVE = "Pin it", "Summarize", "Record it", "Retrieve"


class Cure(NamedTuple):
    label: str
    setup: Setup


def cures(
    replay: Replay, request: Request, status: Status, trials: dict[str, Replay] | None = None
) -> list[Cure]:
    """`trials` keeps each cure's replay from one call to the next, so a new turn is all that is planned."""
    trials = {} if trials is None else trials
    watch, found = watch_of(replay), []
    for name, setup in _candidates(replay, request, status):
        earlier = trials.get(name)
        trial = trials[name] = (
            earlier.updated(replay.chat, setup) if earlier else Replay.of(replay.chat, setup)
        )
        again = trial.requests[request.number] if request.number < len(trial.requests) else trial.upcoming()
        after = watch.check(trial, again, status.detail)
        if again.fits and (not after.stale if status.stale else after.kept):
            found.append(Cure(name, setup))
    return found


def _candidates(replay: Replay, request: Request, status: Status) -> Iterator[tuple[str, Setup]]:
    """Each adds one thing to the policy on the desk, and leaves the rest of it alone."""
    setup, policy = replay.setup, replay.setup.policy
    wanted = status.stale.new if status.stale else status.detail
    source = status.stale.new_at if status.stale else _best_source(replay, request, status)
    if source is not None:
        group = watch_of(replay).belongs_with(replay.chat, source, request.end)
        needed = {at for at in group if at <= source}  # "It's Max" means nothing without its statement
        yield PIN, replace(setup, policy=replace(policy, pins=policy.pins | needed))

    # Two allowances share the room as they do in the hybrid.
    hybrid = PRESETS["hybrid"].policy
    both = replace(policy, summary_share=hybrid.summary_share, retrieve_share=hybrid.retrieve_share)
    if source is not None and not policy.summary_share:
        alone = PRESETS["summary"].policy
        added = both if policy.retrieve_share else replace(policy, summary_share=alone.summary_share)
        yield SUMMARIZE, replace(setup, policy=replace(added, whole_turns=True, low_mark=alone.low_mark))
    entries = () if source is None else _entries(replay, source, wanted)
    if entries or not policy.record:
        yield RECORD, replace(setup, policy=replace(policy, record=True), record=(*setup.record, *entries))
    if source is not None and not policy.retrieve_share:
        share = PRESETS["retrieve"].policy.retrieve_share
        yield (
            RETRIEVE,
            replace(setup, policy=both if policy.summary_share else replace(policy, retrieve_share=share)),
        )


def _best_source(replay: Replay, request: Request, status: Status) -> int | None:
    """The user's own words if there are any, since a reply that repeats them is longer and less sure."""
    positions = watch_of(replay).sightings(replay.chat, status.detail).positions
    own = (at for at in reversed(positions) if at < request.end and replay.chat.messages[at].role == "user")
    return next(own, status.said_at)


def _entries(replay: Replay, source: int, wanted: str) -> tuple[RecordEntry, ...]:
    """An entry to type in, unless the record finds the detail by itself. It quotes the whole sentence."""
    message, matcher = replay.chat.messages[source], Matcher(wanted)
    found = (entry for entry in replay.record_changes(source + 1) if entry.source == source)
    lines = [entry_line(entry.key, entry.value) for entry in (*found, *replay.setup.record)]
    if (
        not replay.setup.policy.record
        and holds("\n".join(lines), wanted, said=message.text, may_deny=True) == "yes"
    ):
        return ()
    short = (each for each in sentences(message.text) if len(each) <= MAX_DETAIL_CHARACTERS)
    keys = {entry.key for entry in replay.setup.record}
    key = next(key for number in range(1, len(keys) + 2) if (key := f"note {number}") not in keys)
    return (RecordEntry(key, next(filter(matcher.quoted_in, short), wanted), source),)
