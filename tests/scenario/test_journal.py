from dataclasses import replace

from ctxviz.scenario import Scenario, codec, edits, examples, journal
from ctxviz.scenario.journal import Journal
from tests.scenario.scenarios import long_chat, request_log, with_turn


def applied(held, write):
    return write.get("text") or (f"{held}\n{write['append']}" if "append" in write else held)


def test_nothing_is_sent_when_nothing_changed():
    assert Journal(long_chat(4)).write(long_chat(4)) == {"revision": 0}


def test_a_turn_in_a_long_chat_sends_only_the_turn():
    kept = Journal.resume(codec.encode(long_chat(4000)))
    write = kept.write(with_turn(kept.scenario))
    assert write.keys() == {"revision", "append"}
    assert len(write["append"]) < 200


def test_the_copy_follows_every_kind_of_change_and_stays_bounded():
    scenario = examples.example("name")
    kept, held = Journal(scenario), ""
    changes = [
        with_turn,
        lambda now: with_turn(now, "Two\nlines\u2028more"),
        lambda now: edits.delete(now, 2),
        lambda now: edits.toggle_pin(now, 1),
        lambda now: examples.example("lamp"),
        *[lambda now: replace(now, window=now.window + 1)] * (journal.MAX_CHANGES + 5),
    ]
    for number, change in enumerate(changes, 1):
        scenario = change(scenario)
        write = kept.write(scenario)
        held = applied(held, write)
        assert write["revision"] == number
        if number < 8 or number > journal.MAX_CHANGES:
            assert journal.read(held) == scenario
    assert held.count("\n") < 10


def test_a_missed_write_is_made_good_with_the_whole_text():
    kept = Journal.resume(codec.encode(long_chat(4)))
    kept.write(later := with_turn(kept.scenario))
    kept.missed = True
    assert journal.read(kept.write(later)["text"]) == later


def test_a_chat_too_large_for_a_browser_is_not_sent_until_it_shrinks():
    kept, large = Journal(Scenario()), long_chat(6, "a" * 1_000_000)
    assert journal.read(kept.write(large)["text"]) == Scenario(too_large=True)
    assert kept.write(with_turn(large)) == {"revision": 1}
    assert kept.too_large
    assert journal.read(kept.write(long_chat(2))["text"]) == long_chat(2)
    assert not kept.too_large


def test_a_chat_that_outgrows_the_browser_keeps_its_older_copy():
    kept = Journal.resume(codec.encode(long_chat(2)))
    assert kept.write(with_turn(kept.scenario, "a" * journal.MAX_CHARACTERS)) == {"revision": 0}


def test_a_log_that_the_browser_has_no_room_for_is_only_named():
    kept, log = Journal.resume(codec.encode(long_chat(2))), request_log(3)
    assert journal.read(kept.write(log)["text"]) == log
    kept.give_up()
    named = journal.read(kept.write(log)["text"])
    assert (named.too_large, named.chat.title, named.chat.messages) == (True, "Monday", ())
    assert kept.write(replace(log, as_recorded=False)).keys() == {"revision"}


def test_deleted_text_leaves_the_browsers_copy():
    held = codec.encode(said := with_turn(long_chat(2), "My PIN is 4417."))
    assert "4417" not in applied(held, Journal.resume(held).write(edits.delete(said, 2)))
