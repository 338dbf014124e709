"""Whether a word could be a name, where nothing but "I am" says that it is one."""

import re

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
    eighty ninety"""
)
_ADJECTIVE = re.compile(r"\w{2,}(?:ful|ous|less|[ai]ble|ously|ally)|[\w-]{3,}(?:ing|teen|(?<!e)ed)")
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
