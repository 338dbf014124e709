"""For real logs, Desk, Compare, Cost, Cache, `bill` and `audit` give the same recorded totals."""

import gzip
import json
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.logs import zipped
from ctxviz import Policy
from ctxviz.compare import Terms
from ctxviz.cost.bills import money
from ctxviz.cost.calls import table_of
from ctxviz.cost.findings import percent
from ctxviz.cost.replayed import bill_for
from ctxviz.files.loaded import Reading
from ctxviz.files.opening import read_several
from ctxviz.providers import catalog
from ctxviz.scenario.saved import scenario_for, with_delegated
from ctxviz.ui.compare import use
from ctxviz.ui.state import OWN, Workspace
from tests.cost.test_log_pages import words
from tests.test_agreement import command

TOTALS = ("requests", "input_tokens", "cached_tokens", "written_tokens", "output_tokens", "dollars")
SHOWN = {
    "desk": ("requests", "input_tokens", "hit_rate", "dollars"),
    "compare": ("input_tokens", "dollars"),
    "cost": ("requests", "input_tokens", "hit_rate", "output_tokens", "dollars"),
    "cache": ("input_tokens", "cached_tokens", "written_tokens", "hit_rate", "dollars"),
}


def on_the_desk(files):
    """As the Open dialog does it: the row of the dropped files, with the delegated work under it."""
    loaded = read_several(list(files.items()), Reading())
    table = table_of(loaded.billed.values())
    (row,) = table.grouped()
    chat = with_delegated(loaded.chats[list(loaded.billed)[row.log]], row, table)
    return replace(scenario_for(chat), policy=Policy(), watched=("hello",))


@pytest.mark.parametrize("app_name", ["claude_code", "codex", "gemini_cli", "pi"])
def test_every_page_and_command_gives_a_log_s_recorded_totals(shared, app_name, monkeypatch, tmp_path):
    # The policies that the advice needs are enough to draw Compare's recorded row.
    monkeypatch.setattr(Terms, "policies", {x: Policy.preset(x) for x in ("trim", "keep-all", "record")})
    folder = shared / "data" / "logs"
    logs = [each for each in json.loads((folder / "expected.json").read_text()) if each["format"] == app_name]
    assert logs
    for log in logs:
        place = folder / log["file"]
        paths = sorted(place.rglob("*.gz")) or [place]
        files = {path.stem: gzip.decompress(path.read_bytes()) for path in paths}
        (tmp_path / "logs.zip").write_bytes(zipped(files))
        billed, audited = command("bill", place), command("audit", tmp_path / "logs.zip")["recorded"]
        totals = pytest.approx([billed[key] for key in TOTALS])
        assert [audited[key] for key in TOTALS] == totals, place.name

        scenario = on_the_desk(files)
        workspaces = {OWN: Workspace(scenario)}
        figures = {key: f"{billed[key]:,}" for key in TOTALS} | {
            "requests": f"{billed['requests']:,} calls",
            "dollars": money(billed["dollars"]),
            "hit_rate": percent(billed["hit_rate"]),
        }
        for page, keys in SHOWN.items():
            app = AppTest.from_string(f"from ctxviz.ui import {page}\n{page}.show()", default_timeout=120)
            app.session_state.workspaces = workspaces
            app.session_state[use.OPEN_TAB.key] = "Table"
            assert not app.run().exception
            said = words(app)
            assert [key for key in keys if figures[key] not in said] == [], (place.name, page)
        bill = bill_for(workspaces[OWN].replay, catalog.lookup(scenario.model), pause_seconds=0)
        calls = sum(line.input_tokens > 0 for line in bill.all_lines)
        assert [calls, *(getattr(bill, key) for key in TOTALS[1:])] == totals, place.name
        assert sum(miss.dollars for miss in bill.misses) <= billed["dollars"]
