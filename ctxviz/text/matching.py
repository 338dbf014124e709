"""Find a detail in a text word for word. `holding` also judges other words."""

import unicodedata
from functools import cached_property

import regex

from ctxviz.text import cues
from ctxviz.text.words import STOP_WORDS, UNSPACED, stems

MAX_DETAIL_CHARACTERS = 200

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_IN_WORD = regex.compile(rf"(?V1){_LETTER}|\p{{N}}")
# A word, a number, one character of a script without spaces, or a sign such as $ or +.
_PIECE = regex.compile(
    rf"(?V1){_LETTER}++|\p{{N}}++(?:[.,:]\p{{N}}++)*+|[\p{{L}}\p{{M}}\p{{S}}%@&--`]|(?<=\p{{L}})#"
)
_BETWEEN_WORDS = r"""\s,:'"*_`#()/\-–—"""
_THOUSANDS = regex.compile(r"\d{1,3}(?:,?\d{3})+")
_CLAUSE_END = regex.compile(r"[.!?;,](?=\s|$)|[\n。！？；，]|\b(?:but|whereas|while)\b")
_BOUNDS = frozenset(("before", "after", "until", "above", "below", "over", "under", "more", "only", "off"))
_FILLER = (STOP_WORDS | {"s", "m", "d", "ve", "re", "ll", "ca", "wo"}) - cues.WATCH_DENIALS - _BOUNDS


def pieces(text: str) -> list[str]:
    """Its words, numbers and signs."""
    return list(_PIECE.findall(text))


def fold(text: str) -> str:
    """One form for texts that differ only in case, character width or the kind of apostrophe."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


class Matcher:
    def __init__(self, detail: str) -> None:
        self.detail = detail
        self._folded = fold(detail)
        self._pieces = list(_PIECE.finditer(self._folded))
        # Looking for one plain piece first spares the pattern nearly every text.
        parts = (
            piece[0].split(",")[-1][-3:] if piece[0][0].isdigit() else piece[0] for piece in self._pieces
        )
        self._telltale = max(parts, key=len, default="")

    def quoted_in(self, text: str) -> bool:
        """As whole words, whatever their case, spacing and light punctuation."""
        folded = fold(text)
        return bool(self._pieces) and self._telltale in folded and bool(self._pattern.search(folded))

    def affirmed_in(self, text: str) -> bool:
        """Quoted at least once with no "not" just before it."""
        if not self.quoted_in(text):
            return False
        folded = fold(text)
        leads = (folded[max(0, at.start() - 80) : at.start()] for at in self._pattern.finditer(folded))
        return any("not" not in key_words(_CLAUSE_END.split(lead)[-1])[-2:] for lead in leads)

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        first, last = self._pieces[0][0], self._pieces[-1][0]
        pattern = rf"(?<!{_LETTER}|\p{{N}})" if _IN_WORD.match(first) else ""
        pattern += r"(?<!\d[.,:])" if first[0].isdigit() else ""
        for before, piece in zip([None, *self._pieces], self._pieces, strict=False):
            if before:
                own = regex.escape(self._folded[before.end() : piece.start()], special_only=False)
                both_numbers = before[0][-1].isdigit() and piece[0][0].isdigit()
                between = r"\s\-()" if both_numbers else _BETWEEN_WORDS
                pattern += f"[{between}{own}]{{0,80}}"
            pattern += _spelling(piece[0])
        pattern += rf"(?!{_LETTER}|\p{{N}})" if _IN_WORD.match(last) else ""
        pattern += r"(?![.,:]\d)" if last[-1].isdigit() else ""
        return regex.compile(pattern, regex.V1)


def _spelling(piece: str) -> str:
    """1500 and 1,500 are one number."""
    if not _THOUSANDS.fullmatch(piece):
        return str(regex.escape(piece))
    digits = piece.replace(",", "")
    return ",?".join(digits[max(0, end - 3) : end] for end in range(len(digits) % 3 or 3, len(digits) + 1, 3))


def key_words(folded: str) -> list[str]:
    """The stems of the words that carry meaning. Every denial is "not"."""
    said = pieces(folded.replace("n't", " not"))
    found = stems(["not" if piece in cues.WATCH_DENIALS else piece for piece in said if piece not in _FILLER])
    # The stemmer leaves "allergy" as "allergi", but "allergic" as "allerg".
    return [stem.removesuffix("i") if len(stem) > 5 else stem for stem in found]
