"""A caller's own summarizer, search and token counter, in the terms in which the engine asks for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from ctxviz.chat import Json, Message, StoredText, clean
from ctxviz.errors import InputError
from ctxviz.memory.search import Scorer
from ctxviz.providers.counter import Counter
from ctxviz.providers.openai.wire import to_openai
from ctxviz.providers.teaching import WRAPPER_TOKENS

Summarizer = Callable[[list[Json], int], str]  # a prompt as chat messages, and the most tokens for its answer


class TextCounter(Counter):
    """Counts text with the caller's function, and adds the estimate's four tokens around each message."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count

    def text(self, text: str) -> int:
        tokens: object = self._count(text)
        if isinstance(tokens, bool) or not isinstance(tokens, Integral) or int(tokens) < 0:
            raise InputError(
                f"`counter` gave a {type(tokens).__name__}. It must give a text's number of tokens."
            )
        return int(tokens)

    def message(self, message: Message) -> int:
        calls: Sequence[str] = [text for call in message.calls for text in (call.name, call.arguments)]
        texts = (message.name, *(message.parts or (message.text,)), *calls)
        return WRAPPER_TOKENS + sum(map(self.text, filter(None, texts)))


@dataclass(frozen=True)
class Own:
    summarizer: Summarizer | None = None
    search: Scorer | None = None
    counter: Counter | None = None
    _written: dict[str, StoredText] = field(default_factory=dict)

    def summary(self, key: str, prompt: list[Message], budget: int) -> StoredText | None:
        """Written once for each prompt. A failure is raised, and so is never kept as a summary."""
        if self.summarizer and key not in self._written:
            text = self.summarizer(list(map(to_openai, prompt)), budget)
            if not isinstance(text, str | None):
                raise InputError(
                    f"`summarizer` gave a value of type {type(text).__name__}. "
                    "It must return the summary's text, and cannot be async."
                )
            if not text or not text.strip():
                raise InputError("`summarizer` gave no text, so nothing was summarized. Call again to retry.")
            self._written[key] = StoredText(clean(text), "the app's summarizer")
        return self._written.get(key)
