"""The billed calls of a Codex rollout. A fork repeats its parent's under new times, so totals name them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ctxviz.chat import Call, CallKind, Compaction, Json, Usage
from ctxviz.files.agent_calls import Billed
from ctxviz.files.json_values import as_dict, as_text
from ctxviz.files.times import seconds
from ctxviz.providers.usage import tokens, usage_of

NAME = "Codex log"
_FIGURES = ("input_tokens", "cached_input_tokens", "output_tokens", "reasoning_output_tokens")


def may_bill(line: bytes) -> bool:
    return line.find(b'"response_item"', 0, 100) < 0


def is_old_header(record: Json) -> bool:
    return "instructions" in record and {"id", "timestamp"} <= record.keys() and "input" not in record


def meta_of(record: Json) -> Json:
    if record.get("type") == "session_meta":
        return as_dict(record.get("payload"))
    return record if is_old_header(record) else as_dict(record.get("session"))


@dataclass
class Meter:
    """Follows one session, line by line."""

    meta: Json = field(default_factory=dict)
    model: str = ""
    _family: list[str] = field(default_factory=list)  # its id, then its ancestors'
    _has_begun: bool = False
    _total: str = ""
    _owner: str = ""  # the session of the family in which the current turn was taken, where the ids tell
    _counted: list[Call] = field(default_factory=list)
    _recorded: list[Call] = field(default_factory=list)  # newer logs also write a line for each response
    _compactions: list[Compaction] = field(default_factory=list)

    def is_over(self, record: Json) -> bool:
        """True of the first line of another session."""
        meta = meta_of(record)
        return bool(meta) and self._has_begun and as_text(meta.get("id")) not in self._family

    def read(self, record: Json) -> Usage | None:
        """The bill of the call that a line is the first to report."""
        kind, payload = record.get("type"), as_dict(record.get("payload"))
        if meta := meta_of(record):
            self.meta = self.meta or meta
            names = (as_text(meta.get(key)) for key in ("id", "forked_from_id"))
            self._family += [name for name in names if name and name not in self._family]
        self._has_begun = self._has_begun or kind != "session_meta"
        if kind in ("session_meta", "turn_context"):
            self.model = as_text(payload.get("model")) or self.model
            self._owner = _begun_last(self._family, as_text(payload.get("turn_id")))
        elif kind == "token_count" or payload.get("type") == "token_count":
            return self._count(as_dict(payload.get("info")) or payload, record)
        elif kind == "token_usage_record" and (usage := usage_of(payload.get("usage"), self.model)):
            name = as_text(payload.get("response_id")) or self._name(_figures(payload["usage"]))
            self._recorded.append(Call(replace(usage, call=name), "reply", seconds(record.get("timestamp"))))
            return self._recorded[-1].usage
        elif kind == "compacted":
            name = self._name(f"{self._total}:{len(self._compactions)}")
            self._compactions.append(Compaction(name, seconds(record.get("timestamp"))))
        return None

    def _count(self, info: Json, record: Json) -> Usage | None:
        """A count is written more than once. It is a new call only where the running total has moved."""
        total = _figures(as_dict(info.get("total_token_usage", info)))
        if total == self._total or not (usage := usage_of(info.get("last_token_usage", info), self.model)):
            return None
        self._total = total
        usage = replace(usage, call=self._name(f"{total}:{usage.input_tokens}"))
        self._counted.append(Call(usage, "reply", seconds(record.get("timestamp"))))
        return usage

    def _name(self, figures: str) -> str:
        return f"{self._owner or (self._family[-1] if self._family else 'codex')}:{figures}"

    def billed(self) -> Billed:
        source = as_dict(self.meta.get("source"))
        spawn = as_dict(as_dict(source.get("subagent")).get("thread_spawn"))
        parent = as_text(self.meta.get("forked_from_id") or spawn.get("parent_thread_id"))
        title = "Delegated task" if "subagent" in source else ""
        calls = {call.usage.call: call for call in (*self._counted, *self._only_recorded())}
        name, is_fork = as_text(self.meta.get("id")), bool(parent) and "subagent" not in source
        return Billed(NAME, name, parent, title, [*calls.values()], self._compactions, is_fork=is_fork)

    def _only_recorded(self) -> Iterable[Call]:
        """Responses that no count repeats. Beside counts, these are the calls that wrote a summary."""
        repeats = Counter((call.usage.input_tokens, call.usage.output_tokens) for call in self._counted)
        for call in self._recorded:
            figures = call.usage.input_tokens, call.usage.output_tokens
            repeats[figures] -= 1
            if repeats[figures] < 0:
                kind: CallKind = "compaction" if self._compactions else "retried"
                yield replace(call, kind=kind) if self._counted else call


def bills(records: Iterable[Json]) -> list[Billed]:
    meters = [Meter()]
    for record in records:
        if meters[-1].is_over(record):
            meters.append(Meter())
        meters[-1].read(record)
    return [meter.billed() for meter in meters]


def _begun_last(family: list[str], turn: str) -> str:
    """Two forks may reach the same total by calls of their own. Ids of UUID version 7 sort by time."""
    if not all(name[14:15] == "7" for name in (turn, *family)):
        return ""
    return next((name for name in family if name[:13] <= turn[:13]), "")


def _figures(usage: Json) -> str:
    return ":".join([str(tokens(usage, key)) for key in _FIGURES])
