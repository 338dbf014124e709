"""Text as searchable words and as sentences. Stop words and stems are English; any script is split."""

import re
import threading
import unicodedata
from itertools import pairwise
from typing import cast

import regex
import Stemmer

from ctxviz.text.caching import SENTENCE, remembered


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self.flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self.pattern, self.flags), name))
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled on first use. Compiling the long ones would slow every start."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = word_set(
    """a about above after again all also am an and any are as at be because been before being below between
    both but by can cannot could did do does doing down during each few for from further had has have having
    he her here hers herself him himself his how i if in into is it its itself just me might more most much
    must my myself no nor not now of off on once only or other our ours ourselves out over own please same
    shall she should so some such than that the their theirs them themselves then there these they this
    those through to too under until up us very was we were what when where which while who whom whose why
    will with would you your yours yourself yourselves im ive dont doesnt didnt isnt cant whats thats"""
)

# A stemmer cannot tell that "bought" is "buy".
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        """ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break
        brought:bring built:build came:come caught:catch children:child chose:choose chosen:choose
        drank:drink drawn:draw drew:draw driven:drive drove:drive feet:foot felt:feel flew:fly flown:fly
        forgot:forget forgotten:forget found:find gave:give given:give goes:go gone:go got:get grew:grow
        grown:grow heard:hear held:hold kept:keep knew:know known:know lost:lose made:make men:man met:meet
        paid:pay ran:run rode:ride said:say sang:sing seen:see sent:send slept:sleep sold:sell spent:spend
        spoke:speak spoken:speak swam:swim taken:take taught:teach teeth:tooth thought:think told:tell
        took:take went:go women:woman won:win wore:wear written:write wrote:write"""
    )
)

# Scripts that are searched by pairs of characters, as spaces do not mark their words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)((?:[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*+)++)|({_LETTER}(?:{_LETTER}|\p{{M}}|'(?={_LETTER}))*+)"
)
_ASCII_WORD = re.compile(r"[a-z0-9]++(?:'[a-z0-9]++)*+")
_CHARACTER = regex.compile(r"\P{M}\p{M}*+")
_IDEOGRAPH = regex.compile(r"\p{Han}")
_CHINESE_STOP_WORDS = regex.compile("为什么|什么|什麼|怎么|哪里|我们|你们|[的了是我你您吗嗎呢吧啊]")
# Only where a mark is an accent. In Hindi or Thai it is a vowel, and must stay.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}++")
_CONTRACTION = regex.compile(r"'(?:s|m|d|re|ve|ll)$")

_SENTENCE_END = regex.compile(
    r"""(?<![.!?…])[.!?…]++["'”’)\]*]*+(?=\s|$)|[。！？।។؟]++[”’」』）]*+|(?<=\p{Han})[!?]++|\n"""
)
_ABBREVIATION = regex.compile(
    r"(?:\b(?i:mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|e\.g|i\.e|approx)|\b\p{Lu}\p{Ll}++ \p{Lu}|\b\p{Lu}\.\p{Lu}"
    r"|(?:^|\n) *\d{1,2})\.$"
)
_SHORT_FORM = regex.compile(
    r"(?i)\b(?:[ap]\.m|etc|inc|ltd|ave|rd|apt|no|jan|feb|aug|sept?|oct|nov|dec)\.$",
)
_GOES_ON = regex.compile(r" [\p{Ll}\d]")

_LONGEST_STEMMED = 40
_LONGEST_RESENT = 4000  # characters; the lines of a longer text would only crowd the cache
_local = threading.local()


def words(text: str) -> list[str]:
    """The searchable words of a text: lower case, without accents or stop words, not yet stemmed."""
    if text.isascii() and "'" not in text:
        return [word for word in _ASCII_WORD.findall(text.lower()) if word not in STOP_WORDS]
    found = []
    for unspaced, word in _split(text):
        if unspaced:
            found += _bigrams(unspaced)
            continue
        if "'" in word:
            if word.endswith("n't"):
                continue
            word = _CONTRACTION.sub("", word).replace("'", "")
        if word not in STOP_WORDS:
            found.append(word)
    return found


def terms(text: str) -> list[str]:
    """The stem of each of a text's searchable words."""
    return stems(words(text))


def stems(plain_words: list[str]) -> list[str]:
    return [_stem(word) if len(word) <= _LONGEST_STEMMED else word for word in plain_words]


@remembered(20_000)
def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # A stemmer is not safe to share between threads.
        _local.stemmer = Stemmer.Stemmer("english")
    word = _IRREGULAR.get(word, word)
    stem: str = _local.stemmer.stemWord(word[:3] + word[3:].replace("our", "or"))  # colour, color
    # Snowball keeps "allergy" apart from "allergic", and "delivery" from "deliver".
    return _local.stemmer.stemWord(stem[:-1]) if len(stem) > 6 and stem.endswith("i") else stem


def ideographs(text: str) -> list[str]:
    """Each Chinese character. One alone can be a word, which no bigram would match."""
    return [] if text.isascii() else list(_IDEOGRAPH.findall(text))


def sentences(text: str) -> list[str]:
    """Each sentence as it was written. The end of a line also ends one."""
    if len(text) > _LONGEST_RESENT:
        return list(_sentences(text))
    return [sentence for line in text.split("\n") for sentence in _sentences(line)]


@remembered(2048, SENTENCE)
def _sentences(text: str) -> tuple[str, ...]:
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if end[0] == "." and _is_abbreviation(text, end.end()):
            continue
        found.append(text[start : end.end()].strip())
        start = end.end()
    found.append(text[start:].strip())
    return tuple(filter(None, found))


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_abbreviation(text: str, end: int) -> bool:
    before = text[max(0, end - 16) : end]
    return bool(_ABBREVIATION.search(before) or (_GOES_ON.match(text, end) and _SHORT_FORM.search(before)))


def _split(text: str) -> list[tuple[str, str]]:
    if text.isascii():
        return [("", word) for word in _ASCII_WORD.findall(text.lower())]
    folded = unicodedata.normalize("NFKD", text.replace("’", "'")).casefold()
    return list(_WORD.findall(unicodedata.normalize("NFC", _ACCENT.sub("", folded))))


def _bigrams(run: str) -> list[str]:
    found: list[str] = []
    for part in _CHINESE_STOP_WORDS.split(run):
        characters = _CHARACTER.findall(part)
        found += characters if len(characters) == 1 else map("".join, pairwise(characters))
    return found
