"""Find a name that is given without the word "name": "I am Sam", "my sister Ana", but not "I am tired"."""

import re

from ctxviz.text.grammar import VERB
from ctxviz.text.lexicon import BEINGS, kinds, meaning_set
from ctxviz.text.values import NUMBER
from ctxviz.text.words import STOP_WORDS, word_set

_PEOPLES = word_set(
    """afghan african albanian algerian american arab argentine argentinian armenian asian aussie australian
    austrian bangladeshi basque belgian bengali bolivian bosnian brazilian british bulgarian cambodian
    canadian catalan chilean chinese colombian croatian cuban cypriot czech danish dutch egyptian emirati
    english estonian ethiopian european filipina filipino finnish french georgian german ghanaian greek
    haitian hispanic hungarian icelandic indian indonesian iranian iraqi irish israeli italian jamaican
    japanese jordanian kazakh kenyan kiwi korean kurdish latina latino latvian lebanese lithuanian malaysian
    maltese maori mexican mongolian moroccan nepali nigerian norwegian pakistani palestinian persian peruvian
    polish portuguese punjabi romanian russian saudi scottish serbian singaporean slovak slovenian somali
    spanish swedish swiss syrian taiwanese tamil thai tunisian turkish ugandan ukrainian uzbek venezuelan
    vietnamese welsh agnostic atheist buddhist catholic christian hindu jewish mormon muslim protestant
    sikh"""
)
_STATES = word_set(
    """able afraid alive allergic alone alright angry asleep autistic awake aware away awesome back bad
    better big black blind brilliant broke broken busy calm certain cheap clear close cold cool correct crazy
    cute dead deaf different done drunk dumb dyslexic early easy excellent expensive false fantastic fast fat
    female fine fit free full fun funny gay glad good great grumpy happy hard home hot hungry ill important
    keen late later lazy lonely lost lovely lucky mad male new next nice ok okay old online perfect poor
    quick quiet ready real rich right sad safe short shy sick silly single sleepy slow small smart sorry
    straight strange strong stuck stupid sure tall terrific thirsty true unhappy unsure unwell upset urgent
    vegan vegetarian weird well white worse wrong young yes yeah nope hello hi hey thanks bye lol hmm nothing
    today tonight tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday 什么
    anemic asthmatic bald bipolar celiac coeliac confident diabetic epileptic fluent human obese overweight
    pregnant abroad downstairs indoors inside nearby offline outdoors outside upstairs blue idk dunno test
    one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy
    eighty ninety livid furious irate cross numb sore stiff tense tipsy sober dizzy woozy queasy itchy achy
    sweaty chilly cranky moody giddy antsy edgy uneasy weary wary gloomy glum jolly proud content eager manic
    frantic desperate aghast distraught adamant hesitant reluctant severe game set due near far spent beat
    shook torn sold fed hangry smitten homesick seasick guilty innocent honest kind mean rude polite shaky
    messy tidy picky fussy clumsy naive ignorant unaware unclear unfit weak thin strict local foreign remote
    idle alert neutral normal average fresh raw warm wet dry dirty clean"""
)
_ADJECTIVE = re.compile(
    r"\w{2,}(?:ful|ous|less|[ai]ble|ously|ally|stic|atic|phobic|[st]ive)|[\w-]{3,}(?:ing|teen|(?<!e)ed)"
)
_ENDS_LIKE_ONE = word_set(
    """ahmed alfred hamed jared javed khaled manfred mildred mohamed mohammed muhammed wilfred winifred
    blessing channing irving sterling"""
)


def could_be_name(word: str) -> bool:
    """Not a nationality, a faith, a mood or the like. It says nothing of capitals."""
    plain = word.casefold()
    if plain in _ENDS_LIKE_ONE or word == "Will":
        return True
    if plain in _PEOPLES or plain in _STATES or plain in STOP_WORDS or _ADJECTIVE.fullmatch(plain):
        return False
    # Manish and Therese are names, but only with their capitals.
    return plain[:1].isalpha() and not (word.islower() and plain.endswith(("ish", "ese")))


def is_written_as_name(word: str, clause: str) -> bool:
    """Capitals decide, except for someone who types none."""
    return could_be_name(word) and (word[0].isupper() or clause.removeprefix("I ").islower())


_NOT_A_NAME = re.compile(rf"{NUMBER}|{VERB}|died", re.I)
_INTRODUCTION = re.compile(
    r"(?:i am|this is|it is(?= \w+ here)) ([^\W\d][\w'-]*)(?-i:(?: [A-Z]\w+)*)(?:$|,| from| here| and)", re.I
)
_BESIDE_A_NOUN = re.compile(rf"\b(?=(\w+)(?:[,:]| is| are)? ([^\W\d]\w*)( {VERB}| and|$|,)?)", re.I)
_CALLED = re.compile(r"\b(?:called|named|name is) (\w+)")
_OWN_NAME = re.compile(r"my |i am |i go by |this is ", re.I)
_NAME_FIRST = re.compile(r"([^\W\d]\w*)(?: \w+)? is my (?:\w+ )?(\w+)$", re.I)


def is_name_in(word: str, clause: str) -> bool:
    """Written as a name, and not a word that the lexicon knows as something else, such as a pet."""
    found = meaning_set(word)
    if not found or found & BEINGS or kinds(found) & meaning_set("language"):
        return False
    is_other = word.islower() and (kinds(found) or _NOT_A_NAME.fullmatch(word))
    return is_written_as_name(word, clause) and not is_other


def introduces(clause: str) -> bool:
    """Whether it opens like "I am Sam" or "This is Sam"."""
    return bool(_INTRODUCTION.match(clause))


def as_statement(clause: str) -> str:
    """Read "Call me Sam", "I am Sam" and "Sam here" as "my name is Sam"."""
    bare = re.fullmatch(r"(?i:i am) (\w+)|([A-Z]\w+) here", clause)
    if bare and is_name_in(bare[1] or bare[2], clause):
        return f"my name is {bare[1] or bare[2]}"
    found = re.fullmatch(r"(?:just )?call me ((\S+)(?: \S+)?)", clause, re.I)
    return f"my name is {found[1]}" if found and is_name_in(found[2], clause.lower()) else clause


def bare_name(clause: str, words: frozenset[str]) -> str:
    """The name in "I am Sam" or "my sister Ana", or nothing. `words` are the clause's meanings."""
    if (found := _INTRODUCTION.match(clause)) and is_name_in(found[1], clause):
        return found[1]
    if not words & BEINGS:
        return ""
    if (found := _NAME_FIRST.match(clause)) and meaning_set(found[2]) & BEINGS:
        return found[1] if is_name_in(found[1], clause) else ""
    for noun, word, end in (found.groups() for found in _BESIDE_A_NOUN.finditer(clause)):
        stands_out = word[0].isupper() or end is not None
        if stands_out and meaning_set(noun) & BEINGS and is_name_in(word, clause):
            return str(word)
    return ""


def name_called(clause: str) -> str:
    """The "Rex" of "a dog called Rex", or nothing."""
    return found[1] if (found := _CALLED.search(clause)) else ""


def speaks_of_own_name(clause: str) -> bool:
    """Whether a clause that gives a name opens as one about the speaker does."""
    return bool(_OWN_NAME.match(clause))
