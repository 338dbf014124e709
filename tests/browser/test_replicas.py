"""Two replicas behind the shipped nginx configuration."""

import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, free_port, serve, wait_until_healthy


@contextmanager
def nginx(folder, replica_ports):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        pytest.skip("needs nginx")
    port = free_port()
    site = (ROOT / "deploy/nginx.conf").read_text().replace("listen 8080", f"listen 127.0.0.1:{port}")
    for shipped, replica in zip((8501, 8502), replica_ports, strict=True):
        site = site.replace(f":{shipped};", f":{replica};")
    scratch = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ {scratch}\n{site.replace('/var/log/nginx', str(folder))} }}"
    )
    process = subprocess.Popen([program, "-c", folder / "nginx.conf", "-e", "stderr"])
    try:
        wait_until_healthy(f"http://127.0.0.1:{port}/_stcore/health", process)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def test_a_visitor_goes_on_with_every_turn_when_their_replica_stops(tmp_path, visit):
    with ExitStack() as stack:
        replicas = {free_port(): stack.enter_context(ExitStack()) for _ in range(2)}
        for port, running in replicas.items():
            running.enter_context(serve(port=port, env={"STREAMLIT_SERVER_COOKIE_SECRET": "same for both"}))
        url = stack.enter_context(nginx(tmp_path, replicas))

        visitor = visit(f"{url}/?note=private")
        visitor.click("Empty desk")
        visitor.say("My name is Ana.")
        visitor.say("I live in Oslo.")
        log = (tmp_path / "ctxviz.log").read_text()
        assert "private" not in log
        (theirs,) = {int(line.rsplit(":", 1)[1]) for line in log.splitlines() if "/static/" in line}

        with visitor.page.expect_websocket():
            replicas[theirs].close()
        expect(visitor.page.get_by_test_id("stChatInputTextArea")).to_be_enabled()
        visitor.say("What is my name?")
        expect(visitor.headline).to_contain_text("Turn 3")
        expect(visitor.page.locator(".cv-answer .cv-text")).to_contain_text("Ana")
        expect(visitor.page.locator(".cv-chat")).to_contain_text("I live in Oslo.")

        visitor.upload("chat.txt", b"User: Hello\nAssistant: Hi\n")
        expect(visitor.headline).to_contain_text("Turn 1")
