"""What the request says about the user, one clause at a time and in the user's own voice."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ctxviz.standin.passages import Passage
from ctxviz.text import cues
from ctxviz.text.corrections import as_reply, corrected, split_marker
from ctxviz.text.grammar import (
    clauses,
    from_entry,
    from_notes,
    from_prompt,
    from_reply,
    spell_out,
    split_question,
    subject_of,
)
from ctxviz.text.lexicon import BEINGS, kinds, meaning_set
from ctxviz.text.names import as_statement, bare_name, introduces, name_called, speaks_of_own_name
from ctxviz.text.questions import is_denial, traits_told

REACH = 30  # how many claims back a correction or a denial can reach

Names = dict[str, frozenset[str]]  # whom each name stands for: Rex is the dog

_SOMEONE = frozenset({"someone"})
_LONGEST_SUBJECT = 12  # words
_FILLER = meaning_set("longer anymore never really actually")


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
    found: list[Claim] = []
    named: Names = {}
    corrects, previous, question, unanswered = False, -1, "", False
    for passage in passages:
        opens, previous = passage.source != previous, passage.source
        corrects = corrects and not opens and passage.voice == "user"
        if passage.voice in ("document", "tool"):
            continue
        said = _in_own_voice(passage, opens)
        if passage.voice == "facts" and not said:
            unanswered = False
            continue
        marked, statement = split_marker(said)
        if passage.voice == "user":
            statement = as_reply(statement, question, unanswered=unanswered) or statement
            question = passage.text if not statement else ""
        # "I don't see that" is no passage, so nothing stands between such a question and the next turn.
        unanswered = passage.voice == "user" and passage.place == "our chat"
        # "No, sorry. It is 42." marks the sentence after it.
        corrects = corrects or marked
        if not statement:
            continue
        for clause in clauses(statement):
            _add(as_statement(clause), passage, found, named, corrects=corrects)
        corrects = False
    return found


def _add(clause: str, passage: Passage, found: list[Claim], named: Names, *, corrects: bool) -> None:
    last = found[-1] if found else None
    if corrects and (fix := corrected(clause, [claim.text for claim in found[-REACH:]])):
        clause, last = fix.text, found[fix.position]
        found[-REACH:] = [claim for claim in found[-REACH:] if claim.text.lower() != last.text.lower()]
    words, about, traits = meaning_set(clause), subject_of(clause), traits_told(clause)
    name = bare_name(clause, words)
    if name and introduces(clause) and not corrects and any(map(_names_the_user, found)):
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
    claim = Claim(clause, passage, words | kinds(words), about, traits, is_denial(clause), corrects)
    if claim.denies:
        _withdraw(claim, found)
    found.append(claim)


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


def _withdraw(denial: Claim, found: list[Claim]) -> None:
    """Take back "I like tea" on hearing "I no longer like tea"."""
    denied = meaning_set(denial.text) - _FILLER
    found[-REACH:] = [
        claim
        for claim in found[-REACH:]
        if claim.denies or claim.about != denial.about or not denied or not denied <= claim.words
    ]


def _in_own_voice(passage: Passage, opens: bool) -> str:
    """A passage as the user would have said it, or nothing if it is not about them."""
    if passage.voice == "record":
        return from_entry(passage.text)
    if passage.voice == "facts":
        return from_prompt(spell_out(passage.text), opens=opens and not passage.title)
    if passage.voice == "assistant":
        return from_reply(passage.text)
    if passage.voice == "user":
        return split_question(spell_out(passage.text))[0]
    return from_notes(spell_out(passage.text), opens=opens)
