"""Whether a visitor's desk solves a task. The request is judged, never the way that they came to it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import plural, prompt_end
from ctxviz.lessons import wordings
from ctxviz.lessons.desks import build, first_messages
from ctxviz.lessons.lesson import Freedom, Lesson
from ctxviz.lessons.measures import Reading
from ctxviz.scenario import Scenario, edits

_OWN_WORDS = " The desk follows only the chat's wording, but yours counts too."


class Result(NamedTuple):
    solved: bool
    text: str  # the explanation, or else the first thing that is wrong


def check(lesson: Lesson, scenario: Scenario, *, reminded: bool = False) -> Result:
    task, desk = lesson.task, lesson.desk_of(lesson.task)
    start = build(desk)
    if broken := next(_broken_rules(start, scenario, task.may_change), ""):
        return Result(False, broken)
    judged = scenario
    if "turns" not in task.may_change:
        prompt = first_messages(scenario, prompt_end(scenario.chat.messages))
        judged = edits.append(prompt, *edits.after_prompt(start))
    reworded = {detail: wordings.wordings(start, judged, stems) for detail, stems in task.stems.items()}
    reading = replace(Reading.of(desk, judged, reminded=reminded), reworded=reworded)
    if fault := next(_faults(lesson, reading), ""):
        typed = f" Turns that you add do not count: the check is on turn {reading.request.turn}."
        return Result(False, fault + typed * (len(scenario.chat.messages) > len(judged.chat.messages)))
    counted = {each.detail for each in reading.statuses()} | {each.detail for each in reading.places()}
    is_reworded = not counted.issubset(start.watched)
    return Result(True, lesson.fill(task.explanation, reading) + _OWN_WORDS * is_reworded)


def _broken_rules(start: Scenario, now: Scenario, may_change: frozenset[Freedom]) -> Iterator[str]:
    # The last reply is in no request that is judged, so keeping a better answer is allowed.
    asked = edits.after_prompt(start)[: -1 if start.chat.messages[-1].role == "assistant" else None]
    if edits.after_prompt(now)[: len(asked)] != asked:
        yield "The chat itself was changed. An app cannot choose what was said: press Start again."
    if now.window > start.window:
        yield f"The window may be at most {start.window:,} tokens, and yours is {now.window:,}."
    if now.reserve < start.reserve and "reserve" not in may_change:
        yield f"The reply needs its reserve of {start.reserve:,} tokens, and yours is {now.reserve:,}."
    if (now.model, now.prices, now.pause_seconds) != (start.model, start.prices, start.pause_seconds):
        yield "The model, its prices and the pauses belong to the task. Undo that, or press Start again."
    same_prompt = (edits.system_prompt(now), now.chat.facts) == (edits.system_prompt(start), start.chat.facts)
    if not same_prompt and "prompt" not in may_change:
        yield "The system prompt and the facts serve every user, so leave them as they were."
    written = [text for key, text in now.summaries.items() if text != start.summaries.get(key)]
    is_retyped = now.record != start.record or any(text.author == "person" for text in written)
    if is_retyped and "notes" not in may_change:
        yield "Typing it into the record or the summary does not count here. Make the app carry it."


def _faults(lesson: Lesson, reading: Reading) -> Iterator[str]:
    replay = reading.replay
    # Where typing is a way to solve it, earlier tries and their replies are not held against the visitor.
    may_type = "turns" in lesson.task.may_change
    for request in [reading.request] if may_type else replay.requests:
        room = replay.reply_room(request)
        if room < 0:
            yield f"Turn {request.turn} is rejected: it sends {request.input_tokens:,} tokens."
        elif (request.reply_tokens or 0) > room and not may_type:
            yield f"Turn {request.turn}'s reply is cut short, with {plural(room, 'token')} left for it."
        elif not request.fits:
            yield f"Turn {request.turn} eats into the reply's reserve."
    for status in reading.statuses():
        if not status.kept:
            yield f"“{status.detail}” is not in the request. {status.why}"
    for need in lesson.task.needs:
        if not need.holds(lesson.value(need.figure, reading)):
            yield lesson.fill(need.otherwise, reading)
