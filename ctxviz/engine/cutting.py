"""Where the cut goes. It only ever moves forward."""

from __future__ import annotations

from bisect import bisect_left

from ctxviz.engine.ledger import Ledger, at_or_after, last_before
from ctxviz.engine.request import CutCause, Request
from ctxviz.policy import Policy


class Cut:
    """The cut and the clearing of tool results for the request that ends at `end`."""

    def __init__(self, ledger: Ledger, policy: Policy, previous: Request | None, end: int) -> None:
        self._ledger = ledger
        self._policy = policy
        self._end = end
        self.turn = bisect_left(ledger.turn_starts, end)
        self.question = ledger.turn_starts[self.turn - 1] if self.turn else -1
        self.position = previous.cut if previous else ledger.prompt_end
        self.cleared = previous.cleared if previous else 0
        self.cause: CutCause = previous.cut_cause if previous else ""
        self._turn_start = ledger.block_start(self.question) if self.turn else self.position
        self._furthest = max(self._find_furthest(), self.position)
        if policy.whole_turns and previous and -1 < previous.question < min(previous.cut, self.question):
            # The last turn was too long to keep whole. Now that it is over, its remains go too.
            self._move(self._next_turn(self.position), self.cause)

    def _find_furthest(self) -> int:
        """The cut never passes the turn's newest call, nor a question that ends the request."""
        call = last_before(self._ledger.call_starts, self._end)
        if call >= self._turn_start:
            return call
        return self._turn_start if self.question == self._end - 1 else self._end

    def tokens(self, position: int | None = None) -> int:
        """Of the loose messages that are sent with the cut here. The question always is."""
        at = self.position if position is None else position
        tokens = self._ledger.loose_tokens(at, self._end, self.cleared)
        if 0 <= self.question < at:
            tokens += self._ledger.loose_tokens(self.question, self.question + 1)
        return tokens

    @property
    def least_tokens(self) -> int:
        return self.tokens(self._furthest)

    @property
    def left_out_tokens(self) -> int:
        """Of the messages behind the cut, at their whole size. What clearing saves is not among them."""
        ledger = self._ledger
        is_behind = 0 <= self.question < self.position
        question = ledger.loose_tokens(self.question, self.question + 1) if is_behind else 0
        return ledger.loose_tokens(0, self.position) - question

    def apply_limits(self) -> None:
        ledger, turns, messages = self._ledger, self._policy.max_turns, self._policy.max_messages
        if turns is not None and self.turn > turns:
            self._move(ledger.turn_starts[self.turn - 1 - turns], "turns")
        if messages is not None and self.turn:
            oldest = bisect_left(ledger.spoken, self.question) - messages
            if oldest > 0:
                self._move(ledger.spoken[oldest], "messages")

    def clear_results(self) -> None:
        """Clear all but the newest results. Results of parallel calls are kept or cleared together."""
        ledger = self._ledger
        results = bisect_left(ledger.results, self._end)
        old = results - self._policy.keep_results
        if old > 0:
            boundary = ledger.block_start(ledger.results[old]) if old < results else self._end
            self.cleared = max(self.cleared, min(boundary, self._furthest))

    def squeeze(self, tokens: int) -> bool:
        """Drop no more than frees so many tokens. False if nothing can go."""
        before = self.position
        self.trim_to(self.tokens() - tokens, low_mark=1)
        return self.position > before

    def trim_to(self, space: int, low_mark: float) -> None:
        """Drop the oldest blocks until history is down to its low mark."""
        least = self.least_tokens
        target = least + low_mark * max(0, space - least)
        starts = self._ledger.block_starts
        low, high = bisect_left(starts, self.position), bisect_left(starts, self._furthest)
        at = bisect_left(starts, -target, low, high, key=lambda start: -self.tokens(start))
        position = starts[at] if at < high else self._furthest
        if self._policy.whole_turns:
            if position <= self._turn_start:
                position = self._next_turn(position)
            elif self.position <= self._turn_start and self.tokens(self._turn_start) <= space:
                position = self._turn_start
        self._move(position, "window")

    def _next_turn(self, position: int) -> int:
        return min(at_or_after(self._ledger.turn_starts, position, self._end), self._turn_start)

    def _move(self, position: int, cause: CutCause) -> None:
        position = min(at_or_after(self._ledger.block_starts, position, self._end), self._furthest)
        if position > self.position:
            self.position, self.cause = position, cause
