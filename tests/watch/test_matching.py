import pytest

from ctxviz import watch
from ctxviz.errors import InputError
from ctxviz.text.matching import Matcher
from tests.compare.chats import chat_of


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
    assert Matcher(detail).recorded_in(note) is carried


def test_a_detail_is_watched_once():
    assert watch.with_detail(("Dark green",), " dark   GREEN. ") == ("Dark green",)


@pytest.mark.parametrize(
    ("typed", "cause"), [("  ", "needs a word"), ("?!", "needs a word"), ("x" * 201, "200")]
)
def test_unusable_detail(typed, cause):
    with pytest.raises(InputError, match=cause):
        watch.with_detail((), typed)


def test_too_many_details():
    with pytest.raises(InputError, match="Remove one"):
        watch.with_detail([f"item {number}" for number in range(watch.MAX_WATCHED)], "one more")


def test_suggests_constraints_names_numbers_and_dates():
    chat = chat_of(
        "My name is Ines Duarte. We fly on 14 March.",
        "I have locker 417, and the budget is $1,500.",
        "Never book anything before 9:30 please.",
        "Thanks, that is lovely.",
    )
    assert watch.suggest(chat) == [
        "Never book anything before 9:30",
        "Ines Duarte",
        "14 March",
        "locker 417",
        "$1,500",
    ]
    assert "14 March" not in watch.suggest(chat, ["fly on 14 march"])


def test_suggests_only_the_corrected_value():
    assert watch.suggest(chat_of("The party is on 3 June.", "Actually, the party is on 5 June.")) == [
        "5 June"
    ]
