"""Join requests that each repeat the history into the chats that they came from, losing no bill."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from ctxviz.chat import Call, Chat, Json, Log, Logged, Message, Usage, prompt_end
from ctxviz.engine.recorded import calls_itself_a_summary, summary_after
from ctxviz.files.tidy import tidy
from ctxviz.providers.openai.wire import to_openai

_OPEN_QUESTIONS = 64  # of the chats that wait at the same place, how many of the newest are searched
_TELLING = 20  # characters; a shorter question may be inside another text by chance
_SHORTEST_SUMMARY = 100  # characters
_OPENING = 3  # messages at the start of a request among which a summary stands


@dataclass(frozen=True)
class Exchange:
    """One request, with what the log knows of its answer."""

    sent: Chat
    reply: tuple[Message, ...] = ()
    time: float | None = None
    usage: Usage | None = None
    other_calls: tuple[Call, ...] = ()  # billed along with it, such as the provider's own compaction
    logged: Logged | None = None
    id: str = ""  # of its response
    follows: str = ""  # the id of a response whose history the provider kept, so that the body lacks it

    @property
    def billed(self) -> Usage | None:
        return self.usage and replace(self.usage, model=self.sent.model or self.usage.model)

    def with_body(self, record: int, body: Json | None = None) -> "Exchange":
        """With no body given, one is written in OpenAI's dialect, so that it can be counted."""
        if body is None:
            body = {"messages": list(map(to_openai, self.sent.messages)), "tools": list(self.sent.tools)}
        if self.sent.model and not body.get("model"):
            body = body | {"model": self.sent.model}
        return replace(self, logged=Logged(body, record, self.time, self.billed))


@dataclass
class _Asked:
    """Requests with the same messages: retries, or several people who open with the same words."""

    exchanges: list[Exchange]
    run: "_Run"
    end: int  # the length of the run's history when they were sent
    answered: Exchange | None = None  # the one whose reply the run went on from

    def take(self, reply: Message | None) -> Exchange:
        """The last one that got this reply, or else the last that was billed."""
        mark = _mark(reply) if reply else None
        nearest = range(max(len(self.exchanges) - _OPEN_QUESTIONS, 0), len(self.exchanges))

        def likelihood(at: int) -> tuple[bool, bool, int]:
            each = self.exchanges[at]
            return bool(each.reply) and _mark(each.reply[0]) == mark, bool(each.usage), at

        return self.exchanges.pop(max(nearest, key=likelihood))


@dataclass
class _Run:
    history: list[Message] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)  # one for each message of the history
    asked: list[_Asked] = field(default_factory=list)
    latest: Exchange = field(init=False)
    first_prompt: tuple[Message, ...] = ()

    def extend(self, exchange: Exchange, new: Sequence[Message]) -> None:
        self.latest = exchange
        if not self.asked:
            self.first_prompt = _instructions(exchange.sent)
        if self.asked and not new:
            self.asked[-1].exchanges.append(exchange)
            return
        self.marks += map(_mark, new)
        if self.asked and new[0].role == "assistant":
            answered = self.asked[-1].answered = self.asked[-1].take(new[0])
            self.history.append(_billed(new[0], answered))
            new = new[1:]
        self.history += (m if m.time is not None else replace(m, time=exchange.time) for m in new)
        self.asked.append(_Asked([exchange], self, len(self.history)))

    def chat(self) -> Chat:
        last = self.asked[-1].answered = self.asked[-1].take(None)
        opening = _without_summaries(_instructions(last.sent), self.first_prompt)
        answer = (_billed(last.reply[0], last), *last.reply[1:]) if last.reply else ()
        if not answer and last.usage and not (self.history and self.history[-1].role == "assistant"):
            answer = (_billed(Message("assistant"), last),)  # the log has its bill, but not its words
        messages = (*opening, *self.history, *answer)
        ends = _after_tidying(messages, [len(opening) + asked.end for asked in self.asked])
        requests: list[Logged] = []
        calls: list[Call] = []
        for asked, end in zip(self.asked, ends, strict=True):
            for each in (*asked.exchanges, *filter(None, [asked.answered])):
                is_placed = each is asked.answered and (each is not last or bool(answer) or not each.usage)
                # Beside an attempt that was billed, one with no answer at all may never have arrived.
                is_lost = not (each.usage or each.reply) and bool(asked.answered and asked.answered.usage)
                if each.logged and not (each.follows or is_lost):
                    requests.append(replace(each.logged, end=end if is_placed else None))
                if each.billed and not is_placed:
                    calls.append(Call(each.billed, "retried", each.time))
                calls += each.other_calls
        log = Log("", other_calls=tuple(calls), requests=tuple(requests)) if calls or requests else None
        return replace(last.sent, messages=messages, log=log)


def _without_summaries(last: Sequence[Message], first: Sequence[Message]) -> tuple[Message, ...]:
    """The last request's instructions, less what the app wrote there about the chat as it went on."""
    steady = {message.text for message in first}
    keeps_prompt = not first or any(message.text in steady for message in last)
    return tuple(
        first[0] if not at and first and summary_after(first[0], message) else message
        for at, message in enumerate(last)
        if message.text in steady or not (calls_itself_a_summary(message.text) and (at or keeps_prompt))
    )


def _billed(reply: Message, exchange: Exchange) -> Message:
    time = reply.time if exchange.time is None else exchange.time
    return replace(reply, time=time, usage=exchange.billed or reply.usage)


def _after_tidying(messages: Sequence[Message], ends: list[int]) -> list[int]:
    """Where these positions will be once empty messages are gone and results follow their calls."""
    tidied = tidy(messages)
    spoken = [at for at, message in enumerate(tidied) if message.role != "tool"]
    spoken.append(len(tidied))
    stretches = (tidy(messages[start:end]) for start, end in zip([0, *ends], ends, strict=False))
    return [spoken[count] for count in accumulate(sum(m.role != "tool" for m in each) for each in stretches)]


def join_runs(exchanges: Iterable[Exchange]) -> list[Chat]:
    """A request continues a chat if it repeats the end of it, whatever became of all that came before."""
    runs: list[_Run] = []
    by_history: dict[int, _Asked] = {}
    by_last_message: dict[int, _Run] = {}
    by_response: dict[str, _Run] = {}
    by_reply: dict[int, _Run] = {}
    by_last_answer: dict[int, deque[_Run]] = defaultdict(lambda: deque(maxlen=_OPEN_QUESTIONS))
    for exchange in exchanges:
        history = list(exchange.sent.messages[len(_instructions(exchange.sent)) :])
        if exchange.follows:
            run = by_response.get(exchange.follows)
            if run and run.latest.id == exchange.follows:
                history[:0] = run.latest.reply or [Message("assistant")]
            else:
                runs.append(run := _Run())
            run.extend(exchange, history)
            by_response[exchange.id] = run
            continue
        marks = [_mark(message) for message in history]
        prefixes = list(accumulate(marks, lambda before, mark: hash((before, mark))))
        run, repeated = _grown(history, prefixes, by_history, runs)
        if run is None:
            run, repeated = _trimmed(history, marks, by_last_message)
        if run is None:
            run, repeated = _asked_with_context(history, marks, by_last_answer)
        if run is None and history and len(history[0].text) >= 2 * _TELLING:
            # Of all that was said, the app kept only its last reply.
            run = by_reply.get(marks[0])
            run = run if run and run.latest.reply and _mark(run.latest.reply[0]) == marks[0] else None
        if run is not None:
            run.extend(exchange, history[repeated:])
        elif found := _after_summary(exchange.sent, runs[-_OPEN_QUESTIONS:]):
            run, new = found
            run.extend(exchange, new)
        else:
            runs.append(run := _Run())
            run.extend(exchange, history)
        by_response[exchange.id] = run
        if exchange.reply:
            by_reply[_mark(exchange.reply[0])] = run
        if marks:
            by_history[prefixes[-1]], by_last_message[marks[-1]] = run.asked[-1], run
            start = _question_start(history)
            by_last_answer[marks[start - 1] if start else 0].append(run)
    return [run.chat() for run in runs]


def _grown(
    history: list[Message], prefixes: list[int], earlier: dict[int, _Asked], runs: list[_Run]
) -> tuple[_Run | None, int]:
    """The run of the longest earlier request that these messages start with, and that request's length."""
    for length in range(len(prefixes), 0, -1):
        if not (asked := earlier.get(prefixes[length - 1])):
            continue
        if asked is asked.run.asked[-1]:
            return asked.run, length
        if asked.exchanges and length < len(history):  # it was no retry, but another person's request
            runs.append(run := _Run())
            run.extend(asked.take(history[length]), history[:length])
            return run, length
    return None, 0


def _trimmed(history: list[Message], marks: list[int], runs: dict[int, _Run]) -> tuple[_Run | None, int]:
    """The run whose last messages are here, though the app dropped or summarized those before them."""
    for length in range(len(marks) - 1, 0, -1):
        if not (run := runs.get(marks[length - 1])) or run.marks[-1] != marks[length - 1]:
            continue
        pairs = zip(reversed(run.marks), reversed(marks[:length]), strict=False)
        alike = next((n for n, (a, b) in enumerate(pairs) if a != b), min(length, len(run.marks)))
        has_its_reply = bool(run.latest.reply) and _mark(run.latest.reply[0]) == marks[length]
        shared = history[length - alike : length + has_its_reply]
        is_telling = sum(len(m.text) + _TELLING * bool(m.call_id) for m in shared) >= 2 * _TELLING
        has_other_reply = bool(run.latest.reply) and not has_its_reply
        return (run, length) if alike == length or (is_telling and not has_other_reply) else (None, 0)
    return None, 0


def _after_summary(sent: Chat, runs: list[_Run]) -> tuple[_Run, list[Message]] | None:
    """The run whose last reply is the summary that this request starts over from, and what is new."""
    for run in reversed(runs):
        reply = run.latest.reply
        if len(run.asked) < 2 or not reply or len(summary := reply[0].text.strip()) < _SHORTEST_SUMMARY:
            continue
        for at, message in enumerate(sent.messages[:_OPENING]):
            if summary in message.text:
                after = sent.messages[max(at + 1, prompt_end(sent.messages)) :]
                return run, [*reply, *(after[_question_start(after) :] or sent.messages[-1:])]
    return None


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
