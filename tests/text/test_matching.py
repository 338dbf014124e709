import pytest

from ctxviz.text.holding import holds
from ctxviz.text.matching import Matcher


@pytest.mark.parametrize(
    ("detail", "text"),
    [
        ("allergic to walnuts", "I am ALLERGIC  to\nwalnuts."),
        ("allergic to walnuts.", "**allergic** to walnuts, sadly"),
        ("order 1224", "Order #1224 is late"),
        ("10am", "at 10 AM"),
        ("1500", "up to $1,500."),
        ("$1,500", "up to $1500"),
        ("555 0142", "ring 555-0142"),
        ("Mirela", "Mirela's tea"),
        ("don’t deploy", "Don't deploy"),
        ("Dr. Okafor", "ask dr. Okafor"),
        ("C++", "written in c++, mostly"),
        ("核桃过敏", "我对核桃过敏，请记住"),
        ("417", "我的柜子是417号"),
        ("くるみ", "私はくるみアレルギーです"),
        ("Straße 5", "STRASSE ５"),
        ("café", "a cafe\u0301"),
        ("a[0] && b\\c ~~ d--e", "so a[0] && b\\c ~~ d--e it is"),
    ],
)
def test_quoted(detail, text):
    assert Matcher(detail).quoted_in(text)


@pytest.mark.parametrize(
    ("detail", "text"),
    [
        ("nut", "a walnut"),
        ("Ann", "Anna"),
        ("417", "locker 4170"),
        ("12", "it costs 12.50"),
        ("500", "up to 1,500"),
        ("dark green", "It was dark. Green is nice."),
        ("C++", "written in C"),
        ("$40", "40 people"),
        ("...", "..."),
    ],
)
def test_not_quoted(detail, text):
    assert not Matcher(detail).quoted_in(text)


@pytest.mark.parametrize(
    ("detail", "note", "carried"),
    [
        ("allergic to walnuts", "- allergy: walnuts", True),
        ("allergic to walnuts", "The customer has a walnut allergy.", True),
        ("order 1224", "- order number: 1224", True),
        ("My name is Mirela", "- name: Mirela", True),
        ("I love jazz", "- likes: jazz", True),
        ("我对核桃过敏", "- allergic to: 核桃", True),
        ("allergic to walnuts", "- allergic to: cats\n- likes: walnuts", False),
        ("allergic to walnuts", "Has a cat allergy, likes walnuts.", False),
        ("allergic to walnuts", "She has no walnut allergy.", False),
        ("never deploy on Fridays", "We deploy on Fridays.", False),
        ("deploy before 18:00", "Deploy after 18:00.", False),
        ("fly from Leeds to York", "Will fly from York to Leeds.", False),
        ("I love jazz and locker 417", "- likes: jazz", False),
    ],
)
def test_other_words(detail, note, carried):
    assert (holds(note, detail) == "yes") is carried
