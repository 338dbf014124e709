import json
import re

import pytest
from playwright.sync_api import expect

from ctxviz.lessons import every_lesson
from ctxviz.scenario import codec, journal, saved
from tests.browser.driver import ROOT, free_port, serve
from tests.scenario.scenarios import VERSION_1, request_log

FIRST_HEADLINE_SEEN = """() => {
    const headline = document.querySelector('.cv-headline');
    return headline?.checkVisibility({visibilityProperty: true}) && headline.textContent;
}"""


def kept(visitor):
    return journal.read(visitor.page.evaluate("localStorage['ctxviz:own']"))


def chat(visitor):
    return visitor.page.locator(".cv-chat")


def reload_holding(visitor, stores):
    visitor.page.evaluate(
        "stores => Object.entries(stores).forEach(([store, texts]) => Object.assign(window[store], texts))",
        stores,
    )
    visitor.page.reload()


def test_work_outlives_a_reload_is_private_and_can_be_erased(server, visit):
    ana = visit(server)
    assert ana.page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('ctxviz'))") == []
    ana.say("My dog is called Biscuit.")
    ana.enter("Window, in tokens", 4321)
    own_headline = ana.headline.inner_text()
    ana.page.reload()
    assert ana.page.wait_for_function(FIRST_HEADLINE_SEEN).json_value() == own_headline  # never the example's
    expect(chat(ana)).to_contain_text("Biscuit")
    expect(ana.page.get_by_label("Window, in tokens")).to_have_value("4321")

    other = visit(server)
    expect(chat(other)).to_be_visible()
    expect(chat(other)).not_to_contain_text("Biscuit")

    ana.click("Save")
    ana.page.get_by_text("I want to erase").click()
    ana.click("Erase from this browser")
    expect(chat(ana)).not_to_contain_text("Biscuit")
    ana.page.wait_for_function("!JSON.stringify([localStorage, sessionStorage]).includes('ctxviz:')")


def test_erasing_leaves_no_text_on_any_page(server, visit):
    ana = visit(f"{server}/tokens")
    ana.enter("Type or paste any text", "My PIN is Biscuit.")
    ana.click("Save")
    ana.page.get_by_text("I want to erase").click()
    ana.click("Erase from this browser")
    expect(ana.page.get_by_text("is erased")).to_be_visible()
    ana.page.get_by_text("More", exact=True).click()
    ana.page.get_by_role("menuitem", name="Tokens").click()
    expect(ana.page.get_by_label("Type or paste any text")).to_have_value(re.compile("birthday cake"))


def test_work_that_a_stale_tab_wrote_over_is_offered_back(server, visit):
    def new_tab():
        ana.page = ana.context.new_page()
        ana.page.goto(server)
        expect(chat(ana)).to_contain_text("Biscuit")
        ana.settle()
        return ana.page

    ana = visit(server)
    first = ana.page
    ana.say("My dog is called Biscuit.")
    stale, ana.page = new_tab(), first
    ana.say("My cat is called Pickle.")
    expect(first.locator(".st-key-not_kept")).to_have_count(0)
    first.close()
    ana.page = stale
    ana.enter("Window, in tokens", 4321)
    ana.say("Biscuit is old.")
    new_tab()
    expect(ana.page.locator(".st-key-not_kept")).to_contain_text("Another tab had other work")
    assert json.loads(ana.page.evaluate("localStorage['ctxviz:aside']"))[0]["version"] == 1
    ana.click("Open it")
    expect(chat(ana)).to_contain_text("Pickle")
    ana.page.wait_for_function("!localStorage['ctxviz:aside']")
    assert kept(ana).chat.messages[-2].text == "My cat is called Pickle."


def test_the_first_turn_after_a_restart_is_answered_from_the_restored_chat(visit):
    port = free_port()
    with serve(port=port) as url:
        ana = visit(url)
        ana.choose("Example", "Name")
        ana.enter("Window, in tokens", 9000)
        ana.say("My dog is called Biscuit.")
        expect(chat(ana)).to_contain_text("Biscuit")
        ana.settle()
        before = kept(ana)
    box = ana.page.get_by_test_id("stChatInputTextArea")
    expect(box).to_be_disabled()
    with serve(port=port):
        expect(box).to_be_enabled(timeout=90_000)
        ana.say("What is my dog called?")
        ana.page.wait_for_function("localStorage['ctxviz:own'].includes('What is my dog')")
        too_long_for_the_first_desk = "word " * 3000
        after = kept(ana)
        assert after.chat.messages[:-2] == before.chat.messages
        assert "Biscuit" in after.chat.messages[-1].text
        assert (after.example, after.window) == ("name", 9000)
    expect(box).to_be_disabled()
    with serve(port=port):
        expect(box).to_be_enabled(timeout=90_000)
        ana.say(too_long_for_the_first_desk)
        ana.page.wait_for_function("localStorage['ctxviz:own'].includes('word word')")
        expect(box).to_have_value("")
        expect(ana.page.get_by_role("alert")).to_have_count(0)
        ana.say("Bye.")
        ana.page.wait_for_function("localStorage['ctxviz:own'].includes('Bye.')")
        assert len(kept(ana).chat.messages) == len(after.chat.messages) + 4
        assert kept(ana).window == 9000


def test_a_turn_is_one_rerun_and_a_missed_write_is_made_good(server, visit):
    ana, sent = visit(server), []
    ana.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    ana.page.reload()
    ana.page.wait_for_function("window.ctxvizStorage?.texts.own !== undefined")
    ana.say("First.")
    sent.clear()
    ana.say("Second.")
    ana.page.wait_for_function("localStorage['ctxviz:own']?.includes('Second.')")
    assert len(sent) == 1

    ana.page.evaluate("ctxvizStorage.revisions.own -= 1; ctxvizStorage.texts.own = 'behind'")
    ana.say("Third.")
    ana.page.wait_for_function("localStorage['ctxviz:own'].includes('Third.')")
    assert [message.text for message in kept(ana).chat.messages[-6::2]] == ["First.", "Second.", "Third."]


@pytest.mark.parametrize(
    ("error", "told"), [("QuotaExceededError", "is full"), ("SecurityError", "blocks storage")]
)
def test_when_storage_fails_the_file_is_offered(server, visit, error, told):
    ana = visit(server)
    ana.page.evaluate(
        "name => { Storage.prototype.setItem = () => { throw new DOMException('', name) } }", error
    )
    ana.say("My dog is called Biscuit.")
    expect(ana.page.locator(".st-key-not_kept")).to_contain_text(told)
    with ana.page.expect_download() as download:
        ana.click("Save as a file")
    assert (
        saved.read(download.value.path().read_bytes()).chat.messages[-2].text == "My dog is called Biscuit."
    )


def test_a_copy_that_cannot_be_read_is_told_of_and_left_alone(server, visit):
    ana = visit(server)
    ana.page.evaluate("""localStorage['ctxviz:own'] = '{"ctxviz_scenario": 3}'""")
    ana.page.reload()
    expect(ana.page.get_by_role("alert").filter(has_text="newer ctxviz")).to_be_visible()
    ana.settle()
    assert json.loads(ana.page.evaluate("localStorage['ctxviz:own']")) == {"ctxviz_scenario": 3}


def test_what_version_1_left_in_a_browser_opens_whole(server, visit):
    """People already hold this. If it fails, mend the code, not the fixture."""
    ana = visit(server)
    reload_holding(ana, json.loads((ROOT / "tests/fixtures/version-1.browser.json").read_text("utf-8")))
    expect(chat(ana)).to_contain_text("Said at the linked desk.")
    ana.click("Leave (Esc)")
    ana.click("Back to my desk")
    expect(chat(ana)).to_contain_text("I live in Lyon.")

    ana.page = ana.context.new_page()  # a later visit has only the lasting store
    ana.page.goto(server)
    for words in ("My dog is called Biscuit.", "I live in Lyon."):
        expect(chat(ana)).to_contain_text(words)
    expect(ana.page.get_by_label("Window, in tokens")).to_have_value("4321")
    ana.click("Save")  # it offers the two desks that only the browser holds, since erasing removes them
    offers = ana.page.get_by_role("button", name="Save it")
    expect(offers).to_have_count(2)
    for offer, words in zip(offers.all(), ("Said at the linked desk.", "Pickle"), strict=True):
        with ana.page.expect_download() as download:
            offer.click()
        assert words in download.value.path().read_text("utf-8")
    ana.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    ana.click("Open it")
    expect(chat(ana)).to_contain_text("My cat is called Pickle.")
    ana.go("Lessons")
    for words in (f"1 of {len(every_lesson())} solved", "Get the allergy into turn 14's request"):
        expect(ana.page.locator(".st-key-lesson")).to_contain_text(words)


def test_ticks_and_a_mode_of_another_version_are_not_misread(server, visit):
    ana = visit(server)
    reload_holding(
        ana,
        {
            "localStorage": {"ctxviz:lessons": '{"version": 2, "solved 1": true}'},
            "sessionStorage": {"ctxviz:tab": '{"version": 2, "presenting": true}'},
        },
    )
    expect(chat(ana)).to_be_visible()
    ana.settle()
    ana.go("Lessons")
    ana.page.wait_for_function("JSON.parse(localStorage['ctxviz:lessons']).version === 1")
    assert "solved 1" not in ana.page.evaluate("localStorage['ctxviz:lessons']")
    expect(ana.page.locator(".st-key-lesson")).to_contain_text(f"0 of {len(every_lesson())} solved")
    expect(ana.page.locator(".st-key-presenter")).to_have_count(0)


def test_a_missed_write_of_the_tabs_mode_is_made_good(server, visit):
    ana = visit(server)
    ana.click("Present")
    ana.page.wait_for_function("sessionStorage['ctxviz:tab']")
    ana.page.evaluate("ctxvizStorage.revisions.tab = 0; sessionStorage.removeItem('ctxviz:tab')")
    ana.say("Hello.")
    ana.page.wait_for_function("JSON.parse(sessionStorage['ctxviz:tab'] ?? '{}').presenting")


def test_a_saved_file_opens_whole_and_a_newer_one_is_refused(server, visit):
    ana = visit(server)
    ana.upload("parcel.json", codec.encode_whole(VERSION_1).encode())
    expect(chat(ana)).to_contain_text("In Lyon.")  # its last request is rejected, so shows no reply
    ana.click("Save")
    with ana.page.expect_download() as download:
        ana.click("Save as a file")
    assert saved.read(download.value.path().read_bytes()) == VERSION_1
    ana.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    ana.upload("newer.json", b'{"ctxviz_scenario": 3}')
    expect(ana.page.get_by_role("dialog")).to_contain_text("saved by a newer ctxviz")


WATCH_FOR_THE_EXAMPLE = """(function look() {
  const headline = document.querySelector(".cv-headline");
  window.seen ??= new Set();
  if (headline?.checkVisibility({ visibilityProperty: true })) seen.add(headline.textContent);
  requestAnimationFrame(look);
})()"""


def test_a_replaced_desk_is_reached_after_a_reload_and_saved_from_the_lessons(server, visit):
    ana = visit(server)
    ana.say("My dog is called Biscuit.")
    ana.click("Empty desk")
    ana.click("Paste a document")
    document = ana.page.get_by_role("dialog").get_by_role("textbox")
    document.fill("word " * 900)
    ana.click("Add it to the chat")
    expect(ana.page.get_by_role("dialog")).to_contain_text("was not added")
    ana.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    ana.enter("Window, in tokens", 4321)
    ana.click("Paste a document")
    expect(document).to_have_value("word " * 900)

    ana.page.add_init_script(WATCH_FOR_THE_EXAMPLE)
    ana.page.reload()
    expect(ana.page.get_by_label("Window, in tokens")).to_have_value("4321")
    expect(ana.headline).to_be_visible()
    ana.settle()
    assert ana.page.evaluate("[...seen]") == [ana.headline.text_content()]
    ana.choose("Example", "Earlier: Bakery")
    expect(chat(ana)).to_contain_text("Biscuit")

    ana.go("Lessons")
    ana.click("Save")
    for button, window in (("Save as a file", kept(ana).window), ("Save it", 4321)):
        with ana.page.expect_download() as download:
            ana.click(button)
        assert saved.read(download.value.path().read_bytes()).window == window


def test_a_log_outlives_a_reload_or_says_that_it_must_be_opened_again(server, visit):
    ana, log = visit(server), request_log(3)
    ana.upload("log.json", codec.encode_whole(log).encode())
    ana.page.reload()
    expect(chat(ana)).to_contain_text("Message number 4.")
    expect(ana.page.get_by_role("combobox", name="Policy")).to_have_value("As recorded")
    assert kept(ana) == log

    ana.page.evaluate("localStorage.filler = 'a'.repeat(5_200_000)")
    ana.upload("long.json", codec.encode_whole(request_log(3, "word " * 4000)).encode())
    expect(ana.page.locator(".st-key-not_kept")).to_contain_text("must be opened again")
    ana.settle()
    ana.page.reload()
    expect(ana.headline).to_have_text("“Monday” must be opened again.")
    expect(chat(ana)).to_have_count(0)
