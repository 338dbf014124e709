"""Cures for a miss, as edits to a counted request, so that a log can be sent again with one in place."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ctxviz.cache.causes import Cause
from ctxviz.cache.changes import CLOCK
from ctxviz.providers.blocks import Itemized
from ctxviz.providers.cache_rules import Rules
from ctxviz.providers.counting import digest
from ctxviz.providers.marks import Mark
from ctxviz.providers.table import counter_for

Edit = Callable[[Itemized, Rules], Itemized]

_STAMP = re.compile(rf"(?:{CLOCK.pattern})[\d:.TZ+-]*(?: ?[AP]M\b)?")
_PROMPT = ("tools", "schema", "system", "developer")


class Remedy(NamedTuple):
    action: str  # to open a sentence, as in "... would save $2"
    edit: Edit


def _timestamp_last(request: Itemized, rules: Rules) -> Itemized:
    """The total stays, so the times count among the closing tokens, which are never cached."""
    blocks, counter = list(request.blocks), counter_for(request.model)
    for at, block in enumerate(blocks):
        if block.role in ("system", "developer") and (stamps := _STAMP.findall(block.text)):
            text = _STAMP.sub("", block.text)
            tokens = max(0, block.tokens - counter.text(" ".join(stamps)))
            blocks[at] = block._replace(content=digest(text), text=text, tokens=tokens)
    return replace(request, blocks=tuple(blocks))


def with_marks(request: Itemized, rules: Rules) -> Itemized:
    """One at the end of the system prompt and one at the end of the request."""
    blocks = list(request.blocks)
    prompt = next((at for at, block in enumerate(blocks) if block.role not in _PROMPT), len(blocks))
    for at in {prompt - 1, len(blocks) - 1} - {-1}:
        blocks[at] = blocks[at]._replace(mark=blocks[at].mark or Mark())
    return replace(request, blocks=tuple(blocks))


def _longer_lifetime(request: Itemized, rules: Rules) -> Itemized:
    """Where none is sold, all that can be done is not to decline the longer retention."""
    blocks = tuple(b._replace(mark=Mark(rules.long_ttl)) if b.mark else b for b in request.blocks)
    given = request.cache_options.get("prompt_cache_options")
    options = (given if isinstance(given, dict) else {}) | {"ttl": rules.long_ttl}
    return replace(request, blocks=blocks, cache_options={"prompt_cache_options": options})


def _sorted_tools(request: Itemized, rules: Rules) -> Itemized:
    tools = [block for block in request.blocks if block.kind == "tool"]
    alike = sorted(((digest(sorted(tool.text)), tool) for tool in tools), key=lambda pair: pair[0])
    placed = (
        tool._replace(content=content, mark=old.mark)
        for (content, tool), old in zip(alike, tools, strict=True)
    )
    return replace(request, blocks=tuple(next(placed) if b.kind == "tool" else b for b in request.blocks))


REMEDIES: dict[Cause, Remedy] = {
    "timestamp": Remedy("Sending the timestamp last", _timestamp_last),
    "unmarked": Remedy("Marking the system prompt and each request's end", with_marks),
    "expired": Remedy("Buying the longer lifetime", _longer_lifetime),
    "settings": Remedy("Keeping the settings the same", lambda request, _: replace(request, settings=())),
    "reordered": Remedy("Sorting the tools", _sorted_tools),
}
