"""A real model keeps the record: it reads the user's messages, and its entries join those that were typed."""

import re
from dataclasses import replace
from typing import NamedTuple

from ctxviz.chat import Message, RecordEntry, StoredText, Usage, excerpt, plural
from ctxviz.cost.bills import money, rates
from ctxviz.engine import Replay, digest
from ctxviz.errors import InputError
from ctxviz.live.calls import Caller, Show, unseen
from ctxviz.memory.record import MAX_ENTRIES
from ctxviz.providers import catalog
from ctxviz.providers.table import rules_of
from ctxviz.scenario import Scenario
from ctxviz.text.matching import Matcher
from ctxviz.text.statements import identity

READ_CHARACTERS = 4000  # of messages in one call, so that a small local model has room
_REPLY_TOKENS = 300
_NOTHING = "none"
_INSTRUCTION = (
    "You keep a record of lasting facts about a user. From their messages, write one fact a line, as "
    f"`what: value`. Copy each value in the user's own words. If there is no such fact, write {_NOTHING}."
)
_EXAMPLE = (
    Message("user", "Hello, I'm Odile.\nIs it raining?\nI grow orchids, and my badge is 7Q2."),
    Message("assistant", "name: Odile\ngrows: orchids\nbadge: 7Q2"),
)
_ENTRY = re.compile(
    r"^[\W\d_]*(\w[^:：\n]{0,39}?)[*\"` ]*[:：][*\"` ]*(\S[^\n]{0,199}?)[*\"`,. ]*$", re.MULTILINE
)


class Kept(NamedTuple):
    scenario: Scenario
    notice: str


def unread(scenario: Scenario) -> list[int]:
    """The positions of the user's messages that the next call would read."""
    start = max((scenario.places.get(key, 0) for key in scenario.records), default=0)
    positions: list[int] = []
    room = READ_CHARACTERS
    for at, message in enumerate(scenario.chat.messages[start:], start):
        if message.role == "user" and message.text.strip():
            room -= len(message.text) + 1
            if positions and room < 0:
                break
            positions.append(at)
    return positions


def keep(caller: Caller, scenario: Scenario, replay: Replay, show: Show = unseen) -> Kept:
    """One call. Its reply is stored whatever it says, as it was billed, and can only add to the record."""
    messages, positions = scenario.chat.messages, unread(scenario)
    said = "\n".join(messages[at].text for at in positions)[:READ_CHARACTERS]
    prompt = [Message("system", _INSTRUCTION), *_EXAMPLE, Message("user", said)]
    reply = caller.call(
        prompt, caller.host.output_tokens if caller.host.reasons else _REPLY_TOKENS, show=show
    )
    if reply.usage is None:
        sent = sum(map(replay.counter.message, prompt)) + replay.counter.request_tokens
        output = replay.counter.message(Message("assistant", reply.text))
        reply = replace(reply, usage=Usage(sent, output, cache_reported=False))
    key = f"{digest(prompt)}-{len(scenario.records)}"  # a second try is a second bill
    scenario = replace(scenario, records=scenario.records | {key: reply})
    found = _entries(reply, {at: messages[at].text for at in positions})
    if not found and reply.text.strip(" .\n").casefold() != _NOTHING:
        return Kept(
            scenario, "The model's reply held no entry in the user's words, so the record is as it was."
        )
    added = _new(found, scenario, replay)
    read = replace(
        scenario, record=(*scenario.record, *added), places=scenario.places | {key: positions[-1] + 1}
    )
    names = ", ".join(entry.key for entry in added)
    return Kept(read, f"The model added to the record: {names}." if added else "The model found nothing new.")


def bill_sentence(scenario: Scenario) -> str:
    """What those calls used, priced as the summary's are: at the desk's model. Empty if there were none."""
    if not (usages := [each.usage for each in scenario.records.values() if each.usage]):
        return ""
    authors = " and ".join(dict.fromkeys(excerpt(each.author, 40) for each in scenario.records.values()))
    used = (
        f"The record was kept by {authors}: {plural(len(usages), 'more call')}, of about "
        f"{sum(each.input_tokens for each in usages):,} tokens in and "
        f"{sum(each.output_tokens for each in usages):,} out"
    )
    try:
        model = catalog.lookup(scenario.model, scenario.prices)
    except InputError:
        return f"{used}."
    priced = ((each, rates(model, rules_of(model), each.input_tokens)) for each in usages)
    dollars = sum(each.input_tokens * rate.input + each.output_tokens * rate.output for each, rate in priced)
    return f"{used}, or {money(dollars)} at the desk's prices."


def _entries(reply: StoredText, said: dict[int, str]) -> list[RecordEntry]:
    """Each line whose value the user really wrote, from the first message that has it."""
    whole_lines = reply.text.rpartition("\n")[0] if reply.cut_short else reply.text
    entries = []
    for key, value in _ENTRY.findall(whole_lines):
        matcher = Matcher(value)
        source = next((at for at, text in said.items() if matcher.affirmed_in(text)), None)
        if source is not None:
            entries.append(RecordEntry(key, value, source))
    return entries


def _new(found: list[RecordEntry], scenario: Scenario, replay: Replay) -> list[RecordEntry]:
    """Only new keys with new values: one that the record once held may since have been corrected."""
    end = len(scenario.chat.messages)
    changes, known = replay.record_changes(end), replay.known(end)
    keys = {identity(entry.key) for entry in changes}
    values = "\n".join(entry.value for entry in changes)
    fresh = [
        each for each in found if identity(each.key) not in keys and not Matcher(each.value).quoted_in(values)
    ]
    distinct = {(identity(entry.key), entry.source): entry for entry in fresh}
    return list(distinct.values())[: MAX_ENTRIES - len(known)]
