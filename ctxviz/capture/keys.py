"""Find the keys that a call carries, and take them out of whatever is written down."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

import httpx2

from ctxviz.chat import Json
from ctxviz.files.json_values import as_dict, as_text, dicts

REMOVED = "[key removed]"

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|sig|pass|credential|^code$", re.IGNORECASE)
_SHORTEST = 8  # a shorter key is a stand-in such as "ollama", which a chat may use as a word
_SHORTEST_IN_ERROR = 3
_KEY_IN_PATH = 16  # characters
_WORD = re.compile(r"[\w*+/=%.-]{8,}")


class Keys:
    def __init__(self, upstream: httpx2.URL, sent: httpx2.Request, body: Json) -> None:
        pairs = (pair.partition("=") for pair in sent.url.query.decode("latin-1").split("&"))
        named = [*sent.headers.multi_items(), *((name, value or name) for name, _, value in pairs)]
        self._keys = _spellings(
            [
                *(value for name, value in named if _SECRET_NAME.search(name)),
                *(upstream.username, upstream.password),
                *(part for part in upstream.path.split("/") if len(part) >= _KEY_IN_PATH),
                *_in_body(body),
            ]
        )
        self._others = {each for each in _spellings(value for _, value in named) if len(each) >= _SHORTEST}

    def out_of(self, value: Any) -> Any:
        return _without(value, _pattern(key for key in self._keys if len(key) >= _SHORTEST), ())

    def out_of_error(self, value: Any) -> Any:
        """An error may echo any header or the whole address, and may quote a key by its ends alone."""
        ends = [
            end for key in self._keys if len(key) >= _SHORTEST for end in (key[:_SHORTEST], key[-_SHORTEST:])
        ]
        keys = {key for key in self._keys if len(key) >= _SHORTEST_IN_ERROR}
        return _without(value, _pattern(keys | self._others), ("***", *ends))


def _in_body(body: Json) -> Iterator[str]:
    """A gateway takes a key in the body, and so does a tool that is a remote server."""
    for holder in (body, *dicts(body.get("tools")), *dicts(body.get("mcp_servers"))):
        yield from (as_text(holder.get(name)) for name in ("api_key", "authorization", "authorization_token"))
        yield from map(as_text, as_dict(holder.get("headers")).values())


def _spellings(values: Iterable[str]) -> set[str]:
    found = set()
    for value in filter(None, values):
        found |= {value, value.rpartition(" ")[2]}  # without "Bearer"
    found |= {decode(each) for each in found for decode in (unquote, unquote_plus)}
    escaped = {json.dumps(each)[1:-1].replace("/", "\\/") for each in found}
    return found | escaped | {quote(each, safe="", errors="replace") for each in found}


def _pattern(keys: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(keys, key=len, reverse=True))) or "(?!)")


def _without(value: Any, keys: re.Pattern[str], signs: tuple[str, ...]) -> Any:
    if isinstance(value, str):
        value = keys.sub(REMOVED, value)
        if not signs:
            return value
        return _WORD.sub(lambda word: REMOVED if any(sign in word[0] for sign in signs) else word[0], value)
    if isinstance(value, list):
        return [_without(item, keys, signs) for item in value]
    if isinstance(value, dict):
        return {name: _without(item, keys, signs) for name, item in value.items()}
    return value
