"""A desk as a lesson file describes it, and the scenario that this builds."""

from dataclasses import replace
from functools import lru_cache
from itertools import cycle
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ctxviz import standin, watch
from ctxviz.chat import Chat, Message, RecordEntry, plural
from ctxviz.cost.what_if import Sizes
from ctxviz.desk import turns
from ctxviz.engine import Replay, Request
from ctxviz.errors import InputError
from ctxviz.policy import SETTINGS, Policy
from ctxviz.scenario import Scenario, edits, examples

_SOURCES = frozenset(("example", "chat", "sizes"))
_ROOMY_WINDOW = 100_000


class Table(BaseModel):
    """One table of a lesson file. A key that it does not know is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Desk(Table):
    example: str = ""
    chat: tuple[str, ...] = ()  # the user and the assistant in turn
    sizes: Sizes | None = None
    system: str | None = None
    facts: str | None = None
    record: dict[str, str] | None = None
    policy: str = ""
    tune: dict[str, bool | int | float | str] = Field(default_factory=dict)
    pins: tuple[int, ...] = ()  # turns
    window: int | None = None
    reserve: int | None = None
    output_price: float | None = Field(default=None, ge=0)
    pause_seconds: float | None = Field(default=None, ge=0)
    watched: tuple[str, ...] | None = None
    document: str = ""
    copies: int = Field(default=1, ge=1)
    new_chat: bool = False
    paste: bool = False
    say: tuple[str, ...] = ()
    ask: str = ""
    summary: str = ""
    reminder: bool = False
    turn: int | None = None

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if len(_SOURCES & self.model_fields_set) > 1:
            raise InputError("Give only one of example, chat and sizes.")
        if unknown := sorted(self.tune.keys() - SETTINGS.keys()):
            raise InputError(f"A policy has no field {unknown[0]!r}. Choose from {', '.join(SETTINGS)}.")
        Policy.preset(self.policy or "trim", **self.tune)
        if self.example:
            examples.example(self.example)
        return self

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def over(self, base: "Desk") -> "Desk":
        """These keys on top of another desk's. One that names a chat starts afresh."""
        if _SOURCES & self.model_fields_set:
            return self
        return base.model_copy(update={key: getattr(self, key) for key in self.model_fields_set})


@lru_cache(maxsize=256)
def build(desk: Desk) -> Scenario:
    source = _source(desk)
    scenario = _answered_anew(source, _with_settings(desk, _with_record(desk, source)))
    if desk.new_chat:
        scenario = _with_record(desk, edits.new_chat(scenario, scenario.replay()))
    if desk.ask:
        scenario = first_messages(scenario, max(0, shown(desk, scenario.replay()).question))
    for said in filter(None, (desk.document * desk.paste, *desk.say, desk.ask)):
        scenario, _ = turns.ask(scenario, scenario.replay(), said)
        if said is not desk.ask or not desk.summary:
            scenario, _ = turns.answer_last(scenario, scenario.replay())
    if desk.summary:
        replay = scenario.replay()
        last = replay.requests[-1] if replay.requests else replay.upcoming()
        scenario = edits.rewrite_summary(scenario, replay.last_rewrite(last) or last, desk.summary)
        scenario, _ = turns.answer_last(scenario, scenario.replay())
    return scenario


def shown(desk: Desk, replay: Replay) -> Request:
    """The request that a desk opens on: its turn's, or else the newest."""
    if not replay.requests:
        raise InputError("This desk has no turns. Give it an example, a chat or sizes.")
    return replay.requests[-1] if desk.turn is None else request_of(replay, desk.turn)


def first_messages(scenario: Scenario, count: int) -> Scenario:
    return replace(scenario, chat=replace(scenario.chat, messages=scenario.chat.messages[:count]))


def _source(desk: Desk) -> Scenario:
    if desk.example:
        return examples.example(desk.example)
    if desk.sizes:
        chat = desk.sizes.chat()
    else:
        speakers = cycle((Message("user"), Message("assistant")))
        chat = Chat(tuple(replace(next(speakers), text=edits.checked_text(said)) for said in desk.chat))
    chat = replace(chat, title="The lesson's chat")
    return Scenario(chat=chat, policy=Policy.preset("keep-all"), window=_ROOMY_WINDOW)


def _answered_anew(source: Scenario, scenario: Scenario) -> Scenario:
    """An example's last reply was the stand-in's under its own settings, and may be the opposite here."""
    if not source.example or not (replay := scenario.replay()).requests:
        return scenario
    recorded, request = source.replay(), replay.requests[-1]
    reply = replay.reply(request)
    if not reply or reply.text != standin.answer(recorded.sent(recorded.requests[-1])).text:
        return scenario
    return edits.edit(scenario, request.end, standin.answer(replay.sent(request)).text)


def _with_record(desk: Desk, scenario: Scenario) -> Scenario:
    if desk.record is None:
        return scenario
    rows = edits.checked_rows(desk.record.items())
    return replace(scenario, record=tuple(RecordEntry(key, value) for key, value in rows.items()))


def _with_settings(desk: Desk, scenario: Scenario) -> Scenario:
    if desk.system is not None:
        scenario = edits.set_system_prompt(scenario, desk.system)
    if desk.facts is not None:
        scenario = edits.set_facts(scenario, desk.facts)
    if desk.watched is not None:
        scenario = replace(scenario, watched=tuple(map(watch.checked_detail, desk.watched)))
    pins = {request_of(scenario.replay(), turn).question for turn in desk.pins}
    preset = desk.policy or scenario.policy.preset_name or "trim"
    return replace(
        scenario,
        policy=Policy.preset(preset, **desk.tune, pins=pins),
        prices=replace(scenario.prices, output_mtok=desk.output_price),
        **desk.model_dump(include={"window", "reserve", "pause_seconds"}, exclude_none=True),
    )


def request_of(replay: Replay, turn: int) -> Request:
    requests = [request for request in replay.requests if request.turn == turn]
    if not requests or turn < 1:
        count = replay.turn_of(len(replay.chat.messages))
        raise InputError(f"There is no turn {turn}: this chat has {plural(count, 'turn')}.")
    return requests[-1]
