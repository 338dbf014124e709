import gzip
import json
import subprocess
import sys
from dataclasses import fields, replace

import pytest
from hypothesis import given

from ctxviz.chat import Message
from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, codec, edits, examples, saved
from tests.conftest import ROOT
from tests.scenario.scenarios import VERSION_1, scenarios


@given(scenarios())
def test_any_scenario_comes_back_equal(scenario):
    assert codec.decode(codec.encode(scenario)) == scenario
    assert codec.decode(codec.encode_whole(scenario)) == scenario


@given(scenarios(), scenarios())
def test_a_change_turns_any_scenario_into_any_other(earlier, later):
    later = replace(later, example=earlier.example)
    assert codec.decode(codec.encode(earlier), [codec.encode_change(earlier, later)]) == later


def test_a_whole_file_names_every_field_so_that_a_new_one_is_not_forgotten():
    document = json.loads(codec.encode_whole(VERSION_1))
    names = {field.name for value in (VERSION_1, VERSION_1.chat) for field in fields(value)}
    assert names - {"chat", "shape"} <= document.keys()  # the shape follows the host's server
    assert {field.name for field in fields(VERSION_1.policy)} == {"pins", *document["policy"]}


@pytest.mark.parametrize("name", examples.NAMES)
def test_an_example_travels_as_its_name(name):
    assert json.loads(codec.encode(examples.example(name))) == {"ctxviz_scenario": 2, "example": name}


def test_only_the_changes_to_an_example_travel():
    bakery = examples.example("bakery")
    changed = replace(edits.delete(edits.edit(bakery, 3, "New words"), 9), window=77_000)
    document = json.loads(codec.encode(changed))
    edited = {"role": bakery.chat.messages[3].role, "text": "New words"}
    assert document["messages"] == [[0, 3], edited, [4, 9], [10, len(bakery.chat.messages)]]
    assert document.keys() == {"ctxviz_scenario", "example", "window", "messages"}


def test_a_lone_surrogate_is_replaced_on_the_way_out():
    scenario = edits.append(Scenario(), Message("user", "a\ud800"))
    assert codec.decode(codec.encode(scenario)).chat.messages[0].text == "a\ufffd"


def said(**changes):
    return {"messages": [{"role": "user", "text": "Hi", **changes}]}


def logged(**changes):
    return {"log": {"app": "x", "items": ["a"], "requests": [{"body": {}, "record": 1, **changes}]}}


def nested(depth):
    return {"a": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ctxviz_scenario": 3, "colour": "red"}, "newer ctxviz, in version 3"),
        ({"ctxviz_scenario": "1"}, "ctxviz_scenario"),
        ({"example": "zoo"}, "“zoo”, which this ctxviz does not have"),
        ({"api_key": "x"}, "api_key"),
        ({"pins": [9999]}, "pin's position is 9999"),
        ({"pins": [-1]}, "Pins must be"),
        ({"typed": [9999]}, "typed message's position"),
        ({"record": [{"key": "a", "value": "b", "source": 9999}]}, "source is 9999"),
        ({"record": [{"key": "a", "value": "b", "source": -2}]}, "source is -2"),
        ({"messages": [[0, 9999]]}, "outside the chat"),
        ({"messages": [[0, 2], [0, 2]]}, "out of order"),
        ({"messages": ["Hi"]}, "messages.0"),
        (said(role="robot"), "messages.0.role"),
        (said(text=7), "messages.0.text"),
        (said(text="\ud800"), "not valid JSON"),
        (said(time=float("nan")), "time"),
        (said(time=1e300), "time"),
        (said(time=-1), "time"),
        (said(usage={"input_tokens": -5}), "billed tokens"),
        (said(attachments=[{"kind": "image", "width": 10**400}]), "image's size"),
        ({"pause_seconds": float("nan")}, "pause_seconds"),
        ({"pause_seconds": 1e30}, "pause_seconds"),
        ({"pause_seconds": -1}, "pause_seconds"),
        ({"prices": {"input_mtok": -1}}, "price"),
        ({"prices": {"input_mtok": float("inf")}}, "prices.input_mtok"),
        (said(survives=-1), "compactions survived"),
        (said(unlogged_tokens=-1), "unlogged tokens"),
        (said(clears=[7]), "messages.0.clears"),
        (said(usage={"input_tokens": 5, "searches": -1}), "billed tokens"),
        (logged(body={"model": 1}), "does not hold"),
        (logged(body={"messages": [[0, 2]]}), "does not hold"),
        (logged(body={"messages": [[-1, 1]]}), "does not hold"),
        (logged(end=9999), "logged request's place"),
        (logged(time=-1), "call's time"),
        (logged(usage={"input_tokens": -1}), "billed tokens"),
        ({"log": {"app": "x", "items": [nested(150)]}}, "nested"),
        ({"log": {"app": "x", "other_calls": [{"usage": {"input_tokens": 1}, "kind": "?"}]}}, "kind"),
        ({"way_back": {"messages": 9999, "window": 5}}, "length of the log"),
        ({"way_back": {"messages": 1, "window": 0}}, "window"),
        ({"places": {"k": 9999}}, "place is 9999"),
        ({"plan": {"window": -1}}, "(?i)window"),
        ({"window": 0}, "window"),
        ({"window": True}, "window"),
        ({"reserve": 200}, "reserve"),
        ({"model": ""}, "model"),
        ({"policy": {"low_mark": float("nan")}}, "low_mark"),
        ({"policy": {"pins": [1]}}, "no setting named “pins”"),
        ({"watched": ["?"]}, "needs a word"),
        ({"watched": ["a"] * 99}, "watched"),
        ({"answers": {"k": {"text": "", "author": "", "first_token_seconds": -1}}}, "first token"),
        ({"tools": [{"function": {}}]}, "no name"),
        ({"tools": [nested(150)]}, "nested"),
        ({"tools": [nested(400)]}, "recursion limit"),
    ],
)
def test_a_fault_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        codec.decode(json.dumps({"ctxviz_scenario": 1, "example": "name"} | changes))


@pytest.mark.parametrize(
    "text", ["", "[]", "null", "{}", "[" * 100_000, '{"ctxviz_scenario":1,"title":"\ud800"}']
)
def test_what_is_no_document_is_refused(text):
    with pytest.raises(InputError, match="damaged"):
        codec.decode(text)


def test_a_file_cut_off_anywhere_is_refused():
    data = codec.encode_whole(VERSION_1).encode()
    for end in range(30, len(data) - 2, 7):
        with pytest.raises(InputError, match="cut off"):
            saved.read(data[:end])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_opens_as_an_editor_saves_it(encoding):
    resaved = json.dumps(
        json.loads(codec.encode_whole(VERSION_1)), indent=4, sort_keys=True, ensure_ascii=False
    )
    assert saved.read(resaved.replace("\n", "\r\n").encode(encoding)) == VERSION_1


@pytest.mark.parametrize("fenced", ["```json\n{}\n```\n", "```json{}```", "`{}`", "```\r\n{}"])
@pytest.mark.parametrize("facts", ["", "Code opens with ```"])
def test_a_scenario_opens_when_pasted_in_a_fence(fenced, facts):
    scenario = replace(VERSION_1, chat=replace(VERSION_1.chat, facts=facts))
    assert saved.read(fenced.format(codec.encode_whole(scenario).strip())) == scenario


def test_a_scenario_is_unpacked_as_a_chat_is():
    assert saved.read(gzip.compress(codec.encode_whole(VERSION_1).encode())) == VERSION_1


def test_a_scenario_in_a_guessed_encoding_is_refused():
    with pytest.raises(InputError, match="not in UTF-8"):
        saved.read('{"ctxviz_scenario": 1, "title": "Un café à Lyon"}'.encode("cp1252"))


def test_a_chat_that_quotes_a_scenario_is_not_taken_for_one():
    quoted = codec.encode(Scenario())
    for chat in (json.dumps({"messages": [{"role": "user", "content": quoted}]}), f"User: {quoted}"):
        assert [message.text for message in saved.read(chat).chats[0].messages] == [quoted]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True)


def test_a_command_reads_a_saved_scenarios_chat():
    report = json.loads(
        python("-m", "ctxviz", "replay", "tests/fixtures/version-1.ctxviz.json", "--json").stdout
    )
    assert [each["text"] for each in report["messages"]] == [each.text for each in VERSION_1.chat.messages]
    assert report["model"] == "gpt-4o-mini"


def test_writing_needs_no_pydantic():
    script = (
        "import sys; from ctxviz.scenario import codec, journal, links, saved;"
        "links.link(codec.base_of('name'), ''); print('pydantic' in sys.modules)"
    )
    assert python("-c", script).stdout.strip() == "False"
