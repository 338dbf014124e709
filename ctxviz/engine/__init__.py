"""Work out every request that an app would send for a chat."""

from ctxviz.engine.fitting import Fitter, fit
from ctxviz.engine.fitting_bodies import fit_request
from ctxviz.engine.layout import Part, Shared
from ctxviz.engine.replaying import Replay, replay
from ctxviz.engine.request import Request, Sections, Setup, SummaryCall, Verdict, digest

__all__ = [
    "Fitter",
    "Part",
    "Replay",
    "Request",
    "Sections",
    "Setup",
    "Shared",
    "SummaryCall",
    "Verdict",
    "digest",
    "fit",
    "fit_request",
    "replay",
]
