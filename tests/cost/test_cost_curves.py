"""The published figures for the shape of the bill."""

from itertools import accumulate

import pytest

from ctxviz import Policy
from ctxviz.cost.replayed import bill_for
from ctxviz.cost.what_if import Sizes, reversal, turn_passing
from ctxviz.errors import InputError
from ctxviz.providers import catalog

ESTIMATE = catalog.lookup("estimate")


def uncached(size, turns):
    sizes = Sizes(fixed_tokens=size, question_tokens=size, reply_tokens=size, turns=turns)
    return bill_for(sizes.replay("keep-all", 8000), ESTIMATE, pause_seconds=0, caching=False)


def ranking(ranked):
    return {name: (each.input_tokens, round(each.dollars * 1e6, 3)) for name, each in ranked}


@pytest.mark.parametrize(("turns", "tokens"), [(1, 200), (10, 11_000), (50, 255_000), (100, 1_010_000)])
def test_turn_t_sends_200_t(turns, tokens):
    billed = uncached(100, turns)
    assert [line.input_tokens for line in billed.lines] == [200 * t for t in range(1, turns + 1)]
    assert billed.input_tokens == tokens
    assert billed.dollars == pytest.approx(tokens / 1e6)


@pytest.mark.parametrize(("size", "turn"), [(100, 100), (50, 141)])
def test_the_turn_that_passes_a_million(size, turn):
    billed = uncached(size, 200)
    assert sum(total <= 1e6 for total in accumulate(line.input_tokens for line in billed.lines)) == turn - 1
    assert turn_passing(billed, 1.0) == turn
    assert turn_passing(billed, 100.0) is None


def test_caching_reverses_the_ranking():
    assert ranking(reversal()) == {
        "keep-all": (624_000, 84_537.5),
        "strict-trim": (401_700, 326_692.5),
        "chunked-trim": (336_000, 68_387.5),
    }


def test_chunks_down_to_4000_in_all():
    policy = Policy.preset("chunked-trim", low_mark=(4000 - 1500) / (8000 - 1500))
    billed = bill_for(Sizes().replay(policy, 8000), ESTIMATE, pause_seconds=0)
    assert ranking([("chunks", billed)]) == {"chunks": (321_600, 61_715)}


def test_pauses_turn_the_order_again():
    figures = ranking(reversal(pauses=True))
    assert (figures["keep-all"][1], figures["strict-trim"][1]) == (426_375, 411_792.5)


@pytest.mark.parametrize("window", [100, 1549, 1550, 1849, 1850, 8000])
def test_the_turn_that_overflows_is_the_one_that_the_engine_finds(window):
    overflowing = next(r for r in Sizes().replay("keep-all", window).requests if not r.fits)
    assert Sizes().first_turn_over(window) == overflowing.turn


@pytest.mark.parametrize("sizes", [{"fixed_tokens": 3}, {"reply_tokens": 0}, {"turns": 0}, {"turns": 1001}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(InputError):
        Sizes(**sizes)
