"""Refuse, before the work, a replay whose notes would be far larger than a preset's on many requests."""

from ctxviz.engine.ledger import Ledger
from ctxviz.engine.request import Setup
from ctxviz.errors import InputError
from ctxviz.policy import Policy

MOST_EXTRA_TOKENS = 5_000_000

_USUAL = Policy()


def check(ledger: Ledger, setup: Setup) -> None:
    """Each turn may rebuild a note, which is no longer than its allowance or than the chat so far."""
    policy = setup.policy
    summary = min(int(setup.window * policy.summary_share), policy.summary_cap)
    search = min(int(setup.window * policy.retrieve_share), policy.retrieve_cap)
    if summary <= _USUAL.summary_cap and search <= _USUAL.retrieve_cap:
        return
    is_limited = policy.max_turns is not None or policy.max_messages is not None
    fitting = 0 if is_limited else max(0, setup.window - setup.reserve - summary - search)
    chunk = (1 - policy.low_mark) * fitting  # what a cut frees, and so what passes between two summaries
    extra, summarized = 0, 0
    for start in ledger.turn_starts:
        if (before := ledger.whole.sums[start]) > fitting:
            extra += max(0, min(search, before) - _USUAL.retrieve_cap)
            if before - summarized > chunk:
                extra, summarized = extra + max(0, min(summary, before) - _USUAL.summary_cap), before
    if extra > MOST_EXTRA_TOKENS:
        raise InputError(
            f"With caps this high, a replay of this chat would build up to {extra:,} more tokens of "
            f"summaries and search results than with the usual ones, and the limit is {MOST_EXTRA_TOKENS:,}. "
            "Lower the summary cap or the retrieval cap, or shorten the chat."
        )
