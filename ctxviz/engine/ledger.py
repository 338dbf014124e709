"""Each message counted once, with running sums, so that any stretch is priced in constant time."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from ctxviz.chat import Message
from ctxviz.policy import Policy
from ctxviz.providers.counter import Counter

PLACEHOLDER = "[Old result cleared. Call the tool again if needed.]"
CUT_MARK = "\n[… {:,} characters cut here to fit the window …]\n"

_MARGIN = 32  # tokens, for a timestamp and what the portable shape adds
_SHORTEST = 2 * len(CUT_MARK)


@dataclass(slots=True)
class Track:
    """A row of messages as they would be sent, with their positions in the chat."""

    positions: list[int] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    sums: list[int] = field(default_factory=lambda: [0])

    def add(self, position: int, message: Message, tokens: int) -> None:
        self.positions.append(position)
        self.messages.append(message)
        self.sums.append(self.sums[-1] + tokens)

    def between(self, start: int, stop: int) -> int:
        return self.sums[stop] - self.sums[start]

    def before(self, position: int) -> int:
        """How many of these messages stand before a position in the chat."""
        return bisect_left(self.positions, position)


class Run(NamedTuple):
    """Messages in a row, sent as they stand on a track."""

    track: Track
    start: int
    stop: int


class Ledger:
    """Every query names a position, so later messages never affect an earlier request.

    A block is the least that can be cut: one message, or a call with its results. A held message is
    sent wherever the cut stands: an instruction, a pin, or the first message. The rest are loose.
    """

    def __init__(self, counter: Counter, policy: Policy) -> None:
        self._counter = counter
        self._policy = policy
        self.whole = Track()
        self.stubbed = Track() if policy.clear_tools else self.whole
        self.held = Track()
        self.held_positions: set[int] = set()
        self.pinned: set[int] = set()
        self.room = 0  # for the messages of one request
        self.prompt_end = 0  # the leading instructions are the system prompt
        self.block_starts: list[int] = []
        self.call_starts: list[int] = []
        self.turn_starts: list[int] = []
        self.spoken: list[int] = []
        self.results: list[int] = []
        self.compactions: list[int] = []
        self.instruction_sums = [0]
        self._loose_sums = [0]
        self._result_sums = [0]

    def __len__(self) -> int:
        return len(self.whole.messages)

    def can_extend(self, messages: Sequence[Message]) -> bool:
        """Not if these messages would join a block that is already counted, or the system prompt."""
        first_reply = next((m for m in messages if m.role in ("assistant", "tool")), None)
        in_prompt = self.prompt_end == len(self)
        joins = first_reply is not None and first_reply.role == "tool"
        return not (in_prompt or joins or self.whole.messages[-1].calls)

    def extend(self, messages: Sequence[Message]) -> None:
        for block in _blocks(messages):
            start = len(self)
            self.block_starts.append(start)
            if block[0].calls:
                self.call_starts.append(start)
            pinned = not self._policy.pins.isdisjoint(range(start, start + len(block)))
            sizes = self._count(block)
            if self._policy.shorten_results:
                block, sizes = self._shortened(block, sizes)
            stubs = [stub(m) for m in block] if self._policy.clear_tools and not pinned else block
            stub_sizes = sizes if stubs == block else self._count(stubs)
            for message, tokens, short, short_tokens in zip(block, sizes, stubs, stub_sizes, strict=True):
                if self._policy.clear_tools:
                    self.stubbed.add(len(self), short, short_tokens)
                self._add(message, tokens, pinned)

    def forget_from(self, start: int) -> None:
        """Take back the block that begins here, and all after it."""
        for track in (self.whole, self.stubbed, self.held):
            kept = track.before(start)
            del track.positions[kept:], track.messages[kept:], track.sums[kept + 1 :]
        starts = (self.block_starts, self.call_starts, self.turn_starts)
        for positions in (*starts, self.spoken, self.results, self.compactions):
            del positions[bisect_left(positions, start) :]
        for marked in (self.held_positions, self.pinned):
            marked.difference_update(range(start, len(self._loose_sums)))
        for sums in (self.instruction_sums, self._loose_sums, self._result_sums):
            del sums[start + 1 :]

    def _shortened(self, block: list[Message], sizes: list[int]) -> tuple[list[Message], list[int]]:
        """A call that could not be sent even with no history has its results cut to half of that room."""
        question = (
            self.loose_tokens(self.turn_starts[-1], self.turn_starts[-1] + 1) if self.turn_starts else 0
        )
        room = self.room - self.held_tokens(len(self)) - question - _MARGIN
        results = [at for at, message in enumerate(block) if message.role == "tool"]
        if sum(sizes) <= room or not results:
            return block, sizes
        share = (room - sum(sizes) + sum(sizes[at] for at in results)) // (2 * len(results))
        short = list(block)
        while over := [at for at in results if sizes[at] > share and len(short[at].text) > _SHORTEST]:
            for at in over:
                short[at] = _with_middle_cut(block[at], min(0.9, share / sizes[at]) * len(short[at].text))
            sizes = self._count(short)
        return short, sizes

    def _count(self, block: list[Message]) -> list[int]:
        if len(block) == 1 and block[0].role != "tool":
            return [self._counter.message(block[0])]
        sizes: list[int] = []
        caller = None
        for are_results, group in groupby(block, key=lambda m: m.role == "tool"):
            run = list(group)
            if are_results:
                sizes += self._counter.results(caller, run)
            else:
                sizes += map(self._counter.message, run)
                caller = run[-1] if run[-1].calls else None
        return sizes

    def _add(self, message: Message, tokens: int, pinned: bool) -> None:
        position = len(self)
        instruction = message.is_instruction
        first = self._policy.keep_first and message.role == "user" and not self.turn_starts
        held = instruction or pinned or first
        self.whole.add(position, message, tokens)
        if instruction and position == self.prompt_end:
            self.prompt_end += 1
        elif held:
            self.held.add(position, message, tokens)
        if held:
            self.held_positions.add(position)
        if not instruction:
            self.spoken.append(position)
            if pinned:
                self.pinned.add(position)
        if message.role == "user":
            self.turn_starts.append(position)
        elif message.role == "tool":
            self.results.append(position)
        elif message.injected == "compaction":
            self.compactions.append(position)
        loose = 0 if held else tokens
        self.instruction_sums.append(self.instruction_sums[-1] + (tokens if instruction else 0))
        self._loose_sums.append(self._loose_sums[-1] + loose)
        self._result_sums.append(self._result_sums[-1] + (loose if message.role == "tool" else 0))

    def tokens(self, position: int) -> int:
        return self.whole.between(position, position + 1)

    def held_tokens(self, end: int) -> int:
        """Of every held message before `end`, the system prompt included."""
        return self.whole.sums[end] - self._loose_sums[end]

    def loose_tokens(self, start: int, end: int, cleared: int = 0) -> int:
        return self._loose_sums[end] - self._loose_sums[start] - self._saved(start, cleared)

    def result_tokens(self, start: int, end: int, cleared: int) -> int:
        return self._result_sums[end] - self._result_sums[start] - self._saved(start, cleared)

    def _saved(self, start: int, cleared: int) -> int:
        if cleared <= start:
            return 0
        return self.whole.between(start, cleared) - self.stubbed.between(start, cleared)

    def block_start(self, position: int) -> int:
        return self.block_starts[bisect_right(self.block_starts, position) - 1]


def at_or_after(positions: list[int], position: int, otherwise: int) -> int:
    at = bisect_left(positions, position)
    return positions[at] if at < len(positions) else otherwise


def last_before(positions: list[int], position: int) -> int:
    """The greatest of `positions` below `position`, or -1."""
    at = bisect_left(positions, position)
    return positions[at - 1] if at else -1


def _blocks(messages: Sequence[Message]) -> list[list[Message]]:
    blocks: list[list[Message]] = []
    calling: int | None = None  # the block of the newest reply, if that reply calls tools
    for message in messages:
        last = blocks[-1][-1] if blocks else None
        if message.role == "tool" and calling is not None:
            # Whatever came between a call and its result stays with them.
            for between in blocks[calling + 1 :]:
                blocks[calling] += between
            del blocks[calling + 1 :]
            blocks[calling].append(message)
        elif last and last.role == message.role and (last.calls or last.role == "tool"):
            blocks[-1].append(message)
        else:
            blocks.append([message])
        if message.role == "assistant" and (message.calls or not (last and last.calls)):
            calling = len(blocks) - 1 if message.calls else None
    return blocks


def stub(message: Message) -> Message:
    if message.role != "tool" or (len(message.text) <= len(PLACEHOLDER) and not message.attachments):
        return message
    return replace(message, text=PLACEHOLDER, parts=(), attachments=())


def _with_middle_cut(result: Message, length: float) -> Message:
    end = max(0, int(length) - len(CUT_MARK) - 10) // 2
    text = (
        result.text[:end]
        + CUT_MARK.format(len(result.text) - 2 * end)
        + result.text[len(result.text) - end :]
    )
    return replace(result, text=text, parts=(), attachments=())
