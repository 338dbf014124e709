"""Cut a request body into messages, and write it again from some of them and some new ones.

What is kept is the body's own JSON, so signatures, cache marks and images pass through untouched.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from ctxviz.chat import Json, Message
from ctxviz.errors import InputError
from ctxviz.providers.body import Body
from ctxviz.providers.content import read_content
from ctxviz.providers.marks import text_with_mark
from ctxviz.providers.openai import responses
from ctxviz.providers.openai.wire import to_openai
from ctxviz.providers.table import provider_of

_SAID = ("role", "content", "name", "refusal", "type")  # what a joined message says anew
_CHAT_KEYS = {"max_completion_tokens", "response_format", "reasoning_effort", "stream_options", "stop", "n"}
_CHAT_BLOCKS = ("image_url", "input_audio", "file")
_SEALED_KEYS = ("type", "id", "tool_use_id", "status", "data", "result")  # a "result" is a picture in base64


class Unit(NamedTuple):
    """One message, with the JSON that says it."""

    message: Message
    items: list[Json]
    places: range = range(0)  # of the body's messages or input items; empty for what is not among them


class Dialect(ABC):
    text_type = "text"
    shape: Literal["auto", "portable"] = "auto"
    server_joins_turns = False  # so that a body which fits may be sent as it is, whatever its model

    @abstractmethod
    def units(self, body: Body) -> Iterator[Unit]: ...

    @abstractmethod
    def written(self, body: Body, sent: list[Unit]) -> Json:
        """The keys of the body that change."""

    def hosted(self, item: Json) -> list[Json]:
        """The calls and results, in one of the body's items, of tools that the provider's server ran."""
        return []

    def hosted_text(self, item: Json) -> str:
        """What can be read of them. No rule counts it, but it takes room in the window."""
        return "\n".join(_readable(self.hosted(item)))

    def with_result(self, unit: Unit, message: Message) -> Unit:
        """A tool result with another text."""
        return unit._replace(message=message, items=[self._saying(unit.items[0], "content", message)])

    def _saying(self, result: Json, key: str, message: Message) -> Json:
        return result | {key: text_with_mark(result.get(key), message.text, self.text_type)}

    def new(self, message: Message) -> Unit:
        return Unit(message, [to_openai(message)])

    def joined(self, members: Sequence[Unit], message: Message) -> Unit:
        """Several messages as one. `message` has their text."""
        items = [item for member in members for item in member.items]
        whole = self.new(message).items[0] | _other_keys(items)
        if not any(isinstance(item.get("content"), list | tuple) for item in items):
            return Unit(message, [whole])
        content = [block for item in items for block in self.blocks(item.get("content"))]
        if not (message.parts or message.attachments) and all(b.keys() == {"type", "text"} for b in content):
            return Unit(message, [whole])
        return Unit(message, [whole | {"content": content}])

    def blocks(self, content: Any) -> list[Json]:
        given = [content] if isinstance(content, str | dict) else content or ()
        return [
            {"type": self.text_type, "text": each} if isinstance(each, str) else each
            for each in given
            if each
        ]


class OpenAIChat(Dialect):
    def units(self, body: Body) -> Iterator[Unit]:
        for at, item in enumerate(body.items):
            yield Unit(body.read(item, at)[0], [item], range(at, at + 1))

    def written(self, body: Body, sent: list[Unit]) -> Json:
        return {"messages": [item for unit in sent for item in unit.items]}


class Responses(Dialect):
    text_type = "input_text"

    def units(self, body: Body) -> Iterator[Unit]:
        for key in ("previous_response_id", "conversation"):
            if body.given.get(key):
                raise InputError(
                    f"With `{key}`, the server holds the history. Send all of it in `input` instead."
                )
        if instructions := body.given.get("instructions"):
            yield Unit(read_content("system", instructions), [{"content": instructions}])
        read = [(at, body.read(item, at)[0]) for at, item in enumerate(body.items)]
        for is_written, group in groupby(read, key=lambda pair: pair[1].role == "assistant"):
            run = list(group)
            # Reasoning is refused without all that the model wrote after it, so they are one message.
            for some in [run] if is_written else [[pair] for pair in run]:
                places = range(some[0][0], some[-1][0] + 1)
                message = responses.joined([each for _, each in some]) if some[1:] else some[0][1]
                yield Unit(message, body.items[places.start : places.stop], places)

    def hosted(self, item: Json) -> list[Json]:
        is_counted = item.get("type") in (None, "message", "reasoning")
        return [] if is_counted or responses.is_call(item) or responses.is_result(item) else [item]

    def with_result(self, unit: Unit, message: Message) -> Unit:
        item = unit.items[0]
        if item.get("type") not in ("function_call_output", "custom_tool_call_output"):
            return unit
        return unit._replace(message=message, items=[self._saying(item, "output", message)])

    def written(self, body: Body, sent: list[Unit]) -> Json:
        changed: Json = {}
        if instructions := body.given.get("instructions"):
            leading = [unit for unit in sent[:2] if not unit.places and instructions in unit.message.text][:1]
            sent = [unit for unit in sent if not (leading and unit is leading[0])]
            changed["instructions"] = leading[0].message.text if leading else instructions
        items = [item for unit in sent for item in unit.items]
        return changed | {"input": body.given.get("input") if items == body.items else items}


class AnthropicMessages(Dialect):
    shape = "portable"
    server_joins_turns = True

    def units(self, body: Body) -> Iterator[Unit]:
        if system := body.given.get("system"):
            yield Unit(read_content("system", system), [{"role": "system", "content": system}])
        for item, places in self._turns(body.items):
            blocks = self.blocks(item.get("content"))
            results = (block for block in blocks if block.get("type") == "tool_result")
            rest = [block for block in blocks if block.get("type") != "tool_result"]
            for message in body.read(item, places.start):
                if message.role == "tool":
                    yield Unit(message, [item | {"content": [next(results)]}], places)
                else:
                    yield Unit(
                        message, [item if len(rest) == len(blocks) else item | {"content": rest}], places
                    )

    def _turns(self, items: list[Json]) -> Iterator[tuple[Json, range]]:
        """Replies in a row are one: after a pause, the next holds the result of the last one's search."""
        for is_reply, group in groupby(
            range(len(items)), key=lambda at: items[at].get("role") == "assistant"
        ):
            run = list(group)
            for some in [run] if is_reply else [[at] for at in run]:
                yield self._as_one([items[at] for at in some]), range(some[0], some[-1] + 1)

    def _as_one(self, items: list[Json]) -> Json:
        content = [block for item in items for block in self.blocks(item.get("content"))]
        return items[0] | {"content": content} if items[1:] else items[0]

    def hosted(self, item: Json) -> list[Json]:
        blocks = self.blocks(item.get("content"))
        return [block for block in blocks if str(block.get("type")).endswith(("_tool_use", "_tool_result"))]

    def with_result(self, unit: Unit, message: Message) -> Unit:
        (item,) = unit.items
        content = [self._saying(item["content"][0], "content", message)]
        return unit._replace(message=message, items=[item | {"content": content}])

    def written(self, body: Body, sent: list[Unit]) -> Json:
        changed: Json = {}
        if sent and sent[0].message.role == "system":
            changed["system"], sent = sent[0].items[0]["content"], sent[1:]
        # Results, and what the user says after them, are one message.
        turns = groupby((unit.items[0] for unit in sent), key=lambda item: item["role"])
        return changed | {"messages": [self._as_one(list(group)) for _, group in turns]}


def dialect_of(body: Body) -> Dialect:
    if body.shape == "responses":
        return Responses()
    # With no system prompt and no tools, only the model and the blocks tell Anthropic's body from OpenAI's.
    is_anthropic = body.shape == "anthropic" or (
        provider_of(body.model).wire == "Anthropic" and not _is_chat(body)
    )
    return AnthropicMessages() if is_anthropic else OpenAIChat()


def _is_chat(body: Body) -> bool:
    """Whether it has anything that only OpenAI's chat API takes, as when a gateway serves Claude."""
    blocks = (block for item in body.items for block in OpenAIChat().blocks(item.get("content")))
    return (
        not _CHAT_KEYS.isdisjoint(body.given)
        or any("function" in tool for tool in body.given_tools)
        or any(item.get("role") not in ("user", "assistant") for item in body.items)
        or any("tool_calls" in item or "name" in item for item in body.items)
        or any(block.get("type") in _CHAT_BLOCKS for block in blocks)
    )


def _other_keys(items: list[Json]) -> Json:
    """What joined messages hold beside their words, such as a cache mark or a gateway's signed reasoning."""
    kept: Json = {}
    for item in items:
        for key, value in item.items():
            if value and key not in _SAID:
                both_lists = isinstance(value, list) and isinstance(kept.get(key), list)
                kept[key] = kept[key] + value if both_lists else value
    return kept


def _readable(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _readable(each)
    elif isinstance(value, dict):
        is_text = value.get("type") == "text"  # a fetched page is the "data" of such a source
        for key, each in value.items():
            if (is_text and key == "data") or not (key in _SEALED_KEYS or str(key).startswith("encrypted")):
                yield from _readable(each)
