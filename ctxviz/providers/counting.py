"""Count a whole request body, as the blocks that a prefix cache can tell apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice

from ctxviz.chat import Json, Message
from ctxviz.errors import InputError
from ctxviz.providers import open_models
from ctxviz.providers.blocks import Block, Counted, Itemized, Memo, apportion
from ctxviz.providers.body import Body, read_body
from ctxviz.providers.content import read_content
from ctxviz.providers.counter import Counter
from ctxviz.providers.fields import compact
from ctxviz.providers.marks import find_mark, own_mark, without_marks
from ctxviz.providers.objects import as_json_body
from ctxviz.providers.openai import responses
from ctxviz.providers.table import counter_for, provider_of
from ctxviz.providers.tools import is_deferred

_STORED_ELSEWHERE = ("previous_response_id", "conversation", "prompt", "mcp_servers")


def count(request: Json, *, model: str | None = None) -> int:
    """The input tokens of a request body for OpenAI chat, OpenAI Responses or Anthropic.

    It is counted by `model`, or else by its own.
    """
    return itemize(counted_as(as_json_body(request), model)).total


def counted_as(body: Json, model: str | None) -> Json:
    """A caller's body under the name that it is to be counted by. An open model of that name is loaded."""
    named = body | {"model": model} if model is not None and isinstance(body, dict) else body
    open_models.allow(read_body(named).model)
    return named


def itemize(request: Json, memo: Memo | None = None) -> Itemized:
    try:
        return _itemize(read_body(request), memo or Memo())
    except RecursionError:
        raise InputError(
            "The request is nested too deeply to read. Flatten its schemas or content."
        ) from None


def _itemize(body: Body, memo: Memo) -> Itemized:
    counter = counter_for(body.model)
    system = body.given.get(body.system_key)
    opening = [body.given_tools, body.schema, system, body.items[:1]]
    head = memo.get((counter, body.system_key), opening, _count_head, counter, body)
    blocks = [block for _, block in head.blocks]
    uncounted = [name for _, name in head.uncounted]
    uncounted += (f"what {key} refers to" for key in _STORED_ELSEWHERE if body.given.get(key))
    defers = any(map(is_deferred, body.given_tools))
    exact = counter.is_exact_for(body) and not defers
    label = counter.reply_label(body.schema)
    key = body.items_key
    rules = (counter, key, label, bool(body.given_tools))
    for start, end in _groups(body.items):
        counted = memo.get(rules, body.items[start:end], _count_items, counter, body, start, end, label)
        blocks += counted.placed(key, start)
        for offset, name in counted.uncounted:
            uncounted.append(f"{name} in {key}[{start + offset}]")
        exact = exact and counted.exact
    if defers:
        blocks, uncounted = counter.with_found_tools(body, blocks, uncounted)
    if blocks and (mark := own_mark(body.given)) and not blocks[-1].mark:
        blocks[-1] = blocks[-1]._replace(mark=mark)
    summed = sum(block.tokens for block in blocks) + counter.closing(body)
    return Itemized(
        model=body.model,
        total=counter.whole(body.messages, body.tools) if counter.counts_whole else summed,
        exact=exact and not uncounted,
        uncounted=tuple(uncounted),
        blocks=tuple(blocks),
        settings=tuple(provider_of(body.model).cache_settings(body)),
        tool_choice=body.tool_choice,
        thinking=body.thinking,
        cache_options={k: value for k, value in body.given.items() if str(k).startswith("prompt_cache_")},
    )


def _groups(items: list[Json]) -> Iterator[tuple[int, int]]:
    """The spans that must be counted together: results stay with their calls."""
    start = 0
    for index, item in enumerate(islice(items, 1, None), 1):
        joins = item.get("role") in ("tool", "function") or (
            "call_id" in item and (responses.is_result(item) or responses.is_call(items[index - 1]))
        )
        if not joins:
            yield start, index
            start = index
    if items:
        yield start, len(items)


def _count_head(counter: Counter, body: Body) -> Counted:
    """The tools, the response schema, and a system prompt that stands apart from the messages."""
    system = body.given.get(body.system_key)
    opening = [read_content("system", system)] if system else []
    first = next(iter(opening or (body.read(body.items[0], 0) if body.items else ())), None)
    texts = {index: compact(without_marks(tool)) for index, tool in counter.shown_tools(body).items()}
    shares = apportion(counter.body_tools(body, first), [len(text) for text in texts.values()])
    marks = dict(enumerate(map(own_mark, body.given_tools)))
    blocks = [
        Block(f"tools[{index}]", "tools", "tool", digest(text), text, share, marks.get(index))
        for (index, text), share in zip(texts.items(), shares, strict=True)
    ]
    uncounted = [
        f"{tool.get('type', 'a hosted tool')} in tools[{index}]"
        for index, tool in enumerate(body.tools)
        if "function" not in tool and not counter.counts_hosted_tools
    ]
    if body.schema is not None:
        text = compact(body.schema)
        blocks.append(Block("schema", "schema", "schema", digest(text), text, counter.schema(body, first)))
    if opening:
        item = {"role": "system", "content": system}
        parts = item_blocks(counter, body, item, opening, counter.message(opening[0]))
        blocks += (block._replace(where=body.system_key) for block in parts)
    return Counted([(0, block) for block in blocks], [(0, name) for name in uncounted])


def _count_items(counter: Counter, body: Body, start: int, end: int, label: int) -> Counted:
    items = body.items[start:end]
    read = [body.read(item, index) for index, item in enumerate(items, start)]
    messages = [message for each in read for message in each]
    if body.items_key == "input":
        costs = iter(_one_by_one(counter, messages))
    else:
        costs = iter(message_tokens(counter, messages))
    blocks, uncounted = [], []
    for offset, (item, each) in enumerate(zip(items, read, strict=True)):
        tokens = sum(next(costs) + (label if m.role == "assistant" and m.text else 0) for m in each)
        tokens += sum(counter.resent_reasoning(body, m) for m in each if m.reasoning)
        blocks += [(offset, block) for block in item_blocks(counter, body, item, each, tokens)]
        uncounted += [(offset, name) for name in uncounted_in(counter, item, each)]
    return Counted(blocks, uncounted, all(counter.is_exact(each) for m in messages for each in m.attachments))


def _one_by_one(counter: Counter, messages: list[Message]) -> list[int]:
    """Responses sends each call and each result as a message of its own."""
    callers = {message.calls[0].id: message for message in messages if message.calls}
    return [
        counter.results(callers.get(m.call_id), [m])[0] if m.role == "tool" else counter.message(m)
        for m in messages
    ]


_UNCUT_ROLES = ("tool", "function", None)  # a result, or an item that is not a message


def digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=16).hexdigest()


def message_tokens(counter: Counter, messages: Sequence[Message]) -> list[int]:
    """Each message's tokens. A run of results is counted together, with the message that called for it."""
    tokens: list[int] = []
    while (start := len(tokens)) < len(messages):
        end = start
        while end < len(messages) and messages[end].role == "tool":
            end += 1
        if end == start:
            tokens.append(counter.message(messages[start]))
        else:
            caller = messages[start - 1] if start and messages[start - 1].calls else None
            tokens += counter.results(caller, messages[start:end])
    return tokens


def item_blocks(counter: Counter, body: Body, item: Json, read: list[Message], tokens: int) -> list[Block]:
    """The item's tokens, shared among its content blocks. The caller fills in `where`."""
    content = item.get("content")
    is_whole = item.get("tool_calls") or item.get("function_call") or item.get("role") in _UNCUT_ROLES
    if not isinstance(content, list) or len(content) < 2 or is_whole:
        return [_block(item, read[0], tokens)]
    head = {key: item[key] for key in ("role", "name") if key in item}
    pieces = [head | {"content": [block]} for block in content]
    messages = [body.read(piece, 0)[0] for piece in pieces]
    weights = [message_tokens(counter, [message])[0] for message in messages]
    blocks = list(map(_block, pieces, messages, apportion(tokens, weights)))
    if mark := own_mark(item):
        blocks[-1] = blocks[-1]._replace(mark=mark)
    return blocks


def _block(piece: Json, message: Message, tokens: int) -> Block:
    lines = [message.reasoning, message.text, *(f"{call.name}({call.arguments})" for call in message.calls)]
    lines += (f"[{attachment.kind}]" for attachment in message.attachments)
    # Two images of one size read as the same message, so their data must tell them apart.
    is_opaque = message.attachments or not (message.text or message.calls)
    content = digest(without_marks(piece) if is_opaque else replace(message, parts=()))
    text = "\n".join(filter(None, lines))
    block = Block("", message.role, "text", content, text, tokens, find_mark(piece))
    if message.role == "tool":
        return block._replace(kind="result")
    if message.calls:
        return block._replace(kind="calls")
    if not message.text and message.attachments:
        return block._replace(kind="attachment")
    if not message.text and (message.reasoning or _is_sealed(piece)):
        return block._replace(kind="reasoning")
    return block


def _is_sealed(item: Json) -> bool:
    """Whether it holds reasoning that is billed, but sent only in encrypted form."""
    content = item.get("content")
    return item.get("type") == "reasoning" or any(
        isinstance(block, dict)
        and block.get("type") in ("thinking", "redacted_thinking")
        and not block.get("thinking")
        for block in (content if isinstance(content, list) else ())
    )


def uncounted_in(counter: Counter, item: Json, read: list[Message]) -> list[str]:
    counted = counter.counted_attachments
    kinds = [each.kind for message in read for each in message.attachments if each.kind not in counted]
    return [*kinds, "reasoning"] if _is_sealed(item) else kinds
