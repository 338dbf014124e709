"""What each column of a table, or each key of a flat record, holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxviz.chat import Role

# In each list the likeliest name comes first. Names are compared without case, spaces or punctuation.
_SPEAKER = (
    "role speaker from sender author authorrole senderrole speakerrole sendertype authortype messagetype "
    "who participant actor party"
)
_LOOSE_SPEAKER = "type source name speakername sendername authorname username user"
_TEXT = (
    "content text message value utterance body msg messagetext messagecontent messagebody said dialogue "
    "transcript"
)
_QUESTION = (
    "prompt question instruction user human usermessage userinput userprompt userquery query input "
    "customer request message"
)
_ANSWER = (
    "response answer completion assistant ai bot gpt chatgpt assistantmessage assistantresponse "
    "airesponse botresponse botmessage modelresponse reply output agent"
)
_SYSTEM = "system systemprompt systemmessage"
_CHAT = (
    "conversationid chatid sessionid threadid dialogueid dialogid convid convoid conversation chat "
    "session thread ticketid conversationtitle"
)
_TIME = "timestamp datetime createdat createtime sentat time ts created date"
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Columns:
    """Either a speaker and a text, or one column for each side."""

    speaker: int | None = None
    text: int = 0
    sides: tuple[tuple[Role, int], ...] = ()
    chat: int | None = None
    time: int | None = None
    date: int | None = None  # only beside a separate time
    model: int | None = None


def key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name[:60].casefold())


def is_label(name: str) -> bool:
    """True for a column that says where or when, and so cannot be the text."""
    return key(name) in ("id", *_CHAT.split(), *_TIME.split())


def find(names: Sequence[str]) -> Columns | None:
    return _find(tuple(name[:60] for name in names[:200]))


@lru_cache(maxsize=64)  # every record of a file has much the same keys
def _find(names: tuple[str, ...]) -> Columns | None:
    places = {key(name): place for place, name in reversed(list(enumerate(names)))}

    def place(choices: str) -> int | None:
        return next((places[choice] for choice in choices.split() if choice in places), None)

    speaker, text, question, answer = place(_SPEAKER), place(_TEXT), place(_QUESTION), place(_ANSWER)
    sides: list[tuple[Role, int | None]] = []
    if speaker is None or text is None:
        speaker = place(_LOOSE_SPEAKER)
        if question is not None and answer is not None:
            speaker, sides = None, [("system", place(_SYSTEM)), ("user", question), ("assistant", answer)]
            if question == places.get("instruction"):  # Alpaca's "input" goes with its instruction
                sides.insert(2, ("user", place("input")))
        elif speaker is None or text is None:
            return None
    time = place(_TIME)
    return Columns(
        speaker,
        text or 0,
        tuple((role, column) for role, column in sides if column is not None),
        chat=place(_CHAT),
        time=time,
        date=place("date") if time == place("time") else None,
        model=place("model modelname"),
    )
