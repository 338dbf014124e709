"""A real model on the pages. With none set, all of this draws nothing."""

from ctxviz.ui.live.memory import record_button, summary_button
from ctxviz.ui.live.session import IS_ON, caller, caps, chosen, follow_shape, switch
from ctxviz.ui.live.streaming import (
    ask,
    ask_turn,
    collect,
    failure,
    is_pending,
    is_queued,
    stop,
    stream_pending,
)

__all__ = [
    "IS_ON",
    "ask",
    "ask_turn",
    "caller",
    "caps",
    "chosen",
    "collect",
    "failure",
    "follow_shape",
    "is_pending",
    "is_queued",
    "record_button",
    "stop",
    "stream_pending",
    "summary_button",
    "switch",
]
