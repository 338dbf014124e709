"""A log in a scenario: how it is stored, and when it becomes a what-if."""

import json
from dataclasses import replace

import pytest

from ctxviz.desk import turns
from ctxviz.errors import InputError
from ctxviz.policy import Policy
from ctxviz.providers.models import Prices
from ctxviz.scenario import codec, edits, links, what_if
from tests.scenario.scenarios import request_log

LOG = request_log(4)


def test_each_repeated_item_is_stored_once():
    text = codec.encode(log := request_log(100))
    assert text.count("Message number 0.") == 2  # in the chat, and among the log's items
    assert codec.decode(text) == log


def test_the_order_of_keys_is_kept_since_a_cache_sees_it():
    first, second = LOG.chat.log.requests[:2]
    requests = (
        replace(first, body={"tools": [{"a": 1, "b": 2}]}),
        replace(second, body={"tools": [{"b": 2, "a": 1}]}),
    )
    scenario = replace(LOG, chat=replace(LOG.chat, log=replace(LOG.chat.log, requests=requests)))
    again = codec.decode(codec.encode(scenario)).chat.log.requests
    assert [list(each.body["tools"][0]) for each in again] == [["a", "b"], ["b", "a"]]


def test_a_short_document_cannot_unpack_to_a_huge_log():
    requests = [{"body": {"messages": [[0, 1]] * 20_000}, "record": 1}]
    document = {"ctxviz_scenario": 2, "log": {"app": "x", "items": ["a" * 20_000], "requests": requests}}
    with pytest.raises(InputError, match="unpacks to"):
        codec.decode(json.dumps(document))


def test_no_link_is_made_that_would_not_open():
    assert links.unpack(links.link(LOG, "").partition("=")[2]) == LOG
    with pytest.raises(InputError, match="too long for a link"):
        links.link(request_log(60, "word " * 160), "")


@pytest.mark.parametrize(
    "change",
    [
        lambda log: edits.toggle_pin(log, 0),
        lambda log: edits.with_policy(log, Policy()),
        lambda log: edits.set_facts(log, "We close at six."),
        lambda log: replace(log, window=50),
        lambda log: replace(log, reserve=50),
        lambda log: replace(log, policy=Policy(max_turns=1)),
        lambda log: turns.take_turn(log, log.replay(), "Hello")[0],
        edits.add_small_talk,
    ],
)
def test_a_change_that_a_record_cannot_have_is_a_what_if_with_a_way_back(change):
    supposed, notice = what_if.settled(LOG, change(LOG))
    assert (supposed.as_recorded, notice) == (False, what_if.TURNED)
    back = codec.decode(codec.encode(supposed)).recorded
    assert (back.chat, back.setup) == (LOG.chat, LOG.setup)
    assert what_if.settled(supposed, replace(supposed, as_recorded=True))[0] == back


@pytest.mark.parametrize(
    "changes", [{"watched": ("7",)}, {"model": "gpt-4.1", "window": 9}, {"prices": Prices(1)}]
)
def test_a_way_of_looking_leaves_it_as_recorded(changes):
    assert what_if.settled(LOG, changed := replace(LOG, **changes)) == (changed, "")


@pytest.mark.parametrize(
    "change", [lambda log: edits.delete(log, 2), lambda log: edits.edit(log, 2, "Other")]
)
def test_a_changed_message_ends_the_log_and_leaves_no_copy_in_it(change):
    changed, notice = what_if.settled(LOG, change(LOG))
    assert (changed.recorded, notice) == (None, what_if.LOG_GONE)
    assert "Message number 2." not in codec.encode_whole(changed)


def test_a_change_to_an_added_message_keeps_the_way_back():
    assert edits.delete(edits.add_small_talk(LOG), 9).recorded == LOG
