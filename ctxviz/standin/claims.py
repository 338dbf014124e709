"""What the request says about the user, one clause at a time and in the user's own voice."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ctxviz.standin.passages import Passage, Voice
from ctxviz.text import cues
from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.corrections import Reader, Told
from ctxviz.text.grammar import (
    from_entry,
    from_notes,
    from_prompt,
    from_reply,
    spell_out,
    subject_of,
)
from ctxviz.text.lexicon import BEINGS, kinds, meaning_set
from ctxviz.text.names import as_statement, bare_name, introduces, name_called, speaks_of_own_name
from ctxviz.text.own_words import LONGEST_TYPED, stated, without_markers
from ctxviz.text.questions import as_reply, is_denial, traits_told

Names = dict[str, frozenset[str]]  # whom each name stands for: Rex is the dog

_SOMEONE = frozenset({"someone"})
_LONGEST_SUBJECT = 12  # words


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    passage: Passage
    words: frozenset[str]  # with the kinds they belong to, and whatever a pronoun or a name stands for
    about: frozenset[str]  # its subject; empty when that is the user
    traits: frozenset[str]
    denies: bool
    corrects: bool


def claims(passages: Sequence[Passage]) -> list[Claim]:
    """The claims that were not corrected or withdrawn, the oldest first."""
    found: dict[Told, Claim] = {}
    named: Names = {}
    for told, passage, corrected in _told(passages):
        last = found.get(corrected) if corrected else next(reversed(found.values()), None)
        reading = _reading(told.text)
        is_named = reading.introduces and any(map(_names_the_user, found.values()))
        corrects = bool(corrected or cues.HESITATES.match(told.sentence))
        found[told] = _claim(reading, passage, last, named, is_named, corrects)
    # A reply that repeated a claim goes with it.
    gone = {told.text.lower() for told in found if not told.holds}
    return [
        claim
        for told, claim in found.items()
        if told.holds and not (claim.passage.voice != "user" and told.text.lower() in gone)
    ]


def _told(passages: Sequence[Passage]) -> Iterator[tuple[Told, Passage, Told | None]]:
    """Each clause, with the sentence that it came from and the clause that it corrects."""
    reader, previous, question, unanswered = Reader(), -1, "", False
    # A message of the chat is read whole. A note quotes many, so its sentences are read one by one.
    for _, group in groupby(passages, lambda each: each[1:4] if each.place == "our chat" else id(each)):
        first, *rest = group
        opens, previous = first.source != previous, first.source
        if first.voice == "user":
            text = "\n".join(each.text for each in (first, *rest))
            reply = question and as_reply(without_markers(spell_out(text)), question, unanswered=unanswered)
            for part in [reply or text] if len(text) <= LONGEST_TYPED else text.split("\n"):
                heard = reader.hear(part, first.source)
                was = {change.now: change.was for change in heard.changes}
                yield from ((told, first._replace(text=told.sentence), was.get(told)) for told in heard.told)
            question = "" if heard.told and not rest else (first, *rest)[-1].text
        elif first.voice not in ("document", "tool"):
            for clause in _in_own_voice(first.text, first.voice, opens, bool(first.title)):
                yield reader.overhear(clause, first.source), first, None
        # "I don't see that" is no passage, so nothing stands between such a question and the next turn.
        unanswered = first.place == "our chat"


class _Reading(NamedTuple):
    """What can be read of a clause without the chat before it."""

    clause: str
    introduces: bool
    words: frozenset[str]
    about: frozenset[str]
    traits: frozenset[str]
    name: str
    denies: bool


@remembered(2048, SENTENCE)
def _reading(text: str) -> _Reading:
    clause = as_statement(text)
    words, about, traits = meaning_set(clause), subject_of(clause), traits_told(clause)
    return _Reading(
        clause, bool(introduces(text)), words, about, traits, bare_name(clause, words), is_denial(clause)
    )


def _claim(
    reading: _Reading, passage: Passage, last: Claim | None, named: Names, is_named: bool, corrects: bool
) -> Claim:
    clause, _, words, about, traits, name, denies = reading
    if is_named and not corrects:
        name = ""
    if cues.STANDIN_PRONOUN.match(clause):
        about |= (last and _referent(last)) or _SOMEONE
    for word in about & named.keys():
        about |= named[word]
    words |= about
    if name:
        traits |= {"name"}
    if words & BEINGS:
        named.update(dict.fromkeys(meaning_set(name_called(clause) or name), words & BEINGS))
    return Claim(clause, passage, words | kinds(words), about, traits, denies, corrects)


def _names_the_user(claim: Claim) -> bool:
    return "name" in claim.traits and not (claim.about or claim.denies) and speaks_of_own_name(claim.text)


def _referent(last: Claim) -> frozenset[str]:
    """Whom or what a pronoun stands for, going by the claim before it."""
    own = meaning_set(last.text)
    beings = (last.about & BEINGS) or (own & BEINGS)
    if not beings:
        return last.about if 0 < len(last.about) <= _LONGEST_SUBJECT else own
    names = re.findall(r" [A-Z]\w+", last.text) if "name" in last.traits else []
    return beings | meaning_set("".join(names))


@remembered(2048)
def _in_own_voice(text: str, voice: Voice, opens: bool, has_title: bool) -> tuple[str, ...]:
    """A passage's clauses as the user would have said them, or none if it is not about them."""
    if voice == "record":
        said = from_entry(text)
    elif voice == "facts":
        said = from_prompt(spell_out(text), opens=opens and not has_title)
    elif voice == "assistant":
        said = from_reply(text)
    else:
        said = from_notes(spell_out(text), opens=opens)
    return stated(spell_out(said)) if said else ()
