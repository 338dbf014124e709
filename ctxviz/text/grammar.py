"""Just enough English grammar: contractions, questions, clauses, subjects, and a change of speaker.

It is patterns, not a parser.
"""

import re

from ctxviz.text.caching import SENTENCE, remembered
from ctxviz.text.lexicon import TRAIT_WORDS, meaning_set


def any_of(words: str) -> str:
    """A pattern for any of these whole words. An underscore stands for a space."""
    return r"\b(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


AUXILIARY = any_of("am is are was were do does did have has had can could will would should shall may must")
VERB = any_of(
    """am is are was were do does did have has had can cannot will would must lives? lived works? worked
    likes? loves? hates? enjoys? prefers? plays? drives? speaks? study studies teach(?:es)? owns? wants?
    needs? go(?:es)? went comes? moved? turn(?:s|ed) grew got starts? ends? leaves? costs? eats? drinks?"""
)
FIRST_PERSON = re.compile(any_of("i me my mine myself we our"), re.I)
_ASKING = any_of("what which who whom whose where when why how")

_MAY_BE_SHORT = re.compile(r"(?i)'|nt\b|cannot|\b(?:im|ive|got|its|name|remember|(?:wh|th|h|sh)\w{1,3}s)\b")
_SPELLED_OUT = [
    (re.compile(pattern, re.I), full)
    for pattern, full in (
        (r"\bcan(?:'?t|not)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|have|has|had|would|could|should)n'?t\b", r"\1 not"),
        (r"\b(can|do|should|must) not (i|we)\b", r"\1 \2 not"),
        (r"\bi'?m\b", "I am"),
        (r"\b(?:i'?ve|i have) got\b|\bive\b", "I have"),
        (r"\b(what|where|who|when|how|that|there|he|she)'?s\b", r"\1 is"),
        (
            r"\b(it|name)'s\b|(?:^|(?<=[,.!] )|(?<=ly |no |ad |ry |it |ps |ut |vm ))(it)s\b(?! name)",
            r"\1\2 is",
        ),
        (r"(?<!let)'s(?= (?:called|named|an?|in|on|at|from|not|now|actually|\d+)\b)", " is"),
        (r"\b(?:last|family) name\b", "surname"),
        (r"remember (?:the|this) (number|word|code|password|date):? (?=\S+$)", r"the \1 is "),
        (r"'re\b", " are"),
        (r"'ve(?: got)?\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
    )
]
_OPENER = re.compile(
    "(?:"
    + any_of(
        """hi_there hello_there hi hello hey good_(?:morning|afternoon|evening) ok okay so well oh um hmm
        and but also anyway yes yeah thanks thank_you please now(?!_it) btw by_the_way fyi just_so_you_know
        great cool keep_in_mind(?:_that)? you_should_know(?:_that)?
        i_(?:should|forgot_to)_(?:mention|say|add)(?:_that)? quick_question for_the_record
        (?:remember|note)(?:_that|(?=_my|_i_|:|,)) do_not_forget(?:_that)?"""
    )
    + r"[\s,:!.-]*+)++",
    re.I,
)
_REQUEST = any_of(
    """tell_me remind_me give_me show_me list say repeat recall suggest recommend explain describe write
    summari[sz]e guess any_idea i_wonder i_forg[eo]t_(?:my|wh\\w+|how) remember_(?:wh\\w+|how)"""
)
_SUBJECT = any_of("i you we he she they it my your our the there this that a an any")
_QUESTION = re.compile(
    rf"(?!when (?:i|we|my)\b|what an? |how (?:nice|lovely)|have a |will do|do not (?!you|i\b))"
    rf"(?:{_ASKING}|{_REQUEST}|(?:in|on|at|to|for) {_ASKING}|{AUXILIARY} (?:not )?{_SUBJECT})",
    re.I,
)
_TRAILING_QUESTION = re.compile(
    rf"(?:[,;:] (?:so |and |but )?| (?:so|and|but) )(?={_ASKING}(?: \w+){{0,2}} {AUXILIARY} {_SUBJECT}"
    rf"|{AUXILIARY} (?:you|i)\b)| (?=(?:what|where|how \w+) {AUXILIARY} (?:my|i)\b|(?:do|can) you\b)",
    re.I,
)
_LAST_QUESTION = re.compile(r", (?=any\w* [^,]*\?$)|，(?=[^，]*(?:？|吗。?)$)")
# "Ana here", "Name: Ana" and "Allergic to figs" tell something, where "About the cake" does not.
_TELLS_WITHOUT_A_VERB = re.compile(r"(?i)\w (?:here|speaking)$|\w: \w|^as (?:an?|someone) |\ballergic to \w")
_JOINT = r"(?:,? (?:and|but|so|because|while|since|though)|,? as(?= i )|[,;:]| [-–—]) (?:now |then |also )?"
_NEW_CLAUSE = re.compile(
    rf"{_JOINT}(?=(?:i|we|he|she|they|it)\b|(?:my|our|his|her|their|the) (?:[\w'-]+ ){{1,4}}{VERB})"
    r"|(?<=\w)(?<!that)(?<!and)(?<!think)(?<!where)(?<!when)(?<!what)(?<!said)"
    r"(?<!if) (?=i (?:am|live|have|like|love|work) )|[，；]|,? (?=(?:if|unless) (?:i|my|we|you|it)\b)",
    re.I,
)
_MAY_JOIN = re.compile(r"[,;:，；–—]| (?:-|and|but|so|because|while|since|though|i|if|unless) ")
_CONDITION = re.compile(r"(?:before|unless|until|if) (?:i|we|you|it|my)\b", re.I)
_SUPPOSING = re.compile(
    any_of(
        """if_(?:i|my|we) suppose supposing imagine pretend assume assuming hypothetically i_wish for_example
        let's_(?:say(?=_(?:i|we|my|that)\\b)|pretend) in_(?:my|the|this)_(?:story|novel|game|dream)"""
    )
    + r"|如果|假如|假设|要是|(?:\w+ ){1,3}(?:said|says|thinks|claims|wrote), ",
    re.I,
)
_SAME_SUBJECT = re.compile(rf"(?:,? (?:and|but)|,) (?=(?:also |now |really )?{VERB})", re.I)
_SAME_VERB = re.compile(r"(?:,? and|,) (?=(?:an?|one|two|three|\d+) )", re.I)
_HAS_VERB = re.compile(rf"{VERB}|^(?:i|we|he|she|they|it) \w", re.I)
_ENDINGS = tuple(".!?…:;,。！？，；")
_SUBJECT_END = re.compile(rf"{VERB}|\b(?:i|we)\b(?! and)", re.I)
_TURNED = {
    **{"i am": "you are", "i was": "you were", "i": "you", "me": "you", "we": "you", "us": "you"},
    **{"my": "your", "our": "your", "mine": "yours", "myself": "yourself"},
    **{"you are": "I am", "you were": "I was", "you": "me", "your": "my", "yours": "mine"},
}
_SUBJECT_GOES_ON = re.compile(rf" (?:{VERB}|{AUXILIARY}|never|always|said|told)")
_PERSON = re.compile(rf"\b(?:{'|'.join(_TURNED)})\b", re.I)


def tidy(sentence: str) -> str:
    """With straight apostrophes and single spaces."""
    return " ".join(sentence.replace("’", "'").split())


@remembered(1024)
def spell_out(sentence: str) -> str:
    """One plain form of a sentence: no contractions, and no "Oh, by the way" in front."""
    text = tidy(sentence)
    for pattern, full in _SPELLED_OUT if _MAY_BE_SHORT.search(text) else ():
        text = pattern.sub(full, text)
    return without_opener(text)


def without_opener(sentence: str) -> str:
    opener = _OPENER.match(sentence)
    return sentence[opener.end() :] if opener else sentence


@remembered(2048, SENTENCE)
def split_question(sentence: str) -> tuple[str, str]:
    """What a spelled-out sentence states and what it asks. Either may be empty."""
    if _QUESTION.match(sentence):
        return "", sentence
    joint = _TRAILING_QUESTION.search(sentence) or _LAST_QUESTION.search(sentence)
    lead = sentence[: joint.start()] if joint else ""
    if joint and (joint[0] == "，" or _HAS_VERB.search(lead) or _TELLS_WITHOUT_A_VERB.search(lead)):
        return lead, sentence[joint.end() :]
    if joint or sentence.rstrip("!").endswith(("?", "？", "؟", "吗", "吗。")):
        return "", sentence[joint.end() if joint else 0 :]
    return sentence, ""


@remembered(1024)
def clauses(sentence: str) -> tuple[str, ...]:
    """Each thing that a sentence states, with its own subject: "I am 30", "I live in Leeds"."""
    if _SUPPOSING.match(sentence):
        return ()
    if not _MAY_JOIN.search(sentence.lower()):
        return () if _CONDITION.match(sentence) else (sentence.rstrip(".!… 。！"),)
    parts: list[str] = []
    start = 0
    for joint in _NEW_CLAUSE.finditer(sentence):
        if joint[0][0] in ":;，；" or _HAS_VERB.search(sentence[start : joint.start()]):
            parts.append(sentence[start : joint.start()])
            start = joint.end()
    parts.append(sentence[start:])
    stated = [part.rstrip(".!…,; 。！") for part in parts if not _CONDITION.match(part)]
    return tuple(clause for part in stated for clause in _share_subject(part))


def _share_subject(clause: str) -> list[str]:
    if owning := re.match(r"(?:i|we) (?:have|own) ", clause, re.I):
        first, *rest = _SAME_VERB.split(clause)
        if rest and not any(re.match(r"(?:\S+ ){1,2}(?:is|are)\b", part) for part in rest):
            return [first, *(owning[0] + part for part in rest)]
    first, *rest = _SAME_SUBJECT.split(clause)
    verb = re.search(VERB, first, re.I)
    if not verb:
        return [clause]
    subject = "I " if re.match("my name", first, re.I) else first[: verb.start()]
    return [first, *(subject + part for part in rest)]


@remembered(2048, SENTENCE)
def subject_of(text: str) -> frozenset[str]:
    """The meanings of a clause's subject. Empty where that is the speaker."""
    if backwards := re.search(r" (?:is|are) (my .*)", text):  # "Blue is my favourite colour"
        subject = text[: backwards.start()] if text.lower().startswith("my ") else backwards[1]
    elif verb := _SUBJECT_END.search(text):
        with_user = verb[0].lower() in ("i", "we")
        subject = "" if with_user else text[: verb.start()]
    else:
        subject = " ".join(text.split()[:3]) if re.match("(?:my|our|the) ", text, re.I) else ""
    return meaning_set(re.sub(r"\bfav\w* .*", "", subject, flags=re.I)) - TRAIT_WORDS


def turn_round(text: str) -> str:
    """The same words from the other side: "I am here with my dog" is "you are here with your dog"."""

    def swap(word: re.Match[str]) -> str:
        if word[0] == "US":
            return word[0]
        if word[0].lower() == "you" and (word.start() == 0 or _SUBJECT_GOES_ON.match(text, word.end())):
            return "I"
        return _TURNED.get(word[0].lower(), word[0])

    return _PERSON.sub(swap, text).replace("can not", "cannot")


def as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?", "…", "。")) else ".")


@remembered(4096, SENTENCE)
def with_full_stop(text: str) -> str:
    """Add a full stop if there is none, then a space unless the script uses none."""
    if not text.rstrip("\"'”’」*").endswith(_ENDINGS):
        text += "。" if "\u3040" <= text[-1] <= "\u9fff" else "."
    return text if text[-1] in "。！？" else text + " "


# What others say of the user, put as the user would have said it.

_THE_USER = re.compile(r"(?:the )?(?:user|customer|visitor|client)('s)?(?=,? )", re.I)
_PRONOUN = re.compile(r"(?:they|she|he)\b()|(?=(?:their|her|his) )()", re.I)
_OF_THE_USER = re.compile(r"The user(?:'s| is| has| likes| lives)\b")
_TALKING_TO = re.compile(r"You are (?:talking|chatting|speaking) (?:to|with) ([A-Z]\w+)(?![\w'’])")
_OPENS_ON_NAME = re.compile(r"[A-Z]\w+ (?:likes|loves|lives|works|wants|is (?:allergic|from|\d))")
_NO_SUBJECT = re.compile(r"(?:allergic|likes|loves|dislikes|lives|works|wants|has) ", re.I)
_VERB_KEY = re.compile(r"is|likes|dislikes|wants|cannot eat|\w+s (?:in|at|as|for|from)", re.I)
_TO_THE_USER = re.compile(
    r"your |you (?!can|may|might|could|will|should|need|must|are (?:very )?welcome)", re.I
)
_OWN_VERB = re.compile(rf"(^ (?:also |now )?|,? and |, )({VERB}|(?<=^ )\w+s\b)")
_IRREGULAR = {"is": "am", "are": "am", "has": "have", "was": "was", "were": "was", "studies": "study"}


def from_entry(line: str) -> str:
    """Read "lives in: Oslo" as "I live in Oslo", and "age: 30" as "my age is 30"."""
    key, _, value = line.partition(": ")
    if re.fullmatch(r"note(?: \d+)?", key, re.I):  # a sentence in the user's own words
        return spell_out(value)
    if found := re.fullmatch(r"(.*?) ?allergic to", key, re.I):
        return f"my {found[1]} is allergic to {value}" if found[1] else f"I am allergic to {value}"
    if _VERB_KEY.fullmatch(key):
        return from_notes(f"The user {key.lower()} {value}")
    if key.lower() in ("user", "customer"):
        key = "name"
    return f"my {key} is {value}" if value else ""


def from_reply(text: str) -> str:
    """Read "Yes, you live in Oslo" as "I live in Oslo". Empty if it states nothing of the user."""
    text = text.removeprefix("Yes, ").removeprefix("No, ")
    return turn_round(spell_out(text)) if _TO_THE_USER.match(text) and not text.endswith("?") else ""


@remembered(2048, SENTENCE)
def from_prompt(text: str, *, opens: bool) -> str:
    """What a system prompt or the facts say of the user. Later on, "she" may be someone else."""
    if found := _TALKING_TO.match(text):
        return f"My name is {found[1]}"
    return from_notes(text) if _OF_THE_USER.match(text) or (opens and _PRONOUN.match(text)) else ""


def from_notes(text: str, *, opens: bool = False) -> str:
    """Read "The user likes tea and their dog is Rex" as "I like tea and my dog is Rex"."""
    if re.match(r"[\w ']{1,30}: ", text):
        return from_entry(text[0].lower() + text[1:])
    if opens and _OPENS_ON_NAME.match(text) and not (_THE_USER.match(text) or _PRONOUN.match(text)):
        text = f"The user {text}"
    elif _NO_SUBJECT.match(text):
        text = f"The user {'is ' * text.lower().startswith('allergic')}{text[0].lower()}{text[1:]}"
    subject = _THE_USER.match(text) or _PRONOUN.match(text)
    if not subject:
        return re.sub(r"(?i)\bthe user's\b", "my", text)
    rest = re.sub(r"\b(?:their|his|her(?= \w))\b", "my", text[subject.end() :], flags=re.I)
    if subject[1] or not subject[0]:
        return "my" + rest if subject[1] else rest
    rest = re.sub(r"^ ([A-Z]\w+) ", r" am \1 and ", re.sub(r"^, (\w+),", r" \1", rest))  # "The user, Ana, is"
    return "I" + _OWN_VERB.sub(_agree, rest)


def _agree(found: re.Match[str]) -> str:
    return found[1] + _IRREGULAR.get(found[2], re.sub(r"(?<=ch|sh|go|do)es$|s$", "", found[2]))
