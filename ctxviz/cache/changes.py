"""What changed between two logged requests. A log does not say, so it is read from their blocks."""

import re
from collections import Counter as Tally
from collections.abc import Sequence

from ctxviz.cache.causes import Cause
from ctxviz.cache.simulator import common_length, common_tokens
from ctxviz.engine.recorded import SUMMARY_WORDS
from ctxviz.memory.notes import RECORD_HEADING, RETRIEVED_HEADING
from ctxviz.providers.blocks import Block
from ctxviz.providers.counter import Counter

CLOCK = re.compile(r"\d{1,2}:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}|\b1\d{9}")
_NEAR = 24  # characters either side of a difference, in which to look for a time
_OPENING = 200  # characters in which a note says what it is
_LEAST_ENDING = 64  # characters; a shorter common ending is chance
_LONG_STRETCH = 1000  # characters; so many in common count, however much else differs
_INSTRUCTIONS = ("system", "developer")


def shared_depth(old: Sequence[Block], new: Sequence[Block]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((depth for depth, (a, b) in pairs if a.content != b.content), min(len(old), len(new)))


def resent_tokens(old: Sequence[Block], new: Sequence[Block], counter: Counter) -> int:
    """The tokens of `new` that `old` also had: in any place, or around the first edit."""
    depth = shared_depth(old, new)
    tokens = sum(block.tokens for block in new[:depth])
    unmatched = Tally(block.content for block in old[depth:])
    if depth < min(len(old), len(new)) and not unmatched[new[depth].content]:
        tokens += _unedited_tokens(old[depth], new[depth], counter)
    for block in new[depth:]:
        if unmatched[block.content] > 0:
            unmatched[block.content] -= 1
            tokens += block.tokens
    return tokens


def _unedited_tokens(old: Block, new: Block, counter: Counter) -> int:
    if old.role != new.role:
        return 0
    if old.content.split()[0] == new.content.split()[0]:
        return new.tokens  # only a setting differs
    start = common_length(old.text, new.text)
    end = common_length(old.text[start:][::-1], new.text[start:][::-1])
    if start + end < max(_LEAST_ENDING, min(len(new.text) / 2, _LONG_STRETCH)):
        return 0
    ending = counter.text(new.text[-end:]) if end >= _LEAST_ENDING else 0
    return min(new.tokens, common_tokens(counter, old.text, new.text, new.tokens) + ending)


def change(old: Sequence[Block], new: Sequence[Block]) -> Cause | None:
    """None where one request only adds to the other, or asks something else after all that they share."""
    depth = shared_depth(old, new)
    if depth == min(len(old), len(new)):
        return None
    a, b = old[depth], new[depth]
    if a.content.split()[0] == b.content.split()[0]:
        return "settings"
    if "tool" in (a.kind, b.kind):
        return "reordered" if _tools(old) == _tools(new) else "tools"
    if "schema" in (a.kind, b.kind):
        return "schema"
    if a.role == b.role in _INSTRUCTIONS and _differ_in_time(a.text, b.text):
        return "timestamp"
    is_prompt = all(block.role in ("tools", "schema", *_INSTRUCTIONS) for block in old[: depth + 1])
    is_first = is_prompt and not (depth and old[depth - 1].role in _INSTRUCTIONS)
    moved_up = any(block.content == b.content for block in old[depth + 1 :])
    if note := _note(a) or _note(b):
        return note
    was_question = a.role == b.role == "user" and a.where == old[-1].where
    if was_question and b.where == new[-1].where and not moved_up:
        if _differ_in_time(a.text, b.text):
            return "timestamp"
        return "varying" if _end_alike(old[depth:], new[depth:]) else None
    if not (is_first or moved_up or was_question) and SUMMARY_WORDS.search(b.text[:_OPENING]):
        return "summary"
    if a.role in _INSTRUCTIONS and len(a.text) <= _OPENING and not is_first and CLOCK.search(a.text):
        return "timestamp"
    if is_prompt or (b.role in _INSTRUCTIONS and not depth):
        return "system"
    if moved_up:
        return "cut"
    if _differ_in_time(a.text, b.text):
        return "timestamp"
    return "cleared" if a.kind == b.kind == "result" else "edited"


def _end_alike(old: Sequence[Block], new: Sequence[Block]) -> bool:
    """Whether text is shared after the first difference, which is in the first of these blocks."""
    if old[0].text[-_LEAST_ENDING:] == new[0].text[-_LEAST_ENDING:]:
        return True
    return bool({block.content for block in old} & {block.content for block in new})


def _tools(blocks: Sequence[Block]) -> list[list[str]]:
    """Sorted down to their characters, so that the order of keys does not count either."""
    return sorted(sorted(block.text) for block in blocks if block.kind == "tool")


def _note(block: Block) -> Cause | None:
    if block.text.startswith(RECORD_HEADING):
        return "record"
    return "retrieved" if block.text.startswith(RETRIEVED_HEADING) else None


def _differ_in_time(one: str, other: str) -> bool:
    at = common_length(one, other)
    start = max(0, at - _NEAR)
    return all(
        any(found.start() - 3 <= at <= found.end() + 3 for found in CLOCK.finditer(text, start, at + _NEAR))
        for text in (one, other)
    )
