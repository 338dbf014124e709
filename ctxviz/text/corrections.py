"""Read a user's messages in order, and find where they take back what they said: "My bad, it's 5522".

The record, the summary, watched details and the stand-in all read with a `Reader`, so they agree.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.text import cues
from ctxviz.text.caching import remembered
from ctxviz.text.grammar import spell_out, subject_of, tidy
from ctxviz.text.lexicon import meaning_set
from ctxviz.text.matching import MAX_DETAIL_CHARACTERS, fold
from ctxviz.text.own_words import own_sentences, stated
from ctxviz.text.replacing import NEAR, Earlier, Replacement, replacement, scope_of, sign_of_change, topic
from ctxviz.text.statements import ASKS_TO_KEEP, Pairs, as_note, identity, is_note, label, read_clause
from ctxviz.text.values import quantities
from ctxviz.text.words import is_question

_LONGEST = 400  # characters; a longer sentence corrects nothing, and a longer message is no one thought
_LONGEST_ASIDE = 40
_CLAUSES_A_WORD = 2  # how many of the clauses with each word can be corrected from afar
_MOST_CANDIDATES = 12
_ENTRIES = attrgetter("entries")


@dataclass(eq=False, slots=True)
class Told:
    """One clause that the user stated, as it reads once it is corrected."""

    text: str
    sentence: str  # as it was typed
    position: int
    turn: int
    entries: Pairs = field(default_factory=list)
    holds: bool = True


class Change(NamedTuple):
    was: Told
    now: Told
    old: str
    new: str  # the sentence that takes the old value back, where it gives no new one
    stands_alone: bool = True  # it is understood without the clause that it corrects


class Heard(NamedTuple):
    told: list[Told]
    changes: list[Change]
    entries: Pairs  # for the record, in order; an empty value erases its key


class Reader:
    """Reads a user's messages in order, since "Actually it's Max" means nothing alone."""

    def __init__(self) -> None:
        self._turn = 0  # counts only messages that move the talk on
        self._recent: deque[Told] = deque(maxlen=NEAR)
        self._with_word: dict[str, deque[Told]] = defaultdict(lambda: deque(maxlen=_CLAUSES_A_WORD))
        self._words: set[str] = set()  # of all those clauses
        self._known: dict[str, tuple[str, Told | None]] = {}  # the record's values, and what gave each
        self._lead = ""  # a "No, sorry" that was sent by itself

    def read(self, text: str) -> Pairs:
        """The changes to the record that the user's next message makes."""
        return self.hear(text).entries

    def note(self, changes: Pairs, told: Told | None = None) -> None:
        """Take in entries that were typed into the record."""
        for key, value in changes:
            if value:
                self._known[identity(key)] = (value, told)
            else:
                self._known.pop(identity(key), None)

    def overhear(self, clause: str, position: int) -> Told:
        """Take in a clause from a note or a reply. Only what names it corrects it."""
        told = Told(clause, clause, position, self._turn - NEAR)
        self._keep(told)
        return told

    def hear(self, text: str, position: int = 0) -> Heard:
        heard = Heard([], [], [])
        is_short = len(text) <= _LONGEST
        lead, self._lead = self._lead, ""
        self._turn += 1
        for part in _parts(text):
            entered = len(heard.entries)
            self._hear(part, f"{lead} | {part.later}".strip(" |") if lead else part.later, position, heard)
            is_lead = is_short and len(heard.entries) == entered
            lead = f"{lead} | {part.text}"[-_LONGEST:] if is_lead else ""
        if is_short and not heard.changes and (len(text) <= _LONGEST_ASIDE or not heard.told):
            self._stay_on_topic(text, heard)
        # "I have left Acme, and work at Globex" must not bring Acme back as a note.
        for change in heard.changes:
            for told in heard.told:
                if told is not change.now and told.holds and fold(change.old) in fold(told.text):
                    heard.entries.extend((key, "") for key, _ in told.entries if is_note(key))
        return heard

    def _stay_on_topic(self, text: str, heard: Heard) -> None:
        """A "thanks" or a "no, sorry" does not move the talk on, and a question brings its subject back."""
        if not (about := topic(text)) and not heard.entries:
            self._turn -= 1
            self._lead = text if sign_of_change(text) else ""
        elif not heard.told:
            asked = meaning_set(text)
            for told in self._recent:
                if told.holds and (
                    asked & meaning_set(told.text) if is_question(text) else about & topic(told.text)
                ):
                    told.turn = self._turn

    def _hear(self, said: _Part, around: str, position: int, heard: Heard) -> None:
        named = "name" in self._known and not cues.HESITATES.match(said.text)
        clauses = []
        for text, entries in said.named_clauses if named else said.clauses:
            clauses.append(Told(text, said.typed, position, self._turn, [*entries]))
        if said.may_correct and (correction := self._correction(said.text, around, heard)):
            was, found = correction
            held = {identity(key) for key, _ in was.entries if not is_note(key)}
            # "My locker is 5522" says it all itself. "It's 5522" needs the clause that it corrects.
            if not any(value and identity(key) in held for told in clauses for key, value in told.entries):
                now = Told(found.text, said.typed, position, self._turn, read_clause(found.text))
                now.entries = now.entries or as_note(now.text)
                self._replace(Change(was, now, found.old, found.new, found.stands_alone), heard)
                spent = meaning_set(f"{found.old} {found.new}")
                clauses = [now] + [
                    told
                    for told in clauses
                    if not spent & meaning_set(told.text) and any(not is_note(key) for key, _ in told.entries)
                ]
        for told in clauses:
            if said.may_withdraw or heard.changes:
                self._withdraw(told, heard)
            self._enter(told, heard)

    def _correction(self, sentence: str, around: str, heard: Heard) -> tuple[Told, Replacement] | None:
        if not (scope := scope_of(sentence, around)):
            return None
        sign, about, since = scope.sign, scope.about, self._turn - scope.reach
        if not sign and about.isdisjoint(self._words) and not any(map(_ENTRIES, self._recent)):
            return None
        if any(not is_note(key) for key, _ in heard.entries):
            since = self._turn  # An "it" or a "he" means what this message has just spoken of.
        earlier = [
            told
            for told in self._candidates(about)
            if (told.turn >= since and (sign or told.entries)) or not about.isdisjoint(meaning_set(told.text))
        ]
        if not earlier:
            return None
        clauses = tuple(
            Earlier(told.text, self._turn - told.turn, bool(told.entries), _has_key(told)) for told in earlier
        )
        found = replacement(sentence, around, sign, clauses)
        return (earlier[found.which], found) if found else None

    def _candidates(self, about: frozenset[str]) -> list[Told]:
        """The clauses that a text with these words might correct, newest first."""
        found = [*reversed(self._recent)]
        if shared := self._with_word.keys() & about:
            far = [told for word in sorted(shared) for told in self._with_word[word]]
            found = [*dict.fromkeys(found + sorted(far, key=attrgetter("turn"), reverse=True))]
        return [told for told in found if told.holds][: NEAR + _MOST_CANDIDATES]

    def _replace(self, change: Change, heard: Heard) -> None:
        change.was.holds = False
        kept = {identity(key) for key, _ in change.now.entries}
        gone = [
            (key, "")
            for key, _ in change.was.entries
            if identity(key) not in kept and self._known.get(identity(key), ("", None))[1] is change.was
        ]
        self.note(gone)
        heard.entries.extend(gone)
        heard.changes.append(change)

    def _withdraw(self, told: Told, heard: Heard) -> None:
        """Take back "I play the violin" on hearing "I don't play the violin any more"."""
        if not cues.WITHDRAWS.search(told.text.partition(", not ")[0]) or cues.PERSISTS.search(told.text):
            return
        denied = meaning_set(cues.WITHDRAWS.sub(" ", told.text)) - meaning_set(cues.EMPHASIS)
        for was in self._candidates(denied) if denied else ():
            is_same = denied <= meaning_set(was.text) and subject_of(was.text) == subject_of(told.text)
            if was.holds and is_same and not cues.WITHDRAWS.search(was.text):
                values = [value for _, value in was.entries if value]
                if len(values) <= 1:  # Of a list, the entries say which goes.
                    old = values[0] if values else was.text
                    self._replace(Change(was, told, old, told.sentence[:MAX_DETAIL_CHARACTERS]), heard)

    def _enter(self, told: Told, heard: Heard) -> None:
        heard.told.append(told)
        if not told.entries:
            return self._keep(told)
        told.entries = list(self._without_clashes(told))
        instead = {label(key): value for key, value in told.entries if value}
        for key, value in told.entries:
            old, was = self._known.get(identity(key), ("", None))
            # One wish follows another in any chat, without making the first untrue.
            if was and was.holds and fold(old) != fold(value) and key != "wants" and not is_note(key):
                new = value or instead.get(label(key)) or told.sentence[:MAX_DETAIL_CHARACTERS]
                was.holds = not value and len(was.entries) > 1
                heard.changes.append(Change(was, told, old, new))
        self.note(told.entries, told)
        heard.entries.extend(told.entries)
        return self._keep(told)

    def _without_clashes(self, told: Told) -> Iterator[tuple[str, str]]:
        for key, value in told.entries:
            old, was = self._known.get(identity(key), ("", None))
            shapes = {cues.SAME_SHAPE.get(each.shape, each.shape) for each in quantities(old)}
            new_shapes = {cues.SAME_SHAPE.get(each.shape, each.shape) for each in quantities(value)}
            is_remark = not shapes & new_shapes if shapes else old[:1].isupper() and value.islower()
            if value and is_remark and cues.DESCRIBES.match(told.text) and not (was and not was.holds):
                yield from as_note(told.text)  # "My locker is broken" leaves it locker 4417.
            elif value or not (was and was.position == told.position and was.turn == told.turn):
                yield key, value  # "I work at B now. I no longer work at A" must not erase B.

    def _keep(self, told: Told) -> None:
        about = topic(told.text) | subject_of(told.text) if told.entries else topic(told.text)
        self._words |= about
        if about or told.entries or len(told.text) > _LONGEST_ASIDE:
            self._recent.append(told)
        is_lasting = told.entries or told.turn < self._turn or quantities(told.text)
        for word in about if is_lasting else ():
            self._with_word[word].append(told)


def _has_key(told: Told) -> bool:
    return any(
        not is_note(key) and label(key) not in ("wants", "likes", "dislikes") for key, _ in told.entries
    )


class _Part(NamedTuple):
    """What can be read of a sentence without the chat before it."""

    typed: str
    text: str
    later: str  # the rest of its message
    clauses: tuple[tuple[str, Pairs], ...]  # each with its entries
    named_clauses: tuple[tuple[str, Pairs], ...]  # the same, once the user has given their name
    may_withdraw: bool
    may_correct: bool


@remembered(4096, _LONGEST)
def _parts(message: str) -> tuple[_Part, ...]:
    cut = [(typed, text) for typed in own_sentences(message) for text in _cut_at_repairs(spell_out(typed))]
    parts = []
    for at, (typed, text) in enumerate(cut):
        later = " | ".join(each for _, each in cut[at + 1 :] if each) if len(message) <= _LONGEST else ""
        marker = cues.MARKERS.match(typed)
        is_more = cues.GOES_ON.match(typed, marker.end() if marker else 0)  # "Sorry, and mango"
        may_correct = len(text) <= _LONGEST and not is_more and not cues.GREETS.fullmatch(typed)
        clauses = named = _with_entries(typed, text, named=False)
        if any(key == "name" for _, entries in clauses for key, _ in entries):
            named = _with_entries(typed, text, named=True)
        may_withdraw = any(cues.WITHDRAWS.search(clause) for clause, _ in clauses)
        parts.append(_Part(typed, text, later, clauses, named, may_withdraw, may_correct))
    return tuple(parts)


def _with_entries(typed: str, text: str, *, named: bool) -> tuple[tuple[str, Pairs], ...]:
    asks_to_keep = ASKS_TO_KEEP.match(tidy(typed))
    return tuple(
        (clause, read_clause(clause, named=named) or (as_note(clause) if asks_to_keep else []))
        for clause in stated(text)
    )


def _cut_at_repairs(sentence: str) -> list[str]:
    """ "It is 4417, no wait, 5522" is a statement and its correction."""
    repair = cues.REPAIR_WITHIN.search(sentence, 0, _LONGEST)
    if repair and any(read_clause(clause) for clause in stated(sentence[: repair.start()])):
        return [sentence[: repair.start()], sentence[repair.end() :]]
    return [sentence]


class Correction(NamedTuple):
    old: str
    old_at: int  # positions in the chat
    new: str  # the sentence that takes the old value back, where it gives no new one
    new_at: int


class Corrections:
    """Finds where a user replaces a value that they gave earlier. Each message is read once."""

    def __init__(self) -> None:
        self.found: list[Correction] = []
        self._read = 0
        self._reader = Reader()

    def read(self, messages: Sequence[Message]) -> None:
        for position in range(self._read, len(messages)):
            if messages[position].role == "user":
                self.found += (
                    Correction(change.old, change.was.position, change.new, position)
                    for change in self._reader.hear(messages[position].text, position).changes
                    if change.was.position < position
                )
        self._read = max(self._read, len(messages))

    def group(self, position: int, end: int) -> list[int]:
        """A statement and its corrections before `end`, given any one of them. Oldest first."""
        group = {position}
        for each in (*reversed(self.found), *self.found):
            if each.new_at < end and group & {each.old_at, each.new_at}:
                group |= {each.old_at, each.new_at}
        return sorted(group)


def belongs_with(messages: Sequence[Message], position: int) -> list[int]:
    """The positions of a statement and of its corrections, given any one of them. Oldest first."""
    corrections = Corrections()
    corrections.read(messages)
    return corrections.group(position, len(messages))
