import csv
import io

from playwright.sync_api import expect

from tests.browser.driver import LAPTOP, PHONE


def test_a_cure_brings_the_allergy_back_and_changes_the_answer(server, visit):
    visitor = visit(server)
    card = visitor.page.locator(".cv-lost")
    expect(card).to_contain_text("Said at turn 2, dropped at turn 14")
    expect(card.get_by_role("button")).to_have_text(["Pin it", "Summarize", "Record it", "Retrieve"])
    assert card.bounding_box()["height"] <= 130
    visitor.click("Record it")
    expect(card).to_have_count(0)
    expect(visitor.page.locator(".cv-good", has_text="The record carries it")).to_be_visible()
    expect(visitor.page.get_by_text("You are allergic to walnuts").first).to_be_visible()


def test_from_the_recommendation_to_the_code(server, visit):
    visitor = visit(f"{server}/compare")
    page = visitor.page
    best = page.locator(".cv-best [role=rowheader]").inner_text().split(" ★")[0]
    expect(visitor.headline).to_contain_text(f"Choose {best}: it keeps “allergic to walnuts”")
    expect(page.get_by_role("rowheader")).to_contain_text([best, "Trim the oldest", "Keep everything"])
    folds = page.get_by_test_id("stMain").locator("summary").last.bounding_box()
    assert folds["y"] + folds["height"] < LAPTOP["height"]
    visitor.click("Use this policy")
    expect(page.get_by_text(f"{best} is on the desk.")).to_be_visible()
    expect(page.get_by_test_id("stCode")).to_contain_text("ctxviz.fit(messages, policy, window=3000")
    visitor.go("Desk")
    expect(page.locator(".cv-good", has_text="In this request")).to_be_visible()


def test_answers_charts_and_table(server, visit):
    visitor = visit(f"{server}/compare")
    page = visitor.page
    visitor.unfold("Every policy, with answers and charts")
    visitor.tab("Survival")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("allergic to walnuts")
    visitor.tab("Other windows")
    visitor.click("Try other window sizes")
    expect(page.locator(".cv-say")).to_contain_text("Across 6 windows")
    visitor.tab("Table")
    with page.expect_download() as download:
        visitor.click("Download this table")
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert (rows[0]["Policy"], rows[0]["Overflows"]) == ("Keep everything", "2")
    visitor.tab("Answers")
    visitor.enter("The question. Type another, and it is asked as one more turn", "What am I allergic to?")
    rows = page.get_by_role("table", name="Every policy compared").get_by_role("row")
    expect(rows.filter(has_text="Keep a record").locator(".cv-answer")).to_contain_text("walnuts")
    expect(rows.filter(has_text="No memory").locator(".cv-answer")).not_to_contain_text("walnuts")


def test_watched_text_stays_text_on_a_phone(server, visit):
    visitor = visit(f"{server}/compare", size=PHONE)
    page, typed = visitor.page, "<b>x</b> ![a](/a.png) $y$"
    button = page.get_by_role("button", name="Use this policy").bounding_box()
    assert button["y"] + button["height"] < PHONE["height"]
    assert page.locator(".cv-policies").evaluate("table => table.scrollWidth <= table.clientWidth")
    visitor.unfold("Watched details")
    visitor.click("Priya")
    visitor.enter("Watch a detail", typed)
    expect(page.locator(".cv-watched b")).to_have_text(["“allergic to walnuts”", "“Priya”", f"“{typed}”"])
    expect(page.locator(".cv-watched").last).to_contain_text("occur nowhere")
    visitor.click("Remove")
    expect(visitor.headline).to_contain_text("“Priya”")
