"""A whole request body, for OpenAI chat, OpenAI Responses or Anthropic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ctxviz.chat import Json, Message
from ctxviz.errors import InputError
from ctxviz.providers.anthropic import wire
from ctxviz.providers.content import read_content
from ctxviz.providers.fields import as_list, as_object, as_text
from ctxviz.providers.openai import responses
from ctxviz.providers.openai.wire import from_openai
from ctxviz.providers.tools import read_tools

Shape = Literal["openai", "responses", "anthropic"]


@dataclass(frozen=True)
class Body:
    """Messages are read on first use, so a long log's repeated ones need not be read at all."""

    given: Json
    items_key: Literal["messages", "input"]
    items: list[Json]  # the messages or input items, as given
    system_key: Literal["system", "instructions"]

    @property
    def model(self) -> str:
        return as_text(self.given.get("model"), "The request's model")

    @cached_property
    def shape(self) -> Shape:
        if self.items_key == "input":
            return "responses"
        is_anthropic = (
            "system" in self.given
            or any(isinstance(tool, dict) and "input_schema" in tool for tool in self.given_tools)
            or any(map(wire.has_tool_blocks, self.items))
        )
        return "anthropic" if is_anthropic else "openai"

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        """In the arrangement of OpenAI's chat API, the system prompt first."""
        system = self.given.get(self.system_key)
        opening = [read_content("system", system)] if system else []
        if self.items_key == "input":
            return (*opening, *responses.read_items(self.items))
        return (*opening, *(m for index, item in enumerate(self.items) for m in self.read(item, index)))

    def read(self, item: Json, index: int) -> list[Message]:
        """One item alone. An error names its place."""
        try:
            if self.items_key == "input":
                return [responses.read_item(item)]
            if wire.has_tool_blocks(item) and not item.get("tool_calls"):
                return wire.read_message(item)
            return [from_openai(item)]
        except InputError as error:
            raise InputError(f"In {self.items_key}[{index}]: {error}") from None

    @property
    def given_tools(self) -> list[Any]:
        tools = self.given.get("tools") or self.given.get("functions")
        return as_list([tools] if isinstance(tools, dict) else tools, 'The value of "tools"')

    @cached_property
    def tools(self) -> tuple[Json, ...]:
        return read_tools(self.given_tools)

    @property
    def schema(self) -> Json | None:
        """The response schema, with its "name" and "description" if it has them, and its "schema"."""
        formats = [self.given.get("response_format"), self.given.get("output_format")]
        formats += (self.setting(key).get("format") for key in ("text", "output_config"))
        for found in formats:
            if isinstance(found, dict) and found.get("type") == "json_schema":
                return as_object(found.get("json_schema", found), "The response schema")
        return None

    @property
    def tool_choice(self) -> str:
        """ "auto", "none", "required", or "tool:NAME" where one tool is forced."""
        choice = self.given.get("tool_choice") or self.given.get("function_call") or "auto"
        if isinstance(choice, dict):
            named = choice.get("function") or choice
            name = named.get("name") if isinstance(named, dict) else named
            choice = f"tool:{name}" if name else choice.get("mode") or choice.get("type") or "auto"
        return "required" if choice == "any" else str(choice)

    @property
    def thinking(self) -> Json:
        """Anthropic's setting, as given. Empty where it is absent or disabled."""
        thinking = self.setting("thinking")
        return {} if thinking.get("type") == "disabled" else thinking

    def setting(self, key: str) -> Json:
        value = self.given.get(key)
        return value if isinstance(value, dict) else {}


def read_body(body: Json) -> Body:
    as_object(body, "The request")
    if body.get("messages") is not None:
        return Body(body, "messages", _items(body["messages"], "messages"), "system")
    if "input" in body or "instructions" in body:
        given = body.get("input")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else _items(given, "input")
        return Body(body, "input", items, "instructions")
    raise InputError(
        'The request has neither "messages" nor "input". '
        "Give a body as sent to OpenAI's chat or Responses API, or to Anthropic's."
    )


def _items(value: object, key: str) -> list[Json]:
    items = as_list(value, f'The value of "{key}"')
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            as_object(item, f"{key}[{index}]")
    return items
