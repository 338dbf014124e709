"""Why a message got its verdict and why a request overflows, in plain words."""

from ctxviz.chat import plural
from ctxviz.engine.replaying import Replay
from ctxviz.engine.request import Request, Sections, Setup

# For each section that is always sent: how to name it, and how to make it smaller.
_ALWAYS_SENT = {
    "hidden": ("the prompt that the log does not show", "raise the window"),
    "tools": ("the tool definitions", "send fewer tools, or raise the window"),
    "system": ("the system prompt", "shorten the system prompt, or raise the window"),
    "facts": ("the facts", "shorten or shelve the facts, or raise the window"),
    "pinned": ("the pinned messages", "unpin something, or raise the window"),
    "results": ("the newest tool results", "have the tool return less, or raise the window"),
    "history": ("the newest tool call", "raise the window"),
    "question": ("the question", "shorten the question, or raise the window"),
}
_AS_RECORDED = {
    "kept": "The log's app sent it.",
    "cleared": "The log's app had cleared this tool result.",
    "summarized": "A compaction replaced it with the app's own summary, which may leave its details out.",
    "dropped": "The log's app left it out. The model is not told.",
}
_RECORDED_CUTS = {"compaction": "the app compacted its history", "app": "the app left it out"}


def overflow_advice(sections: Sections, setup: Setup) -> str:
    """By how much a request overflows, what takes the room, and what to change."""
    excess = sum(sections) - setup.most_tokens
    reserved = f" and {setup.reserve:,} reserved for the reply" if setup.reserve else ""
    if setup.margin:
        reserved += f" and a margin of {setup.margin:,} since this model's count is an estimate"
    size = (
        f"The request is {plural(excess, 'token')} too large: "
        f"{sum(sections):,} sent{reserved}, in a window of {setup.window:,}."
    )
    sizes = sections._asdict()
    if not setup.policy.trim and sizes.pop("history") + sizes.pop("results") >= excess:
        return f"{size} This policy never drops history: choose one that trims, or raise the window."
    largest = max((name for name in _ALWAYS_SENT if name in sizes), key=lambda name: sizes[name])
    name, remedy = _ALWAYS_SENT[largest]
    also = ", or lower the reserve" if setup.reserve >= excess else ""
    return f"{size} The largest part that must be sent is {name}, at {sizes[largest]:,}: {remedy}{also}."


def reason(replay: Replay, request: Request, position: int) -> str:
    """One sentence on why a message has its verdict in a request."""
    verdict = replay.verdict(request, position)
    if verdict is None:
        return "It comes after this request."
    if replay.setup.as_recorded:
        return _AS_RECORDED[verdict]
    if verdict == "pinned":
        return "It is pinned, so it is always sent."
    if verdict == "cleared":
        return "The window was full, so this old tool result became a placeholder."
    if verdict == "kept":
        return _why_kept(replay, request, position)
    left = replay.left_at(position) or request
    why = f"It left at turn {left.turn}, because {cut_cause(left, replay.setup)}"
    if verdict == "retrieved":
        return f"{why}. A search for the question's words fetched it back, for this turn only."
    if verdict == "summarized":
        return f"{why}. The summarizer read it, but may have left its details out."
    if replay.setup.policy.summary_share:
        return f"{why}. There is no room for a summary, or nothing in it."
    return f"{why}. The model is not told."


def cut_cause(request: Request, setup: Setup) -> str:
    policy = setup.policy
    if setup.as_recorded:
        return _RECORDED_CUTS.get(request.cut_cause, _RECORDED_CUTS["app"])
    if request.cut_cause == "window":
        return "the window was full" + (" and history is cut in chunks" if policy.low_mark < 1 else "")
    limit, unit = (
        (policy.max_turns, "turn") if request.cut_cause == "turns" else (policy.max_messages, "message")
    )
    return (
        f"the policy sends only {plural(limit, 'earlier ' + unit)}"
        if limit
        else "the policy sends no history"
    )


def _why_kept(replay: Replay, request: Request, position: int) -> str:
    if replay.chat.messages[position].is_instruction:
        return "System messages are always sent."
    if position == request.question:
        return "It is the question, so it is always sent."
    if position < request.cut:
        return "The policy always keeps the first message."
    if not replay.setup.policy.trim and not request.cut_cause:
        return "The policy sends everything, whether or not it fits."
    return "It is recent enough to fit." if request.fits else "It belongs to the turn's newest tool call."
