"""A large export, opened twice in the real server as on a small host: python -m benchmarks.large_export"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from benchmarks import logs
from benchmarks.measure import at_most
from benchmarks.visitors import Server
from tests.browser.driver import Visitor, launch, serve

CHATS, TURNS, HOST_MEGABYTES = 6_500, 20, 690
_PATIENCE = 240_000  # milliseconds


def export() -> bytes:
    """Each message is cut short and partly random, for a little over 200 MB in a ZIP of over 35 MB."""
    rng, chats = random.Random(0), json.loads(logs.chatgpt_export(50, TURNS))
    for node in (node for chat in chats for node in chat["mapping"].values() if node["message"]):
        parts = node["message"]["content"]["parts"]
        parts[0] = f"{parts[0][:70]} {rng.randbytes(30).hex(' ', 3)} 🌱"
    titled = (json.dumps(chats[n % len(chats)] | {"title": f"Chat {n + 1}."}) for n in range(CHATS))
    return f"[{','.join(titled)}]".encode()


def peak_megabytes(server: Server) -> float:
    """As the kernel recorded it, so that no peak falls between two samples."""
    status = Path(f"/proc/{server._process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def drop(visitor: Visitor, path: Path) -> None:
    visitor.page.locator("[data-button=open]").first.click()
    visitor.page.locator("[role=dialog] input[type=file]").set_input_files(path)


def open_chat(visitor: Visitor, path: Path, title: str) -> None:
    drop(visitor, path)
    expect(visitor.page.get_by_role("dialog")).to_contain_text(f"{CHATS:,} chats", timeout=_PATIENCE)
    visitor.enter("Search the titles", title)
    visitor.click("Put it on the desk")
    expect(visitor.page.locator(".cv-notice.cv-good")).to_contain_text(title, timeout=_PATIENCE)


def seconds_after_leaving(visitor: Visitor, path: Path, server: Server) -> float:
    """The server's CPU time from when a visitor leaves in mid-reading until it is idle."""
    drop(visitor, path)
    expect(visitor.page.get_by_text("To stop, close this box")).to_be_visible(timeout=_PATIENCE)
    visitor.context.close()
    start = before = server.cpu_seconds()
    time.sleep(2)
    while (now := server.cpu_seconds()) - before > 0.05:
        before = now
        time.sleep(2)
    return now - start


def main() -> bool:
    data = export()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (path := Path(folder, "export.zip")).write_bytes(logs.zipped({"conversations.json": data}))
        print(f"{len(data) / 1e6:.0f} MB of JSON in a ZIP of {path.stat().st_size / 1e6:.0f} MB")
        with serve(env={"CTXVIZ_MEMORY_MB": str(HOST_MEGABYTES)}) as url:
            server, visitor = Server(url), Visitor(launch(playwright), url)
            print(f"Before: {server.megabytes():.0f} MB")
            for title in (f"Chat {CHATS}.", "Chat 17."):
                start = server.cpu_seconds()
                open_chat(visitor, path, title)
                seconds = server.cpu_seconds() - start
                print(f"“{title}” opened in {seconds:.1f} s of CPU, leaving {server.megabytes():.0f} MB")
            return all(
                [
                    at_most("The server's peak, in MB", peak_megabytes(server), HOST_MEGABYTES),
                    at_most(
                        "CPU after a visitor leaves, in s", seconds_after_leaving(visitor, path, server), 1
                    ),
                ]
            )


if __name__ == "__main__":
    sys.exit(not main())
