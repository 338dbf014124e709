"""Details worth watching, in the user's own words: constraints, names, numbers and dates."""

import re
from collections.abc import Iterator, Sequence

from ctxviz.chat import Chat
from ctxviz.text.corrections import Corrections
from ctxviz.text.matching import Matcher, fold
from ctxviz.text.own_words import LONGEST_TYPED, own_words, without_questions
from ctxviz.text.statements import label, statements
from ctxviz.text.values import Value, values
from ctxviz.text.words import sentences, words

MOST_TURNS_READ = 400
_LONGEST = 60  # characters

_CONSTRAINT = re.compile(
    r"(?i)\b(?:allergic to|must(?: not|n['’]t)?|never|always"
    r"|(?:can ?not|can['’]t) (?:eat|have|use|do|go|exceed)"
    r"|(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bthey )(?:do not|don['’]t)"
    r"|no (?:more|later|less) than|at (?:most|least)|avoid)"
    r"(?: (?!(?:and|but|or|so|because|if|when|unless|since|which|as)\b)"
    r"(?:[^\s,;:!?()]|[,:](?=\d)){1,40}){1,6}"
)
_PERSONAL = re.compile(r"(?i)\b(?:i|my|we|our|please|(?:can|could|will|would) you)\b|我")
_LABEL_BEFORE = re.compile(r"(?i)([^\W\d]{2,20}) #?$")
_UNIT_AFTER = re.compile(r"(?i) ?%| [a-z]{2,20}")
_RANKS = {"address": 1, "code": 2, "amount": 2, "date": 2, "number": 2, "time": 3, "name": 3, "weekday": 4}


def suggest(chat: Chat, watched: Sequence[str] = (), limit: int = 6) -> list[str]:
    """The most binding first, then the oldest, which are lost first. A corrected value is left out."""
    turns = [at for at, message in enumerate(chat.messages) if message.role == "user"]
    if len(turns) > MOST_TURNS_READ:
        del turns[MOST_TURNS_READ // 2 : -MOST_TURNS_READ // 2]
    said = [chat.messages[at] for at in turns]
    corrections = Corrections()
    corrections.read(said)
    outdated = {(each.old_at, fold(each.old)) for each in corrections.found}
    found = [
        (rank, at, text)
        for at, message in enumerate(said)
        for rank, text, value in _candidates(own_words(message.text) or message.text[:LONGEST_TYPED])
        if len(text) <= _LONGEST and (at, fold(value)) not in outdated
    ]
    taken, chosen = list(map(Matcher, watched)), list[str]()
    for _, at, text in sorted(found, key=lambda each: each[:2]):
        if len(chosen) == limit:
            break
        matcher = Matcher(text)
        is_new = not any(other.quoted_in(text) or matcher.quoted_in(other.detail) for other in taken)
        if is_new and matcher.quoted_in(said[at].text):
            taken.append(matcher)
            chosen.append(text)
    return chosen


def _candidates(text: str) -> Iterator[tuple[int, str, str]]:
    """A rank, the words to watch, and the bare value in them."""
    for sentence in sentences(text):
        # What a question names is seldom worth keeping, unless it is about the user or is a request.
        asks = 3 * sentence.endswith(("?", "？"))
        if asks and not _PERSONAL.search(sentence):
            continue
        for match in _CONSTRAINT.finditer(without_questions(sentence)):
            if len(words(rule := _trimmed(match[0]))) > 1:
                yield 0, rule, rule
        found = values(sentence)
        for key, value in statements(sentence):
            if value and len(value.split()) <= 9 and not (value.isdigit() and found):
                yield (3 if label(key) in ("likes", "dislikes", "wants") else 1), value, value
        for each in found:
            if phrase := _in_context(each, sentence):
                yield _RANKS[each.shape] + asks, phrase, each.text


def _in_context(value: Value, sentence: str) -> str:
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


def _trimmed(phrase: str) -> str:
    parts = phrase.rstrip(".\"'”’`*").split()
    while parts and (not words(parts[-1]) or len(" ".join(parts)) > _LONGEST):
        parts.pop()
    return " ".join(parts)
