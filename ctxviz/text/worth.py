"""What one sentence is worth to a summary. The cues are English and Chinese; the rest suits any language."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ctxviz.text.statements import identity, statements
from ctxviz.text.words import stems, terms, word_set, words

NUMBER, NAME, PAIR, ORDINARY, ASKED, LIGHT = 4.0, 3.5, 2.0, 1.0, 0.4, 0.0
VITAL, PERSONAL, CORRECTED, DECIDED = 48.0, 20.0, 8.0, 4.0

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
_QUALIFIES = re.compile(r"(?i)\b(?:if|unless|when|at|in|on|per|my|every|each)\b")
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|without|cannot)\b|n['’]t\b|[不没别]")
_VITAL = re.compile(
    r"(?i)allerg|intoleran|anaphyla|diabet|c(?:o?)eliac|pregnan|epilep|asthma|wheelchair|medication"
    r"|(?:^|[,:;] |\b(?:please|and|but|you|we) )(?:never(?! mind)|always|avoid|(?:do not|don['’]?t)"
    r"(?! (?:worry|know|think|need|have|want|care|mind)))\b(?=.*\w)"
    r"|\b(?:must|mustn['’]t|should(?: not| never|n['’]t)|(?:can['’]?t|cannot) (?:eat|drink|have)|forbidden"
    r"|not allowed|under no|make sure|remember (?:that|to|my)|important:|rule(?::| is))"
    r"|过敏|過敏|不要|不能|必须|禁止|千万|务必|记住|アレルギー"
)
_PERSONAL = re.compile(
    r"(?i)\b(?:i|we) (?:\w+ )?(?:prefer|can['’]?t stand)\b|\b(?:deadline|budget|password|decided|agreed)\b"
    r"|预算|截止|决定|密码"
)
_DECIDED = re.compile(
    r"(?i)\b(?:let['’]s (?:use|go with)|go(?:ing)? with|(?:we|i)(?:['’]ll| will) (?:use|take)|chose|decision"
    r"|settled on|at (?:most|least)|no (?:more|later) than|only|the (?:cause|fix) (?:is|was))\b"
    r"|选择|最多|至少"
)
_CORRECTS = re.compile(
    r"(?i)^(?:no|nope|wait|sorry|oops)\b[,.!:]? ?\w|\b(?:actually|instead|correction|no longer|any ?more"
    r"|i meant?|scratch that|second thoughts?|make (?:it|that)|changed?|moved?|switch(?:ed)?|rescheduled?"
    r"|postponed?|updated?|cancel(?:l?ed)?|(?:is|are) now|my mistake|was wrong)\b|, not \w"
    r"|其实|改|不对|搬|不再|更正"
)


class Worth(NamedTuple):
    weights: dict[str, float]  # of each term
    values: frozenset[str]  # its names, numbers and dates
    topic: frozenset[str]  # its other telling terms
    lasting: float  # extra for a constraint, a preference or a decision
    keys: frozenset[str]  # the record's keys that it sets or erases
    corrects: bool

    @property
    def kinds(self) -> set[float]:
        """NUMBER if it holds a number or a date, and NAME if it holds a name."""
        return {self.weights[value] for value in self.values}


@lru_cache(maxsize=4096)  # Each roll weighs again the lines that it carries forward. Lines are short.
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
    if text.endswith(("?", "？")):  # A question tells less than a statement, apart from what it names.
        weights |= dict.fromkeys(topic, ASKED)
    keys = frozenset(identity(key) for key, _ in statements(text)) - {"wants"}
    corrects = bool(_CORRECTS.search(text))
    lasting = 0.0
    if _VITAL.search(text):
        lasting = DECIDED if text.endswith(("?", "？")) and not keys else VITAL
    elif keys or _PERSONAL.search(text):
        lasting = PERSONAL
    elif corrects and values:
        lasting = CORRECTED
    elif corrects or _DECIDED.search(text):
        lasting = DECIDED
    telling = {term: weight for term, weight in weights.items() if weight}
    return Worth(telling, values, topic, lasting, keys, corrects)


def is_pleasantry(clause: str) -> bool:
    """Whether a clause, such as "sounds good", can go without changing what its sentence says."""
    found = words(clause)
    plain = bool(found) or clause.lower().strip(" ,.!?") in ("please", "so", "also", "and")
    return (
        plain and _PLEASANT.issuperset(found) and not _DENIAL.search(clause) and not _QUALIFIES.search(clause)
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
