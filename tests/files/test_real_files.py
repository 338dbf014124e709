import json

from ctxviz.files import load


def test_real_files_are_read_as_labelled(shared):
    folder = shared / "data" / "chats"
    cases = json.loads((folder / "expected.json").read_text("utf-8"))
    assert cases
    for case in cases:
        loaded = load(folder / case["file"])
        said = [(m.role, m.text.strip()[:60]) for m in loaded.chats[0].messages if m.text.strip()]
        typed = [text for role, text in said if role == "user"]
        replies = [None, *(text for role, text in said if role == "assistant")]
        wanted = [
            case[key] for key in ("conversations", "user_texts", "first_user_text", "last_assistant_text")
        ]
        assert [len(loaded.chats), len(typed), typed[0], replies[-1]] == wanted, case["file"]
