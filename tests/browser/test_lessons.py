"""One visitor takes every lesson: a wrong answer fails, a right one passes, and their own chat survives."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import LAPTOP, PHONE
from tests.lessons.common import LESSONS


class Pupil:
    def __init__(self, visitor):
        self.visitor, self.page = visitor, visitor.page
        self.panel = visitor.page.locator(".st-key-lesson")

    def step(self, name):
        self.panel.get_by_text(name).click()
        self.visitor.settle()

    def choose(self, control, option):
        self.panel.locator(f".st-key-lesson_control_{control}").get_by_role("combobox").click()
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        self.visitor.settle()

    def enter(self, control, value):
        box = self.panel.locator(f".st-key-lesson_control_{control} input")
        box.fill(str(value))
        box.press("Enter")
        self.visitor.settle()

    def check(self, verdict):
        self.panel.get_by_role("button", name="Check").click()
        expect(self.panel.locator(".cv-notice")).to_contain_text(verdict)
        self.visitor.settle()

    def next_task(self):
        self.check("Solved.")
        self.visitor.click("Next lesson")
        self.step("3 Task")


def test_each_lesson_is_failed_then_solved_and_the_visitors_chat_is_intact(server, visit):
    visitor = visit(server)
    page, pupil = visitor.page, Pupil(visitor)
    visitor.say("My cat is called Pickle.")
    own_chat = page.locator(".cv-chat").inner_text()
    visitor.go("Lessons")

    expect(page.locator(".st-key-tray")).to_have_count(0)
    visitor.click("Yes, it has just been told")
    expect(pupil.panel).to_contain_text("The answer is “No, it has no idea”")
    pupil.step("3 Task")
    visitor.say("My name is Mirela.")
    pupil.check("Not yet. The name is sent, but the answer is")
    visitor.say("My name is Mirela. What is my name?")
    pupil.next_task()

    pupil.choose("policy", "Trim the oldest")
    pupil.check("Not yet. Turn 13's reply is cut short")
    pupil.step("1 Predict")
    page.get_by_label("Your guess").fill("13")
    visitor.click("Show me")
    expect(pupil.panel).to_contain_text("Right: 13.")
    pupil.step("3 Task")  # the policy is still as it was left
    pupil.enter("reserve", 100)
    pupil.next_task()

    visitor.enter("Window, in tokens", 4000)
    pupil.check("Not yet. The window may be at most 3,000")
    visitor.click("Start again")
    pupil.choose("pins", "2: Lovely")
    pupil.next_task()

    pupil.choose("policy", "Summarize")
    pupil.check("Not yet. “driving over” is not in the request")
    pupil.choose("pins", "8: ")
    pupil.next_task()

    pupil.enter("max_turns", 2)
    pupil.check("Not yet. Cheap enough")
    pupil.enter("max_turns", 6)
    pupil.next_task()

    pupil.choose("timestamp", "end")
    pupil.check("Not yet. The chat still costs")
    pupil.enter("low_mark", 0.5)
    pupil.next_task()

    pupil.enter("max_turns", 2)
    pupil.check("Not yet. “allergic to walnuts” is not in the request")
    page.get_by_text("Repeat a reminder at the end").click()
    expect(page.get_by_text("The request now ends")).to_be_visible()
    visitor.go("Desk")
    expect(page.locator(".cv-chat")).to_have_text(own_chat, use_inner_text=True)
    visitor.go("Lessons")
    pupil.check("Solved.")
    expect(pupil.panel).to_contain_text(f"7 of {len(LESSONS)} solved")

    visitor.settle()
    page.reload()
    expect(pupil.panel).to_contain_text(f"7 of {len(LESSONS)} solved")
    visitor.settle()
    visitor.go("Desk")
    expect(page.locator(".cv-chat")).to_have_text(own_chat, use_inner_text=True)


def solve(visitor):
    for name in ("Hint", "Show a solution", "Check"):
        visitor.click(name)


def test_progress_outlives_a_reload_elsewhere_and_a_stale_tab_until_it_is_erased(server, visit):
    ana = visit(f"{server}/lessons?lesson=1&step=5")
    stale, ana.page = ana.page, ana.context.new_page()
    ana.page.goto(f"{server}/lessons?lesson=3&step=6")
    solve(ana)
    ana.go("Desk")
    ana.page.reload()
    expect(ana.page.locator(".cv-chat")).to_be_visible()
    ana.settle()
    ana.go("Lessons")
    for words in (f"1 of {len(LESSONS)} solved", "Get the allergy into turn 14's request"):
        expect(Pupil(ana).panel).to_contain_text(words)
    ana.page.close()

    ana.page = stale
    solve(ana)
    ana.page.goto(f"{server}/lessons")
    for words in (f"2 of {len(LESSONS)} solved", "Get the model to answer"):
        expect(Pupil(ana).panel).to_contain_text(words)

    ana.settle()
    ana.click("Save")
    ana.page.get_by_text("I want to erase").click()
    ana.click("Erase from this browser")
    expect(ana.page.get_by_text("is erased")).to_be_visible()
    ana.go("Lessons")
    for words in (f"0 of {len(LESSONS)} solved", "Does the model know her name?"):
        expect(Pupil(ana).panel).to_contain_text(words)


def test_a_file_opened_in_a_lesson_goes_to_the_visitors_own_desk(server, visit):
    ana = visit(f"{server}/lessons?lesson=1&step=1")
    chat = ana.page.locator(".cv-chat")
    expect(chat).to_contain_text("Mirela")
    in_lesson = chat.inner_text()
    ana.upload("chat.txt", b"User: My dog is called Biscuit.\nAssistant: A fine name.")
    expect(chat).to_contain_text("Biscuit")
    expect(Pupil(ana).panel).to_have_count(0)
    ana.page.wait_for_function("localStorage['ctxviz:own']?.includes('Biscuit')")
    ana.go("Lessons")
    expect(chat).to_have_text(in_lesson, use_inner_text=True)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_answer_now_is_in_sight_and_no_other_is(server, visit, size):
    ana = visit(f"{server}/lessons?lesson=1&step=5", size=size)
    page, reply = ana.page, ana.page.locator(".cv-reply")
    for pin, answer, opposite in (
        (False, "I don't see", "Your name is"),
        (True, "Your name is", "I don't see"),
    ):
        if pin:
            Pupil(ana).choose("pins", "1: My name")
        expect(reply).to_contain_text(answer)
        expect(reply).to_be_in_viewport(ratio=0.99)
        box = reply.bounding_box()
        assert box["y"] + box["height"] <= page.locator(".st-key-talk").bounding_box()["y"]
        expect(page.get_by_text(opposite).filter(visible=True)).to_have_count(0)


def test_a_linked_task_and_its_tray_are_in_view_together_on_a_phone(server, visit):
    visitor = visit(f"{server}/lessons?lesson=3&step=6", size=PHONE)
    pupil = Pupil(visitor)
    pupil.check("Not yet.")
    expect(pupil.panel).to_contain_text("Get the allergy into turn 14's request")
    expect(pupil.panel).to_be_in_viewport(ratio=1)
    expect(visitor.page.locator(".st-key-tray")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["presented", "phone"])
def test_a_verdict_leaves_the_reply_in_sight(server, visit, size):
    ana = visit(f"{server}/lessons?lesson=3&step=6", size=size)
    if size == LAPTOP:
        ana.click("Present")
    solve(ana)
    expect(Pupil(ana).panel).to_contain_text("Solved.")
    box = ana.page.locator(".cv-reply").bounding_box()
    assert box["y"] + box["height"] <= ana.page.locator(".st-key-talk").bounding_box()["y"] + 1


def test_the_browsers_back_and_the_pages_own_work_on_lessons(server, visit):
    ana = visit(server)
    page, panel = ana.page, Pupil(ana).panel
    ana.go("Lessons")
    ana.click("Continue")
    page.locator("[data-button=back]").click()
    expect(page.locator(".cv-place")).to_have_text("request 3 of 4")
    ana.click("Continue")
    for go, words in (
        (page.go_back, "now it knows"),
        (page.go_forward, "still on her screen"),
        (lambda: ana.click("Previous"), "now it knows"),
        (lambda: page.evaluate("history.go(-3)"), "Does the model know her name?"),
    ):
        go()
        expect(panel).to_contain_text(words)
        ana.settle()
    page.go_back()
    expect(panel).to_have_count(0)
