"""Join requests that each repeat the history into the chats that they came from."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from ctxviz.chat import Chat, Message, Usage, prompt_end

_OPEN_QUESTIONS = 64  # of the chats that wait at the same place, how many of the newest are searched
_TELLING = 20  # characters; a shorter question may be inside another text by chance


@dataclass(frozen=True)
class Exchange:
    """One request, with what the log knows of its answer."""

    sent: Chat
    reply: tuple[Message, ...] = ()
    time: float | None = None
    usage: Usage | None = None

    @property
    def billed(self) -> Usage | None:
        return self.usage and replace(self.usage, model=self.sent.model)


@dataclass
class _Run:
    latest: Exchange
    history: list[Message] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)  # one for each message of the history

    def extend(self, exchange: Exchange, new: list[Message]) -> None:
        self.marks += map(_mark, new)
        if self.history and new and new[0].role == "assistant":
            self.history.append(self._billed(new[0]))
            new = new[1:]
        self.history += (m if m.time is not None else replace(m, time=exchange.time) for m in new)
        self.latest = exchange

    def chat(self) -> Chat:
        sent, reply = self.latest.sent, self.latest.reply
        answer = (self._billed(reply[0]), *reply[1:]) if reply else ()
        return replace(sent, messages=(*_instructions(sent), *self.history, *answer))

    def _billed(self, reply: Message) -> Message:
        time = reply.time if self.latest.time is None else self.latest.time
        return replace(reply, time=time, usage=self.latest.billed or reply.usage)


def join_runs(exchanges: Iterable[Exchange]) -> list[Chat]:
    """A request continues a chat if it repeats the end of it, whatever became of the system prompt."""
    runs: list[_Run] = []
    by_history: dict[int, _Run] = {}
    by_last_message: dict[int, _Run] = {}
    by_last_answer: dict[int, deque[_Run]] = defaultdict(lambda: deque(maxlen=_OPEN_QUESTIONS))
    for exchange in exchanges:
        history = list(exchange.sent.messages[len(_instructions(exchange.sent)) :])
        marks = [_mark(message) for message in history]
        prefixes = list(accumulate(marks, lambda before, mark: hash((before, mark))))
        run, repeated = _continued(prefixes, by_history, marks)
        if run is None:  # the app may have dropped old messages
            run, repeated = _continued(marks[:-1], by_last_message, marks)
        if run is None:
            run, repeated = _asked_with_context(history, marks, by_last_answer)
        if run is None:
            runs.append(run := _Run(exchange))
        run.extend(exchange, history[repeated:])
        if marks:
            by_history[prefixes[-1]] = by_last_message[marks[-1]] = run
            start = _question_start(history)
            by_last_answer[marks[start - 1] if start else 0].append(run)
    return [run.chat() for run in runs]


def _continued(keys: list[int], runs: dict[int, _Run], marks: list[int]) -> tuple[_Run | None, int]:
    """The run that ends with the start of these messages, and how many of them it has."""
    for length in range(len(keys), 0, -1):
        run = runs.get(keys[length - 1])
        if run and run.marks[-1] == marks[length - 1]:
            return (run, length) if run.marks[-length:] == marks[:length] else (None, 0)
    return None, 0


def _asked_with_context(
    history: list[Message], marks: list[int], runs: dict[int, deque[_Run]]
) -> tuple[_Run | None, int]:
    """Find the chat whose last question had retrieved text added, and put the bare question in its place."""
    answers = range(len(history) - 1, 0, -1)
    end = next((at for at in answers if (history[at - 1].role, history[at].role) == ("user", "assistant")), 0)
    if not end or not (asked := history[end - 1].text.strip()):
        return None, 0
    start = _question_start(history[:end])
    for run in reversed(runs.get(marks[start - 1] if start else 0, ())):
        cut = _question_start(run.history)
        if bool(cut) != bool(start) or run.marks[max(cut - start, 0) : cut] != marks[:start]:
            continue
        texts = [message.text.strip() for message in run.history[cut:]]
        if any(asked in text if start or len(asked) >= _TELLING else text.endswith(asked) for text in texts):
            run.history[cut:] = (replace(m, time=run.history[-1].time) for m in history[start:end])
            run.marks[cut:] = marks[start:end]
            return run, end
    return None, 0


def _question_start(history: Sequence[Message]) -> int:
    """Where the messages that follow the last reply or tool result begin."""
    ends = range(len(history), 0, -1)
    return next((end for end in ends if history[end - 1].role in ("assistant", "tool")), 0)


def _instructions(chat: Chat) -> tuple[Message, ...]:
    return chat.messages[: prompt_end(chat.messages)]


def _mark(message: Message) -> int:
    """Equal for two copies of a message, even where the app has since cleared a tool's result."""
    return hash((message.role, message.call_id or message.text.strip(), tuple(c.name for c in message.calls)))
