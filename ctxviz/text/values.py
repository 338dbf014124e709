"""Find the dates, times, amounts, codes, places and names in a sentence."""

import re
from typing import NamedTuple

from ctxviz.text.caching import remembered
from ctxviz.text.grammar import any_of
from ctxviz.text.words import has_word, lazy, words

_MONTH_NAME = (
    "(?:January|February|March|April|(?-i:May)|June|July|August|September|October|November|December"
    "|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_FIGURE = r"\d{1,12}(?:[.,]\d{1,6}){0,4}"
_CAPITALIZED = r"[A-ZÀ-ÖØ-Þ][a-zß-öø-ž]{1,30}(?:[A-Z'-][A-Za-z][a-z]{1,20})?"
_EXACT_SHAPES = {
    "address": r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4}",
    "date": rf"{_DAY} (?:of )?{_MONTH_NAME}(?:,? \d{{4}})?|{_MONTH_NAME} {_DAY}(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d{1,2}/\d{1,2}/\d{2,4}|(?:\d{4}年)?\d{1,2}月\d{1,2}[日号]",
    "time": r"\d{1,2}(?:[:.]\d\d)? ?(?:[ap]m|o'clock)|\d{1,2}:\d\d",
    "weekday": "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    "amount": rf"[$£€¥] ?{_FIGURE}k?|{_FIGURE} ?(?:dollars|euros|pounds|[€元])",
    "code": r"\+?\d{2,5}(?:[ -]\d{3,6}){2,3}|\d{3}-\d{4}|(?=[a-z-]{1,12}\d)[a-z][a-z\d-]{1,30}[a-z\d]",
    "number": _FIGURE,
    "name": rf"(?-i:{_CAPITALIZED}(?: {_CAPITALIZED}){{0,2}})",
}
_VALUE = lazy(
    "(?<![a-zß-ž0-9_/.@-])(?:"
    + "|".join(f"(?P<{shape}>{pattern})" for shape, pattern in _EXACT_SHAPES.items())
    + ")(?![a-zß-ž0-9_/@])",
    re.IGNORECASE,
)
_LABEL_BEFORE = lazy(r"(?i)([^\W\d]{2,20}) #?$")
_UNIT_AFTER = lazy(r"(?i) ?%| [a-z]{2,20}")


class Value(NamedTuple):
    shape: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def values(sentence: str) -> list[Value]:
    """The values to keep exactly, in order. A capital that only opens the sentence makes no name."""
    found, at = [], 0
    while match := _VALUE.search(sentence, at):
        opens = not has_word(sentence[max(0, match.start() - 8) : match.start()])
        if match.lastgroup == "name" and opens:
            at = match.start() + len(match[0].split()[0])
        else:
            found.append(Value(str(match.lastgroup), match[0], match.start()))
            at = match.end()
    return found


def in_context(value: Value, sentence: str) -> str:
    """A short number could be anything, so it needs the word beside it: "locker 417", "6 people"."""
    if value.shape != "number" or len(value.text) > 6:
        return value.text
    unit = _UNIT_AFTER.match(sentence, value.start + len(value.text))
    before = _LABEL_BEFORE.search(sentence[max(0, value.start - 24) : value.start])
    if unit and (words(unit[0]) or "%" in unit[0]):
        return value.text + unit[0]
    if before and words(before[1]):
        return before[0] + value.text
    return value.text if len(value.text) >= 3 else ""


# Looser patterns, which also take numbers in words. They tell whether a sentence could be an answer.
_NUMBER_WORD = any_of(
    """zero one two three four five six seven eight nine ten eleven twelve
    (?:thir|four|fif|six|seven|eigh|nine)teen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million dozen"""
)
NUMBER = rf"(?:(?<![\w.,:])\d++(?:[.,:/-]\d++)*+|{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD})?)"
WEEKDAY = any_of("(?:mon|tues|wednes|thurs|fri|satur|sun)days? today tomorrow tonight yesterday")
MONTH = any_of(
    """jan(?:uary)? feb(?:ruary)? march april (?<=[nfh\\d]_)may may(?=_\\d) june july aug(?:ust)?
    sept?(?:ember)? oct(?:ober)? nov(?:ember)? dec(?:ember)?"""
)
CLOCK = r"(?:\b\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d{1,2}:\d\d\b|\bnoon\b|\bmidnight\b)"
DATE = rf"(?:\b{_DAY} (?:of )?{MONTH}|{MONTH} {_DAY}\b)"
_PERIOD = any_of(
    """(?:minute|hour|day|week|weekend|month|year|morning|afternoon|evening|night)s?
    spring summer autumn winter"""
)
_NOT_A_TIME = rf"(?!{WEEKDAY}|{MONTH}|{CLOCK}|\d{{4}})"

_ORDINAL = any_of("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_SHORT_DAY = any_of("mon tues? weds? thu(?:rs?)? fri")
_CODE = r"(?=[a-z-]{0,12}\d)[a-z\d]++(?:[.,:/-][a-z\d]++)*+"
_QUANTITIES = {
    "address": _EXACT_SHAPES["address"],
    "time": rf"{CLOCK}|(?:half|quarter) (?:past |to )?{NUMBER}|{NUMBER} (?:o'clock|[ap]m\b|thirty\b)",
    "date": rf"{DATE}|\d{{1,2}}月\d{{1,2}}[日号]",
    "weekday": rf"{WEEKDAY}|{_SHORT_DAY}",
    "month": rf"{MONTH}|(?-i:\bMay\b)(?! (?:i|we)\b)",
    "day": rf"\d+(?:st|nd|rd|th)\b|(?<=the ){_ORDINAL}(?=\W*$| floor| of)"
    rf"|^(?!first|second){_ORDINAL}(?=,|\W*$)",
    "amount": rf"[$£€¥]{_FIGURE}k?|{_FIGURE}(?= ?(?:dollars|euros|pounds|quid|bucks|€))",
    "number": rf"\+?{_CODE}(?: (?=\d)(?!{CLOCK}){_CODE})*+"
    rf"|(?!(?<=[a-z] )(?<!for )(?<!just )(?<!only )(?<!have )one\b){NUMBER}(?: (?:hundred|thousand))?",
}
_QUANTITY = lazy(
    r"(?<![a-z\d])(?:" + "|".join(f"(?P<{shape}>{each})" for shape, each in _QUANTITIES.items()) + ")", re.I
)
_QUANTITY_WORD = lazy(rf"{_NUMBER_WORD}|{WEEKDAY}|{MONTH}|{_ORDINAL}|{_SHORT_DAY}|noon|midnight|may")


@remembered(4096)
def quantities(text: str) -> tuple[Value, ...]:
    """The numbers, codes, times, days and email addresses in a text, in figures or in words."""
    if not re.search(r"[\d@]", text) and not any(map(_is_quantity_word, re.findall("[a-z]+", text.lower()))):
        return ()
    return tuple(Value(str(each.lastgroup), each[0], each.start()) for each in _QUANTITY.finditer(text))


@remembered(20_000)
def _is_quantity_word(word: str) -> bool:
    return bool(_QUANTITY_WORD.fullmatch(word))


_PATTERNS = {
    "amount": rf"{NUMBER}|\d|\b(?:no|nothing|free|half|once|twice|twins|have an?)\b",
    "price": rf"[$£€¥₹] ?\d|\b(?:costs?|price|pay|paid|charge)\b|{NUMBER} ?(?:dollar|euro|pound|p\b)",
    "time": rf"{WEEKDAY}|{MONTH}|{CLOCK}|{_PERIOD}|\b(?:at|by|until) {NUMBER}|\b(?:19|20)\d\d\b"
    r"|\d(?:st|nd|rd|th)\b|\d[/.-]\d|\b(?:after|before|once|christmas|easter)\b",
    "place": rf"\b(?:in|at|on|to|from|for|near|under|behind|beside|by|inside) {_NOT_A_TIME}"
    rf"| {_NOT_A_TIME}(?-i:[A-Z]\w)|\b(?:address|street|road|\w+stairs)\b",
}
ANSWER_SHAPES = {name: lazy(pattern, re.I) for name, pattern in _PATTERNS.items()}
