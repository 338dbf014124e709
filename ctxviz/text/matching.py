"""Tell whether a text holds a detail, word for word or as a summary or the record would reword it."""

import unicodedata
from functools import cached_property

import regex

from ctxviz.text import cues
from ctxviz.text.statements import entry_line, statements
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

    def carried_by(self, note: str, *, may_deny: bool = False) -> bool:
        """Quoted, or reworded in one clause of a summary or one line of a record.

        The clause must have every meaningful word of the detail, in any form, in the same order (two may
        swap), with at most one other word among them, and must not deny them. `may_deny` is for a detail
        that the chat itself says after a "not", as "nuts" in "no nuts".
        """
        if self.quoted_in(note) if may_deny else self.affirmed_in(note):
            return True
        wanted = self._key_words
        if not wanted:
            return False
        folded = fold(note)
        hint = max(wanted, key=len)[:3]
        return any(_has_run(key_words(part), wanted) for part in _CLAUSE_END.split(folded) if hint in part)

    def recorded_in(self, record: str, *, may_deny: bool = False) -> bool:
        """Also as the record itself would put it: "I love jazz" as "likes: jazz", for one."""
        return self.carried_by(record, may_deny=may_deny) or (
            bool(self._as_entries) and all(entry.quoted_in(record) for entry in self._as_entries)
        )

    @cached_property
    def _as_entries(self) -> list["Matcher"]:
        lines = [entry_line(key, value) for key, value in statements(self.detail) if value]
        lost = set(self._key_words).difference(key_words(fold(" ".join(lines))))
        # Only the verb may be lost on the way, or the record holds just a part of the detail.
        lost_words = sum(1 if _IN_WORD.match(word) else 0.5 for word in lost)
        is_whole = lost_words <= 2 and not any(word[0].isdigit() for word in lost)
        return list(map(Matcher, lines)) if is_whole else []

    @cached_property
    def _key_words(self) -> list[str]:
        return key_words(self._folded)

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


def _has_run(words: list[str], wanted: list[str]) -> bool:
    size = len(wanted)
    for start, word in enumerate(words):
        if word not in wanted[:2] or ("not" in words[max(0, start - 2) : start] and "not" not in wanted):
            continue
        run = words[start : start + size + 1]
        if run[:size] == wanted or (size == 2 and run[:2] == wanted[::-1]):
            return True
        if any(run[:at] + run[at + 1 :] == wanted and run[at] != "not" for at in range(1, len(run) - 1)):
            return True
    return False
