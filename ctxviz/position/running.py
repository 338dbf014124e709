"""Run a test, one call at a time, so that whoever stops it keeps what was measured."""

from collections.abc import Iterator
from datetime import date
from random import Random

from ctxviz.live import Caller, Fault
from ctxviz.position import prompt
from ctxviz.position.plan import DEPTHS, Plan
from ctxviz.position.results import Results, Trial

# Enough to get past one prompt length that the server rejects at every depth.
_FAILURES_IN_A_ROW = len(DEPTHS) + 1


def begin(caller: Caller, plan: Plan) -> Results:
    today = date.today().isoformat()
    return Results(caller.host.model, today, plan.lengths, len(plan.calls), look_alikes=plan.look_alikes)


def run(caller: Caller, plan: Plan, results: Results) -> Iterator[Trial]:
    """Each trial is added to `results`, and then yielded."""
    random, failures = Random(), 0
    build = prompt.among_look_alikes if plan.look_alikes else prompt.build
    for tokens, depth in plan.calls:
        message, value = build(tokens, depth, caller.host.model, random)
        try:
            reply = caller.call([message], plan.reply_tokens)
        except Fault as fault:
            trial = Trial(tokens, depth, value, error=str(fault))
            failures = _FAILURES_IN_A_ROW if fault.lasting else failures + 1
        else:
            counted = reply.usage.input_tokens if reply.usage else None
            trial = Trial(tokens, depth, value, reply.text, cut_short=reply.cut_short, server_tokens=counted)
            failures = 0
        results.calls.append(trial)
        yield trial
        if failures >= _FAILURES_IN_A_ROW:
            return
