"""What people already hold must open as it did. If one of these fails, mend the code, not the test."""

import hashlib
import json
from dataclasses import replace

import pytest

from ctxviz.engine import digest
from ctxviz.policy import Policy
from ctxviz.scenario import codec, examples, journal, links, saved
from ctxviz.scenario import written as stored_texts
from tests.conftest import ROOT
from tests.scenario.scenarios import VERSION_1, VERSION_2

FIXTURES = ROOT / "tests" / "fixtures"
PINNED = json.loads((FIXTURES / "version-1.bases.json").read_text("utf-8"))
PINNED |= {
    "lost-rule": "8c84ec4f879abce2f9dcc1202c250e9c7ca3a7e7ec6f9ec40d666fd02a0c31bf",
    "party": "75ea73bb6bd83fcc5baa2003d3194d5792d6880b691dac737b008fa30ab8ca7a",
}


def fingerprint(name):
    """Of the fields of version 1, so that a field added later changes nothing."""
    first = json.loads((FIXTURES / "version-1.ctxviz.json").read_text("utf-8"))
    now = json.loads(codec.encode_whole(codec.base_of(name)))
    now["policy"] = {setting: now["policy"][setting] for setting in first["policy"]}
    held = {field: now[field] for field in first if field != codec.MARK}
    return hashlib.sha256(json.dumps(held, sort_keys=True).encode()).hexdigest()


def test_the_version_1_file_opens_whole():
    assert saved.read((FIXTURES / "version-1.ctxviz.json").read_bytes()) == VERSION_1


def test_the_version_1_link_opens_whole():
    link = (FIXTURES / "version-1.link.txt").read_text("utf-8")
    assert links.unpack(link.partition("?s=")[2]) == VERSION_1


def test_the_version_2_file_link_and_browser_storage_open_whole():
    link = (FIXTURES / "version-2.link.txt").read_text("utf-8")
    kept = json.loads((FIXTURES / "version-2.browser.json").read_text("utf-8"))["localStorage"]["ctxviz:own"]
    assert saved.read(FIXTURES / "version-2.ctxviz.json") == VERSION_2
    assert links.unpack(link.partition("?s=")[2]) == VERSION_2
    assert journal.read(kept) == VERSION_2


def written(kind):
    """One scenario, kept in each of the three ways by the release, with real keys to its stored texts."""
    if kind == "file":
        return saved.read(FIXTURES / "version-1-written.ctxviz.json")
    if kind == "link":
        return links.unpack((FIXTURES / "version-1-written.link.txt").read_text("utf-8").partition("?s=")[2])
    storage = json.loads((FIXTURES / "version-1-written.browser.json").read_text("utf-8"))
    return journal.read(storage[kind]["ctxviz:own"])


each_kind = pytest.mark.parametrize("kind", ["file", "link", "localStorage", "sessionStorage"])


@each_kind
def test_a_scenario_with_stored_texts_opens_whole(kind):
    held = json.loads((FIXTURES / "version-1-written.ctxviz.json").read_text("utf-8"))
    now = json.loads(codec.encode_whole(written(kind)))
    now["policy"] = {setting: now["policy"][setting] for setting in held["policy"]}
    assert all(now[field] == held[field] for field in held if field != codec.MARK)
    assert written(kind) == written("file")


def in_view(scenario):
    return [each.stored.text for each in stored_texts.unused(scenario, scenario.replay())]


@each_kind
def test_each_stored_summary_is_found_by_its_request_or_in_view(kind):
    scenario = written(kind)
    calls = [request.summary_call for request in scenario.replay().requests if request.summary_call]
    found = [scenario.summaries[call.key].text for call in calls if call.author]
    for text in (
        "The customer is allergic to walnuts.",
        "The customer is allergic to walnuts, and asked about delivery.",
    ):
        assert (found + in_view(scenario)).count(text) == 1


@each_kind
def test_each_stored_answer_is_found_by_its_request_or_in_view(kind):
    scenario = written(kind)
    replay = scenario.replay()
    keys = [digest(replay.sent(request)) for request in replay.requests]
    found = [scenario.answers[key].text for key in keys if key in scenario.answers]
    replies = [message.text for message in scenario.chat.messages]
    assert {"We open at seven.", "Take the cake without nuts, Ana."} <= {*found, *replies, *in_view(scenario)}


def test_a_summary_whose_digest_has_changed_is_used_again_by_a_click():
    scenario = written("file")
    first = next(iter(scenario.summaries.values()))
    scenario = replace(scenario, summaries={"no longer built": first})
    replay = scenario.replay()
    (lost,) = (each for each in stored_texts.unused(scenario, replay) if each.kind == "summary")
    request = stored_texts.target(replay, lost, replay.requests[-1])
    used = stored_texts.apply_again(scenario, lost.key, request)
    assert first.text in used.replay().requests[-1].summary.text
    assert first.text not in in_view(used)


def test_the_hybrid_of_version_1_keeps_its_values():
    old = {"whole_turns": True, "low_mark": 0.5, "summary_share": 0.25, "retrieve_share": 0.25}
    old |= {"record": True, "clear_tools": True}
    opened = codec.decode(json.dumps({codec.MARK: 1, "example": "bakery", "policy": old}))
    assert opened.policy == Policy(**old)
    assert codec.decode(codec.encode(opened)) == opened


@pytest.mark.parametrize("name", dict.fromkeys([*PINNED, *examples.NAMES]))
def test_an_example_keeps_its_text_and_settings(name):
    """Links hold only the changes to an example, or to the empty scenario, whose name is ''."""
    assert fingerprint(name) == PINNED.get(name), "Give a changed example a new name, and pin that."
