"""A mock of both providers on loopback, and `ctxviz capture` in front of it."""

import gzip
import json
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.conftest import ROOT

PATIENCE = 20  # seconds


def answer(path, body, number):
    """The whole reply, and its events."""
    head = {"id": f"id-{number}", "model": body["model"]}
    if path.endswith("/messages"):
        usage = {"input_tokens": number, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 30}
        message = head | {"type": "message", "role": "assistant", "content": []}
        block = {"type": "text", "text": "Hello"}
        return message | {"content": [block], "usage": usage | {"output_tokens": 7}}, [
            {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}},
            {"type": "content_block_start", "index": 0, "content_block": block | {"text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": block | {"type": "text_delta"}},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}},
            {"type": "message_stop"},
        ]
    if path.endswith("/responses"):
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]}
        usage = {"input_tokens": 200 + number, "output_tokens": 5}
        whole = head | {"object": "response", "output": [said], "usage": usage}
        return whole, [
            {"type": "response.created", "response": head},
            {"type": "response.completed", "response": whole},
        ]
    usage = {"usage": {"prompt_tokens": 100 + number, "completion_tokens": 3}}
    said = {"role": "assistant", "content": "Hello"}
    chunks = [head | {"choices": [{"index": 0, "delta": said}]}]
    chunks += [head | {"choices": []} | usage] * ("stream_options" in body)
    return head | {"choices": [{"index": 0, "message": said}]} | usage, chunks


class Mock(BaseHTTPRequestHandler):
    timeout = PATIENCE

    def do_GET(self):
        self.server.seen.append(self)
        self.start(307, Location="/elsewhere")

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.server.seen.append(self)
        body, act = json.loads(self.body), self.headers["x-act"]
        whole, events = answer(self.path.partition("?")[0], body, self.server.seen.index(self) + 1)
        if act == "refuse":
            key = self.headers["authorization"].split()[1]
            said = f"Bad key {key[:9]}***{key[-4:]} at {self.path} with {dict(self.headers)}"
            self.sent = json.dumps({"error": {"message": said}}).encode()
            self.start(401, **{"Retry-After": "7"})
        elif body.get("stream"):
            self.start(
                200,
                **{"Content-Type": "text/event-stream"}
                | ({"Content-Length": "9999"} if act == "break" else {}),
            )
            lines = [
                f"event: {e.get('type')}\n" * ("type" in e) + f"data: {json.dumps(e)}\n\n" for e in events
            ]
            self.wfile.write(lines[0].encode())
            if act == "stall":
                if self.rfile.read(1) == b"":
                    self.server.hung_up.set()
                return
            self.sent = "".join(lines[1:]).encode()
        else:
            if act == "gather":
                self.server.all_here.wait(PATIENCE)
            self.sent = gzip.compress(json.dumps(whole).encode())
            self.start(200, **{"Content-Type": "application/json", "Content-Encoding": "gzip"})
        self.wfile.write(self.sent)

    def start(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Mock)
        self.seen, self.hung_up, self.all_here = [], threading.Event(), threading.Barrier(50)
        self.url = f"http://127.0.0.1:{self.server_port}"


@contextmanager
def mocked():
    with Upstream() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def capturing(file, upstream):
    command = [sys.executable, "-m", "ctxviz", "capture", str(file), "--upstream", upstream, "--port", "0"]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    proxy = SimpleNamespace(file=file, printed="")
    try:
        while "--follow" not in proxy.printed and (line := process.stdout.readline()):
            proxy.printed += line
        proxy.url = re.search(r"BASE_URL=(http://127.0.0.1:\d+)", proxy.printed)[1]
        yield proxy
        process.send_signal(signal.SIGTERM)
        proxy.printed += process.communicate(timeout=PATIENCE)[0]
    finally:
        process.kill()
        process.wait()


def lines_of(file, count):
    """A call is written down just after the client has its reply."""
    deadline = time.monotonic() + PATIENCE
    while not (file.exists() and file.read_bytes().count(b"\n") >= count) and time.monotonic() < deadline:
        time.sleep(0.01)
    return [json.loads(line) for line in file.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def upstream():
    with mocked() as server:
        yield server


@pytest.fixture(scope="module")
def running(upstream, tmp_path_factory):
    with capturing(tmp_path_factory.mktemp("capture") / "calls.jsonl", upstream.url) as proxy:
        yield proxy


@pytest.fixture
def proxy(running, upstream):
    running.file.unlink(missing_ok=True)
    upstream.seen.clear()
    return running
