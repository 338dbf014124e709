"""Everyday words that count as a match: synonyms, and members of a kind ("tea" is a drink)."""

from ctxviz.text.caching import remembered
from ctxviz.text.words import terms

_SYNONYMS = """colour color, neighbour neighbor, mother mum mom mummy mommy, father dad daddy,
    grandmother grandma granny gran nan, grandfather grandpa grandad, child kid, dog puppy pup, cat kitten,
    friend buddy pal, boss manager supervisor, colleague coworker, doctor gp, phone mobile telephone cell,
    car vehicle drive, bike bicycle, flat apartment, film movie, holiday vacation, trip travel visit,
    flight fly plane, buy purchase, cost price charge fee pay, start begin, end finish, leave depart,
    deadline due, want wish, afraid scared fear phobia terrified, tall height, weigh weight, big size large,
    salary earn wage, email mail, football soccer, university uni college, wedding marry, exam test,
    medicine medication pill tablet, deliver delivery, shop store, book novel read,
    password passcode, eat food dish meal, drink beverage, pet animal, hobby pastime, error fail failure"""

_DOGS = "lab labrador beagle poodle terrier retriever spaniel collie husky pug bulldog dachshund corgi"
_PETS = f"""dog cat rabbit bunny hamster parrot budgie bird goldfish horse pony turtle tortoise snake lizard
    gecko ferret pig rat {_DOGS}"""
_SPORTS = """football tennis basketball baseball cricket rugby golf hockey volleyball badminton swimming
    running cycling skiing climbing surfing boxing yoga"""
_INSTRUMENTS = "piano guitar violin cello drums flute trumpet saxophone clarinet ukulele bass harp"
_NUTS = "walnut almond hazelnut peanut pecan cashew pistachio"
_FRUITS = "apple banana mango strawberry cherry peach pear grape pineapple melon kiwi lemon"
_MEMBERS = {
    "colour": """red orange yellow green blue purple violet pink brown black white grey gray silver gold teal
        turquoise navy beige maroon ginger""",
    "drink": "tea coffee juice water milk beer wine cola coke soda lemonade cocoa latte espresso cappuccino",
    "food": f"""pizza pasta sushi curry rice noodles ramen soup salad burger taco steak chicken fish cheese
        bread cake chocolate eggs lasagne lasagna mushroom broccoli olives onion tomato shellfish seafood
        sandwich pancake cream {_FRUITS} {_NUTS}""",
    "fruit": _FRUITS,
    "nut": _NUTS,
    "dairy": "milk cream cheese butter yoghurt",
    "diet": "vegan vegetarian pescatarian halal kosher keto",
    "dog": _DOGS,
    "breed": _DOGS,
    "pet": _PETS,
    "sport": _SPORTS,
    "instrument": _INSTRUMENTS,
    "hobby": f"""hiking knitting painting drawing gardening cooking baking dancing singing chess photography
        collecting gaming reading {_SPORTS} {_INSTRUMENTS}""",
    "music": "jazz rock pop classical metal rap techno folk opera",
    "season": "spring summer autumn winter",
    "language": """english spanish french german italian portuguese dutch polish russian arabic hindi chinese
        mandarin japanese korean turkish greek swedish""",
    "car": "toyota honda ford tesla bmw audi volvo volkswagen fiat mazda nissan kia hyundai subaru",
    "child": "son daughter baby twins",
    "sibling": "brother sister",
    "parent": "mother father",
    "partner": "wife husband girlfriend boyfriend fiance fiancee spouse",
    "spouse": "wife husband",
    "wedding": "wife husband",
}
# Words that bring each other to mind, so that "the airline" ties a change to "my flight".
_FIELDS = """flight airline airport, train railway, hotel room reception, work job employer company,
    live home address house flat relocate, rent landlord lease, table restaurant reservation,
    appointment surgery operation checkup scan hospital clinic doctor dentist, dose doctor medicine
    pharmacist,
    delivery parcel package courier, class lesson lecture teacher tutor, interview recruiter"""
_PEOPLE = """mother father parent brother sister sibling son daughter child baby wife husband spouse partner
    girlfriend boyfriend fiance fiancee grandmother grandfather grandson granddaughter aunt uncle cousin niece
    nephew friend boss colleague neighbour roommate flatmate landlord teacher doctor dentist"""

_CANONICAL = {term: group[0] for group in map(terms, _SYNONYMS.split(",")) for term in group}


def meanings(text: str) -> list[str]:
    """The stems of a text's words, with one stem standing for all its synonyms."""
    return [_CANONICAL.get(term, term) for term in terms(text)]


@remembered(2048)  # Each request repeats most sentences of the last.
def meaning_set(text: str) -> frozenset[str]:
    return frozenset(meanings(text))


MEMBERS = {meanings(kind)[0]: meaning_set(members) for kind, members in _MEMBERS.items()}
_KINDS = {
    member: frozenset(kind for kind in MEMBERS if member in MEMBERS[kind])
    for members in MEMBERS.values()
    for member in members
}
COLOUR = meaning_set("colour")  # the one kind listed fully enough to tell that a text names none
# Those who have a name, an age and likes of their own.
BEINGS = meaning_set(f"{_PEOPLE} {_PETS} pet")
# In "my name is" and "my job is", the subject is still the user.
TRAIT_WORDS = meaning_set(
    """name first full real age home house flat address city hometown nationality job occupation profession
    employer birthday bday date birth major degree allergy favourite favorite fave fav new current"""
)


_RELATED = tuple(map(meaning_set, _FIELDS.split(",")))


@remembered(2048)
def related(found: frozenset[str]) -> frozenset[str]:
    """These meanings, and those that go with them."""
    return found.union(*(field for field in _RELATED if field & found))


@remembered(2048)
def kinds(found: frozenset[str]) -> frozenset[str]:
    """Every kind that one of these meanings belongs to."""
    return frozenset(kind for meaning in found for kind in _KINDS.get(meaning, ()))
