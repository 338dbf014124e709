import subprocess
import sys
from datetime import UTC, date, datetime

import genai_prices
import pytest

from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.models import Prices

DAY = date(2026, 12, 15)


def test_a_listed_model_has_its_window_and_dated_prices():
    model = catalog.lookup("gpt-4o", on=DAY)
    assert (model.window, model.input_limit, model.exact) == (128_000, None, True)
    assert model.prices == Prices(2.5, 10, 1.25)
    assert "15 December 2026" in model.price_source


def test_prices_follow_the_date():
    before, after = (catalog.lookup("gpt-5.6-sol", on=day) for day in (date(2026, 11, 30), DAY))
    assert (before.prices.input_mtok, after.prices.input_mtok) == (4, 5)


@pytest.mark.parametrize("tokens", [1000, 200_000, 200_001, 500_000])
@pytest.mark.parametrize("name", ["claude-sonnet-4-5", "gpt-5.4", "gpt-4o"])
def test_tiers_price_a_prompt_as_genai_prices_does(name, tokens):
    prices = catalog.lookup(name, on=DAY).prices_for(tokens)
    usage = genai_prices.Usage(input_tokens=tokens, output_tokens=100)
    billed = genai_prices.calc_price(usage, name, genai_request_timestamp=datetime(2026, 12, 15, tzinfo=UTC))
    assert (tokens * prices.input_mtok + 100 * prices.output_mtok) / 1e6 == pytest.approx(
        float(billed.total_price)
    )


def test_a_limit_on_input_is_given_beside_the_window():
    model = catalog.lookup("gpt-5")
    assert (model.window, model.input_limit) == (400_000, 272_000)


@pytest.mark.parametrize(
    ("name", "provider"),
    [
        (" GPT-4o-2024-08-06 ", "openai"),
        ("openai:gpt-4o", "openai"),
        ("azure/gpt-4o", "azure"),
        ("anthropic/claude-sonnet-4.5", "anthropic"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
        ("models/gemini-2.5-flash", "google"),
    ],
)
def test_a_name_is_priced_by_the_provider_that_it_names(name, provider):
    assert provider in catalog.lookup(name).price_source.partition("'s prices")[0].lower()


def test_a_fine_tune_has_its_own_price_and_its_base_models_window():
    base, tuned = catalog.lookup("gpt-4o-mini"), catalog.lookup("ft:gpt-4o-mini-2024-07-18:acme::x1")
    assert tuned.window == base.window
    assert tuned.prices.input_mtok > base.prices.input_mtok


def test_an_unknown_model_gets_near_matches_and_a_way_to_enter_a_price():
    with pytest.raises(catalog.UnknownModel, match=r"Did you mean gpt-4o,.*enter its input price"):
        catalog.lookup("gpt4o", Prices(output_mtok=2))
    model = catalog.lookup("our-own-model", Prices(input_mtok=0.2))
    assert (model.prices, model.window, model.exact) == (Prices(0.2), None, False)


def test_cache_prices_follow_an_overridden_input_price_unless_given():
    prices = catalog.lookup("claude-sonnet-4-5", Prices(input_mtok=6, cache_write_mtok=1), DAY).prices
    assert prices == Prices(6, 15, 0.6, 1)


@pytest.mark.parametrize("price", [-1, float("nan"), float("inf"), "2"])
def test_an_impossible_price_is_refused(price):
    with pytest.raises(InputError, match="The cache read price"):
        catalog.lookup("gpt-4o", Prices(cache_read_mtok=price))


def test_every_name_in_the_picker_has_a_price():
    names = catalog.names()
    assert names[: len(catalog.popular())] == catalog.popular()
    assert "text-embedding-3-small" not in names
    assert all(catalog.lookup(name).prices.input_mtok for name in names)


def test_counting_and_the_teaching_models_never_load_the_price_list():
    script = (
        "import sys; from ctxviz.providers import catalog, table; table.counter_for('gpt-4o');"
        "print([catalog.lookup(n).prices.input_mtok for n in ('estimate', 'o200k_base')],"
        "'genai_prices' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "[1.0, 1.0] False\n"
