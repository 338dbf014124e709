"""A log from a file, as it was sent: what is predicted, what was billed, and what had to be left out."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from ctxviz.cache.simulator import Served
from ctxviz.chat import Chat, Logged, Usage, excerpt, plural
from ctxviz.cost import findings
from ctxviz.cost.auditing import Audited, attempts
from ctxviz.cost.bills import Bill, Line, priced
from ctxviz.cost.calls import Table, served_of
from ctxviz.cost.pricing import Pricing
from ctxviz.cost.recorded import from_usage
from ctxviz.engine import Replay
from ctxviz.engine.recorded import recorded_setup
from ctxviz.engine.request import MAX_WINDOW
from ctxviz.errors import InputError
from ctxviz.providers.models import ESTIMATE, Model
from ctxviz.providers.table import rules_of

_NAMED = 3  # of the requests that are left out


@dataclass(frozen=True, eq=False)
class Sent:
    """The first three are in step, and hold only the requests that were not left out."""

    log: list[Logged]
    audited: list[Audited]
    models: list[Model]  # empty where no request has a price
    notes: list[str]

    def bill(self, outputs: Sequence[int] = ()) -> Bill:
        """Each request at its own model's prices. The rules named are the last one's."""
        lines = (
            priced(number, each, model, rules_of(model), outputs[number] if outputs else 0)
            for number, (each, model) in enumerate(zip(self.audited, self.models, strict=True))
        )
        estimated = any(each.estimated for each in self.audited)
        rules = rules_of(self.models[-1])
        return Bill(
            lines=tuple(lines),
            rules=rules,
            estimated=estimated,
            models=frozenset(self.models),
            source="bodies",
        )

    def recorded(self) -> Bill | None:
        """Like `bill`, for the input alone. A request whose usage has no cached figure has no line."""
        lines = tuple(
            priced(number, served_of(each.usage), model, rules_of(model))
            for number, (each, model) in enumerate(zip(self.log, self.models, strict=True))
            if each.usage and each.usage.cache_reported
        )
        rules = rules_of(self.models[-1])
        return Bill(lines=lines, rules=rules, estimated=False, source="usage") if lines else None


def as_sent(log: Sequence[Logged], chosen: Model | None = None, pricing: Pricing | None = None) -> Sent:
    """One odd request does not spoil the rest. It is an error only if none can be read."""
    pricing = pricing or Pricing.of(chosen, map(_model_of, log))
    tariffs = [pricing.of_request(each) for each in log]
    is_priced = any(tariff.model for tariff in tariffs)
    left_out: list[tuple[int, str]] = []
    offered: list[tuple[Logged, Model | None]] = []
    for each, (model, _, lacks) in zip(log, tariffs, strict=True):
        if model:
            offered.append((replace(each, body=each.body | {"model": model.name}), model))
        elif is_priced:
            left_out.append((each.record, f"No price is listed for {lacks}."))
        else:
            offered.append((each, None))
    sent = Sent([], [], [], [])
    results = attempts((each for each, _ in offered), pricing)
    for (each, model), result in zip(offered, results, strict=True):
        if isinstance(result, InputError):
            left_out.append((each.record, str(result)))
        else:
            sent.log.append(each)
            sent.audited.append(result)
            sent.models.extend([model] if model else [])
    if not sent.log:
        raise InputError("No request can be read. In record {:,}: {}".format(*left_out[-1]))
    sent.notes.extend(f"Skipped record {number:,}. {why}" for number, why in sorted(left_out)[:_NAMED])
    if len(left_out) > _NAMED:
        sent.notes.append(f"Skipped {plural(len(left_out) - _NAMED, 'more record')}.")
    if chosen and any(
        t.model and t.model.name != _model_of(each) for each, t in zip(log, tariffs, strict=True)
    ):
        sent.notes.append(f"Requests with no listed model are treated as {excerpt(chosen.name)}.")
    sent.notes.extend(filter(None, [findings.uncounted(sent.audited)]))
    return sent


def as_billed(chats: Sequence[Chat], calls: Table, pricing: Pricing) -> Sent:
    """For logs with usage but no bodies: each priced request of the chats of a table, once, as billed."""
    sent = Sent([], [], [], [])
    is_priced = calls.totals.dollars is not None
    for chat, log in zip(chats, calls.logs, strict=True):
        if not (kept := {call.usage.call for call in log.calls if call.kind == "reply"}):
            continue
        replayed = Replay.of(chat, recorded_setup(MAX_WINDOW, chat.model or ESTIMATE))
        bill = from_usage(replayed, pricing)
        places: dict[int | None, int] = {}
        for request, line in zip(replayed.requests, bill.lines if bill else (), strict=False):
            reply = replayed.reply(request)
            if not (reply and reply.usage and line.input_tokens and reply.usage.call in kept):
                continue
            usage = replace(reply.usage, model=reply.usage.model or chat.model)
            model = pricing.tariff(usage, reply.time).model
            if model or not is_priced:
                places[request.number] = len(sent.log)
                sent.log.append(Logged({}, len(sent.log) + 1, reply.time, usage))
                sent.audited.append(_audited(line, usage, model is not None, places.get(line.earlier)))
                sent.models.extend([model] if model else [])
    return sent


def _audited(line: Line, usage: Usage, is_priced: bool, earlier: int | None) -> Audited:
    served: dict[str, Any] = {field.name: getattr(line, field.name) for field in fields(Served)} | {
        "earlier": earlier
    }
    each = Audited(**served, model=usage.model, place="", estimated=False, uncounted=())
    dollars = line.buckets.uncached + line.buckets.cached + line.buckets.written
    return replace(each, dollars=dollars, lost_dollars=line.lost_dollars) if is_priced else each


def _model_of(logged: Logged) -> str:
    return str(logged.body.get("model") or "")
