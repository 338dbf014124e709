import gzip
import json

import pytest

from benchmarks import logs
from ctxviz.files import load
from tests.files.common import HELLO, SAID_HELLO, lines, open_json, said


def node(parent, role, content, **fields):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **fields}}


def tree(current, title="Trip", **mapping):
    return {"title": title, "current_node": current, "mapping": mapping}


BRANCHED = {
    "q": node(None, "user", "Hello", create_time=1),
    "new": node("q", "assistant", "Hi there", create_time=3, metadata={"model_slug": "gpt-4o"}),
    "old": node("q", "assistant", "Go away", create_time=2),
}


@pytest.mark.parametrize("current", ["new", None, "gone"])
def test_chatgpt_follows_the_live_branch_or_else_the_newest(current):
    loaded = open_json([tree(current, **BRANCHED)])
    assert said(loaded) == SAID_HELLO
    assert (loaded.chats[0].title, loaded.chats[0].model, loaded.chats[0].messages[1].time) == (
        "Trip",
        "gpt-4o",
        3,
    )
    assert loaded.notices == ("Skipped 1 message on branches that were edited or regenerated.",)


@pytest.mark.parametrize("parents", [("a", "q"), (None, None)], ids=["cycle", "no links"])
def test_chatgpt_with_bad_links(parents):
    chat = tree("a", q=node(parents[0], "user", "Hello"), a=node(parents[1], "assistant", "Hi there"))
    assert said(open_json(chat)) == SAID_HELLO


def test_chatgpt_content_types():
    picture = {"content_type": "image_asset_pointer", "width": 800, "height": 600}
    chat = tree(
        "i",
        a=node(None, "user", {"content_type": "user_editable_context", "user_profile": "I sail."}),
        b=node("a", "user", {"content_type": "multimodal_text", "parts": [picture, "Where?"]}),
        c=node("b", "tool", {"content_type": "tether_quote", "text": "An upload"}),
        d=node("c", "assistant", {"content_type": "thoughts", "thoughts": [{"content": "Hm"}]}),
        e=node("d", "system", ""),
        f=node("e", "assistant", {"content_type": "code", "text": "search()"}, recipient="web"),
        g=node("f", "tool", {"content_type": "tether_browsing_display", "result": "One"}),
        h=node("g", "tool", {"content_type": "execution_output", "text": "Two"}),
        i=node("h", "assistant", "Oslo.\ue200cite\ue202turn0search1\ue201"),
    )
    loaded = open_json(chat)
    assert said(loaded) == [
        ("system", "I sail."),
        ("user", "Where?"),
        ("context", "An upload"),
        ("assistant", ""),
        ("tool", "One\n\nTwo"),
        ("assistant", "Oslo."),
    ]
    messages = loaded.chats[0].messages
    assert (messages[1].attachments[0].width, messages[3].reasoning) == (800, "Hm")
    assert (messages[3].calls[0].name, messages[3].calls[0].id) == ("web", messages[4].call_id)


def test_one_bad_chat_is_named_and_the_others_open():
    good = tree("new", **BRANCHED)
    loaded = open_json([good, {"title": "Lost", "mapping": None}, tree(None), good])
    assert len(loaded.chats) == 2
    assert loaded.notices[0].startswith("Skipped chat 2 (“Lost”).")
    assert "Skipped 1 chat with no messages." in loaded.notices


def test_claude_attachments_tools_and_branches():
    upload = {"file_name": "notes.txt", "extracted_content": "Pack boots"}
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "name": "search", "input": {"q": "boots"}},
        {"type": "tool_result", "name": "search", "content": [{"type": "text", "text": "Found"}]},
        {"type": "text", "text": "Done."},
    ]
    entries = [
        {
            "uuid": "q",
            "sender": "human",
            "text": "Read",
            "attachments": [upload],
            "files": [{"file_name": "a.PNG"}],
        },
        {"uuid": "old", "parent_message_uuid": "q", "sender": "assistant", "text": "Retried"},
        {
            "uuid": "new",
            "parent_message_uuid": "q",
            "sender": "assistant",
            "text": "Hm Done.",
            "content": blocks,
        },
    ]
    loaded = open_json([{"name": "Boots", "chat_messages": entries}])
    assert said(loaded) == [
        ("context", "notes.txt\n\nPack boots"),
        ("user", "Read"),
        ("assistant", "Looking."),
        ("tool", "Found"),
        ("assistant", "Done."),
    ]
    messages = loaded.chats[0].messages
    assert (messages[1].attachments[0].kind, messages[2].calls[0].id) == ("image", messages[3].call_id)


@pytest.mark.parametrize("generate", [logs.chatgpt_export, logs.claude_export])
def test_an_export_split_over_a_zip(generate):
    whole = generate(5, turns=2)
    chats = json.loads(whole)
    loaded = load(
        logs.zipped(
            {
                "user.json": b'{"id": "u", "email": "someone@example.com"}',
                "conversations-001.json": lines(chats[3:]),
                "conversations-000.json": lines(chats[:3]),
                "chat.html": b"<html>",
                "message_feedback.json": b"[]",
                "file-upload.json": lines(HELLO),
                "__MACOSX/._user.json": b"\x00\x05",
            }
        )
    )
    assert loaded.chats == load(whole).chats == load(gzip.compress(whole)).chats
    assert [entry.messages for entry in loaded.listing] == [4] * 5
    assert "Skipped 3 other files in the ZIP, such as pictures and account details." in loaded.notices


def test_a_broken_file_in_a_zip_is_named():
    loaded = load(logs.zipped({"a.json": lines(HELLO), "b.json": b'[{"role":'}))
    assert said(loaded) == SAID_HELLO
    assert loaded.notices[0].startswith("Skipped b.json. The JSON is broken at line 1")


@pytest.mark.parametrize(("sender", "is_guess"), [(" Human. ", False), ("Mirela", True)])
def test_an_odd_sender_in_a_claude_export_is_not_taken_for_the_assistant(sender, is_guess):
    entries = [{"sender": sender, "text": "Hello"}, {"sender": "assistant", "text": "Hi there"}]
    loaded = open_json([{"chat_messages": entries}])
    assert (said(loaded), bool(loaded.notices)) == (SAID_HELLO, is_guess)
