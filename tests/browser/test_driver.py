"""The other browser tests rely on these."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor


def test_a_wiped_window_is_a_new_visitor_and_another_host_is_refused_and_noted(browser, server):
    ana = Visitor(browser, server)
    ana.say("My dog is called Biscuit.")
    ana.page.wait_for_function("localStorage['ctxviz:own']?.includes('Biscuit')")
    assert ana.window.wipe()

    ben = Visitor(browser, server, window=ana.window)
    expect(ben.page.locator(".cv-chat")).not_to_contain_text("Biscuit")
    assert "ctxviz" not in ben.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    by_another_name = f"{server.replace('127.0.0.1', 'localhost')}/_stcore/health"
    with pytest.raises(Exception, match="Failed to fetch"):
        ben.page.evaluate("url => fetch(url, {mode: 'no-cors'})", by_another_name)
    assert ben.close() == [f"a request left the machine: {by_another_name}"]
