"""The keys and values of the record.

One of several things of a kind carries itself in its key, as in "likes (jazz)", so it replaces no other.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ctxviz.text.words import terms, word_set, words

Pairs = list[tuple[str, str]]

LONGEST_VALUE = 100  # characters

_LISTED_KEY = re.compile(r"(?i)(likes|dislikes|is|cannot eat|(?:[\w ]{1,40} )?allergic to) \((.*)\)")
_VALUE_END = re.compile(
    r"(?i) (?:but|because|since|so|which|though|although|especially|by the way|these days|any ?more|please"
    r"|thanks|actually|last (?:week|month|year)|very much|a lot|as well|i (?:am|like|live|have|work))\b"
    r"| (?:now|too|instead|btw)(?=$|,)|;| [-–—] |—"
)
_COMMA = re.compile(r", (?![A-Z\d])")
_ITEM_BREAK = re.compile(r",? (?:and|or) |, |、|和")
_RETRACTION = re.compile(r"(?i)(?:,| but| and) not (?:to )?| instead of ")
_CLAUSE_LIKE = re.compile(r"(?i)\b(?:i|it|you|your|we|they|he|she|is|are|was|that|this|them|what|how|when)\b")
_VAGUE = word_set("one ones idea sound look way thing things anything everything 什么")


def one(key: str, text: str) -> Pairs:
    """A key with the value that opens `text`, or nothing if there is none."""
    value = _COMMA.split(_VALUE_END.split(text)[0])[0].strip(' ,"“”')
    return [(key, value)] if any(map(str.isalnum, value)) and len(value) <= LONGEST_VALUE else []


def add(kind: str, text: str) -> Pairs:
    """An entry for each thing listed. "Pecans, not walnuts" adds the first and erases the second."""
    wanted, *retracted = _RETRACTION.split(text, maxsplit=1)
    return [(f"{kind} ({item})", item) for item in _items(wanted)] + erase(kind, "".join(retracted))


def erase(kind: str, text: str) -> Pairs:
    return [(f"{kind} ({item})", "") for item in _items(text)]


def label(key: str) -> str:
    """A key as the model reads it: "likes (jazz)" is "likes"."""
    listed = _LISTED_KEY.fullmatch(key)
    return listed[1] if listed else key


def identity(key: str) -> str:
    """Equal for keys of which only one can hold, such as "Likes (olives)" and "dislikes (olive)"."""
    return _identity(key) if len(key) <= 2 * LONGEST_VALUE else key.casefold()


@lru_cache(maxsize=1024)
def _identity(key: str) -> str:
    key = " ".join(key.casefold().replace("favourite", "favorite").replace("colour", "color").split())
    if listed := _LISTED_KEY.fullmatch(key):
        return f"{listed[1].removeprefix('dis')} ({' '.join(terms(listed[2])) or listed[2]})"
    return key


def _items(text: str) -> Iterator[str]:
    for item in _ITEM_BREAK.split(_VALUE_END.split(text)[0].strip(" ,")):
        if _CLAUSE_LIKE.search(item) or len(item) > LONGEST_VALUE // 2 or _VAGUE.issuperset(words(item)):
            return
        yield item
