"""`fit_request`: a whole request body, made to fit and given back in its own dialect."""

from collections import Counter as Tally
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from ctxviz.chat import Chat, Json, Message
from ctxviz.engine import layout
from ctxviz.engine.fitting import answered_requests, as_unit, next_request
from ctxviz.engine.own import Own
from ctxviz.engine.planner import Planner
from ctxviz.engine.request import Setup
from ctxviz.errors import DoesNotFit
from ctxviz.policy import Policy, as_policy
from ctxviz.providers.blocks import Itemized, Memo, apportion
from ctxviz.providers.body import Body, read_body
from ctxviz.providers.counter import Counter
from ctxviz.providers.counting import counted_as, itemize
from ctxviz.providers.objects import as_json_body
from ctxviz.providers.rewriting import Dialect, Unit, dialect_of
from ctxviz.providers.table import counter_for

_TRIES = 8


def fit_request(
    body: Json, policy: Policy | str, *, window: int, reserve: int = 0, model: str | None = None
) -> Json:
    """Take a body for OpenAI chat, OpenAI Responses or Anthropic with the whole chat, and return one to send.

    It is counted by `model`, or else by its own. Pins count its messages or input items from 0. The body is
    not changed. Raises `DoesNotFit` if what must be sent leaves no room for the reserve.
    """
    body = as_json_body(body)
    sent = _fitted(counted_as(body, model), policy, window, reserve)
    return {key: body[key] if key == "model" else sent[key] for key in sent if key != "model" or key in body}


def _fitted(body: Json, policy: Policy | str, window: int, reserve: int) -> Json:
    read, memo = read_body(body), Memo()
    counted = itemize(body, memo)
    dialect = dialect_of(read)
    units = list(dialect.units(read))
    policy = as_policy(policy)
    # What OpenAI compacted can be read by no one else, so it cannot be summarized again.
    held = policy.pins | {at for at, item in enumerate(read.items) if item.get("type") == "compaction"}
    pins = frozenset(at for at, unit in enumerate(units) if not held.isdisjoint(unit.places))
    setup = Setup(replace(policy, pins=pins), window, reserve, read.model, shape=dialect.shape)
    needs_shape = setup.is_portable and not dialect.server_joins_turns
    hosted = _hosted_tokens(read, dialect)
    if counted.total + sum(hosted) <= setup.most_tokens and not (
        needs_shape or _acts_with_room_to_spare(policy)
    ):
        return deepcopy(body)

    counter = _BodyCounter(read, counted, hosted, units)
    for attempt in range(1, _TRIES + 1):
        sent = body | _planned(read, dialect, units, setup, counter)
        excess = itemize(sent, memo).total + sum(_hosted_tokens(read_body(sent), dialect)) - setup.most_tokens
        if excess <= 0:
            return deepcopy(sent)
        counter.request_tokens += excess * attempt  # our sum of the parts was short of the count of the whole
    raise DoesNotFit(
        f"The request is still {excess:,} tokens too large. Raise the window, or lower the reserve."
    )


def _hosted_tokens(body: Body, dialect: Dialect) -> list[int]:
    """For each item, an estimate of the hosted tools' calls and results, which `itemize` leaves uncounted."""
    texts = map(dialect.hosted_text, body.items)
    return [counter_for(body.model).text(text) if text else 0 for text in texts]


def _acts_with_room_to_spare(policy: Policy) -> bool:
    limits = (policy.max_turns, policy.max_messages)
    return policy.record or policy.timestamp != "none" or limits != (None, None)


def _planned(body: Body, dialect: Dialect, units: list[Unit], setup: Setup, counter: Counter) -> Json:
    messages = tuple(unit.message for unit in units)
    planner = Planner(Chat(messages, tools=body.tools), setup, Own(counter=counter))
    *_, last = None, *answered_requests(planner, messages, None)
    groups = layout.groups(planner.frame, next_request(planner, last, setup))
    return dialect.written(body, [as_unit(planner, group, dialect, units.__getitem__) for group in groups])


class _BodyCounter(Counter):
    """Gives each message what it costs in this very body, with its settings and its dialect's wrappers."""

    def __init__(self, body: Body, counted: Itemized, hosted: list[int], units: list[Unit]) -> None:
        self._model = counter_for(body.model)
        by_place = Tally({f"{body.items_key}[{at}]": tokens for at, tokens in enumerate(hosted)})
        for block in counted.blocks:
            by_place[block.where] += block.tokens
        sharing: dict[range, list[Message]] = {}
        for unit in units:
            sharing.setdefault(unit.places, []).append(unit.message)
        self._known: dict[int, int] = {}
        for places, messages in sharing.items():
            names = [f"{body.items_key}[{at}]" for at in places] or [body.system_key]
            shares = apportion(
                sum(by_place[name] for name in names), list(map(self._model.message, messages))
            )
            self._known |= zip(map(id, messages), shares, strict=True)
        self._tools = sum(block.tokens for block in counted.blocks if block.kind == "tool")
        self.request_tokens = counted.total + sum(hosted) - self._tools - sum(self._known.values())

    def text(self, text: str) -> int:
        return self._model.text(text)

    def message(self, message: Message) -> int:
        known = self._known.get(id(message))
        return self._model.message(message) if known is None else known

    def results(self, caller: Message | None, results: Sequence[Message]) -> list[int]:
        if all(id(result) in self._known for result in results):
            return list(map(self.message, results))
        return self._model.results(caller, results)

    def tools(self, tools: Sequence[Json], first: Message | None) -> int:
        return self._tools
