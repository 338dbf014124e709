"""The position test: plant a fresh value at a known depth of a prompt, and ask a real model for it."""

from ctxviz.position.plan import Plan, Terms, terms
from ctxviz.position.results import Results, Tally, Trial
from ctxviz.position.running import begin, run

__all__ = ["Plan", "Results", "Tally", "Terms", "Trial", "begin", "run", "terms"]
