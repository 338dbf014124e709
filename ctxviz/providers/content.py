"""A message's content. The providers' block types do not clash, so one reader serves them all."""

from ctxviz.chat import Attachment, Json, Message, Role, ToolCall, clean, excerpt
from ctxviz.errors import InputError
from ctxviz.providers.fields import as_list, as_object, as_text, compact, wrong
from ctxviz.providers.images import read_image

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "developer",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
_TEXTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text")
_IMAGES = ("image", "image_url", "input_image", "computer_screenshot")
_KINDS = {"input_audio": "audio", "input_file": "file"}


def read_role(message: Json) -> Role:
    role = message.get("role")
    if isinstance(role, str) and (known := _ROLES.get(role.strip().lower())):
        return known
    found = "no role" if role is None else f"the role {excerpt(repr(role))}"
    raise InputError(f"A message has {found}. Use system, developer, user, assistant or tool.")


def read_content(
    role: Role, content: object, name: str = "", calls: tuple[ToolCall, ...] = (), call_id: str = ""
) -> Message:
    """A message from its content: text, nothing, or a list of blocks."""
    if content is None or isinstance(content, str):
        return Message(role, clean(content or ""), name, calls, call_id)
    if role == "tool" and not _is_blocks(content):  # an app's own data, logged before it was made into text
        return Message(role, compact(content), name, calls, call_id)
    if isinstance(content, dict):
        content = [content]
    if not isinstance(content, list | tuple):
        raise wrong("A message's content", content, "text or a list of content blocks")
    texts: list[str] = []
    thoughts: list[str] = []
    attachments: list[Attachment] = []
    pending = list(reversed(content))
    while pending:
        block = pending.pop()
        if isinstance(block, str):
            texts.append(clean(block))
            continue
        kind = as_text(as_object(block, "A content block").get("type"), "A content block's type")
        if kind in _TEXTS or (not kind and "text" in block):
            texts.append(as_text(block.get("text"), "A content block's text"))
        elif kind == "refusal":
            texts.append(as_text(block.get(kind), "A refusal"))
        elif kind in ("thinking", "redacted_thinking"):
            thoughts.append(as_text(block.get("thinking"), "A thinking block's text"))
        elif kind in _IMAGES:
            attachments.append(read_image(block))
        elif (inner := _inner_blocks(kind, block)) is not None:
            pending.extend(reversed(inner))
        else:
            attachments.append(Attachment(_KINDS.get(kind, excerpt(kind) or "unnamed block")))
    parts = tuple(texts) if len(texts) > 1 else ()
    reasoning = "\n".join(filter(None, thoughts))
    return Message(role, "\n".join(texts), name, calls, call_id, parts, reasoning, tuple(attachments))


def _is_blocks(content: object) -> bool:
    if isinstance(content, dict):
        return content.get("type") in _TEXTS + _IMAGES
    return isinstance(content, list | tuple) and all(
        isinstance(block, str) or (isinstance(block, dict) and ("type" in block or block.keys() == {"text"}))
        for block in content
    )


def _inner_blocks(kind: str, block: Json) -> list[object] | None:
    """What a plain-text document or a search result holds. None for anything else, such as a PDF."""
    source = block.get("source")
    if kind == "search_result":
        inner = block.get("content")
    elif kind == "document" and isinstance(source, dict) and source.get("type") in ("text", "content"):
        inner = source.get("data") or source.get("content")
    else:
        return None
    labels = [block[key] for key in ("title", "context") if block.get(key)]
    return [*labels, *([inner] if isinstance(inner, str) else as_list(inner, "A document's content"))]
