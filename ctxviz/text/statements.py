"""Read what a user says of themselves as the record's keys and values, by a few general patterns.

"I live in Oslo" is ("lives in", "Oslo"). Where a person can have several of a thing, the key names which,
as in "likes (jazz)", so that one does not replace another. What has no key is quoted whole, as a note.
"""

import re
from collections.abc import Callable, Iterator

from ctxviz.text.caching import remembered
from ctxviz.text.grammar import any_of, spell_out
from ctxviz.text.lexicon import BEINGS, meaning_set
from ctxviz.text.names import could_be_name, is_written_as_name
from ctxviz.text.own_words import own_sentences, stated
from ctxviz.text.values import quantities
from ctxviz.text.words import has_word, lazy, terms, word_set, words

Pairs = list[tuple[str, str]]

LONGEST_VALUE = 100  # characters

_LISTED_KEY = lazy(r"(?i)(likes|dislikes|is|note|cannot eat|(?:[\w ]{1,40} )?allergic to) \((.*)\)")
_VALUE_END = lazy(
    r"(?i) (?:but|because|since|so|which|though|although|especially|by the way|these days|any ?more|please"
    r"|thanks|actually|"
    r"not|instead of|rather than|after all|last (?:week|month|year)|very much|a lot|"
    r"as well|i (?:am|like|live|have|work))\b"
    r"| (?:now|too|instead|btw)(?=$|,)|;| [-–—] |—"
)
_COMMA = lazy(r", (?![A-Z\d])")
_ITEM_BREAK = lazy(r",? (?:and|or) |, |、|和")
_RETRACTION = lazy(r"(?i)(?:,| but| and) not (?:to )?| instead of ")
_CLAUSE_LIKE = lazy(r"(?i)\b(?:i|it|you|your|we|they|he|she|is|are|was|that|this|them|what|how|when)\b")
_VAGUE = word_set("one ones idea sound look way thing things anything everything 什么")


def entry(key: str, text: str) -> Pairs:
    """A key with the value that opens `text`, or nothing if there is none."""
    value = _COMMA.split(_VALUE_END.split(text)[0])[0].strip(' ,"“”')
    return [(key, value)] if has_word(value) and len(value) <= LONGEST_VALUE else []


def _add(kind: str, text: str) -> Pairs:
    """An entry for each thing listed. "Pecans, not walnuts" adds the first and erases the second."""
    wanted, *retracted = _RETRACTION.split(text, maxsplit=1)
    return [(f"{kind} ({item})", item) for item in _items(wanted)] + _erase(kind, "".join(retracted))


def _erase(kind: str, text: str) -> Pairs:
    return [(f"{kind} ({item})", "") for item in _items(text)]


@remembered(1024, 2 * LONGEST_VALUE)
def label(key: str) -> str:
    """A key as the model reads it: "likes (jazz)" is "likes"."""
    listed = _LISTED_KEY.fullmatch(key)
    return listed[1] if listed else key


def entry_line(key: str, value: str) -> str:
    """An entry as the model reads it, such as "likes: jazz"."""
    return f"{label(key)}: {value}"


def identity(key: str) -> str:
    """Equal for keys of which only one can hold, such as "Likes (olives)" and "dislikes (olive)"."""
    return _identity(key) if len(key) <= 2 * LONGEST_VALUE else key.casefold()


@remembered(1024)
def _identity(key: str) -> str:
    key = " ".join(key.casefold().replace("favourite", "favorite").replace("colour", "color").split())
    key = re.sub(r"(?<=\w) id$", " number", key)
    if listed := _LISTED_KEY.fullmatch(key):
        return f"{listed[1].removeprefix('dis')} ({' '.join(terms(listed[2])) or listed[2]})"
    return key


def _items(text: str) -> Iterator[str]:
    for item in _ITEM_BREAK.split(_VALUE_END.split(text)[0].strip(" ,")):
        if _CLAUSE_LIKE.search(item) or len(item) > LONGEST_VALUE // 2 or _VAGUE.issuperset(words(item)):
            return
        yield item


_NOT_A_KEY = word_set("question point guess problem concern issue understanding bad thought worry answer")
_NOT_A_WISH = word_set("know ask understand see check one same")

_I = r"(?:i|we) (?:(?:really|also|actually|now|just|currently|absolutely|recently|finally|do(?! not)) )*+"
_AM = r"(?:i am|we are) (?:(?:really|also|actually|now|currently|still) )*+"
_WHO = r"(?:(?:i|my (\w+(?: \w+)?)) (?:also |actually )?)"
_HAS = r"(?:(no longer|do not|does not) )?ha(?:ve|s) (?:got )?(?:an? )?"
_SEVERE = r"(?:(?:very|severe|serious|bad|mild|slight|deadly|life-threatening) )*+"
_NO_LONGER = r"i (?:no longer|do not(?=.* any ?more))"
_PROPER = r"(?-i:[^\W\da-z_])[\w'-]+(?: (?-i:[^\W\da-z_])[\w'-]+){0,2}"
_INTRODUCTION = lazy(rf"(?i)(?:i am|this is) ({_PROPER})(?:$|,| and | from | here)|i am ([a-z]+)(?:$|,)")
_PET = lazy(r"(?i)(\w+)(?: is|,)? (?:named|called) (.+?)(?= and | who |$)")
_REFERENCE = lazy(
    r"(?i)\b(order|booking|ticket|invoice|reservation|account|tracking)"
    r"(?: (?:number|no\.?|id|reference))?(?: is|:)? #?((?=[a-z-]{0,8}\d)[a-z\d][a-z\d-]{3,30}+)"
    # "Order 2000 cupcakes" names no order.
    r"(?! (?!(?:and|but|is|was|has|for|from|on|which|that|please|yesterday|last|with|arrived|came)\b)\w)"
)


# What is worth a note: a habit or a belonging, a fact about someone close, or a plan that holds a value.
_PASSING = any_of(
    r"""am are was were had did do can could will would should may might must think guess know knew hope mean
    meant see saw wonder feel felt need want wish like love hate suppose believe agree understand appreciate
    apologi[sz]e forg[eo]t remember said say told hear heard bet doubt keep get got just never still thank
    admit reckon miss expect imagine swear find found went took made came lost left ran ate read mind care no
    have_(?:to|been|had|no|never|not|just|an?_(?:quick_)?(?:question|idea|feeling|problem)|\w+(?:ed|en))
    ask look try give promise sold \w+(?<!e)ed \w+ought \w+ly"""
)
_ADVERBS = r"(?:(?:also|usually|always|often|only|mostly|currently|normally|now|really|actually) )*+"
_HABIT = lazy(
    rf"(?i)(?:i|we) {_ADVERBS}(?:(?!{_PASSING})[a-z]+ (?!(?:it|that|this|you|so|them)\b)\w"
    r"|(?:was|were) (?:born|raised)|grew up|studied|graduated|majored|went to (?:school|college|uni)"
    r"|am (?:studying|learning|training|taking|(?:afraid|scared|terrified|frightened) of|married to)"
    r"|have been (?:an? \w+|\w+(?<!ing)) (?:since|for \w+ years)"
    r"|(?:can|do) not (?:drink|drive|swim|smoke))"
)
_OF_MINE = lazy(
    r"(?i)(?:my|our) ((?:[\w'-]+ ){1,3}?)(?!was\b|says\b|thinks\b|keeps\b)(?:\w{2,}[^s\W]s|has|is) \w"
)
_ORDERS = any_of(
    """book reserve send ship deliver call ring text email use put set schedule meet pick remind wake
    bill charge keep add table let's"""
)
_PLAN = lazy(
    rf"(?i)(?:i|we|my|our|there (?:will be|are \w+ of us)|it is for|{_ORDERS})\b|[\w ]{{1,30}}: \w"
    r"|(?:the )?(?:[\w'-]+ ){1,4}(?:is|are|will be|starts|begins|leaves|departs|arrives|lands|expires)\b"
    r"(?! \w+ing\b)"
)
_NO_PLAN = lazy(
    r"(?i)(?:it|that|this|there|he|she|they|you) is(?! for)|i am \S+$"
    rf"|(?:i|we) {_ADVERBS}(?:think|wonder|said|meant?|saw|heard|was|never|almost|nearly|\w+ not)\b"
    r"|.*\b(?:yesterday|today|last (?:night|week|year)|this morning|used to|my old)\b"
    r"|.*\bi (?:wrote|typed|said|am thinking of)\b"
)
_OTHER_VALUE = lazy(r"(?<=[a-z] )[A-Z][a-z]|(?i:\b(?:password|passphrase|word|username|login) is\b)")
ASKS_TO_KEEP = lazy(r"(?i)(?:please,? )?(?:remember|note|(?:do not|don'?t) forget|keep in mind)(?: that|:) ")


def statements(text: str, *, named: bool = False) -> Pairs:
    """The keys and values that a user's message states, in order. An empty value erases its key.

    Once the user is `named`, a bare "I am X" is taken to say something else.
    """
    found: dict[str, tuple[str, str]] = {}
    for clause in (clause for sentence in own_sentences(text) for clause in stated(spell_out(sentence))):
        for key, value in read_clause(clause, named=named or "name" in found):
            if value or identity(key) not in found:
                found[identity(key)] = (key, value)
    return list(found.values())


def read_clause(clause: str, *, named: bool = False) -> Pairs:
    """The keys and values of one clause that is stated."""
    return list(_read(clause, named))


@remembered(4096)
def _read(clause: str, named: bool) -> tuple[tuple[str, str], ...]:
    found = [(f"{kind.lower()} number", number) for kind, number in _REFERENCE.findall(clause)]
    for pattern, read in _RULES if _OPENS_A_RULE.match(clause) else ():
        if match := pattern.match(clause):
            ruled = read(*match.groups(""))
            found = ruled + [pair for pair in found if pair[1] not in dict(ruled).values()]
            break
    else:
        found = found if named else _bare_name(clause) + found
    return tuple(found or (as_note(clause) if _is_worth_a_note(clause) else ()))


def _is_worth_a_note(clause: str) -> bool:
    if _HABIT.match(clause) or ((mine := _OF_MINE.match(clause)) and meaning_set(mine[1]) & BEINGS):
        return not re.search(r"(?i)\b(?:today|tonight|right now|again)\b", clause)
    if not _PLAN.match(clause) or _NO_PLAN.match(clause):
        return False
    return bool(quantities(clause) or _OTHER_VALUE.search(clause))


def as_note(clause: str) -> Pairs:
    """A clause in the user's own words, for what has no key of its own."""
    about = " ".join(words(clause)[:8])
    return [(f"note ({about})", clause)] if about and len(clause) <= LONGEST_VALUE else []


def is_note(key: str) -> bool:
    return key.startswith("note (")


def _allergy(who: str, denied: str, text: str) -> Pairs:
    return (_erase if denied else _add)(f"{who} allergic to".strip(), text)


def _name(text: str) -> Pairs:
    return entry("name", text) if could_be_name(text.split()[0]) else []


def _bare_name(clause: str) -> Pairs:
    found = _INTRODUCTION.match(clause)
    name = found[1] or found[2] if found else ""
    is_name = name and not name.isupper() and "'s" not in name and is_written_as_name(name.split()[0], clause)
    return entry("name", name) if is_name else []


def _job(role: str, place: str) -> Pairs:
    return entry("works as", role) + entry("works at", place)


def _pets(text: str) -> Pairs:
    return [pair for kind, name in _PET.findall(text) for pair in entry(f"{kind.lower()}'s name", name)]


def _wish(text: str) -> Pairs:
    return [] if _NOT_A_WISH.issuperset(words(text)[:1]) or " other " in text else entry("wants", text)


def _attribute(key: str, denied: str, text: str) -> Pairs:
    key = re.sub(r"(?i)^(?:new|current|real) ", "", key.lower() if key.isupper() else key)
    key = "name" if key.lower() == "name" else key
    if key.split()[-1].lower() in _NOT_A_KEY or not words(key.split()[-1]) or text.startswith("that "):
        return []
    if not denied:
        return [] if key == "order" and text[:1].isdigit() else entry(key, text)
    return [(key, "")] if "longer" in denied else []


# The first that matches the start of a clause reads it.
_PATTERNS: list[tuple[str, Callable[..., Pairs]]] = [
    (
        rf"(?:{_WHO}(?:am|is|are) (?:(not|no longer) )?(?:\w+ly |very |also |still )?)?allergic to (.+)",
        _allergy,
    ),
    (rf"{_WHO}{_HAS}{_SEVERE}allerg\w+ to (.+)", _allergy),
    (rf"{_WHO}{_HAS}{_SEVERE}(?!no |any )(.{{1,60}}?) allerg(?:y|ies)", _allergy),
    (rf"{_I}(?:can|do) not eat (.+)", lambda text: _add("cannot eat", text)),
    (r"(?:(?:you can )?call me|i go by|i am called) (\S+(?: \S+)?)$", _name),
    (rf"(?:{_AM}|{_I}turned )(\d{{1,3}})(?: years? old| now|$|,)", lambda age: [("age", age)]),
    (rf"(?:{_I}live|{_AM}(?:based|living)) (?:in|at) (.+)", lambda text: entry("lives in", text)),
    (
        rf"{_I}(?:have )?(?:just |finally |recently )?"
        r"(?:(?:moved|relocated)(?: from .{1,40}?| back)? to|settled in(?= (?-i:[A-Z]))) (.+)",
        lambda text: entry("lives in", text),
    ),
    (r"(?:my )?home is (?:now )?(?:in )?(?-i:(?=[A-Z]))(.+)", lambda text: entry("lives in", text)),
    (rf"{_NO_LONGER} live (?:in|at) ", lambda: [("lives in", "")]),
    (rf"(?:{_AM}|{_I}come )from (.+)", lambda text: entry("comes from", text)),
    (rf"(?:{_I}work|{_AM}working) as (.+?)(?: (?:at|for) (.+))?$", _job),
    (rf"(?:{_I}work|{_AM}working) (?:at|for) (.+?)(?: as (.+))?$", lambda place, role: _job(role, place)),
    (rf"{_NO_LONGER} work (?:at|for) ", lambda: [("works at", "")]),
    (rf"{_NO_LONGER} work as ", lambda: [("works as", "")]),
    (rf"(?:{_I}(?:have|own|got|adopted)|my) (.+ (?:named|called) .+)", _pets),
    (
        r"i (?:no longer (?:like|love|enjoy)|(?:have )?stopped liking) (.+)",
        lambda text: _erase("likes", text),
    ),
    (rf"{_I}(?:do not (?:really )?(?:like|enjoy)|dislike|hate) (.+)", lambda text: _add("dislikes", text)),
    (rf"{_I}can not stand (.+)", lambda text: _add("dislikes", text)),
    (rf"{_I}(?:like|love|enjoy|prefer|adore) (.+)", lambda text: _add("likes", text)),
    (rf"{_NO_LONGER} want ", lambda: [("wants", "")]),
    (rf"{_I}(?:want|would (?:like|love|prefer|rather have)) (.+)", _wish),
    (rf"{_AM}(?:no longer|not(?= an? |.* any ?more| veg)) (.+)", lambda text: _erase("is", text)),
    (
        rf"{_AM}(an? (?!bit|little|lot|big|huge)[\w -]+|vegan|vegetarian|pescatarian|diabetic|pregnant"
        r"|retired|married|left-handed|\w+[ -]intolerant)",
        lambda text: _add("is", text),
    ),
    (
        r"(?:my|our) ([\w'-]+(?: [\w'-]+){0,3}?) (?:is|are|(?:has )?changed to) (?:now |actually |still )?"
        r"(not |no longer )?(.+)",
        _attribute,
    ),
    (r"我(?:叫|的名字[是叫])(\S{1,8})$", _name),
    (r"我?(?:现在)?(?:住在|搬到了?)(.+?)了?$", lambda text: entry("lives in", text)),
    (r"我()(不再)?对(.+?)(?<!不)过敏", _allergy),
    (r"我不喜欢(.+)", lambda text: _add("dislikes", text)),
    (r"我[很也最]?喜欢(.+)", lambda text: _add("likes", text)),
    (r"我的(\w{1,8}?)(?<!不)[是叫](.+)", entry),
]
_OPENS_A_RULE = lazy(r"(?i)(?:i|we|my|our|you|call|home|allergic)\b|[我现住搬]")
_RULES = [(lazy(pattern, re.IGNORECASE), read) for pattern, read in _PATTERNS]
