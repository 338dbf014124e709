"""A log is shown as recorded until it is given a change that a record cannot have. Then it is a what-if."""

from dataclasses import replace

from ctxviz.chat import plural
from ctxviz.scenario.value import Scenario, WayBack

TURNED = "This is now a what-if, not what the log recorded. The policy “As recorded” goes back."
LOG_GONE = (
    "This is now a what-if: with a message changed, the chat is no longer the log. Undo brings it back."
)


def begin(scenario: Scenario) -> Scenario:
    """The same desk under its policy, keeping the way back to its log."""
    if scenario.chat.log and scenario.way_back is None:
        way_back = WayBack(len(scenario.chat.messages), scenario.window, scenario.chat.facts)
        return replace(scenario, as_recorded=False, way_back=way_back)
    return replace(scenario, as_recorded=False) if scenario.as_recorded else scenario


def before_change_at(scenario: Scenario, position: int) -> Scenario:
    """Ready for its messages to change from here on. A log stays only while its own are as they were."""
    scenario = begin(scenario)
    if scenario.way_back and position < scenario.way_back.messages:
        return replace(scenario, chat=replace(scenario.chat, log=None), way_back=None)
    return scenario


def settled(old: Scenario, new: Scenario) -> tuple[Scenario, str]:
    """A change to a desk, as a what-if where it has to be one, and what to tell the visitor of that."""
    if not old.chat.log:
        return new, ""
    if not new.chat.log:
        return new, LOG_GONE
    if new.as_recorded and not old.as_recorded:
        back = replace(new, as_recorded=False).recorded or new
        added = plural(len(old.chat.messages) - len(back.chat.messages), "message")
        is_shorter = len(back.chat.messages) < len(old.chat.messages)
        return back, f"This is the log alone, less the {added} that you added. Undo goes back." * is_shorter
    if not old.as_recorded or (new.as_recorded and not _is_supposed(old, new)):
        return new, ""
    return replace(new, as_recorded=False, way_back=begin(old).way_back), TURNED


def _is_supposed(old: Scenario, new: Scenario) -> bool:
    # Saying which model a log used, or what it costs, leaves the record as it is.
    return (new.window != old.window and new.model == old.model) or any(
        getattr(old, name) != getattr(new, name)
        for name in ("chat", "policy", "reserve", "record", "summaries")
    )
