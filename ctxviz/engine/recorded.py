"""Plan each request as a log says that it was sent: by its bodies, or else its compactions and clearings.

Sizes are our counts. Where the log has a bill, that is the total, and what it does not show is `hidden`.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ctxviz.chat import Chat, Logged, Message, ToolCall, prompt_end
from ctxviz.engine.layout import Part, Run
from ctxviz.engine.ledger import Ledger, Track, last_before, stub
from ctxviz.engine.planner import Planner
from ctxviz.engine.request import CutCause, Request, Sections, Setup, Verdict
from ctxviz.memory import record as records
from ctxviz.memory.summary import Summary
from ctxviz.policy import Policy
from ctxviz.providers.blocks import Memo, apportion
from ctxviz.providers.body import read_body
from ctxviz.providers.counting import itemize

SUMMARY_WORDS = re.compile(r"summar|recap|continued from a previous", re.IGNORECASE)

_OPENING = 200  # characters in which a note says what it is
_NUMBERED_LISTING = re.compile(r"\s*\d+→")
_ESCAPED = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPE = re.compile(r'\\([nt"\\])')
_SUMMED = ("system", "summary", "history", "results", "reasoning", "hidden")

Pieces = list[Part | Run]


def recorded_setup(window: int, model: str) -> Setup:
    return Setup(Policy(trim=False), window, model=model, as_recorded=True)


def calls_itself_a_summary(text: str) -> bool:
    return bool(SUMMARY_WORDS.search(text[:_OPENING]))


def summary_after(prompt: Message, sent: Message) -> str:
    """The summary that an app wrote at the end of its system prompt. Empty if it wrote none."""
    text = prompt.text.rstrip()
    added = sent.text[len(text) :].strip() if sent.text.startswith(text) else ""
    return added if calls_itself_a_summary(added) else ""


class _AgentLedger(Ledger):
    """Counts calls and results as coding agents are billed for them."""

    def _count(self, block: list[Message]) -> list[int]:
        weight = self._counter.agent_tool_weight
        if weight != 1:
            block = [replace(m, calls=tuple(map(_unescaped, m.calls))) if m.calls else m for m in block]
        return [
            round(tokens * weight)
            if m.calls or (m.role == "tool" and not _NUMBERED_LISTING.match(m.text))
            else tokens
            for m, tokens in zip(block, super()._count(block), strict=True)
        ]


def _unescaped(call: ToolCall) -> ToolCall:
    """Claude reads a file in a call's arguments as plain text, without JSON's escapes."""
    return replace(call, arguments=_ESCAPE.sub(lambda found: _ESCAPED[found[1]], call.arguments))


@dataclass(slots=True)
class _Sent:
    """One request's pieces, indexed so that a verdict is quick."""

    pieces: Pieces
    runs: list[Run] = field(init=False)
    altered: dict[int, Part] = field(init=False)  # messages sent in another form than the chat's

    def __post_init__(self) -> None:
        self.runs = [piece for piece in self.pieces if isinstance(piece, Run)]
        self.runs.sort(key=lambda run: run.start)
        self.altered = {p.position: p for p in self.pieces if isinstance(p, Part) and p.position is not None}

    def __contains__(self, position: int) -> bool:
        at = bisect_right(self.runs, position, key=lambda run: run.start)
        return position in self.altered or (at > 0 and position < self.runs[at - 1].stop)

    def __len__(self) -> int:
        return len(self.altered) + sum(run.stop - run.start for run in self.runs)

    def edges(self) -> set[int]:
        """Where each stretch of messages that are sent whole begins or ends."""
        stretches = [(run.start, run.stop) for run in self.runs]
        stretches += ((at, at + 1) for at, part in self.altered.items() if part.section != "results")
        edges: set[int] = set()
        for stretch in stretches:
            edges.symmetric_difference_update(stretch)
        return edges

    def cut(self, end: int) -> int:
        """Where the unbroken messages before `end` begin."""
        starts = {run.stop: run.start for run in self.runs} | {at + 1: at for at in self.altered}
        while end in starts:
            end = starts[end]
        return end


class RecordedPlanner(Planner):
    def __init__(self, chat: Chat, setup: Setup) -> None:
        logged = chat.log.requests if chat.log else ()
        self._bodies = {each.end: each for each in logged if each.end is not None}
        self._sums: dict[str, list[int]] = {name: [0] for name in _SUMMED}
        self._places: dict[object, list[int]] = defaultdict(list)  # where each message stands, by its key
        self._sent: dict[int, _Sent] = {}
        self._pieces: dict[int, Pieces] = {}
        self._memo = Memo()
        super().__init__(chat, setup)
        self.frame = self.frame._replace(recorded=self._pieces)

    def _new_ledger(self) -> Ledger:
        return (Ledger if self._bodies else _AgentLedger)(self.counter, self._policy)

    def extend(self, messages: Sequence[Message]) -> None:
        start = len(self.ledger)
        super().extend(messages)
        for position, message in enumerate(messages, start):
            self._places[_key(message)].append(position)
            sizes = self._sizes(message, self.ledger.tokens(position))
            for name, sums in self._sums.items():
                sums.append(sums[-1] + sizes.get(name, 0))

    def _sizes(self, message: Message, tokens: int) -> dict[str, int]:
        if message.role == "assistant":
            thought = (
                self.counter.message(message) - self.counter.message(replace(message, reasoning=""))
                if message.reasoning
                else 0
            )
            return {"history": tokens - thought, "reasoning": thought + message.unlogged_tokens}
        return {_section(message): tokens, "hidden": message.unlogged_tokens}

    def plan(self, previous: Request | None, end: int, *, answered: bool, search: bool = True) -> Request:
        ledger, body = self.ledger, self._bodies.get(end)
        turn = bisect_left(ledger.turn_starts, end)
        question = ledger.turn_starts[turn - 1] if turn else -1
        sent = _Sent(self._from_body(body, question) if body else self._from_events(previous, end))
        self._sent[end], self._pieces[end] = sent, sent.pieces
        sections = self._sections(previous, sent, question)
        usage = ledger.whole.messages[end].usage if answered else body.usage if body else None
        if body:
            sections = self._with_counted_body(sections, body)
        if usage:
            sections = _as_billed(sections, usage.input_tokens)

        cut = max(sent.cut(end), ledger.prompt_end)
        summary = self._summary(sent)
        is_whole = len(sent) >= end - ledger.prompt_end and cut == ledger.prompt_end
        cause: CutCause = "" if is_whole else "compaction" if summary else "app"
        in_place = sum(ledger.whole.between(run.start, run.stop) for run in sent.runs)
        in_place += sum(map(ledger.tokens, sent.altered))
        return Request(
            number=previous.number + 1 if previous else 0,
            turn=turn,
            end=end,
            question=question,
            cut=cut,
            cut_cause=cause,
            cleared=max(
                (at + 1 for at, part in sent.altered.items() if part.section == "results"), default=0
            ),
            sections=sections,
            input_tokens=sum(sections),
            fits=usage is not None or sum(sections) <= self._setup.window,
            reply_tokens=ledger.tokens(end) if answered else None,
            left_out_tokens=ledger.whole.sums[end] - in_place,
            set_aside=0,
            clock="",
            record=records.EMPTY,
            summary=summary,
            rolling=summary,
            summary_call=None,
            retrieval=None,
        )

    def verdict(self, request: Request, position: int) -> Verdict:
        sent = self._sent[request.end]
        if position not in sent:
            return "summarized" if request.summary else "dropped"
        return (
            "cleared" if position in sent.altered and sent.altered[position].section == "results" else "kept"
        )

    def changed(self, previous: Request | None, request: Request) -> list[int]:
        """The messages that only one of two requests sends whole."""
        was = self._sent[previous.end].edges() if previous else set()
        edges = sorted(was ^ self._sent[request.end].edges())
        return [at for stretch in zip(edges[::2], edges[1::2], strict=True) for at in range(*stretch)]

    def left_out(self, request: Request) -> int:
        return request.end - len(self._sent[request.end])

    def logged_tokens(self, end: int) -> int:
        sections = self._sections(None, self._sent[end], -1)
        return sum(sections) - sections.hidden

    def _from_events(self, previous: Request | None, end: int) -> Pieces:
        """What the last request sent and all that is new, less what was compacted or cleared since."""
        whole, start = self.ledger.whole, previous.end if previous else 0
        pieces = list(self._pieces[start]) if previous else self._facts()
        for position in range(start, end):
            if whole.messages[position].injected == "compaction":
                pieces = self._compacted(pieces, position)
            else:
                _append(pieces, whole, position)
        cleared = whole.messages[end].clears if end < len(whole.messages) else ()
        return self._cleared(pieces, set(cleared)) if cleared else pieces

    def _facts(self) -> Pieces:
        return [Part(self.frame.facts, self.frame.facts_tokens, "facts", None)] if self.frame.facts else []

    def _compacted(self, pieces: Pieces, at: int) -> Pieces:
        """Instructions, then the summary, then the messages that the app kept."""
        whole, compactions = self.ledger.whole, self.ledger.compactions
        before = self._facts()
        kept: Pieces = [Run(whole, at, at + 1)]
        for position, part in _each(pieces):
            message = whole.messages[position]
            if message.is_instruction:
                _append(before, whole, position)
            elif message.survives >= bisect_right(compactions, at) - bisect_right(compactions, position):
                _append(kept, whole, position, part)
        return before + kept

    def _cleared(self, pieces: Pieces, calls: set[str]) -> Pieces:
        whole, after = self.ledger.whole, self._facts()
        for position, part in _each(pieces):
            message = whole.messages[position]
            if message.role == "tool" and message.call_id in calls:
                short = stub(message)
                part = Part(short, self.counter.results(None, [short])[0], "results", position)
            _append(after, whole, position, part)
        return after

    def _from_body(self, logged: Logged, question: int) -> Pieces:
        """Find each message of a body in the chat, newest first. The rest are notes that the app added."""
        whole, before = self.ledger.whole, logged.end or 0
        messages = read_body(logged.body).messages
        opening = prompt_end(messages)
        found: list[tuple[int | None, Message]] = []
        for message in reversed(messages):
            position = last_before(self._places.get(_key(message), []), before)
            is_question = not found and message.role == "user" and question == before - 1
            if position < 0 and before and (is_question or _is_reworded(whole.messages[before - 1], message)):
                position = before - 1
            found.append((position if position >= 0 else None, message))
            before = position if position >= 0 else before
        pieces: Pieces = []
        has_prompt = any(at == 0 for at, _ in found)
        for index, (at, message) in enumerate(reversed(found)):
            if at is not None and whole.messages[at].text.strip() == message.text.strip():
                _append(pieces, whole, at)
                continue
            if at is None and index == 0 < opening and self.ledger.prompt_end and not has_prompt:
                if added := summary_after(whole.messages[0], message):
                    _append(pieces, whole, 0)
                    message = replace(message, text=added, parts=())
                else:
                    at = 0  # the system prompt, as it was then
            section = "summary" if at is None and calls_itself_a_summary(message.text) else _section(message)
            pieces.append(Part(message, self.counter.message(message), section, at))
        return pieces

    def _sections(self, previous: Request | None, sent: _Sent, question: int) -> Sections:
        sizes = dict.fromkeys(Sections._fields, 0)
        for piece in sent.pieces:
            if isinstance(piece, Part):
                sizes[piece.section] += piece.tokens
            else:
                for name, sums in self._sums.items():
                    sizes[name] += sums[piece.stop] - sums[piece.start]
        if question in sent:
            asked = (
                sent.altered[question].tokens if question in sent.altered else self.ledger.tokens(question)
            )
            sizes["history"] -= asked
            sizes["question"] = asked
        sizes["question"] += self.counter.request_tokens
        sizes["tools"] = self._most_tool_tokens
        if previous:  # until the next bill, the prompt that the log lacks is taken to be as before
            runs, sums = self._sent[previous.end].runs, self._sums["hidden"]
            sizes["hidden"] += max(
                0, previous.sections.hidden - sum(sums[r.stop] - sums[r.start] for r in runs)
            )
        return Sections(**sizes)

    def _with_counted_body(self, sections: Sections, logged: Logged) -> Sections:
        """The total is that of `count`, which also knows what the body's settings add."""
        counted = itemize(logged.body | {"model": logged.body.get("model") or self._setup.model}, self._memo)
        tools = sum(block.tokens for block in counted.blocks if block.kind in ("tool", "schema"))
        rest = apportion(counted.total - tools, sections._replace(tools=0, hidden=0))
        return Sections(*rest)._replace(tools=tools)

    def _summary(self, sent: _Sent) -> Summary | None:
        whole = self.ledger.whole
        notes = [(p.message, p.tokens) for p in sent.pieces if isinstance(p, Part) and p.section == "summary"]
        notes += (
            (whole.messages[at], self.ledger.tokens(at)) for at in self.ledger.compactions if at in sent
        )
        if not notes:
            return None
        return Summary(
            text="\n\n".join(note.text for note, _ in notes), tokens=sum(n for _, n in notes), author="app"
        )


def _as_billed(sections: Sections, billed: int) -> Sections:
    """Our counts shrink to a bill below them. What a bill has beyond them is never spread over them."""
    shown = sections._replace(hidden=0)
    if sum(shown) > billed:
        return Sections(*apportion(billed, shown))
    return shown._replace(hidden=billed - sum(shown))


def _section(message: Message) -> str:
    if message.injected == "compaction":
        return "summary"
    return "system" if message.is_instruction else "results" if message.role == "tool" else "history"


def _key(message: Message) -> object:
    """Equal for two copies of a message, even where the app has since cleared a tool's result."""
    return message.role, message.call_id or message.text.strip(), tuple(call.name for call in message.calls)


def _is_reworded(known: Message, sent: Message) -> bool:
    """The same message with retrieved text or a timestamp added or taken off. A summary may quote it."""
    short, long = sorted((known.text.strip(), sent.text.strip()), key=len)
    is_summary = calls_itself_a_summary(sent.text) and not calls_itself_a_summary(known.text)
    return known.role == sent.role != "tool" and bool(short) and short in long and not is_summary


def _append(pieces: Pieces, whole: Track, position: int, altered: Part | None = None) -> None:
    last = pieces[-1] if pieces else None
    if altered:
        pieces.append(altered)
    elif isinstance(last, Run) and last.stop == position:
        pieces[-1] = last._replace(stop=position + 1)
    else:
        pieces.append(Run(whole, position, position + 1))


def _each(pieces: Pieces) -> list[tuple[int, Part | None]]:
    """The position of each message of the chat, with its form where that is not the chat's."""
    found: list[tuple[int, Part | None]] = []
    for piece in pieces:
        if isinstance(piece, Run):
            found += ((position, None) for position in range(piece.start, piece.stop))
        elif piece.position is not None:
            found.append((piece.position, piece))
    return found
