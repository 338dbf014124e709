"""Take uploads within the host's memory: none goes to disk, and none is kept once it has been read."""

import inspect
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import cast

import streamlit as st
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ctxviz.files import MAX_BYTES, host
from ctxviz.files.limits import TooLarge
from ctxviz.files.loaded import Watcher
from ctxviz.ui import state
from ctxviz.ui.state import Slot

_OPTION = "server.maxUploadSize"  # in units of _MEGABYTE
_MEGABYTE = 1 << 20
_SHARE_OF_MEMORY = 12  # one upload may take a twelfth of it
_COPIES = 2  # that the web server holds while an upload arrives
_REDRAW_SECONDS = 0.2

_ROUND = Slot("upload_round", 0, outlives_erasing=True)


_parse = inspect.unwrap(MultiPartParser.parse)  # Starlette's own, even if this module is loaded again


@wraps(_parse)
async def _parse_if_there_is_room(parser: MultiPartParser) -> FormData:
    length = parser.headers.get("content-length", "")
    with host.share() as need:
        try:
            need(_COPIES * (int(length) if length.isdecimal() else config.get_option(_OPTION) * _MEGABYTE))
        except TooLarge as error:
            raise HTTPException(413, str(error)) from None
        return await cast(Awaitable[FormData], _parse(parser))


# Streamlit has no hook for uploads. Its web server would spool any past 1 MB to a temporary file, and
# would take any number of them at once.
MultiPartParser.spool_max_size = 2 * MAX_BYTES
MultiPartParser.parse = _parse_if_there_is_room  # type: ignore[method-assign,assignment]


def box(label: str) -> list[tuple[str, bytes]]:
    """Draw an empty box for files. Gives the names and contents of those just dropped in the last one."""
    most = max(host.memory_bytes() // _SHARE_OF_MEMORY // _MEGABYTE, 1)
    if most < config.get_option(_OPTION):
        config.set_option(_OPTION, most)
    uploads = state.reported(f"upload-{_ROUND.get()}") or []
    files = [(each.name, each.getvalue()) for each in uploads if hasattr(each, "getvalue")]
    if uploads and (context := get_script_run_ctx()):
        _ROUND.set(_ROUND.get() + 1)
        for each in uploads:  # or else they stay until the visitor has left
            context.uploaded_file_mgr.remove_file(context.session_id, each.file_id)  # type: ignore[attr-defined]
    st.container(key="upload").file_uploader(label, accept_multiple_files=True, key=f"upload-{_ROUND.get()}")
    return files


@contextmanager
def watched() -> Iterator[Watcher]:
    """Shows a reading's progress. Each redraw lets Streamlit end it, if its visitor has left."""
    bar = st.progress(0.0, words := "Reading. To stop, close this box.")
    done, drawn_at, is_long = 0.0, time.monotonic(), False

    def progress(share: float) -> None:
        nonlocal done, drawn_at, is_long
        done = max(done, min(share, 1.0))
        if time.monotonic() - drawn_at > _REDRAW_SECONDS:
            bar.progress(done, words)
            drawn_at, is_long = time.monotonic(), True

    try:
        with host.share() as need:
            yield Watcher(progress, need)
    finally:
        if is_long:
            host.give_back()
        bar.empty()
