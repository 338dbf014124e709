"""Stored summaries and answers whose request is no longer built. A summary can be used again."""

from dataclasses import replace
from typing import Literal, NamedTuple

from ctxviz.chat import StoredText
from ctxviz.engine import Replay, Request, digest
from ctxviz.errors import InputError
from ctxviz.scenario.value import Scenario


class Unused(NamedTuple):
    kind: Literal["summary", "answer"]
    key: str
    stored: StoredText
    place: int | None  # None where it was saved before places were


def unused(scenario: Scenario, replay: Replay) -> list[Unused]:
    """Those that no request of this replay finds. An answer that is a message of the chat is in use."""
    found: list[Unused] = []
    if scenario.summaries:
        calls = {request.summary_call.key for request in replay.requests if request.summary_call}
        held = scenario.summaries.items()
        found += (
            Unused("summary", key, each, scenario.places.get(key)) for key, each in held if key not in calls
        )
    if scenario.answers:
        replies = {message.text for message in scenario.chat.messages if message.role == "assistant"}
        aside = {key: each for key, each in scenario.answers.items() if each.text not in replies}
        places = {scenario.places.get(key) for key in aside}
        asked = {
            digest(replay.sent(each)) for each in replay.requests if None in places or each.end in places
        }
        found += (
            Unused("answer", key, aside[key], scenario.places.get(key)) for key in aside if key not in asked
        )
    return found


def target(replay: Replay, summary: Unused, selected: Request) -> Request | None:
    """The request whose summary this one would become: the last rewritten by its place, or else the first."""
    place = selected.end if summary.place is None else summary.place
    rewritten = [request for request in replay.requests if request.summary_call]
    return next((each for each in reversed(rewritten) if each.end <= place), next(iter(rewritten), None))


def apply_again(scenario: Scenario, key: str, request: Request) -> Scenario:
    """Make a stored summary that of this request. One that it displaces is kept, under the old key."""
    if request.summary_call is None or key not in scenario.summaries:
        raise InputError("That summary cannot be used here, since the desk has changed.")
    new, summaries = request.summary_call.key, dict(scenario.summaries)
    moved, displaced = summaries.pop(key), summaries.get(new)
    summaries |= {key: displaced} if displaced else {}
    places = scenario.places | {key: request.end, new: request.end}
    return tidied(replace(scenario, summaries=summaries | {new: moved}, places=places))


def without(scenario: Scenario, keys: set[str]) -> Scenario:
    def rest(stored: dict[str, StoredText]) -> dict[str, StoredText]:
        return {key: each for key, each in stored.items() if key not in keys}

    summaries, answers, records = map(rest, (scenario.summaries, scenario.answers, scenario.records))
    return tidied(replace(scenario, summaries=summaries, answers=answers, records=records))


def texts(scenario: Scenario) -> dict[str, StoredText]:
    return scenario.summaries | scenario.answers | scenario.records


def tidied(scenario: Scenario) -> Scenario:
    """Without the places of texts that are gone."""
    held = texts(scenario)
    return replace(scenario, places={key: at for key, at in scenario.places.items() if key in held})
