import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ctxviz import tokens
from ctxviz.providers import vocab
from ctxviz.providers.models import ESTIMATE, TOKENIZERS
from ctxviz.providers.table import counter_for
from ctxviz.tokens import Copies


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(text=st.text(st.characters(exclude_categories=["Cs"])))
@example(text="👩‍👩‍👧 ខ្ញុំ <|endoftext|>\ufeff\ufffd\r\n\x00")
def test_pieces_join_back_to_the_text_and_to_its_tokens(tokenizer, text):
    ids = vocab.encode(tokenizer, text)
    pieces = list(tokens.pieces(tokenizer, ids))
    assert "".join(piece.text for piece in pieces) == text
    assert [each for piece in pieces for each in piece.ids] == ids
    assert all(piece.text for piece in pieces)


def test_an_emoji_of_several_tokens_is_one_piece():
    (piece,) = tokens.pieces("cl100k_base", vocab.encode("cl100k_base", "🎂"))
    assert (piece.text, len(piece.ids)) == ("🎂", 3)


def test_sixteen_copies_fit_and_ten_leave_room_for_a_reply():
    copies = Copies.of("x" * 951, ESTIMATE)
    assert (copies.fitting(4000), 4000 - copies.tokens(10), copies.tokens(40)) == (16, 1622, 9510)


@given(st.text(min_size=1), st.integers(1, 10**6), st.sampled_from([ESTIMATE, "gpt-4o"]))
def test_one_more_copy_would_not_fit(text, window, model):
    copies = Copies.of(text, model)
    assert copies.tokens(1) == counter_for(model).text(text)
    assert copies.tokens(copies.fitting(window)) <= window < copies.tokens(copies.fitting(window) + 1)


@pytest.mark.parametrize(
    ("guess", "words"),
    [(200, "exactly right"), (250, "25% too high"), (50, "75% too low"), (201, "under 1% too high")],
)
def test_the_estimates_error(guess, words):
    assert tokens.error_of(guess, 200) == words


def test_english_comes_first_and_khmer_costs_more():
    english, *others = tokens.samples("languages")
    khmer = next(sample for sample in others if sample.name == "Khmer")
    assert (english.name, len(others) >= 7) == ("English", True)
    assert english.tokens["o200k_base"] < khmer.tokens["o200k_base"] < khmer.tokens["cl100k_base"]
