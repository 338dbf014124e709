"""The stand-in's reply to the last user message of a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ctxviz.chat import Message, excerpt
from ctxviz.engine.portable import unquoted
from ctxviz.standin import phrases
from ctxviz.standin.claims import Claim, claims
from ctxviz.standin.evidence import Recalled, look_up, objection, recall
from ctxviz.standin.passages import DOCUMENT_LENGTH, SEARCH_RESULTS, SENTENCE_LENGTH, Passage, passages, skim
from ctxviz.text.grammar import FIRST_PERSON, any_of, as_sentence, spell_out, split_question, turn_round
from ctxviz.text.lexicon import meaning_set
from ctxviz.text.own_words import without_markers
from ctxviz.text.questions import (
    ASKS_ABOUT_ASSISTANT,
    ASKS_FOR_MESSAGE,
    ASKS_FOR_OVERVIEW,
    REFERS_BACK,
    Question,
    read_question,
    split_questions,
)
from ctxviz.text.words import sentences

MOST_QUESTIONS = 3
MOST_IN_OVERVIEW = 8
MOST_SUGGESTIONS = 5

_COURTESIES = [
    (re.compile(any_of(pattern) + r"(?: there| again| a lot| so much| very much| today)?\W*", re.I), reply)
    for pattern, reply in (
        ("hi hello hey hiya good_(?:morning|afternoon|evening)", phrases.HELLO),
        ("thanks thank_you thx cheers", phrases.WELCOME),
        ("bye goodbye good_night see_you", phrases.GOODBYE),
    )
]


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    kind: Literal["answered", "unknown", "acknowledged"]
    source: int | None = None  # the position of the message that it answered from


def answer(messages: Sequence[Message]) -> Answer:
    """Reply to the last user message from these messages alone, in either request shape."""
    parts = [(position, part) for position, message in enumerate(messages) for part in unquoted([message])]
    reply = _reply([part for _, part in parts])
    return reply if reply.source is None else replace(reply, source=parts[reply.source][0])


def _reply(messages: Sequence[Message]) -> Answer:
    turns = [position for position, message in enumerate(messages) if message.role == "user"]
    text = messages[turns[-1]].text.strip() if turns else ""
    parts = [split_question(without_markers(spell_out(sentence))) for sentence in _addressed(text)]
    asked = [single for _, question in parts if question for single in split_questions(question)]
    stated = [statement for statement, _ in parts if statement]
    referring = next(filter(REFERS_BACK.search, stated), "")
    if not asked and not referring:
        courtesy = (reply for pattern, reply in _COURTESIES if pattern.fullmatch(text[:SENTENCE_LENGTH]))
        return Answer(next(courtesy, phrases.GOT_IT), "acknowledged")

    questions = [read_question(question) for question in asked[-MOST_QUESTIONS:] or [referring]]
    read = [
        passage
        for passage in skim(passages(messages), questions)
        if passage.voice != "user" or not REFERS_BACK.search(passage.text)
    ]
    known = claims(read)
    if not asked:
        return _refer_back(referring, known)
    answers = [
        _quote_message(question, messages, turns[:-1]) or _answer(question, read, known, " ".join(stated))
        for question in questions
    ]
    return _combine(answers)


def _addressed(text: str) -> list[str]:
    """The sentences meant for the stand-in. In a pasted document, only its ends can be."""
    if len(text) <= DOCUMENT_LENGTH:
        return sentences(text)
    ends = (sentences(text[:SENTENCE_LENGTH])[0], sentences(text[-SENTENCE_LENGTH:])[-1])
    return [sentence for sentence in ends if sentence.endswith("?")]


def _answer(question: Question, read: list[Passage], known: list[Claim], stated: str) -> Answer:
    if ASKS_ABOUT_ASSISTANT.fullmatch(question.text):
        return Answer(phrases.ABOUT_ME, "acknowledged")
    recalled = None if question.wants_advice else recall(question, known)
    if not recalled and question.text.endswith("you to remember"):
        told = [claim for claim in known if "remember" in claim.passage.text.lower()]
        if told:
            return _found(f"You said: “{told[-1].passage.text}”", told[-1].passage)
    if not recalled and ASKS_FOR_OVERVIEW.fullmatch(question.text):
        return _overview(known)
    if recalled and recalled.sure and (question.personal or not question.of_rules):
        return _from_claims(recalled)
    if found := look_up(question, read, meaning_set(stated)):
        return _offer(question, found, known)
    if recalled and (not question.of_rules or recalled.sure):
        return _from_claims(recalled)
    return _from_search(question, read, known) or Answer(
        phrases.NOT_TOLD if question.personal else phrases.NOT_FOUND, "unknown"
    )


def _from_search(question: Question, read: list[Passage], known: list[Claim]) -> Answer | None:
    """A search by meaning fetches what shares no word with the question. An allergy bears on any advice."""
    fetched = [passage for passage in read if passage.place == SEARCH_RESULTS]
    limits = [claim for claim in known if claim.passage.place == SEARCH_RESULTS and "allergy" in claim.traits]
    limits = [claim for claim in limits if not claim.about] or limits  # the user's own come first
    if question.wants_advice and limits:
        return _from_claims(Recalled(limits[-1:], sure=False))
    if any(meaning_set(passage.text).isdisjoint(question.words) for passage in fetched):
        return Answer(phrases.NEEDS_A_MODEL, "unknown")
    return None


def _refer_back(statement: str, known: list[Claim]) -> Answer:
    """Answer "I still want the other one" with the whole record, if that speaks of it."""
    question = replace(read_question(re.sub("(?i)the usual|the same", "", statement)), traits=frozenset())
    record = [claim for claim in known if claim.passage.voice == "record"]
    if recall(question, record):
        entries: list[str] = []
        for claim in record[: 2 * MOST_IN_OVERVIEW]:  # A typed entry and a found one may say the same.
            if not meaning_set(claim.passage.text.partition(": ")[2]) <= meaning_set(" ".join(entries)):
                entries.append(claim.passage.text)
        return _found(f"Yes, I have your details. {as_sentence('; '.join(entries))}", record[0].passage)
    recalled = recall(question, known)
    return _from_claims(recalled) if recalled else Answer(phrases.NOT_CLEAR, "unknown")


def _overview(known: list[Claim]) -> Answer:
    own = [claim for claim in known if claim.passage.voice != "assistant" and FIRST_PERSON.match(claim.text)]
    distinct = list({claim.text.lower(): claim for claim in own}.values())
    lasting = [claim for claim in distinct if claim.traits or re.match("(?i)my |i am |i have ", claim.text)]
    telling = sorted(lasting or distinct, key=lambda claim: bool(claim.traits))[-MOST_IN_OVERVIEW:]
    chosen = [claim for claim in distinct if claim in telling]
    return _from_claims(Recalled(chosen, sure=True)) if chosen else Answer(phrases.NOT_TOLD, "unknown")


def _quote_message(question: Question, messages: Sequence[Message], earlier: list[int]) -> Answer | None:
    if not (which := ASKS_FOR_MESSAGE.search(question.text)):
        return None
    if not earlier:
        return Answer(phrases.NOT_TOLD, "unknown")
    word, source = ("first", earlier[0]) if "first" in which[0].lower() else ("last", earlier[-1])
    quote = excerpt(messages[source].text, 200)
    return Answer(f"Of the messages that I was sent, your {word} is “{quote}”", "answered", source)


def _offer(question: Question, found: list[Passage], known: list[Claim]) -> Answer:
    """The best sentence that names nothing the user must avoid. A mere dislike counts only in advice."""
    limits = [claim for claim in known if question.wants_advice or "allergy" in claim.traits]
    limits.sort(key=lambda claim: claim.passage.voice == "assistant")
    reason = objection(found[0].text, limits)
    if not reason:
        return _from_passage(found[0])
    warning = as_sentence(turn_round(reason.text))
    if objection(question.text, [reason]):
        return _found(f"{as_sentence(found[0].text)} Take care, though. {warning}", reason.passage, found[0])
    warning += " That rules out my first choice."
    for other in found[1:MOST_SUGGESTIONS]:
        if not objection(other.text, limits):
            return _found(f"{warning} {as_sentence(other.text)}", reason.passage, other)
    return Answer(f"{warning} {phrases.NOTHING_ELSE}", "answered", reason.passage.source)


def _from_claims(recalled: Recalled) -> Answer:
    said = [turn_round(claim.text) for claim in recalled.claims]
    if recalled.verdict:
        said[0] = f"{recalled.verdict}, {said[0]}"
    elif not recalled.sure:
        said[0] = phrases.CLOSEST + said[0]
    return _found(" ".join(map(as_sentence, said)), *(claim.passage for claim in reversed(recalled.claims)))


def _from_passage(passage: Passage) -> Answer:
    is_quoted = passage.voice in ("tool", "document") or passage.place == "the system prompt"
    return _found(f"It says: “{passage.text}”" if is_quoted else as_sentence(passage.text), passage)


def _found(text: str, *sources: Passage) -> Answer:
    places = " and ".join(dict.fromkeys(passage.place for passage in sources))
    return Answer(f"{text} {phrases.FOUND_IN}{places}.", "answered", sources[0].source)


def _combine(answers: list[Answer]) -> Answer:
    """One reply to several questions, naming each place once."""
    found = [each for each in answers if each.kind == "answered"]
    if len(answers) == 1 or not found:
        return next((each for each in answers if each.kind == "unknown"), answers[-1])
    halves = [each.text.partition(f" {phrases.FOUND_IN}") for each in found]
    text = " ".join(dict.fromkeys(said for said, _, _ in halves))
    if places := " and ".join(dict.fromkeys(place.rstrip(".") for _, _, place in halves if place)):
        text += f" {phrases.FOUND_IN}{places}."
    if any(each.kind == "unknown" for each in answers):
        text += f" {phrases.NOT_THE_REST}"
    return replace(found[0], text=text)
