"""Open WebUI's export. Each chat is a tree, and `currentId` ends the live branch."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ctxviz.chat import Call, Chat, Json, Log, Message, ToolCall, Usage
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.app_logs import path_to
from ctxviz.files.attachments import attachment
from ctxviz.files.json_values import as_dict, as_json_text, as_list, as_text, decoded, dicts, first, join
from ctxviz.files.loaded import Reading
from ctxviz.files.times import seconds
from ctxviz.files.tool_turns import replies_and_results
from ctxviz.providers.openai import responses
from ctxviz.providers.usage import usage_of

NAME = "Open WebUI export"
# A reply's thinking and tool calls are written into its text, as folds.
_FOLD = re.compile(r'<details type="(reasoning|tool_calls)"([^<>]*+)>\s*+(?:<summary>[^<]*+</summary>)?')
_ATTRIBUTE = re.compile(r'\s(\w++)="([^"]*+)"')
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


def matches(record: Json) -> bool:
    return any("role" in as_dict(entry) for entry in as_dict(_history(record).get("messages")).values())


def read(records: Iterable[Json], reading: Reading) -> None:
    for number, record in enumerate(records, 1):
        chat = record | as_dict(record.get("chat"))
        title = as_text(chat.get("title"))
        with reading.attempt("chat", number, title):
            live, others = _branches(chat)
            reading.skip("message", "on branches that were edited or regenerated", len(others))
            prompt = Message(
                "system", as_text(as_dict(chat.get("params")).get("system") or chat.get("system"))
            )
            models = (*(entry.get("model") for entry in reversed(live)), *as_list(chat.get("models")))
            calls = tuple(Call(bill, "rewound", _time(e)) for e in others if (bill := _usage(e)))
            messages = (prompt, *(message for entry in live for message in _messages(entry)))
            model = next(filter(None, map(as_text, models)), "")
            log = Log(NAME, other_calls=calls) if calls else None
            reading.add(Chat(messages, title=title, model=model, log=log), NAME)


def _history(record: Json) -> Json:
    return as_dict((as_dict(record.get("chat")) or record).get("history"))


def _branches(chat: Json) -> tuple[list[Json], list[Json]]:
    """The live messages in order, and all the others."""
    history = _history(chat)
    entries = {key: entry for key, entry in as_dict(history.get("messages")).items() if as_dict(entry)}
    limits.check_chat_length(len(entries))
    if not entries:
        return dicts(chat.get("messages")), []
    parents = {key: as_text(entry.get("parentId")) for key, entry in entries.items()}
    if (leaf := as_text(first(history, "currentId", "current_id"))) not in entries:
        leaves = entries.keys() - parents.values() or entries.keys()
        leaf = max((key for key in reversed(entries) if key in leaves), key=lambda k: _time(entries[k]) or 0)
    return [entries.pop(key) for key in path_to(leaf, parents)], list(entries.values())


def _time(entry: Json) -> float | None:
    return seconds(entry.get("timestamp"))


def _usage(entry: Json) -> Usage | None:
    return usage_of(first(entry, "usage", "info"), as_text(entry.get("model")))


def _messages(entry: Json) -> list[Message]:
    role, content = entry.get("role"), entry.get("content")
    text = as_text(content) or join(*(as_text(part.get("text")) for part in dicts(content)))
    if role in ("user", "system"):
        kinds = (as_text(first(file, "content_type", "type")) for file in dicts(entry.get("files")))
        return [Message(role, text, attachments=tuple(map(attachment, kinds)), time=_time(entry))]
    if role != "assistant":
        raise InputError(
            "A message is neither the user's nor the assistant's. Export it from Open WebUI again."
        )
    pieces = list(_pieces(text)) if text else responses.read_items(dicts(entry.get("output")))
    messages = replies_and_results(pieces or [Message("assistant")], _time(entry))
    last = max((at for at, message in enumerate(messages) if message.role == "assistant"), default=None)
    return [replace(m, usage=_usage(entry)) if at == last else m for at, m in enumerate(messages)]


def _pieces(text: str) -> Iterator[Message]:
    start = 0
    while (fold := _FOLD.search(text, start)) and (end := text.find("</details>", fold.end())) >= 0:
        if before := text[start : fold.start()].strip():
            yield Message("assistant", before)
        inside, start = html.unescape(text[fold.end() : end].strip()), end + len("</details>")
        if fold[1] == "reasoning":
            yield Message("assistant", reasoning=_QUOTE_MARK.sub("", inside))
            continue
        fields = {key: html.unescape(value) for key, value in _ATTRIBUTE.findall(fold[2])}
        call = ToolCall(
            fields.get("id", ""), fields.get("name", "tool"), _unquoted(fields.get("arguments", ""))
        )
        yield Message("assistant", calls=(call,))
        yield Message("tool", _unquoted(fields.get("result") or inside), name=call.name, call_id=call.id)
    if rest := text[start:].strip():
        yield Message("assistant", rest)


def _unquoted(text: str) -> str:
    """Arguments and results are often a JSON string that holds the text."""
    values = as_list(decoded(f"[{text}]")) if text.startswith('"') else []
    return as_json_text(values[0]) if len(values) == 1 else text
