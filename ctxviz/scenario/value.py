"""The scenario. It never holds a key or a server's address."""

from __future__ import annotations

from dataclasses import dataclass, field

from ctxviz.chat import Chat, RecordEntry, StoredText
from ctxviz.engine import Replay, Setup
from ctxviz.engine.recorded import recorded_setup
from ctxviz.engine.request import check_window
from ctxviz.policy import Policy
from ctxviz.providers.models import ESTIMATE, Prices

# A saved scenario is a JSON object with the key MARK, whose value is the version of its format.
MARK = "ctxviz_scenario"
VERSION = 1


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
    # Both by the digest of the request that they answer.
    summaries: dict[str, StoredText] = field(default_factory=dict)
    answers: dict[str, StoredText] = field(default_factory=dict)
    typed: frozenset[int] = frozenset()  # positions of the messages that the visitor typed
    example: str = ""  # the shipped example that this began as
    as_recorded: bool = False  # show what the chat's log says was sent, and keep the policy for a what-if

    def __post_init__(self) -> None:
        check_window(self.window, self.reserve)

    @property
    def setup(self) -> Setup:
        return recorded_setup(self.window, self.model) if self.as_recorded else self.what_if

    @property
    def what_if(self) -> Setup:
        return Setup(self.policy, self.window, self.reserve, self.model, self.record, self.summaries)

    def replay(self) -> Replay:
        return Replay.of(self.chat, self.setup)
