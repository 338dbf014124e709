"""For real logs, Desk, Compare, Cost, Cache, `bill` and `audit` give the same recorded totals."""

import json
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import ctxviz
from ctxviz import Policy
from ctxviz.compare import Terms
from ctxviz.cost.bills import money
from ctxviz.cost.replayed import bill_for
from ctxviz.providers import catalog
from ctxviz.scenario.saved import scenario_for
from ctxviz.ui.compare import use
from ctxviz.ui.state import OWN, Workspace
from tests.cost.test_log_pages import words
from tests.test_agreement import command

TOTALS = ("requests", "input_tokens", "cached_tokens", "written_tokens", "output_tokens", "dollars")


@pytest.mark.parametrize("app_name", ["claude_code", "codex", "gemini_cli", "pi"])
def test_every_page_and_command_gives_a_log_s_recorded_totals(shared, app_name, monkeypatch):
    # The policies that the advice needs are enough to draw Compare's recorded row.
    monkeypatch.setattr(Terms, "policies", {x: Policy.preset(x) for x in ("trim", "keep-all", "record")})
    folder = shared / "data" / "logs"
    logs = [each for each in json.loads((folder / "expected.json").read_text()) if each["format"] == app_name]
    assert logs
    places = [folder / log.get("main_chat", log["file"]) for log in logs]
    for path in (each for place in places for each in (sorted(place.glob("*.gz")) or [place])):
        billed, audited = command("bill", path), command("audit", path)["recorded"]
        assert [audited[key] for key in TOTALS] == pytest.approx([billed[key] for key in TOTALS])
        scenario = replace(scenario_for(ctxviz.load(path).chats[0]), policy=Policy(), watched=("hello",))
        workspaces = {OWN: Workspace(scenario)}
        for page in ("desk", "compare", "cost", "cache"):
            app = AppTest.from_string(f"from ctxviz.ui import {page}\n{page}.show()", default_timeout=120)
            app.session_state.workspaces = workspaces
            app.session_state[use.OPEN_TAB.key] = "Table"
            assert not app.run().exception
            said = words(app)
            assert f"{billed['input_tokens']:,}" in said, (path.name, page)
            assert money(billed["dollars"]) in said, (path.name, page)
        bill = bill_for(workspaces[OWN].replay, catalog.lookup(scenario.model), pause_seconds=0)
        assert sum(miss.dollars for miss in bill.misses) <= billed["dollars"]
