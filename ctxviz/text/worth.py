"""Weigh a sentence for a summary: names, numbers, rules and corrections count, and pleasantries do not.

`constraints` knows rules in nine languages, and the other cues are English and Chinese. The rest suits any.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from ctxviz.text import cues
from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.constraints import RULE, binding
from ctxviz.text.replacing import HESITATES, MISTAKEN, sign_of_change
from ctxviz.text.sections import split
from ctxviz.text.statements import is_note, statements
from ctxviz.text.words import is_question, stems, terms, word_set, words

LINE_LENGTH = 200  # A sentence of more characters is taken clause by clause.
NUMBER, NAME, PAIR, ORDINARY, ASKED, LIGHT = 4.0, 3.5, 2.0, 1.0, 0.4, 0.0
VITAL, PERSONAL, LIMITED, CORRECTED, DECIDED = 48.0, 20.0, 20.0, 8.0, 4.0

_PLEASANT = word_set(
    """ah alright amazing anyway appreciate awesome btw bye cheers cool correct course day evening excellent
    exactly fantastic fine good goodbye got great haha hello help hey hi hmm indeed lol lot lovely morning
    nice oh ok okay perfect problem right sound sounds super sure thank thanks way welcome well wonderful
    work works worries wow yay yeah yep yes yup 好 谢谢 嗯"""
)
# Words that carry a conversation along without saying what it is about.
_LIGHT = frozenset(
    stems(
        [
            *_PLEASANT,
            *word_set(
                """able actually ahead already another anything ask assist assistance available back check
                come confirm else even ever everything find get give glad go going happy hear idea information
                interested kind know let lets like look make many may maybe mean need new next one option
                pretty quite really say search see seem show something sorry still suggest suit take tell
                thing think time try use want wish wonder yet"""
            ),
        ]
    )
)
_NUMBER_WORDS = frozenset(
    terms(
        """zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty
        hundred thousand million dozen half quarter noon midnight today tonight tomorrow weekend monday
        tuesday wednesday thursday friday saturday sunday january february march april june july august
        september october november december"""
    )
)
_HAS_NUMBER = re.compile(
    r"\d|[一二两三四五六七八九十百千万][个位人点月日号天年岁元块]|[周期][一二三四五六日天]"
)
_CAPITALIZED = re.compile(r"(?<=[^\w'’])(?![a-z])[^\W\d_]\w*+")
_BULLET = re.compile(r"(?:[-*•>]+|#{1,6}|\d{1,2}[.)])\s+")
_CLAUSE_END = re.compile(r"(?<=[,;])\s+|(?<=[，；])")
_QUALIFIES = re.compile(r"(?i)\b(?:if|unless|when|at|in|on|per|my|every|each)\b")


class Worth(NamedTuple):
    weights: dict[str, float]  # of each term
    lasting: float  # extra for a constraint, a preference or a decision


@remembered(4096)  # Lines are short.
def weigh(text: str) -> Worth:
    said = terms(text)
    names = set(terms(" ".join(_names(text, alone=len(said) == 1))))
    weights = {term: _weight(term, term in names) for term in said}
    values = frozenset(term for term in weights if weights[term] >= NAME)
    topic = frozenset(term for term in weights if weights[term] == ORDINARY)
    # "3 March" is news even after "3 April" and "5 March".
    weights |= {
        f"{a} {b}": PAIR for a, b in pairwise(said) if NUMBER in (weights[a], weights[b]) and {a, b} <= values
    }
    if is_question(text):  # A question tells less than a statement, apart from what it names.
        weights |= dict.fromkeys(topic, ASKED)
    keys = {key for key, _ in statements(text) if not is_note(key)} - {"wants"}
    sign = sign_of_change(text)
    # A "no" or a "now" mostly takes nothing back. Where one does, the line is kept with what it corrects.
    corrects = sign in (HESITATES, MISTAKEN) or bool(sign and cues.REPLACES.search(text))
    lasting = 0.0
    if (binds := binding(text)) == RULE:
        lasting = DECIDED if is_question(text) and not keys else VITAL
    elif keys or cues.SUMMARY_PERSONAL.search(text):
        lasting = PERSONAL
    elif binds and not is_question(text):
        lasting = LIMITED
    elif corrects and values:
        lasting = CORRECTED
    elif corrects or cues.SUMMARY_DECIDED.search(text):
        lasting = DECIDED
    telling = {term: weight for term, weight in weights.items() if weight}
    return Worth(telling, lasting)


@remembered(4096, SENTENCE)
def quotable(sentence: str) -> tuple[str, ...]:
    """What a summary may quote of a sentence: all but the pleasantries at its ends, in parts if long."""
    if bullet := _BULLET.match(sentence):
        sentence = sentence[bullet.end() :]
    sentence = " ".join(sentence.split())
    if len(sentence) > LINE_LENGTH:
        return tuple(split(sentence, LINE_LENGTH))
    edges = [0, *(edge.end() for edge in _CLAUSE_END.finditer(sentence)), len(sentence)]
    while len(edges) > 2 and _is_pleasantry(sentence[edges[0] : edges[1]]):
        del edges[0]
    while len(edges) > 2 and _is_pleasantry(sentence[edges[-2] : edges[-1]]):
        del edges[-1]
    return (sentence[edges[0] : edges[-1]].rstrip(" ,;，；") or sentence,)


def _is_pleasantry(clause: str) -> bool:
    """Whether a clause, such as "sounds good", can go without changing what its sentence says."""
    found = words(clause)
    plain = bool(found) or clause.lower().strip(" ,.!?") in ("please", "so", "also", "and")
    return (
        plain
        and _PLEASANT.issuperset(found)
        and not cues.SUMMARY_DENIAL.search(clause)
        and not _QUALIFIES.search(clause)
    )


def _names(text: str, alone: bool) -> list[str]:
    """Capitalized words, bar the first unless it is all that is said or opens a longer name."""
    if text.isupper():
        return []
    names = [word for word in _CAPITALIZED.findall(text) if word[0].isupper()]
    first, second, *_ = [*text.split(maxsplit=2), "", ""]
    if first[:1].isupper() and (alone or (second[:1].isupper() and second != "I")):
        names.append(first)
    return names


def _weight(term: str, named: bool) -> float:
    if term in _NUMBER_WORDS or _HAS_NUMBER.search(term):
        return NUMBER
    if term in _LIGHT:
        return LIGHT
    return NAME if named else ORDINARY
