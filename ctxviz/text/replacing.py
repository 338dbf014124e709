"""Decide whether a sentence replaces a value in an earlier clause: "it's 5522" after "My locker is 4417".

It goes by structure. The new value must be of the old one's kind, and its phrase must be about the same
thing: it names the old value, or shares the clause's subject, or comes at once and has no subject of its own.
The further off the clause and the more else the phrase says, the plainer the sign of a change must be.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from ctxviz.text import cues
from ctxviz.text.caching import remembered
from ctxviz.text.grammar import FIRST_PERSON, VERB, split_question, subject_of
from ctxviz.text.lexicon import BEINGS, kinds, meaning_set, related
from ctxviz.text.names import could_be_name
from ctxviz.text.own_words import without_markers
from ctxviz.text.rewording import masked, reworded
from ctxviz.text.values import Value, quantities, values

# How plainly a message signals a change: not at all, "no", "sorry", "has moved", "I meant".
NONE, NO, HESITATES, CHANGED, MISTAKEN = range(5)
NEAR = 8  # turns within which a value alone can still be placed

_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_NAME = re.compile(r"\b[A-Z][a-z]+\b")
_LEAST_LIKENESS = 0.6
_LONGEST_VALUE, _LONGEST_PHRASE = 3, 10  # words
_NEAR_SPELLING = 0.75
_MOST_BESIDES = 6  # telling words that a message may add to a correction of a word
_MOST_PAIRS = 24
_SWAPPED = meaning_set("later")
_WORK = meaning_set("work")  # idle as a verb, but a thing as a subject
_ONSET = meaning_set("start leave kick")
_IDLE = meaning_set(cues.IDLE_WORDS)


class Replacement(NamedTuple):
    which: int  # of the earlier clauses
    old: str
    new: str
    text: str  # the clause as it now reads
    stands_alone: bool  # the sentence names what it is about


class Earlier(NamedTuple):
    text: str
    turns_ago: int
    is_kept: bool  # the record holds it, so it is more than chatter
    has_key: bool  # and holds it as a key's value


class _Phrase(NamedTuple):
    """A stretch between commas or the like, and what the rest of its message adds."""

    text: str
    rest: str
    sign: int


@remembered(4096)
def sign_of_change(text: str) -> int:
    lower = text.lower()
    return next((level for level, cue in _signs() if cue.search(lower)), NONE)


@cache
def _signs() -> list[tuple[int, re.Pattern[str]]]:
    """For text in lower case, which is searched several times as fast."""
    plainest_first = (cues.MISTAKEN, cues.CHANGED, cues.HESITATES, cues.NO)
    return [(MISTAKEN - n, re.compile(cue.pattern)) for n, cue in enumerate(plainest_first)]


@remembered(4096)
def topic(text: str) -> frozenset[str]:
    """The words that tell what a text is about, without those that any correction may use."""
    return meaning_set(text) - _IDLE


@remembered(4096)
def _phrases(sentence: str) -> tuple[tuple[str, bool], ...]:
    """Each phrase, and whether it could give a new value with no sign of a change."""
    said = filter(None, (part.strip(" .!") for part in cues.PHRASE_END.split(sentence)))
    parts = [plain for part in said for plain in ([part] if _gives_nothing(part) else reworded(part))]
    rejects = len(parts) > 1 and any(map(cues.REJECTS.search, parts))
    return tuple((part, _is_plain_value(part) or (rejects and _may_succeed(part))) for part in parts)


def _may_succeed(phrase: str) -> bool:
    """Whether it could give what takes a rejected value's place: "Room 4 is taken, so we are in room 9"."""
    return bool(cues.THING.match(phrase) or (cues.SPEAKER.match(phrase) and quantities(phrase)))


def _gives_nothing(phrase: str) -> bool:
    return bool(cues.REJECTS.search(phrase) or cues.UNREAL.search(phrase) or cues.ATTEMPTS.search(phrase))


def _asks(phrase: str) -> bool:
    return bool(split_question(phrase)[1])


def _is_plain_value(phrase: str) -> bool:
    if phrase.count(" ") < _LONGEST_VALUE:
        return bool(topic(phrase))
    shape = masked(phrase, quantities(phrase))
    if shape != phrase and (cues.EQUATES.match(shape) or cues.PLACES_SPEAKER.match(shape)):
        return True
    if phrase.count(" ") > _LONGEST_PHRASE or cues.SPEAKER.match(phrase):
        return False
    is_framed = phrase.count(" ") <= _LONGEST_VALUE + 1 or cues.THING.match(phrase)
    return bool((is_framed and quantities(phrase)) or cues.POINTS_BACK.search(phrase))


class Scope(NamedTuple):
    """Which clauses a sentence could correct. It spares the close reading nearly all of them."""

    sign: int
    about: frozenset[str]
    reach: int  # in turns, for a clause that shares no word


@remembered(4096)
def scope_of(sentence: str, around: str) -> Scope | None:
    """`around` is the rest of the sentence's message. None if the sentence can correct nothing."""
    sign = max(map(_sign_in, (sentence, *around.split(" | "))))
    if not (sign or any(is_plain for _, is_plain in _phrases(sentence))):
        return None
    # A subject counts even where its word is an idle one: "the code".
    subjects = (thing[1] for part, _ in _phrases(sentence) if (thing := cues.THING.match(part)))
    about = topic(sentence) | topic(around) | meaning_set(" ".join(subjects))
    if sign < CHANGED:
        return Scope(sign, about, 1)
    return Scope(sign, related(about), NEAR if quantities(sentence) else 1)


@remembered(4096)
def _sign_in(sentence: str) -> int:
    sign, parts = sign_of_change(sentence), [part for part, _ in _phrases(sentence)]
    if sign == HESITATES and (asked := [*filter(_asks, parts)]) and not cues.PROPOSES.match(asked[-1]):
        # The "actually" of "are they actually heavy?" takes nothing back.
        sign = sign_of_change(sentence.replace(asked[-1], ""))
    return CHANGED if sign < CHANGED and any(map(cues.REASSIGNS.match, parts)) else sign


@remembered(1024)
def replacement(sentence: str, around: str, sign: int, earlier: tuple[Earlier, ...]) -> Replacement | None:
    """The best reading of a sentence as a correction of one of the earlier clauses, given newest first."""
    if cues.STANDS.search(f"{sentence} | {around}") or cues.UNREAL.match(sentence):
        return None
    phrases = _phrases(sentence)
    parts = [part for part, _ in phrases]
    best: tuple[tuple[float, ...], Replacement] | None = None
    for at, part in enumerate(parts):
        if not (sign or phrases[at][1]):
            continue
        if cues.REJECTS.search(part) or cues.ATTEMPTS.search(part):
            continue
        if _asks(part) and not (sign and cues.PROPOSES.match(part)):
            continue
        phrase = _Phrase(part.rstrip("?"), " | ".join([*parts[:at], *parts[at + 1 :], around]), sign)
        if agent := cues.REASSIGNS.match(phrase.text) or cues.SHOWS.match(phrase.text):
            rest = f"{agent[0]} | {phrase.rest}" if cues.REASSIGNS.match(phrase.text) else phrase.rest
            phrase = _Phrase(f"it is {phrase.text[agent.end() :]}", rest, max(sign, CHANGED))
        for index, clause in enumerate(earlier):
            reading = _best_reading(phrase, clause._replace(turns_ago=min(clause.turns_ago, NEAR + 1)))
            if reading and (not best or reading[0] > best[0]):
                best = reading[0], reading[1]._replace(which=index)
    return best[1] if best else None


@remembered(4096)  # The stand-in and the summary read the same sentences again on each turn.
def _best_reading(phrase: _Phrase, clause: Earlier) -> tuple[tuple[float, ...], Replacement] | None:
    return max(_readings(phrase, clause), key=lambda reading: reading[0], default=None)


def _readings(phrase: _Phrase, clause: Earlier) -> Iterator[tuple[tuple[float, ...], Replacement]]:
    """Each way that the phrase could replace a value of the clause, and how well it fits."""
    known, whole = meaning_set(clause.text), f"{phrase.text} | {phrase.rest}"
    pairs = list(_pairs(phrase.text, clause.text))
    if not pairs:
        return
    about = related(topic(whole)) if phrase.sign >= CHANGED else topic(whole)
    for old, new in pairs[:_MOST_PAIRS]:
        shared = ((known - meaning_set(old.text)) & about) - meaning_set(new.text)
        is_named = _mentions(whole, old.text)
        others = topic(masked(phrase.text, [new for _, new in pairs])) - known
        if phrase.sign and len(others) == 1 and _has_same_subject(phrase.text, clause.text):
            others = frozenset()  # only another verb: "the lease runs until June"
        if cues.IS_SET_FOR.search(clause.text, 0, old.start):
            others -= _ONSET  # a train that "is at" 8 "leaves at" 8
        is_tied = bool(shared) or is_named
        # Chatter is corrected only by name, or at once and plainly.
        is_plain = clause.turns_ago == 1 and not others and phrase.sign not in (NONE, CHANGED)
        is_plain = is_plain or (clause.turns_ago in (1, 2) and phrase.sign == MISTAKEN)
        if not (clause.is_kept or is_plain or (is_tied and clause.turns_ago)):
            continue
        if _is_no_value(phrase.text, new) or _is_mere_talk(phrase, clause, old, new):
            continue
        if not is_named and _tells_another_fact(phrase, clause.text, old, new):
            continue
        if not _restates(phrase, clause, old, new) and (
            (others and phrase.sign < CHANGED)
            or not (is_tied or clause.turns_ago <= NEAR)
            or _is_about_another(phrase, clause.text, old, new, is_tied)
            or not _is_meant(phrase, clause, old, new, shared, others, is_named=is_named)
        ):
            continue
        # "Friday at 4" changes both the day and the hour.
        swaps = {old: new}
        for other_old, other_new in pairs:
            is_free = all(other_old.end <= each.start or each.end <= other_old.start for each in swaps)
            if is_free and other_new not in swaps.values() and other_old.shape == other_new.shape != "word":
                swaps[other_old] = other_new
        text = clause.text
        for was, now in sorted(swaps.items(), key=lambda swap: -swap[0].start):
            text = text[: was.start] + now.text + text[was.end :]
        beside = len(_neighbours(clause.text, old) & _neighbours(phrase.text, new))
        weight = (
            is_named,
            clause.is_kept and is_tied,
            len(shared),
            -len(others),
            new.shape != "word",
            -clause.turns_ago,
            old.shape == new.shape,
        )
        found = Replacement(0, old.text, new.text, text, bool(shared & topic(phrase.text)))
        yield (*weight, beside, _likeness(_form(old.text), _form(new.text)), old.start), found


def _is_no_value(phrase: str, new: Value) -> bool:
    """Whether it is the phrase's verb, the subject of a remark ("crab is fine"), or a share of something."""
    if new.shape == "word" and cues.BEFORE_VERB.search(phrase, 0, new.start):
        return True
    if new.shape in ("name", "word"):
        opens = new.start == 0 or cues.MARKERS.fullmatch(phrase, 0, new.start)
        return bool(opens and cues.REMARKS.match(phrase, new.end))
    return new.shape not in ("day", "time") and bool(cues.PART_OR_EXCESS.match(phrase, new.end))


def _tells_another_fact(phrase: _Phrase, clause: str, old: Value, new: Value) -> bool:
    """Whether the value has another role: where one lives is not where one works, is from, or is today."""
    lead = phrase.text[: new.start]
    if cues.NAMING.search(clause, 0, old.start) and lead.endswith((" a ", " an ")):
        return True  # "he is a Labrador" gives no name
    fact = cues.LASTING_FACT.match(clause)
    if not fact or cues.MEANT.search(f"{phrase.text} | {phrase.rest}"):
        return False
    if deed := cues.OWN_DOING.search(lead):
        return deed[1].lower() != fact[1].lower()
    place = cues.WHEREABOUTS.search(lead)
    if not place or new.shape not in ("name", "word"):
        return False
    is_passing = cues.FOR_A_WHILE.search(f"{phrase.text} | {phrase.rest}")
    is_same = phrase.sign >= CHANGED or _opens_alike(clause, old, phrase.text, new)
    return bool(is_passing) or not is_same or (fact[1] == "was born" and " in " in place[0])


def _is_mere_talk(phrase: _Phrase, clause: Earlier, old: Value, new: Value) -> bool:
    """Any word can stand for any other, so words need more than figures do: a slot, and little else said."""
    if new.shape not in ("name", "word"):
        return not phrase.sign and bool(cues.NO_VALUE.fullmatch(old.text))
    whole = f"{phrase.text} | {phrase.rest}"
    is_kin = bool(_kinds(old) & _kinds(new))
    is_alike = is_kin or old.shape == new.shape == "name"
    if not is_kin and new.shape == "word" and cues.JUDGES.search(phrase.text, 0, new.start):
        return True  # "it is a great place"
    is_slot = old.shape == "name" or is_kin or topic(clause.text[old.end :]) <= topic(phrase.text)
    is_rejected = any(cues.REJECTS.search(part) and _mentions(part, old.text) for part in whole.split("|"))
    is_owned = bool(cues.MEANT.search(whole))
    is_brief = len(clause.text.split()) <= _LONGEST_PHRASE and clause.is_kept
    known = meaning_set(clause.text)
    said_besides = len(topic(whole) - known - meaning_set(new.text))
    if is_rejected or is_owned:
        return not (is_alike or is_brief) or said_besides > _MOST_BESIDES * (1 + is_alike)
    if not (is_slot and (is_brief or (is_alike and phrase.sign in (NO, HESITATES)))):
        return True
    if said_besides > (_MOST_BESIDES if phrase.sign else _MOST_BESIDES // 2):
        return True
    if is_kin or _likeness(old.text, new.text) >= _NEAR_SPELLING:
        return False
    if phrase.sign in (NO, HESITATES):
        return clause.turns_ago > 1 and not clause.has_key
    # A capital that opens a sentence makes no name.
    is_named = is_alike and (clause.has_key or (phrase.sign and new.start > 0))
    is_framed = cues.POINTS_BACK.search(phrase.text) or _acts_on(masked(phrase.text, [new]), known)
    is_stated = cues.THING.match(phrase.text) and new.end == len(phrase.text)
    return not (is_named or (phrase.sign and clause.has_key and (is_framed or is_stated)))


def _restates(phrase: _Phrase, clause: Earlier, old: Value, new: Value) -> bool:
    """Whether the message names the thing again and gives it a value of the same form, which needs no cue."""
    whole, known = f"{phrase.rest} | {phrase.text}", meaning_set(clause.text)
    if not (old.shape == new.shape and clause.is_kept) or new.shape in ("name", "word"):
        return False
    if new.shape == "number" and not _same_make(old.text, new.text):
        return False
    if cues.ADDS.search(whole) or cues.UNREAL.search(whole) or _brings_in_someone(whole, known):
        return False
    shape = masked(phrase.text, [new])
    if cues.IS_SET_FOR.search(clause.text, 0, old.start):
        shape = cues.ONSET.sub(" is", shape)
    thing = subject_of(clause.text) - _IDLE
    if _is_near_copy(old.text, new.text) and _says_no_more(shape, phrase.rest, known):
        is_named = any(_brings_up(part, frozenset([word])) for part in whole.split("|") for word in thing)
        if clause.turns_ago <= 1 or is_named:
            return True
    if cues.GIVES_AGE.match(shape):
        return bool(cues.GIVES_AGE.match(masked(clause.text, [old])))
    if cues.PLACES_SPEAKER.match(shape):  # "We are on 47", just after "My tent is on pitch 44"
        return clause.turns_ago <= 1 and new.shape == "number" and not subject_of(clause.text) & BEINGS
    if not (equated := cues.EQUATES.match(shape)) or cues.BYGONE.search(phrase.text):
        return False
    if _has_other_head(shape, known):
        return False
    if equated[1] and meaning_set(equated[1]) == subject_of(clause.text) != frozenset():
        return True
    if equated[1] and not equated[1].endswith(" one "):
        is_part = meaning_set(equated[1]) < subject_of(clause.text)  # "the code", after a word of the alarm
        return bool(thing) and (topic(equated[1]) == thing or (is_part and thing <= meaning_set(whole)))
    if _mentions(phrase.rest, old.text):
        return any(cues.REJECTS.search(part) and _mentions(part, old.text) for part in phrase.rest.split("|"))
    if clause.turns_ago <= 1 and shape.lower().startswith(("use ", "try ")):
        return _likeness(old.text, new.text) >= _LEAST_LIKENESS
    has_rival = any(
        each.shape == new.shape and each.text != old.text and _form(each.text) == _form(new.text)
        for each in quantities(phrase.rest)
    )
    return not has_rival and any(_brings_up(part, thing) for part in phrase.rest.split("|"))


def _is_near_copy(old: str, new: str) -> bool:
    """Whether it is the old code with two figures swapped or one mistyped. Round sums are no codes."""
    if len(old) != len(new) or old.endswith("00") or not re.fullmatch(r"\w*\d\w*", old):
        return False
    differ = sum(a != b for a, b in zip(old, new, strict=True))
    return (differ == 2 and sorted(old) == sorted(new)) or (differ == 1 and len(old) > 4)


def _says_no_more(shape: str, rest: str, known: frozenset[str]) -> bool:
    """Whether a phrase, its value masked, has no subject or verb of its own."""
    is_own = cues.SPEAKER.match(shape) or cues.BYGONE.search(shape) or cues.BARE_THING.match(shape)
    return not (is_own or " has " in shape or re.search(r"\| (?:is|was) ", rest) or topic(shape) - known)


def _has_other_head(phrase: str, known: frozenset[str]) -> bool:
    """Whether its subject only belongs to the known thing: "the price of my flight"."""
    head = cues.HEAD_OF.match(phrase)
    return bool(head and topic(head[1]) - known)


def _brings_up(phrase: str, thing: frozenset[str]) -> bool:
    """Whether it speaks of the thing itself: "my locker", but not "the locker room" or "in the locker"."""
    said = _WORD.findall(phrase)
    places = [at for at, word in enumerate(said) if meaning_set(word) & thing]
    if not places or not thing <= meaning_set(phrase):
        return False
    before, after = said[max(0, places[0] - 2) : places[0]], "".join(said[places[-1] + 1 : places[-1] + 2])
    is_modified = len(before) == 2 and before[0].lower() in ("the", "my", "a") and topic(before[1]) - _SWAPPED
    is_compound = topic(after) and not after.endswith(("s", "ed"))
    return not (is_modified or is_compound or cues.LOCATES.search(" ".join(before)))


def _brings_in_someone(text: str, known: frozenset[str]) -> bool:
    """Another person, as a relative, a name or "hers"."""
    return bool(((topic(text) & BEINGS) | _names_in(text)) - known or cues.THIRD_PERSON.search(text))


def _names_in(text: str) -> frozenset[str]:
    found = (each for part in text.split("|") for each in values(part.strip()))
    found = (each for each in found if not quantities(each.text))  # a month is nobody
    return topic(" ".join(each.text for each in found if each.shape == "name"))


def _has_same_subject(phrase: str, clause: str) -> bool:
    first, second = (cues.THING.match(text.removeprefix("and ")) for text in (phrase, clause))
    return bool(first and second and topic(first[1]) and topic(first[1]) <= topic(second[1]))


def _pairs(phrase: str, clause: str) -> Iterator[tuple[Value, Value]]:
    """Each value of the clause with each new value of its kind in the phrase."""
    known = meaning_set(clause)
    olds, news = quantities(clause), quantities(phrase)
    for new in news:
        if not (_mentions(clause, new.text) or cues.NO_VALUE.fullmatch(new.text)):
            yield from ((part, new) for old in olds if (part := _same_quantity(old, new, clause)))
    # "Ann" and "Anne" have one stem, and are two names.
    respelled = [name for name in _NAME.findall(phrase) if not _mentions(clause, name)]
    names = meaning_set(" ".join(_NAME.findall(clause, 1))) & meaning_set(" ".join(respelled))
    runs = _runs(phrase, (known - names) | _IDLE, whole=True)
    for new in runs:
        if new.shape == "word" and (news or len(runs) > 1) and not _kinds(new):
            continue
        after = meaning_set(phrase[new.end :].lstrip().partition(" ")[0]) & known
        candidates = [old for old in _runs(clause, after) if _same_sort(old, new, clause, phrase)]
        alike = [old for old in candidates if _kinds(old) & _kinds(new) or old.shape == new.shape == "name"]
        for old in alike or (candidates if not olds or after else ()):
            yield _kind_word(old, new), new


def _same_quantity(old: Value, new: Value, clause: str) -> Value | None:
    """The old value, or that part of it, which the new one can stand for."""
    if old.shape == new.shape or {old.shape, new.shape} in ({"date", "weekday"}, {"amount", "number"}):
        return old
    if old.shape == "date" and new.shape in ("day", "number", "month"):
        part = re.search(r"[^\W\d]{3,}" if new.shape == "month" else r"\d\d?(?:st|nd|rd|th)?\b", old.text)
        return Value(old.shape, part[0], old.start + part.start()) if part else None
    if old.shape == "number" and cues.COUNTED.match(clause, old.end):
        return None  # "3 days" is no hour and no date
    if (old.shape, new.shape) == ("number", "time"):
        return (
            old
            if cues.BEFORE_HOUR.search(clause[: old.start]) and not re.search(r"\d{3}", old.text)
            else None
        )
    loose = {("time", "number"), ("day", "date"), ("month", "date"), ("day", "number"), ("number", "day")}
    is_small = not re.search(r"\d{3}", old.text + new.text)
    return old if (old.shape, new.shape) in loose and is_small else None


@remembered(2048)
def _runs(text: str, skipped: frozenset[str], *, whole: bool = False) -> tuple[Value, ...]:
    """The names, and the other unbroken runs of telling words. Unless `whole`, only those after the verb."""
    blanked = masked(text, quantities(text))
    verb = None if whole else cues.MAIN_VERB.search(blanked)
    runs: list[Value] = []
    for word in _WORD.finditer(blanked, verb.end() if verb else 0 if whole else len(text.partition(" ")[0])):
        meaning = meaning_set(word[0])
        is_known = meaning <= skipped and not cues.TITLE.fullmatch(word[0])
        if not meaning or is_known or (not whole and cues.LINKING.fullmatch(word[0])):
            continue
        is_name = word[0][0].isupper() and (word.start() > 0 or not kinds(meaning))
        shape = "name" if is_name else "word"
        gap = text[runs[-1].end : word.start()] if runs and runs[-1].shape == shape else ""
        if gap == " " or (gap == ". " and cues.TITLE.fullmatch(runs[-1].text)):
            runs[-1] = runs[-1]._replace(text=text[runs[-1].start : word.end()])
        else:
            runs.append(Value(shape, word[0], word.start()))
    return tuple(run for run in runs if len(run.text.split()) <= _LONGEST_VALUE)


def _same_sort(old: Value, new: Value, clause: str, phrase: str) -> bool:
    if meaning_set(new.text) & BEINGS and new.shape == "word":
        return bool(meaning_set(old.text) & BEINGS and cues.MEANT.search(phrase))
    if _kinds(old) & _kinds(new):
        return True
    if not all(map(could_be_name, new.text.split())):
        return False
    if cues.NAMING.search(clause[: old.start]):  # "I am in Paris now" renames nobody
        return not cues.BEFORE_PLACE.search(phrase[: new.start]) or bool(cues.RENAMING.search(phrase))
    if new.shape == "name":
        return old.shape == "name" or new.start == 0 or clause.removeprefix("I ").islower()
    return old.shape == "word" or (phrase.islower() and bool(cues.BEFORE_PLACE.search(clause[: old.start])))


def _kind_word(old: Value, new: Value) -> Value:
    """Of "red car", only the "red" gives way to "blue"."""
    for word in _WORD.finditer(old.text) if " " not in new.text and old.shape == "word" else ():
        if kinds(meaning_set(word[0])) & _kinds(new) and not cues.SHADE.match(old.text):
            return Value(old.shape, word[0], old.start + word.start())
    return old


def _is_about_another(phrase: _Phrase, clause: str, old: Value, new: Value, is_tied: bool) -> bool:
    """Whether the phrase has its own person, thing or unit: "my sister's", "the return flight", "2 items"."""
    known, text = meaning_set(clause), masked(phrase.text, [new])
    known |= kinds(known)
    if _has_other_head(text, known):
        return True
    if phrase.sign >= CHANGED and is_tied and _acts_on(text, known):
        return False
    if (topic(text) & BEINGS) - known or (topic(" ".join(cues.OWNED.findall(text))) - known):
        return True
    if cues.MY_OWN.search(text) and not meaning_set(cues.MY_OWN.findall(text)[0]) <= known:
        return not is_tied
    # "My manager is Deborah" tells of the speaker, and "My sister lives in Paris" does not.
    is_role = old.shape == "name" and clause[: old.start].endswith(" is ")
    is_role = is_role and not (cues.IS_OR_HAS.search(text) or text[: new.start].endswith((" in ", " at ")))
    is_of_another = bool(subject_of(clause) & BEINGS) and not is_role
    is_of_someone = known & BEINGS or not FIRST_PERSON.search(clause) or (is_tied and old.shape == "name")
    if cues.THIRD_PERSON.search(text) and not is_of_someone:
        return True
    if cues.SPEAKER.match(text) and (is_of_another or not (is_tied or cues.SPEAKER.match(clause))):
        is_headcount = cues.HEADS.search(clause) and re.search(r"(?i)\bwe\b", text)
        least = MISTAKEN if cues.IS_OR_HAS.search(text) else CHANGED
        if is_of_another or (phrase.sign < least and not is_headcount):
            return True
    is_labelled = topic(text[: new.start].rstrip().rpartition(" ")[2]) & subject_of(clause)  # "ward 12"
    unit = (
        cues.UNIT.match(phrase.text, new.end) if new.shape in ("number", "day") and not is_labelled else None
    )
    if unit and (topic(unit[0]) - known or unit[0] in (" more", " of")):
        return not (cues.HEADS.fullmatch(unit[0].strip()) and cues.HEADS.search(clause))
    if unit and unit[0].endswith("s") and topic(unit[0]) and not _mentions(clause, unit[0].strip()):
        return not cues.UNIT.match(clause, old.end)  # "408 rooms" is a count, and "room 804" is none
    subject = cues.THING.search(text) or cues.BARE_THING.match(text)
    return bool(subject and (topic(subject[1]) | (meaning_set(subject[1]) & _WORK)) - known)


def _acts_on(phrase: str, known: frozenset[str]) -> bool:
    """Whether the known thing is the object, whoever acts: "the doctor raised my dose to"."""
    acted = cues.ACTS_ON.search(phrase)
    return bool(acted and topic(acted[1]) and topic(acted[1]) <= known)


def _is_meant(
    phrase: _Phrase,
    clause: Earlier,
    old: Value,
    new: Value,
    shared: frozenset[str],
    others: frozenset[str],
    *,
    is_named: bool,
) -> bool:
    """`shared` are the words that tie the message to the clause, and `others` what else the phrase says."""
    sign, whole = phrase.sign, f"{phrase.text} | {phrase.rest}"
    is_quantity = new.shape not in ("name", "word")
    is_alike = is_quantity or bool(_kinds(old) & _kinds(new)) or old.shape == new.shape == "name"
    if phrase.text.islower() and clause.text[1:].islower() and " " not in new.text:  # names without capitals
        before = clause.text[: old.start]
        is_alike = is_alike or bool(cues.NAMING.search(before) or cues.BEFORE_PLACE.search(before))
    if cues.BYGONE.search(phrase.text) and not cues.BYGONE.search(clause.text) and sign < MISTAKEN:
        return False
    if cues.UNREAL.search(phrase.text):
        return False
    if is_named:
        rejected = (part for part in whole.split(" | ") if _mentions(part, old.text))
        is_rejected = any(
            cues.REJECTS.search(part) or cues.BYGONE.search(part) or part.strip() == f"{old.text}?"
            for part in rejected
        )
        return (is_rejected or sign >= CHANGED) and (not others or (is_alike and sign >= CHANGED))
    adds = cues.ADDS.search(phrase.text if is_quantity and sign == MISTAKEN else whole)
    if adds or cues.HERE.search(phrase.text):
        return False
    is_slip = _likeness(old.text, new.text) >= _LEAST_LIKENESS
    is_other_sum = new.shape == "amount" and _form(old.text) != _form(new.text)
    is_pointed = bool(cues.POINTS_BACK.search(phrase.text))
    if "allerg" in clause.text.lower() and not is_quantity:  # A remark must never erase an allergy.
        is_bare = sign == HESITATES and without_markers(phrase.text) == new.text and " " not in new.text
        is_plain = cues.MEANT.search(whole) or (sign > NO and is_alike and (is_pointed or is_bare))
        is_added = cues.SPEAKER.match(phrase.text) and not cues.MEANT.search(whole)
        return bool(is_plain) and not (others or is_added) and (clause.turns_ago <= 1 or bool(shared))
    if (
        "number" in (old.shape, new.shape)
        and not _same_size(old.text, new.text)
        and (sign < CHANGED or others)
    ):
        return False
    if shared:
        if not is_alike and cues.IS_OR_HAS.search(phrase.text[: new.start]) and sign < CHANGED:
            return is_slip or (sign > NO and not others and is_pointed)
        if others:
            return is_alike and sign >= CHANGED
        is_fragment = clause.turns_ago <= 1 and phrase.rest.strip(" |") and not re.search(VERB, phrase.text)
        is_restated = is_pointed or (is_fragment and not is_other_sum) or cues.THING.match(phrase.text)
        is_topic = shared & topic(phrase.text) or sign or not topic(phrase.rest) - meaning_set(clause.text)
        return bool(is_topic and (sign > NO or (is_alike and is_restated)))
    if clause.turns_ago > 1:
        is_distinct = new.shape != "number" or (_form(old.text) == _form(new.text) and len(new.text) > 2)
        if is_quantity and is_distinct and sign >= CHANGED and clause.turns_ago <= NEAR:
            is_unclaimed = sign == MISTAKEN or not topic(phrase.rest)
            return is_unclaimed and (not others or (sign == MISTAKEN and clause.turns_ago == 2))
        return False
    if (sign < MISTAKEN or others) and cues.BRINGS_UP.search(phrase.rest) and topic(phrase.rest):
        return False
    if cues.SPEAKER.match(phrase.text) and (not sign or cues.OTHER_DEED.search(phrase.text)):
        return False
    is_subject = new.start == 0 and len(others) + bool(cues.IS_OR_HAS.match(phrase.text, new.end + 1)) > 1
    if cues.SOMEBODY.search(phrase.text) or is_subject:
        return False  # another's slip, or the value opens a statement of its own
    if not (sign or is_pointed) and _names_in(phrase.rest) - meaning_set(clause.text):
        return False
    if others:
        return is_alike and (sign == MISTAKEN or (sign == CHANGED and bool(cues.REPLACES.search(whole))))
    if sign >= CHANGED:
        return is_alike or sign == MISTAKEN or is_pointed or _opens_alike(clause.text, old, phrase.text, new)
    if is_quantity:
        return bool(sign or is_slip or is_pointed or (phrase.rest.strip(" |") and not is_other_sum))
    if sign == HESITATES:
        is_doubled = len(cues.HESITATES.findall(whole)) + bool(cues.NO.search(whole)) > 1
        is_framed = is_pointed or _opens_alike(clause.text, old, phrase.text, new)
        return is_alike or is_slip or is_framed or (is_doubled and " " not in new.text)
    # A plain "no" often answers a question, and few people get their own name all wrong.
    is_own_name = cues.OWN_NAME.match(clause.text)
    is_alone = phrase.text == new.text and FIRST_PERSON.search(phrase.rest)  # "Leo. My thumb slipped."
    is_explained = sign == NO or bool(phrase.rest.strip(" |"))
    return is_explained and (
        is_slip or (is_alike and bool(is_pointed or is_alone or sign == NO) and not is_own_name)
    )


def _mentions(text: str, value: str) -> bool:
    text, value = text.lower(), value.lower()
    return value in text and bool(re.search(rf"(?<![a-z\d]){re.escape(value)}(?![a-z\d]|[:.]\d)", text))


def _neighbours(text: str, value: Value) -> set[str]:
    before, after = text[: value.start].lower().split()[-1:], text[value.end :].lower().split()[:1]
    return {*(f"{word} _" for word in before), *(f"_ {word}" for word in after)}


def _opens_alike(clause: str, old: Value, phrase: str, new: Value) -> bool:
    """Whether both follow the same small word, as in "a nurse" and "a midwife"."""
    before = (clause[: old.start], phrase[: new.start])
    first, second = (re.sub("^an$", "a", "".join(text.lower().split()[-1:])) for text in before)
    return first == second and not re.fullmatch(VERB, first)


def _kinds(value: Value) -> frozenset[str]:
    return kinds(meaning_set(value.text))


def _form(text: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "0", text))


def _same_size(old: str, new: str) -> bool:
    first, second = (len(re.findall(r"\d", text)) or 1 for text in (old, new))
    return abs(first - second) <= 1


def _same_make(old: str, new: str) -> bool:
    """As "14A" and "3A" are, and not "14A" and "30"."""
    first, second = (re.sub(r"(.)\1+", r"\1", _form(text.replace(",", ""))) for text in (old, new))
    return first == second and _same_size(old, new)


def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, old.casefold(), new.casefold()).ratio()
