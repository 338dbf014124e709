"""Which of the user's own sentences a compaction no longer holds.

This matches words, not meaning. Only a sentence that is still there word for word is certain.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ctxviz.chat import Message
from ctxviz.engine import Replay, Request
from ctxviz.engine.events import Event
from ctxviz.text.matching import fold, key_words, pieces
from ctxviz.text.own_words import own_words
from ctxviz.text.words import has_word, is_question, sentences

Finding = Literal["not found", "unsure", "reworded", "word for word"]

_ORDER: tuple[Finding, ...] = ("not found", "unsure", "reworded", "word for word")
_REWORDED_SHARE = 0.8  # of a sentence's key words, in one sentence that is still sent
_UNSURE_SHARE = 0.4
_UNSURE_WORDS = 4
_LONGEST = 400  # characters. A longer sentence is taken to be pasted.
_MOST_CHARACTERS = 20_000  # read of one message
_FROM_THE_APP = re.compile(r"\s*[<\[]")  # such as "[Request interrupted]", which a log gives as the user's
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_RULE = re.compile(
    r"(?i)\b(?:never|always|must(?:n['’]t)?|avoid|from now on|make sure|remember|keep in mind|at all times"
    r"|under no|not allowed|forbidden|important|rule|(?:we|you) (?:should|need to)|only (?:use|want|ever)"
    r"|(?<!\bi )(?<!\bwe )(?<!\bthey )(?:do not|don['’]?t)|every time|whenever|before (?:you|each|any))\b"
    r"|^\W*(?:(?:and|also|but|please),? )*(?:(?:use|keep|prefer|stick|stop|only)\b|no(?: [\w-]+){1,5}\W*$)"
)
_FRAMING = frozenset(key_words("not always make sure remember ok okay alright let want need btw yes"))


class Said(NamedTuple):
    """A sentence of the user's, looked for in the first request after a compaction."""

    sentence: str
    position: int
    is_rule: bool  # worded as a standing instruction, and not as a task or a remark
    finding: Finding
    closest: str  # the most alike sentence that is still sent, if any is alike


class _Reading:
    """Texts, ready to be asked whether they hold a sentence."""

    def __init__(self, texts: Iterable[str]) -> None:
        lines = [line for text in texts for line in sentences(text)]
        self._spelled = _spelled(" ".join(lines))
        self._lines = [(line, frozenset(key_words(fold(line)))) for line in lines]

    def find(self, sentence: str) -> tuple[Finding, str]:
        if _spelled(sentence) in self._spelled:
            return "word for word", ""
        said = frozenset(key_words(fold(sentence)))
        wanted = _wanted(said)
        line, its = max(self._lines, key=lambda each: len(wanted & each[1]), default=("", frozenset[str]()))
        shared = len(wanted & its)
        if shared >= _REWORDED_SHARE * len(wanted) and ("not" in said) == ("not" in its):
            return "reworded", line
        if shared >= min(_UNSURE_WORDS, _UNSURE_SHARE * len(wanted)):
            return "unsure", line
        return "not found", ""


def losses(replay: Replay, compaction: Event) -> list[Said]:
    """What the user said that was sent before a compaction, in a message or an earlier summary.

    Rules come first, and among them what was not found. A summary that cannot be read leaves all unsure.
    """
    messages, after, before = replay.chat.messages, compaction.after, compaction.before
    now = _Reading(part.message.text for part in replay.parts(after) if _may_hold(part.message))
    earlier = _Reading([before.summary.text] if before and before.summary else [])
    replaced, found = set(compaction.positions), dict[str, Said]()
    for position in _left_behind(replay, after):
        for sentence, is_rule in _sentences(messages[position].text):
            if position not in replaced and earlier.find(sentence)[0] in ("not found", "unsure"):
                continue  # an earlier compaction answers for it
            finding, closest = now.find(sentence)
            if finding == "not found" and not compaction.summary:
                finding = "unsure"
            found[fold(sentence)] = Said(sentence, position, is_rule, finding, closest)
    return sorted(found.values(), key=lambda each: (not each.is_rule, _ORDER.index(each.finding)))


def _left_behind(replay: Replay, request: Request) -> Iterator[int]:
    for turn in range(1, request.turn + 1):
        position = replay.start_of(turn)
        if replay.verdict(request, position) != "kept" and not replay.chat.messages[position].injected:
            yield position


def _may_hold(message: Message) -> bool:
    """A tool's output shares many words with anything, and instructs nobody."""
    return message.role != "tool"


def _sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence with enough words to look for, and whether it is a rule. A pasted text has only rules."""
    if _FROM_THE_APP.match(text):
        return
    typed = own_words(text)
    for sentence in sentences(_CODE.sub("\n", text[:_MOST_CHARACTERS])):
        if len(sentence) > _LONGEST or len(_wanted(frozenset(key_words(fold(sentence))))) < 2:
            continue
        is_rule = bool(_RULE.search(sentence)) and not is_question(sentence)
        if is_rule or sentence in typed:
            yield sentence, is_rule


def _wanted(said: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(has_word, said - _FRAMING))


def _spelled(text: str) -> str:
    return f" {' '.join(filter(has_word, pieces(fold(text))))} "
