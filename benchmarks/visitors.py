"""Servers on loopback, and visitors who speak Streamlit's own protocol to them, as a browser does."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from tests.browser.driver import ROOT, serve


class Server:
    def __init__(self, url: str) -> None:
        self.url = url
        flag = f"--server.port={url.rsplit(':', 1)[1]}"
        self._process = next(child for child in psutil.Process().children() if flag in child.cmdline())

    def cpu_seconds(self) -> float:
        return sum(self._process.cpu_times()[:2])

    def megabytes(self) -> float:
        return self._process.memory_info().rss / 1e6


@contextmanager
def desk() -> Iterator[Server]:
    with serve() as url:
        yield Server(url)


@contextmanager
def bare() -> Iterator[Server]:
    """From a folder of its own, with the same settings as the desk."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / "benchmarks/bare_app.py", folder)
        shutil.copytree(ROOT / ".streamlit", Path(folder, ".streamlit"))
        with serve([sys.executable, "-m", "streamlit", "run", "bare_app.py"], cwd=folder) as url:
            yield Server(url)


class Visitor:
    def __init__(self, server: Server, stored: str = "") -> None:
        """`stored` is the desk that this visitor's browser holds."""
        self._url, self._stored = server.url, stored
        self._input = self._page = ""
        self._cached: set[str] = set()
        self.errors: list[str] = []
        self.headline = ""

    async def arrive(self) -> None:
        address = self._url.replace("http", "ws") + "/_stcore/stream"
        self._socket = await connect(address, subprotocols=["streamlit"], max_size=None, proxy=None)
        await self._run(None)

    async def say(self, text: str) -> None:
        widget = WidgetState(id=self._input)
        widget.chat_input_value.data = text
        await self._run(widget)

    async def leave(self) -> None:
        await self._socket.close()

    async def _run(self, widget: WidgetState | None) -> None:
        request = BackMsg()
        request.rerun_script.context_info.url = self._url
        request.rerun_script.page_script_hash = self._page
        request.rerun_script.cached_message_hashes.extend(self._cached)
        request.rerun_script.widget_states.widgets.extend([widget] if widget else [])
        await self._socket.send(request.SerializeToString())
        reply = None
        while True:
            message = ForwardMsg.FromString(await self._socket.recv(decode=False))
            if message.metadata.cacheable:
                self._cached.add(message.hash)
            kind = message.WhichOneof("type")
            if kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                break
            if kind == "navigation":
                self._page = message.navigation.page_script_hash
            elif kind == "delta":
                reply = self._see(message) or reply
        if reply:
            await self._run(reply)

    def _see(self, message: ForwardMsg) -> WidgetState | None:
        """Take note of an element. The storage script's question gets the answer that a browser gives."""
        element = message.delta.new_element
        self._input = element.chat_input.id or self._input
        if element.HasField("exception") or 'role="alert"><span' in element.html.body:
            self.errors.append(element.exception.message or element.html.body)
        if '"cv-headline"' in element.html.body:
            self.headline = element.html.body
        component = element.bidi_component
        if component.component_name != "storage" or "ask" not in (data := json.loads(component.json)[0]):
            return None
        stored = {name: self._stored if name == "own" else "" for name in data["ask"]["names"]}
        event = {"event": "reply", "value": {"session": data["session"], "stored": stored}}
        trigger = f"$$STREAMLIT_INTERNAL_KEY_{component.id}__events"
        return WidgetState(id=trigger, json_trigger_value=json.dumps([event]))
