"""Every table downloads, as it is shown."""

import csv

import streamlit as st

from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.ui import text
from tests.conftest import ROOT


def test_a_table_downloads_as_shown_and_no_cell_runs_as_a_formula(monkeypatch):
    offered = {}
    monkeypatch.setattr(st, "html", lambda body: None)
    monkeypatch.setattr(st, "download_button", lambda _, data, name, *__, **___: offered.update({name: data}))
    rows = [["=1+1", "1 of 1", 32_350, money(3024.4), percent(0.996), None]]
    text.table("Each model's bill", ["@Name", "Kept", "Tokens", "Dollars", "Hits", "Window"], iter(rows))
    assert list(csv.reader(offered["each-models-bill.csv"]().removeprefix("\ufeff").splitlines())) == [
        ["'@Name", "Kept", "Tokens", "Dollars", "Hits", "Window"],
        ["'=1+1", "1 of 1", "32350", "$3,024", "99.6%", ""],
    ]


def test_no_page_draws_a_table_that_cannot_be_downloaded():
    sources = {path: path.read_text("utf-8") for path in (ROOT / "ctxviz" / "ui").rglob("*.py")}
    drawing = [path for path, source in sources.items() if "st.table(" in source or "st.dataframe(" in source]
    assert not drawing


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = (0, 0.00001, 0.004, 0.5, 0.99, 0.996, 0.99999, 1)
    assert list(map(percent, shares)) == ["0%", "0.1%", "0.4%", "50%", "99%", "99.6%", "99.9%", "100%"]
