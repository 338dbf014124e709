import csv
import json

from playwright.sync_api import expect

from tests.browser.driver import LAPTOP, PHONE, serve


def name_model(visitor, name):
    box = visitor.page.get_by_role("combobox", name="Model or tokenizer")
    box.click()
    box.fill(name)
    visitor.page.get_by_role("option", name=name).first.click()
    visitor.settle()


def test_a_cold_server_draws_the_curves_and_the_reversal_is_one_click_away(visit):
    with serve() as url:
        visitor = visit(f"{url}/cost")
        expect(visitor.headline).to_contain_text("Each turn resends the whole chat")
        chart = visitor.page.locator(".js-plotly-plot").last
        expect(chart.locator(".scatterlayer .js-line").first).to_be_visible()
        for size in (PHONE, LAPTOP):
            visitor.page.set_viewport_size(size)
            visitor.settle()
            box = chart.bounding_box()
            assert box["y"] + box["height"] <= size["height"]

        visitor.tab("When less costs more")
        expect(visitor.headline).to_contain_text("3.9 times as much")
        expect(visitor.page.get_by_role("cell", name="326,692.5")).to_be_visible()
        visitor.page.get_by_text("Long pauses: every").click()
        expect(visitor.page.get_by_role("cell", name="411,792.5")).to_be_visible()
        visitor.tab("Running total")
        expect(visitor.headline).to_contain_text("$0.00979 for 32,350 tokens")


def test_the_download_adds_up_and_the_what_if_follows_its_boxes(server, visit):
    visitor = visit(f"{server}/cost")
    visitor.tab("Each request")
    with visitor.page.expect_download() as download:
        visitor.click("Each request, as CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert sum(int(row["Input tokens"]) for row in rows) == 32_350

    visitor.tab("What if")
    visitor.enter("Turns a chat", 60)
    expect(visitor.headline).to_contain_text("$2,536 a month, or $18,720 without caching")
    visitor.enter("Fixed tokens", 2)
    expect(visitor.headline).to_contain_text("cannot be priced")


def test_a_model_offers_its_window_and_an_unknown_one_asks_for_a_price(server, visit):
    visitor = visit(f"{server}/cost")
    visitor.unfold("Model and reserve")
    name_model(visitor, "gpt-4o")
    visitor.click("Use its window: 128,000")
    expect(visitor.page.get_by_label("Window, in tokens")).to_have_value("128000")

    name_model(visitor, "house-model-7")
    expect(visitor.headline).to_have_text("What does “house-model-7” cost?")
    expect(visitor.page.get_by_label("Its window is not listed")).to_be_visible()
    visitor.enter("Input", 2)
    expect(visitor.headline).to_have_text("What does “house-model-7” cost?")
    visitor.enter("Output", 8)
    expect(visitor.headline).to_contain_text("Each turn resends")
    expect(visitor.page.get_by_test_id("stMain")).to_contain_text("Your own prices.")


def test_a_log_with_usage_opens_on_where_the_money_went(server, visit):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 9000, "output_tokens": 0}
    reply = {"id": "m", "role": "assistant", "model": "claude-sonnet-4-6", "content": "Hi.", "usage": usage}
    records = [
        {"type": "user", "uuid": "a", "parentUuid": None, "message": {"role": "user", "content": "Hello"}},
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "message": reply},
    ]
    visitor = visit(f"{server}/cost")
    visitor.upload("log.jsonl", "\n".join(json.dumps(each | {"sessionId": "s"}) for each in records).encode())
    expect(visitor.page.get_by_role("row", name="In all")).to_contain_text("10,00090%")
    visitor.go("Cache")
    expect(visitor.page.get_by_role("radio", name="As recorded")).to_be_checked()
