"""A server on loopback that speaks OpenAI's chat API, and misbehaves as it is told to."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-4f9a1c77e2"


def delta(content=None, finish=None, **more):
    return {"choices": [{"index": 0, "delta": {"content": content, **more}, "finish_reason": finish}]}


def usage(prompt, cached=0, output=3):
    counts = {"prompt_tokens": prompt, "completion_tokens": output}
    return {"choices": [], "usage": counts | {"prompt_tokens_details": {"cached_tokens": cached}}}


def says(*pieces, finish="stop", prompt=None, cached=0):
    """A whole reply. With no `prompt`, it reports no usage."""
    return streams(*map(delta, pieces), delta(finish=finish), *([usage(prompt, cached)] if prompt else []))


def streams(*events, done=True):
    """An event that is a threading.Event is waited for."""

    def respond(handler, body):
        handler.begin(200, "text/event-stream")
        for event in (*events, *["[DONE]"] * done):
            if isinstance(event, threading.Event):
                event.wait(30)
            else:
                handler.wfile.write(
                    f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
                )

    return respond


def refuses(status, message, **more):
    def respond(handler, body):
        handler.begin(status, "application/json")
        handler.wfile.write(json.dumps({"error": {"message": message, **more}}).encode())

    return respond


def drops_the_connection(handler, body):
    handler.begin(200, "text/event-stream", **{"Content-Length": "9999"})
    handler.wfile.write(f"data: {json.dumps(delta('Half a rep'))}\n\n".encode())


def serves_a_web_page(handler, body):
    handler.begin(200, "text/html")
    handler.wfile.write(b"<html>Sign in to the wifi</html>")


def stays_silent(handler, body):
    handler.server.closing.wait(30)


def only_keeps_alive(beat=": keep-alive"):
    def respond(handler, body):
        handler.begin(200, "text/event-stream")
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(f"{beat}\n\n".encode())

    return respond


def reads_only_the_ends(handler, body):
    """Gives the code that is asked for if it is in the first or the last sixth, grouped as in 123,456."""
    notes, question = body["messages"][-1]["content"].split("\n\n")
    edge, name = len(notes) // 6, re.search(r"for the ([\w ]+)", question)[1]
    code = re.search(rf"for the {name} is (\d+)\.", f"{notes[:edge]} {notes[-edge:]}")
    says(f"It is {int(code[1]):,}." if code else "No idea.")(handler, body)


def in_turn(*responses):
    """Each of them once, and then the last for good."""
    waiting = list(responses)
    return lambda handler, body: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(handler, body)


class _Handler(BaseHTTPRequestHandler):
    def begin(self, status, kind, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        with suppress(ConnectionError):
            self.server.respond(self, body)

    def do_GET(self):
        self.begin(200 if self.server.models else 404, "application/json")
        self.wfile.write(json.dumps({"data": self.server.models}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.bodies, server.headers, server.models = [], [], []
        server.respond, server.closing = says("Hello", " there."), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.env = {"CTXVIZ_BASE_URL": server.url, "CTXVIZ_MODEL": "mock-model", "CTXVIZ_API_KEY": KEY}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
