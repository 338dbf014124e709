"""`ctxviz capture`: stand between an app and its model's server, and write the calls down."""

import argparse
import os
import shlex
import signal
import socket
from contextlib import suppress
from pathlib import Path

import httpx2
import uvicorn

from ctxviz.capture.proxy import LOOPBACK, Proxy, origin_of, upstream_of
from ctxviz.capture.writing import LogFile
from ctxviz.chat import plural
from ctxviz.cli.options import warn
from ctxviz.errors import InputError

DEFAULT_PORT = 8484
_GRACE_SECONDS = 2  # for calls under way when it is stopped
_IDLE_SECONDS = 600  # longer than clients keep a connection, so that none is closed just as it is reused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the log to append to, which only you can read")
    parser.add_argument(
        "--upstream", required=True, metavar="URL", help="the base URL that your app calls now"
    )
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, metavar="N", help=f"0 is any (default: {DEFAULT_PORT})"
    )


def run(arguments: argparse.Namespace) -> int:
    upstream = upstream_of(arguments.upstream)
    with _listen(arguments.port) as listener:
        port = listener.getsockname()[1]
        if upstream.host in LOOPBACK and upstream.port == port:
            raise InputError("--upstream is this proxy itself. Give the address of the model's server.")
        log = LogFile(Path(arguments.file), _report)
        config = uvicorn.Config(
            Proxy(upstream, log, _report),
            log_level="critical",  # its lines would hold the query
            access_log=False,
            server_header=False,
            date_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too ends with the tally
        print(_instructions(upstream, port, arguments.file), flush=True)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    lost = f" {plural(log.lost, 'call')} could not be written." * bool(log.lost)
    _report(f"Recorded {plural(log.written, 'call')}.{lost}")
    return 0


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except (OSError, OverflowError):
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a stream's small pieces would wait
    return listener


def _report(notice: str) -> None:
    with suppress(OSError):  # the terminal may be gone, or its file on the same full disk
        warn(notice)


def _instructions(upstream: httpx2.URL, port: int, file: str) -> str:
    """OpenAI's client expects /v1 in its base URL, and Anthropic's adds it."""
    here, path = f"http://127.0.0.1:{port}", upstream.path.rstrip("/")
    settings = []
    if path or upstream.host != "api.anthropic.com":
        settings.append(f"OPENAI_BASE_URL={here}{'' if path else '/v1'}")
    if not path.endswith("/v1") and upstream.host != "api.openai.com":
        settings.append(f"ANTHROPIC_BASE_URL={here}")
    verb, name = ("export", shlex.quote(file)) if os.name == "posix" else ("set", f'"{file}"')
    return "\n".join(
        [
            f"Passing calls on to {origin_of(upstream)}. Ctrl+C stops. Where your app runs, set:",
            *(f"  {verb} {setting}" for setting in settings),
            "To watch it live:",
            f"  ctxviz serve {name} --follow",
        ]
    )
