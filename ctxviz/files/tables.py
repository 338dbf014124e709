"""Read a table as chats: find which column holds the speaker, the text and the time, then read the rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxviz.chat import Chat, Message, Role
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.json_values import join
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles, check_speakers, role_of
from ctxviz.files.times import oldest_first, written_times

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


def column_key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name[:60].casefold())


def is_label(name: str) -> bool:
    """True for a column that says where or when, and so cannot be the text."""
    return column_key(name) in ("id", *_CHAT.split(), *_TIME.split())


def find_columns(names: Sequence[str]) -> Columns | None:
    return _find(tuple(name[:60] for name in names[:200]))


@lru_cache(maxsize=64)  # every record of a file has much the same keys
def _find(names: tuple[str, ...]) -> Columns | None:
    places = {column_key(name): place for place, name in reversed(list(enumerate(names)))}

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


Row = tuple[int, list[str]]  # where it is in the file, and its cells


def read_rows(rows: list[Row], columns: Columns, name: str, reading: Reading) -> None:
    limits.check_count(len(rows), limits.MAX_FILE_MESSAGES, "rows")
    stamps = [f"{_cell(row, columns.date)} {_cell(row, columns.time)}".strip() for row in rows]
    chats: dict[str, list[tuple[Row, float | None]]] = defaultdict(list)
    title = ""
    for row, time in zip(rows, written_times(stamps, reading), strict=True):
        title = _cell(row, columns.chat) or title  # merged cells leave the rows below them empty
        chats[title].append((row, time))
    if columns.sides and columns.chat is None and len(rows) > 1:
        reading.note(
            "The rows were read as turns of one chat. To keep them apart, add a conversation_id column."
        )

    def is_reply(timed: tuple[Row, float | None]) -> bool:
        return role_of(_cell(timed[0], columns.speaker)) == "assistant"

    for number, (title, timed) in enumerate(chats.items(), 1):
        with reading.attempt("chat", number, title):
            limits.check_chat_length(len(timed))
            timed = oldest_first(timed, lambda each: each[1], reading, is_reply)
            messages = (
                _from_sides(timed, columns) if columns.sides else _from_speakers(timed, columns, reading)
            )
            model = next(filter(None, (_cell(row, columns.model) for row, _ in reversed(timed))), "")
            reading.add(Chat(tuple(messages), title=title, model=model), name)


def _from_speakers(
    timed: list[tuple[Row, float | None]], columns: Columns, reading: Reading
) -> Iterator[Message]:
    said = [(row, time) for row, time in timed if _cell(row, columns.text)]
    reading.skip("row", "with no text", len(timed) - len(said))
    for row, _ in said:
        if not _cell(row, columns.speaker):
            raise InputError(f"Row {row[0]:,} has a text but no speaker. Fill in who said it.")
    check_speakers([_cell(row, columns.speaker) for row, _ in said])
    roles = assign_roles((_cell(row, columns.speaker) for row, _ in said), reading)
    for row, time in said:
        yield Message(roles[_cell(row, columns.speaker)], _cell(row, columns.text), time=time)


def _from_sides(timed: list[tuple[Row, float | None]], columns: Columns) -> Iterator[Message]:
    system = ""
    for row, time in timed:
        for role in dict.fromkeys(role for role, _ in columns.sides):
            text = join(*(_cell(row, column) for side, column in columns.sides if side == role))
            if role != "system" or text != system:
                yield Message(role, text, time=time)
            if role == "system":
                system = text


def _cell(row: Row, column: int | None) -> str:
    return row[1][column].strip() if column is not None and column < len(row[1]) else ""
