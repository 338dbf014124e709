"""LibreChat's JSON export. Messages name their parents, and the path to the newest one was sent."""

from collections.abc import Iterator

from ctxviz.chat import Chat, Json, Message, ToolCall
from ctxviz.files import limits
from ctxviz.files.app_logs import path_to
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_json_text, as_text, dicts, first, join
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.files.tool_turns import replies_and_results

NAME = "LibreChat export"


def matches(record: Json) -> bool:
    return any("isCreatedByUser" in entry for entry in (record, *_listed(record)[:1]))


def read(records: list[Json], reading: Reading) -> None:
    loose: dict[str, list[Json]] = {}  # as its API and its database list them
    for record in records:
        if "isCreatedByUser" in record:
            loose.setdefault(as_text(record.get("conversationId")), []).append(record)
    chats = [record for record in records if "isCreatedByUser" not in record]
    for number, record in enumerate([*chats, *({"messages": each} for each in loose.values())], 1):
        title = as_text(record.get("title"))
        with reading.attempt("chat", number, title):
            live = _live_branch(_listed(record), reading)
            reading.skip("message", "that only reported an error", sum(bool(e.get("error")) for e in live))
            options = record | as_dict(record.get("options"))
            prompt = Message("system", as_text(first(options, "promptPrefix", "system")))
            messages = (message for entry in live if not entry.get("error") for message in _messages(entry))
            models = (as_text(entry.get("model")) for entry in (*reversed(live), options))
            model = next((name for name in models if name and not name.startswith(("agent_", "asst_"))), "")
            reading.add(Chat((prompt, *messages), title=title, model=model), NAME)


def _listed(record: Json) -> list[Json]:
    return dicts(first(record, "messagesTree", "messages"))


def _live_branch(roots: list[Json], reading: Reading) -> list[Json]:
    entries: dict[str, Json] = {}
    parents: dict[str, str] = {}
    waiting = [(entry, "") for entry in reversed(roots)]
    while waiting:
        entry, holder = waiting.pop()
        key = as_text(entry.get("messageId")) or f"#{len(entries)}"
        entries[key], parents[key] = entry, holder or as_text(entry.get("parentMessageId"))
        waiting += ((child, key) for child in reversed(dicts(entry.get("children"))))
    limits.check_chat_length(len(entries))
    inner = set(parents.values())
    if inner.isdisjoint(entries) and len(inner) <= 1:
        return list(entries.values())
    leaves = [key for key in entries if key not in inner] or list(entries)
    live = path_to(max(reversed(leaves), key=lambda key: _time(entries[key]) or 0), parents)
    reading.skip("message", "on branches that were edited or regenerated", len(entries) - len(live))
    return [entries[key] for key in live]


def _time(entry: Json) -> float | None:
    return seconds(entry.get("createdAt"))


def _messages(entry: Json) -> Iterator[Message]:
    parts, text = dicts(entry.get("content")), as_text(entry.get("text"))
    if entry.get("isCreatedByUser"):
        files = tuple(attachment(as_text(file.get("type"))) for file in dicts(entry.get("files")))
        text = text or join(*(_text(part.get("text")) for part in parts))
        yield Message("user", text, attachments=files, time=_time(entry))
    else:
        pieces = [piece for part in parts for piece in _pieces(part)] or [Message("assistant", text)]
        yield from replies_and_results(pieces, _time(entry))


def _pieces(part: Json) -> Iterator[Message]:
    kind = part.get("type")
    if kind == "text":
        yield Message("assistant", _text(part.get("text")))
    elif kind == "think":
        yield Message("assistant", reasoning=_text(part.get("think")))
    elif kind == "tool_call":
        call = as_dict(part.get("tool_call"))
        call = call | as_dict(call.get("function"))
        call_id, name = as_text(call.get("id")), as_text(first(call, "name", "type"))
        yield Message(
            "assistant", calls=(ToolCall(call_id, name, as_json_text(first(call, "args", "arguments"))),)
        )
        yield Message("tool", as_json_text(call.get("output")), name=name, call_id=call_id)
    elif kind in ("image_file", "image_url"):
        yield Message("assistant", attachments=(attachment("image"),))


def _text(value: object) -> str:
    return as_text(as_dict(value).get("value") or value)
