from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.text.words import sentences, terms


def test_terms_are_lower_case_stems_without_stop_words():
    assert terms("The Cakes aren't in Mirela’s ovens") == ["cake", "mirela", "oven"]
    assert terms("What is it? ... 🙂") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("café", "CAFE"),
        ("cafe\u0301", "café"),
        ("Straße", "strasse"),
        ("ＡＢＣ１２", "abc12"),
        ("bought", "buying"),
        ("allergy", "allergic"),
        ("delivery", "delivered"),
        ("favourite colours", "favorite color"),
    ],
)
def test_forms_of_a_word_match(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("花生", "我对花生过敏。"),
        ("ラーメン", "昨日ラーメンを食べました"),
        ("ถั่วลิสง", "ฉันแพ้ถั่วลิสงมาก"),
        ("សណ្តែក", "ខ្ញុំចូលចិត្តសណ្តែកដី"),
        ("땅콩", "저는 땅콩을 못 먹어요"),
        ("iphone", "我想买iPhone手机"),
    ],
)
def test_a_word_is_found_in_text_without_spaces(word, sentence):
    assert set() < set(terms(word)) <= set(terms(sentence))


def test_vowel_marks_stay_in_their_words():
    assert terms("हिन्दी किताब") == ["हिन्दी", "किताब"]


def test_threads_get_the_same_terms():
    texts = [f"running{n} jumping{n}ly walked{n}ings" for n in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(terms, texts)) == [terms(text) for text in texts]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Okafor paid $3.50 at 4 p.m. on Friday.", "Really?!", "Yes"],
        ["Write to a.b@example.com.", 'She said "go."', "We went."],
        ["Take plan B.", "It is cheaper."],
        ["1. Buy flour.", "Then bake."],
        ["你好。", "我叫李明！"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == sentences("\r\n\n".join(expected)) == expected


@given(st.text())
def test_sentences_lose_only_white_space(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
