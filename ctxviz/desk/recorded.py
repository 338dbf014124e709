"""What the desk says of a log: its bill, each request as it was sent, and a what-if beside them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ctxviz.chat import Message, plural
from ctxviz.cost import calls
from ctxviz.cost.bills import Bill, money
from ctxviz.cost.findings import percent
from ctxviz.cost.replayed import bill_for
from ctxviz.cost.running import Running, running
from ctxviz.desk.exports import logged_body
from ctxviz.desk.losses import Said
from ctxviz.engine import Replay, Request
from ctxviz.engine.events import Event, events
from ctxviz.engine.revising import unchanged
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers import catalog
from ctxviz.scenario import Scenario

_PARTS = {
    "hidden": "not in the log",
    "tools": "tool definitions",
    "system": "the system prompt",
    "results": "tool results",
    "summary": "the summary",
    "question": "the question",
}


class Money(NamedTuple):
    bill: Bill | None  # None where the requests have no price
    running: Running | None = None  # None without usage

    @property
    def totals(self) -> calls.Totals | None:
        """What a log recorded, with its delegated calls."""
        return self.running.table.totals if self.running else None

    @property
    def dollars(self) -> float | None:
        return self.totals.dollars if self.totals else self.bill.dollars if self.bill else None


class Marks(NamedTuple):
    """The compactions and clearings. An app that trims may do so in every request, and the cut shows that."""

    requests: tuple[Request, ...]
    messages: tuple[Message, ...]
    events: list[Event]
    losses: dict[int, list[Said]]  # by an event's place, once asked for


def money_of(scenario: Scenario, replay: Replay, earlier: Money | None = None) -> Money:
    """`earlier`, here and below, changes no result. It spares the work on requests that it shares."""
    model = None
    with suppress(InputError):
        model = catalog.lookup(scenario.model, scenario.prices)
    paid = running(replay, model, earlier and earlier.running) if replay.setup.as_recorded else None
    if paid is None or not paid.table.totals.requests:
        return Money(bill_for(replay, model, pause_seconds=scenario.pause_seconds) if model else None)
    # A log that gives only its totals does not say what each request paid.
    return Money(paid.bill if paid.numbers and paid.table.totals.dollars is not None else None, paid)


def marks_of(replay: Replay, earlier: Marks | None = None) -> Marks:
    earlier = earlier or Marks((), (), [], {})
    start = unchanged(earlier.requests, replay.requests)
    kept = [event for event in earlier.events if event.after.number < start]
    found = kept + [event for event in events(replay, start) if event.kind != "trim"]

    def holds(at: int) -> bool:
        """A request is planned again while its reply is being logged, but what it sent stays."""
        was, end = earlier.events[at], found[at].after.end
        is_same = was.after.end == end and was.positions == found[at].positions
        return at < len(kept) or (is_same and earlier.messages[:end] == replay.chat.messages[:end])

    losses = {at: said for at, said in earlier.losses.items() if start and at < len(found) and holds(at)}
    return Marks(replay.requests, replay.chat.messages, found, losses)


def policy_name(policy: Policy) -> str:
    name = PRESETS[policy.preset_name].label if policy.preset_name else "Your own policy"
    return f"{name}, with {plural(len(policy.pins), 'pin')}" if policy.pins else name


def is_counted(replay: Replay) -> bool:
    """Whether a request with no bill still has a sure size: its body, under the model's own tokenizer."""
    return replay.counter.exact and bool(replay.chat.log and replay.chat.log.requests)


def headline(replay: Replay, request: Request, happened: Sequence[Event]) -> str:
    if not replay.requests:
        return "This log has no request."
    name, size = f"Request {request.number + 1:,}", size_of(replay, request)
    for event in happened:
        if event.after.number == request.number and event.before and event.kind != "trim":
            return f"{name}: the app {deed(event)}, so {size_of(replay, event.before)} tokens became {size}."
    if not was_sent(replay, request):
        return f"The log ends here. A next request would hold {size} tokens."
    sent = f"{name} {'was billed' if replay.billed(request) else 'sent'} {size} tokens"
    part, tokens = max(request.sections._asdict().items(), key=lambda each: each[1])
    return (
        f"{sent}, of which about {percent(tokens / (request.input_tokens or 1))} is {_PARTS.get(part, part)}."
    )


def was_sent(replay: Replay, request: Request) -> bool:
    """What follows a log's last reply may never have gone out, unless the log has its body."""
    return request.reply_tokens is not None or logged_body(replay, request) is not None


def size_of(replay: Replay, request: Request) -> str:
    is_sure = replay.billed(request) or is_counted(replay)
    return f"{'' if is_sure else 'about '}{request.input_tokens:,}"


def deed(event: Event) -> str:
    count = len(event.positions)
    if event.kind == "clearing":
        return f"cleared {plural(count, 'tool result')}"
    return f"compacted {plural(count, 'message')}" if count else "began from a summary"


def bill_sentence(replay: Replay, paid: Money) -> str:
    if paid.totals:
        return paid.totals.sentence()
    sent = sum(request.input_tokens for request in replay.requests)
    price = f", which would cost about {money(paid.bill.dollars)}" if paid.bill else ""
    return (
        f"The log has no usage, so its bill is not known. We count {sent:,} tokens "
        f"in {plural(len(replay.requests), 'request')}{price}."
    )


def beside(what_if: Replay, its: Money, recorded: Replay, paid: Money) -> str:
    """The chat's own requests both ways. No policy changes the delegated calls, so they stand apart."""

    is_billed = any(map(recorded.billed, recorded.requests))
    # A request that the log has no bill for, or that was typed since, counts on neither side.
    numbers = [r.number for r in recorded.requests if recorded.billed(r) or not is_billed]

    def figures(replay: Replay, bill: Bill | None) -> str:
        tokens = f"{sum(replay.requests[number].input_tokens for number in numbers):,} tokens"
        if bill is None:
            return tokens
        # A what-if gets the hits that its model promises, so caching alone can set the two prices apart.
        lines = [bill.lines[number] for number in numbers]
        hits = sum(line.cached_tokens for line in lines) / (sum(line.input_tokens for line in lines) or 1)
        cached = f", {percent(hits)} cached" * bill.hits_known
        return f"{tokens}{cached}, {money(sum(line.dollars for line in lines))}"

    would_be = figures(what_if, its.bill)
    if overflows := sum(not what_if.requests[number].fits for number in numbers):
        would_be += f", but {plural(overflows, 'request')} would not fit"
    was = figures(recorded, paid.bill) + ", estimated" * (not is_billed)
    if paid.bill and (others := paid.bill.other_lines):
        dollars = sum(line.dollars for line in others)
        was += f", plus {f'{money(dollars)} for ' * bool(dollars)}{plural(len(others), 'other call')}"
    return f"Estimated: {would_be}. As recorded: {was}."


def loss_sentence(said: Sequence[Said]) -> str:
    rules, others = [each for each in said if each.is_rule], [each for each in said if not each.is_rule]
    tallies = []
    for noun, group in (("rule", rules), ("other sentence" if rules else "sentence", others)):
        findings = Counter(each.finding for each in group)
        doubts = ", ".join(f"{findings[name]:,} {name}" for name in ("not found", "unsure") if findings[name])
        tallies += [f"Your {plural(len(group), noun)}: {doubts or 'none seems lost'}."] * bool(group)
    return " ".join(tallies) or "It replaced no sentence of yours."
