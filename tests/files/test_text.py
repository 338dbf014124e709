import json

import pytest

from ctxviz.errors import InputError
from ctxviz.files import load
from tests.files.common import HELLO, SAID_HELLO, lines, load_text, said

QUESTION, ANSWER = "Où est le café, s’il vous plaît?", "Près de la gare; il coûte 3 €.\nVoilà."
SAID = [("user", QUESTION), ("assistant", ANSWER)]
CSV = f'role,content\nuser,"{QUESTION}"\nassistant,"{ANSWER}"\n'
MESSAGES = [{"role": role, "content": text} for role, text in SAID]
CLEAN = {
    "csv": CSV,
    "transcript": f"User: {QUESTION}\nAssistant: {ANSWER}\n",
    "json": json.dumps(MESSAGES, ensure_ascii=False, indent=2),
    "jsonl": "\n".join(json.dumps(message, ensure_ascii=False) for message in MESSAGES),
}
NOON = 1741953600  # 14 March 2025, 12:00 UTC


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(name, encoding, line_end):
    assert said(load(f"\n{CLEAN[name]}\n\n".replace("\n", line_end).encode(encoding))) == SAID


@pytest.mark.parametrize(
    "text", ["£5", "凳缚撤伎" * 10, "→ ≥ © encoding='windows-1252' \x07", "├── a │ └── b"]
)
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert said(load(f"User: {text}".encode())) == [("user", text)]


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("role,content", " ROLE , Content "),
        f'Speaker;Text\nUSER;{QUESTION}\nAssistant;"{ANSWER}"\n',
        f'sep=\t\nrole\tcontent\nuser\t{QUESTION}\nassistant\t"{ANSWER}"',
        f"Support chat, March\n,\n{CSV}",
        CSV.replace('"\n', '"\n,\n\n'),
        CSV.replace('"\nassistant', '"\nrole,content\nassistant'),
        CSV.replace(f'"{QUESTION}"', QUESTION),
        CSV.replace("role,content\n", ""),
        CSV.replace("role,content", "Qui,Quoi"),
        CSV.replace("user", "Customer").replace("assistant", "Mirela"),
        f'id,Prompt,Response\n1,"{QUESTION}","{ANSWER}"',
        f'user,assistant\n"{QUESTION}","{ANSWER}"',
    ],
)
def test_a_csv_as_people_save_it(text):
    assert said(load_text(text)) == SAID


def test_a_markdown_table_and_a_very_long_cell():
    assert (
        said(load_text("| Role | Text |\n|---|:--|\n| user | Hello |\n| assistant | Hi there |"))
        == SAID_HELLO
    )
    assert load_text(f'role,content\nuser,"{"word " * 100_000}"').listing[0].characters == 499_999


def test_a_csv_is_split_by_its_conversation_column():
    loaded = load_text("Conversation ID,role,text\n7,user,Hello\n8,user,Other\n7,assistant,Hi there")
    assert (said(loaded), [chat.title for chat in loaded.chats]) == (SAID_HELLO, ["7", "8"])


@pytest.mark.parametrize(
    "time",
    ["2025-03-14T12:00:00Z", "14/03/2025 12:00", "3/14/25 12:00 PM", "14.03.2025 12:00", "45730.5", NOON],
)
def test_times_in_a_csv(time):
    assert load_text(f"time,role,text\n{time},user,Hello").chats[0].messages[0].time == NOON


def test_ambiguous_dates_are_left_out_with_a_notice():
    loaded = load_text("date,role,text\n01/02/2025,user,Hello\n01/03/2025,assistant,Hi there")
    assert [m.time for m in loaded.chats[0].messages] == [None, None]
    assert "day or the month" in loaded.notices[0]


@pytest.mark.parametrize(
    "layout",
    [
        "{who}: {text}\n",
        "{who} :{text}\n\n",
        "**{who}:** {text}\n\n",
        "**{who}**: {text}\n\n---\n\n",
        "- {who}: {text}\n",
        "> **{who}**\n{text}\n",
        "## {who}\n\n{text}\n\n",
        "### 💬 {who}:\n{text}\n",
        "### {who}: {text}\n",
        "[{who}]\n{text}\n",
        "[{who}]: {text}\n",
        "[{who}] {text}\n",
        "{who} said:\n{text}\n",
        "{who} (mobile): {text}\n",
        "_**{who}**_\n\n{text}\n\n",
    ],
)
@pytest.mark.parametrize(
    "names",
    [("User", "Assistant"), ("HUMAN", "ai"), ("You", "ChatGPT"), ("Me", "GPT-4o"), ("Ann Lee", "Dr. Bo")],
)
def test_speakers_as_labels_or_headings(layout, names):
    chat = SAID_HELLO * 2
    text = "".join(layout.format(who=who, text=text) for who, (_, text) in zip(names * 2, chat, strict=True))
    assert said(load_text(text)) == said(load_text(f"# A title\n\n{text}")) == chat


@pytest.mark.parametrize(
    "layout",
    [
        "[{time}] {who}: {text}\n",
        "{time} - {who}: {text}\n",
        "{time} {who}: {text}\n",
        "{who} ({time}): {text}\n",
        "**{who}** [{time}]: {text}\n",
        "**{who} ({time}):** {text}\n",
        "{who}: [{time}] {text}\n",
        "{who}  {time}\n{text}\n",
        "## {who} — {time}\n{text}\n",
        "## {who}\n*{time}*\n\n{text}\n",
    ],
)
@pytest.mark.parametrize(
    "time",
    ["2025-03-14 12:00", "2025-03-14T12:00:00Z", "14/03/2025, 12:00", "March 14, 2025 at 12:00 PM", "12:00"],
)
def test_a_timestamp_is_the_time_and_not_the_text(layout, time):
    loaded = load_text("".join(layout.format(who=who, text=text, time=time) for who, text in SAID_HELLO))
    assert said(loaded) == SAID_HELLO
    assert {m.time for m in loaded.chats[0].messages} == {NOON % 86_400 if time == "12:00" else NOON}


@pytest.mark.parametrize(
    "reply",
    [
        "Like this:\n```text\nUser: not me\nAssistant: nor me\n```",
        "```python\nuser: str\n```",
        "Two things.\nNote: one\nAnswer: two\n\n## Summary\nhttps://example.com",
        "A table:\nrole,content\nuser,x",
        "Cut off\n```python\nx = 1",
        "**Bold** start",
    ],
)
@pytest.mark.parametrize("name", ["Assistant", "Bob"])
def test_what_only_looks_like_a_speaker_stays_text(reply, name):
    loaded = load_text(f"User: Show me\n{name}: {reply}\nUser: Hello\n{name}: Hi there")
    assert said(loaded) == [("user", "Show me"), ("assistant", reply), *SAID_HELLO]


def test_labels_under_headings_are_text():
    assert said(load_text("## User\nUser: a\nAI: b\n## Assistant\nOk"))[0] == ("user", "User: a\nAI: b")


def test_a_header_is_a_title_and_a_sentence_is_a_system_prompt():
    chat = "User: Hello\nAssistant: Hi there\nUser:"
    titled = load_text(f"Trip notes\nModel: gpt-4o\n\n{chat}")
    assert (said(titled), titled.chats[0].title) == (SAID_HELLO, "Trip notes")
    assert said(load_text(f"Be brief.\n\n{chat}")) == [("system", "Be brief."), *SAID_HELLO]


def test_guessed_roles_are_stated():
    assert (
        load_text("Ann: Hello\nBo: Hi there").notices[0].startswith("Read “Ann” as the user and “Bo” as the")
    )


def test_json_copied_with_its_fence():
    assert said(load_text(f"```json\n{lines(HELLO).decode()}```")) == SAID_HELLO


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann: a\nBo: b\nCy: c\n" * 2, "ambiguous which role goes with “Ann”, “Bo”, “Cy”"),
        ("role,text\nuser,a\nassistant,b\nmanager,c", "ambiguous which role goes with “manager”"),
        ("role,text,text\nuser,a,b", "Two columns are named “text”"),
        ("text,role\nHello, you,user", "Line 2 has more cells"),
        ('role,text\nuser,a\nassistant,"b\nuser,c', "quote opens on line 3"),
        ("role,text\nuser,a\n,b", "Row 3 has a text but no speaker"),
        ("chat_id,role\n1,user\n1,assistant", "a table with the columns chat_id, role"),
        ("Dear diary.\nIt rained.", "text with no speakers"),
    ],
)
def test_an_unclear_text_says_what_is_unclear(text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(text)


def test_a_transcript_copied_from_a_terminal_loses_only_its_colours():
    assert said(load_text("\x1b[1;32mUser:\x1b[0m Hello\n\x1b[34mAssistant:\x1b[0m Hi there")) == SAID_HELLO
