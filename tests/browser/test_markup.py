"""Every selector of Streamlit's own markup still matches something. Run this after upgrading Streamlit."""

import re
from contextlib import suppress

from playwright.sync_api import TimeoutError as TimedOut

from ctxviz.scenario import edits, examples, links
from ctxviz.ui import styles
from tests.browser.driver import PHONE
from tests.ui.selectors import selectors_in

# What says when a rule applies, such as "in a lesson", and not where.
CONDITION = r"^(&|html:root|:--app(?=:))(:has\(.*?\)+|:not\(.*?\)+)* "
UNMATCHED = "selectors => selectors.filter(selector => !document.querySelector(selector))"


def wanted():
    """Each name, each override, and each selector that uses a name."""
    overrides = selectors_in(styles.STREAMLIT_SHEET)
    uses = (re.sub(CONDITION, "", each) for sheet in styles.sheets() for each in selectors_in(sheet))
    found = {*styles.SELECTORS, *overrides, *(each for each in uses if ":--" in each)}
    found = {each for each in found if "Running" not in each}  # only during a call: see test_live.py
    return sorted({styles.expanded(each).removesuffix("::after") for each in found})


def test_every_selector_of_streamlits_markup_matches(server, visit):
    desk = examples.example("bakery")
    for _ in range(4):  # only a long chat has a search box
        desk = edits.add_small_talk(desk)
    visitor = visit(links.link(desk, f"{server}/"))
    page, left = visitor.page, [*wanted(), ".stNoSuchThing"]

    def look(once_there_is):
        with suppress(TimedOut):  # it is then among the unmatched
            page.wait_for_selector(styles.expanded(once_there_is), state="attached", timeout=10_000)
        left[:] = page.evaluate(UNMATCHED, left)

    def look_then_close(opened):
        look(opened)
        page.keyboard.press("Escape")
        visitor.settle()

    look(":--chart-surface")
    visitor.tab("Watched")
    look(".st-key-suggested :--button-code")
    page.locator("[data-button=open]").click()
    look_then_close(":--file-input")
    page.locator("[data-button=share]").click()
    look_then_close(":--code-tools")
    page.get_by_test_id("stMainMenu").click()
    look_then_close(":--open-menu")
    visitor.go("Compare")
    visitor.page.get_by_text("Every policy, with answers and charts").click()
    visitor.settle()
    look(".st-key-compare_tab :--tab-panel")
    visitor.go("Cache")
    look(".st-key-cache_switches :--field:has(input)")
    look(".st-key-cache_switches :--segment")
    visitor.go("Cost")
    look(".st-key-bend_charts :--row")
    visitor.tab("What if")
    look(".st-key-what_if_boxes :--column")
    look(":--table-download :--button-label")

    page.goto(f"{server}/lessons?lesson=3")
    # This one is there only until the browser has answered, so it is looked for in every frame.
    left.remove(note := styles.expanded(":--element:has(.cv-loading-note)"))
    page.wait_for_function("selector => !!document.querySelector(selector)", arg=note)
    look(".st-key-lesson_choices :--button-label")
    page.locator(".st-key-lesson_choices button").first.click()
    look(".st-key-lesson_outcome .cv-notice")
    look(":--desk-alerts")
    page.get_by_text("3 Task").click()
    visitor.settle()
    visitor.choose("Pinned turns", "1:")
    look_then_close(":--chosen-tag")
    visitor.click("Present")
    look(":--presenter-wrapper")
    look(".st-key-lesson_path :--button-label")

    page.set_viewport_size(PHONE)
    page.goto(f"{server}/lessons?lesson=2&step=5")
    look(":--lesson-document")
    look(".st-key-lesson_scenes :--button")
    look(":--sidebar-opener")
    assert left == [".stNoSuchThing"], "\n".join(left)
