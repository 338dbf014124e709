"""The scenario. It never holds a key or a server's address."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ctxviz.chat import Chat, RecordEntry, StoredText
from ctxviz.cost.what_if import Plan
from ctxviz.engine import Replay, Setup
from ctxviz.engine.recorded import recorded_setup
from ctxviz.engine.request import Shape, check_window
from ctxviz.policy import Policy
from ctxviz.providers.models import ESTIMATE, Prices

# A saved scenario is a JSON object with the key MARK, whose value is the version of its format.
MARK = "ctxviz_scenario"
VERSION = 2


@dataclass(frozen=True, slots=True)
class WayBack:
    """How a log's desk stood when it became a what-if."""

    messages: int  # any after these were added since
    window: int
    facts: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    chat: Chat = field(default_factory=Chat)
    policy: Policy = field(default_factory=Policy)
    window: int = 200
    reserve: int = 0
    model: str = ESTIMATE
    prices: Prices = field(default_factory=Prices)  # overrides of the model's own
    pause_seconds: float = 30  # between turns, where messages carry no time
    record: tuple[RecordEntry, ...] = ()  # entries that were typed in, or carried over from another chat
    watched: tuple[str, ...] = ()
    # These three are by the digest of the request that they answer.
    summaries: dict[str, StoredText] = field(default_factory=dict)
    answers: dict[str, StoredText] = field(default_factory=dict)
    records: dict[str, StoredText] = field(default_factory=dict)  # a real model's readings for the record
    places: dict[str, int] = field(default_factory=dict)  # by digest: how many messages its request followed
    typed: frozenset[int] = frozenset()  # positions of the messages that the visitor typed
    example: str = ""  # the shipped example that this began as
    as_recorded: bool = False  # show what the chat's log says was sent, and keep the policy for a what-if
    way_back: WayBack | None = None
    plan: Plan = field(default_factory=Plan)  # what was typed on Cost's What if
    too_large: bool = False  # it stands for a chat, named by its title, that a browser could not keep
    # Never stored: while the Real model switch is on, the server's model chooses it.
    shape: Shape = field(default="auto", compare=False)

    def __post_init__(self) -> None:
        check_window(self.window, self.reserve)

    @property
    def setup(self) -> Setup:
        return recorded_setup(self.window, self.model) if self.as_recorded else self.what_if

    @property
    def what_if(self) -> Setup:
        return Setup(
            self.policy, self.window, self.reserve, self.model, self.record, self.summaries, shape=self.shape
        )

    @property
    def recorded(self) -> Scenario | None:
        """This desk as its log recorded it, without what was added since. None where there is no log."""
        if self.as_recorded or not self.chat.log:
            return self if self.as_recorded else None
        back = self.way_back or WayBack(len(self.chat.messages), self.window, self.chat.facts)
        added = frozenset(range(back.messages, len(self.chat.messages)))
        return replace(
            self,
            chat=replace(self.chat, messages=self.chat.messages[: back.messages], facts=back.facts),
            policy=replace(self.policy, pins=self.policy.pins - added),
            window=back.window,
            reserve=min(self.reserve, back.window - 1),
            record=tuple(entry for entry in self.record if entry.source not in added),
            places={key: at for key, at in self.places.items() if at <= back.messages},
            typed=self.typed - added,
            as_recorded=True,
            way_back=None,
        )

    def replay(self) -> Replay:
        return Replay.of(self.chat, self.setup)
