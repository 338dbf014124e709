"""The lines of a transcript that may name a speaker."""

import re
from dataclasses import dataclass
from typing import Literal

from ctxviz.files.speakers import is_certain, plain

_HEAD = 160  # no label is longer, so no pattern sees more of a line than this
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{4}})"
)
_CLOCK = (
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap]\.?m\b\.?)?(?:Z|\s?(?:UTC|GMT))?(?: ?[+-]\d\d:?\d\d)?"
)
_STAMP = rf"(?:{_DATE}(?:(?:T|,? |,? at | - ){_CLOCK})?|{_CLOCK})"
_MARKS = r"[*_`]{0,4}"
_LABEL = re.compile(
    r"(?:\d{1,5}[.)] )?[\W_]{0,12}?"  # numbering, bullets, quotes, heading marks, emoji
    rf"(?:(?P<before>{_STAMP})[\W_]{{1,10}}?)?"
    r"(?P<name>[^\W\d_](?:[^\W_]|[.'’_-](?=[^\W_])){0,29}+"
    r"(?:\.? (?!said\b|at \d)(?:[^\W\d_]|\d(?!\d*[:/-]))[\w.'’-]{0,20}?\b){0,2}?)"
    rf"(?: said)?{_MARKS}[\]>]?"
    rf"(?:[ ,(\[*_@|·•–—-]{{1,6}}(?:at )?(?P<after>{_STAMP})[)\]]?| ?\([^()]{{1,40}}\))?"
    rf"{_MARKS} ?(?:(?P<colon>[:：])(?:[*_]{{1,3}}(?=\s|$)|(?<=[:：])\*\*(?!.*\*\*))?|[#=* -]*$|(?<=[\]>]) )",
    re.IGNORECASE,
)
_LEADING_STAMP = re.compile(
    rf"\s*(?:[*_]{{0,2}}[\[(]({_STAMP})[\])][*_]{{0,2}}"
    rf"|[*_>]{{0,2}} ?({_STAMP})[*_]{{0,2}}[ \t]*(?=\n\s*\S))",
    re.IGNORECASE,
)
_FENCE = re.compile(r"\s{0,8}(`{3,20}|~{3,20})([^`]*)")


@dataclass(frozen=True)
class Label:
    line: int
    name: str
    style: Literal["heading", "inline", "alone"]
    stamp: str
    rest: str  # the text that follows on the same line

    @property
    def key(self) -> str:
        return plain(self.name)


def find_labels(lines: list[str]) -> list[Label]:
    """Every label outside a code block. A fence that never closes hides nothing."""
    labels: list[Label] = []
    fence, inside = "", 0
    for number, line in enumerate(lines):
        label = _label(number, line)
        mark = _FENCE.fullmatch((label.rest if label and not fence and label.rest else line)[:_HEAD])
        if label:
            labels.append(label)
        if mark and fence and mark[1].startswith(fence) and not mark[2].strip():
            del labels[inside:]
            fence = ""
        elif mark and (not fence or mark[1] == fence):
            fence, inside = mark[1], len(labels)
    return labels


def take_stamp(text: str) -> tuple[str, str]:
    """A timestamp that opens a message, in brackets or on a line of its own, and the rest."""
    found = _LEADING_STAMP.match(text[:_HEAD])
    return (found[1] or found[2], text[found.end() :]) if found else ("", text)


def _label(number: int, line: str) -> Label | None:
    line = line.strip()
    head = line[:_HEAD].replace("\xa0", " ").replace("\t", " ")
    if len(line) > 80 and not any(mark in head for mark in ":：]>"):
        return None
    found = _LABEL.match(head)
    if not found or line[found.end() :].startswith("//"):
        return None
    stamp, rest = found["before"] or found["after"] or "", line[found.end() :].strip()
    if head.startswith("#"):
        return Label(number, found["name"], "heading", stamp, rest)
    if found["colon"] or rest:
        return Label(number, found["name"], "inline", stamp, rest)
    if stamp or head.lstrip("> ").startswith(("**", "__", "_*", "[")) or is_certain(found["name"]):
        return Label(number, found["name"], "alone", stamp, rest)
    return None
