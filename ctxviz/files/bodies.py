"""Read records that each hold a list of messages, as separate chats or as one log of requests."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ctxviz.chat import Chat, Json, Message, excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits, message_lists
from ctxviz.files.answers import exchange_of, is_refused
from ctxviz.files.dialects import converse, gemini, langchain
from ctxviz.files.exchanges import Exchange, join_runs
from ctxviz.files.json_values import as_dict, as_id, as_json_text, as_list, as_text, decoded, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import oldest_first
from ctxviz.providers.openai.wire import from_openai
from ctxviz.providers.table import provider_of

_LIST_KEYS = (
    *("messages", "contents", "input", "conversations", "conversation", "history", "chat_history"),
    *("chat_messages", "turns", "dialog", "dialogue", "chat", "prompt"),
)
_REQUEST_KEYS = ("request", "body", "request_body", "requestBody", "payload", "params", "kwargs")
_WRAPPER_DEPTH = 3
_NOT_A_CHAT = re.compile(r"embed|moderation|rerank|\btts\b")


@dataclass(frozen=True)
class _Found:
    body: Json
    items: list[Any]
    path: tuple[str, ...]  # the keys that lead from the record to the list


class _Entry(NamedTuple):
    number: int
    record: Json
    name: str  # of its dialect
    found: _Found
    exchange: Exchange

    @property
    def is_sendable(self) -> bool:
        """Whether it is a body for OpenAI or Anthropic, as it stands."""
        is_native = self.name in (message_lists.OPENAI, message_lists.ANTHROPIC, message_lists.RESPONSES)
        return is_native and self.found.path[-1] in ("messages", "input")


def holds_messages(record: Json) -> bool:
    return _find(record) is not None


def read_bodies(records: list[Json], reading: Reading) -> None:
    limits.check_count(len(records), limits.MAX_CHATS, "chats or requests")
    entries: list[_Entry] = []
    for number, record in enumerate(records, 1):
        title = as_id(first(record, "title", "name", "custom_id", "id"))
        with reading.attempt("record", number, title):
            if not (found := _find(record)):
                raise InputError('It holds no messages. Give it a list of them under "messages".')
            if found.path[-1] == "messages" and converse.matches(found.body):
                body = converse.as_anthropic(found.body)
                found = _Found(body, body["messages"], found.path)
            name, chat = _chat(found, reading)
            chat = replace(chat, title=title, model=chat.model or _wrappers_model(record, found.path))
            if found.path[-1] in ("input", "contents") and _NOT_A_CHAT.search(chat.model):
                raise InputError(f"It is a call to {excerpt(chat.model)}, which is not a chat model.")
            follows = as_text(found.body.get("previous_response_id"))
            exchange = replace(exchange_of(record, chat, reading), follows=follows)
            entries.append(_Entry(number, record, name, found, exchange))
    entries = _without_prefill(_without_refused(entries, reading), reading)
    _note_missing_usage(entries, reading)
    if log := _as_log(entries, reading):
        name = next((entry.name for entry in log if entry.name != message_lists.OPENAI), message_lists.OPENAI)
        exchanges = list(map(_with_body, log))
        chats = join_runs(exchanges)
        grows = len(chats) < len(log) and len({len(entry.exchange.sent.messages) for entry in log}) > 1
        is_joined = grows or any(entry.exchange.sent.model for entry in log)
        if is_joined or log[0].is_sendable:
            reading.log += (each.logged for each in exchanges if each.logged)
        if is_joined:
            for chat in chats:
                reading.add(replace(chat, title=""), f"Log of {name} requests")
            return
    for entry in entries:
        exchange = _with_body(entry) if entry.exchange.usage and not _reply_at_end(entry) else entry.exchange
        chat = join_runs([exchange])[0] if exchange.reply or exchange.logged else exchange.sent
        reading.add(chat, f"{entry.name} messages")


def _note_missing_usage(entries: list[_Entry], reading: Reading) -> None:
    missing = [entry for entry in entries if not entry.exchange.usage]
    if 0 < len(missing) < len(entries):
        is_unasked = any(e.found.body.get("stream") and e.name == message_lists.OPENAI for e in missing)
        reading.note(
            f"No usage is recorded for {len(missing):,} of the {len(entries):,} requests, so the bill leaves "
            f"{'it' if len(missing) == 1 else 'them'} out."
            + " A streamed OpenAI chat has usage only if it sets stream_options.include_usage."
            * is_unasked
        )


def _as_log(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """The requests in the order of sending. Empty for a data set, whose records stay apart even if alike."""
    asking = [e.exchange.sent for e in entries if e.exchange.sent.messages and not _reply_at_end(e)]
    if len(entries) < 2 or len(asking) * 2 <= len(entries):
        return []
    is_wrapped = all(key in _REQUEST_KEYS for key in entries[0].found.path[:-1])
    if not is_wrapped and not any(chat.model for chat in asking):
        return []
    entries = oldest_first(entries, lambda entry: entry.exchange.time, reading)
    times = [time for entry in entries if (time := entry.exchange.time) is not None]
    if len(times) == len(entries) and times != sorted(times):
        reading.note("The requests were put in order of time.")
        return sorted(entries, key=lambda entry: entry.exchange.time or 0)
    return entries


def _reply_at_end(entry: _Entry) -> Message | None:
    messages = entry.exchange.sent.messages
    return messages[-1] if messages and messages[-1].role == "assistant" else None


def _without_refused(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """With nothing else in the file they stay, since their size may be why they were refused."""
    answered = [e for e in entries if _reply_at_end(e) or not is_refused(e.record, e.exchange)]
    if entries and not answered:
        reading.note("Every request in the file was refused, so none was billed.")
        return [entry._replace(exchange=replace(entry.exchange, reply=())) for entry in entries]
    reading.skip("request", "that failed, with nothing billed", len(entries) - len(answered))
    return answered


def _without_prefill(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """Requests that all end with the same unfinished reply were starting it for the model."""
    started = [(e, reply) for e in entries if e.exchange.sent.model and (reply := _reply_at_end(e))]
    texts = {reply.text.strip() for _, reply in started}
    if len(started) < 2 or len(texts) > 1 or not (text := texts.pop()) or text[-1] in ".!?。":
        return entries
    reading.note(f"Requests end with the assistant's “{excerpt(text, 30)}”, which was read as a prefill.")
    asked = {
        e.number: exchange_of(
            e.record, replace(e.exchange.sent, messages=e.exchange.sent.messages[:-1]), reading
        )
        for e, _ in started
    }
    return [entry._replace(exchange=asked.get(entry.number, entry.exchange)) for entry in entries]


def _with_body(entry: _Entry) -> Exchange:
    """A body that no provider would take, such as one whose user is "Human", is written anew."""
    body, is_chat = entry.found.body, entry.found.path[-1] == "messages"
    roles = (as_dict(item).get("role", None if is_chat else "user") for item in entry.found.items)
    is_valid = isinstance(body.get("model") or "", str) and all(role in message_lists.ROLES for role in roles)
    if not (entry.is_sendable and is_valid):
        return entry.exchange.with_body(entry.number)
    limits.check_nesting(body)
    return entry.exchange.with_body(entry.number, body)


def _wrappers_model(record: Json, path: tuple[str, ...]) -> str:
    """Gateways name the model beside the body, and a response names it too."""
    holders = [record]
    for key in path[:-1]:
        holders.insert(0, as_dict(decoded(holders[0][key])))
    holders.append(as_dict(record.get("response")))
    names = (as_text(first(holder, "model", "modelId", "model_id")) for holder in holders)
    return next(filter(None, names), "")


def _find(record: Json, path: tuple[str, ...] = ()) -> _Found | None:
    for key in _LIST_KEYS:
        value = record.get(key)
        value = decoded(value) if key != "prompt" else value
        if isinstance(value, list) and len(value) == 1 and message_lists.is_list(value[0]):
            value = value[0]  # LangChain's callbacks pass a batch of one
        if message_lists.is_list(value):
            return _Found(record, as_list(value), (*path, key))
    for key in ("input", "contents"):
        if isinstance(record.get(key), str) and ("model" in record or "instructions" in record):
            return _Found(record, [{"role": "user", "content": record[key]}], (*path, key))
    if gemini.matches(as_dict(record.get("contents"))):
        return _Found(record, [record["contents"]], (*path, "contents"))
    if len(path) < _WRAPPER_DEPTH:
        for key in sorted(record, key=lambda key: key not in _REQUEST_KEYS):
            inner = decoded(record[key]) if key in _REQUEST_KEYS else record[key]
            if isinstance(inner, dict) and (found := _find(inner, (*path, key))):
                return found
    return None


def _chat(found: _Found, reading: Reading) -> tuple[str, Chat]:
    body = as_dict(found.body.get("config")) | found.body  # where Gemini's SDK keeps the rest
    name, messages = message_lists.read_list(found.items, reading)
    messages = oldest_first(messages, lambda m: m.time, reading, lambda m: m.role == "assistant")
    system = first(body, "system", "instructions", "system_prompt") or gemini.instruction(body)
    if system and isinstance(system, str | list):
        messages.insert(0, from_openai({"role": "system", "content": system}))
    model = as_text(body.get("model")).removeprefix("models/")
    if name == langchain.NAME:
        model = next(filter(None, map(langchain.model, reversed(dicts(found.items)))), model)
    if name == message_lists.OPENAI and found.path[-1] == "input":
        name = message_lists.RESPONSES
    elif name == message_lists.OPENAI and (
        "anthropic_version" in body or provider_of(model).wire == message_lists.ANTHROPIC
    ):
        name = message_lists.ANTHROPIC
    tools = message_lists.read_tools(first(body, "tools", "functions"), reading)
    facts = body.get("facts") or ""
    facts = "\n".join(map(as_json_text, facts if isinstance(facts, list) else [facts]))
    return name, Chat(tuple(messages), facts=facts, tools=tools, model=model)
