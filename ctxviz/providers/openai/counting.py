"""How OpenAI counts a request. The message wrapper is from its cookbook; the rest is fitted to bills."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ctxviz.chat import Attachment, Json, Message, ToolCall, clean
from ctxviz.providers import vocab
from ctxviz.providers.blocks import apportion
from ctxviz.providers.body import Body
from ctxviz.providers.counter import Counter
from ctxviz.providers.fields import compact
from ctxviz.providers.openai.images import is_exact, openai_image
from ctxviz.providers.openai.prompt import render_schema, render_tools
from ctxviz.providers.openai.responses import is_call
from ctxviz.providers.provider import Family
from ctxviz.providers.tools import is_deferred

WRAPPER = 3
ROLE = 1  # each role is one token in both vocabularies
CALL_WRAPPER = 7
GPT5_CALL_EXTRA = 6
GPT5_TOOL_PROMPT = 81
PARALLEL = "multi_tool_use.parallel"


@lru_cache(maxsize=1024)
def _label_tokens(tokenizer: str, label: str) -> int:
    return len(vocab.encode(tokenizer, label))


def _arguments(call: ToolCall) -> str:
    try:
        return compact(json.loads(call.arguments))
    except (ValueError, RecursionError):
        return call.arguments


def _shown(tool: Json) -> Json:
    """Of a deferred tool, the model sees only the name and the description."""
    function: Json = tool["function"]
    return function | {"parameters": {}} if is_deferred(tool) else function


def _list_entry(result: Message) -> str:
    try:
        return clean(json.dumps(json.loads(result.text), ensure_ascii=False))
    except (ValueError, RecursionError):
        return compact(result.text)


class OpenAICounter(Counter):
    """Also stands in, as an estimate, for any model whose own rules are not known."""

    counted_attachments = ("image",)

    def __init__(self, family: Family, *, exact: bool = True) -> None:
        self.family = family
        self.exact = exact
        self.is_gpt5 = family.line == "gpt" and family.version >= (5, 0)
        self.reasons = self.is_gpt5 or family.line == "o"
        self.request_tokens = 2 if self.reasons else 3
        self.reply_extra = 2 if self.is_gpt5 and family.version >= (5, 4) else 0
        is_old = family.line == "cl100k_base" or (family.line == "gpt" and family.version <= (4, 0))
        self.tokenizer = "cl100k_base" if is_old else "o200k_base"

    def text(self, text: str) -> int:
        return len(vocab.encode(self.tokenizer, text))

    def _label(self, label: str) -> int:
        return _label_tokens(self.tokenizer, label) if len(label) < 200 else self.text(label)

    def _images(self, message: Message) -> int:
        return sum(openai_image(each, self.family) for each in message.attachments if each.kind == "image")

    def _content(self, message: Message) -> int:
        tokens = sum(map(self.text, message.parts)) if message.parts else self.text(message.text)
        return tokens + self._images(message) if message.attachments else tokens

    def message(self, message: Message) -> int:
        name = self._label(message.name) if message.name else 0
        tokens = self._calls(message.calls) + name if message.calls else 0
        if not message.calls or message.text or message.attachments:
            tokens += WRAPPER + ROLE + self._content(message) + name
            if name and message.name != message.role:
                tokens += 1
            if message.role == "assistant":
                tokens += self.reply_extra
        return tokens

    def _calls(self, calls: Sequence[ToolCall]) -> int:
        if len(calls) == 1:
            recipient, arguments = f"functions.{calls[0].name}", _arguments(calls[0])
        else:
            uses = (f'{{"recipient_name":"functions.{c.name}","parameters":{_arguments(c)}}}' for c in calls)
            recipient, arguments = PARALLEL, '{"tool_uses":[' + ",".join(uses) + "]}"
        extra = GPT5_CALL_EXTRA if self.is_gpt5 else 0
        return CALL_WRAPPER + extra + self._label(f" to={recipient}") + self.text(arguments)

    def results(self, caller: Message | None, results: Sequence[Message]) -> list[int]:
        calls = caller.calls if caller else ()
        if len(calls) > 1 and results:
            texts = list(map(_list_entry, results))
            total = WRAPPER + self._label(PARALLEL) + self.text("[" + ", ".join(texts) + "]")
            shares = apportion(total, [self.text(text) + 1 for text in texts])
            return [share + self._images(result) for share, result in zip(shares, results, strict=True)]
        return [
            WRAPPER + self._label(calls[0].name if calls else result.name or "tool") + self._content(result)
            for result in results
        ]

    def tools(self, tools: Sequence[Json], first: Message | None) -> int:
        return self.preamble(tools, None, first)

    def preamble(self, tools: Sequence[Json], schema: Json | None, first: Message | None) -> int:
        """What tools and a response schema add. They join a leading system message, if there is one."""
        functions = [_shown(tool) for tool in tools if "function" in tool]
        sections = [render_tools(functions)] if functions else []
        if schema is not None:
            sections.append(render_schema(schema))
        if not sections:
            return 0
        text = clean("\n\n".join(sections))
        is_joined = first is not None and first.role in ("system", "developer")
        # Only the tokens at the seam can change, so the message's ending stands in for all of it.
        ending = (first.parts[-1] if first.parts else first.text)[-200:] if first and is_joined else ""
        joined = self.text(f"{ending}\n\n{text}") - self.text(ending)
        if functions and self.is_gpt5:
            return GPT5_TOOL_PROMPT + WRAPPER + joined
        saving = 1 if functions and not self.reasons else 0
        return (joined if is_joined else WRAPPER + ROLE + self.text(text)) - saving

    def body_tools(self, body: Body, first: Message | None) -> int:
        tokens = self.tools(body.tools, first)
        if not tokens or body.items_key != "input":
            return tokens
        # Responses has a shorter tool prompt, and on gpt-5 none of the hidden text.
        return self.tools(body.tools, None) - GPT5_TOOL_PROMPT - 1 if self.is_gpt5 else tokens - 2

    def schema(self, body: Body, first: Message | None) -> int:
        return self.preamble(body.tools, body.schema, first) - self.tools(body.tools, first)

    def reply_label(self, schema: Json | None) -> int:
        """Each reply is headed with the schema's name."""
        return 0 if schema is None else 2 + self.text(str(schema.get("name", "")))

    def closing(self, body: Body) -> int:
        if self.reasons:
            return self.request_tokens
        if not body.given_tools:
            return self.request_tokens + self.reply_label(body.schema)
        kind, _, forced = body.tool_choice.partition(":")
        return self.request_tokens + (
            4 + self.text(f" to=functions.{forced}") if kind == "tool" and forced else 0
        )

    def is_exact_for(self, body: Body) -> bool:
        """In Responses, no rule is confirmed for parallel calls, or for tools on gpt-5."""
        if body.items_key != "input":
            return self.exact
        is_parallel = any(is_call(a) and is_call(b) for a, b in pairwise(body.items))
        return self.exact and not is_parallel and not (self.is_gpt5 and body.given_tools)

    def is_exact(self, attachment: Attachment) -> bool:
        return is_exact(attachment, self.family)
