"""Choose the details to watch: check one that is typed, and suggest some from the user's own words."""

import re
from collections.abc import Iterator, Sequence

from ctxviz.chat import Chat, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.text import cues
from ctxviz.text.corrections import Corrections
from ctxviz.text.matching import MAX_DETAIL_CHARACTERS, Matcher, fold, pieces
from ctxviz.text.own_words import LONGEST_TYPED, own_words, without_questions
from ctxviz.text.statements import is_note, label, statements
from ctxviz.text.values import in_context, values
from ctxviz.text.words import is_question, sentences, words

MAX_WATCHED = 20
MOST_TURNS_READ = 400
_LONGEST = 60  # characters

_PRINTED = re.compile(r"^(?: {4}|\t|\s*\d+(?:[:→|\t]| {2})|\s*[<\[{$+|│⎿])|[{};]\s*$| {3}\S")

_RANKS = {"address": 1, "code": 2, "amount": 2, "date": 2, "number": 2, "time": 3, "name": 3, "weekday": 4}


def checked_detail(text: str) -> str:
    detail = " ".join(clean(text).split())
    if len(detail) > MAX_DETAIL_CHARACTERS:
        raise InputError(
            f"That detail has {len(detail):,} characters, and the limit is {MAX_DETAIL_CHARACTERS}. "
            "Watch the few words of it that matter."
        )
    if not pieces(detail):
        raise InputError("A detail needs a word or a number in it. Type some words from the chat.")
    return detail


def with_detail(watched: Sequence[str], text: str) -> tuple[str, ...]:
    """The watched details with one more, unless it is among them already."""
    detail = checked_detail(text)
    if any(pieces(fold(detail)) == pieces(fold(other)) for other in watched):
        return tuple(watched)
    if len(watched) >= MAX_WATCHED:
        raise InputError(
            f"“{excerpt(detail)}” was not added: the limit is {MAX_WATCHED} details. Remove one first."
        )
    return (*watched, detail)


def suggest(chat: Chat, watched: Sequence[str] = (), limit: int = 6) -> list[str]:
    """The most binding first, then the oldest, which are lost first. A corrected value is left out."""
    turns = [at for at, message in enumerate(chat.messages) if message.role == "user"]
    if len(turns) > MOST_TURNS_READ:
        del turns[MOST_TURNS_READ // 2 : -MOST_TURNS_READ // 2]
    said = [chat.messages[at] for at in turns]
    corrections = Corrections()
    corrections.read(said)
    outdated = {(each.old_at, fold(each.old)) for each in corrections.found}
    is_agent = chat.log is not None and not chat.log.requests
    found = [
        (rank, at, text)
        for at, message in enumerate(said)
        for rank, text, value in _candidates(_typed(message.text, is_agent), with_values=not is_agent)
        if len(text) <= _LONGEST and words(text) and (at, fold(value)) not in outdated
    ]
    taken, chosen = list(map(Matcher, watched)), list[str]()
    for _, at, text in sorted(found, key=lambda each: each[:2]):
        if len(chosen) == limit:
            break
        matcher = Matcher(text)
        is_new = not any(other.quoted_in(text) or matcher.quoted_in(other.detail) for other in taken)
        if is_new and matcher.quoted_in(said[at].text):
            taken.append(matcher)
            chosen.append(text)
    return chosen


def _typed(text: str, is_agent: bool) -> str:
    """To an agent, people paste listings and output, and some apps send a tool's result as the user's."""
    if not is_agent:
        return own_words(text) or text[:LONGEST_TYPED]
    return "\n".join(line for line in own_words(text).splitlines() if not _PRINTED.search(line))


def _candidates(text: str, *, with_values: bool) -> Iterator[tuple[int, str, str]]:
    """A rank, the words to watch, and the bare value in them. An agent's stray values soon go stale."""
    for sentence in sentences(text):
        # What a question names is seldom worth keeping, unless it is about the user or is a request.
        asks = 3 * is_question(sentence)
        if asks and not cues.WATCH_PERSONAL.search(sentence):
            continue
        for match in cues.WATCH_CONSTRAINT.finditer(without_questions(sentence)):
            if len(words(rule := _trimmed(match[0]))) > 1:
                yield 0, rule, rule
        found = values(sentence)
        for key, value in statements(sentence):
            if value.isdigit() and not with_values:
                continue
            if value.isdigit() and len(value) < 3 and (named := f"{key} is {value}") in sentence:
                yield 1, named, value  # So short a number could be anything.
            if value and not is_note(key) and len(value.split()) <= 9 and not (value.isdigit() and found):
                yield (3 if label(key) in ("likes", "dislikes", "wants") else 1), value, value
        for each in found if with_values else ():
            if phrase := in_context(each, sentence):
                yield _RANKS[each.shape] + asks, phrase, each.text


def _trimmed(phrase: str) -> str:
    parts = phrase.rstrip(".\"'”’`*").split()
    while parts and (not words(parts[-1]) or len(" ".join(parts)) > _LONGEST):
        parts.pop()
    return " ".join(parts)
