"""`hf:OWNER/NAME` and `hf:FOLDER`: count with an open model's own tokenizer and chat template.

Only a name that the host chose is ever downloaded or read. Any other is counted as an unknown model is.
"""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import cache
from pathlib import Path

from ctxviz.chat import Json, Message, ToolCall, excerpt
from ctxviz.errors import InputError
from ctxviz.providers import hub
from ctxviz.providers.body import Body
from ctxviz.providers.counter import Counter
from ctxviz.providers.fields import compact
from ctxviz.providers.others import Unknown
from ctxviz.providers.provider import Family

PREFIX = "hf:"
VARIABLE = "CTXVIZ_HF_MODELS"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_TOKENIZER, _SETTINGS, _CONFIG = _FILES = "tokenizer.json", "tokenizer_config.json", "config.json"
_TEMPLATE = "chat_template.jinja"
_WINDOW_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")

# A short chat, from which a template's wrappers are measured.
_ASKS, _REPLIES, _INSTRUCTS = (Message(role, "a") for role in ("user", "assistant", "system"))
_PROBE = "probe_tool"
_TOOL = {
    "type": "function",
    "function": {"name": _PROBE, "description": "a", "parameters": {"type": "object", "properties": {}}},
}
_CALLS = Message("assistant", calls=(ToolCall("abcdefghi", _PROBE, "{}"),))
_RESULT = Message("tool", "a", name="a", call_id="abcdefghi")

_loaded: dict[str, TemplateCounter] = {}
_failed: dict[str, str] = {}  # why a listed model could not be loaded, so that no page tries it again
_lock = threading.Lock()


def allow(model: object) -> None:
    """Load a model that the host named, in an argument or a flag. Never pass a name from a file or a page."""
    if isinstance(model, str) and (name := model.strip()).startswith(PREFIX) and name not in _loaded:
        with _lock:
            if name not in _loaded:
                try:
                    _loaded[name] = _counter_in(_folder(name.removeprefix(PREFIX)).resolve())
                except InputError as error:
                    raise InputError(f"{excerpt(name, 200)} cannot be used. {error}") from None


def listed() -> list[str]:
    """The models that the host offers on the pages."""
    names = filter(None, map(str.strip, os.environ.get(VARIABLE, "").split(",")))
    return [PREFIX + name.removeprefix(PREFIX) for name in names]


class OpenModels(Unknown):
    """A family's `line` is the model's whole name, or empty where the host did not choose it."""

    name = "hf"

    def family(self, model: str) -> Family | None:
        if not model.startswith(PREFIX):
            return None
        if model not in _loaded and model not in _failed and model in listed():
            try:
                allow(model)
            except InputError as error:
                _failed[model] = str(error)
        if model in _loaded:
            return Family(self.name, model)
        return Family(self.name, model, size="failed") if model in _failed else Family(self.name)

    def counter(self, family: Family) -> Counter:
        return _loaded.get(family.line) or super().counter(family)

    def margin(self, family: Family) -> float:
        return 0 if family.line in _loaded else super().margin(family)

    def window(self, family: Family) -> int | None:
        return _loaded[family.line].window if family.line in _loaded else None

    def accuracy(self, family: Family) -> str:
        if counter := _loaded.get(family.line):
            return "Each request is counted whole, with the model's own tokenizer and chat template." + (
                " That template has no place for tools, so a request with them is an estimate."
                * (not counter.shows_tools)
            )
        why = _failed.get(family.line) or (
            "Its own tokenizer is not loaded, since only the host may choose one: "
            f"with --model or model=, or for the pages in {VARIABLE}."
        )
        return f"{why} {super().accuracy(family)}"


class TemplateCounter(Counter):
    """A message's share is its text and a measured wrapper. A request's total is that of its rendering."""

    exact = counts_whole = True

    def __init__(self, folder: Path) -> None:
        import tokenizers

        from ctxviz.providers.chat_template import ChatTemplate, Refused

        settings = _json(folder / _SETTINGS)
        self.window = _window(_json(folder / _CONFIG)) if (folder / _CONFIG).exists() else None
        try:
            self.tokenizer = tokenizers.Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
        except Exception as error:  # the library has no class for a bad file
            raise InputError(f"Its {_TOKENIZER} cannot be read: {excerpt(str(error), 200)}") from None
        sources, special = _templates(folder, settings), _special_tokens(settings)
        self._plain = ChatTemplate(sources["default"], special)
        self._with_tools = (
            ChatTemplate(sources["tool_use"], special) if "tool_use" in sources else self._plain
        )

        turn, word = [_ASKS, _REPLIES], self.text(_ASKS.text)
        both = self._rendered([*turn, *turn, _ASKS]) - self._rendered([*turn, _ASKS]) - 2 * word
        asking = self._rendered([*turn, _ASKS], primed=False) - self._rendered(turn, primed=False) - word
        self._wrapper = asking if 0 <= asking <= both else both // 2
        self._reply_wrapper = both - self._wrapper
        self.request_tokens = self._rendered([_ASKS]) - self.message(_ASKS)
        self.shows_tools = self._shows_calls = False
        with suppress(Refused):  # a default system prompt is no part of every request
            opening = [_INSTRUCTS, _ASKS]
            self.request_tokens = max(0, self._rendered(opening) - sum(map(self.message, opening)))
        with suppress(Refused):
            self.shows_tools = _PROBE in self._with_tools.render([_ASKS], [_TOOL])
        with suppress(Refused):
            self._shows_calls = _PROBE in self._with_tools.render([_ASKS, _CALLS, _RESULT])

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)

    def text(self, text: str) -> int:
        return len(self.encode(text))

    def message(self, message: Message) -> int:
        wrapper = self._reply_wrapper if message.role == "assistant" else self._wrapper
        return wrapper + self.text(message.text) + self._calls(message)

    def tools(self, tools: Sequence[Json], first: Message | None) -> int:
        if not (tools and self.shows_tools):
            return super().tools(tools, first)
        return self._rendered([_ASKS], tools) - self._rendered([_ASKS])

    def whole(self, messages: Sequence[Message], tools: Sequence[Json]) -> int:
        """What the template has no place for is added, since a server then sends it in a form of its own."""
        if not any(message.role == "user" for message in messages):  # not yet a request that a model takes
            return self.request_tokens + self.tools(tools, None) + sum(map(self.message, messages))
        tokens = self._rendered(messages, tools) + (0 if self.shows_tools else self.tools(tools, None))
        return tokens if self._shows_calls else tokens + sum(map(self._calls, messages))

    def for_chat(self, messages: Sequence[Message], tools: Sequence[Json]) -> Counter:
        is_hidden = (tools and not self.shows_tools) or any(
            message.attachments or (message.calls and not self._shows_calls) for message in messages
        )
        if not is_hidden:
            return self
        estimating = copy(self)
        estimating.exact = False
        return estimating

    def is_exact_for(self, body: Body) -> bool:
        # Some servers go on with a reply that ends the request, and others start a new one.
        is_open = bool(body.messages) and body.messages[-1].role == "assistant"
        return body.schema is None and not is_open and self.for_chat(body.messages, body.tools).exact

    def _calls(self, message: Message) -> int:
        return sum(self.text(compact({"name": c.name, "arguments": c.arguments})) for c in message.calls)

    def _rendered(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), *, primed: bool = True
    ) -> int:
        return self.text((self._with_tools if tools else self._plain).render(messages, tools, primed=primed))


@cache
def _counter_in(folder: Path) -> TemplateCounter:
    """One for each folder, however many ways its name is spelled."""
    return TemplateCounter(folder)


def _folder(place: str) -> Path:
    if place and os.path.isdir(folder := os.path.expanduser(place)):  # noqa: PTH111, PTH112
        return Path(folder)
    if not _HUB_NAME.fullmatch(place):
        raise InputError("It names no folder, and is not a hub name such as hf:OWNER/NAME.")
    try:
        found = hub.cached(place, *_FILES) or hub.download(place, *_FILES)
        if "chat_template" in _json(found / _SETTINGS) or hub.cached(place, _TEMPLATE):
            return found
        return hub.download(place, _TEMPLATE, *_FILES)
    except hub.Unreachable as error:
        raise InputError(
            f"{error} Check the name, or give hf:FOLDER with its {', '.join(_FILES)} and chat template."
        ) from None
    except ValueError as error:  # the hub's client has its own rules for a name
        raise InputError(excerpt(str(error), 200)) from None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"Its {path.name} cannot be read ({type(error).__name__}).") from None


def _json(path: Path) -> Json:
    text = _read(path)
    with suppress(ValueError):
        if isinstance(read := json.loads(text), dict):
            return read
    raise InputError(f"Its {path.name} is not a JSON object.")


def _templates(folder: Path, settings: Json) -> dict[str, str]:
    """By name. A file wins over the settings, as in transformers."""
    given = _read(folder / _TEMPLATE) if (folder / _TEMPLATE).exists() else settings.get("chat_template")
    entries = given if isinstance(given, list) else [{"name": "default", "template": given}]
    named = {
        str(each.get("name")): each["template"]
        for each in entries
        if isinstance(each, dict) and isinstance(each.get("template"), str)
    }
    if "default" not in named:
        raise InputError("It has no chat template. Choose the model's chat or instruct version.")
    return named


def _special_tokens(settings: Json) -> dict[str, str]:
    given = {
        key: value.get("content") if isinstance(value, dict) else value for key, value in settings.items()
    }
    return {key: value for key, value in given.items() if key.endswith("_token") and isinstance(value, str)}


def _window(config: Json) -> int | None:
    inner = config.get("text_config")  # where a model that also sees images keeps it
    sizes = (each.get(key) for each in (inner, config) if isinstance(each, dict) for key in _WINDOW_KEYS)
    return next((size for size in sizes if type(size) is int and size > 0), None)
