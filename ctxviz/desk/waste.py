"""What fills a request, and what a chat pays for without needing it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ctxviz.chat import Json, Message, excerpt, plural
from ctxviz.cost.bills import Bill
from ctxviz.engine import Replay, Request

LARGE_RESULT_TOKENS = 2000
_REPEAT_CHARACTERS = 200  # shorter texts repeat by chance: "ok", "Got it."


class Filling(NamedTuple):
    """The tokens of one request, three ways. Each list runs from the largest down."""

    by_role: list[tuple[str, int]]
    by_tool: list[tuple[str, int]]
    by_message: list[tuple[str, int]]


class Waste(NamedTuple):
    kind: str
    found: str
    tokens: int  # over every request that carried them
    dollars: float | None  # None where the model has no price


def filling(replay: Replay, request: Request) -> Filling:
    sections = request.sections
    roles = Counter({"not in the log": sections.hidden, "tool definitions": sections.tools})
    roles["the provider's own"] = replay.counter.request_tokens
    tools: Counter[str] = Counter()
    messages: Counter[str] = Counter()
    called: dict[str, str] = {}
    for number, (message, tokens, section, position) in enumerate(replay.parts(request), 1):
        roles[message.role] += tokens
        called |= {call.id: call.name for call in message.calls}
        for call in message.calls:
            tools[call.name] += tokens // len(message.calls)
        if message.role == "tool":
            tools[called.get(message.call_id) or message.name or "unnamed"] += tokens
        turn = replay.turn_of(position) if position is not None else 0
        messages[f"{number}. {f'turn {turn}, {message.role}' if turn else section}: {_gist(message)}"] = (
            tokens
        )
    roles["reasoning that the log lacks"] = request.input_tokens - roles.total() if sections.reasoning else 0
    return Filling((+roles).most_common(), tools.most_common(), messages.most_common())


def waste(replay: Replay, bill: Bill | None) -> list[Waste]:
    """Each token is priced at its request's average price of input, so caching is counted."""
    rates = [
        (line.buckets.uncached + line.buckets.cached + line.buckets.written) / (line.input_tokens or 1)
        for line in (bill.lines if bill else ())
    ]
    rate_sums = [0.0, *accumulate(rates)]

    def priced(kind: str, found: str, carried: Iterable[tuple[int, range]]) -> Waste:
        spans = [(tokens, requests) for tokens, requests in carried if requests]
        total = sum(tokens * len(requests) for tokens, requests in spans)
        if bill is None:
            return Waste(kind, found, total, None)
        return Waste(kind, found, total, sum(n * (rate_sums[r.stop] - rate_sums[r.start]) for n, r in spans))

    messages, tools = replay.chat.messages, replay.chat.tools
    called = {call.name for message in messages for call in message.calls}
    unused = [_name(tool) for tool in tools if _name(tool) not in called]
    used = [tool for tool in tools if _name(tool) in called]
    unused_tokens = replay.counter.tools(tools, None) - replay.counter.tools(used, None)
    large = [
        (excess, replay.sent_whole_in(position))
        for position, message in enumerate(messages)
        if message.role == "tool" and (excess := replay.tokens(position) - LARGE_RESULT_TOKENS) > 0
    ]
    repeats = _repeats(replay, messages)
    return [
        priced(
            "Tools never called",
            excerpt(", ".join(unused), 120) or "none",
            [(unused_tokens, range(len(replay.requests)))],
        ),
        priced(f"Results past {LARGE_RESULT_TOKENS:,} tokens", plural(len(large), "result"), large),
        priced("Text sent twice", plural(len(repeats), "message"), repeats),
    ]


def _repeats(replay: Replay, messages: Sequence[Message]) -> list[tuple[int, range]]:
    """Each later copy of a text, with the requests that carry the copy before it too."""
    last_seen: dict[str, int] = {}
    repeats = []
    for position, message in enumerate(messages):
        if len(message.text) < _REPEAT_CHARACTERS:
            continue
        if message.text in last_seen:
            copy, original = replay.sent_whole_in(position), replay.sent_whole_in(last_seen[message.text])
            if both := range(copy.start, min(copy.stop, original.stop)):
                repeats.append((replay.tokens(position), both))
        last_seen[message.text] = position
    return repeats


def _name(tool: Json) -> str:
    function = tool.get("function")
    return str((function if isinstance(function, dict) else tool).get("name") or tool.get("type"))


def _gist(message: Message) -> str:
    return excerpt(message.text or ", ".join(call.name for call in message.calls), 50)
