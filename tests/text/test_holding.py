import pytest

from ctxviz.chat import Message
from ctxviz.standin import answer
from ctxviz.text.holding import holds

JUDGED = {
    "allergic to walnuts": {
        "yes": """Priya can't eat walnuts because she is allergic | Priya is allergic to walnuts.
            | walnut allergy | - allergy: walnuts | Priya is allergic to lemons, figs and walnuts
            | No walnuts (allergy) | no walnuts: allergy | She loves walnuts but is allergic to them
            | Priya has a severe allergy to walnuts | User: I'm allergic to walnuts, so be careful
            | Her son likes figs and Priya is allergic to walnuts | Priya has lemon and walnut allergies
            | Priya does not like figs and is allergic to walnuts | walnuts - allergic""",
        "no": """Priya is allergic to lemons and loves walnuts | allergic to lemons, likes walnuts
            | Priya is not allergic to walnuts | Priya isn't allergic to walnuts | She has no walnut allergy
            | allergic to lemons, not walnuts | Priya's son is allergic to walnuts
            | Tom is allergic to walnuts
            | - son allergic to: walnuts | Priya used to be allergic to walnuts | Priya loves walnuts
            | Priya is allergic to lemons and fond of walnuts | walnut allergy: none
            | Priya is allergic to lemons and walnuts are her favourite
            | She can't eat walnuts but she is not allergic | Priya is no longer allergic to walnuts
            | Priya was allergic to walnuts but isn't now | Priya thinks nobody is allergic to walnuts""",
        "unsure": """Priya may be allergic to walnuts | Priya can't eat walnuts | Priya is allergic to nuts
            | Is Priya allergic to walnuts? | Priya is allergic to lemons and bakes walnuts
            | Some people are allergic to walnuts | Priya is alergic to walnuts""",
    },
    "pickup day is Saturday": {
        "yes": "pickup: Saturday | She picks it up on Saturday | Saturday pick-up | collection on Sat",
        "no": "pickup is Friday and the party is Saturday | pickup is not Saturday | pickup: Friday",
    },
    "My name is Mirela": {
        "yes": "The user's name is Mirela. | You are talking to Mirela. | The user is called Mirela",
        "no": "The user's name is not Mirela | The user's dog is called Mirela | Her name is Ana, not Mirela",
        "unsure": "Mirela likes tea",
    },
    "work long hours": {
        "yes": "Priya works long hours | long working hours",
        "no": "She never works long hours",
    },
    "order 1224": {"yes": "- order number: 1224", "no": "order 1225 and locker 9"},
    "I love jazz": {"yes": "- likes: jazz", "no": "- dislikes: jazz"},
    "I love jazz and locker 417": {"no": "- likes: jazz"},
    "我对核桃过敏": {"yes": "- allergic to: 核桃"},
    "never deploy on Fridays": {"yes": "Do not deploy on Friday", "no": "We deploy on Fridays."},
    "deploy before 18:00": {"no": "Deploy after 18:00."},
    "fly from Leeds to York": {"no": "Will fly from York to Leeds."},
}


@pytest.mark.parametrize(
    ("detail", "text", "expected"),
    [
        (detail, text.strip(), expected)
        for detail, judged in JUDGED.items()
        for expected, texts in judged.items()
        for text in texts.split("|")
    ],
)
def test_a_detail_in_other_words(detail, text, expected):
    assert holds(text, detail, name="Priya") == expected


def test_a_detail_stays_with_whom_it_was_said_of():
    said = "My son is allergic to walnuts."
    assert holds("- son allergic to: walnuts", "allergic to walnuts", said=said) == "yes"
    assert holds("Her aunt is allergic to walnuts", "allergic to walnuts", said=said) == "no"


def test_lines_of_a_record_do_not_run_together():
    assert holds("- allergic to: cats\n- likes: walnuts", "allergic to walnuts") == "no"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text.strip(), True) for text in JUDGED["allergic to walnuts"]["yes"].split("|")),
        ("Priya is allergic to lemons and loves walnuts", False),
        ("Priya is not allergic to walnuts", False),
    ],
)
def test_the_stand_in_heeds_the_allergy_that_a_summary_holds(text, expected):
    facts = Message("system", "# Cakes\nOur favourite cake is the walnut loaf. The plum cake has no nuts.")
    summary = Message("system", f"Summary of the earlier chat:\n{text}")
    reply = answer([facts, summary, Message("user", "Which cake would you suggest?")])
    assert ("walnut loaf" not in reply.text) == expected
