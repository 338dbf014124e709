import random

from playwright.sync_api import expect

from ctxviz.scenario import codec, examples, links
from tests.browser.driver import PHONE
from tests.scenario.scenarios import long_chat, with_turn


def linked(server):
    return links.link(with_turn(examples.example("name"), "Said by the instructor."), f"{server}/")


def test_a_link_opens_the_same_desk_in_a_fresh_browser(server, visit):
    ana = visit(server)
    ana.choose("Policy", "Summarize")
    ana.say("My dog is called Biscuit.")
    expect(ana.page.locator(".cv-chat")).to_contain_text("Biscuit")
    seen = ana.page.locator(".cv-chat").text_content(), ana.headline.inner_text()
    ana.go("Cost")
    ana.click("Share")
    dialog = ana.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Whoever has the link can read")
    expect(dialog).to_contain_text("loopback only")
    link = dialog.locator("code").inner_text()
    assert link.startswith(f"{server}/cost?s=")

    other = visit(link)
    other.go("Desk")
    expect(other.page.locator(".cv-chat")).to_contain_text("Biscuit")
    assert (other.page.locator(".cv-chat").text_content(), other.headline.inner_text()) == seen


def test_neither_a_linked_desk_nor_ones_own_is_lost(server, visit):
    ana = visit(server)
    chat = ana.page.locator(".cv-chat")
    ana.say("Said at my own desk.")
    ana.page.wait_for_function("localStorage['ctxviz:own']")
    ana.page.goto(linked(server))
    expect(chat).to_contain_text("Said by the instructor.")
    ana.say("Said at the linked desk.")
    ana.go("Cost")
    ana.go("Desk")
    assert "?s=" not in ana.page.url
    ana.page.reload()
    expect(chat).to_contain_text("Said at the linked desk.")

    ana.click("Back to my desk")
    expect(chat).to_contain_text("Said at my own desk.")
    ana.page.goto(linked(server))
    expect(chat).to_contain_text("Said at the linked desk.")

    ana.settle()
    ana.click("Keep as my desk")
    ana.click("Replace it")
    expect(ana.page.locator(".st-key-linked")).to_have_count(0)
    ana.page.wait_for_function("localStorage['ctxviz:own'].includes('Said at the linked desk.')")
    ana.click("Undo")
    expect(chat).to_contain_text("Said at my own desk.")


def test_a_phone_that_scans_again_in_a_new_tab_finds_its_turns(server, visit):
    phone = visit(linked(server), size=PHONE)
    phone.say("Said on the phone.")
    phone.page.wait_for_function("JSON.stringify(localStorage).includes('Said on the phone.')")
    phone.page.close()
    phone.page = phone.context.new_page()
    phone.page.goto(linked(server))
    expect(phone.page.locator(".cv-chat")).to_contain_text("Said on the phone.")
    phone.click("Reset")
    expect(phone.page.locator(".cv-chat")).not_to_contain_text("Said on the phone.")


def test_a_cut_off_link_and_a_chat_too_long_for_one_say_so(server, visit):
    ana = visit(linked(server)[:-9])
    expect(ana.page.get_by_role("alert").first).to_contain_text("cut off")
    ana.upload("long.json", codec.encode(long_chat(2, random.Random(1).randbytes(7000).hex())).encode())
    ana.click("Share")
    expect(ana.page.get_by_role("dialog")).to_contain_text("too long for a link")
    expect(ana.page.get_by_role("dialog").get_by_role("button", name="Save as a file")).to_be_visible()


def test_a_link_opens_the_request_on_show_and_a_phones_sidebar_closes(server, visit):
    ana = visit(server)
    ana.page.locator("[data-button=back]").click()
    expect(ana.page.locator(".cv-place")).to_have_text("request 13 of 14")
    ana.click("Share")
    phone = visit(ana.page.get_by_role("dialog").locator("code").inner_text(), size=PHONE)
    page, sidebar = phone.page, phone.page.get_by_test_id("stSidebar")
    expect(page.locator(".cv-place")).to_have_text("request 13 of 14")

    box = page.locator("[data-open]").last.bounding_box()
    page.evaluate("addEventListener('click', ({ target }) => window.pressed = !!target.closest('button'))")
    for closes_by_button in (True, False):
        page.get_by_test_id("stExpandSidebarButton").click()
        expect(sidebar).to_be_in_viewport(ratio=0.99)
        if closes_by_button:
            sidebar.hover()
            page.get_by_role("button", name="Collapse sidebar").click()
        else:
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(sidebar).to_have_attribute("data-collapsed", "true")
        assert page.evaluate("window.pressed") == closes_by_button
