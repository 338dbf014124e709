import json
import re

import pytest
from playwright.sync_api import expect

from ctxviz.scenario import codec
from tests.browser.driver import LAPTOP, PHONE
from tests.desk.logs import RECORDED, RULE


def answer(visitor):
    return visitor.page.locator(".cv-answer .cv-text").last


def card(visitor, words):
    return visitor.page.locator(".cv-card", has_text=words).first


def problem(visitor):
    return visitor.page.locator(".cv-notice.cv-error")


@pytest.fixture
def empty_desk(server, visit):
    visitor = visit(server)
    visitor.click("Empty desk")
    expect(visitor.headline).to_contain_text("The desk is empty")
    return visitor


def test_a_typed_detail_is_answered_then_lost_then_pinned_back(empty_desk):
    visitor = empty_desk
    visitor.say("My dog is called Rex.")
    visitor.say("What is my dog called?")
    expect(answer(visitor)).to_contain_text("Rex")

    visitor.click("Add 5 turns of small talk")
    visitor.say("What is my dog called?")
    expect(card(visitor, "My dog is called Rex.")).to_contain_text("✕ dropped")
    expect(answer(visitor)).not_to_contain_text("Rex")
    expect(visitor.page.locator(".cv-hint")).to_contain_text("was dropped")
    expect(card(visitor, "My dog is called Rex.")).to_be_in_viewport()

    visitor.click("Pin that message")
    expect(card(visitor, "My dog is called Rex.")).to_contain_text("pinned")
    expect(card(visitor, "My dog is called Rex.")).to_be_in_viewport()
    expect(answer(visitor)).to_contain_text("Rex")


def test_the_hint_s_pin_leaves_the_new_answer_in_view_on_a_phone(server, visit):
    visitor = visit(server, size=PHONE)
    visitor.click("Empty desk")
    visitor.say("My dog is called Rex.")
    visitor.say("What is my dog called?")
    visitor.click("Add 5 turns of small talk")
    visitor.say("What is my dog called?")
    visitor.click("Pin that message")
    expect(answer(visitor)).to_contain_text("Rex")
    expect(answer(visitor)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_bakery_opens_as_it_forgets_and_one_click_mends_it(server, visit, size):
    visitor = visit(server, size=size)
    page = visitor.page
    expect(visitor.headline).to_contain_text("turn 2 was dropped")
    expect(answer(visitor)).to_contain_text("banana walnut loaf")
    for seen in (
        page.locator(".st-key-tray_bar"),
        answer(visitor),
        page.get_by_role("button", name="Pin it"),
        page.get_by_role("button", name="New chat"),
    ):
        expect(seen).to_be_in_viewport(ratio=1)
    expect(card(visitor, "allergic to walnuts")).to_be_in_viewport()
    if size == PHONE:  # less the browser's own bars, and not under the input
        page.set_viewport_size(PHONE | {"height": 664})
        page.goto(f"{server}/?s=xx")  # and below a notice
        expect(page.get_by_text("This link is")).to_be_visible()
        visitor.settle()
        page.wait_for_function(
            """() => document.querySelector('.cv-cures').getBoundingClientRect().bottom
                <= document.querySelector('.st-key-talk').getBoundingClientRect().top"""
        )
    visitor.click("Pin it")
    expect(answer(visitor)).to_contain_text("allergic")


def test_a_click_the_arrows_and_play_move_through_the_requests(server, visit):
    visitor = visit(server)
    visitor.click("Back")
    expect(visitor.headline).to_contain_text("Turn 13")
    visitor.page.locator(".st-key-timeline .trace").last.locator(".point").nth(11).click(force=True)
    expect(visitor.headline).to_contain_text("Turn 12")
    visitor.page.get_by_role("button", name="Play").click()
    expect(visitor.headline).to_contain_text("Turn 14")
    expect(visitor.page.get_by_role("button", name="Play")).to_be_visible()


def test_the_desk_follows_its_settings(server, visit):
    visitor = visit(server)
    visitor.choose("Policy", "Keep everything")
    expect(visitor.headline).to_contain_text("rejected, because 3,150 tokens do not fit in 3,000")
    expect(visitor.page.locator(".st-key-timeline .bartext")).to_have_text(["!", "!"])
    visitor.enter("Window, in tokens", 3160)
    expect(visitor.headline).to_contain_text("the reply is cut short")
    visitor.enter("Window, in tokens", 4000)
    expect(visitor.headline).to_contain_text("the whole chat is sent again")
    visitor.unfold("Model and reserve")
    visitor.enter("Reply reserve", 5000)
    expect(problem(visitor)).to_contain_text("Lower the reserve")
    expect(visitor.page.locator(".cv-total")).to_contain_text("100 reserved of 4,000")
    visitor.unfold("System prompt")
    visitor.enter("System prompt", "Be brief. " * 2000)
    expect(visitor.page.locator(".cv-detail").first).to_contain_text("shorten the system prompt")


def test_messages_are_edited_deleted_and_brought_back(empty_desk):
    visitor = empty_desk
    visitor.say("My name is Ana.")
    visitor.say("What is my name?")
    visitor.click("More on the user message of turn 1")
    visitor.click("Edit")
    visitor.page.get_by_label("Its text").fill("My name is Zoe.")
    visitor.click("Save the message")
    expect(answer(visitor)).to_contain_text("Zoe")
    expect(visitor.page.get_by_role("button", name="More on the user message of turn 1")).to_be_focused()
    visitor.click("More on the user message of turn 1")
    visitor.click("Delete")
    expect(visitor.page.locator(".cv-chat")).not_to_contain_text("Zoe")
    visitor.click("Undo")
    expect(answer(visitor)).to_contain_text("Zoe")


def test_markup_is_shown_as_typed(empty_desk):
    visitor = empty_desk
    typed = "**$5 or $6** <b>bold</b> ![x](http://127.0.0.1:9/x.png) <img src=x>"
    visitor.say(typed)
    expect(card(visitor, "bold").locator(".cv-text")).to_have_text(typed)
    visitor.tab("What was sent")
    expect(visitor.page.locator(".cv-sent .cv-text").last).to_have_text(typed)
    visitor.page.get_by_text("As JSON").click()
    sent = json.loads(visitor.page.locator("pre code").inner_text())
    assert sent["messages"][-1] == {"role": "user", "content": typed}
    expect(visitor.page.locator(".stMain :is(img, .katex)")).to_have_count(0)


def test_text_that_cannot_be_sent_is_refused_and_the_chat_stays(empty_desk):
    visitor = empty_desk
    visitor.say("Hello there.")
    long = "This goes on and on. " * 100
    visitor.say(long)
    expect(problem(visitor)).to_contain_text("shorten the question")
    expect(visitor.page.get_by_test_id("stChatInputTextArea")).to_have_value(re.compile("This goes on"))
    visitor.click("Paste a document")
    visitor.click("Add it to the chat")
    expect(problem(visitor).last).to_contain_text("is empty")
    visitor.page.get_by_label("The document's text").fill(long * 100)
    visitor.click("Add it to the chat")
    expect(problem(visitor).last).to_contain_text("the limit is 200,000")
    visitor.page.keyboard.press("Escape")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    visitor.settle()
    visitor.click("Paste a document")
    expect(visitor.page.get_by_label("The document's text")).to_have_value(long * 100)
    expect(visitor.headline).to_contain_text("Turn 1:")


def test_a_rewritten_summary_is_trusted(server, visit):
    visitor = visit(server)
    visitor.choose("Policy", "Summarize")
    visitor.say("What is my name?")
    expect(answer(visitor)).to_contain_text("Priya")
    visitor.tab("Memory")
    visitor.enter("Rewrite it, even wrongly: the model will trust it", "User: My name is Gus.")
    visitor.tab("Chat")
    expect(answer(visitor)).to_contain_text("Gus")
    visitor.enter("Window, in tokens", 2700)
    expect(visitor.page.locator(".cv-detail").first).to_contain_text("rewritten summary is not used")
    visitor.tab("Memory")
    expect(visitor.page.locator(".st-key-unused_texts", has_text="My name is Gus.")).to_be_visible()
    visitor.click("Remove")
    expect(visitor.page.locator(".stMain")).not_to_contain_text("Gus")


def test_the_record_outlives_the_chat(empty_desk):
    visitor = empty_desk
    visitor.choose("Policy", "Keep a record")
    visitor.say("I live in Oslo.")
    visitor.click("New chat")
    visitor.say("Where do I live?")
    expect(visitor.headline).to_contain_text("Turn 1:")
    expect(answer(visitor)).to_contain_text("Oslo")


def test_a_file_opens_and_a_broken_one_leaves_the_desk_alone(server, visit):
    visitor = visit(server)
    visitor.upload("broken.json", b'[{"role": "user",\n "content": }]')
    expect(problem(visitor)).to_contain_text(re.compile("line 2", re.IGNORECASE))
    visitor.page.keyboard.press("Escape")
    expect(visitor.headline).to_contain_text("Turn 14")
    messages = [{"role": role, "content": f"Note {n}."} for n in range(200) for role in ("user", "assistant")]
    visitor.upload("chat.json", json.dumps({"messages": messages}).encode())
    expect(visitor.headline).to_contain_text("Turn 200")
    expect(visitor.page.locator(".cv-notice.cv-good")).to_contain_text("400 messages")
    visitor.enter("Search 400 messages", "note 17.")
    expect(visitor.page.locator(".cv-card")).to_have_count(2)


def test_a_request_that_lost_nothing_never_looks_forgetful(server, visit):
    visitor = visit(server)
    for _ in range(4):
        visitor.click("Back")
    expect(visitor.headline).to_contain_text("Turn 10")
    expect(visitor.page.locator(".cv-recorded")).to_be_visible()
    expect(visitor.page.locator(".cv-chat")).not_to_contain_text("I don't see that")


def test_back_stays_under_the_pointer(server, visit):
    visitor = visit(server)
    back = visitor.page.locator("[data-button=back]")
    top = back.bounding_box()["y"]
    for _ in range(5):
        visitor.click("Back")
        assert abs(back.bounding_box()["y"] - top) < 3


def test_a_log_s_mark_opens_its_compaction_and_a_what_if_is_a_click_away_and_back(server, visit):
    visitor = visit(server)
    page = visitor.page
    visitor.upload("log.ctxviz.json", codec.encode(RECORDED).encode())
    expect(visitor.headline).to_contain_text("10,200 tokens became 10,100")
    page.locator(".st-key-timeline .scatterlayer .point").nth(1).click(force=True)
    expect(page.locator(".cv-event .cv-error")).to_contain_text(RULE)
    visitor.click("Filled by")
    expect(page.get_by_role("region", name="Tools")).to_contain_text("Read")
    visitor.click("What if:")
    expect(page.locator(".cv-truth")).to_contain_text("As recorded: 91,000 tokens")
    page.locator("[data-button=as_recorded]").click()
    expect(visitor.headline).to_contain_text("20,200 tokens became 10,200")
