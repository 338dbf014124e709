"""Split a request into sentences, each marked with its speaker and its place in the request."""

import heapq
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ctxviz.chat import Message, excerpt
from ctxviz.memory.notes import RECORD_HEADING, RETRIEVED_HEADING, SUMMARY_HEADING
from ctxviz.standin import phrases
from ctxviz.text.caching import remembered
from ctxviz.text.grammar import FIRST_PERSON
from ctxviz.text.lexicon import kinds, meaning_set
from ctxviz.text.own_words import own_words
from ctxviz.text.questions import TRAITS, Question
from ctxviz.text.sections import split
from ctxviz.text.words import sentences

# "notes" speak of the user in the third person, as a written summary does.
Voice = Literal["user", "record", "notes", "facts", "document", "tool", "assistant"]

SENTENCE_LENGTH = 400  # characters; a longer sentence is read in parts
DOCUMENT_LENGTH = 600  # a longer user message is a pasted document
NEWEST = 500  # sentences that are always read
OLDER = 500  # how many more are read, of those most like the questions
_LONGEST_CACHED = 8000  # characters

# Search results are sent late but were said early, and the later statement wins.
SEARCH_RESULTS = "the search results"
_NOTES = {
    RETRIEVED_HEADING: SEARCH_RESULTS,
    SUMMARY_HEADING: "the summary",
    RECORD_HEADING: "the record",
}
_VOICES: dict[str, Voice] = {
    "User": "user",
    "Assistant": "assistant",
    "Tool": "tool",
    "Note": "notes",
    "Facts": "facts",
}
_LABEL = re.compile(rf"({'|'.join(_VOICES)})(?:( \(.{{0,130}}?\))| [\w.-]{{1,64}})?: ")


class Passage(NamedTuple):
    text: str
    voice: Voice
    place: str
    source: int
    title: str = ""  # the heading above it, or the call that it answers


def passages(messages: Sequence[Message]) -> list[Passage]:
    """Every sentence of the request, the oldest first."""
    notes: dict[str, list[Passage]] = {heading: [] for heading in _NOTES}
    rest: list[Passage] = []
    calls = {call.id: call for message in messages for call in message.calls}
    for source, message in enumerate(messages):
        heading, _, body = message.text.partition("\n")
        if message.role == "user":
            rest += _from_user(message.text, source)
        elif message.role == "assistant":
            rest += _read(phrases.content(message.text), Passage("", "assistant", "an earlier reply", source))
        elif message.role == "tool":
            call = calls.get(message.call_id)
            place = f"a result of {excerpt(call.name)}" if call else "a tool result"
            rest += _read(
                message.text, Passage("", "tool", place, source, call.arguments[:200] if call else "")
            )
        elif heading in _NOTES:
            notes[heading] += _from_note(heading, body, source)
        else:
            is_prompt = source == 0 and not heading.startswith("#")
            place = "the system prompt" if is_prompt else "the facts"
            # The portable shape joins the facts, which have headings, to the system prompt.
            read = _read(message.text, Passage("", "facts", place, source))
            rest += (each._replace(place="the facts") if each.title and is_prompt else each for each in read)
    return [passage for group in (*notes.values(), rest) for passage in group]


def _from_user(text: str, source: int) -> Iterator[Passage]:
    own = own_words(text)
    pasted = Passage("", "document", "the text you pasted", source)
    for passage in _read(own, Passage("", "user", "our chat", source)):
        is_pasted = len(own) > DOCUMENT_LENGTH and not FIRST_PERSON.search(passage.text)
        yield pasted._replace(text=passage.text) if is_pasted else passage
    if len(own) < len(text):
        yield from _read(text[len(own) :], pasted)


def _from_note(heading: str, body: str, source: int) -> Iterator[Passage]:
    like = Passage("", "notes" if heading == SUMMARY_HEADING else "facts", _NOTES[heading], source)
    if heading == RECORD_HEADING:
        for line in body.splitlines():
            yield like._replace(text=line.removeprefix("- ")[:SENTENCE_LENGTH], voice="record")
        return
    for line in body.splitlines():
        if label := _LABEL.match(line):
            title = (label[2] or "").strip(" ()")
            like, line = like._replace(voice=_VOICES[label[1]], title=title), line[label.end() :]
        yield from _read(phrases.content(line) if like.voice == "assistant" else line, like)


def _read(text: str, like: Passage) -> list[Passage]:
    _, voice, place, source, title = like
    return [
        Passage(part, voice, place, source, above) for part, above in _parts(text, title, voice != "tool")
    ]


@remembered(512, _LONGEST_CACHED)
def _parts(text: str, title: str, has_headings: bool) -> tuple[tuple[str, str], ...]:
    """Each sentence, with the heading above it."""
    found: list[tuple[str, str]] = []
    for sentence in sentences(text):
        if has_headings and re.match("#{1,6} ", sentence):
            title = sentence.strip("# ")[:SENTENCE_LENGTH]
        else:
            found += ((part, title) for part in split(sentence.removeprefix("- "), SENTENCE_LENGTH))
    return tuple(found)


def skim(passages: list[Passage], questions: Sequence[Question]) -> list[Passage]:
    """Cut a long request down to the sentences worth reading closely."""
    if len(passages) <= NEWEST + OLDER:
        return passages
    asked = frozenset(word for question in questions for word in question.words)
    # An allergy bears on any suggestion, whatever its words.
    telling = [TRAITS[name].told for name in {"allergy"}.union(*(question.traits for question in questions))]

    def likeness(passage: Passage) -> int:
        words = meaning_set(f"{passage.title} {passage.text}")
        is_personal = passage.voice in ("user", "record", "notes")
        traits = sum(bool(told.search(passage.text)) for told in telling) if is_personal else 0
        return len(asked & (words | kinds(words))) + 2 * traits

    older = passages[:-NEWEST]
    best = heapq.nlargest(OLDER // 2, ((likeness(passage), order) for order, passage in enumerate(older)))
    # The sentence after a match may correct it.
    kept = {order + step for score, order in best if score for step in (0, 1)}
    return [passage for order, passage in enumerate(older) if order in kept] + passages[-NEWEST:]
