"""Changes to a scenario. Each returns a new one, or raises and leaves the old one as it was."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ctxviz.chat import Message, RecordEntry, StoredText, clean, excerpt, prompt_end
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.memory.record import MAX_ENTRIES
from ctxviz.policy import PRESETS, SETTINGS, Policy
from ctxviz.scenario import traces, what_if, written
from ctxviz.scenario.examples import small_talk
from ctxviz.scenario.value import Scenario
from ctxviz.text.matching import Matcher
from ctxviz.text.statements import identity

MAX_TEXT_CHARACTERS = 200_000
SMALL_TALK_TURNS = 5


def checked_text(text: str, what: str = "message", *, may_be_empty: bool = False) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"That {what} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. "
            "Use a chapter of it, not the whole."
        )
    if not may_be_empty and not text.strip():
        raise InputError(f"The {what} is empty. Type or paste some text first.")
    return clean(text)


def append(scenario: Scenario, *messages: Message) -> Scenario:
    scenario = what_if.begin(scenario)
    return replace(scenario, chat=replace(scenario.chat, messages=scenario.chat.messages + messages))


def add_small_talk(scenario: Scenario) -> Scenario:
    turns = small_talk()
    first = sum(message.role == "user" for message in scenario.chat.messages)
    chosen = (turns[number % len(turns)] for number in range(first, first + SMALL_TALK_TURNS))
    return append(scenario, *(message for turn in chosen for message in turn))


def with_policy(scenario: Scenario, policy: Policy) -> Scenario:
    """Another policy on the same chat, so the pins stay."""
    return replace(what_if.begin(scenario), policy=replace(policy, pins=scenario.policy.pins | policy.pins))


def tuning_lost(old: Policy, new: Policy) -> list[str]:
    """The labels of the settings that were made by hand, and that the new policy replaces."""

    def differing(other: Policy) -> list[str]:
        return [name for name in SETTINGS if getattr(old, name) != getattr(other, name)]

    # Of two presets that are as near, the plain one is the likelier start.
    starts = (Policy(), *(preset.policy for preset in PRESETS.values()))
    by_hand = min(map(differing, starts), key=len)
    return [SETTINGS[name].label for name in differing(new) if name in by_hand]


def toggle_pin(scenario: Scenario, position: int) -> Scenario:
    together = set(_with_its_results(scenario.chat.messages, position))
    pins = scenario.policy.pins
    pins = pins - together if pins & together else pins | {position}
    return replace(what_if.begin(scenario), policy=replace(scenario.policy, pins=pins))


def edit(scenario: Scenario, position: int, text: str) -> Scenario:
    """Whatever repeats the words that are taken out goes too."""
    old, edited = scenario.chat.messages[position].text, set_text(scenario, position, text)

    def is_outdated(entry: RecordEntry) -> bool:
        value = Matcher(entry.value)
        return entry.source == position and value.quoted_in(old) and not value.quoted_in(text)

    record = tuple(entry for entry in edited.record if not is_outdated(entry))
    return traces.removed(replace(edited, record=record), [old])


def set_text(scenario: Scenario, position: int, text: str) -> Scenario:
    messages = list(scenario.chat.messages)
    old = messages[position]
    if text == old.text:
        return scenario
    scenario = what_if.before_change_at(scenario, position)
    messages[position] = replace(old, text=checked_text(text, may_be_empty=bool(old.calls)), parts=())
    return replace(scenario, chat=replace(scenario.chat, messages=tuple(messages)))


def delete(scenario: Scenario, position: int) -> Scenario:
    """A call and its results go together, with their entries in the record and whatever repeats them."""
    gone = _with_its_results(scenario.chat.messages, position)
    deleted = [scenario.chat.messages[at].text for at in gone]
    record = tuple(entry for entry in scenario.record if entry.source not in gone)
    return traces.removed(splice(replace(scenario, record=record), gone.start, gone.stop, ()), deleted)


def after_prompt(scenario: Scenario) -> tuple[Message, ...]:
    messages = scenario.chat.messages
    return messages[prompt_end(messages) :]


def system_prompt(scenario: Scenario) -> str:
    messages = scenario.chat.messages
    return "\n\n".join(message.text for message in messages[: prompt_end(messages)])


def set_system_prompt(scenario: Scenario, text: str) -> Scenario:
    if text == system_prompt(scenario):
        return scenario
    text = checked_text(text, "system prompt", may_be_empty=True)
    prompt = [Message("system", text)] if text.strip() else []
    return splice(scenario, 0, prompt_end(scenario.chat.messages), prompt)


def set_facts(scenario: Scenario, text: str) -> Scenario:
    facts = checked_text(text, "text for the facts", may_be_empty=True)
    return replace(scenario, chat=replace(scenario.chat, facts=facts))


def checked_rows(rows: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The rows of a table as a record, unless one of them would be lost."""
    found: dict[str, tuple[str, str]] = {}
    for key, value in rows:
        if bool(key) != bool(value):
            raise InputError("Each entry needs both a name and a value. To erase one, delete its row.")
        if identity(key) in found:
            raise InputError(
                f"“{excerpt(found[identity(key)][0])}” and “{excerpt(key)}” name the same entry, "
                "which holds one value. Rename one, or put both values in one row."
            )
        if key:
            found[identity(key)] = (key, value)
    if len(found) > MAX_ENTRIES:
        raise InputError(f"The record has {len(found):,} entries, and the limit is {MAX_ENTRIES}.")
    return dict(found.values())


def set_record(scenario: Scenario, replay: Replay, end: int, wanted: Mapping[str, str]) -> Scenario:
    """Make the record read `wanted` after the messages before `end`."""
    known = {identity(entry.key): (entry.key, entry.value) for entry in replay.known(end)}
    rows = {same: (key, "") for same, (key, _) in known.items()}
    rows |= {identity(clean(key)): (clean(key), clean(value)) for key, value in wanted.items()}
    # A row takes the place of whatever last set or erased its key. A new one holds from the start.
    sources = {identity(change.key): change.source for change in replay.record_changes(end)}
    entries = list(scenario.record)
    for same, (key, value) in rows.items():
        if (key, value) != known.get(same, (key, "")):
            source = sources.get(same, -1)
            entries = [e for e in entries if (identity(e.key), e.source) != (same, source)]
            entries.append(RecordEntry(key, checked_text(value, "entry", may_be_empty=True), source))
    return replace(scenario, record=tuple(entries))


def rewrite_summary(scenario: Scenario, request: Request, text: str | None) -> Scenario:
    """Put a person's words in place of the summary written for a request. None takes them out again."""
    if request.summary_call is None:
        raise InputError("No summary was written for this request, so there is none to rewrite.")
    summaries = {key: kept for key, kept in scenario.summaries.items() if key != request.summary_call.key}
    if text is not None:
        summaries[request.summary_call.key] = StoredText(checked_text(text, "summary"), "person")
    places = scenario.places | {request.summary_call.key: request.end}
    return written.tidied(replace(scenario, summaries=summaries, places=places))


def new_chat(scenario: Scenario, replay: Replay) -> Scenario:
    """An empty chat with the same app behind it and the same record: long-term memory."""
    messages = scenario.chat.messages
    record = tuple(RecordEntry(entry.key, entry.value) for entry in replay.known(len(messages)))
    emptied = splice(scenario, prompt_end(messages), len(messages), ())
    emptied = replace(emptied, chat=replace(emptied.chat, log=None), way_back=None)
    return replace(emptied, record=record, watched=(), summaries={}, answers={}, records={}, places={})


def _with_its_results(messages: Sequence[Message], position: int) -> range:
    start = position
    while start > 0 and messages[start].role == "tool":
        start -= 1
    if not messages[start].calls:
        return range(position, position + 1)
    stop = start + 1
    while stop < len(messages) and messages[stop].role == "tool":
        stop += 1
    return range(start, stop)


def splice(scenario: Scenario, start: int, stop: int, new: Sequence[Message]) -> Scenario:
    """Replace some messages, and move everything that points past them."""
    scenario = what_if.before_change_at(scenario, start)
    shift = len(new) - (stop - start)

    def moved(positions: frozenset[int]) -> frozenset[int]:
        return frozenset(at if at < start else at + shift for at in positions if not start <= at < stop)

    messages = scenario.chat.messages
    return replace(
        scenario,
        chat=replace(scenario.chat, messages=(*messages[:start], *new, *messages[stop:])),
        policy=replace(scenario.policy, pins=moved(scenario.policy.pins)),
        typed=moved(scenario.typed),
        places={key: at if at <= start else max(start, at + shift) for key, at in scenario.places.items()},
        record=tuple(
            entry if entry.source < start else replace(entry, source=max(start - 1, entry.source + shift))
            for entry in scenario.record
        ),
    )
