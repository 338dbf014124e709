"""Render a model's chat template as transformers does, in jinja2's sandbox and within a limit of work."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ctxviz.chat import Json, Message, ToolCall, clean, excerpt
from ctxviz.errors import InputError

MOST_SECONDS = 5.0  # of CPU, for one rendering
MOST_CHARACTERS = 100_000_000

_deadline: ContextVar[float] = ContextVar("deadline")


class Refused(InputError):
    """The template raised on a request, as it would on the model's own server."""


class Unbounded(InputError):
    """The template went past the limit of work."""


class ChatTemplate:
    def __init__(self, source: str, special_tokens: Mapping[str, str]) -> None:
        sandbox = _Sandbox(
            trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, "jinja2.ext.loopcontrols"]
        )
        self._knows_developer = "developer" in source
        sandbox.filters |= {"tojson": _to_json, "timed": _timed}
        sandbox.globals |= {"raise_exception": _raise, "strftime_now": _now, **special_tokens}
        try:
            tree = sandbox.parse(source)
            for loop in list(tree.find_all(nodes.For)):
                loop.iter = nodes.Filter(loop.iter, "timed", [], [], None, None, lineno=loop.lineno)
            self._template = sandbox.from_string(tree.set_environment(sandbox))  # type: ignore[arg-type]
        except (TemplateError, RecursionError, SyntaxError) as error:
            raise InputError(f"Its chat template cannot be read: {excerpt(str(error), 200)}") from None

    def render(self, messages: Sequence[Message], tools: Sequence[Json] = (), *, primed: bool = True) -> str:
        """`primed` adds the tokens that start the reply."""
        names = {call.id: call.name for message in messages for call in message.calls}
        given = [_as_given(message, names) for message in messages]
        if not self._knows_developer:  # a server then sends it as a system message
            given = [each | {"role": "system"} if each["role"] == "developer" else each for each in given]
        _deadline.set(time.thread_time() + MOST_SECONDS)
        pieces, size = [], 0
        try:
            for piece in self._template.generate(
                messages=given, tools=list(tools) or None, documents=None, add_generation_prompt=primed
            ):
                pieces.append(piece)
                _check_size(size := size + len(piece))
        except Unbounded:
            raise
        except Exception as error:  # a template is a program, and can fail in any way
            raise Refused(
                f"The model's chat template refuses this request: {excerpt(str(error), 200)}"
            ) from None
        return clean("".join(pieces))


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        _check_time()
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [abs(each) if isinstance(each, int | float) else len(each) for each in (left, right)]
        _check_size(sizes[0] * sizes[1] * (1000 if operator == "**" else 1))
        return super().call_binop(context, operator, left, right)


class _Generation(Extension):
    """`{% generation %}` marks a reply for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _timed(items: Iterable[Any]) -> Iterator[Any]:
    for number, item in enumerate(items):
        if not number % 64:
            _check_time()
        yield item


def _check_time() -> None:
    if time.thread_time() > _deadline.get():
        raise Unbounded(f"The model's chat template ran for over {MOST_SECONDS:g} s, and was stopped.")


def _check_size(size: float) -> None:
    if size > MOST_CHARACTERS:
        raise Unbounded(
            f"The model's chat template made over {MOST_CHARACTERS:,} characters, and was stopped."
        )


def _as_given(message: Message, names: Mapping[str, str]) -> Json:
    given: Json = {"role": message.role, "content": message.text}
    if name := message.name or names.get(message.call_id) if message.role == "tool" else message.name:
        given["name"] = name
    if message.call_id:
        given["tool_call_id"] = message.call_id
    if message.reasoning:
        given["reasoning_content"] = message.reasoning
    if message.calls:
        given["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _parsed(call)}}
            for call in message.calls
        ]
    return given


def _parsed(call: ToolCall) -> object:
    """Templates take arguments as an object, where the wire has them as text."""
    try:
        return json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return call.arguments


def _to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Unlike jinja2's own, it escapes no HTML and keeps the order of keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _raise(message: str) -> NoReturn:
    raise TemplateError(message)


def _now(pattern: str) -> str:
    return datetime.now().strftime(pattern)
