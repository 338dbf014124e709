"""Tell the user when most of a file's prose is in none of the chats that were read from it."""

import json
import re
from collections.abc import Iterator, Sequence

from ctxviz.chat import Chat, clean, excerpt

_SAMPLES = 24
_FEWEST = 4  # different phrases that are missing; fewer may be a title and a description
_REACH = 20_000  # characters after a sample's place in which a phrase is looked for
# Words with single spaces between them, or a run of Chinese, Japanese or Korean. No format escapes these.
_PHRASE = re.compile(r"(?<= )(?:[^\W_]{1,20}+,? ){4}[^\W_]{2}|[\u3040-\u9fff\uac00-\ud7af]{8}")


def notice(text: str, chats: Sequence[Chat]) -> str:
    """Empty if at least half of the phrases at even steps through the text were read."""
    if not chats or any(chat.log for chat in chats):  # a log's bodies and bills count what is unread
        return ""
    step = len(text) // _SAMPLES + 1
    found = (_PHRASE.search(text, at, at + min(step + 100, _REACH)) for at in range(0, len(text), step))
    phrases = [phrase[0] for phrase in found if phrase]
    read = "\n".join(piece for chat in chats for piece in _texts(chat))
    missing = [phrase for phrase in phrases if phrase not in read]
    if 2 * len(missing) <= len(phrases) or len(set(missing)) < _FEWEST:
        return ""
    example = re.split(r'["\\\n]', text[(at := text.index(missing[0])) : at + 80])[0]
    return (
        f"Most of the file's text is in no message, such as “{excerpt(clean(example))}”. "
        "If that was sent to the model, the figures are too low."
    )


def _texts(chat: Chat) -> Iterator[str]:
    yield from (chat.title, chat.facts, json.dumps(chat.tools, ensure_ascii=False))
    for message in chat.messages:
        yield from (message.text, message.reasoning, *(call.arguments for call in message.calls))
