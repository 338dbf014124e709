"""Judge whether a text holds a detail, in whatever words: yes, no or unsure.

The detail's words must be attached to each other in one clause, not denied, and not about someone else.
`matching` finds a detail word for word.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.grammar import VERB, any_of, spell_out
from ctxviz.text.lexicon import BEINGS, kinds, meaning_set, meanings
from ctxviz.text.matching import Matcher, fold, key_words
from ctxviz.text.statements import entry_line, statements
from ctxviz.text.words import lazy, sentences

Holding = Literal["yes", "no", "unsure"]

_ORDER: tuple[Holding, ...] = ("no", "unsure", "yes")
_LONGEST_SENTENCE = 2000  # characters
_LIKES = any_of("fond keen fine ok okay happy crazy mad an?_(?:big_)?fan adores? craves? orders? tolerates?")
_OPENS_CLAUSE = (
    rf"(?:also |really |still )?(?:{VERB}|{_LIKES}|(?:i|we|he|she|they|it|no|not|never|allergic)\b"
    rf"|(?:[\w']+ ){{1,3}}(?:is|are|has|loves|likes)\b)"
)
_CLAUSE_END = lazy(
    r"[;()，；]| [-–—] |—|,? (?:but|whereas|while|(?:al)?though|because|since|so|as|due to|except|unlike"
    rf"|rather than|instead of) |(?:,? and|,) (?={_OPENS_CLAUSE}|[\w ]{{1,30}}: )",
    re.I,
)
_ITEM_END = lazy(r",? (?:and|or|&) |, |/")
_OVER = lazy(any_of("no_longer used_to outgr[eo]wn? none false untrue"), re.I)
_SINCE_ENDED = lazy(r"(?i)\bbut (?:\w+ ){0,2}(?:not (?:now|any ?more|any longer)|no longer)\W*$")
_ANYONE = lazy(r"(?i)(?:(?:some|many|most|few|other) \w+|people|someone|somebody|anyone|nobody|no one)\b")
_DOUBT = lazy(
    any_of(r"may(?!_\d)(?<!\d_may)(?<![nf]_may) might maybe perhaps possibl[ey] probably unsure if whether")
    + r"|\?$",
    re.I,
)
_AVOIDS = lazy(
    any_of(r"no not_(?:\w+_)?(?:eat|have|drink|touch|given) never avoids? without free away ill sick"), re.I
)
_SAME = [
    (lazy(pattern, re.I), plain)
    for pattern, plain in (
        (r"\b(pick|drop|check)(?:s|ed|ing)?(?: \w+){0,2}?[ -](up|off|in|out)\b", r"\1\2"),
        (r"\bcollect(?:s|ion|ing)?\b", "pickup"),
        (r"\b(?:sat)\b(?! (?:on|in|at|down))", "Saturday"),
        (r"\b(?:called|(?:talking|speaking|chatting) (?:to|with)|call (?:me|her|him)|goes by)\b", "name"),
        (r"\b(?:anaphyla\w+|allergens?)\b", "allergy"),
        (r"\b(\w+)[- ]free\b", r"no \1"),
    )
]
_ALLERGY = "allerg"
_LABELS = frozenset(key_words("day date time number"))  # "pickup: Saturday" needs no "day"
_EMPTY = frozenset(key_words("user customer severe severely badly highly seriously serious really get"))
_PARTICLES = frozenset(("over", "off"))
_OPPOSITE = {"from": "to", "to": "from"}
_NAMED_SUBJECT = lazy(rf"([A-Z][a-z]+)(?:'s)? (?:\w+ )?{VERB}")
_NO_NAME = meaning_set("user customer client visitor note allergy pickup order name")


class _Clause(NamedTuple):
    text: str
    items: tuple[tuple[str, ...], ...]  # the key words of each thing that it lists
    people: frozenset[str]  # whom it is about, if not the user: "son"
    name: str  # its subject, if that is a name

    @property
    def words(self) -> list[str]:
        return [word for item in self.items for word in item]


def holds(text: str, detail: str, *, said: str = "", name: str = "", may_deny: bool = False) -> Holding:
    """Whether a message, a summary or a record holds a detail.

    `said` is the message that first gave the detail, which tells whom it is about, and `name` is the user's.
    `may_deny` is for a detail that the chat itself says after a "not", as "nuts" in "no nuts".
    """
    wanted = _wanted(detail, said)
    if not wanted.words:
        return "yes" if wanted.matcher.quoted_in(text) else "no"
    best: Holding = "no"
    whole = fold(text)
    for sentence in sentences(text) if any(hint in whole for hint in wanted.hints) else ():
        folded = fold(sentence)
        if any(hint in folded for hint in wanted.hints):
            best = max(best, _in_sentence(sentence, wanted, name, may_deny), key=_ORDER.index)
            if best == "yes":
                return best
    if wanted.entries and all(entry.quoted_in(text) for entry in wanted.entries):
        return "yes"
    # A detail of several sentences is in none of them.
    return "yes" if wanted.matcher.quoted_in(text) and len(sentences(detail)) > 1 else best


class _Wanted(NamedTuple):
    matcher: Matcher
    words: tuple[str, ...]
    hints: frozenset[str]  # a sentence with none of these is not worth reading
    people: frozenset[str] | None  # whom it may be about besides the user; None for anyone
    entries: tuple[Matcher, ...]  # as the record would put it: "I love jazz" as "likes: jazz"
    said: str  # the sentences that first gave it


@remembered(256)
def _wanted(detail: str, said: str) -> _Wanted:
    matcher, own = Matcher(detail), _words(spell_out(detail))
    words = tuple(word for word in own if word not in _LABELS) or own
    last = {
        *[word for word in words if word not in _PARTICLES][-1:],
        *words[-1:],
        *key_words(fold(detail))[-1:],
    }
    hints = {word.split(",")[-1][-3:] if word[0].isdigit() else word[:3] for word in last}
    hints |= kinds(meaning_set(detail)) if _ALLERGY in words else set()
    source = [each for each in sentences(said) if matcher.quoted_in(each)] or [said]
    # A lone word or value, such as "Leeds", says nothing of anyone.
    people = meaning_set(" ".join([detail, *source])) & BEINGS if len(words) > 1 else None
    lines = [entry_line(key, value) for key, value in statements(detail) if value]
    lost = set(words).difference(_words(" ".join(lines)))
    # Only the verb may be lost on the way, or the record holds just a part of the detail.
    is_whole = sum(1 if word.isascii() else 0.5 for word in lost) <= 2 and not any(map(str.isdigit, lost))
    entries = tuple(Matcher(line) for line in lines if lost and is_whole)
    return _Wanted(matcher, words, frozenset(hints), people, entries, " ".join(source))


def _words(text: str) -> tuple[str, ...]:
    for pattern, plain in _SAME:
        text = pattern.sub(plain, text)
    return tuple(key_words(fold(text)))


@remembered(2048)
def _clauses(sentence: str) -> tuple[_Clause, ...]:
    found: list[_Clause] = []
    people, name = frozenset[str](), ""
    for text in filter(
        None, _CLAUSE_END.split(spell_out(sentence.removeprefix("- ").removeprefix("User: ")))
    ):
        subject = re.split(rf"(?i){VERB}|\ballerg|:", text)[0]
        if re.search(r"(?i)\b(?:i|we|user|customer)\b(?!'s)", subject):
            people, name = frozenset(), ""
        elif beings := meaning_set(subject) & BEINGS:
            is_object = re.search(r"(?i)^(?:an? )?\w+ allerg(?:y|ies)|^(?:no|avoid)", text)
            people, name = (people, name) if is_object else (beings, "")
        elif (named := _NAMED_SUBJECT.match(text)) and meaning_set(named[1]) - _NO_NAME:
            people, name = frozenset(), named[1]
        found.append(_Clause(text, tuple(map(_words, _ITEM_END.split(text))), people, name))
    return tuple(found)


@remembered(2048, SENTENCE)
def _in_sentence(sentence: str, wanted: _Wanted, name: str, may_deny: bool) -> Holding:
    if len(sentence) > _LONGEST_SENTENCE:
        return "yes" if wanted.matcher.affirmed_in(sentence) else "no"
    every = _clauses(sentence)
    is_last_but_one = len(every) > 1 and len(wanted.words) > 1 and set(wanted.words) <= set(every[-2].words)
    if is_last_but_one and _SINCE_ENDED.search(spell_out(sentence)):  # "She was allergic, but is not now"
        return "no"
    own = [clause for clause in every if not _of_another(clause, wanted, name)]
    is_quoted = wanted.matcher.quoted_in(sentence) if may_deny else wanted.matcher.affirmed_in(sentence)
    if is_quoted and (may_deny or not any(wanted.matcher.quoted_in(clause.text) for clause in every)):
        return "yes"
    found = [_in_clause(clause, wanted) for clause in own]
    if not any(set(wanted.words) <= set(clause.words) for clause in every):
        found += _across(own, wanted.words)
    return max(found, key=_ORDER.index, default="no")


def _of_another(clause: _Clause, wanted: _Wanted, name: str) -> bool:
    if wanted.people is None:
        return False
    if clause.people:
        return not (clause.people | kinds(clause.people)) & wanted.people
    is_stranger = bool(name and clause.name) and fold(clause.name) not in fold(name).split()
    return is_stranger and not wanted.people and _words(clause.name)[0] not in wanted.words


def _in_clause(clause: _Clause, wanted: _Wanted) -> Holding:
    words, needed = clause.words, set(wanted.words)
    if not needed <= set(words):
        return "no"
    detail, is_quoted = wanted.matcher.detail, wanted.matcher.quoted_in(clause.text)
    if _OVER.search(clause.text) and not _OVER.search(detail):
        return "no"
    if is_quoted and not wanted.matcher.affirmed_in(clause.text):
        return "no"
    places = [words.index(word) for word in needed]
    if "not" not in needed and "not" in words[max(0, min(places) - 3) : max(places)] and not is_quoted:
        # "No walnuts: allergy" is a ban and its reason, and "no walnut allergy" a denial.
        is_ban = re.search(r"(?i)[:,] (?:(?!no)\w+ ){0,3}allerg", clause.text) and _AVOIDS.search(clause.text)
        return "yes" if is_ban else "no"
    if any(
        re.search(rf"(?i)\b{_OPPOSITE[way.lower()]} {re.escape(word)}\b", clause.text)
        for way, word in re.findall(r"(?i)\b(from|to) (\w+)", detail)
    ):
        return "no"
    if _DOUBT.search(clause.text) and not _DOUBT.search(detail):
        return "unsure"
    if wanted.people is not None and _ANYONE.match(clause.text) and not _ANYONE.match(detail):
        is_as_said = wanted.matcher.quoted_in(wanted.said) and _ANYONE.search(wanted.said)
        return "yes" if is_as_said else "unsure"
    if is_quoted:
        return "yes"
    # In a list, what is not beside the first word must be an item by itself.
    first, *later = (item for item in clause.items if needed.intersection(item))
    places = [at for at, word in enumerate(first) if word in needed]
    between = set(first[places[0] : places[-1]]) - needed - _EMPTY - _LABELS
    strays = [word for item in later if not needed.intersection(item) <= set(first) for word in item]
    is_close = len(between) <= 1 and (set(strays) <= needed | _EMPTY or _ALLERGY in strays[-1:])
    return "yes" if is_close else "unsure"


def _across(clauses: list[_Clause], wanted: tuple[str, ...]) -> Iterator[Holding]:
    """A detail whose words are spread over a sentence, or of which a part is missing."""
    is_allergy = _ALLERGY in wanted
    head = _ALLERGY if is_allergy else wanted[0]
    rest = set(wanted) - {head}
    if not rest:
        return
    heads = [clause for clause in clauses if head in clause.words]
    values = [clause for clause in clauses if rest <= set(clause.words)]
    for clause in heads:
        if rest <= _PARTICLES and "not" not in clause.words:  # "driving", for "driving over"
            yield "unsure"
        others = set(clause.words) - {head, *_words(clause.name)} - _EMPTY - _LABELS
        if "not" in others or _OVER.search(clause.text):
            continue
        if values and not others:  # "cannot eat walnuts, because she is allergic"
            is_tied = re.search(r"(?i)\bto (?:them|it|those)\b", clause.text) or any(
                _AVOIDS.search(value.text) or (set(value.words) == rest and value is clauses[0])
                for value in values
            )
            yield "yes" if is_allergy and is_tied and not _DOUBT.search(clause.text) else "unsure"
        elif is_allergy and kinds(meaning_set(" ".join(rest))) & set(meanings(clause.text)):
            yield "unsure"  # "allergic to nuts"
    for clause in values if not heads else ():
        if is_allergy:
            is_misspelled = get_close_matches("allergic", clause.text.lower().split(), 1, 0.8)
            yield "unsure" if _AVOIDS.search(clause.text) or is_misspelled else "no"
        elif "not" not in clause.words and head != "not" and (len(rest) > 1 or head == "name"):
            yield "unsure"
