"""What happened in a request, in the sentences that the desk shows."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from ctxviz import watch
from ctxviz.chat import Message, excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import cut_cause, overflow_advice
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.table import counter_for

_NOT_PROSE = re.compile(r"[^A-Za-z ]")
_FAR_OFF = 1.3


def headline(replay: Replay, request: Request, watched: Sequence[str] = ()) -> tuple[str, str]:
    """One sentence on what just happened, and a second on what it means or what comes next."""
    window, room = replay.setup.window, replay.reply_room(request)
    turn = f"Turn {request.turn}" if request.turn else "Before the first turn"
    advice = "" if request.fits else overflow_advice(request.sections, replay.setup)
    if goes_on_shelf(replay, request):
        return (
            f"{turn}: the document is too large to send whole, so it is on the shelf.",
            "Ask about it, and a search fetches the sections that match.",
        )
    if room < 0:
        return f"{turn}: rejected, because {request.input_tokens:,} tokens do not fit in {window:,}.", advice
    if request.reply_tokens and request.reply_tokens > room:
        cure = (
            advice or f"It needs {request.reply_tokens:,}. A reserve that large would keep the room for it."
        )
        return f"{turn}: the reply is cut short, with only {plural(room, 'token')} left for it.", cure
    if not request.fits:
        return f"{turn}: the request eats into the reserve, leaving {room:,} for the reply.", advice
    if not replay.requests and (kept := len(replay.known(request.end))) and not replay.setup.policy.record:
        return (
            f"A new chat. The record is kept, with {kept:,} {'entry' if kept == 1 else 'entries'}.",
            "This policy does not send it. To send it, choose the policy Keep a record or Hybrid.",
        )
    if not replay.requests:
        return (
            "The desk is empty: tell the model something, such as your name.",
            "Then add small talk until it is pushed off the desk, and ask for it.",
        )
    happened, meaning = _change(replay, request, watched)
    coming = _next_turn(replay, request)
    if request.summary and unused_rewrite(replay):
        coming = "Your rewritten summary is not used with these settings: see Memory."
    return f"{turn}: {happened}.", " ".join(filter(None, (meaning, coming)))


def goes_on_shelf(replay: Replay, request: Request) -> bool:
    """Whether the newest message is too large to be sent, but later turns will search it."""
    policy, room = replay.setup.policy, replay.reply_room(request)
    is_held = request.question in policy.pins or (policy.keep_first and request.turn == 1)
    is_searched = bool(policy.retrieve_share and policy.trim) and not is_held
    is_newest = request.reply_tokens is None and request.question == request.end - 1
    return is_searched and is_newest and room < 0 < room + request.sections.question - replay.setup.reserve


def unused_rewrite(replay: Replay) -> str:
    """A person's summary belongs to one exact call. The newest, if this replay makes none of those calls."""
    written = {key: each.text for key, each in replay.setup.summaries.items() if each.author == "person"}
    if not written or any(r.summary_call and r.summary_call.key in written for r in replay.requests):
        return ""
    return list(written.values())[-1]


def _change(replay: Replay, request: Request, watched: Sequence[str]) -> tuple[str, str]:
    previous = replay.requests[request.number - 1] if request.number else None
    fate = "summarized" if request.summary else "dropped"
    if request.retrieval and any(hit.source >= 0 for hit in request.retrieval.hits):
        fate = "put behind the cut"  # their verdicts differ, as the search fetched some back
    why = "the desk is full" if request.cut_cause == "window" else cut_cause(request, replay.setup)
    statuses = [watch.check(replay, request, detail) for detail in watched]
    lost = [status for status in statuses if status.occurs and not (status.sent or status.unsure)]
    gone = [status for status in lost if status.left_at and status.left_at.number == request.number]
    saved = [status for status in statuses if status.kept and status.left_at]

    crossed = range(previous.cut if previous else 0, request.cut)
    if left := [at for at in crossed if replay.verdict(request, at) not in ("kept", "pinned")]:
        meaning = "No error appears: the app cuts silently." * (fate == "dropped" and not request.retrieval)
        # Where a watched detail has just gone, that is the news.
        if (in_all := replay.left_out(request)) > len(left) and not gone:
            meaning = f"In all, {in_all:,} messages are {fate}{', with no error' * bool(meaning)}."
        if gone or saved:
            detail = f"“{excerpt((gone or saved)[0].detail, 40)}”"
            fate += f", and {detail} is gone" if gone else f", but {detail} stays"
        elif request.retrieval and request.retrieval.hits:
            fate += f", and a search fetched {plural(len(request.retrieval.hits), 'passage')}"
        return f"{why}, so {_named(replay, request, left)} {fate}", meaning
    if request.cleared > (previous.cleared if previous else 0):
        return "the desk is full, so old tool results became placeholders", "The calls themselves stay."
    if request.retrieval and request.retrieval.hits:
        found = plural(len(request.retrieval.hits), "passage")
        return f"a search fetched {found} from the shelf, for this turn only", ""
    if lost:
        return f"“{excerpt(lost[0].detail, 40)}” is not sent, so the model cannot know it", ""
    if request.left_out_tokens:
        return (
            f"{request.input_tokens:,} tokens are sent; {request.left_out_tokens:,} older are {fate}",
            "",
        )
    spare = f"{replay.reply_room(request) - replay.setup.reserve:,} to spare"
    if previous is None:
        return f"the first request sends {request.input_tokens:,} tokens, with {spare}", ""
    if request.cleared:
        return f"{request.input_tokens:,} tokens are sent, with old tool results cleared and {spare}", ""
    return f"the whole chat is sent again: {request.input_tokens:,} tokens, with {spare}", ""


def _named(replay: Replay, request: Request, gone: list[int]) -> str:
    """What crossed the cut for this request, with its verb: "turn 2 was", "3 more messages were"."""
    first, last = replay.turn_of(gone[0]), replay.turn_of(gone[-1])
    turns = f"turn {first}" if first == last else f"turns {first}–{last}"
    if first and last < request.turn and len(gone) == replay.start_of(last + 1) - replay.start_of(first):
        return f"{turns} {'was' if first == last else 'were'}"
    noun = "more message" if replay.left_out(request) > len(gone) else "old message"
    return f"{plural(len(gone), noun)} {'were' if gone[1:] else 'was'}"


def _next_turn(replay: Replay, request: Request) -> str:
    if request.cut_cause in ("turns", "messages"):
        return ""
    unused_allowance = max(0, request.set_aside - request.sections.summary - request.sections.retrieved)
    spare = replay.reply_room(request) - replay.setup.reserve - unused_allowance
    if request.sections.question + (request.reply_tokens or 0) <= spare:
        return ""
    outcome = "something must give way" if replay.setup.policy.trim else "it will overflow"
    return f"A next turn of this size will not fit, so {outcome}."


def cut_short(replay: Replay, request: Request, text: str) -> str:
    """As much of a reply as the window has room for."""
    room = replay.reply_room(request)
    fitting = bisect_right(
        range(len(text) + 1),
        room,
        key=lambda length: replay.counter.message(Message("assistant", text[:length])),
    )
    return text[: max(0, fitting - 1)]


def estimate_warning(replay: Replay, request: Request) -> str:
    """Say so where four characters a token is far from a real tokenizer's count."""
    if replay.setup.model != ESTIMATE:
        return ""
    recent = replay.chat.messages[max(0, request.end - 20) : request.end]
    texts = [text[:2000] for text in (replay.chat.facts, *(message.text for message in recent))]
    # English prose is close enough, and checking it would load a vocabulary for nothing.
    sample = "\n".join(text for text in texts if len(_NOT_PROSE.findall(text)) > len(text) / 4 > 2)
    estimated = replay.counter.text(sample)
    if not sample or estimated < request.input_tokens / 200:
        return ""
    real = counter_for("o200k_base").text(sample)
    if real < _FAR_OFF * estimated or real - estimated < 20:
        return ""
    return (
        f"The estimate is far off for some of this text: {estimated:,} tokens where the real tokenizer "
        f"o200k_base counts {real:,}. Choose a tokenizer or a real model."
    )


def uncounted(replay: Replay, request: Request) -> str:
    """Name the attachments in the history that its figures leave out."""
    history = replay.chat.messages[request.cut : request.end]
    kinds = Counter(each.kind for message in history for each in message.attachments)
    if replay.setup.model != ESTIMATE:
        del kinds["image"]
    if not kinds:
        return ""
    listed = ", ".join(f"{excerpt(kind, 20)} ({count:,})" for kind, count in kinds.most_common(4))
    return f"These attachments are not counted, so the real request is larger: {listed}."
