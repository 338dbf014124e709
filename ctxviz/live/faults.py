"""What can go wrong in a call, each as a sentence that names the cause and the remedy."""

from ctxviz.chat import clean, excerpt
from ctxviz.errors import InputError
from ctxviz.live.host import Host

_TOO_LONG = (
    *("context_length", "context length", "context size", "context window"),
    *("too long", "too many tokens", "max_model_len"),
)


class Fault(InputError):
    """A call gave no reply. A `lasting` fault would stop the next call too."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


def no_server() -> Fault:
    return Fault(
        "Could not reach the model's server. Check that it is running, and that CTXVIZ_BASE_URL is right."
    )


def timed_out(host: Host) -> Fault:
    return Fault(
        f"The call timed out: the model wrote nothing for {host.timeout_seconds:,} s. "
        "Try again, or raise CTXVIZ_TIMEOUT_SECONDS."
    )


def never_ended(seconds: int) -> Fault:
    return Fault(
        f"The call timed out: the reply had not ended after {seconds:,} s. "
        "Try again, or raise CTXVIZ_TIMEOUT_SECONDS."
    )


def stopped() -> Fault:
    return Fault("You stopped the call, so none of its reply was kept.")


def broken_stream(words: str = "") -> Fault:
    return Fault(f"The stream broke off before the reply's end, so none of it was kept. Try again.{words}")


def in_stream(host: Host, body: object) -> Fault:
    """An error that came as an event of the stream, after HTTP 200."""
    words = server_words(host, body)
    return _too_long(body, words) if _says_too_long(body) else broken_stream(words)


def not_a_chat_stream() -> Fault:
    return Fault(
        "The server's answer is not a stream from OpenAI's chat API. "
        "Check CTXVIZ_BASE_URL, which usually ends in /v1."
    )


def out_of_room(limit: int) -> Fault:
    return Fault(
        f"The model used up its output limit of {limit:,} tokens before it wrote a word, "
        "as a reasoning model may. Give it more room for the reply."
    )


def refused(host: Host, status: int, body: object) -> Fault:
    """An answer with an HTTP error status."""
    words = server_words(host, body)
    if status in (401, 403):
        # Its words are left out, as providers quote part of the key in them.
        return Fault(
            f"The model's server refused the key (HTTP {status}). Check CTXVIZ_API_KEY.", lasting=True
        )
    if status == 402 or "insufficient_quota" in str(body):
        return Fault(f"The key's account has no credit left (HTTP {status}). Top it up.", lasting=True)
    if status == 429:
        return Fault(f"The model's server hit a rate limit (HTTP 429). Wait a moment and try again.{words}")
    if status == 404:
        return Fault(
            "The server has no such model or path (HTTP 404). Check CTXVIZ_MODEL, and CTXVIZ_BASE_URL, "
            f"which usually ends in /v1.{words}",
            lasting=True,
        )
    if status == 413 or _says_too_long(body):
        return _too_long(body, words)
    if status >= 500:
        return Fault(f"The model's server failed (HTTP {status}). Try again in a moment.{words}")
    return Fault(f"The model's server rejected the request (HTTP {status}).{words}")


def server_words(host: Host, body: object) -> str:
    said = body.get("message") or body.get("detail") if isinstance(body, dict) else body
    if not isinstance(said, str) or not said.strip() or said.lstrip().startswith("<"):
        return ""
    return f" It said: “{clean(excerpt(host.redact(said), 240))}”"


def _says_too_long(body: object) -> bool:
    return any(sign in str(body).lower() for sign in _TOO_LONG)


def _too_long(body: object, words: str) -> Fault:
    sent, window = (body.get("n_prompt_tokens"), body.get("n_ctx")) if isinstance(body, dict) else (0, 0)
    if sent and isinstance(sent, int) and isinstance(window, int):
        return Fault(
            f"The request is too long for the real model: its server counted {sent:,} tokens, "
            f"and its window is {window:,}. Send less, such as by a smaller window here."
        )
    return Fault(
        f"The request is too long for the real model. Send less, such as by a smaller window here.{words}"
    )
