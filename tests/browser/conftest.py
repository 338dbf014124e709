import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Visitor, launch, serve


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


@pytest.fixture
def visit(browser):
    """Open a URL as a new visitor. Afterwards, no page may have crashed or called another host."""
    visitors = []

    def open_page(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.close()]
    assert faults == []
