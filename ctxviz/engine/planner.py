"""Plan each request from the one before it: record, clearing, cut, summary, retrieval."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ctxviz.chat import Chat, Message, RecordEntry
from ctxviz.engine.cutting import Cut
from ctxviz.engine.layout import Frame, Part, first_message, note, sent, shape_tokens
from ctxviz.engine.ledger import Ledger, last_before
from ctxviz.engine.own import Own
from ctxviz.engine.request import CutCause, Request, Sections, Setup, SummaryCall, Verdict, digest
from ctxviz.engine.shaping import Shaper
from ctxviz.memory import record as records
from ctxviz.memory import summary as summaries
from ctxviz.memory.record import Record
from ctxviz.memory.search import Retrieval, Shelf
from ctxviz.memory.summary import Summary
from ctxviz.providers.blocks import apportion
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.table import counter_for, provider_of
from ctxviz.text.corrections import Reader

# A chat without times gets a made-up clock for its timestamps: a minute a request from here.
_CLOCK_START = datetime(2026, 1, 1, 9, tzinfo=UTC).timestamp()


@dataclass(frozen=True, slots=True)
class _AlreadySent:
    held: set[int]
    question: int

    def __contains__(self, position: object) -> bool:
        return position == self.question or position in self.held


def _totalling(sections: Sections, total: int, messages: Sequence[Message]) -> Sections:
    """The sections, made to add up to a template's count. With no system prompt, it may add its own."""
    added = total + sections.hidden - sum(sections)
    if added > 0 and messages and not messages[0].is_instruction:
        return sections._replace(system=sections.system + added)
    shares = apportion(total, sections[1:]) if added else sections[1:]
    return Sections(sections.hidden, *shares)


class Planner:
    def __init__(self, chat: Chat, setup: Setup, own: Own | None = None) -> None:
        self._own = own = own or Own()
        self._setup = setup
        self._policy = policy = setup.policy
        self._tools = chat.tools
        self.counter = own.counter or counter_for(setup.model).for_chat(chat.messages, chat.tools)
        self._most = setup.most_tokens
        self.ledger = self._new_ledger()
        self._shelves_facts = bool(policy.retrieve_share and policy.search_facts and chat.facts.strip())
        self.shelf = (
            Shelf(chat.facts * self._shelves_facts, policy.search, own.search)
            if policy.retrieve_share
            else None
        )
        self._last_search: tuple[tuple[int, int, int], Retrieval] | None = None
        self._typed: dict[int, list[RecordEntry]] = defaultdict(list)
        for entry in setup.record:
            self._typed[max(entry.source, -1)].append(entry)
        self._reader = Reader()
        self._changes: list[RecordEntry] = []  # of the messages before `_read`, by their source
        self._read = -1
        self._record_ends: dict[int, int] = {}  # by a request's end, how many messages its record has read
        facts = note(chat.facts) if chat.facts.strip() and not self._shelves_facts else None
        self.frame = Frame(
            self.ledger, policy, facts, self.note_tokens(chat.facts) if facts else 0, self.note_tokens
        )
        if setup.is_portable:
            fills = not provider_of(setup.model).takes_user_after_result
            shaper = Shaper(
                self.ledger, self.counter, clock_leads=policy.timestamp == "top", fills_after_result=fills
            )
            self.frame = self.frame._replace(shaper=shaper)
        self._unsqueezed: dict[int, tuple[int, CutCause]] = {}  # by a request's end, its cut before shaping
        self._tools_beside: tuple[Message | None, int] = (None, self.counter.tools(chat.tools, None))
        self._most_tool_tokens = self._tools_beside[1]
        self.ledger.room = self._most - self._fixed_tokens()
        self.extend(chat.messages)
        opening = chat.messages[0] if self.ledger.prompt_end else facts
        if opening and policy.timestamp != "top":
            self._most_tool_tokens = self._tool_tokens(opening)

    def _new_ledger(self) -> Ledger:
        return Ledger(self.counter, self._policy)

    def extend(self, messages: Sequence[Message]) -> None:
        if self.shelf is not None:
            for position, message in enumerate(messages, len(self.ledger)):
                if not message.is_instruction:
                    self.shelf.add(position, message)
        self.ledger.extend(messages)

    def note_tokens(self, text: str) -> int:
        return self.counter.message(note(text))

    def plan(self, previous: Request | None, end: int, *, answered: bool, search: bool = True) -> Request:
        ledger, policy = self.ledger, self._policy
        least_cut = previous.cut if previous else 0
        if previous and previous.end in self._unsqueezed:
            position, cause = self._unsqueezed[previous.end]
            previous = previous._replace(cut=position, cut_cause=cause)
        number = previous.number + 1 if previous else 0
        hidden = self._hidden_tokens(previous, end, answered)
        clock = self._clock(number, end)
        clock_tokens = self.note_tokens(clock) if clock else 0
        fixed = hidden + self._fixed_tokens()
        room = max(0, self._most - fixed - ledger.whole.sums[ledger.prompt_end])
        space = self._most - fixed - ledger.held_tokens(end) - clock_tokens
        summary_allowance = min(int(room * policy.summary_share), policy.summary_cap)
        search_allowance = min(int(room * policy.retrieve_share), policy.retrieve_cap)

        def moved(record: Record) -> tuple[Cut, int]:
            """The cut beside this record, and the tokens set aside."""
            cut, left = Cut(ledger, policy, previous, end), space - record.tokens
            cut.apply_limits()
            allowances = summary_allowance + search_allowance
            set_aside = allowances if cut.cause else search_allowance * self._shelves_facts
            if policy.clear_tools and cut.tokens() > left - set_aside:
                cut.clear_results()
            if policy.trim and cut.tokens() > left - set_aside:
                set_aside = allowances
                cut.trim_to(left - set_aside, policy.low_mark)
            return cut, set_aside

        least = Cut(ledger, policy, previous, end).least_tokens if policy.record else 0
        record_budget = min(policy.record_cap, room // 2, space - least)
        record_end = end
        if waiting := self._waiting_record(previous, end, record_budget):
            record = waiting
            cut, set_aside = moved(record)
            if cut.position == (previous.cut if previous else ledger.prompt_end):
                record_end = self._record_ends[previous.end] if previous else 0
        if record_end == end:
            record = self._record(previous, end, record_budget)
            cut, set_aside = moved(record)
        self._record_ends[end] = record_end
        space -= record.tokens
        rolling, call = self._summarize(previous, cut.position, summary_allowance)

        may_grow = bool(self.frame.shaper) or self.counter.counts_whole

        def build(spare: int) -> Request:
            """With at most `spare` tokens for the summary and the search's results."""
            summary = rolling
            if rolling and rolling.tokens > spare:
                summary = summaries.shrink(rolling, spare, self.note_tokens)
            summary = summary if summary and summary.text else None
            spare -= summary.tokens if summary else 0
            retrieval = self._search(cut, min(search_allowance, spare)) if search and set_aside else None
            sections = self._bare_sections(cut, end, hidden, clock_tokens)._replace(
                record=record.tokens,
                summary=summary.tokens if summary else 0,
                retrieved=retrieval.tokens if retrieval else 0,
            )
            request = Request(
                number=number,
                turn=cut.turn,
                end=end,
                question=cut.question,
                cut=cut.position,
                cut_cause=cut.cause,
                cleared=cut.cleared,
                sections=sections,
                input_tokens=sum(sections),
                fits=sum(sections) <= self._most,
                reply_tokens=ledger.tokens(end) if answered else None,
                left_out_tokens=cut.left_out_tokens,
                set_aside=set_aside,
                clock=clock,
                record=record,
                summary=summary,
                rolling=rolling,
                summary_call=call,
                retrieval=retrieval,
            )
            return self._as_sent(request) if self._tools or may_grow else request

        request = build(max(0, space - cut.tokens()))
        if not may_grow:
            return request
        # Marks and fillers may overflow it. Notes give way first, then history, then the record. Later
        # requests go on from the cut as it was, so that both shapes summarize the same messages.
        planned = (cut.position, cut.cause)
        if not rolling and cut.position < least_cut:
            cut.position, cut.cause = least_cut, "window"
            request = build(max(0, space - cut.tokens()))
        while (excess := request.input_tokens - self._most) > 0:
            notes = sum(each.tokens for each in (request.summary, request.retrieval) if each)
            if not (notes or (policy.trim and cut.squeeze(excess))):
                if not record.tokens:
                    break
                record, self._record_ends[end] = self._record(previous, end, record.tokens - excess), end
            request = build(max(0, notes - excess))
        if planned[0] == cut.position:
            self._unsqueezed.pop(end, None)
        else:
            self._unsqueezed[end] = planned
        return request

    def renames(self, group: list[Part]) -> bool:
        """Whether the shape sends a developer message under the role "system"."""
        return self.frame.shaper is not None and group[0].message.role == "developer"

    def _fixed_tokens(self) -> int:
        return self._most_tool_tokens + self.frame.facts_tokens + self.counter.request_tokens

    def _bare_sections(self, cut: Cut, end: int, hidden: int, clock_tokens: int) -> Sections:
        """All but the notes."""
        ledger = self.ledger
        question = ledger.tokens(cut.question) if cut.turn else 0
        held_question = question if cut.question in ledger.held_positions else 0
        results = ledger.result_tokens(cut.position, end, cut.cleared)
        return Sections(
            hidden=hidden,
            tools=self._most_tool_tokens,
            system=ledger.instruction_sums[end] + clock_tokens,
            facts=self.frame.facts_tokens,
            pinned=ledger.held_tokens(end) - ledger.instruction_sums[end] - held_question,
            history=cut.tokens() - results - (question - held_question),
            results=results,
            question=question + self.counter.request_tokens,
        )

    def verdict(self, request: Request, position: int) -> Verdict:
        ledger = self.ledger
        if position in ledger.pinned:
            return "pinned"
        if position in ledger.held_positions or position == request.question:
            return "kept"
        if position >= request.cut:
            is_stub = ledger.stubbed.messages[position] is not ledger.whole.messages[position]
            return "cleared" if position < request.cleared and is_stub else "kept"
        if request.retrieval and any(hit.source == position for hit in request.retrieval.hits):
            return "retrieved"
        return "summarized" if request.summary else "dropped"

    def left_out(self, request: Request) -> int:
        ledger = self.ledger
        asks = 0 <= request.question < request.cut and request.question not in ledger.held_positions
        return request.cut - ledger.prompt_end - ledger.held.before(request.cut) - asks

    def logged_tokens(self, end: int) -> int:
        """Our count of what a log's own app sent: everything since its last compaction."""
        ledger = self.ledger
        start = max(0, last_before(ledger.compactions, end))
        return self._fixed_tokens() + ledger.instruction_sums[start] + ledger.whole.between(start, end)

    def crossed(self, start: int, cut: int) -> list[tuple[int, Message]]:
        """What the summarizer reads. Tool results come whole, even if they had been cleared."""
        messages, held = self.ledger.whole.messages, self.ledger.held_positions
        return [(position, messages[position]) for position in range(start, cut) if position not in held]

    def _hidden_tokens(self, previous: Request | None, end: int, answered: bool) -> int:
        """What a log's first bill charged beyond what the log shows. Every later request carries it too."""
        if previous and previous.sections.hidden:
            return previous.sections.hidden
        messages = self.ledger.whole.messages
        usage = messages[end].usage if answered and self._setup.model != ESTIMATE else None
        if usage is None or (previous and messages[previous.end].usage):
            return 0
        return max(0, usage.input_tokens - self.logged_tokens(end))

    def _clock(self, number: int, end: int) -> str:
        if self._policy.timestamp == "none":
            return ""
        recorded = self.ledger.whole.messages[end - 1].time if end else None
        moment = datetime.fromtimestamp(recorded or _CLOCK_START + 60 * number, UTC)
        return f"Current time: {moment:%Y-%m-%d %H:%M:%S} UTC"

    def _waiting_record(self, previous: Request | None, end: int, budget: int) -> Record | None:
        """The record as it was, as the history holds all that was said since. None after a typed entry."""
        since = range(previous.end if previous else 0, end)
        if not self._policy.record_waits or any(position in self._typed for position in since):
            return None
        record = previous.record if previous else self._record(None, 0, budget)
        return record if record.tokens <= budget else None

    def _record(self, previous: Request | None, end: int, budget: int) -> Record:
        if not self._policy.record:
            return records.EMPTY
        changes = self.record_changes(self._record_ends[previous.end] if previous else -1, end)
        known = previous.record if previous else records.EMPTY
        return records.update(known, changes, max(0, budget), self.note_tokens)

    def record_changes(self, start: int, end: int) -> list[RecordEntry]:
        """Entries that these messages give, then any typed in at them, which therefore win."""
        for position in range(self._read, end):
            if position >= 0 and (message := self.ledger.whole.messages[position]).role == "user":
                self._changes += (RecordEntry(*found, position) for found in self._reader.read(message.text))
            if typed := self._typed.get(position):
                self._reader.note([(entry.key, entry.value) for entry in typed])
                self._changes += typed
        self._read = max(self._read, end)
        first, stop = (bisect_left(self._changes, at, key=lambda e: max(e.source, -1)) for at in (start, end))
        return self._changes[first:stop]

    def _summarize(
        self, previous: Request | None, cut: int, budget: int
    ) -> tuple[Summary | None, SummaryCall | None]:
        earlier = previous.rolling if previous else None
        start = previous.cut if previous else self.ledger.prompt_end
        crossed = self.crossed(start, cut) if budget else []
        if not crossed:
            return earlier, None
        prompt = summaries.prompt(earlier, crossed, budget)
        key = digest(prompt)
        if stored := self._setup.summaries.get(key) or self._own.summary(key, prompt, budget):
            summary = summaries.written(stored.text, stored.author, budget, self.note_tokens)
        else:
            summary = summaries.roll(earlier, crossed, budget, self.note_tokens)
        read = sum(map(self.counter.message, prompt)) + self.counter.request_tokens
        return summary, SummaryCall(key, read, summary.tokens, stored.author if stored else "", start, budget)

    def _search(self, cut: Cut, budget: int) -> Retrieval | None:
        if self.shelf is None or not cut.turn:
            return None
        # The many requests of one agent turn often ask the very same search.
        asked = (cut.question, cut.position, budget)
        if self._last_search is None or self._last_search[0] != asked:
            question = self.ledger.whole.messages[cut.question].text
            already_sent = _AlreadySent(self.ledger.held_positions, cut.question)
            found = self.shelf.search(question, cut.position, already_sent, budget, self.note_tokens)
            self._last_search = (asked, found)
        return self._last_search[1]

    def _as_sent(self, request: Request) -> Request:
        """Definitions cost a little less where they join a leading system message, and a shape adds some."""
        sections = request.sections
        if self._tools:
            sections = sections._replace(tools=self._tool_tokens(first_message(self.frame, request)))
        if self.counter.counts_whole:
            messages = [part.message for part in sent(self.frame, request)]
            sections = _totalling(sections, self.counter.whole(messages, self._tools), messages)
        elif self.frame.shaper:
            sizes, added = sections._asdict(), shape_tokens(self.frame, request)
            name = next((name for name in ("history", "question") if sizes[name] > max(0, -added)), None)
            name = name or max(sizes.keys() - {"hidden", "tools"}, key=lambda name: (sizes[name], name))
            sections = sections._replace(**{name: sizes[name] + added})
        fits = sum(sections) <= self._most
        return request._replace(sections=sections, input_tokens=sum(sections), fits=fits)

    def _tool_tokens(self, first: Message | None) -> int:
        first = first if first and first.role in ("system", "developer") else None
        if first != self._tools_beside[0]:
            self._tools_beside = (first, self.counter.tools(self._tools, first))
        return self._tools_beside[1]
