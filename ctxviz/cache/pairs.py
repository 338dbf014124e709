"""Two requests side by side: what they share, and the exact place where they part."""

from typing import NamedTuple

from ctxviz.cache.changes import shared_depth
from ctxviz.cache.logged import keyed_blocks
from ctxviz.cache.replayed import prefix_tokens
from ctxviz.cache.simulator import common_length, common_tokens
from ctxviz.chat import Json
from ctxviz.engine import Part, Replay, Request
from ctxviz.providers.blocks import Block
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.counting import itemize
from ctxviz.providers.table import counter_for

_BEFORE, _AFTER = 40, 110  # characters shown either side of the difference
_NOTES = {
    "clock": "the timestamp",
    "facts": "the facts",
    "record": "the record",
    "summary": "the summary",
    "retrieved": "the retrieved text",
    "system": "the system prompt",
}


class Side(NamedTuple):
    input_tokens: int
    place: str  # of the first message that differs; empty where this request has no more
    text: str  # of that message


class Pair(NamedTuple):
    shared_tokens: int  # they may run on into the first message that differs
    earlier: Side
    later: Side

    @property
    def offset(self) -> int:
        """How many characters the two differing messages still have in common."""
        return common_length(self.earlier.text, self.later.text)

    def around(self, side: Side) -> tuple[str, str]:
        """A side's text just before the difference, and from it on."""
        at, text = self.offset, side.text
        before = "…" * (at > _BEFORE) + text[max(0, at - _BEFORE) : at]
        return before, text[at : at + _AFTER] + "…" * (len(text) > at + _AFTER)


def replayed_pair(replay: Replay, earlier: Request, later: Request, rules: Rules) -> Pair:
    shared = replay.shared(later, earlier)

    def side(request: Request, part: Part | None) -> Side:
        if part is None:
            return Side(request.input_tokens, "", "")
        message = part.message
        place = _NOTES.get(part.section) or f"{message.role}, turn {replay.turn_of(part.position or 0):,}"
        lines = [message.text, *(f"{call.name}({call.arguments})" for call in message.calls)]
        return Side(request.input_tokens, place, "\n".join(filter(None, lines)))

    tokens = prefix_tokens(replay, shared, rules)
    return Pair(tokens, side(earlier, shared.earlier), side(later, shared.later))


def logged_pair(earlier: Json, later: Json) -> Pair:
    old, new = itemize(earlier), itemize(later)
    if old.model != new.model:
        return Pair(0, Side(old.total, "the model", old.model), Side(new.total, "the model", new.model))
    depth = shared_depth(keyed_blocks(old), keyed_blocks(new))

    def side(total: int, rest: tuple[Block, ...]) -> Side:
        if not rest:
            return Side(total, "", "")
        where, role = rest[0].where, rest[0].role
        return Side(total, where if where.startswith(role) else f"{where}, {role}", rest[0].text)

    shared = sum(block.tokens for block in new.blocks[:depth])
    for a, b in zip(old.blocks[depth : depth + 1], new.blocks[depth : depth + 1], strict=False):
        if a.role == b.role and a.text != b.text:
            shared += common_tokens(counter_for(new.model), a.text, b.text, b.tokens)
    return Pair(shared, side(old.total, old.blocks[depth:]), side(new.total, new.blocks[depth:]))
