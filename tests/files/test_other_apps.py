"""Aider, LibreChat, Open WebUI, Slack and WhatsApp, and files that only look like a chat."""

import pytest

from ctxviz.errors import InputError
from tests.files.common import HELLO, SAID_HELLO, load_text, open_json, said

AIDER = [
    *("", "# aider chat started at 2026-01-02 09:00:00", ""),
    *("> Aider v0.86.1  ", "> Main model: gpt-4o with diff edit format  ", ""),
    *("#### /add dates.py  ", "> Added dates.py to the chat  ", ""),
    *("#### /ask Why?  ", "#### Be brief.  ", "", "#### Why?  ", "#### Be brief.  ", ""),
    *("#### The cause", "> February has 28 days", "", "> Tokens: 2.1k sent, 40 received.  ", ""),
    *("#### /clear  ", "", "#### Hello  ", "", "Hi there", "", "> Ran it:", "3 passed  "),
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_aider_keeps_a_replys_own_headings_and_quotes(end):
    loaded = load_text(end.join(AIDER))
    assert said(loaded) == [
        ("user", "Why?\nBe brief."),
        ("assistant", "#### The cause\n> February has 28 days"),
    ]
    assert (said(loaded, 1), loaded.chats[1].model) == (SAID_HELLO, "gpt-4o")


def test_aider_opens_where_an_editor_took_off_the_spaces_that_end_its_lines():
    text = "#### Hello\n\nHi there\n\n> Tokens: 2.1k sent, 40 received.\n"
    assert said(load_text(text)) == SAID_HELLO


def libre(key, parent, text, **fields):
    time = f"2026-01-02T09:00:0{key}Z"
    own = {"messageId": str(key), "parentMessageId": str(parent), "isCreatedByUser": key == 1}
    return own | {"sender": "Bo", "text": text, "createdAt": time} | fields


def test_librechat_reads_the_path_to_the_newest_message():
    question, old, new = libre(1, 0, "Hello"), libre(2, 1, "Go away"), libre(3, 1, "Hi there")
    flat = [question, new, old]
    for export in ({"messages": flat}, {"messagesTree": [question | {"children": [old, new]}]}, flat):
        assert said(open_json(export)) == SAID_HELLO


TURN = [("user", "Hello"), ("assistant", ""), ("tool", "Rain"), ("assistant", "Wet.")]


def test_librechat_parts_thinking_calls_and_results():
    call = {"id": "c", "name": "sky", "args": "{}", "output": "Rain"}
    parts = [{"type": "think", "think": "Hm"}, {"type": "tool_call", "tool_call": call}]
    reply = libre(2, 1, "", content=[*parts, {"type": "text", "text": {"value": "Wet."}}])
    options = {"model": "gpt-4o", "promptPrefix": "Be brief."}
    loaded = open_json({"options": options, "messages": [libre(1, 0, "Hello"), reply]})
    assert said(loaded) == [("system", "Be brief."), *TURN]
    assert (loaded.chats[0].messages[2].reasoning, loaded.chats[0].model) == ("Hm", "gpt-4o")


def test_open_webui_follows_its_current_branch_and_keeps_every_bill():
    folds = (
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n&gt; Hm\n</details>\n'
        '<details type="tool_calls" id="c" name="sky" arguments="&quot;{}&quot;" result="&quot;Rain&quot;">\n'
        "<summary>Tool Executed</summary>\n</details>\nWet."
    )
    entries = {
        "a": {"role": "user", "content": "Hello"},
        "b": {"role": "assistant", "content": folds, "parentId": "a", "usage": {"prompt_tokens": 5}},
        "c": {"role": "assistant", "content": "No", "parentId": "a", "usage": {"prompt_tokens": 6}},
    }
    chat = {"history": {"messages": entries, "currentId": "b"}, "models": ["gpt-4o"]}
    for export in ([{"chat": chat}], [chat]):
        loaded = open_json(export)
        [read] = loaded.chats
        assert (said(loaded), read.messages[1].reasoning, read.messages[1].calls[0].arguments) == (
            TURN,
            "Hm",
            "{}",
        )
        assert [each.usage.input_tokens for each in (read.messages[-1], *read.log.other_calls)] == [5, 6]


def test_slack_gives_the_bots_messages_to_the_assistant():
    own = {"type": "message", "user": "U1", "ts": "1789376400.1"}
    joined = own | {"subtype": "channel_join", "text": "<@U1> has joined"}
    assert (
        said(open_json([joined, own | {"text": "Hello"}, own | {"text": "Hi there", "bot_id": "B"}]))
        == SAID_HELLO
    )


@pytest.mark.parametrize(
    "text",
    [
        "14/09/2026, 09:00 - Messages and calls are end-to-end encrypted.\n"
        "14/09/2026, 09:01 - +1 202 555 0143: Hello\n14/09/2026, 09:02 - ChatGPT: Hi there",
        "[14.09.26, 9:00:00\u202fAM] ChatGPT: \u200eNachrichten sind verschlüsselt.\n"
        "[14.09.26, 9:01:00\u202fAM] Bo: Hello\n[14.09.26, 9:02:00\u202fAM] ChatGPT: Hi there",
    ],
)
def test_nobody_said_whatsapps_banner(text):
    loaded = load_text(text)
    assert (said(loaded), loaded.chats[0].messages[0].time) == (SAID_HELLO, 1789376460)


def test_a_page_that_marks_who_said_what_may_quote_other_labels():
    loaded = load_text("You said:\nRude?\nUser: Late.\nAssistant: Wait.\nChatGPT said:\nYes.")
    assert said(loaded) == [("user", "Rude?\nUser: Late.\nAssistant: Wait."), ("assistant", "Yes.")]


@pytest.mark.parametrize("line", ["_Timestamp: {}_", "**Time:** {}", "*Sent at {}*", "- Date: {}"])
def test_a_named_time_under_a_heading_is_the_messages_time(line):
    stamp = line.format("2025-03-14 12:00")
    loaded = load_text(f"## User\n{stamp}\n\nHello\n\n## Assistant\n\n{stamp}\nHi there")
    assert (said(loaded), loaded.chats[0].messages[1].time) == (SAID_HELLO, 1741953600)


def test_each_langchain_reply_is_billed_as_its_own_model():
    bill = {"type": "ai", "content": "Hi", "usage_metadata": {"input_tokens": 5}}
    [chat] = open_json(
        [bill | {"response_metadata": {"model_name": name}} for name in ("o3", "gpt-4o")]
    ).chats
    assert [message.usage.model for message in chat.messages] == ["o3", "gpt-4o"]


def test_what_claude_added_to_a_question_is_context():
    blocks = [{"type": "injected_prompt_block", "prompt": "It is May."}]
    loaded = open_json([{"chat_messages": [{"sender": "human", "text": "Hello", "content": blocks}]}])
    assert said(loaded) == [("context", "It is May."), ("user", "Hello")]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("- role: user\n  content: Hello\n- role: assistant\n  content: Hi", "role: user.*YAML"),
        ('messages:\n  - from: "human"\n    value: |\n      Hello', "from: .human.*YAML"),
        ("type,message\nINFO,Started\nINFO,Listening\nINFO,Stopped", "Every row has “INFO”"),
    ],
)
def test_a_file_that_only_looks_like_a_chat_is_refused(text, seen):
    with pytest.raises(InputError, match=seen):
        load_text(text)


def test_a_file_that_is_mostly_unread_says_so():
    steps = [f"In step {number} the agent looked at yet another long file." for number in range(30)]
    [notice] = open_json({"messages": HELLO, "steps": steps}).notices
    assert "Most of the file's text is in no message, such as “step" in notice
    assert not open_json({"messages": [{"role": "user", "content": step} for step in steps]}).notices
