"""An estimate of how Anthropic counts: o200k_base, scaled by weights fitted to recorded bills."""

import json
from collections.abc import Iterator, Sequence
from math import ceil

from ctxviz.chat import Attachment, Json, Message, clean
from ctxviz.providers import vocab
from ctxviz.providers.blocks import Block
from ctxviz.providers.body import Body
from ctxviz.providers.counter import Counter
from ctxviz.providers.fields import compact
from ctxviz.providers.images import shrunk, size_of
from ctxviz.providers.provider import Family
from ctxviz.providers.tools import is_deferred

TEXT_WEIGHT = 1.04
NEWLINE = 0.9
TOOL_WEIGHT = 1.13
TOOL_WRAPPER = 3.3
WRAPPER = 3.5
CALL_WRAPPER = 55
THINKING_PROMPT = 29
NEW_TOKENIZER_FROM, NEW_TOKENIZER_WEIGHT = (4, 7), 1.3

# The hidden tool prompt, from Anthropic's pricing guide of December 2026: the version from which a row
# holds, the line it holds for (or all), and its tokens where a tool is optional and where one is forced.
_TOOL_PROMPTS = (
    ((0, 0), "", 264, 340),
    ((3, 0), "opus", 530, 281),
    ((3, 5), "", 313, 315),
    ((3, 5), "haiku", 264, 355),
    ((4, 5), "", 496, 588),
    ((4, 6), "", 497, 589),
    ((4, 7), "", 675, 804),
    ((4, 8), "", 290, 410),
    ((5, 0), "", 286, 406),
    ((5, 0), "sonnet", 354, 474),
    ((5, 5), "", 286, 406),
)


class AnthropicCounter(Counter):
    agent_tool_weight = 1.12  # fitted to Claude Code's logs
    counted_attachments = ("image",)
    request_tokens = 3

    def __init__(self, family: Family) -> None:
        self.family = family
        self.scale = NEW_TOKENIZER_WEIGHT if family.version >= NEW_TOKENIZER_FROM else 1
        # Earlier models strip the thinking of a finished turn.
        self.keeps_thinking = family.version >= ((4, 5) if family.line == "opus" else (4, 6))
        self.tool_prompt, self.forced_tool_prompt = next(
            (optional, forced)
            for since, line, optional, forced in reversed(_TOOL_PROMPTS)
            if family.version >= since and line in ("", family.line)
        )

    def _text(self, text: str) -> float:
        return self.scale * (TEXT_WEIGHT * len(vocab.encode("o200k_base", text)) + NEWLINE * text.count("\n"))

    def text(self, text: str) -> int:
        return round(self._text(text))

    def _content(self, message: Message) -> float:
        images = sum(
            anthropic_image(each, self.family) for each in message.attachments if each.kind == "image"
        )
        return images + sum(map(self._text, message.parts or (message.text,)))

    def message(self, message: Message) -> int:
        tokens = self._content(message) + (WRAPPER if message.role in ("user", "assistant") else 0)
        if message.reasoning and (message.calls or self.keeps_thinking):
            tokens += self._text(message.reasoning)
        for call in message.calls:
            tokens += CALL_WRAPPER + self._text(call.name) + self._text(call.arguments)
        return round(tokens)

    def results(self, caller: Message | None, results: Sequence[Message]) -> list[int]:
        """A run of results is sent as one message."""
        return [
            round(self._content(result) + (0 if index else WRAPPER)) for index, result in enumerate(results)
        ]

    def tools(self, tools: Sequence[Json], first: Message | None) -> int:
        if not tools:
            return 0
        functions = [tool["function"] for tool in tools if "function" in tool and not is_deferred(tool)]
        return self.tool_prompt + round(sum(map(self.definition, functions)))

    def definition(self, function: Json) -> float:
        shown = {key: function[key] for key in ("name", "description") if key in function}
        text = json.dumps(shown | {"input_schema": function.get("parameters", {})}, ensure_ascii=False)
        return TOOL_WRAPPER + self.scale * TOOL_WEIGHT * len(vocab.encode("o200k_base", clean(text)))

    def shown_tools(self, body: Body) -> dict[int, Json]:
        defers = not all(map(is_deferred, body.tools))
        return {at: tool for at, tool in enumerate(body.tools) if not (defers and is_deferred(tool))}

    def with_found_tools(
        self, body: Body, blocks: list[Block], uncounted: list[str]
    ) -> tuple[list[Block], list[str]]:
        """A deferred tool is billed with the last block of the message that first refers to it."""
        waiting = {
            t["function"]["name"]: t["function"] for t in body.tools if is_deferred(t) and "function" in t
        }
        blocks, ends = list(blocks), {block.where: at for at, block in enumerate(blocks)}
        for index, item in enumerate(body.items):
            found = [waiting.pop(name) for name in _references(item) if name in waiting]
            if tokens := round(sum(map(self.definition, found))):
                at = ends[f"{body.items_key}[{index}]"]
                blocks[at] = blocks[at]._replace(tokens=blocks[at].tokens + tokens)
        return blocks, [name for name in uncounted if not name.startswith("tool_reference ")]

    def schema(self, body: Body, first: Message | None) -> int:
        return self.text(compact(body.schema))

    def closing(self, body: Body) -> int:
        tokens = self.request_tokens
        if body.given_tools and body.tool_choice not in ("auto", "none"):
            tokens += self.forced_tool_prompt - self.tool_prompt
        return tokens + THINKING_PROMPT * (body.thinking.get("type") == "enabled")


def anthropic_image(image: Attachment, family: Family) -> int:
    """One token for each 28-pixel patch, after shrinking to the model's longest edge and its budget."""
    edge, budget = (2576, 4784) if family.version >= (4, 7) else (1568, 1568)
    size = size_of(image)
    for longest in range(int(min(edge, max(size))), 0, -1):
        width, height = shrunk(size, longest / max(size))
        if (patches := ceil(width / 28) * ceil(height / 28)) <= budget:
            break
    return patches


def _references(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for inner in value:
            yield from _references(inner)
    elif isinstance(value, dict):
        if value.get("type") == "tool_reference":
            yield str(value.get("tool_name"))
        yield from _references(value.get("content") or value.get("tool_references"))
