"""What people already hold must open as it did. If one of these fails, mend the code, not the test."""

import hashlib
import json

import pytest

from ctxviz.engine import digest
from ctxviz.scenario import codec, examples, journal, links, saved
from tests.conftest import ROOT
from tests.scenario.scenarios import VERSION_1

FIXTURES = ROOT / "tests" / "fixtures"
PINNED = json.loads((FIXTURES / "version-1.bases.json").read_text("utf-8"))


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


@each_kind
def test_each_stored_summary_is_found_by_its_request(kind):
    scenario = written(kind)
    calls = [request.summary_call for request in scenario.replay().requests if request.summary_call]
    assert [(call.author, scenario.summaries[call.key].text) for call in calls[:2]] == [
        ("person", "The customer is allergic to walnuts."),
        ("tiny", "The customer is allergic to walnuts, and asked about delivery."),
    ]


@each_kind
def test_each_stored_answer_is_found_by_its_request(kind):
    scenario = written(kind)
    replay = scenario.replay()
    keys = [digest(replay.sent(request)) for request in replay.requests]
    assert {at: scenario.answers[key].text for at, key in enumerate(keys) if key in scenario.answers} == {
        0: "We open at seven.",
        len(keys) - 1: "Take the cake without nuts, Ana.",
    }


@pytest.mark.parametrize("name", dict.fromkeys([*PINNED, *examples.NAMES]))
def test_an_example_keeps_its_text_and_settings(name):
    """Links hold only the changes to an example, or to the empty scenario, whose name is ''."""
    assert fingerprint(name) == PINNED.get(name), "Give a changed example a new name, and pin that."
