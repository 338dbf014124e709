"""Whether a detail is in a request. Recall is scored on the request, never on the reply."""

from ctxviz.watch.corrections import Correction
from ctxviz.watch.matching import MAX_WATCHED, checked_detail, with_detail
from ctxviz.watch.sightings import Place
from ctxviz.watch.status import Status, Watch, check, when
from ctxviz.watch.suggestions import suggest

__all__ = [
    "MAX_WATCHED",
    "Correction",
    "Place",
    "Status",
    "Watch",
    "check",
    "checked_detail",
    "suggest",
    "when",
    "with_detail",
]
