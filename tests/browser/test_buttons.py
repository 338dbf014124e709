"""Each press of a button is one action, however the page is drawn again around it."""

import re

from playwright.sync_api import expect

from ctxviz.scenario import journal


def test_play_keeps_the_focus_takes_a_slow_click_and_stops_for_a_dialog(server, visit):
    visitor = visit(server)
    page = visitor.page
    play, place = page.locator("[data-button=play]"), page.locator(".cv-place")
    play.press("Enter")
    expect(place).to_contain_text(re.compile(r"request [2-9] of"))  # Play has stepped
    expect(play).to_be_focused()

    play.hover()
    page.mouse.down()
    expect(place).not_to_have_text(place.inner_text())
    page.mouse.up()
    expect(play).to_have_text("Play")
    expect(place).not_to_contain_text("request 14 of")

    play.click()
    expect(play).to_have_text("Stop")
    page.locator("[data-button=paste]").click()
    expect(play).to_have_text("Play")
    expect(page.get_by_role("dialog")).to_be_visible()


def double_click(visitor, button):
    """As a hand does it: slowly enough for the page to be drawn again in between."""
    button.hover()
    for count in (1, 2):
        visitor.page.mouse.down(click_count=count)
        visitor.page.mouse.up(click_count=count)
        visitor.settle()


def test_a_double_click_is_one_action_but_quick_steps_all_count(server, visit):
    visitor = visit(server)
    page = visitor.page

    def kept():
        return journal.read(page.evaluate("localStorage['ctxviz:own']"))

    page.locator("[data-button=back]").click(click_count=5, delay=10)
    expect(page.locator(".cv-place")).to_contain_text("request 9 of")
    visitor.choose("Example", "Name")
    before = len(kept().chat.messages)
    double_click(visitor, page.locator(".cv-chat [data-action=pin]").last)
    assert len(kept().policy.pins) == 1
    pinned = page.locator(".cv-card.cv-pinned")
    pinned.locator("[data-open]").click()
    double_click(visitor, pinned.locator("[data-action=delete]"))
    double_click(visitor, page.locator("[data-button=small_talk]"))
    assert len(kept().chat.messages) == before - 1 + 10

    visitor.tab("Watched")
    watched = len(kept().watched)
    double_click(visitor, page.locator(".st-key-suggested-0 button"))
    assert len(kept().watched) == watched + 1
    double_click(visitor, page.locator("[data-button=save]"))
    double_click(visitor, page.get_by_text("I want to erase"))
    expect(page.get_by_role("button", name="Erase from this browser")).to_be_enabled()
