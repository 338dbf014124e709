"""A counted request, as the blocks that a prefix cache compares, and a memo of those already counted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from ctxviz.providers.cache_rules import Setting
from ctxviz.providers.marks import Mark


class Block(NamedTuple):
    """One tool definition, the response schema, one message, or one content block of a message."""

    where: str  # "tools[2]", "schema", "system", "messages[4]"; the blocks of one message share it
    role: str  # a message's role ("tool" for a result), or "tools" or "schema"
    kind: Literal["tool", "schema", "text", "calls", "result", "attachment", "reasoning"]
    content: str  # a digest, equal where the model reads the same thing; cache marks do not change it
    text: str  # to show a person; it holds no encoded data
    tokens: int
    mark: Mark | None = None  # a body's top-level mark is put on its last block


@dataclass(frozen=True, slots=True)
class Itemized:
    """`total` is the blocks' tokens plus a few that close the request and are never cached."""

    model: str
    total: int
    exact: bool
    uncounted: tuple[str, ...]  # what `total` leaves out, each with its place: "document in messages[0]"
    blocks: tuple[Block, ...]  # in order: tools, schema, system prompt, messages
    settings: tuple[Setting, ...]  # those that lose the cache when they change
    tool_choice: str  # "auto", "none", "required" or "tool:NAME"
    thinking: dict[str, object]  # Anthropic's setting; empty where it is off
    cache_options: dict[str, object]  # each top-level `prompt_cache_*` key, as given


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Whole shares in proportion to the weights, which add up to exactly the total."""
    if not any(weights):
        weights = [1] * len(weights)
    whole = sum(weights)
    edges = [0, *(total * running // whole for running in accumulate(weights))]
    return [end - start for start, end in pairwise(edges)]


@dataclass(slots=True)
class Counted:
    """Items that were counted together. Each entry starts with the position of its item among them."""

    blocks: list[tuple[int, Block]]
    uncounted: list[tuple[int, str]]
    exact: bool = True
    _start: int = field(default=-1, init=False)
    _placed: list[Block] = field(default_factory=list, init=False)

    def placed(self, key: str, start: int) -> list[Block]:
        """The blocks, named for their place. A message mostly stands where it stood in the last request."""
        if start != self._start:
            self._placed = [Block(f"{key}[{start + offset}]", *block[1:]) for offset, block in self.blocks]
            self._start = start
        return self._placed


class Memo:
    """Pass one to each `itemize` of a log, and a repeated message is read and tokenized only once."""

    def __init__(self, max_characters: int = 100_000_000) -> None:
        self._max_characters = max_characters
        self._characters = 0
        self._known: dict[tuple[object, str], Counted] = {}

    def get(self, rules: object, source: object, work: Callable[..., Counted], *arguments: object) -> Counted:
        key = (rules, repr(source))  # by value, since a caller may change its messages in place
        if (counted := self._known.get(key)) is None:
            if self._characters > self._max_characters:
                self._known, self._characters = {}, 0
            counted = self._known[key] = work(*arguments)
            self._characters += len(key[1])
        return counted
