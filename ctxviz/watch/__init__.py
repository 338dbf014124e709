"""Whether a detail is in a request. Recall is scored on the request, never on the reply."""

from ctxviz.text.corrections import Correction
from ctxviz.watch.details import MAX_WATCHED, checked_detail, suggest, with_detail
from ctxviz.watch.sightings import Place
from ctxviz.watch.status import Status, Watch, check, when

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
