"""Work out what an English question asks for, and which common traits a statement tells.

A trait is something that people often ask of someone, such as a name, an age or a job.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ctxviz.text import cues
from ctxviz.text.caching import remembered
from ctxviz.text.grammar import AUXILIARY, FIRST_PERSON, VERB, any_of, spell_out
from ctxviz.text.lexicon import meaning_set, meanings
from ctxviz.text.names import could_be_name
from ctxviz.text.replacing import topic
from ctxviz.text.values import NUMBER


class Trait(NamedTuple):
    asked: re.Pattern[str]
    told: re.Pattern[str]


def _trait(asked: str, told: str) -> Trait:
    return Trait(re.compile(any_of(asked), re.I), re.compile(any_of(told), re.I))


_YEARS = NUMBER.replace(" ", "_") + r"(?=$|,|_(?:and|now|today|years|last|next|this|in|on)\b)"
_JOB = any_of(
    r"""nurse chef cook pilot student architect vet dev judge mechanic nanny midwife coach analyst surgeon
    (?!\w*tarian|beginner|member|customer|\w*[mf][oa]ther|sister|brother|lover|owner|smoker)\w+(?:er|or|ist|ian)
    \w+(?:tant|medic)"""
)
_LIKING = """(?<!would_)(?<!looks_)(?<!feel_)likes? loves? enjoys? adores? prefers? fav(?:ou?rite|e)?s? fan
    fond (?<=i_)support hates? dislikes? detests? loathes? not_stand"""
_ALLERGY = r"allerg\w+ intoleran\w+ not_(?:eat|drink) avoids?"
_LIVING = "lives? living(?<!a_living) resides? based (?<!mail_)address"
_BIRTH = "birthday bday born date_of_birth"

TRAITS = {
    "name": _trait(
        r"(?:full_|first_)?names? named called (?:people_|everyone_)?call(?=_me)",
        r"""names?_(?:is|are|was) is_(?:\S+_){1,2}name named (?<!\bi_)(?<!we_)called(?=_\w)(?!_me)
        calls?_(?:me|him|her|it)(?!_(?:at|on|in|an?|after|before|when|if|back|later|tonight|tomorrow)\b)
        go(?:es)?_by""",
    ),
    "age": _trait(
        "how_old age years_old",
        rf"""(?:years?|yrs?|months?)[_-]old aged? \d+_?yo
        (?:am|is|are|turn|turns|turned|turning|be)_(?:now_|just_|only_|actually_|\w+,_)?{_YEARS}""",
    ),
    "home": _trait(
        _LIVING + " (?:city|town|country)_am_i_in",
        _LIVING + r" (?:home|house|flat|city)_(?:for_me_)?is (?:moved|relocated)_(?:\w+_){0,3}to",
    ),
    "origin": _trait(
        r"(?:come_)?from(?=\W*$) gr[eo]w_up home_?town nationality",
        r"""(?:am|is|are|comes?|originally)_(?:\w+,?_)?from am_.{1,60}_from(?=_(?-i:[A-Z])) grew_up raised_in
        home_?town nationality""",
    ),
    "job": _trait(
        r"(?<!to_)works? job occupation profession career employer (?:do_)?for_a_living do(?=\W*$)",
        rf"""(?<!to_)work(?:s|ing)?_(?:\w+_)?(?:as|at|for|in|with) job occupation profession career employ\w+
        for_a_living teach(?:es)? retired (?:run|own)s?_(?:\w+_){{1,3}}(?:shop|business|company|firm|cafe)
        (?:am|is|as|became|now),?_(?:\w+,?_){{0,2}}an?_(?:\w+_){{0,2}}{_JOB}s?(?!_fan)""",
    ),
    "whereabouts": _trait("where_am_i$", "am_(?:\\w+_)?(?:in|at)"),
    "role": _trait("what_am_i$", r"(?:am|is)_an?(?!_(?:bit|little|lot)\b)"),
    "birth": _trait(_BIRTH, _BIRTH),
    "study": _trait(
        "stud(?:y|ies|ying|ied) major degree",
        r"stud(?:y|ies|ying|ied|ent) major\w* degree learning phd masters",
    ),
    "liking": _trait(_LIKING, _LIKING + " (?:am|is)_(?:really_)?into"),
    "allergy": _trait(_ALLERGY, _ALLERGY),
}


def is_denial(text: str) -> bool:
    """Whether it says "not". The "not" of "it is Max, not Rex" denies only Rex."""
    return bool(cues.STANDIN_DENIAL.search(text.partition(", not ")[0]))


@remembered(1024)
def traits_told(clause: str) -> frozenset[str]:
    return frozenset(name for name, trait in TRAITS.items() if trait.told.search(clause))


_FRAME = re.compile(
    r"(?:(?:(?:do|can|could|would|will) )?you (?:not |still |please |happen to )?"
    r"(?:remember|recall|know|tell me|remind me)"
    r"|tell me|remind me|remember|recall|guess|any idea|i wonder|i forg[eo]t)"
    r"(?: again| of)?\b[ ,]*(?P<whether>if |whether |that )?",
    re.I,
)
_SAYING = re.compile(r"\b(?:did i (?:say|tell you|mention)|i (?:said|told you|mentioned))\b", re.I)
_EMPTY_WORDS = meaning_set(
    """say tell ask mention remember know think kind type sort thing something anything exactly really right
    currently usually earlier still ever many long often early late far one give please actually yet already
    suggest recommend best good ok allowed"""
)
_LIGHT_VERBS = meaning_set(
    "get go take use need bring safe contain"
)  # they count only in a question with nothing else
_SPARE_NOUNS = meaning_set("number address")  # "my phone number" is "my phone"
_SHAPES = {
    "time": r"\bwhen\b|\b(?:what|which) (?:time|day|date|month|year)\b|\bhow (?:early|late|soon)\b",
    "place": r"\bwhere\b|\b(?:what|which) (?:city|town|country|place)\b",
    "price": r"\bhow much (?:is|are|was)\b(?! my)",
    "amount": r"\bhow (?:many|much|long|far)\b|(?=\bnumber\b)",
}
_KIND_ASKED = re.compile(
    rf"\b(?:fav\w*|what|which) (?:(?:kind|type|sort) of )?(?!{AUXILIARY}|about\b)(\w+)",
    re.I,
)
_ADVICE = re.compile(
    any_of(
        "suggest\\w* recommend\\w* advi[cs]e should_(?:i|we)_(?:get|buy|order|have|choose|pick|try|eat)"
        " best_for ideas"
    ),
    re.I,
)
# "Can I bring my dog?" says "my", but asks about the rules.
_ABOUT_RULES = re.compile(
    r"\b(?:can|could|may|should|must|how do) (?:i|we)\b(?! not)|\b(?:do|can|are) you\b|\bfor me\b", re.I
)
ASKS_ABOUT_ASSISTANT = re.compile(
    "(?:who|what|how) are you(?: doing| today)?|what is your name|what can you do|what is up|how is it going"
    "|are you (?:an? )?(?:real|human|ai|bot|robot|chatgpt|model)",
    re.I,
)
ASKS_FOR_OVERVIEW = re.compile(
    r"(?:.* )?about (?:me|myself)(?: so far)?|who (?:am i|i am)|me|what do you (?:know|remember)(?: so far)?"
    r"|what (?:have|did) (?:i|we) (?:told you|tell you|said|say|talk(?:ed)? about|discuss(?:ed)?)"
    r"(?: so far| earlier)?"
    r"|summari[sz]e (?:our|this|the) (?:chat|conversation)",
    re.I,
)
ASKS_FOR_MESSAGE = re.compile(
    r"\b(first|last|previous) (?:message|question|thing i (?:said|told|asked|wrote|typed))"
    r"|\bi (just) (?:say|said|ask|tell you$)|\bi (?:say|ask|tell you) (first|last)$",
    re.I,
)
REFERS_BACK = re.compile(
    r"\bstill (?:want|need|waiting for|prefer)\b(?! to\b)"
    r"|\b(?:want|need|like|take|prefer|have)\b.{0,20}\b(?:the other(?! day)|the same|the usual)\b",
    re.I,
)
ASKS_FOR_SEVERAL = re.compile(r"\b(?:what|which) (?:\w+ )?(?:do|am|are|can) |\bhow many\b|\bnames\b", re.I)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    words: tuple[str, ...]  # every word that carries meaning, in order
    needed: tuple[str, ...]  # those of them that name no trait, shape or kind
    traits: frozenset[str]
    kind: frozenset[str]  # "drink" in "my favourite drink": an answer need not repeat it
    shape: str
    personal: bool
    of_rules: bool
    yes_or_no: bool
    denies: bool
    wants_advice: bool
    any_mention: bool  # "What did I say about Rome?"

    @property
    def asked(self) -> frozenset[str]:
        return self.kind.union(self.needed)


_ANSWERED_BY = [
    (re.compile(question, re.I), statement)
    for question, statement in (
        (r"what is (my .+) called", r"\1 is called"),
        (r"wh(?:at|o|en|ere) is (my .+)", r"\1 is"),
        (r"where do i (live|work)", r"I \1 in"),
        (r"who am i", "my name is"),
        (r"how old am i", "my age is"),
    )
]


def as_reply(reply: str, question: str, *, unanswered: bool) -> str:
    """The full statement meant by "It is Ana" after "What is my name?", or by "Ana" if that got no answer."""
    asked = spell_out(question).rstrip("?!. ")
    opening = next(
        (found.expand(told) for form, told in _ANSWERED_BY if (found := form.fullmatch(asked))), ""
    )
    said = re.fullmatch(r"(?i)(it is (?:called )?)?([^\s,?]+(?: [^\s,?]+){0,3})", reply.rstrip(".!"))
    if not (opening and said and topic(said[2])) or re.search(rf"(?i){VERB}|\b(?:i|my|that)\b|ing$", said[2]):
        return ""
    is_value = said[1] or said[2][0].isdigit() or (unanswered and all(map(could_be_name, said[2].split())))
    return f"{opening} {said[2]}" if is_value else ""


def split_questions(sentence: str) -> list[str]:
    """Each thing asked in "What is my name and where do I live?" or "What are my name and age?"."""
    parts = re.split(r",? and (?=(?:what|where|when|who|which|how)\b)", sentence, flags=re.I)
    if len(parts) == 1 and (pair := re.fullmatch(r"(.* my )(\w+) and (?:my )?([\w ]+)\W*", sentence, re.I)):
        return [pair[1] + pair[2], pair[1] + pair[3]]
    return parts


def read_question(sentence: str) -> Question:
    frame = _FRAME.match(sentence)
    text = (sentence[frame.end() :] if frame else sentence).rstrip("?!. ")
    bare = _SAYING.sub("I", text)
    shape = next((name for name, pattern in _SHAPES.items() if re.search(pattern, bare, re.I)), "")
    shapeless = re.sub(_SHAPES[shape], " ", bare, flags=re.I) if shape else bare
    kind = meaning_set(" ".join(found[1] for found in _KIND_ASKED.finditer(shapeless))) - _EMPTY_WORDS
    kind |= meaning_set(shapeless) & _SPARE_NOUNS
    rest, traits = shapeless, set()
    for name, trait in TRAITS.items():
        rest, count = trait.asked.subn(" ", rest)
        if count:
            traits.add(name)
    if whole := re.fullmatch("(who|where) (?:am i|i am)", text, re.I):
        traits.add("name" if whole[1].lower() == "who" else "whereabouts")
    empty = (
        _EMPTY_WORDS | _LIGHT_VERBS
        if meaning_set(shapeless) - _EMPTY_WORDS - _LIGHT_VERBS - kind
        else _EMPTY_WORDS
    )
    left = [word for word in meanings(rest) if word not in empty]
    return Question(
        text=text,
        words=tuple(word for word in meanings(shapeless) if word not in empty),
        needed=tuple(word for word in left if word not in kind),
        traits=frozenset(traits),
        kind=kind.intersection(left),
        shape=shape,
        personal=bool(FIRST_PERSON.search(text)) and not _ABOUT_RULES.search(text),
        of_rules=bool(_ABOUT_RULES.search(text)),
        yes_or_no=bool(re.match(AUXILIARY, text, re.I) or (frame and frame["whether"]))
        and " or " not in text,
        denies=is_denial(text),
        wants_advice=bool(_ADVICE.search(text)) and not re.search(r"\bdid\b", text, re.I),
        any_mention=bool(re.search(r"^(?:what\b.*\b)?about\b", text, re.I)),
    )
