"""The rolling summary: one note, made from the last one and the messages that crossed the cut."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ctxviz.chat import Message
from ctxviz.memory.notes import SUMMARY_HEADING, NoteCost, pack, speaker
from ctxviz.memory.quoting import Line, Ranking, lines_of
from ctxviz.text.grammar import with_full_stop
from ctxviz.text.sections import split
from ctxviz.text.words import sentences
from ctxviz.text.worth import LINE_LENGTH, quotable, weigh

# A summary of more characters is ranked again only once it has grown by a share of its size, and then leaves
# that share free. Ranking it at every roll would make a replay quadratic.
LARGE, SLACK = 4000, 1 / 8


@dataclass(frozen=True, slots=True)
class Summary:
    lines: tuple[Line, ...] = ()
    text: str = ""
    tokens: int = 0
    author: str = ""  # "person" or a model's name; empty for the offline summary
    ranked: int = field(default=0, compare=False)  # its characters when it was last ranked


def roll(
    previous: Summary | None, crossed: Sequence[tuple[int, Message]], budget: int, cost: NoteCost
) -> Summary:
    """The offline summary of the last one and of all that crossed the cut since."""
    new = list(lines_of(crossed))
    if previous and previous.ranked > LARGE:
        if added := _appended(previous, new, budget, cost):
            return added
        budget -= int(budget * SLACK)
    return _fit(Ranking([*(previous.lines if previous else ()), *new]).choose, budget, cost)


def _appended(summary: Summary, new: list[Line], budget: int, cost: NoteCost) -> Summary | None:
    """The summary with all the new lines that say anything, if they fit and it is not due to be ranked."""
    lines = [line for line in new if weigh(line.text).weights]
    text = f"{summary.text}\n{_write(lines)}" if lines else summary.text
    if len(text) > summary.ranked * (1 + SLACK) or (tokens := cost(text)) > budget:
        return None
    return Summary((*summary.lines, *lines), text, tokens, "", summary.ranked)


def shrink(summary: Summary, budget: int, cost: NoteCost) -> Summary:
    """The same summary in a smaller budget."""
    if summary.tokens <= budget:
        return summary
    return _fit(Ranking(summary.lines).choose, budget, cost, summary.author)


def written(text: str, author: str, budget: int, cost: NoteCost) -> Summary:
    """A person's or a model's own text, cut at a sentence if it is over the budget."""
    text = text.strip().removeprefix(SUMMARY_HEADING).strip()
    lines, end = [], 0
    for part in (part for sentence in sentences(text) for part in split(sentence, 2 * LINE_LENGTH)):
        start = text.index(part, end)
        lines.append(Line(-1, "system", part, gap=text[end:start]))
        end = start + len(part)
    if lines and (tokens := cost(note := f"{SUMMARY_HEADING}\n{text}")) <= budget:
        return Summary(tuple(lines), note, tokens, author)

    def opening(room: int) -> list[Line]:
        return [line for line in lines if (room := room - len(line.gap) - len(line.text)) >= 0]

    return _fit(opening, budget, cost, author)


def instruction(budget: int) -> str:
    """What a real model is asked to do."""
    return (
        f"Summarize the chat below in at most {budget} tokens, together with any earlier summary. "
        "Keep names, numbers, dates, constraints, preferences and decisions, and what tools found. "
        "Where something was corrected, give the latest value. Reply with the summary alone."
    )


def prompt(previous: Summary | None, crossed: Sequence[tuple[int, Message]], budget: int) -> list[Message]:
    """The request for a real model's summary: the instruction, then all there is to summarize, uncut.

    The chat goes as one transcript, since a provider may refuse tool messages without their definitions,
    and a model given the turns themselves tends to carry on the conversation.
    """
    parts = [previous.text] if previous and previous.text else []
    tool_names: dict[str, str] = {}
    for _, message in crossed:
        if message.text:
            parts.append(
                f"{speaker(message.role, tool_names.get(message.call_id, message.name))}: {message.text}"
            )
        for call in message.calls:
            tool_names[call.id] = call.name
            parts.append(f"Assistant calls {call.name}: {call.arguments}")
    return [Message("system", instruction(budget)), Message("user", "\n\n".join(parts))]


def left_out(summary: Summary, index: int, message: Message) -> list[str]:
    """The sentences of a message that the summary does not quote, pleasantries at their ends aside."""
    quoted = {line.text for line in summary.lines if line.role == message.role or line.source < 0}
    gist = " ".join(line.text for line in summary.lines if line.source == index and line.role == "tool")
    return [
        sentence
        for sentence in sentences(message.text)
        if sentence not in quoted and not all(part in quoted or part in gist for part in quotable(sentence))
    ]


def _fit(choose: Callable[[int], list[Line]], budget: int, cost: NoteCost, author: str = "") -> Summary:
    lines, text, tokens = pack(choose, _write, SUMMARY_HEADING, budget, cost)
    return Summary(tuple(lines), text, tokens, author, len(text))


def _write(lines: list[Line]) -> str:
    runs = []
    for who, run in groupby(lines, lambda line: (line.role, line.tool) if line.source >= 0 else None):
        if who:
            runs.append(f"{speaker(*who)}: " + "".join([with_full_stop(line.text) for line in run]).rstrip())
        else:
            runs.append("".join(line.gap + line.text for line in run).strip())
    return "\n".join(runs)
