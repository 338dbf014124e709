"""Tell what a user says themselves from what they paste, quote, ask or suppose."""

import re
from collections.abc import Iterator

from ctxviz.text.grammar import tidy, without_contractions
from ctxviz.text.words import sentences

LONGEST_TYPED = 1500  # Characters. A longer text is taken to be pasted.

_HANDOVER = re.compile(
    r"(?im)^ {0,3}(?:#{1,6} |>|dear \w|from: |subject: )|```|\"\"\""
    r"|\b(?:here(?:['’]s| is| are)|below|following|paste[d]?|summari[sz]e|translate|proofread|rewrite"
    r"|review|read|edit|fix|check|wrote|writes|says|said)\b(?P<what>(?:(?![.!?] )[^:\n]){0,80})"
    r"(?::(?=\s)|[.?!]?(?=\n\n))"
)
_ABOUT_ME = re.compile(r"(?i)about (?:me|myself)|my (?:details|info|preferences)|the (?:thing|deal|problem)")
_DOCUMENT = re.compile(
    r"(?i)\b(?:this|these|following|below|document|letter|e-?mail|essay|article|text|story|transcript)\b"
)

_QUOTED_SPEECH = re.compile(r"""["“](?=[^"“”]{0,200}?\b(?:I|[Mm]y)\b)[^"“”]*+["”]""")
_OF_ONESELF = re.compile(r"(?i)\b(?:i|im|ive|my|me|we|our|this is)\b|\d|allerg|[我住搬]")
_ASKS = "what|which|who|where|when|why|how|can|could|would|will|should|do|does|did|is|are|am"
_SUPPOSES = (
    r"if|unless|suppose|supposing|imagine|pretend|assume|assuming|hypothetically|let's (?:say|pretend)"
)
_VERBS = "live|work|like|love|hate|have|prefer|want|am(?! i)"
_VERB = re.compile(rf"(?:{_VERBS}) ")
_CLAUSE_BREAK = re.compile(
    rf"(?i)(?:[,;:]| ?[–—]| -) ?(?=(?:(?:and|but|so|as) )?(?:i|my|we|our|call me|{_ASKS}|{_SUPPOSES})\b)"
    r"|,? (?:and|but|so|because|since|though) "
    rf"(?=(?:now |also )?(?:i|my|we|our|{_VERBS}|{_ASKS}|{_SUPPOSES})\b)"
    r"| (?=(?:if|unless) )|[，；]"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:[-*•]|hi|hello|hey|there|oh|ok|okay|well|yes|yeah|no|wait|sorry|and|but|so|as|also|now|actually"
    r"|btw|fyi|by the way|just so you know|for the record|these days|please|note|remember|keep in mind|that"
    r"|do not forget|you should know|i (?:should|forgot to) (?:mention|say|add))[,:!]? |其实|对了|现在)*+"
)
_NOT_ASSERTED = re.compile(
    rf"(?i)(?:(?:{_ASKS}) (?!not\b|allergic|an? )|(?:{_SUPPOSES}|say|i wish|i wonder|for example"
    r"|in (?:my|the|this) (?:story|novel|game|dream))\b"
    r"|.{0,40}\b(?:said|says|thinks|claims|wrote)$)|如果|假如|假设|要是"
)
_QUESTION_ENDS = ("?", "？", "吗", "吗。")
_OPENS_QUESTION = re.compile(
    r"(?i)(?:(?:wh(?:at|ich|o|ere|en|y)|how)(?: \w+){0,2} )?"
    r"(?:am|is|are|was|were|do|does|did|can|could|would|will|should) (?:i|you|we|my|our)\b"
)


def own_words(text: str) -> str:
    """A message up to the point where it hands over a document, a quotation or code."""
    for found in _HANDOVER.finditer(text, 0, LONGEST_TYPED):
        if found["what"] is None:
            return text[: found.start()]
        if not _ABOUT_ME.search(found["what"]) and (found[0].endswith(":") or _DOCUMENT.search(found[0])):
            return text[: found.end()]
    return text if len(text) <= LONGEST_TYPED else ""


def without_questions(text: str) -> str:
    """What a text tells, a sentence a line. "I am vegan, so what can I eat?" tells its first clause."""
    return "\n".join(map(_before_question, sentences(text)))


def _before_question(sentence: str) -> str:
    starts = [(0, 0), *(joint.span() for joint in _CLAUSE_BREAK.finditer(sentence))]
    for end, start in starts:
        if _OPENS_QUESTION.match(_LEAD_IN.sub("", sentence[start : start + 200])):
            return sentence[:end]
    return sentence[: starts[-1][0]] if sentence.rstrip("!").endswith(_QUESTION_ENDS) else sentence


def assertions(text: str) -> Iterator[str]:
    """The clauses of a user's own words that state something: no question, supposition or quotation."""
    for sentence in sentences(_QUOTED_SPEECH.sub("….", own_words(text))):
        plain = tidy(sentence)
        if not _OF_ONESELF.search(plain):  # Most sentences end here, which saves time.
            continue
        plain = without_contractions(plain)
        clauses = [clause for clause in _CLAUSE_BREAK.split(plain) if clause]
        asks = plain.endswith(_QUESTION_ENDS)
        for position, clause in enumerate(clauses, 1):
            clause = _LEAD_IN.sub("", clause)
            if _NOT_ASSERTED.match(clause) or (asks and position == len(clauses)):
                break
            yield ("I " if position > 1 and _VERB.match(clause) else "") + clause.rstrip(" .!,;。！")
