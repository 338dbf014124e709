import json

from playwright.sync_api import expect

from tests.browser.driver import serve


def flip(visitor, option):
    visitor.page.get_by_role("radio", name=option).click()
    visitor.settle()


def test_a_cold_server_draws_the_bars_and_a_click_opens_the_difference(visit):
    with serve() as url:
        visitor = visit(f"{url}/cache")
        expect(visitor.headline).to_contain_text("82% of the input is a cache hit")
        bars = visitor.page.locator(".js-plotly-plot .barlayer .trace").first.locator(".point")
        expect(bars).to_have_count(14)
        box = bars.last.bounding_box()
        assert box["y"] + box["height"] <= 720

        visitor.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
        expect(visitor.headline).to_contain_text("Request 14 shares 1,500 tokens with request 13")
        expect(visitor.page.locator(".cv-differ mark").first).to_contain_text("allergic to walnuts")
        visitor.enter("Request", 2)
        expect(visitor.headline).to_contain_text("Request 2 shares 1,525 tokens with request 1")


def test_the_switches_break_the_cache_and_mend_it(server, visit):
    visitor = visit(f"{server}/cache")
    flip(visitor, "At the top")
    expect(visitor.headline).to_contain_text("never hits, because the timestamp changed")
    flip(visitor, "At the end")
    expect(visitor.headline).to_contain_text("is a cache hit")
    visitor.choose("Pause between turns", "6 minutes")
    expect(visitor.headline).to_contain_text("never hits, because the cache had expired")


def test_a_log_of_requests_opens_as_recorded_and_outlives_a_reload(server, visit):
    rules, history, bodies = "Follow the house rules. " * 400, [], []
    for turn in range(3):
        history.append({"role": "user", "content": f"Question {turn}"})
        system = {"role": "system", "content": f"<b>Now</b> 09:0{turn}. {rules}"}
        bodies.append(json.dumps({"model": "gpt-4o", "messages": [system, *history]}))
        history.append({"role": "assistant", "content": f"Answer {turn}"})
    visitor = visit(f"{server}/cache")
    visitor.upload("requests.jsonl", "\n".join(bodies).encode())
    expect(visitor.headline).to_contain_text("never hits, because the timestamp changed")
    visitor.page.wait_for_function("localStorage['ctxviz:own']")
    visitor.page.reload()
    expect(visitor.headline).to_contain_text("As recorded, the cache never hits, because the timestamp")
    visitor.tab("Two requests")
    expect(visitor.page.locator(".cv-differ code").first).to_contain_text("<b>Now</b> 09:0")
    flip(visitor, "What if: Trim the oldest")
    expect(visitor.page.get_by_role("radio", name="At the top")).to_be_visible()
