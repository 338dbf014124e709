"""A day's file of a Slack export. `user` is the sender's id, and a message with a `bot_id` is the bot's."""

import re
from collections import defaultdict

from ctxviz.chat import Chat, Json, Message
from ctxviz.files.json_values import as_dict, as_text, first
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles
from ctxviz.files.times import oldest_first, seconds

NAME = "Slack export"
_USER_ID = re.compile(r"[UW][A-Z0-9]+")
_SPOKEN = (None, "bot_message", "thread_broadcast", "file_share", "me_message")


def matches(record: Json) -> bool:
    has_sender = "bot_id" in record or bool(_USER_ID.fullmatch(as_text(record.get("user"))))
    return has_sender and record.keys() >= {"type", "ts", "text"} and "role" not in record


def read(records: list[Json], reading: Reading) -> None:
    threads: dict[str, list[Json]] = defaultdict(list)
    for record in records:
        if record.keys() >= {"ts", "text"} and record.get("subtype") in _SPOKEN:
            threads[as_text(record.get("thread_ts"))].append(record)
        else:
            reading.skip("notice", "from Slack itself")
    has_bot = any(map(_is_bots, records))
    for number, thread in enumerate(threads.values(), 1):
        with reading.attempt("thread", number):
            thread = oldest_first(thread, lambda each: seconds(each["ts"]), reading)
            speakers = [("assistant" if _is_bots(e) else "user") if has_bot else _name(e) for e in thread]
            roles = assign_roles(speakers, reading)
            messages = (
                Message(roles[speaker], _unescaped(as_text(each["text"])), time=seconds(each["ts"]))
                for speaker, each in zip(speakers, thread, strict=True)
            )
            reading.add(Chat(tuple(messages)), NAME)


def _is_bots(record: Json) -> bool:
    return bool(record.get("bot_id")) or record.get("subtype") == "bot_message"


def _name(record: Json) -> str:
    return as_text(first(as_dict(record.get("user_profile")), "real_name", "name") or record.get("user"))


def _unescaped(text: str) -> str:
    """Slack escapes these three, and no others."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
