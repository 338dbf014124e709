"""SWE-agent's trajectories. The chat is under `history`, and the usage is one total."""

import json
import zlib
from dataclasses import replace

from ctxviz.chat import Call, Chat, Json, Log, Message, Usage
from ctxviz.files import message_lists
from ctxviz.files.json_values import as_dict, as_list, as_text, decoded, dicts
from ctxviz.files.loaded import Reading
from ctxviz.providers.usage import tokens

NAME = "SWE-agent trajectory"


def matches(record: Json) -> bool:
    return "trajectory" in record and message_lists.is_list(record.get("history"))


def read(records: list[Json], reading: Reading) -> None:
    runs = [record for record in records if matches(record)]
    reading.skip("record", "with no history", len(records) - len(runs))
    for number, run in enumerate(runs, 1):
        with reading.attempt("run", number):
            agent = as_dict(as_dict(decoded(run.get("replay_config"))).get("agent"))
            model = as_text(as_dict(agent.get("model")).get("name"))
            messages = [message for item in dicts(run["history"]) for message in _read_item(item, reading)]
            log = Log(NAME, other_calls=_total(run, model))
            reading.add(Chat(tuple(messages), model=model, log=log), NAME)
            reading.note("SWE-agent may shorten old observations as it sends them. They are shown whole.")


def _read_item(item: Json, reading: Reading) -> list[Message]:
    if calls := as_list(item.get("tool_call_ids")):
        item = item | {"tool_call_id": calls[0]}
    messages = message_lists.read_list([item], reading)[1]
    if not item.get("is_demo"):
        return messages
    # A demonstration was written beforehand: no user typed it, and its replies had no requests.
    return [
        replace(
            message, role="system", injected="context", calls=(), call_id="", parts=(), text=_shown(message)
        )
        for message in messages
    ]


def _shown(message: Message) -> str:
    return "\n".join([message.text, *(f"{call.name} {call.arguments}" for call in message.calls)])


def _total(run: Json, model: str) -> tuple[Call, ...]:
    stats = as_dict(as_dict(run.get("info")).get("model_stats"))
    if not (sent := tokens(stats, "tokens_sent")):
        return ()
    name = f"swe:{sent}:{zlib.crc32(json.dumps(run['history']).encode())}"
    usage = Usage(sent, tokens(stats, "tokens_received"), cache_reported=False, model=model, call=name)
    return (Call(usage, "total", requests=tokens(stats, "api_calls") or 1),)
