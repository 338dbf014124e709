"""Cache marks: Anthropic's `cache_control` and OpenAI's `prompt_cache_breakpoint`."""

from typing import NamedTuple

from ctxviz.chat import Json

KEYS = ("cache_control", "prompt_cache_breakpoint")
_NESTS = ("content", "output")


class Mark(NamedTuple):
    ttl: str = ""  # as written, such as "1h"; empty for the provider's default


def own_mark(value: object) -> Mark | None:
    if isinstance(value, dict):
        for key in KEYS:
            if (mark := value.get(key)) not in (None, False):
                return Mark(str(mark.get("ttl") or "") if isinstance(mark, dict) else "")
    return None


def find_mark(value: object) -> Mark | None:
    """The last mark on a message, block or tool, or on the blocks inside it."""
    if isinstance(value, list):
        return next(filter(None, map(find_mark, reversed(value))), None)
    if isinstance(value, dict):
        return own_mark(value) or find_mark([value[key] for key in _NESTS if key in value])
    return None


def text_with_mark(old: object, text: str, text_type: str = "text") -> str | list[Json]:
    """Content that is only `text`, and has the last mark that the old content's blocks had."""
    marked = [block for block in old if own_mark(block)] if isinstance(old, list) else []
    if not marked:
        return text
    return [{"type": text_type, "text": text} | {key: marked[-1][key] for key in KEYS if key in marked[-1]}]


def without_marks(value: Json) -> Json:
    """A copy with no marks. A tool's schema or a call's input may use the same keys, and keeps them."""
    bare = {key: inner for key, inner in value.items() if key not in KEYS}
    for key in _NESTS:
        if isinstance(bare.get(key), list):
            bare[key] = [without_marks(block) if isinstance(block, dict) else block for block in bare[key]]
    return bare
