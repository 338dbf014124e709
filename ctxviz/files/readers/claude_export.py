"""Claude's export. One assistant entry holds a whole stretch of text, tool calls and their results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ctxviz.chat import Chat, Json, Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.app_logs import path_to
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_json_text, as_text, dicts, first, join
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles
from ctxviz.files.times import seconds
from ctxviz.files.tool_turns import replies_and_results

NAME = "Claude export"
_INJECTED = "injected_prompt_block"  # memory, the date and the like
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def matches(record: Json) -> bool:
    return "chat_messages" in record and all(
        "sender" in entry for entry in dicts(record["chat_messages"])[:1]
    )


def read(records: Iterable[Json], reading: Reading) -> None:
    for number, record in enumerate(records, 1):
        title = as_text(record.get("name"))
        with reading.attempt("chat", number, title):
            if not isinstance(record.get("chat_messages"), list):
                raise InputError("It has no list of “chat_messages”. Export it from Claude again.")
            limits.check_chat_length(len(record["chat_messages"]))
            entries = _live_branch(record, reading)
            senders = [as_text(entry.get("sender")) for entry in entries]
            roles = assign_roles(senders, reading)
            messages = [
                message
                for entry, sender in zip(entries, senders, strict=True)
                for message in _messages(entry, roles[sender] == "user")
            ]
            reading.add(Chat(tuple(messages), title=title, model=as_text(record.get("model"))), NAME)


def _live_branch(record: Json, reading: Reading) -> list[Json]:
    """Newer exports keep edited and retried messages, with parent links. Older ones are in order."""
    entries = dicts(record["chat_messages"])
    by_id = {as_text(entry.get("uuid")): entry for entry in entries}
    parents = {key: as_text(entry.get("parent_message_uuid")) for key, entry in by_id.items()}
    if len(by_id) < len(entries) or not any(parent and parent in by_id for parent in parents.values()):
        return entries
    leaf = as_text(record.get("current_leaf_message_uuid"))
    live = path_to(leaf if leaf in by_id else next(reversed(by_id)), parents)
    reading.skip("message", "on branches that were edited or regenerated", len(entries) - len(live))
    return [by_id[key] for key in live]


def _messages(entry: Json, is_user: bool) -> Iterator[Message]:
    time = seconds(entry.get("created_at"))
    blocks = dicts(entry.get("content"))
    for block in blocks:
        if block.get("type") == _INJECTED:
            yield Message("system", as_text(block.get("prompt")), injected="context", time=time)
    blocks = [block for block in blocks if block.get("type") != _INJECTED]
    if not any(block.get("text") or block.get("type") != "text" for block in blocks):
        blocks = [{"type": "text", "text": first(entry, "text", "content")}]
    uploads = dicts(entry.get("attachments"))
    for upload in uploads:
        if text := as_text(upload.get("extracted_content")):
            yield Message(
                "system", join(as_text(upload.get("file_name")), text), injected="context", time=time
            )
    if is_user:
        read_out = {as_text(upload.get("file_name")) for upload in uploads if upload.get("extracted_content")}
        names = (as_text(file.get("file_name")) for file in dicts(entry.get("files")))
        files = (
            "image" if name.lower().endswith(_PICTURES) else "file" for name in names if name not in read_out
        )
        text = join(*(as_text(block.get("text")) for block in blocks))
        yield Message("user", text, attachments=tuple(map(attachment, files)), time=time)
        return
    pieces = (replace(_piece(block), time=seconds(block.get("start_timestamp"))) for block in blocks)
    yield from replies_and_results(pieces, time)


def _piece(block: Json) -> Message:
    kind, name = block.get("type"), as_text(block.get("name"))
    if kind == "tool_use":
        call = ToolCall(as_text(block.get("id")), name, as_json_text(as_dict(block.get("input"))))
        return Message("assistant", calls=(call,))
    if kind == "tool_result":
        parts = dicts(block.get("content"))
        text = join(*(as_text(first(part, "text", "title")) for part in parts))
        return Message(
            "tool",
            text or as_text(block.get("content")) or as_text(block.get("message")),
            name=name,
            call_id=as_text(block.get("tool_use_id")),
            attachments=tuple(attachment("image") for part in parts if part.get("type") == "image"),
        )
    return Message("assistant", as_text(block.get("text")), reasoning=as_text(block.get("thinking")))
