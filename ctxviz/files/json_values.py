"""Take values out of a file's JSON. A value of the wrong type reads as empty, and never raises."""

import json
from typing import Any

from ctxviz.chat import Json, clean


def as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return clean(value) if isinstance(value, str) else ""


def as_id(value: Any) -> str:
    return str(value) if isinstance(value, int) else as_text(value)


def dicts(value: Any) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def first(record: Json, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def join(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def as_json_text(value: Any) -> str:
    """Arguments or a result as the text that a model sees."""
    if value is None or isinstance(value, str):
        return as_text(value)
    return clean(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def decoded(value: Any) -> Any:
    """Logs often keep JSON inside a string. Any other value comes back as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return value
    return value
