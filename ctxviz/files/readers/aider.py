"""Aider's .aider.chat.history.md: `####` opens the user's lines, `>` Aider's own, and the rest is a reply."""

import re
from collections.abc import Iterator
from itertools import groupby

from ctxviz.chat import Chat, Message
from ctxviz.files import limits
from ctxviz.files.loaded import Reading

NAME = "Aider history"
_START = "# aider chat started at "
_SIGN = re.compile(rf"^(?:{_START}\d|> Aider v\d|> Tokens: [\d.,]+k? sent)", re.MULTILINE)
_MODEL = re.compile(r"> (?:Main model|Models?): (\S+)")
_COMMAND = re.compile(r"(?:/([a-z-]+)(?:\s+|$)|!)")
_ASKING = ("ask", "code", "architect", "context", "help")
_THINKING = re.compile(r"<(/?)thinking-content-\w+>")
_BREAK = "  "  # Aider ends the lines that it writes with this, which tells them from a reply's own Markdown


def read(text: str, reading: Reading) -> bool:
    text = text.replace("\xa0", " ")  # as copied from a page
    if not text.lstrip().startswith((_START, "#### ", "> ")) or not _SIGN.search(text):
        return False
    limits.check_count(text.count("\n"), limits.MAX_TRANSCRIPT_LINES, "lines")
    reading.note("Aider's history lacks the prompt, the repository map and the files that were sent.")
    messages: list[Message] = []
    title = model = ""

    def finish() -> None:
        if messages:
            reading.add(Chat(tuple(messages), title=title, model=model), NAME)
        messages.clear()

    for kind, group in groupby(_lines(text.split("\n")), key=lambda line: line[0]):
        lines = [line for _, line in group]
        said = "\n".join(lines).strip()
        if kind == "start":
            finish()
            title = f"Aider, {lines[-1].strip()}"
        elif kind == "status":
            model = next((found[1].rstrip(",") for found in map(_MODEL.match, lines) if found), model)
            reading.skip("line", "of Aider's own output", len(lines))
        elif kind == "reply":
            messages += [Message("assistant", _THINKING.sub(r"<\1think>", said))] * bool(said)
        elif (command := _COMMAND.match(said)) and command[1] not in _ASKING:
            reading.skip("command", "to Aider itself")
            if command[1] in ("clear", "reset"):
                finish()
        else:
            asked = Message("user", said[command.end() :] if command else said)
            is_new = messages[-1:] != [asked]  # it writes the words of /ask a second time
            messages += [asked] * (is_new and asked.text not in ("", "<blank>"))
    finish()
    return True


def _lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line's kind, and its text."""
    has_breaks = any(line.startswith("#### ") and line.endswith(_BREAK) for line in lines)
    kind, in_status, in_code = "", False, False
    for line, is_closed in zip(lines, _closed(lines), strict=True):
        mark, is_own = line.split(" ", 1)[0], line.endswith(_BREAK) if has_breaks else not in_code
        if line.startswith(_START):
            kind, line, in_code = "start", line.removeprefix(_START), False
        elif mark == "####" and is_own:
            kind, line = "user", line[5:].rstrip()
        elif in_status or (mark == ">" and (is_own or (has_breaks and (is_closed or kind == "status")))):
            kind = "status"
        else:
            kind, in_code = "reply", in_code != line.startswith("```")
        in_status = kind == "status" and not is_own  # only its first line has the mark
        yield kind, line


def _closed(lines: list[str]) -> list[bool]:
    """For each line, whether the unmarked lines that follow it, up to a blank one, end as Aider's own do."""
    closed = [False]
    for line in reversed(lines[1:]):
        is_plain = bool(line.strip()) and not line.startswith((">", "#"))
        closed.append(is_plain and (line.endswith(_BREAK) or closed[-1]))
    return closed[::-1]
