import random

import pytest
import segno
from playwright.sync_api import expect

from ctxviz.scenario import codec, examples, journal, links
from tests.browser.driver import serve
from tests.lessons.common import LESSONS
from tests.scenario.scenarios import long_chat

PUBLIC = "https://ctxviz.example.org/"  # only ever compared as text


@pytest.fixture(scope="module")
def public_server():
    with serve(env={"CTXVIZ_PUBLIC_URL": PUBLIC}) as url:
        yield url


def test_keys_step_through_the_requests_in_large_type(public_server, visit):
    ana = visit(public_server)
    page, count = ana.page, len(examples.example(examples.DEFAULT).replay().requests)
    size = "element => parseFloat(getComputedStyle(element).fontSize)"
    usual = ana.headline.evaluate(size)
    tick = page.locator(".st-key-timeline .xtick text").first
    usual_tick = tick.evaluate(size)
    ana.click("Present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    assert tick.evaluate(size) > 1.2 * usual_tick
    assert ana.headline.evaluate(size) > 1.25 * usual
    expect(page.locator(".cv-cures button").last).to_be_in_viewport(ratio=0.99)

    for key, back in (("ArrowLeft", 1), ("PageUp", 2), ("ArrowRight", 1), ("PageDown", 0)):
        page.keyboard.press(key)
        expect(page.locator(".cv-place")).to_contain_text(f"request {count - back} of")
        ana.settle()

    box = page.get_by_test_id("stChatInputTextArea")
    box.fill("Typing")
    box.press("ArrowLeft")
    ana.settle()
    expect(page.locator(".cv-place")).to_contain_text(f"request {count} of")
    box.fill("")
    box.press("PageUp")
    expect(page.locator(".cv-place")).to_contain_text(f"request {count - 1} of")

    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


def test_the_qr_code_holds_this_very_scenario_and_the_mode_outlives_a_reload(public_server, visit):
    ana = visit(public_server)
    ana.click("Present")
    ana.say("My dog is called Biscuit.")
    ana.page.wait_for_function("localStorage['ctxviz:own']")
    link = links.link(journal.read(ana.page.evaluate("localStorage['ctxviz:own']")), PUBLIC)
    code = segno.make_qr(link, error="L").png_data_uri(scale=4)
    expect(ana.page.locator(".cv-qr")).to_have_attribute("src", code)
    ana.page.reload()
    expect(ana.page.locator(".cv-qr")).to_have_attribute("src", code)
    ana.click("Leave")
    expect(ana.page.locator(".cv-qr")).to_have_count(0)


def test_a_clicker_runs_the_workshop_and_no_quick_press_is_lost(public_server, visit):
    ana = visit(f"{public_server}/lessons?lesson=1")
    page, panel = ana.page, ana.page.locator(".st-key-lesson")
    ana.click("Present")

    def press(key, times, words):
        for _ in range(times):
            page.keyboard.press(key)
        expect(panel).to_contain_text(words)
        ana.settle()
        expect(panel).to_contain_text(words)

    def whole(lesson):
        return len(LESSONS[lesson].steps) + 1  # showing the answer is a press too

    press("PageDown", whole(1), "What happens when she asks for a cake?")
    press("PageDown", 1, "The answer is")
    for subject in (".cv-spotlight .cv-dropped", ".cv-lost", ".cv-reply"):
        expect(page.locator(subject)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".cv-lost")).not_to_contain_text("Bring it back", use_inner_text=True)
    press("PageUp", 1, "Show the answer")
    press("PageUp", 1, "Get the model to answer with Mirela's name")
    press("PageDown", 1 + whole(3) + 3, "A summary is written before")
    for subject in (".cv-spotlight .cv-summarized", ".cv-lost"):
        expect(page.locator(subject)).to_be_in_viewport(ratio=0.99)
    code = segno.make_qr(f"{PUBLIC}lessons?lesson=4&step=2", error="L").png_data_uri(scale=4)
    expect(page.locator(".cv-qr")).to_have_attribute("src", code)
    press("PageDown", whole(4) - 3, "How much more do 100 turns cost")

    page.go_back()
    expect(panel).not_to_contain_text("How much more do 100 turns cost")
    ana.settle()
    ana.click("Lessons 1, 3, 4, 5")
    ana.click("Go to the start")
    expect(panel).to_contain_text("Does the model know her name?")


def test_a_clicker_steps_through_a_lesson_whose_code_opens_it(public_server, visit):
    ana = visit(f"{public_server}/lessons?lesson=3")
    page, panel = ana.page, ana.page.locator(".st-key-lesson")
    ana.click("Present")
    code = segno.make_qr(f"{PUBLIC}lessons?lesson=3", error="L").png_data_uri(scale=4)
    expect(page.locator(".cv-qr")).to_have_attribute("src", code)
    for key, words in (
        ("PageDown", "The answer is “It offers the walnut loaf”"),
        ("PageDown", "the oldest thing there"),
        ("ArrowRight", "the middle of a turn"),
        ("PageUp", "the oldest thing there"),
    ):
        page.keyboard.press(key)
        expect(panel).to_contain_text(words)
        ana.settle()
    panel.get_by_text("3 Task").click()
    expect(panel.get_by_role("combobox", name="Policy")).to_have_value("Trim the oldest")
    clipped = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => box.value)"
    assert panel.get_by_role("combobox").evaluate_all(clipped) == []


def test_a_scenario_too_long_for_a_qr_code_offers_the_file(public_server, visit):
    ana = visit(public_server)
    ana.upload("long.json", codec.encode(long_chat(2, random.Random(1).randbytes(3000).hex())).encode())
    ana.click("Present")
    expect(ana.page.locator(".st-key-presenter_code")).to_contain_text("too long for a QR code")
    expect(ana.page.get_by_role("button", name="Save as a file")).to_be_visible()
