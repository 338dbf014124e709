"""WhatsApp's exported chat. The app's own notices stand among the messages, and names may be numbers."""

import re

from ctxviz.chat import Chat, Message
from ctxviz.files import limits
from ctxviz.files.attachments import attachment
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles
from ctxviz.files.times import written_times

NAME = "WhatsApp export"
_STAMP = r"\d{1,4}[./-]\d\d?[./-]\d{2,4},?\s\d\d?:\d\d(?::\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_LINE = re.compile(
    rf"^\u200e?(?:\[({_STAMP})\]\s|({_STAMP})\s[-–]\s)(?:([^:\n]{{1,60}}):(?:\s|$))?", re.MULTILINE
)
_NUMBER = re.compile(r"\W?\+\d|~")
_NOTICE = re.compile(r"\u200e|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end")
_MEDIA = re.compile(r"<Media omitted>|\u200e(?:\w+ omitted|<attached: [^>]+>)")
_DIRECTION_MARKS = "\u200e\u202a\u202c"


def read(text: str, reading: Reading) -> bool:
    if not _LINE.match(text := text.lstrip()):
        return False
    limits.check_count(text.count("\n"), limits.MAX_TRANSCRIPT_LINES, "lines")
    heads = list(_LINE.finditer(text))
    ends = [*(head.start() for head in heads[1:]), len(text)]
    entries = [(head, text[head.end() : end].strip()) for head, end in zip(heads, ends, strict=True)]
    said = [(h, words) for h, words in entries if h[3] and (_MEDIA.match(words) or not _NOTICE.match(words))]
    has_notices = len(said) < len(entries) <= 2 * len(said) + 2
    if not said or not (has_notices or any(_NUMBER.match(head[3]) for head, _ in said)):
        return False  # an ordinary transcript
    reading.skip("notice", "from the app itself", len(entries) - len(said))
    names = [head[3].strip(_DIRECTION_MARKS) for head, _ in said]
    roles = assign_roles(names, reading)
    times = written_times([" ".join((head[1] or head[2]).split()) for head, _ in said], reading)
    messages = (
        Message(roles[name], attachments=(attachment(words),), time=time)
        if _MEDIA.fullmatch(words)
        else Message(roles[name], words, time=time)
        for name, (_, words), time in zip(names, said, times, strict=True)
    )
    reading.add(Chat(tuple(messages)), NAME)
    return True
