"""Tell what a user says themselves from what they paste, quote, ask or suppose."""

import re

from ctxviz.text import cues
from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.grammar import clauses, spell_out, split_question, without_opener
from ctxviz.text.words import sentences

LONGEST_TYPED = 1500  # Characters. A longer text is taken to be pasted.
_LONGEST_JOINED = 200

_HANDOVER = re.compile(
    r"(?im)^ {0,3}(?:#{1,6} |>|dear \w|from: |subject: )|```|\"\"\""
    r"|\b(?:here(?:['’]s| is| are)|below|following|paste[d]?|summari[sz]e|translate|proofread|rewrite"
    r"|review|read|edit|fix|check|wrote|writes|says|said)\b(?P<what>(?:(?![.!?] )[^:\n]){0,80})"
    r"(?::(?=\s)|[.?!]?(?=\n\n))"
)
_ONLY_A_VALUE = re.compile(r"(?i) (?:it(?:['’]?s| is) )?(?!(?:i|my|we)\b)\S+(?: \S+)?")
_ABOUT_ME = re.compile(r"(?i)about (?:me|myself)|my (?:details|info|preferences)|the (?:thing|deal|problem)")
_DOCUMENT = re.compile(
    r"(?i)\b(?:this|these|following|below|document|letter|e-?mail|essay|article|text|story|transcript)\b"
)

_QUOTED_SPEECH = re.compile(r"""["“](?=[^"“”]{0,200}?\b(?:I|[Mm]y)\b)[^"“”]*+["”]""")


@remembered(1024, SENTENCE)
def own_words(text: str) -> str:
    """A message up to the point where it hands over a document, a quotation or code."""
    may_hand_over = any(mark in text for mark in ':\n#>`"') or text.lstrip()[:5].lower() == "dear "
    for found in _HANDOVER.finditer(text, 0, LONGEST_TYPED) if may_hand_over else ():
        if found["what"] is None:
            return text[: found.start()]
        if _ONLY_A_VALUE.fullmatch(text, found.end()):  # "Let me fix that: 8:30"
            continue
        if not _ABOUT_ME.search(found["what"]) and (found[0].endswith(":") or _DOCUMENT.search(found[0])):
            return text[: found.end()]
    return text if len(text) <= LONGEST_TYPED else ""


def without_questions(text: str) -> str:
    """What a text tells, a sentence a line. "I am vegan, so what can I eat?" tells its first clause."""
    return "\n".join(map(_before_question, sentences(text)))


@remembered(2048, SENTENCE)
def _before_question(sentence: str) -> str:
    rest = without_opener(sentence)
    told, asked = split_question(rest)
    if asked and not told and len(rest) <= _LONGEST_JOINED and (told := split_question(spell_out(rest))[0]):
        # A contraction hid the joint: "I'm Ana, what's my name?" Go back to the words as typed.
        starts = (rest[: gap.start()] for gap in re.finditer(r"[,;:]? ", rest))
        told = next((start for start in starts if spell_out(start) == told), "")
    return sentence if not asked else told and sentence[: len(sentence) - len(rest)] + told


def own_sentences(text: str) -> list[str]:
    """The sentences of a user's own words, without the speech that they quote."""
    return [each.lstrip("-• ") for each in sentences(_QUOTED_SPEECH.sub("….", own_words(text)))]


@remembered(1024, SENTENCE)
def without_markers(sentence: str) -> str:
    """What is left of a spelled-out sentence without its opening "no, sorry"."""
    marker = cues.MARKERS.match(sentence)
    return without_opener(sentence[marker.end() :]) if marker else sentence


@remembered(4096)
def stated(sentence: str) -> tuple[str, ...]:
    """The clauses that a spelled-out sentence states: no question and no supposition."""
    told = split_question(without_markers(sentence))[0]
    return tuple(filter(None, (without_markers(without_opener(clause)) for clause in clauses(told))))
