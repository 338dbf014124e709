"""One streamed call through the official client. Importing this module takes most of a second."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import openai

from ctxviz.chat import Json, Message, StoredText, Usage, clean, excerpt
from ctxviz.live import faults
from ctxviz.live.host import Host
from ctxviz.providers.openai.wire import to_openai

_LONGEST_REPLY = 200_000  # characters; some servers ignore the output limit and never stop
_MOST_TIMEOUTS = 10  # a whole reply may take this many times the longest pause
_LOOKUP_SECONDS = 3
# Servers have many words for a good end ("eos", "end_turn"), so it is the bad ones that are listed.
_BROKEN_OFF = ("error", "abort", "cancel", "fail", "timeout", "insufficient")
_MALFORMED = (ValueError, TypeError, AttributeError)  # the client does not check a server's JSON


def _body(host: Host, messages: Iterable[Message], tools: Sequence[Json], limit: int) -> Json:
    return {
        "model": host.model,
        "messages": [to_openai(message) for message in messages],
        **({"tools": list(tools)} if tools else {}),
        # OpenAI's reasoning models refuse the older name, and Ollama ignores the newer one.
        "max_completion_tokens" if host.reasons else "max_tokens": limit,
        "stream_options": {"include_usage": True},
    }


def complete(
    host: Host,
    messages: Iterable[Message],
    tools: Sequence[Json],
    limit: int,
    show: Callable[[str], object],
    stop: threading.Event,
) -> StoredText:
    """The whole reply, or a Fault. `show` gets the text so far, each time that it grows."""
    client, sent = _client(host), _body(host, messages, tools, limit)
    if stop.is_set():  # while this module was being imported
        raise faults.stopped()
    reply, started = _Reply(), time.perf_counter()

    def watched(received: Iterator[bytes]) -> Iterator[bytes]:
        for data in received:
            seconds = time.perf_counter() - started
            if stop.is_set():
                raise faults.stopped()
            if seconds - reply.progress_seconds > host.timeout_seconds:
                raise faults.timed_out(host)
            if seconds > _MOST_TIMEOUTS * host.timeout_seconds:
                raise faults.never_ended(_MOST_TIMEOUTS * host.timeout_seconds)
            yield data

    # Causes are dropped with `from None`, since they hold the request's headers.
    try:
        with client.chat.completions.create(stream=True, **sent) as stream:
            reply.is_open, reply.progress_seconds = True, time.perf_counter() - started
            # Keep-alives restart the client's own timeout and never come out as chunks, so watch the bytes.
            received = watched(stream.response.iter_bytes())
            stream.response.iter_bytes = lambda chunk_size=None: received  # type: ignore[method-assign]
            for chunk in stream:
                if reply.add(chunk, time.perf_counter() - started):
                    show(host.redact(clean(reply.text)))
                if len(reply.text) > _LONGEST_REPLY:
                    reply.finish = "length"
                    break
    except faults.Fault:
        raise
    except openai.APITimeoutError:
        raise faults.timed_out(host) from None
    except openai.APIConnectionError:
        raise faults.broken_stream() if reply.is_open else faults.no_server() from None
    except openai.APIStatusError as error:
        raise faults.refused(host, error.status_code, error.body) from None
    except openai.APIError as error:
        raise faults.in_stream(host, error.body) from None
    except _MALFORMED:
        raise faults.broken_stream() if reply.has_begun else faults.not_a_chat_stream() from None
    if not reply.finish:
        raise faults.broken_stream() if reply.has_begun else faults.not_a_chat_stream()
    if any(sign in reply.finish for sign in _BROKEN_OFF):
        raise faults.broken_stream(f" The server ended it with “{excerpt(host.redact(reply.finish))}”.")
    if reply.finish == "content_filter":
        raise faults.Fault("The provider's content filter stopped the reply. Reword the message.")
    text = host.redact(clean(reply.text[:_LONGEST_REPLY]))
    return StoredText(text, host.model, reply.usage, reply.first_token_seconds, reply.finish == "length")


def server_window(host: Host) -> int | None:
    """The window that the server is running with, where it says: llama.cpp, vLLM and OpenRouter do."""
    try:
        listed = [model.to_dict() for model in _client(host).models.list(timeout=_LOOKUP_SECONDS).data]
        entry: Any = next((m for m in listed if m.get("id") == host.model or len(listed) == 1), {})
        sizes = (
            (entry.get("meta") or {}).get("n_ctx"),
            entry.get("max_model_len"),
            entry.get("context_length"),
        )
    except (openai.APIError, *_MALFORMED):
        return None
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)


@lru_cache(maxsize=4)
def _client(host: Host) -> openai.OpenAI:
    # All is given outright, or the client would send this server the credentials in OPENAI_* variables.
    key = host.api_key or "none"
    headers: Any = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
    return openai.OpenAI(
        base_url=host.base_url,
        api_key=key,
        default_headers=headers | {"Authorization": f"Bearer {key}"},
        timeout=host.timeout_seconds,
        max_retries=0,  # a retry would be a call that no cap has counted
    )


@dataclass
class _Reply:
    text: str = ""
    finish: str = ""
    usage: Usage | None = None
    first_token_seconds: float | None = None
    progress_seconds: float = 0  # when the model last wrote or reasoned
    is_open: bool = False
    has_begun: bool = False

    def add(self, chunk: Any, seconds: float) -> bool:
        """Take in one chunk, and say whether the text grew."""
        self.usage = _usage(chunk.usage) or self.usage
        self.has_begun = True
        if not chunk.choices:
            if chunk.usage and self.text:  # the last chunk, even where no reason for ending was given
                self.finish = self.finish or "stop"
            return False
        choice = chunk.choices[0]
        self.finish = clean(str(choice.finish_reason or self.finish)).lower()
        if choice.delta and any(value for name, value in choice.delta if name != "role"):
            self.progress_seconds = seconds
        if not (piece := _text_of(choice.delta) if choice.delta else ""):
            return False
        if not self.text:
            self.first_token_seconds = round(seconds, 3)
        self.text += piece
        return True


def _text_of(delta: Any) -> str:
    """No tool is ever run here, so a call is shown in words."""
    text: str = delta.content or delta.refusal or ""
    for call in delta.tool_calls or ():
        if call.function and call.function.name:
            text += f"\nCalls the tool {call.function.name} with "
        if call.function:
            text += call.function.arguments or ""
    return text


def _usage(reported: Any) -> Usage | None:
    def figure(holder: object, name: str) -> int:
        value = getattr(holder, name, None)
        return value if isinstance(value, int) and value > 0 else 0

    if not (input_tokens := figure(reported, "prompt_tokens")):
        return None
    # The second is DeepSeek's name for it.
    places = ((reported.prompt_tokens_details, "cached_tokens"), (reported, "prompt_cache_hit_tokens"))
    cached = [figure(holder, name) for holder, name in places if isinstance(getattr(holder, name, None), int)]
    return Usage(
        input_tokens,
        figure(reported, "completion_tokens"),
        min(max(cached, default=0), input_tokens),
        cache_reported=bool(cached),
    )
