"""`ctxviz replay`: what a chat's requests held, as its log recorded them or under a policy."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import regex

from ctxviz.chat import Json, excerpt, plural
from ctxviz.cli import options
from ctxviz.cost.calls import table_of
from ctxviz.engine import Replay
from ctxviz.engine.events import Event, events
from ctxviz.engine.reasons import overflow_advice
from ctxviz.engine.request import RECORDED, Request
from ctxviz.errors import InputError
from ctxviz.files import Loaded
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers.counter import Counter as TokenCounter
from ctxviz.text.tables import printable, to_text
from ctxviz.text.words import UNSPACED

_SHORT = 24  # up to this many requests and messages, every row fits a screen
_MOST_EVENTS = 6
_DENSE = regex.compile(f"[{UNSPACED}]")
_DENSE_SHARE = 0.05  # at about a token a character, this much makes the estimate a tenth too low
_SECTIONS = {"hidden": "hidden (not in the log)", "results": "tool results", "tools": "tool definitions"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_chat_arguments(parser)
    parser.add_argument(
        "--policy",
        default="trim",
        metavar="P",
        help=f"{RECORDED} for what a log says was sent, or {', '.join(PRESETS)} (default: trim)",
    )
    parser.add_argument("--rows", action="store_true", help="list every request and message of a long chat")


def run(arguments: argparse.Namespace) -> int:
    is_recorded = arguments.policy == RECORDED
    policy = Policy() if is_recorded else Policy.preset(arguments.policy)
    scenario, loaded = options.open_scenario(arguments)
    if is_recorded and not scenario.chat.log:
        options.warn("This file is no log of what was sent, so each request is taken to hold all before it.")
    if is_recorded and arguments.reserve:
        raise InputError("A log's own requests have no reserve. Leave out --reserve, or choose a policy.")
    replay = replace(scenario, policy=policy, as_recorded=is_recorded).replay()
    _warn_of_dense_text(replay.counter, "".join(message.text for message in scenario.chat.messages))
    if arguments.json:
        print(json.dumps(_report(replay, loaded)))
        return 0
    recorded = replace(scenario, as_recorded=True).replay() if scenario.chat.log and not is_recorded else None
    is_short = len(replay.requests) + len(scenario.chat.messages) <= _SHORT
    blocks = [*_rows(replay)] if arguments.rows or is_short else []
    blocks.append("\n".join(_headline(replay, recorded, loaded, arguments)))
    if replay.requests and not is_short:
        blocks.append(_comparison(replay, recorded))
    if happened := events(replay):
        blocks.append(_events(happened, every=arguments.rows))
    if not (arguments.rows or is_short):
        blocks.append("Add --rows for every request and message.")
    print("\n\n".join(blocks))
    return 0


def _warn_of_dense_text(counter: TokenCounter, text: str) -> None:
    dense = "" if text.isascii() else "".join(_DENSE.findall(text))
    sample = (dense[:100] * 100)[:100]
    is_counted_like_english = 3 * counter.text(sample) < len(sample)
    if is_counted_like_english and len(dense) > _DENSE_SHARE * len(text):
        options.warn(
            "The estimate of four characters a token is far too low for Chinese, Japanese, Korean and "
            "similar scripts. Name the model with --model, or use --model o200k_base."
        )


def _last(replay: Replay) -> Request:
    return replay.requests[-1] if replay.requests else replay.upcoming()


def _report(replay: Replay, loaded: Loaded) -> Json:
    last = _last(replay)
    return {
        "chats": len(loaded.chats),
        "format": loaded.format,
        "model": replay.setup.model,
        "estimated": _is_estimated(replay),
        "as_recorded": replay.setup.as_recorded,
        "window": replay.setup.window,
        "reserve": replay.setup.reserve,
        "messages": [
            {
                "role": message.role,
                "text": message.text,
                "tokens": replay.tokens(position),
                "verdict": replay.verdict(last, position),
            }
            for position, message in enumerate(replay.chat.messages)
        ],
        "requests": [
            {
                "turn": request.turn,
                "input_tokens": request.input_tokens,
                "fits": request.fits,
                "shared_tokens": _shared(replay, request),
                "billed_tokens": usage.input_tokens if (usage := replay.billed(request)) else None,
            }
            for request in replay.requests
        ],
    }


def _is_estimated(replay: Replay) -> bool:
    """As recorded, a request's own bill is exact, but its parts are our counts and weights."""
    return not replay.counter.exact or (
        replay.setup.as_recorded and not all(map(replay.billed, replay.requests))
    )


def _shared(replay: Replay, request: Request) -> int:
    return min(replay.shared(request).tokens, request.input_tokens)  # a bill may be below our count


def _rows(replay: Replay) -> Iterator[str]:
    billed = ["Billed"] * any(map(replay.billed, replay.requests))
    yield to_text(
        ["Request", "Turn", "Sent", "Shared", "Fits", *billed],
        (
            [r.number + 1, r.turn, r.input_tokens, _shared(replay, r), "yes" if r.fits else "NO"]
            + [usage.input_tokens if (usage := replay.billed(r)) else None] * len(billed)
            for r in replay.requests
        ),
    )
    last = _last(replay)
    yield to_text(
        ["Turn", "Role", "Tokens", "In the last request", "Text"],
        (
            [
                replay.turn_of(at),
                message.role,
                replay.tokens(at),
                replay.verdict(last, at) or "reply",
                excerpt(message.text or ", ".join(f"{call.name}()" for call in message.calls)),
            ]
            for at, message in enumerate(replay.chat.messages)
        ),
    )


def _made(replay: Replay) -> tuple[Request, ...]:
    """A log that ends unanswered does not show that its last request went out."""
    answered = tuple(request for request in replay.requests if replay.reply(request))
    return (answered if replay.chat.log else ()) or replay.requests


def _sent(replay: Replay) -> str:
    requests = _made(replay)
    unbilled = sum(not replay.billed(request) for request in requests)
    if replay.setup.as_recorded and unbilled < len(requests):
        basis = f" ({plural(unbilled, 'request')} with no usage estimated)" if unbilled else ", as billed"
    else:
        basis = " (an estimate)" * (_is_estimated(replay) or any(r.sections.hidden for r in requests))
    total = sum(request.input_tokens for request in requests)
    return f"{plural(len(requests), 'request')}, {plural(total, 'token')} sent in all{basis}."


def _headline(
    replay: Replay, recorded: Replay | None, loaded: Loaded, arguments: argparse.Namespace
) -> Iterator[str]:
    setup = replay.setup
    reserve = "" if setup.as_recorded else f", reserve {setup.reserve:,}"
    yield (
        f"{loaded.format}, chat {arguments.chat} of {len(loaded.chats):,}. "
        f"Model {printable(setup.model)}, window {setup.window:,}{reserve}."
    )
    if setup.as_recorded:
        yield f"As recorded: {_sent(replay)}"
    elif recorded:
        yield f"What if, under {arguments.policy}: {_sent(replay)}"
        yield f"As recorded (--policy {RECORDED}): {_sent(recorded)}"
    else:
        yield f"Under {arguments.policy}: {_sent(replay)}"
    if replay.chat.log and (totals := table_of([replay.chat]).totals).requests:
        delegated = f", {totals.delegated_requests:,} of them delegated" * bool(totals.delegated_requests)
        yield f"The log's bill: {totals.price}, for {plural(totals.requests, 'call')}{delegated}."
    overflow = next((request for request in replay.requests if not request.fits), None)
    if overflow and not setup.as_recorded:
        yield f"First overflow, at turn {overflow.turn}: {overflow_advice(overflow.sections, setup)}"


def _comparison(replay: Replay, recorded: Replay | None) -> str:
    """The largest request and the last one, with what filled the last."""
    replays = [replay, recorded] if recorded else [replay]
    names = ["What if", "As recorded"] if recorded else ["Tokens"]
    lasts = [_made(each)[-1] for each in replays]
    rows: list[list[str | int]] = [
        ["Largest request", *(max(request.input_tokens for request in _made(each)) for each in replays)],
        ["Last request", *(last.input_tokens for last in lasts)],
    ]
    for name, *sizes in zip(lasts[0].sections._fields, *(last.sections for last in lasts), strict=True):
        rows += [[f"  {_SECTIONS.get(name, name)}", *sizes]] * any(sizes)
    verdicts = Counter(replay.verdict(lasts[0], position) for position in range(lasts[0].end))
    told = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common()) or "none"
    lines = [
        to_text(["", *names], rows),
        f"Messages in the last request{' of the what-if' * bool(recorded)}: {told}.",
    ]
    if any(map(replay.billed, replay.requests)):
        lines.append("A request's split into sections is an estimate.")
    return "\n".join(lines)


def _events(happened: list[Event], *, every: bool) -> str:
    shown = happened if every else happened[-_MOST_EVENTS:]
    table = to_text(
        ["The app's own", "At request", "Messages", "Tokens before", "After"],
        (
            [
                e.kind,
                e.after.number + 1,
                len(e.positions),
                e.before and e.before.input_tokens,
                e.after.input_tokens,
            ]
            for e in shown
        ),
    )
    return table + f"\nThese are the last of {len(happened):,}." * (len(shown) < len(happened))
