"""Every policy on the same chat and window, and which of them to choose."""

from ctxviz.compare.advice import ASSUMPTION, Advice, advise
from ctxviz.compare.outcomes import Comparison, Outcome, Progress
from ctxviz.compare.terms import OWN, Terms, terms_for
from ctxviz.compare.trying import compare, shortlist

__all__ = [
    "ASSUMPTION",
    "OWN",
    "Advice",
    "Comparison",
    "Outcome",
    "Progress",
    "Terms",
    "advise",
    "compare",
    "shortlist",
    "terms_for",
]
