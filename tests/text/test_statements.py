import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.text.statements import statements


@pytest.mark.parametrize(
    "text",
    [
        "What is my name?",
        "is my name Bob",
        "My name is Bob?",
        "Do you think I am allergic to walnuts?",
        "If my name is Bob, my rent is high.",
        "Suppose I am rich and I live in Rome.",
        "I wish I lived in Rome.",
        'She said "I live in Rome. I like tea."',
        "He said, I live in Rome.",
        "Translate this: My name is Pierre. I live in Paris.",
        "Here is the letter.\n\nMy name is Pierre.",
        "# Memoir\nMy name is Pierre.",
        "```\nmy name is x\n```",
        "My name is Ishmael. " + "The sea was grey. " * 200,
        "The bus to my house is late.",
        "I like that. I'm Sorry. I'm a bit tired.",
        "Call me a taxi.",
        "I'd like to know the opening hours.",
        "I still want the other colour.",
        "Please order 2000 cupcakes.",
        "我叫什么名字？",
    ],
    ids=lambda text: text[:40],
)
def test_nothing_comes_from_questions_suppositions_or_documents(text):
    assert statements(text) == []


FRAGMENTS = 'I|am|my|is|not|like|allergic to|call me|named|work as|,|.|"|and|Bob|the|(|order|12345|我叫|\n'


@given(st.lists(st.sampled_from(FRAGMENTS.split("|")), max_size=9).map(" ".join))
def test_every_statement_has_a_key(text):
    assert all(key.strip() and value == value.strip() for key, value in statements(text))


@pytest.mark.parametrize("word", ["Swedish", "Tired", "Hindu", "Curious", "bored", "thirty", "upstairs"])
def test_what_someone_is_is_not_their_name(word):
    assert statements(f"I'm {word}") == statements(f"im {word}") == []
