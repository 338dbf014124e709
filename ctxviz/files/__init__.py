"""Open the chat files that people have: one reader a format, found from content, behind `load`."""

from ctxviz.files.limits import MAX_BYTES
from ctxviz.files.loaded import ListedChat, Loaded
from ctxviz.files.opening import load

__all__ = ["MAX_BYTES", "ListedChat", "Loaded", "load"]
