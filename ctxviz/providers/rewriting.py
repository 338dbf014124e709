"""Cut a request body into messages, and write it again from some of them and some new ones.

What is kept is the body's own JSON, so signatures, cache marks and images pass through untouched.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ctxviz.chat import Json, Message
from ctxviz.errors import InputError
from ctxviz.providers.body import Body
from ctxviz.providers.content import read_content
from ctxviz.providers.openai import responses
from ctxviz.providers.openai.wire import to_openai
from ctxviz.providers.table import provider_of


class Unit(NamedTuple):
    """One message, with the JSON that says it."""

    message: Message
    items: list[Json]
    places: range = range(0)  # of the body's messages or input items; empty for what is not among them


class Dialect(ABC):
    text_type = "text"

    @abstractmethod
    def units(self, body: Body) -> Iterator[Unit]: ...

    @abstractmethod
    def written(self, body: Body, sent: list[Unit]) -> Json:
        """The keys of the body that change."""

    def with_result(self, unit: Unit, message: Message) -> Unit:
        """A tool result with another text."""
        return unit._replace(message=message, items=[unit.items[0] | {"content": message.text}])

    def new(self, message: Message) -> Unit:
        return Unit(message, [to_openai(message)])

    def joined(self, members: Sequence[Unit], message: Message) -> Unit:
        """Several messages as one. `message` has their text."""
        contents = [item.get("content") for member in members for item in member.items]
        if not any(isinstance(content, list) for content in contents):
            return self.new(message)
        content = [block for each in contents for block in self.blocks(each)]
        if not (message.parts or message.attachments) and all(b.keys() == {"type", "text"} for b in content):
            return self.new(message)
        return Unit(message, [self.new(message).items[0] | {"content": content}])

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

    def with_result(self, unit: Unit, message: Message) -> Unit:
        item = unit.items[0]
        is_text = item.get("type") in ("function_call_output", "custom_tool_call_output")
        return unit._replace(message=message, items=[item | {"output": message.text}]) if is_text else unit

    def written(self, body: Body, sent: list[Unit]) -> Json:
        changed: Json = {}
        if instructions := body.given.get("instructions"):
            leading = [unit for unit in sent[:2] if not unit.places and instructions in unit.message.text][:1]
            sent = [unit for unit in sent if not (leading and unit is leading[0])]
            changed["instructions"] = leading[0].message.text if leading else instructions
        items = [item for unit in sent for item in unit.items]
        return changed | {"input": body.given.get("input") if items == body.items else items}


class AnthropicMessages(Dialect):
    def units(self, body: Body) -> Iterator[Unit]:
        if system := body.given.get("system"):
            yield Unit(read_content("system", system), [{"role": "system", "content": system}])
        for at, item in enumerate(body.items):
            blocks, places = self.blocks(item.get("content")), range(at, at + 1)
            results = (block for block in blocks if block.get("type") == "tool_result")
            rest = [block for block in blocks if block.get("type") != "tool_result"]
            for message in body.read(item, at):
                if message.role == "tool":
                    yield Unit(message, [item | {"content": [next(results)]}], places)
                else:
                    yield Unit(
                        message, [item if len(rest) == len(blocks) else item | {"content": rest}], places
                    )

    def with_result(self, unit: Unit, message: Message) -> Unit:
        (item,) = unit.items
        return unit._replace(
            message=message, items=[item | {"content": [item["content"][0] | {"content": message.text}]}]
        )

    def written(self, body: Body, sent: list[Unit]) -> Json:
        changed: Json = {}
        if sent and sent[0].message.role == "system":
            changed["system"], sent = sent[0].items[0]["content"], sent[1:]
        messages: list[Json] = []
        for _, group in groupby((unit.items[0] for unit in sent), key=lambda item: item["role"]):
            first, *more = group  # results, and what the user says after them, are one message
            content = [block for item in (first, *more) for block in self.blocks(item["content"])]
            messages.append(first | {"content": content} if more else first)
        return changed | {"messages": messages}


def dialect_of(body: Body) -> Dialect:
    if body.shape == "responses":
        return Responses()
    # With no system prompt and no tools, only the model and the blocks tell Anthropic's body from OpenAI's.
    is_anthropic = body.shape == "anthropic" or (
        provider_of(body.model).wire == "Anthropic" and not _is_chat(body)
    )
    return AnthropicMessages() if is_anthropic else OpenAIChat()


def _is_chat(body: Body) -> bool:
    return any("function" in tool for tool in body.given_tools) or any(
        item.get("role") not in ("user", "assistant") or "tool_calls" in item for item in body.items
    )
