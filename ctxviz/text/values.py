"""The values in a sentence that are worth keeping exactly: dates, times, amounts, codes and names."""

import re
from typing import NamedTuple

from ctxviz.text.grammar import any_of

_MONTH = (
    "(?:January|February|March|April|(?-i:May)|June|July|August|September|October|November|December"
    "|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_NUMBER = r"\d{1,12}(?:[.,]\d{1,6}){0,4}"
_CAPITALIZED = r"[A-ZÀ-ÖØ-Þ][a-zß-öø-ž]{1,30}(?:[A-Z'-][A-Za-z][a-z]{1,20})?"
_SHAPES = {
    "address": r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4}",
    "date": rf"{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?|\d{{4}}-\d\d-\d\d"
    r"|\d{1,2}/\d{1,2}/\d{2,4}|(?:\d{4}年)?\d{1,2}月\d{1,2}[日号]",
    "time": r"\d{1,2}(?:[:.]\d\d)? ?(?:[ap]m|o'clock)|\d{1,2}:\d\d",
    "weekday": "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    "amount": rf"[$£€¥] ?{_NUMBER}k?|{_NUMBER} ?(?:dollars|euros|pounds|[€元])",
    "code": r"\+?\d{2,5}(?:[ -]\d{3,6}){2,3}|\d{3}-\d{4}|(?=[a-z-]{1,12}\d)[a-z][a-z\d-]{1,30}[a-z\d]",
    "number": _NUMBER,
    "name": rf"(?-i:{_CAPITALIZED}(?: {_CAPITALIZED}){{0,2}})",
}
_VALUE = re.compile(
    "(?<![a-zß-ž0-9_/.@-])(?:"
    + "|".join(f"(?P<{shape}>{pattern})" for shape, pattern in _SHAPES.items())
    + ")(?![a-zß-ž0-9_/@])",
    re.IGNORECASE,
)


class Value(NamedTuple):
    shape: str
    text: str
    start: int


def values(sentence: str) -> list[Value]:
    """A capital that opens the sentence makes no name."""
    found, at = [], 0
    while match := _VALUE.search(sentence, at):
        opens = not any(map(str.isalnum, sentence[max(0, match.start() - 8) : match.start()]))
        if match.lastgroup == "name" and opens:
            at = match.start() + len(match[0].split()[0])
        else:
            found.append(Value(str(match.lastgroup), match[0], match.start()))
            at = match.end()
    return found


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
_PERIOD = any_of(
    """(?:minute|hour|day|week|weekend|month|year|morning|afternoon|evening|night)s?
    spring summer autumn winter"""
)
_NOT_A_TIME = rf"(?!{WEEKDAY}|{MONTH}|{CLOCK}|\d{{4}})"

_PATTERNS = {
    "amount": rf"{NUMBER}|\d|\b(?:no|nothing|free|half|once|twice|twins|have an?)\b",
    "price": rf"[$£€¥₹] ?\d|\b(?:costs?|price|pay|paid|charge)\b|{NUMBER} ?(?:dollar|euro|pound|p\b)",
    "time": rf"{WEEKDAY}|{MONTH}|{CLOCK}|{_PERIOD}|\b(?:at|by|until) {NUMBER}|\b(?:19|20)\d\d\b"
    r"|\d(?:st|nd|rd|th)\b|\d[/.-]\d|\b(?:after|before|once|christmas|easter)\b",
    "place": rf"\b(?:in|at|on|to|from|for|near|under|behind|beside|by|inside) {_NOT_A_TIME}"
    rf"| {_NOT_A_TIME}(?-i:[A-Z]\w)|\b(?:address|street|road|\w+stairs)\b",
}
SHAPES = {name: re.compile(pattern, re.I) for name, pattern in _PATTERNS.items()}
