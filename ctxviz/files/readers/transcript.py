"""A plain or Markdown transcript, whose speakers are labels or headings."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from ctxviz.chat import Chat, Message, Role, excerpt
from ctxviz.errors import InputError
from ctxviz.files import limits
from ctxviz.files.loaded import Reading
from ctxviz.files.speakers import assign_roles, is_certain, plain, role_of, unclear
from ctxviz.files.times import written_times

NAME = "Transcript"
_SIDES = {"user", "assistant"}
_FIELDS = ("role", "from", "speaker", "sender", "author", "type")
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
_STAMP_NAME = r"(?:(?:time(?:stamp)?|date|(?:sent|created)(?: at| on)?)[*_]{0,2}:?[*_]{0,2} )"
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
    rf"|(?:[>-] ?)?[*_]{{0,2}} ?{_STAMP_NAME}?({_STAMP})[*_]{{0,2}}[ \t]*(?=\n\s*\S))",
    re.IGNORECASE,
)
_NAMED_STAMP = re.compile(rf"[\W_]{{0,4}}{_STAMP_NAME}{_STAMP}[*_]{{0,2}}", re.IGNORECASE)
_FENCE = re.compile(r"\s{0,8}(`{3,20}|~{3,20})([^`]*)")


@dataclass(frozen=True)
class _Label:
    line: int
    name: str
    style: Literal["heading", "inline", "alone", "said"]
    stamp: str
    rest: str  # the text that follows on the same line

    @property
    def key(self) -> str:
        return plain(self.name)


def read(text: str, reading: Reading) -> bool:
    """False if no speakers can be found."""
    limits.check_count(text.count("\n"), limits.MAX_TRANSCRIPT_LINES, "lines")
    lines = text.split("\n")
    labels = _in_one_style(_find_labels(lines))
    _refuse_fields(labels)
    labels = _speakers(labels, reading)
    if not labels:
        return False
    limits.check_chat_length(len(labels))
    roles = assign_roles((label.name for label in labels), reading)
    stamps, texts = [], []
    for label, end in zip(labels, [*(label.line for label in labels[1:]), len(lines)], strict=True):
        said = _trimmed([label.rest, *lines[label.line + 1 : end]])
        stamp, said = (label.stamp, said) if label.stamp else _take_stamp(said)
        stamps.append(stamp)
        texts.append(said.strip())
    title, opening = _preamble(lines[: labels[0].line], reading)
    times = written_times(stamps, reading)
    messages = (
        Message(roles[label.name], said, time=time)
        for label, said, time in zip(labels, texts, times, strict=True)
    )
    reading.add(Chat((Message("system", opening), *messages), title=title), NAME)
    return True


def _refuse_fields(labels: list[_Label]) -> None:
    """Lines such as "role: user" are the fields of a message, as in YAML, and nobody's words."""
    fields = [each for each in labels if each.key in _FIELDS and role_of(each.rest.strip("\"', "))]
    if len(fields) > sum(is_certain(label.name) for label in labels):
        raise InputError(
            f"Found lines such as “{fields[0].name}: {excerpt(fields[0].rest, 20)}”, which look like YAML or "
            "another list of fields. Save the messages as JSON, or as lines such as “User: Hello”."
        )


def _in_one_style(labels: list[_Label]) -> list[_Label]:
    """Where headings name both sides, a line such as "User: x" beneath one is text. So for each style."""
    for style in dict.fromkeys(label.style for label in labels if role_of(label.name) in _SIDES):
        alike = [label for label in labels if label.style == style]
        if {role_of(label.name) for label in alike} >= _SIDES:
            return alike
    return labels


def _speakers(labels: list[_Label], reading: Reading) -> list[_Label]:
    """Leave out the labels that are only text, such as "Note:" inside a reply."""
    keys = {label.key for label in labels if is_certain(label.name)}
    known = {role_of(key) for key in keys} & _SIDES
    if not known:
        keys |= _two_speakers(labels)
    elif len(known) == 1:
        keys |= _other_side(labels, keys, known)
    if not {role_of(key) for key in keys} & {*_SIDES, None}:
        return []
    chosen = [
        label for label in labels if label.key in keys or (label is labels[0] and label.key == "developer")
    ]
    others = Counter(
        label.name for label in labels if label.key not in keys and label.style == chosen[0].style
    )
    if len(known) < 2 and (often := [name for name, count in others.most_common(1) if count > 1]):
        reading.note(f"Lines that start with “{excerpt(often[0], 30)}” were read as text, not as a speaker.")
    return chosen


def _other_side(labels: list[_Label], keys: set[str], known: set[Role | None]) -> set[str]:
    """The label that turns up between the known speaker's messages most often."""
    styles = {label.style for label in labels if label.key in keys}
    turn = 0
    seen: dict[tuple[str, int], None] = {}
    for label in labels:
        turn += label.key in keys
        if label.key not in keys and label.style in styles and role_of(label.key) not in known:
            seen[label.key, turn] = None
    turns = Counter(key for key, _ in seen)
    after_first = {key for key, turn in seen if turn}
    ranked = sorted(
        turns, key=lambda key: (turns[key], role_of(key) in _SIDES, key in after_first), reverse=True
    )
    return set(ranked[:1])


def _two_speakers(labels: list[_Label]) -> set[str]:
    styled = [label for label in labels if label.style == "inline"]
    if len(styled) * 2 < len(labels):
        styled = labels
    counts = Counter(label.key for label in styled)
    ranked = sorted(counts, key=lambda key: (counts[key], role_of(key) in _SIDES), reverse=True)
    pair = [next((key for key in ranked if role_of(key) == side), "") for side in sorted(_SIDES)]
    if all(pair) and min(counts[key] for key in pair) * 2 > counts[ranked[0]]:
        return set(pair)
    if len(ranked) == 2 and (counts[ranked[0]] > 1 or styled[0].style == "inline"):
        return set(ranked)
    if len(ranked) < 2 or counts[ranked[0]] == 1:
        return set()
    if counts[ranked[2]] * 2 > counts[ranked[1]]:
        names = {label.key: label.name for label in styled}
        raise unclear(names[key] for key in ranked)
    return set(ranked[:2])


def _trimmed(lines: list[str]) -> str:
    """Without the rule that exports draw between messages."""
    while lines and (
        not (last := lines[-1].strip()) or (len(last) > 2 and len(lines) > 1 and not last.strip("-=*_ "))
    ):
        lines.pop()
    return "\n".join(line.rstrip() for line in lines).strip()


def _is_sentence(line: str) -> bool:
    return line.endswith((".", "!", "?", "。")) or len(line) > 100


def _preamble(lines: list[str], reading: Reading) -> tuple[str, str]:
    """A title and a system prompt. Sentences above the first speaker are a prompt, anything else a header."""
    text = _trimmed(lines)
    top, _, below = text.partition("\n")
    is_prose = any(_is_sentence(line) for line in text.split("\n") if not line.startswith("#"))
    title = excerpt(top.strip("#*= "), 120) if top.startswith("#") or not is_prose else ""
    rest = below.strip() if title else text
    if is_prose:
        reading.note("The text above the first speaker was read as the system prompt.")
        return title, rest
    reading.skip("line", "above the first speaker", sum(bool(line.strip()) for line in rest.split("\n")))
    return title, ""


def _find_labels(lines: list[str]) -> list[_Label]:
    """Every label outside a code block. A fence that never closes hides nothing."""
    labels: list[_Label] = []
    fence, inside = "", 0
    for number, line in enumerate(lines):
        label = _label(number, line)
        mark = _FENCE.fullmatch((label.rest if label and not fence and label.rest else line)[:_HEAD])
        if label and not _NAMED_STAMP.fullmatch(line[:_HEAD].strip()):
            labels.append(label)
        if mark and fence and mark[1].startswith(fence) and not mark[2].strip():
            del labels[inside:]
            fence = ""
        elif mark and (not fence or mark[1] == fence):
            fence, inside = mark[1], len(labels)
    return labels


def _take_stamp(text: str) -> tuple[str, str]:
    """A timestamp that opens a message, in brackets or on a line of its own, and the rest."""
    found = _LEADING_STAMP.match(text[:_HEAD])
    return (found[1] or found[2], text[found.end() :]) if found else ("", text)


def _label(number: int, line: str) -> _Label | None:
    line = line.strip()
    head = line[:_HEAD].replace("\xa0", " ").replace("\t", " ")
    if len(line) > 80 and not any(mark in head for mark in ":：]>"):
        return None
    found = _LABEL.match(head)
    if not found or line[found.end() :].startswith("//"):
        return None
    stamp, rest = found["before"] or found["after"] or "", line[found.end() :].strip()
    if not rest and head.rstrip(":*_ ").endswith(" said"):  # as copied from a chat app's page
        return _Label(number, found["name"], "said", stamp, rest)
    if head.startswith("#"):
        return _Label(number, found["name"], "heading", stamp, rest)
    if found["colon"] or rest:
        return _Label(number, found["name"], "inline", stamp, rest)
    if stamp or head.lstrip("> ").startswith(("**", "__", "_*", "[")) or is_certain(found["name"]):
        return _Label(number, found["name"], "alone", stamp, rest)
    return None
