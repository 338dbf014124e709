"""ChatGPT's export: each chat is a tree of messages, and `current_node` ends the live branch."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ctxviz.chat import Attachment, Chat, Json, Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.app_logs import join_replies, path_to
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_list, as_text, dicts, first, join
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.providers.usage import tokens

NAME = "ChatGPT export"
_REASONING = ("thoughts", "reasoning_recap")
_CONTEXT_KEYS = ("user_profile", "user_instructions", "model_set_context", "repo_summary")
# Citations and widgets are written between private-use characters, and never shown as text.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]")


def matches(record: Json) -> bool:
    return "mapping" in record and (
        "current_node" in record
        or any("message" in as_dict(node) for node in as_dict(record["mapping"]).values())
    )


def read(records: Iterable[Json], reading: Reading) -> None:
    for number, record in enumerate(records, 1):
        title = as_text(record.get("title"))
        with reading.attempt("chat", number, title):
            reading.add(_chat(record, title, reading), NAME)


def _chat(record: Json, title: str, reading: Reading) -> Chat:
    nodes = record.get("mapping")
    if not isinstance(nodes, dict):
        raise InputError("It has no “mapping” of messages. Export it from ChatGPT again.")
    limits.check_chat_length(len(nodes))
    written = {key: entry for key, node in nodes.items() if (entry := as_dict(as_dict(node).get("message")))}
    live = [
        written[key] for key in _live_branch(nodes, written, record.get("current_node")) if key in written
    ]
    reading.skip("message", "on branches that were edited or regenerated", len(written) - len(live))
    models = (as_text(as_dict(entry.get("metadata")).get("model_slug")) for entry in reversed(live))
    model = next(filter(None, models), as_text(record.get("default_model_slug")))
    pieces = (_message(entry, reading) for entry in live)
    messages = join_replies(piece for piece in pieces if piece.text or piece.role != "system")
    return Chat(tuple(_with_every_call(messages)), title=title, model=model)


def _live_branch(nodes: Json, written: dict[str, Json], current: object) -> list[str]:
    parents = {key: as_text(as_dict(node).get("parent")) for key, node in nodes.items()}
    if not any(parents.values()):
        return list(nodes)
    if as_text(current) not in nodes:
        inner = set(parents.values())
        leaves = [key for key in nodes if key not in inner] or list(nodes)
        current = max(reversed(leaves), key=lambda key: seconds(written.get(key, {}).get("create_time")) or 0)
    return path_to(as_text(current), parents)


def _message(entry: Json, reading: Reading) -> Message:
    author, content, metadata = (
        as_dict(entry.get("author")),
        as_dict(entry.get("content")),
        entry.get("metadata"),
    )
    metadata = as_dict(metadata)
    role, kind, time = author.get("role"), content.get("content_type"), seconds(entry.get("create_time"))
    text, attachments = _content(content)
    if kind == "code":
        text = text or as_text(metadata.get("finished_text"))
    if kind == "user_editable_context" or (role == "system" and kind != "system_error"):
        return Message("system", text, time=time)
    if role == "tool":
        return Message("tool", text, name=as_text(author.get("name")), attachments=attachments, time=time)
    if role == "user" and not metadata.get("is_visually_hidden_from_conversation"):
        files = [as_text(file.get("mime_type")) for file in dicts(metadata.get("attachments"))]
        attachments += tuple(attachment(media) for media in files if not media.startswith("image"))
        return Message("user", text, attachments=attachments, time=time)
    if role != "assistant" or kind in ("model_editable_context", "system_error"):
        return Message("system", text, injected="context", time=time)
    if kind in _REASONING:
        return Message("assistant", reasoning=text, time=time)
    if (recipient := as_text(entry.get("recipient"))) not in ("", "all"):
        return Message("assistant", calls=(ToolCall("", recipient, text),), time=time)
    if not text and not attachments and kind != "text":
        reading.skip("message", "of a kind that holds no text")
    if "\ue200" in text:
        text = _CITATION.sub("", text)
    return Message("assistant", text, attachments=attachments, time=time)


def _content(content: Json) -> tuple[str, tuple[Attachment, ...]]:
    texts, attachments = [], []
    for part in as_list(content.get("parts")):
        if not isinstance(part, dict):
            texts.append(as_text(part))
        elif "text" in part:
            texts.append(as_text(part["text"]))
        else:
            found = attachment(as_text(part.get("content_type")))
            attachments.append(
                Attachment(found.kind, tokens(part, "width") or None, tokens(part, "height") or None)
            )
    if "parts" not in content:
        texts.append(as_text(first(content, "text", "result", "content", "summary")))
        texts += (as_text(content.get(key)) for key in _CONTEXT_KEYS)
        texts += (as_text(first(thought, "content", "summary")) for thought in dicts(content.get("thoughts")))
    return join(*texts), tuple(attachments)


def _with_every_call(messages: list[Message]) -> Iterator[Message]:
    """A result may come in pieces. Tool output that no call asked for, such as an upload, is context."""
    calls = 0
    for is_tool, group in groupby(messages, key=lambda message: message.role == "tool"):
        run = list(group)
        if not is_tool:
            calls = len(run[-1].calls)
            yield from run
        elif calls:
            *whole, last = run[:calls]
            rest = run[len(whole) :]
            pictures = tuple(item for piece in rest for item in piece.attachments)
            yield from whole
            yield replace(last, text=join(*(piece.text for piece in rest)), attachments=pictures)
        else:
            yield from (replace(message, role="system", name="", injected="context") for message in run)
