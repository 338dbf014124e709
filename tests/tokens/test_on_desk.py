from dataclasses import replace

import pytest

from ctxviz import tokens
from ctxviz.desk import turns
from ctxviz.scenario import examples
from ctxviz.tokens import on_desk


@pytest.mark.parametrize("text", ["zz", tokens.sample_texts()["languages"]["Khmer"]])
def test_copies_that_fit_do_so_on_the_desk_and_one_more_does_not(text):
    desk = on_desk.counted_with(replace(examples.example("bakery"), window=4000), "cl100k_base")
    most = on_desk.fitting(desk, text)
    assert turns.ask(desk, desk.replay(), text * most, "document")[1].requests[-1].fits
    assert on_desk.with_facts(desk, text * most).replay().requests[-1].fits
    assert on_desk.excess(desk, text * (most + 1)) > 0


def test_the_desk_takes_the_tokenizer_unless_its_model_has_it():
    desk = replace(examples.example("empty"), model="gpt-4o")
    taken = [on_desk.counted_with(desk, name).model for name in ("o200k_base", "cl100k_base")]
    assert taken == ["gpt-4o", "cl100k_base"]
