"""The rule for what is sent: one flat frozen value, and its named presets."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from ctxviz.errors import InputError


class Setting(NamedTuple):
    """How one field of a policy is labelled, explained and bounded, wherever it is set."""

    label: str
    help: str
    kind: Literal["switch", "count", "limit", "share", "choice"] = "switch"
    low: float = 0
    high: float = 1_000_000
    choices: tuple[str, ...] = ()

    def allows(self, value: object) -> bool:
        if self.kind == "switch":
            return isinstance(value, bool)
        if self.kind == "choice":
            return value in self.choices
        if value is None or isinstance(value, bool):
            return value is None and self.kind == "limit"
        if isinstance(value, float) and self.kind != "share":
            return False
        return isinstance(value, int | float) and self.low <= value <= self.high

    @property
    def expected(self) -> str:
        if self.kind == "switch":
            return "True or False"
        if self.kind == "choice":
            return "one of " + ", ".join(self.choices)
        number = "a number" if self.kind == "share" else "a whole number"
        return f"{number} from {self.low:,} to {self.high:,}"


def _setting(default: object, label: str, help: str, **bounds: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, help, **bounds)})


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """What an app sends when the chat outgrows the window. The default trims the oldest messages."""

    trim: bool = _setting(True, "Trim to fit", "Drop the oldest messages when the window is full.")
    whole_turns: bool = _setting(
        False, "Whole turns only", "Cut between turns, so history never opens on a reply."
    )
    low_mark: float = _setting(
        1.0,
        "Low mark",
        "When the window is full, history falls to this share of its room. Below 1, it is cut in chunks.",
        kind="share",
        high=1,
    )
    max_turns: int | None = _setting(
        None, "Turn limit", "Send at most this many earlier turns.", kind="limit"
    )
    max_messages: int | None = _setting(
        None, "Message limit", "Send at most this many earlier messages.", kind="limit"
    )
    keep_first: bool = _setting(False, "Keep first message", "Always send the user's first message.")
    summary_share: float = _setting(
        0.0, "Summary share", "The share of the room set aside for a summary.", kind="share", high=1
    )
    summary_cap: int = _setting(500, "Summary cap", "The most tokens for the summary.", kind="count")
    retrieve_share: float = _setting(
        0.0, "Retrieval share", "The share of the room set aside for search results.", kind="share", high=1
    )
    retrieve_cap: int = _setting(2000, "Retrieval cap", "The most tokens for search results.", kind="count")
    search: Literal["words", "meaning", "both"] = _setting(
        "words",
        "Search by",
        "What retrieval matches: shared words, meaning (with a small model, fetched on first use), or both.",
        kind="choice",
        choices=("words", "meaning", "both"),
    )
    search_facts: bool = _setting(
        False, "Shelve the facts", "With retrieval, send only the sections of the facts that match."
    )
    retrieved_first: bool = _setting(
        False, "Retrieved text first", "Put search results before the history, not just before the question."
    )
    record: bool = _setting(False, "Send the record", "Send what is known about the user every time.")
    record_cap: int = _setting(
        400, "Record cap", "The most tokens for the record. It never takes over half the room.", kind="count"
    )
    record_waits: bool = _setting(
        False, "Record waits for a cut", "Update the record only when the cut moves, so that the cache holds."
    )
    clear_tools: bool = _setting(
        False, "Clear tool results", "When the window is full, swap old tool results for a placeholder."
    )
    keep_results: int = _setting(3, "Results kept", "How many of the newest results stay.", kind="count")
    shorten_results: bool = _setting(
        False, "Shorten huge results", "Cut the middle out of a tool result that is too large to send at all."
    )
    timestamp: Literal["none", "top", "end"] = _setting(
        "none",
        "Timestamp",
        "Where each request states the current time.",
        kind="choice",
        choices=("none", "top", "end"),
    )
    pins: frozenset[int] = frozenset()  # positions in the chat, counted from 0

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            if not setting.allows(value := getattr(self, name)):
                raise InputError(f"The policy's {name} is {value!r}. It must be {setting.expected}.")
        object.__setattr__(self, "pins", frozenset(self.pins))
        if not all(isinstance(pin, int) and pin >= 0 for pin in self.pins):
            raise InputError("Pins must be positions of messages in the chat, counted from 0.")

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Policy:
        """A named policy, with any fields changed: `Policy.preset("summary", pins={3})`."""
        if name not in PRESETS:
            raise InputError(f"There is no policy named {name!r}. Choose from {', '.join(PRESETS)}.")
        return replace(PRESETS[name].policy, **changes)

    @property
    def needs_embeddings(self) -> bool:
        return bool(self.retrieve_share) and self.search != "words"

    @property
    def preset_name(self) -> str | None:
        """The preset that this equals, pins aside."""
        bare = replace(self, pins=frozenset())
        return next((name for name, preset in PRESETS.items() if preset.policy == bare), None)


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Policy) if f.metadata}


class Preset(NamedTuple):
    label: str
    help: str
    policy: Policy


PRESETS = {
    "keep-all": Preset("Keep everything", "Sends the whole chat, even if it overflows.", Policy(trim=False)),
    "no-memory": Preset("No memory", "Sends no earlier turns at all.", Policy(max_turns=0)),
    "last-turns": Preset("Last 10 turns", "Sends the ten turns before the question.", Policy(max_turns=10)),
    "trim": Preset("Trim the oldest", "Keeps the newest messages that fit.", Policy()),
    "strict-trim": Preset(
        "Trim whole turns", "Keeps the newest whole turns that fit.", Policy(whole_turns=True)
    ),
    "chunked-trim": Preset(
        "Trim in chunks", "When full, drops half the history at once.", Policy(whole_turns=True, low_mark=0.5)
    ),
    "summary": Preset(
        "Summarize",
        "Folds old messages into a short note.",
        Policy(whole_turns=True, low_mark=0.5, summary_share=0.75),
    ),
    "retrieve": Preset(
        "Retrieve", "Searches old messages for the question's words.", Policy(retrieve_share=0.75)
    ),
    "record": Preset(
        "Keep a record", "Trims, but always sends what the user said of themselves.", Policy(record=True)
    ),
    "clear-tools": Preset(
        "Clear tool results", "When full, blanks old tool results first.", Policy(clear_tools=True)
    ),
    "hybrid": Preset(
        "Hybrid",
        "Record, summary, search and cleared results together.",
        Policy(
            whole_turns=True,
            low_mark=0.5,
            summary_share=0.6,
            retrieve_share=0.3,
            record=True,
            record_waits=True,
            clear_tools=True,
        ),
    ),
}


def as_policy(policy: Policy | str) -> Policy:
    return policy if isinstance(policy, Policy) else Policy.preset(str(policy))
