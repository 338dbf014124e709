"""A user's messages read in order, since "Actually it's Max" means nothing alone."""

import re
from difflib import SequenceMatcher

from ctxviz.memory.entries import Pairs, identity, label, one
from ctxviz.memory.names import could_be_name
from ctxviz.memory.statements import statements
from ctxviz.text.own_words import own_words, without_questions
from ctxviz.text.words import sentences, terms

_MEANT = r"i meant(?: to say)?|(?:make|change) that(?: to)?"
_MARKERS = (
    r"(?:oh\b[ ,.!]*+)?(?:(?:actually|no|nope|sorry|oops|wait|correction|my mistake|scratch that"
    rf"|{_MEANT}|i mean|(?:make|change) it(?: to)?)\b[ ,.:!]*+)++"
)
_TAKES_BACK = re.compile(rf"(?i){_MARKERS}")
_REPLACES = re.compile(rf"(?i){_MEANT}|\W+i mean")  # "I mean" alone may only add emphasis
_PLAIN_NO = re.compile(r"(?i)(?:(?:oh|no|nope)\b[ ,.:!]*)+")  # as a rule, the answer to a question
_LEAST_LIKENESS = 0.6
_NEW_VALUE = re.compile(
    rf"(?i)(?P<marker>{_MARKERS})?(?P<is>(?:it|he|she|that)(?:['’]?s| is| was) (?:actually )?(?:called )?)?"
    r"(?P<new>[^\s,]+(?: [^\s,]+){0,2}?)(?:,? (?:not|instead of) (?P<old>.{1,60}))?"
)


class Reader:
    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._last: Pairs = []  # what the newest statement gave, until the talk moves on

    def read(self, text: str) -> Pairs:
        """The changes to the record that the user's next message makes."""
        found = statements(text, named="name" in self._known and not _TAKES_BACK.match(text))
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
        if _TAKES_BACK.fullmatch(sentence):
            return True
        subject = set(terms(" ".join(part for pair in self._last for part in pair)))
        return not subject.isdisjoint(terms(sentence)) and not without_questions(sentence)

    def _corrected(self, sentence: str) -> Pairs:
        said = _NEW_VALUE.fullmatch(sentence.rstrip(".!")) if self._last else None
        if not said or not (said["marker"] or said["old"]) or sentence.endswith("?"):
            return []
        new = said["new"]
        is_explicit = bool(said["old"] or _REPLACES.search(said["marker"]))
        if not (is_explicit or said["is"] or any(map(str.isdigit, new)) or new.istitle()):
            return []
        for key, old in reversed(self._last):
            is_meant = terms(said["old"]) == terms(old) if said["old"] else _is_alike(old, new, sentence)
            if not is_explicit and _PLAIN_NO.fullmatch(said["marker"]):
                is_meant = is_meant and _mends_a_slip(old, new)
            if is_meant and label(key) == key and (is_explicit or key != "wants"):
                return one(key, new)
            # "Actually it's severe" must not erase an allergy.
            if is_meant and is_explicit:
                return [(key, ""), (f"{label(key)} ({new})", new)]
        return []


def _is_alike(old: str, new: str, sentence: str) -> bool:
    """A number replaces a number, and a name a name."""
    if any(map(str.isdigit, old + new)):
        both = any(map(str.isdigit, old)) and any(map(str.isdigit, new))
        return both and len(new.split()) <= len(old.split()) + 1
    same_case = sentence.islower() or old[0].isupper() == new[0].isupper()
    return same_case and all(map(could_be_name, re.sub(r"^an? ", "", new).split()))


def _mends_a_slip(old: str, new: str) -> bool:
    """A number of the same form, or a word that is spelled much the same."""
    if any(map(str.isdigit, old)):
        return re.sub(r"\d", "0", old) == re.sub(r"\d", "0", new)
    return SequenceMatcher(None, old.casefold(), new.casefold()).ratio() >= _LEAST_LIKENESS
