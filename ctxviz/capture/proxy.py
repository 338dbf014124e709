"""Pass each call on to the one upstream, and its reply back as it comes. An ASGI app."""

import re
from collections.abc import Callable
from contextlib import suppress

import anyio
import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from ctxviz.capture.writing import LogFile, Passing, record_of
from ctxviz.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_CONNECT_SECONDS = 30  # the app's own timeout limits all else
# These describe one connection, and not the call.
_OF_ONE_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade", b"expect"}
_OF_ONE_HOP |= {b"host", b"proxy-authorization", b"proxy-authenticate", b"proxy-connection"}


def upstream_of(address: str) -> httpx2.URL:
    """The message never repeats the address, which may hold a key."""
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url.copy_with(fragment=None)
    raise InputError("--upstream must be an http:// or https:// address, such as https://api.openai.com/v1.")


def origin_of(upstream: httpx2.URL) -> str:
    """The part of an address that is safe to print."""
    return f"{upstream.scheme}://{upstream.netloc.decode()}"


class Proxy:
    def __init__(self, upstream: httpx2.URL, log: LogFile, report: Callable[[str], None]) -> None:
        self._upstream, self._log, self._report = upstream, log, report
        self.client = httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None), trust_env=upstream.host not in LOOPBACK
        )
        self._readable = {*self.client.headers["accept-encoding"].split(", "), "identity"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if refusal := _refusal(request):
            await _error(403, refusal)(scope, receive, send)
            return
        try:
            call = Passing(self._outgoing(scope, await request.body()))
        except ClientDisconnect:
            return
        except (httpx2.InvalidURL, UnicodeError):
            await _error(400, "The path is not a valid one.")(scope, receive, send)
            return
        try:
            async with anyio.create_task_group() as tasks:

                async def end_on_hanging_up() -> None:
                    while (await receive())["type"] != "http.disconnect":
                        pass
                    tasks.cancel_scope.cancel()

                tasks.start_soon(end_on_hanging_up)
                await self._relay(call, scope, receive, send)
                tasks.cancel_scope.cancel()
        finally:
            self._record(call)

    def _outgoing(self, scope: Scope, body: bytes) -> httpx2.Request:
        path = self._upstream.raw_path.partition(b"?")[0].rstrip(b"/") + scope["raw_path"]
        query = b"&".join(filter(None, (self._upstream.query, scope["query_string"])))
        headers = [
            (name, self._readable_of(value) if name == b"accept-encoding" else value)
            for name, value in scope["headers"]
            if name not in _OF_ONE_HOP
        ]
        return httpx2.Request(
            scope["method"],
            self._upstream.copy_with(raw_path=path + b"?" * bool(query) + query),
            headers=headers,
            content=body,
            extensions={"timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS).as_dict()},
        )

    def _readable_of(self, offered: bytes) -> bytes:
        """A reply in a compression that cannot be unpacked here could not be recorded."""
        names = offered.decode("latin-1").split(",")
        kept = [name for name in names if name.partition(";")[0].strip().lower() in self._readable]
        return ",".join(kept).strip().encode("latin-1") or b"identity"

    async def _relay(self, call: Passing, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            reply = await self.client.send(call.request, stream=True)
        except httpx2.HTTPError as error:  # its text may quote the address or a header
            fault = f"No answer came from {origin_of(self._upstream)} ({type(error).__name__})."
            self._report(fault)
            answer = _error(502, fault)
            call.status, call.chunks = answer.status_code, [bytes(answer.body)]
            await answer(scope, receive, send)
            return
        call.status, call.headers = reply.status_code, reply.headers
        headers = [(name, value) for name, value in reply.headers.raw if name.lower() not in _OF_ONE_HOP]
        is_kept = call.may_be_model_call
        try:
            await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
            async for chunk in reply.aiter_raw():
                call.chunks += [chunk] * is_kept
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
        except httpx2.HTTPError:
            # Left unfinished, the reply breaks off for the app as it did here.
            self._report(f"A reply from {origin_of(self._upstream)} broke off.")
        finally:
            with anyio.CancelScope(shield=True):
                await reply.aclose()

    def _record(self, call: Passing) -> None:
        try:
            if call.may_be_model_call and (record := record_of(call, self._upstream)):
                self._log.append(record)
        except RecursionError:
            self._report("A call was passed on, but is nested too deeply to be recorded.")


def _refusal(request: Request) -> str:
    # A page cannot leave these headers out. One that has pointed its own name here still sends that name.
    headers = request.headers
    if "origin" in headers or "sec-fetch-site" in headers or not _OWN_HOST.fullmatch(headers.get("host", "")):
        return "It takes calls from programs that address it as 127.0.0.1, and none from a web page."
    path = request.scope["path"]
    if not path.startswith("/") or ".." in re.split(r"[/\\]", path):
        return "It passes on only paths beneath its upstream's address."
    return ""


def _error(status: int, message: str) -> JSONResponse:
    """In the shape that both OpenAI's and Anthropic's clients read."""
    error = {"type": "proxy_error", "message": f"ctxviz capture: {message}"}
    return JSONResponse({"type": "error", "error": error}, status)
