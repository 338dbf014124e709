from dataclasses import replace

import pytest

from ctxviz.chat import Message, RecordEntry, Usage
from ctxviz.live import answers, records
from ctxviz.policy import Policy
from ctxviz.providers.models import Prices
from ctxviz.scenario import codec, edits, examples
from tests.live.mock import says

SAID = ("My name is Ana.", "Shellfish and me? Never again.", "Zorblat, that is the word at the gate.")
DESK = replace(
    edits.append(examples.example("empty"), *(Message("user", text) for text in SAID)),
    policy=Policy.preset("record"),
    window=900,
)


def keep(caller, scenario=DESK):
    return records.keep(caller, scenario, scenario.replay())


def known(scenario):
    return {entry.key: entry.value for entry in scenario.replay().known(len(scenario.chat.messages))}


@pytest.mark.parametrize(
    "line", ["gate word: Zorblat", "- **gate word**: Zorblat.", '1. "gate word": "Zorblat",']
)
def test_its_entries_are_sent_and_its_call_is_stored_with_its_bill(server, caller, line):
    server.respond = says(f"Here you are:\nname: Ana\n{line}\nlives in: Paris", prompt=90)
    kept, notice = keep(caller)
    assert kept.record == (RecordEntry("gate word", "Zorblat", 3),)
    assert "gate word" in notice
    assert "Zorblat" in kept.replay().requests[-1].record.text
    assert [each.usage for each in kept.records.values()] == [Usage(90, 3)]
    priced = replace(kept, model="gpt-4o", prices=Prices(10_000, 100_000))
    assert "1 more call, of about 90 tokens in and 3 out, or $1.20 " in records.bill_sentence(priced)
    assert codec.decode(codec.encode(kept)) == kept
    assert records.unread(kept) == []
    assert records.unread(edits.append(kept, Message("user", "More."))) == [4]


@pytest.mark.parametrize(
    "reply",
    [says("As a model, I cannot."), says(""), says("name: Bob"), says("gate word: Zorblat", finish="length")],
)
def test_a_bad_reply_loses_nothing_and_each_try_is_billed(server, caller, reply):
    server.respond = reply
    kept, notice = keep(caller, keep(caller).scenario)
    assert (kept.chat, known(kept), records.unread(kept)) == (DESK.chat, known(DESK), [1, 2, 3])
    assert "as it was" in notice
    assert [each.usage.input_tokens > 50 for each in kept.records.values()] == [True, True]


def test_it_replaces_no_entry(server, caller):
    server.respond = says("name: Zorblat")
    assert known(keep(caller).scenario) == known(DESK)


def test_its_entries_follow_their_messages_if_the_desk_changes_meanwhile(server, caller):
    server.respond = says("gate word: Zorblat")
    kept = keep(caller).scenario
    assert answers.carried_over(DESK, kept, edits.set_system_prompt(DESK, "")) == edits.set_system_prompt(
        kept, ""
    )
    assert answers.carried_over(DESK, kept, edits.delete(DESK, 3)).record == ()
