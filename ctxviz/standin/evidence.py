"""Find what answers a question: the user's own claims (`recall`), or other text (`look_up`).

A claim about someone or something else is no answer.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ctxviz.standin.claims import Claim
from ctxviz.standin.passages import Passage
from ctxviz.text import cues
from ctxviz.text.grammar import FIRST_PERSON
from ctxviz.text.holding import holds
from ctxviz.text.lexicon import BEINGS, COLOUR, MEMBERS, kinds, meaning_set, meanings
from ctxviz.text.questions import ASKS_FOR_SEVERAL, Question
from ctxviz.text.values import ANSWER_SHAPES
from ctxviz.text.words import words

SURE = 0.9  # a less relevant claim is offered only as the closest
MOST_CLAIMS = 4
ENOUGH = 0.6  # the share of a question's words that a sentence and its heading must hold
_CLOSE = 0.8

_NEXT_BEST = {"home": ("origin",), "origin": ("birth", "home"), "job": ("role", "study")}
_OF_MANY_VALUES = frozenset({"liking", "allergy"})
_MEALS = meaning_set("eat drink")
_PRAISE = meaning_set("favourite favorite popular best recommend bestseller")


def relevance(question: Question, claim: Claim) -> float:
    """1 if the claim holds all that was asked, less if it is only close, 0 if it is no answer."""
    missing = question.asked - claim.words
    if not (question.traits or question.asked - missing) or not question.traits <= claim.traits:
        return 0
    if missing & (BEINGS | COLOUR) or not _same_subject(question, claim) or not _same_sort(question, claim):
        return 0
    if not missing:
        return 1
    if missing <= question.kind:
        return _without_kind(question, claim)
    share = 1 - len(missing) / len(question.asked)
    enough = share >= (0.5 if question.shape or question.traits else 0.6)
    return _CLOSE * share if enough and not _has_rival(question, claim, missing) else 0


def _same_subject(question: Question, claim: Claim) -> bool:
    if question.any_mention or not question.personal or re.match("who (?!is my|am)", question.text, re.I):
        return True
    beings = question.asked & BEINGS
    if question.traits and not question.needed and not beings:
        return not claim.about - question.asked and not _names_another(question, claim)
    others = (claim.about & BEINGS) - question.asked
    if any(not kinds(frozenset({other})) & question.asked for other in others):
        return False
    if (
        beings - question.kind
        and question.traits - {"name", "age"}
        and not re.search(r"\bi\b", question.text, re.I)
    ):
        # "I live with my sister" does not say where she works, but "a sister who lives in Rome" may.
        return bool(claim.about or re.search(r"\b(?:who|that|and i)\b", claim.text, re.I))
    return True


def _names_another(question: Question, claim: Claim) -> bool:
    """Whether the name or age belongs to what the user has, as in "I have a boat called Misty"."""
    if not question.traits & {"name", "age"} or re.match("i am |my ", claim.text, re.I):
        return False
    return bool(claim.words & BEINGS or re.search(r"\b(?:an?|the|my) .* (?:called|named) ", claim.text))


def _same_sort(question: Question, claim: Claim) -> bool:
    """Refuse a place given for "when", a wish given for a fact, or a dislike given for a favourite."""
    shape = "amount" if question.shape == "price" else question.shape
    if shape and not ANSWER_SHAPES[shape].search(claim.text):
        return False
    if (question.traits or question.yes_or_no) and cues.WISH.search(claim.text):
        return bool(cues.WISH.search(question.text))
    if "liking" not in question.traits or question.yes_or_no:
        return True
    own = meanings(claim.text)
    if claim.denies != question.denies or not question.kind or question.kind.intersection(own):
        return claim.denies == question.denies
    if sorts := [found for word in own if (found := kinds(frozenset({word})) or MEMBERS.keys() & {word})]:
        # Green tea is a drink and not a colour.
        return bool(question.kind & (frozenset().union(*sorts[:-1]) - COLOUR | sorts[-1])) or (
            not question.kind & MEMBERS.keys() and bool(question.needed)
        )
    return not re.search(r"\bfav\w* (?!is\b)\w", claim.text, re.I)


def _without_kind(question: Question, claim: Claim) -> float:
    """A claim that lacks only the "instrument" of "What instrument do I play?"."""
    only_names = claim.traits == {"name"} and "name" not in question.traits and claim.about
    unasked = frozenset(meanings(claim.text)) - question.asked
    if only_names or (question.kind & MEMBERS.keys() and kinds(unasked) - COLOUR):
        return 0
    # Rooibos may or may not be a drink.
    return _CLOSE if "liking" in question.traits and not question.needed else SURE


def _has_rival(question: Question, claim: Claim, missing: frozenset[str]) -> bool:
    """Whether the claim has another word in the missing one's place: "bank code" for "door code"."""
    told = _neighbours(claim.text)
    return any(
        (first in missing and second == other[1]) or (second in missing and first == other[0])
        for first, second in _neighbours(question.text)
        for other in told
    )


def _neighbours(text: str) -> list[list[str]]:
    return [
        one + other for one, other in pairwise(map(meanings, text.split())) if len(one) == len(other) == 1
    ]


class Recalled(NamedTuple):
    claims: list[Claim]
    sure: bool
    verdict: str = ""  # "Yes" or "No", to a question that wants one


def recall(question: Question, claims: Sequence[Claim]) -> Recalled | None:
    """The claims that answer a question. Of equally good ones, the newest wins."""

    def rank(score: float, claim: Claim) -> tuple[object, ...]:
        same_tense = bool(cues.PAST.search(claim.text)) == bool(cues.PAST.search(question.text))
        same_sign = question.yes_or_no or claim.denies == question.denies
        return min(score, SURE), same_sign, same_tense, claim.passage.voice != "assistant", score

    scored = [(score, claim) for claim in reversed(claims) if (score := relevance(question, claim))]
    sure = any(score >= SURE for score, _ in scored)
    if question.yes_or_no and not sure:
        return _actual_value(question, claims)
    if not scored:
        return _next_best(question, claims)
    top = max(rank(*pair) for pair in scored)
    best = [claim for score, claim in scored if rank(score, claim) == top]
    if question.yes_or_no:
        # "My dog died" matches "Do I have a dog?", but is no yes.
        is_over = set(meanings(" ".join(cues.ENDED.findall(best[0].text)))) - {*question.words}
        is_plain = not (cues.PAST.search(best[0].text) or is_over or question.denies)
        return Recalled(best[:1], sure, ("No" if best[0].denies else "Yes") if is_plain else "")
    return Recalled(_together(question, best) if sure else best[:1], sure)


def _together(question: Question, newest_first: list[Claim]) -> list[Claim]:
    """The newest claim, or several where they add up: likes, allergies, pets."""
    has_many = question.traits & _OF_MANY_VALUES or question.asked & BEINGS & MEMBERS.keys()
    adds_up = question.any_mention or (has_many and ASKS_FOR_SEVERAL.search(question.text))
    chosen: list[Claim] = []
    for claim in newest_first[: 4 * MOST_CLAIMS]:
        if not any(claim.words <= other.words for other in chosen):
            chosen.append(claim)
        if claim.corrects or not (adds_up or cues.ADDS.search(claim.text)):
            break
    return chosen[:MOST_CLAIMS][::-1]


def _actual_value(question: Question, claims: Sequence[Claim]) -> Recalled | None:
    """Answer "Is my name Bob?" with the real name. Not so "Do I like tea?", as one can like many things."""
    kind = question.kind or (
        frozenset() if question.traits else kinds(frozenset(question.needed[-1:])) & COLOUR
    )
    if not question.needed or not (kind or question.traits - _OF_MANY_VALUES):
        return None
    return recall(replace(question, needed=question.needed[:-1], kind=kind, yes_or_no=False), claims)


def _next_best(question: Question, claims: Sequence[Claim]) -> Recalled | None:
    for trait in sorted(question.traits):
        for nearby in _NEXT_BEST.get(trait, ()):
            other = replace(question, traits=frozenset({nearby}))
            if close := [claim for claim in claims if relevance(other, claim) >= SURE]:
                return Recalled(close[-1:], sure=False)
    return None


def look_up(question: Question, passages: Sequence[Passage], hints: frozenset[str]) -> list[Passage]:
    """Matching sentences of facts, documents, tool results and replies, best first. `hints` settle ties."""
    asked = frozenset(question.words)
    ranked = []
    before: frozenset[str] = frozenset()
    titles = {title: meaning_set(title) for title in {passage.title for passage in passages}}
    for order, passage in enumerate(passages):
        if passage.voice in ("user", "record") or passage.text.endswith("?"):
            continue
        own = meaning_set(passage.text)
        around = titles[passage.title] | (
            before if cues.STANDIN_DOCUMENT_PRONOUN.match(passage.text) else frozenset()
        )
        before = own | around
        held = asked & (own | around | kinds(own))
        if all(map(str.isdigit, held)) or not _is_enough(question, asked, held, passage):
            continue
        is_praised = question.wants_advice and bool(own & _PRAISE)
        # A newer tool result replaces an older one, while a text puts its main point first.
        age = order if passage.voice == "tool" else -order
        is_source = passage.voice != "assistant" and passage.place != "the system prompt"
        in_title = len(asked & titles[passage.title])
        rank = (len(held), is_source, len(asked & own), is_praised, len(hints & own), in_title, age)
        ranked.append((rank, passage))
    return [passage for _, passage in sorted(ranked, reverse=True)]


def _is_enough(question: Question, asked: frozenset[str], held: frozenset[str], passage: Passage) -> bool:
    if question.shape and not ANSWER_SHAPES[question.shape].search(passage.text):
        return False
    if question.wants_advice:
        return passage.voice != "assistant" and passage.place != "the system prompt"
    if question.personal:
        # The shop's phone number is not "my phone number", and no text knows "my birthday".
        is_private = (
            question.traits or asked & BEINGS or re.search(r"\b(?:is|are|was) my\b", question.text, re.I)
        )
        may_know = (passage.voice == "tool" and not question.traits) or (
            passage.voice == "document" and FIRST_PERSON.search(passage.text)
        )
        return held == asked and bool(may_know or not is_private)
    return len(held) >= ENOUGH * len(asked - (question.kind - held))


def objection(text: str, claims: Sequence[Claim]) -> Claim | None:
    """The claim, if any, by which the user must avoid something that a text names."""
    offered = cues.STANDIN_FREE_OF.sub(" ", text)
    named = meaning_set(offered)
    named |= kinds(named)
    for claim in claims:
        found = cues.STANDIN_AVOIDED.search(claim.text)
        is_taken_back = claim.denies and "allergy" in claim.traits
        if found and not is_taken_back and meaning_set(found[1] or found[2]) & named:
            return claim
        # "No walnuts: allergy" is no plain claim, but a watched detail would be found in it.
        told = claim.passage.text
        shared = (
            [word for word in words(told) if meaning_set(word) & named - _MEALS]
            if "allergy" in claim.traits
            else []
        )
        for word in shared:
            if holds(told, f"allergic to {word}") == "yes":
                return replace(claim, text=f"I am allergic to {word}")
    return None
