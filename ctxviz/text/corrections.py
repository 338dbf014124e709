"""Find where a user takes back what they said: "Actually it's Max", "No, sorry, 42".

There are four detectors: for the record, the summary, watched details and the stand-in. They do not always
agree. The phrases that each takes for a correction are at the top of `cues`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.text import cues
from ctxviz.text.grammar import VERB, spell_out
from ctxviz.text.lexicon import kinds, meaning_set
from ctxviz.text.matching import MAX_DETAIL_CHARACTERS, fold
from ctxviz.text.names import could_be_name, is_name_in
from ctxviz.text.own_words import own_words, without_questions
from ctxviz.text.statements import Pairs, entry, identity, label, statements
from ctxviz.text.values import CLOCK, DATE, MONTH, NUMBER, WEEKDAY, Value, values
from ctxviz.text.words import has_digit, sentences, terms
from ctxviz.text.worth import PERSONAL, Worth

# 1. The record: which entries a message changes.

_LEAST_LIKENESS = 0.6
_NEW_VALUE = re.compile(
    rf"(?i)(?P<marker>{cues.RECORD_MARKERS})?"
    r"(?P<is>(?:it|he|she|that)(?:['’]?s| is| was) (?:actually )?(?:called )?)?"
    r"(?P<new>[^\s,]+(?: [^\s,]+){0,2}?)(?:,? (?:not|instead of) (?P<old>.{1,60}))?"
)


class Reader:
    """Reads a user's messages in order, since "Actually it's Max" means nothing alone."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._last: Pairs = []  # what the newest statement gave, until the talk moves on

    def read(self, text: str) -> Pairs:
        """The changes to the record that the user's next message makes."""
        found = statements(text, named="name" in self._known and not cues.RECORD_TAKES_BACK.match(text))
        for sentence in sentences(own_words(text)) if found or self._last else ():
            if fixed := self._corrected(sentence):
                self._last = fixed[-1:]
                found += fixed
            elif not self._stays_on_it(sentence):
                self._last = [pair for pair in statements(sentence) if pair[1] and pair in found]
        # "I am no longer a nurse" also undoes "I work as a nurse".
        job = self._known.get("works as")
        if job and any(not value and identity(key) == identity(f"is ({job})") for key, value in found):
            found.insert(0, ("works as", ""))
        self.note(found)
        return found

    def note(self, changes: Pairs) -> None:
        for key, value in changes:
            if value:
                self._known[identity(key)] = value
            else:
                self._known.pop(identity(key), None)

    def _stays_on_it(self, sentence: str) -> bool:
        """A "No, sorry." of its own, or a question about what was just stated."""
        if cues.RECORD_TAKES_BACK.fullmatch(sentence):
            return True
        subject = set(terms(" ".join(part for pair in self._last for part in pair)))
        return not subject.isdisjoint(terms(sentence)) and not without_questions(sentence)

    def _corrected(self, sentence: str) -> Pairs:
        said = _NEW_VALUE.fullmatch(sentence.rstrip(".!")) if self._last else None
        if not said or not (said["marker"] or said["old"]) or sentence.endswith("?"):
            return []
        new = said["new"]
        is_explicit = bool(said["old"] or cues.RECORD_REPLACES.search(said["marker"]))
        if not (is_explicit or said["is"] or has_digit(new) or new.istitle()):
            return []
        for key, old in reversed(self._last):
            is_meant = terms(said["old"]) == terms(old) if said["old"] else _is_alike(old, new, sentence)
            if not is_explicit and cues.RECORD_PLAIN_NO.fullmatch(said["marker"]):
                is_meant = is_meant and _mends_a_slip(old, new)
            if is_meant and label(key) == key and (is_explicit or key != "wants"):
                return entry(key, new)
            # "Actually it's severe" must not erase an allergy.
            if is_meant and is_explicit:
                return [(key, ""), (f"{label(key)} ({new})", new)]
        return []


def _is_alike(old: str, new: str, sentence: str) -> bool:
    """A number replaces a number, and a name a name."""
    if has_digit(old + new):
        both = has_digit(old) and has_digit(new)
        return both and len(new.split()) <= len(old.split()) + 1
    same_case = sentence.islower() or old[0].isupper() == new[0].isupper()
    return same_case and all(map(could_be_name, re.sub(r"^an? ", "", new).split()))


def _mends_a_slip(old: str, new: str) -> bool:
    """A number of the same form, or a word that is spelled much the same."""
    if has_digit(old):
        return re.sub(r"\d", "0", old) == re.sub(r"\d", "0", new)
    return SequenceMatcher(None, old.casefold(), new.casefold()).ratio() >= _LEAST_LIKENESS


# 2. The summary: which lines must be kept with a later one.

SHORT_CORRECTION = 3  # terms, as in "Sorry, I meant pecans"


def corrected_lines(
    worths: Sequence[Worth], typed: Sequence[bool], written: Sequence[bool]
) -> Iterator[tuple[int, int]]:
    """Pair each line with the later ones that may correct it, by position.

    Only a line that the user `typed` corrects. One from a `written` summary can be corrected too.
    """
    latest: dict[object, int] = {}  # the newest line with each term, record key and wording
    previous: list[int] = []
    with_kind: dict[float, list[int]] = defaultdict(list)
    for n, worth in enumerate(worths):
        if not (typed[n] or written[n]) or not (said := worth.topic | worth.values):
            continue
        subjects: list[object] = [("key", key) for key in worth.keys]
        if worth.topic and worth.values:  # "The launch is on Monday", then "The launch is on Friday".
            subjects.append(worth.topic)
        corrected = {latest[subject] for subject in subjects if subject in latest}
        if worth.corrects:
            nearby = {latest[term] for term in said if term in latest}
            nearby.update(*(with_kind[kind][-2:] for kind in worth.kinds))
            corrected.update(earlier for earlier in nearby if _could_replace(worth, worths[earlier]))
            corrected.update(previous if len(said) <= SHORT_CORRECTION else ())
        if typed[n]:
            yield from ((earlier, n) for earlier in corrected)
        latest |= dict.fromkeys([*subjects, *said], n)
        previous = [n]
        for kind in worth.kinds:
            with_kind[kind].append(n)


def _could_replace(later: Worth, earlier: Worth) -> bool:
    """Stricter for a rule or a preference, which would else be tied to too many changes to fit."""
    before = earlier.topic | earlier.values
    shared = len(before & (later.topic | later.values))
    if earlier.lasting >= PERSONAL:
        return 2 * shared >= len(before) or bool(shared and later.kinds & earlier.kinds)
    return 3 * shared >= len(before) or bool(later.kinds & earlier.kinds)


# 3. Watched details: which value was replaced, by what, and in which messages.

_MARKER_TERMS = frozenset(terms("actually sorry instead make change new move update need want like thanks"))


class Correction(NamedTuple):
    old: str
    old_at: int  # positions in the chat
    new: str  # the sentence that takes the old value back, where it gives no new one
    new_at: int


class _Said(NamedTuple):
    position: int
    text: str


class Corrections:
    """Finds where a user replaces a value that they gave earlier. Each message is read once."""

    def __init__(self) -> None:
        self.found: list[Correction] = []
        self._read = 0
        self._reader = Reader()
        self._last_turn = -1
        self._stated: dict[str, _Said] = {}
        self._latest: dict[tuple[str, str], _Said] = {}  # by shape, and a word of its sentence or ""

    def read(self, messages: Sequence[Message]) -> None:
        for position in range(self._read, len(messages)):
            if messages[position].role == "user":
                self._read_turn(position, own_words(messages[position].text))
                self._last_turn = position
        self._read = max(self._read, len(messages))

    def _read_turn(self, position: int, text: str) -> None:
        takes_back = False
        for sentence in sentences(text):
            takes_back = takes_back or bool(cues.WATCH_TAKES_BACK.search(sentence))
            before = len(self.found)
            changes = self._reader.read(sentence)
            instead = {label(key): value for key, value in changes if value}
            for key, value in changes:
                old = self._stated.pop(identity(key), None)
                # One wish follows another in any chat, without making the first untrue.
                if old and (key != "wants" or takes_back):
                    new = value or instead.get(label(key)) or sentence[:MAX_DETAIL_CHARACTERS]
                    self._add(old, new, position)
                if value:
                    self._stated[identity(key)] = _Said(position, value)
            if found := values(sentence):
                self._read_values(position, sentence, found, takes_back, len(self.found) == before)

    def _read_values(
        self, position: int, sentence: str, found: list[Value], takes_back: bool, may_correct: bool
    ) -> None:
        topic = set(terms(sentence)) - _MARKER_TERMS
        subject = topic.difference(terms(" ".join(value.text for value in found)))
        given = [
            v
            for v in found
            if not cues.WATCH_BEFORE_OLD_VALUE.search(sentence[max(0, v.start - 24) : v.start])
        ]
        if may_correct and (takes_back or cues.WATCH_TELLS_OF_CHANGE.search(sentence)):
            for value in given:
                earlier = [said for word in topic if (said := self._latest.get((value.shape, word)))]
                last = self._latest.get((value.shape, ""))
                # "Sorry, 471" names no subject, so it can only mean what was just said.
                if takes_back and not subject and last and last.position >= self._last_turn:
                    earlier.append(last)
                if earlier:
                    self._add(
                        max(earlier, key=lambda said: (earlier.count(said), said)), value.text, position
                    )
        for value in given or found:
            for word in ("", *topic):
                self._latest[value.shape, word] = _Said(position, value.text)

    def _add(self, old: _Said, new: str, position: int) -> None:
        if old.position < position and fold(old.text) != fold(new):
            self.found.append(Correction(old.text, old.position, new, position))


def belongs_with(messages: Sequence[Message], position: int) -> list[int]:
    """The positions of a statement and of its corrections, given any one of them. Oldest first."""
    corrections, group = Corrections(), {position}
    corrections.read(messages)
    for each in (*reversed(corrections.found), *corrections.found):
        if group & {each.old_at, each.new_at}:
            group |= {each.old_at, each.new_at}
    return sorted(group)


# 4. The stand-in: how an earlier claim reads once it is corrected.

_LEAD_IN = re.compile(
    r"(?:(?:it|that|he|she|they|there) (?:is|was|are|should be"
    r"|(?:has |was |got )?(?:been )?(?:changed|moved) to) )?"
    r"(?:actually |now |really )?(?:called |named |spel\w+ )?",
    re.I,
)
_TAIL = re.compile(r",? (?:actually|now|instead|sorry|then|with an? \w)$", re.I)
_VALUE_SHAPES = [
    re.compile(shape, re.I)
    for shape in (CLOCK, DATE, WEEKDAY, MONTH, r"\b\d+(?:st|nd|rd|th)\b", rf"[$£€]?{NUMBER}(?: \d++)*+")
]
_COMPLEMENT = re.compile(rf".*(?:{VERB}|\b(?:called|named|in|at|to|from|as|me)\b) (.+)", re.I)
_NO_VALUE = meaning_set(
    "typo wrong right really joking kidding mistake yes thanks fine ok okay good nothing never mind way true"
)
_ASKED = [
    (re.compile(question, re.I), statement)
    for question, statement in (
        (r"what is (my .+) called", r"\1 is called"),
        (r"wh(?:at|o|en|ere) is (my .+)", r"\1 is"),
        (r"where do i (live|work)", r"I \1 in"),
        (r"who am i", "my name is"),
        (r"how old am i", "my age is"),
    )
]
_NEAR = 3  # how many claims back a value of no special shape can belong


class Fix(NamedTuple):
    position: int  # of the claim that it replaces, counted back from the end
    text: str


def split_marker(statement: str) -> tuple[bool, str]:
    """Whether a statement takes something back, and what is left without its "no, sorry"."""
    marker = cues.STANDIN_MARKERS.match(statement)
    rest = spell_out(statement[marker.end() :]) if marker else statement
    return bool(marker or cues.STANDIN_INNER_MARKER.search(rest)), rest


def corrected(statement: str, earlier: Sequence[str]) -> Fix | None:
    """The earlier claim that a bare value corrects, rewritten. None if the statement stands by itself."""
    recent = [(-back, text) for back, text in enumerate(reversed(earlier), 1)]
    if moved := re.fullmatch(r"i am (at|with|in) (.+?) now", statement, re.I):
        for position, text in recent[:_NEAR]:
            if place := re.match(rf"i (?:work|live|study) {moved[1]} (.+)", text, re.I):
                return _put(moved[2], place.span(1), position, text)
    value, old = _values(statement)
    if not _is_bare(value):
        return None
    if old:
        for position, text in recent:
            if found := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", text, re.I):
                return _put(value, found.span(), position, text)
    for shape in _VALUE_SHAPES:
        if new := shape.search(value):
            for position, text in recent[: 2 * _NEAR]:
                if places := list(shape.finditer(text)):
                    return _put(new[0], places[-1].span(), position, text)
    return _by_meaning(value, statement, recent[:_NEAR])


def as_reply(statement: str, question: str, *, unanswered: bool) -> str:
    """The full statement meant by "It is Ana" after "What is my name?", or by "Ana" if that got no answer."""
    if not question or not statement:
        return ""
    asked = spell_out(question).rstrip("?!. ")
    opening = next((found.expand(told) for form, told in _ASKED if (found := form.fullmatch(asked))), "")
    value, _ = _values(statement.rstrip(".!"))
    if not opening or not _is_bare(value) or value.endswith("ing"):
        return ""
    is_value = unanswered and all(map(could_be_name, value.split()))
    return f"{opening} {value}" if is_value or re.match(r"it is |\d", statement, re.I) else ""


def _is_bare(value: str) -> bool:
    is_short = bool(meaning_set(value) - _NO_VALUE) and len(value.split()) <= 4
    return is_short and not re.search(rf"{VERB}|\b(?:i|my|that)\b", value, re.I)


def _values(statement: str) -> tuple[str, str]:
    """The new value, and the old one if it is named."""
    new, old = statement, ""
    if both := re.fullmatch(r"(?:it is )?not (.+?)(?:,| but) (.+)", statement, re.I):
        old, new = both.groups()
    elif both := re.fullmatch(r"(.+?),? (?:not|instead of) (.+)", statement, re.I):
        new, old = both.groups()
    return _TAIL.sub("", _LEAD_IN.sub("", new, count=1)), old


def _by_meaning(value: str, statement: str, recent: Sequence[tuple[int, str]]) -> Fix | None:
    """A colour replaces a colour and a name a name; anything else, the end of the last claim."""
    kind = kinds(meaning_set(value))
    for position, text in recent if kind else ():
        for word in re.finditer(r"\w+", text):
            if kind & kinds(meaning_set(word[0])):
                is_whole = " " in value and (rest := _COMPLEMENT.match(text))
                return _put(value, rest.span(1) if is_whole and rest else word.span(), position, text)
    value = re.sub(r"^(?:in|at|to|from) ", "", value)
    for position, text in recent:
        if not (rest := _COMPLEMENT.match(text)) or any(shape.search(rest[1]) for shape in _VALUE_SHAPES):
            continue
        if rest[1][0].isupper() or re.search(r"\b(?:name|called|named)\b", text):
            if is_name_in(value.split()[0], statement):
                return _put(value, rest.span(1), position, text)
        elif position == -1 and not value.endswith("ing"):
            return _put(value, rest.span(1), position, text)
    return None


def _put(value: str, span: tuple[int, int], position: int, text: str) -> Fix:
    return Fix(position, text[: span[0]] + value + text[span[1] :])
