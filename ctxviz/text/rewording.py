"""Put the many ways of giving a thing a value into one: "they put the rent up to 900" is "the rent is 900".

Whether that corrects anything is for `replacing` to say.
"""

import re
from collections.abc import Sequence

from ctxviz.text.grammar import any_of
from ctxviz.text.values import Value, quantities
from ctxviz.text.words import lazy

_THING = r"(?P<thing>(?:the|my|our) (?:[\w'-]+ ){1,4}?)"
_OPENING = r"(?:.* (?<! of )(?<! on )(?<! in )(?<! at )(?<! for ))?"
_VALUE = r"(?P<value>(?:the |number |floor |room )?#+(?: (?!of\b)[a-z]+)?(?: (?:at|on) #+)?)"
_TAIL = r"(?: (?:now|instead|please|for me|(?:as of|from|starting) \S+(?: \w+)?|(?:this|last|next) \w+))*$"
_NAME = r"(?P<value>[\w.'-]+(?: [\w'-]+)?)"
_WAY = r"(?:up|down|back|forward|over|out)"
_HELPERS = r"(?:(?:has|have|is|are|was|were|will|be|been|being|got|just|now|going to) )*+"
_SOURCE = any_of(
    """letter e-?mail ticket app card screen board display confirmation booking pass calendar diary label
    sticker tag scales? website portal timetable schedule itinerary invite invitation paperwork reminder"""
)
_NO_CHANGE = any_of(
    r"""compar\w+ add\w* giv\w+ gave len[dt]\w* sen[dt]\w* show\w* carr\w+ walk\w* dr[io]v\w+
    forward\w* runs? ran running lasts? lasted goes_on went_on not never close next similar equal"""
)

_FRAMES = [
    lazy(pattern, re.I)
    for pattern in (
        # The thing moves: "my viva has slipped to July".
        rf"{_OPENING}{_THING}{_HELPERS}(?!{_NO_CHANGE})(?:\w+(?:ed|s|ing)|gone|went|fell|rose) (?:{_WAY} )?"
        rf"(?:from #+ )?to {_VALUE}{_TAIL}",
        rf"{_OPENING}{_THING}(?:got|was|is|has been) \w+ed (?:till|until) {_VALUE}{_TAIL}",
        # Somebody moves it: "they put the wedding off till June", "knock that down to 450".
        rf"(?:.* )?(?!{_NO_CHANGE}|(?:from|of|for|in|on|at|with|after|before) )\w+ {_THING}"
        rf"(?:(?:{_WAY} )?(?:from #+ )?to|(?:off|back) (?:till|until)|(?:down )?as) {_VALUE}{_TAIL}",
        rf"(?:.* )?(?:\w+ (?:it|that) (?:{_WAY} to|(?:off|back) (?:till|until))"
        rf"|(?!{_NO_CHANGE}|ma[dk]e |got |get )\w+ (?:it|that) to)"
        rf" {_VALUE}{_TAIL}",
        rf"(?:.* )?re(?:arrang|schedul|book)ed {_THING}for {_VALUE}{_TAIL}",
        # The value comes first: "they settled on 9 May for the workshop".
        r"(?:.* )?(?:(?:settled|agreed|decided) on|picked|chose|chosen|confirmed|use|(?:gave|given) (?:me|us)"
        r"(?: until)?)"
        rf" {_VALUE} (?:for|as) (?P<thing>(?:the|my|our) (?:[\w'-]+ ?){{1,3}}?){_TAIL}",
        # The thing is a label or a measure: "I was moved to bay 7", "which leaves a budget of 900".
        r"(?:i|we) (?:(?:have been|was|were|got) (?:re\w+ed|moved|upgraded) to|(?:now )?sit at)"
        rf" (?P<thing>(?:[a-z]+ ){{1,2}}){_VALUE}{_TAIL}",
        r"(?:.* )?(?:approved|leaves|(?:gives|gave) (?:me|us)|(?:i|we) now have) an? (?:new )?"
        rf"(?P<thing>(?:[a-z]+ ){{1,3}})of {_VALUE}{_TAIL}",
        rf"they (?:have )?(?:just )?announced {_VALUE}$",
    )
]
# "The letter has 16 February". Not so for a sum or a small number: "my card has $20".
_QUOTES = lazy(
    rf"(?i)(?:(?:the|my) )?(?:\w+ )?{_SOURCE} (?:just )?(?:(?:has|gives|lists|shows|reads)(?! ##?$)|\w+ed to)"
    r" (#+)$"
)
_INVERTED = lazy(rf"(?i)(?!(?:it|that|this|he|she|wh\w+|t?here)\b){_NAME} is (?:now )?((?:my|our) [\w' -]+)$")
_SUCCEEDS = lazy(rf"(?i){_NAME} (?:has |is )?(?:(?:taken|took|taking) over from|replac(?:ed|es|ing)) ")
_SWAPS = lazy(
    rf"(?i)(?:i|we) (?:have )?(?:ditched|dropped|swapped|traded|dumped|replaced|sold) (?P<old>.{{1,30}})"
    rf" (?:for|with|and picked up) (?:an? )?(?-i:(?=[A-Z])){_NAME}$"
)
_LINKS = lazy(
    r"(?i)(?<=\w)(?: itself)?(?: is going to be|'s going to be| ought to be| ha[sd] to be| needs to be"
    r"| has become| became| ended up being"
    r"| (?:will |is going to )?(?:now )?(?:falls?|happens?|takes? place)(?= (?:on|in|at) )"
    r"| comes to(?= #)| works out (?:at|to)(?= #)"
    r"| (?:has |just )*turned(?= #))| itself is"
)


def masked(text: str, values: Sequence[Value]) -> str:
    """With a row of # in each value's place."""
    for value in values:
        text = text[: value.start] + "#" * len(value.text) + text[value.end :]
    return text


def reworded(phrase: str) -> tuple[str, ...]:
    """The phrase in its plainest form, after any phrases that it implies."""
    shape = masked(phrase, given := quantities(phrase))
    if given and given[-1].shape != "amount" and (found := _QUOTES.match(shape)):
        return (f"it is {phrase[found.start(1) :]}",)
    for frame in _FRAMES if given else ():
        if found := frame.match(shape):
            thing = phrase[slice(*found.span("thing"))].strip() if found.groupdict().get("thing") else "it"
            return (f"{thing} is {phrase[slice(*found.span('value'))]}",)
    if found := _SUCCEEDS.match(phrase):
        return f"not {phrase[found.end() :]}", f"it is {found['value']}"
    if found := _SWAPS.match(phrase):
        return f"not {found['old']}", f"it is {found['value']}"
    if found := _INVERTED.match(phrase):
        return (f"{found[2]} is {found['value']}",)
    if found := _LINKS.search(shape):
        return (f"{phrase[: found.start()]} is{phrase[found.end() :]}",)
    return (phrase,)
