import gzip
import sys

from playwright.sync_api import expect

from ctxviz.cost.calls import table_of
from ctxviz.desk import recorded
from ctxviz.engine.events import events
from ctxviz.files import load
from ctxviz.follow.outlook import window_sentence
from ctxviz.scenario.saved import scenario_for
from tests.browser.driver import serve


def test_a_log_followed_in_pieces_ends_as_it_opens_whole(visit, shared, tmp_path):
    data = gzip.decompress((shared / "data/logs/claude_code/three_compactions.jsonl.gz").read_bytes())
    file, fifth = tmp_path / "session.jsonl", len(data) // 5

    def grow_to(length):
        """Each piece but the last ends inside a line."""
        with file.open("ab") as stream:
            stream.write(data[stream.tell() : length])
        [chat] = load(data[:length]).chats
        expect(page.locator(".cv-detail").first).to_have_text(table_of([chat]).totals.sentence())
        return chat

    with serve([sys.executable, "-m", "ctxviz", "serve", str(tmp_path), "--follow"]) as url:
        visitor = visit(url)
        page = visitor.page
        expect(visitor.headline).to_have_text("Waiting for the first request.")
        grow_to(fifth)
        newest = visitor.headline.inner_text()
        page.locator("[data-button=back]").click()
        expect(visitor.headline).not_to_have_text(newest)
        earlier = visitor.headline.inner_text()
        grow_to(2 * fifth)
        expect(visitor.headline).to_have_text(earlier)
        page.locator("[data-button=to_newest]").click()
        grow_to(4 * fifth)
        whole = scenario_for(grow_to(len(data))).replay()
        last = next(each for each in reversed(whole.requests) if recorded.was_sent(whole, each))
        expect(visitor.headline).to_have_text(recorded.headline(whole, last, events(whole)))
        expect(page.locator(".cv-following")).to_contain_text(window_sentence(whole, events(whole)))
        expect(page.locator(".cv-answers")).to_contain_text("3 compactions")

        file.unlink()
        expect(page.locator(".cv-following")).to_contain_text("The file is not there.")
        page.locator("[data-button=leave_log]").click()
        expect(page.locator(".cv-answers")).to_have_count(0)
        visitor.settle()
        stored = page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
        assert "ctxviz:" not in stored
