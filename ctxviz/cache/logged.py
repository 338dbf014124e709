"""A provider's cache as the requests of a log arrive one by one: where each writes, and what it can read."""

from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ctxviz.cache import changes
from ctxviz.cache.prefixes import Branch, Leg, Use, extend, follow
from ctxviz.cache.simulator import Arrival, Served, Stored, common_length, common_tokens, serve
from ctxviz.providers.blocks import Block, Itemized
from ctxviz.providers.cache_rules import LOOKBACK, MOST_MARKS, Rules, Setting
from ctxviz.providers.counter import Counter
from ctxviz.providers.table import counter_for

_SPARED = {"everything": (), "system": ("tools",), "messages": ("tools", "schema", "system", "developer")}


class Marks(NamedTuple):
    """A depth counts blocks from the request's start."""

    lifetimes: dict[int, float]  # by the depth of each mark
    readable: set[int]


class LogCache:
    def __init__(self) -> None:
        self._roots: dict[str, Branch] = defaultdict(Branch)  # each model has a cache of its own
        self._sent: list[tuple[str, Leg]] = []  # each request's model, and where it ends in the tree
        self._settings: list[tuple[Setting, ...]] = []  # of each request
        self._last_sender: dict[str, int] = {}  # by a block's content
        self._blocks: dict[str, Block] = {}  # one copy of each, however many branches repeat it

    def send(self, request: Itemized, time: float, rules: Rules) -> tuple[Served, str, str]:
        """What the cache does with the next request, where it first differs, and any setting that changed."""
        blocks, counter = keyed_blocks(request), counter_for(request.model)
        sums = list(accumulate((block.tokens for block in blocks), initial=0))
        legs = follow(self._roots[request.model], blocks)
        depth = legs[-1].depth
        marks = marks_of(request, rules) if rules.reuse == "marks" else Marks({}, set())
        if rules.reuse == "marks":
            stored = list(_marked(legs, marks, sums, time))
            offered = sums[max(marks.lifetimes, default=0)]
        else:
            stored = list(_visited(legs, sums, time))
            offered = sums[-1]
        if rules.reuse == "tokens" and depth < len(blocks):
            stored += _begun(legs[-1], blocks[depth], sums[depth], time, counter)
        long = [at for at, seconds in marks.lifetimes.items() if seconds > rules.lifetime_seconds]
        arrival = Arrival(
            request.total,
            offered,
            long_tokens=sums[max(long, default=0)],
            shared_tokens=max([sums[depth], *(prefix.tokens for prefix in stored)]),
            stored=stored,
        )
        place = setting = ""
        if closest := self._closest(legs[-1], blocks, counter):
            resent, earlier, old = closest
            same_model = self._sent[earlier][0] == request.model
            change = changes.change(old, blocks) if same_model else "model"
            if change == "settings":
                setting = changed_setting(self._settings[earlier], request.settings)
            if change and same_model:
                place = blocks[changes.shared_depth(old, blocks)].where
            arrival = arrival._replace(earlier=earlier, resent_tokens=resent, change=change)
        served = serve(arrival, rules)

        use = Use(len(self._sent), time, automatic_lifetime(request, rules))
        legs = extend(legs, [self._blocks.setdefault(b.content, b) for b in blocks[depth:]], use)
        if marks.lifetimes:
            _write(legs, marks, sums, served.cached_tokens, use, rules)
        self._sent.append((request.model, legs[-1]))
        self._settings.append(request.settings)
        self._last_sender |= dict.fromkeys((block.content for block in blocks), use.number)
        return served, place, setting

    def _closest(
        self, fork: Leg, blocks: Sequence[Block], counter: Counter
    ) -> tuple[int, int, list[Block]] | None:
        """The earlier request with most of this one's text. Where chats interleave, it is not the last."""
        votes: Tally[int] = Tally()
        for block in blocks[fork.depth :]:
            if block.content in self._last_sender:
                votes[self._last_sender[block.content]] += block.tokens
        visit = fork.branch.newest_visit(fork.depth)
        numbers = {visit.number if visit else len(self._sent) - 1, *dict(votes.most_common(1))} - {-1}
        found = []
        for number in numbers:
            branch, depth = self._sent[number][1]
            old = branch.request(depth)
            found.append((changes.resent_tokens(old, blocks, counter), number, old))
        return max(found, default=None)


def keyed_blocks(request: Itemized) -> Sequence[Block]:
    """Each setting joins the digest of the first block that a change of it loses."""
    blocks = list(request.blocks)
    for name, value, loses in request.settings:
        at = next((at for at, block in enumerate(blocks) if block.role not in _SPARED[loses]), None)
        if at is not None:
            blocks[at] = blocks[at]._replace(content=f"{blocks[at].content} {name}={value}")
    return blocks


def changed_setting(old: Sequence[Setting], new: Sequence[Setting]) -> str:
    return " and ".join(sorted({setting.name for setting in set(old) ^ set(new)}))


def _visited(legs: list[Leg], sums: list[int], time: float) -> Iterator[Stored]:
    """The longest prefix that each earlier request shares with this one."""
    deepest = {use: min(left, depth) for branch, depth in legs for left, use in branch.visits.items()}
    for use, depth in deepest.items():
        yield Stored(sums[depth], time - use.time, use.lifetime_seconds)


def _begun(fork: Leg, block: Block, before: int, time: float, counter: Counter) -> list[Stored]:
    """The shared prefix runs on into the first block that differs, as far as its text is the same."""
    alike = [
        (time - use.time <= use.lifetime_seconds, common_length(other.text, block.text), use, other.text)
        for other, use in fork.onward()
        if other.role == block.role and other.content.partition(" ")[2] == block.content.partition(" ")[2]
    ]
    if not alike:
        return []
    *_, use, text = max(alike)
    tokens = before + common_tokens(counter, text, block.text, block.tokens)
    return [Stored(tokens, time - use.time, use.lifetime_seconds)]


def _marked(legs: list[Leg], marks: Marks, sums: list[int], time: float) -> Iterator[Stored]:
    for branch, depth in legs:
        for at, use in branch.marks.items():
            if at <= depth and at in marks.readable:
                yield Stored(sums[at], time - use.time, use.lifetime_seconds)


def _write(legs: list[Leg], marks: Marks, sums: list[int], cached: int, use: Use, rules: Rules) -> None:
    """Renew what was read, and store each marked prefix that is long enough."""
    for branch, depth in legs:
        for at, old in branch.marks.items():
            if at <= depth and sums[at] <= cached and use.time - old.time <= old.lifetime_seconds:
                branch.marks[at] = Use(use.number, use.time, old.lifetime_seconds)
        for at, seconds in marks.lifetimes.items():
            if branch.start < at <= depth and sums[at] >= rules.minimum:
                renewed = branch.marks.get(at)
                if not (renewed and renewed.number == use.number):
                    branch.marks[at] = Use(use.number, use.time, seconds)


def marks_of(request: Itemized, rules: Rules) -> Marks:
    blocks, options = request.blocks, _options(request)
    ttls = {depth: block.mark.ttl for depth, block in enumerate(blocks, 1) if block.mark}
    if rules.marks_itself and options.get("mode") != "explicit":
        endings = [depth for depth, block in enumerate(blocks, 1) if block.role in ("user", "tool")]
        ttls = dict.fromkeys(endings[-1:], "") | ttls
    lifetimes = {
        depth: rules.long_lifetime_seconds
        if (ttls[depth] or options.get("ttl")) == rules.long_ttl
        else rules.lifetime_seconds
        for depth in sorted(ttls)[-MOST_MARKS:]
    }
    places = list(accumulate(_starts_a_place(blocks, rules), initial=0)) if lifetimes else []
    readable = set()
    for mark in lifetimes:
        depth = mark
        while depth and places[mark] - places[depth] < LOOKBACK:
            readable.add(depth)
            depth -= 1
    return Marks(lifetimes, readable)


def automatic_lifetime(request: Itemized, rules: Rules) -> float:
    """OpenAI lets a request decline the longer retention."""
    retention = str(request.cache_options.get("prompt_cache_retention")).replace("-", "_")
    return (
        min(rules.lifetime_seconds, rules.in_memory_seconds)
        if retention == "in_memory"
        else rules.lifetime_seconds
    )


def _options(request: Itemized) -> dict[str, object]:
    options = request.cache_options.get("prompt_cache_options")
    return options if isinstance(options, dict) else {}


def _starts_a_place(blocks: Sequence[Block], rules: Rules) -> list[bool]:
    """OpenAI looks back over the ends of user messages and results, and Anthropic over blocks."""
    if rules.marks_itself:
        pairs = pairwise([*blocks, blocks[0]._replace(where="")])
        return [block.role in ("user", "tool") and block.where != after.where for block, after in pairs]
    runs = (b.kind == before.kind and b.kind in ("calls", "result") for before, b in pairwise(blocks))
    return [True, *(not joins for joins in runs)]
