"""See what a language model is really sent, and fit a chat into its window."""

from ctxviz.chat import Chat, Message
from ctxviz.cost.auditing import audit
from ctxviz.engine import Fitter, Replay, Request, fit, fit_request, replay
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.files import load
from ctxviz.policy import Policy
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
