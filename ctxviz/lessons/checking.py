"""Whether a visitor's desk solves a task. The request is judged, never the way that they came to it."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxviz.chat import plural, prompt_end
from ctxviz.lessons.desks import build, first_messages
from ctxviz.lessons.lesson import Freedom, Lesson
from ctxviz.lessons.measures import Reading
from ctxviz.scenario import Scenario, edits


class Result(NamedTuple):
    solved: bool
    text: str  # the explanation, or else the first thing that is wrong
    unsure: bool = False  # it is not solved because some wording could be read either way
    request: int | None = None  # the number of the one that was judged


class _Fault(NamedTuple):
    text: str
    unsure: bool = False
    is_missing: bool = False  # a watched detail was not found


def check(lesson: Lesson, scenario: Scenario, *, reminded: bool = False) -> Result:
    task, desk = lesson.task, lesson.desk_of(lesson.task)
    start = build(desk)
    if broken := next(_broken_rules(start, scenario, task.may_change), ""):
        return Result(False, broken)
    judged = scenario
    if "turns" not in task.may_change:
        prompt = first_messages(scenario, prompt_end(scenario.chat.messages))
        judged = edits.append(prompt, *edits.after_prompt(start))
    reading = Reading.of(desk, judged, reminded=reminded)
    number = reading.request.number
    if fault := next(_faults(lesson, reading), None):
        typed = f" Turns that you add do not count: the check is on turn {reading.request.turn}."
        has_typed = len(scenario.chat.messages) > len(judged.chat.messages)
        # Other words may well say the same, and the check cannot know.
        has_written = _has_notes(start, scenario) or not _has_same_prompt(start, scenario)
        is_about_words = fault.is_missing and has_written
        advice = typed if has_typed else " The check goes by words, so try those in quotes." * is_about_words
        return Result(False, fault.text + advice, fault.unsure, number)
    return Result(True, lesson.fill(task.explanation, reading), request=number)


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
    if not _has_same_prompt(start, now) and "prompt" not in may_change:
        yield "The system prompt and the facts serve every user, so leave them as they were."
    if _has_notes(start, now) and "notes" not in may_change:
        yield "Typing it into the record or the summary does not count here. Make the app carry it."


def _has_same_prompt(start: Scenario, now: Scenario) -> bool:
    return (edits.system_prompt(now), now.chat.facts) == (edits.system_prompt(start), start.chat.facts)


def _has_notes(start: Scenario, now: Scenario) -> bool:
    """Whether the visitor has typed into the record or a summary."""
    written = [text for key, text in now.summaries.items() if text != start.summaries.get(key)]
    return now.record != start.record or any(text.author == "person" for text in written)


def _faults(lesson: Lesson, reading: Reading) -> Iterator[_Fault]:
    replay = reading.replay
    # Where typing is a way to solve it, earlier tries and their replies are not held against the visitor.
    may_type = "turns" in lesson.task.may_change
    for request in [reading.request] if may_type else replay.requests:
        room = replay.reply_room(request)
        if room < 0:
            yield _Fault(f"Turn {request.turn} is rejected: it sends {request.input_tokens:,} tokens.")
        elif (request.reply_tokens or 0) > room and not may_type:
            yield _Fault(
                f"Turn {request.turn}'s reply is cut short, with {plural(room, 'token')} left for it."
            )
        elif not request.fits:
            yield _Fault(f"Turn {request.turn} eats into the reply's reserve.")
    # The desk's own judgement, so the check and the red box cannot disagree. A plain miss is named first.
    for status in sorted(reading.statuses(), key=lambda status: status.unsure):
        if status.unsure:
            yield _Fault(
                f"“{status.detail}” may be in the request. {status.why}", unsure=True, is_missing=True
            )
        elif not status.kept:
            yield _Fault(f"“{status.detail}” is not in the request. {status.why}", is_missing=True)
    for need in lesson.task.needs:
        if (judgement := need.judge(lesson.value(need.figure, reading))) != "yes":
            yield _Fault(lesson.fill(need.otherwise, reading), judgement == "unsure")
