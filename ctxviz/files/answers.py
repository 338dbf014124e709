"""What a log's record says of the answer to its request: the reply, the bill, or that it was refused."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ctxviz.chat import Chat, Json, Message
from ctxviz.errors import InputError
from ctxviz.files import message_lists, streams
from ctxviz.files.exchanges import Exchange
from ctxviz.files.json_values import as_dict, as_list, as_text, decoded, dicts, first
from ctxviz.files.loaded import Reading
from ctxviz.files.times import TIME_KEYS, seconds
from ctxviz.providers import catalog
from ctxviz.providers.usage import extra_calls, response_usage, tokens, usage_of

_STREAM_KEYS = ("chunks", "response_chunks", "events", "stream")
_STATUS_KEYS = ("status", "status_code", "statusCode", "response_status", "http_status")
_FIRST_ERROR_STATUS = 400


def exchange_of(record: Json, chat: Chat, reading: Reading) -> Exchange:
    given = _response(record)
    response = as_dict(given)
    is_answered = bool(chat.messages) and chat.messages[-1].role == "assistant"
    reply = () if is_answered else _reply(given, record, reading)
    holders = (record, as_dict(record.get("request")), response)
    time = seconds(next(filter(None, (first(holder, *TIME_KEYS) for holder in holders)), None))
    chat = replace(chat, model=_served(chat.model, as_text(first(response, "model", "modelVersion"))))
    usage = response_usage(response, chat.model) or usage_of(record.get("usage"), chat.model)
    if usage and response.get(streams.CUT_OFF):
        usage = replace(usage, output_is_floor=True)
    if usage and "custom_id" in record and not usage.tier:
        usage = replace(usage, tier="batch")
    if usage and response is record:  # the record's own id may be a chat's or a row's
        usage = replace(usage, call="")
    return Exchange(
        chat,
        reply,
        time,
        usage,
        extra_calls(as_dict(response.get("usage")), usage, time) if usage else (),
        id=as_text(response.get("id")),
    )


@lru_cache(maxsize=256)
def _served(asked: str, answered: str) -> str:
    """A gateway's alias or its fallback is billed as the model that answered. A host keeps its price."""
    if not (asked and answered) or asked.endswith(answered) or f"{answered}-v" in asked:
        return asked or answered
    return asked if _listed_as(answered) in ("", _listed_as(asked)) else answered


def _listed_as(name: str) -> str:
    try:
        return catalog.lookup(name).listed_as
    except InputError:
        return ""


def is_refused(record: Json, exchange: Exchange) -> bool:
    """A request that was never run, and so has no bill."""
    if exchange.usage:
        return False
    holders = (record, as_dict(decoded(record.get("response"))), as_dict(_response(record)))
    return any(
        tokens(holder, *_STATUS_KEYS) >= _FIRST_ERROR_STATUS or (holder.get("error") and not exchange.reply)
        for holder in holders
    )


def _response(record: Json) -> Any:
    given = first(record, "response", "response_body", "responseBody", "completion")
    given = decoded(given or as_dict(record.get("output")).get("outputBodyJson") or record)  # Bedrock's
    holder = as_dict(given)
    body = decoded(first(holder, "body", "body_raw"))
    for value in (given, body, *map(holder.get, _STREAM_KEYS)):
        if events := streams.events_of(value):
            return streams.whole(events)
    return as_dict(body) or given


def _reply(given: Any, record: Json, reading: Reading) -> tuple[Message, ...]:
    response = as_dict(given)
    if answers := dicts(first(response, "choices", "candidates")):
        items = [first(answers[0], "message", "content")]
    elif message := as_dict(response.get("output")).get("message"):  # Bedrock's Converse
        items = [message]
    elif isinstance(given, str):
        if streams.is_stream(given):
            reading.skip("response", "streamed in a form that is not known, bill and all")
            return ()
        items = [{"role": "assistant", "content": given}]
    else:
        items = as_list(first(response, "output", "preferred_output") or given) or [response]
    if items[0] is record or not message_lists.is_list(items):
        return ()
    reply = message_lists.read_list(items, reading)[1]
    return tuple(reply) if reply and reply[0].role == "assistant" else ()
