"""See what a language model is really sent, and fit a chat into its window."""

from importlib import import_module
from typing import TYPE_CHECKING

from ctxviz.chat import Chat, Message
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.policy import Policy

if TYPE_CHECKING:
    from ctxviz.cost.auditing import audit
    from ctxviz.engine import Fitter, Replay, Request, fit, fit_request, replay
    from ctxviz.files import load
    from ctxviz.providers.counting import count

__all__ = [
    "Chat",
    "DoesNotFit",
    "Fitter",
    "InputError",
    "Message",
    "Policy",
    "Replay",
    "Request",
    "audit",
    "count",
    "fit",
    "fit_request",
    "load",
    "replay",
]

# These load on first use, so that a command which needs no engine, such as `bill`, starts quickly.
_HOMES = {"audit": "cost.auditing", "count": "providers.counting", "load": "files"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ctxviz' has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"ctxviz.{_HOMES.get(name, 'engine')}"), name)
        return found

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
