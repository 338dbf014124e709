"""Turn messages into the lines that a summary chooses among: whole sentences or clauses, and tool gists."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxviz.chat import Message, Role, ToolCall, excerpt
from ctxviz.memory.worth import is_pleasantry, weigh
from ctxviz.text.own_words import own_words
from ctxviz.text.sections import split
from ctxviz.text.words import sentences

LINE_LENGTH = 200  # A sentence of more characters is taken clause by clause.
GIST_LENGTH = 100

_BULLET = re.compile(r"(?:[-*•>]+|#{1,6}|\d{1,2}[.)])\s+")
_CLAUSE_END = re.compile(r"(?<=[,;])\s+|(?<=[，；])")
_JSON_MARKS = re.compile(r'\\?"|[{}\[\]]')
_OUTCOME = re.compile(
    r"(?i)error|exception|\b(?:fail(?:s|ed|ure)?|fatal|denied|refused|not found|timed out|warning|passed"
    r"|succe(?:ss|eded)|total|must|never|do not)\b|错误|失败|成功"
)


@dataclass(frozen=True, slots=True)
class Line:
    source: int  # the message's index, or -1 in a summary that a person or a model wrote
    role: Role
    text: str
    tool: str = ""
    pasted: bool = False  # from a document that the user pasted, not from their own words
    gap: str = " "  # in a written summary, the white space before it


def lines_of(crossed: Sequence[tuple[int, Message]]) -> Iterator[Line]:
    calls: dict[str, ToolCall] = {}
    answered = {message.call_id for _, message in crossed if message.role == "tool"}
    for index, message in crossed:
        if message.role == "tool":
            call = calls.get(message.call_id) or ToolCall("", message.name, "")
            yield from (Line(index, "tool", text, call.name) for text in _gist(call, message.text))
            continue
        own = set(sentences(own_words(message.text))) if message.role == "user" else None
        for sentence in sentences(message.text):
            pasted = own is not None and sentence not in own
            yield from (Line(index, message.role, text, pasted=pasted) for text in clauses(sentence))
        for call in message.calls:
            calls[call.id] = call
            if call.id not in answered:
                yield Line(index, "tool", f"{_arguments(call)} called".strip(), call.name)


def clauses(sentence: str) -> list[str]:
    """What a summary may quote of a sentence: all but the pleasantries at its ends, in parts if long."""
    if bullet := _BULLET.match(sentence):
        sentence = sentence[bullet.end() :]
    sentence = " ".join(sentence.split())
    if len(sentence) > LINE_LENGTH:
        return split(sentence, LINE_LENGTH)
    edges = [0, *(edge.end() for edge in _CLAUSE_END.finditer(sentence)), len(sentence)]
    while len(edges) > 2 and is_pleasantry(sentence[edges[0] : edges[1]]):
        del edges[0]
    while len(edges) > 2 and is_pleasantry(sentence[edges[-2] : edges[-1]]):
        del edges[-1]
    return [sentence[edges[0] : edges[-1]].rstrip(" ,;，；") or sentence]


def _gist(call: ToolCall, result: str) -> list[str]:
    """What was asked and how the result opens, then up to two later parts that tell an outcome or a rule."""
    if result.lstrip().startswith(("{", "[")):
        result = _unmarked(result)
    pieces = (" ".join(part.split()) for line in sentences(result) for part in split(line, GIST_LENGTH))
    parts = [part for part in dict.fromkeys(pieces) if any(map(str.isalnum, part))] or ["no output"]
    opening, rest = parts[0], 1
    while rest < len(parts) and len(opening) + len(parts[rest]) < GIST_LENGTH:
        opening += ("; " if opening[-1].isalnum() else " ") + parts[rest]
        rest += 1
    outcomes = [part for part in parts[rest:] if _OUTCOME.search(part)]
    best = sorted(outcomes, key=lambda part: weigh(part).lasting)[-2:]
    return [f"{_arguments(call)} {opening}".strip(), *(part for part in outcomes if part in best)]


def _unmarked(json: str) -> str:
    """JSON as plain "key: value, key: value", which is shorter and reads more easily."""
    spaced = json.replace('":', '": ').replace(',"', ', "').replace("\\n", " ")
    return " ".join(_JSON_MARKS.sub("", spaced).split())


def _arguments(call: ToolCall) -> str:
    shown = excerpt(_unmarked(call.arguments[:400]), 60)
    return f"({shown})" if shown else ""
