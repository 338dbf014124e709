from dataclasses import replace

import pytest

from ctxviz import InputError, Policy
from ctxviz.chat import Message, RecordEntry, StoredText
from ctxviz.desk import turns
from ctxviz.scenario import Scenario, codec, edits, traces, written
from ctxviz.scenario.examples import example
from ctxviz.scenario.saved import scenario_for
from tests.engine.chats import call, chat_of, even_chat, result, say


def after(scenario, *typed):
    for text in typed:
        scenario, _ = turns.take_turn(scenario, scenario.replay(), text)
    return scenario


def record(scenario):
    return {entry.key: entry.value for entry in scenario.replay().known(len(scenario.chat.messages))}


def set_record(scenario, wanted):
    return edits.set_record(scenario, scenario.replay(), len(scenario.chat.messages), wanted)


def test_pins_follow_their_messages():
    scenario = edits.toggle_pin(after(example("empty"), "One.", "Two."), 3)
    for change in (lambda s: edits.delete(s, 1), lambda s: edits.set_system_prompt(s, "")):
        scenario = change(scenario)
        assert [scenario.chat.messages[pin].text for pin in scenario.policy.pins] == ["Two."]
    assert edits.delete(scenario, *scenario.policy.pins).policy.pins == frozenset()


def test_a_call_and_its_results_are_deleted_and_unpinned_together():
    scenario = Scenario(
        chat=chat_of([say("user", "Go."), call("a", "b"), result("a", "1"), result("b", "2")])
    )
    assert len(edits.delete(scenario, 2).chat.messages) == 1
    assert edits.toggle_pin(edits.toggle_pin(scenario, 1), 3) == scenario


def test_a_person_corrects_and_erases_entries_and_a_later_statement_wins_again():
    scenario = after(example("empty"), "My name is Ana.", "I live in Oslo.")
    scenario = set_record(scenario, {"name": "Anna", "plan": "gold"})
    assert record(scenario) == {"name": "Anna", "plan": "gold"}
    scenario = set_record(scenario, record(scenario) | {"lives in": "Bergen"})
    assert record(after(scenario, "My name is Zoe.")) == {"name": "Zoe", "plan": "gold", "lives in": "Bergen"}


@pytest.mark.parametrize("key", ["Favourite Colour", "favorite color", "shade"])
def test_a_renamed_entry_keeps_its_value(key):
    scenario = after(example("empty"), "My favourite colour is red.")
    assert record(set_record(scenario, {key: "red"})) == {key: "red"}


def test_a_new_row_stands_where_the_chat_had_erased_its_key():
    scenario = after(example("empty"), "I live in Oslo.", "I no longer live in Oslo.")
    assert record(set_record(scenario, {"lives in": "Bergen"})) == {"lives in": "Bergen"}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("colour", "red"), ("Color", "blue")], "name the same entry"),
        ([("colour", "")], "both a name and a value"),
        ([(f"key {n}", "value") for n in range(101)], "the limit is 100"),
    ],
)
def test_rows_that_would_be_lost_are_refused(rows, said):
    with pytest.raises(InputError, match=said):
        edits.checked_rows(rows)


def test_a_new_chat_keeps_the_prompt_and_the_record():
    scenario = after(example("empty"), "My name is Ana.")
    fresh = edits.new_chat(scenario, scenario.replay())
    assert fresh.chat.messages == example("empty").chat.messages
    assert record(fresh) == {"name": "Ana"}


def test_a_record_larger_than_the_window_is_cut_down_and_says_so():
    scenario = replace(after(example("empty"), "Hello."), policy=Policy.preset("record"))
    scenario = set_record(scenario, {f"key {n}": "value " * 5 for n in range(50)})
    request = scenario.replay().requests[-1]
    assert request.fits
    assert request.record.left_out > 40
    assert len(record(scenario)) == 50


@pytest.mark.parametrize(
    ("text", "said"), [(" \n", "is empty"), ("x" * 200_001, "limit"), ("x" * 999, "not added")]
)
def test_text_that_cannot_be_sent_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        after(example("empty"), text)


def test_a_rejected_turn_gets_no_reply():
    full = replace(
        edits.add_small_talk(edits.add_small_talk(example("empty"))), policy=Policy.preset("keep-all")
    )
    assert after(full, "Hello?").chat.messages[-1].role == "user"


def test_a_document_larger_than_the_window_is_searched_by_sections():
    scenario = replace(example("empty"), policy=Policy.preset("retrieve"), window=600)
    document = "\n\n".join(f"Room {n} is cleaned daily, and its windows face the yard." for n in range(300))
    document += "\n\nThe boiler is behind the green door."
    scenario, _ = turns.take_turn(scenario, scenario.replay(), document, "document")
    assert "green door" in after(scenario, "Where is the boiler?").chat.messages[-1].text


def test_an_opened_chat_gets_a_window_in_which_something_is_cut_and_all_fits():
    replay = scenario_for(chat_of(even_chat(20, 500, 30, 90))).replay()
    assert replay.requests[-1].left_out_tokens
    assert all(request.fits for request in replay.requests)
    assert all(replay.reply_room(request) >= (request.reply_tokens or 0) for request in replay.requests)


@pytest.mark.parametrize("change", [lambda s: edits.delete(s, 1), lambda s: edits.edit(s, 1, "Hello.")])
def test_deleted_text_leaves_the_record_and_all_that_is_saved(change):
    secret, kept = "The safe opens with 4417.", StoredText("They like tea.", "person")
    scenario = replace(
        edits.append(example("empty"), Message("user", secret), Message("assistant", "Noted.")),
        record=(RecordEntry("note 1", secret, 1), RecordEntry("code", "4417"), RecordEntry("plan", "gold")),
        watched=("4417", "Noted"),
        summaries={"a": StoredText("Their code is 4417.", "tiny"), "b": kept},
        answers={"c": StoredText("Try 4417.", "tiny")},
        places={"a": 3, "b": 3, "c": 2},
    )
    changed = change(scenario)
    assert "4417" not in codec.encode_whole(changed)
    assert (record(changed), changed.watched, changed.summaries) == (
        {"plan": "gold"},
        ("Noted",),
        {"b": kept},
    )
    assert changed.places == {"b": len(changed.chat.messages)}
    assert "2 lines of the record, 1 watched detail, 2 stored texts" in traces.notice(scenario, changed)


def test_an_entry_that_was_edited_goes_with_its_message():
    scenario = set_record(after(example("empty"), "My name is Ana."), {"name": "Anna"})
    assert record(edits.delete(scenario, 1)) == {}


def test_a_summary_keeps_its_place_through_an_edit_and_is_used_there_again():
    scenario = replace(example("name"), policy=Policy.preset("summary", max_turns=1), window=400)
    first = next(request for request in scenario.replay().requests if request.summary_call)
    scenario = edits.set_system_prompt(edits.rewrite_summary(scenario, first, "She likes kites."), "")
    scenario = edits.edit(scenario, 0, scenario.chat.messages[0].text + " Hello!")
    replay = scenario.replay()
    (lost,) = written.unused(scenario, replay)
    request = written.target(replay, lost, replay.requests[-1])
    assert (lost.place, request.number) == (first.end - 1, first.number)
    other = edits.rewrite_summary(scenario, request, "She likes tea.")
    used = written.apply_again(other, lost.key, request)
    assert used.replay().requests[first.number].summary.text.endswith("She likes kites.")
    assert [each.stored.text for each in written.unused(used, used.replay())] == ["She likes tea."]


def test_a_reply_that_is_cut_short_is_stored_as_it_was_cut():
    roomy = after(example("empty"), "My name is Ana.", "What is my name?")
    sent = roomy.replay().requests[-1].input_tokens
    tight = replace(example("empty"), window=sent + 7, reserve=0, policy=Policy.preset("keep-all"))
    tight = after(tight, "My name is Ana.", "What is my name?")
    whole, cut = roomy.chat.messages[-1].text, tight.chat.messages[-1].text
    assert whole.startswith(cut) and cut != whole
    assert tight.replay().requests[-1].reply_tokens <= 7


def test_a_value_that_outlives_its_message_in_a_reply_is_told_of():
    desk = after(example("empty"), "My locker code is 4471.", "What is my locker code?")
    for changed in (edits.delete(desk, 1), edits.edit(desk, 1, "I have a locker.")):
        assert traces.notice(desk, changed).startswith("“4471” is still in 1 other message")
    bakery = example("bakery")
    for old, new in (
        (desk, edits.edit(desk, 1, "The code is 4471.")),
        (desk, edits.delete(desk, 4)),
        (edits.delete(desk, 4), edits.delete(edits.delete(desk, 4), 1)),
        (desk, after(desk, "Thanks.")),
        (bakery, edits.delete(bakery, 1)),
    ):
        assert traces.notice(old, new) == ""


def test_a_stated_value_is_traced_though_it_is_a_plain_word():
    desk = after(example("empty"), "my password is hunter", "what is my password?")
    assert "“hunter” is still in" in traces.notice(desk, edits.delete(desk, 1))
    desk = replace(edits.delete(desk, 4), summaries={"key": StoredText("They log in with hunter.", "person")})
    assert "hunter" not in codec.encode_whole(edits.delete(desk, 1))
