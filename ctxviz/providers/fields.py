"""Checked access to JSON that came from outside."""

import json
from typing import Any

from ctxviz.chat import Json, clean
from ctxviz.errors import InputError

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "missing"}
_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def wrong(what: str, value: object, expected: str) -> InputError:
    kind = "a number" if type(value) in (int, float) else _KINDS.get(type(value), type(value).__name__)
    return InputError(f"{what} is {kind}. It must be {expected}.")


def as_object(value: object, what: str) -> Json:
    if not isinstance(value, dict):
        raise wrong(what, value, "a JSON object")
    return value


def as_list(value: object, what: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if value is None or isinstance(value, tuple):
        return list(value or ())
    raise wrong(what, value, "a list")


def as_text(value: object, what: str) -> str:
    if isinstance(value, str):
        return clean(value)
    if value is None:
        return ""
    raise wrong(what, value, "text")


def as_id(value: object) -> str:
    return "" if value is None else clean(str(value))


def compact(value: object) -> str:
    try:
        return clean(_COMPACT.encode(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A value cannot be written as JSON ({error}). Pass plain JSON data.") from None


def as_arguments(value: object) -> str:
    """A call's arguments, which some providers give as an object and others as its JSON."""
    return as_text(value, "Arguments") if value is None or isinstance(value, str) else compact(value)
