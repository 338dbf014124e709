import statistics

import pytest

from benchmarks.count_accuracy import errors, percent_within, read_bills
from ctxviz.providers.table import accuracy


@pytest.fixture(scope="module")
def bills(shared):
    return lambda provider: read_bills(shared / "data" / "bills" / f"{provider}.jsonl")


def test_openai_counts_match_recorded_bills_as_well_as_is_claimed(bills):
    found = errors(bills("openai"))
    assert percent_within(found, 0) >= 99
    assert percent_within(found, 0.05) >= 99
    assert f"exactly on {int(percent_within(found, 0))}% of the {len(found)} " in accuracy("gpt-4o")


def test_anthropic_estimates_are_as_close_as_is_claimed(bills):
    recorded = bills("anthropic")
    found = errors(recorded)
    is_text = [bill.kind == "text" for bill in recorded]
    assert statistics.median(e for e, text in zip(found, is_text, strict=True) if text) <= 0.06
    assert statistics.median(e for e, text in zip(found, is_text, strict=True) if not text) <= 0.02
    claim = accuracy("claude-opus-5")
    assert f"the {len(found)} recorded" in claim
    assert f"median error is {statistics.median(found):.0%}" in claim
    assert f"within {statistics.quantiles(found, n=10)[-1]:.0%}" in claim
