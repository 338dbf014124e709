import pytest
from playwright.sync_api import BrowserContext, Page, sync_playwright

from tests.browser.driver import LAPTOP, Visitor, Window, launch, serve

# What these do to a window outlasts a wipe, so a test that calls one hands no window on.
LASTING = [
    "add_init_script",
    "add_locator_handler",
    "emulate_media",
    "expose_binding",
    "expose_function",
    "new_cdp_session",
    "on",
    "once",
    "route",
    "route_web_socket",
    "set_default_timeout",
    "set_extra_http_headers",
    "set_offline",
]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        if chromium is None:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server():
    with serve() as url:
        yield url


@pytest.fixture(scope="session")
def spare_windows():
    """Wiped windows of earlier tests. The app loads in one with half the work that a new one takes."""
    return []


@pytest.fixture
def lasting_calls(monkeypatch):
    calls = []

    def noted(method):
        def call(target, *arguments, **options):
            calls.append(target)
            return method(target, *arguments, **options)

        return call

    for kind in (Page, BrowserContext):
        for name in LASTING:
            if hasattr(kind, name):
                monkeypatch.setattr(kind, name, noted(getattr(kind, name)))
        monkeypatch.setattr(kind, "clock", property(noted(kind.clock.fget)))
    return calls


@pytest.fixture
def visit(browser, spare_windows, lasting_calls):
    """Open a URL as a new visitor. Afterwards, no page may have crashed or called another host."""
    visitors = []

    def take_window(size, dark):
        for window in spare_windows:
            if window.look == (size, dark):
                spare_windows.remove(window)
                return window
        before = len(lasting_calls)
        window = Window(browser, size, dark)
        del lasting_calls[before:]  # the window's own setup
        return window

    def open_page(url, size=LAPTOP, dark=False):
        visitors.append(Visitor(browser, url, window=take_window(size, dark)))
        return visitors[-1]

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults()]
    for window in (visitor.window for visitor in visitors):
        is_wanted = all(window.look != spare.look for spare in spare_windows)
        if is_wanted and not lasting_calls and window.wipe():
            spare_windows.append(window)
        else:
            window.context.close()
    assert faults == []
