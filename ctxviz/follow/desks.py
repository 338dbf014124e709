"""Move a desk on to the newer state of its log."""

from dataclasses import replace

from ctxviz.chat import Chat, prompt_end
from ctxviz.engine import Replay
from ctxviz.engine.revising import revised
from ctxviz.scenario import Scenario, saved


def is_same_chat(old: Chat, new: Chat) -> bool:
    def opening(chat: Chat) -> object:
        start = prompt_end(chat.messages)
        return chat.log and chat.log.id, [message.text for message in chat.messages[start : start + 1]]

    return opening(old) == opening(new)


def moved_on(desk: Scenario, replay: Replay | None, chat: Chat) -> tuple[Scenario, Replay]:
    """The visitor's settings stay, but a record follows its log's model and window. `replay` is used up."""
    way_back = desk.way_back and replace(desk.way_back, messages=len(chat.messages))
    new = replace(desk, chat=chat, way_back=way_back)
    if desk.as_recorded and chat.model != desk.chat.model:
        return _opened_again(new, chat.model or desk.model)
    if desk.as_recorded and chat.log and desk.chat.log and chat.log.window != desk.chat.log.window:
        return _opened_again(new, desk.model)
    known = len(replay.requests) if replay else 0
    replay = revised(replay, chat, new.setup)
    if desk.as_recorded and any(
        each.input_tokens > desk.window for each in replay.requests[max(known - 2, 0) :]
    ):
        return _opened_again(new, desk.model)
    return new, replay


def _opened_again(desk: Scenario, model: str) -> tuple[Scenario, Replay]:
    opened = saved.scenario_for(replace(desk.chat, model=model))
    desk = replace(desk, model=opened.model, window=opened.window, reserve=opened.reserve)
    return desk, revised(None, desk.chat, desk.setup)
