"""Start the real app on loopback, and use it in Chromium as a visitor would."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Error, expect

ROOT = Path(__file__).parent.parent.parent
LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}

expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(command=(sys.executable, "-m", "streamlit", "run", "app.py"), *, cwd=ROOT, env=None, port=None):
    """A cold server, with no real model unless `env` sets one."""
    port = port or free_port()
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CTXVIZ_")}
    process = subprocess.Popen(
        [*command, *flags, "--server.fileWatcherType=none"],
        cwd=cwd,
        env=inherited | (env or {}),
        stdout=subprocess.DEVNULL,
    )
    url = f"http://127.0.0.1:{port}"
    try:
        wait_until_healthy(f"{url}/_stcore/health", process)
        yield url
    finally:
        process.kill()
        process.wait()


def wait_until_healthy(url, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(url, timeout=2).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"The server at {url} did not start.")


def launch(playwright):
    """The system's Chromium, or else Playwright's own. None if there is neither."""
    # The headless shell draws no window around each page, which saves a quarter of a visit's work.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
    # Playwright's `route` could refuse other hosts too, but it switches the HTTP cache off.
    only_loopback = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return (
        playwright.chromium.launch(executable_path=path, args=only_loopback) if Path(path).exists() else None
    )


class Window:
    """A private window, which notes where it has been and what it asked of other hosts."""

    def __init__(self, browser, size=LAPTOP, dark=False):
        self.look = (size, dark)
        self.context = browser.new_context(viewport=size, color_scheme="dark" if dark else "light")
        self.context.set_default_timeout(30_000)
        self.context.on("request", self._note)
        self.page = self.context.new_page()
        self.origins, self.outside = set(), []

    def _note(self, request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            self.outside.append(f"a request left the machine: {request.url}")
        elif request.is_navigation_request():
            self.origins.add(f"{address.scheme}://{address.netloc}")

    def wipe(self):
        """Forget the visit but keep the app's compiled scripts. False where that cannot be done."""
        if self.context.pages != [self.page] or len(self.origins) != 1:
            return False
        try:
            # Leave the app first, or it would write to the storage again.
            self.page.goto(f"{min(self.origins)}/_stcore/health")
        except Error:
            return False
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.mouse.move(0, 0)
        self.page.set_viewport_size(self.look[0])
        self.context.clear_cookies()
        self.context.clear_permissions()
        self.origins, self.outside = set(), []
        return True


class Visitor:
    def __init__(self, browser, url, size=LAPTOP, dark=False, *, window=None):
        self.window = window or Window(browser, size, dark)
        self.context, self.page, self.outside = self.window.context, self.window.page, self.window.outside
        self.page.goto(url)
        self.headline = self.page.locator(".cv-headline").first
        expect(self.headline).to_be_visible(timeout=90_000)  # a cold server still has the app to import
        # The plain buttons are drawn a moment before the script that hears them has loaded.
        self.page.wait_for_function("window.ctxvizButtons && window.ctxvizStorage")
        self.settle()

    def settle(self):
        """Wait until the script has been idle for a moment."""
        self.page.evaluate("window.idleSince = null")
        self.page.wait_for_function(
            """() => {
                const idle = document.querySelector('.stApp')?.dataset.testScriptState === 'notRunning';
                window.idleSince = idle ? window.idleSince ?? Date.now() : null;
                return idle && Date.now() - window.idleSince > 400;
            }""",
            polling=25,
        )

    def say(self, text):
        box = self.page.get_by_test_id("stChatInputTextArea")
        box.fill(text)
        box.press("Enter")
        self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()
        self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def enter(self, label, value):
        box = self.page.get_by_label(label, exact=True).first
        box.fill(str(value))
        box.blur()
        self.settle()

    def go(self, title):
        self.page.get_by_role("link", name=title, exact=True).filter(visible=True).first.click()
        self.settle()

    def upload(self, name, content):
        self.page.locator("[data-button=open]").first.click()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("[role=dialog] input[type=file]").set_input_files(file)
        self.page.wait_for_timeout(500)
        self.settle()

    def faults(self):
        """What went wrong during the visit."""
        crashes = [] if self.page.is_closed() else self.page.get_by_test_id("stException").all_inner_texts()
        return self.outside + crashes

    def close(self):
        faults = self.faults()
        self.context.close()
        return faults
