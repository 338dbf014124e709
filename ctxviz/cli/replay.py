"""`ctxviz replay`: every request of a chat, and the verdicts in the last one."""

import argparse
import json
from dataclasses import replace

from ctxviz.chat import Json, excerpt, plural
from ctxviz.cli import options
from ctxviz.engine import Replay
from ctxviz.engine.reasons import overflow_advice
from ctxviz.files import Loaded
from ctxviz.policy import PRESETS, Policy
from ctxviz.text.tables import printable, to_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_chat_arguments(parser)
    parser.add_argument("--policy", default="trim", metavar="P", help=f"{', '.join(PRESETS)} (default: trim)")


def run(arguments: argparse.Namespace) -> int:
    policy = Policy.preset(arguments.policy)
    scenario, loaded = options.open_scenario(arguments)
    replay = replace(scenario, policy=policy).replay()
    report = _report(replay, loaded)
    print(json.dumps(report) if arguments.json else _tables(replay, report, arguments.chat))
    return 0


def _report(replay: Replay, loaded: Loaded) -> Json:
    last = replay.requests[-1] if replay.requests else replay.upcoming()
    messages = replay.chat.messages
    return {
        "chats": len(loaded.chats),
        "format": loaded.format,
        "model": replay.setup.model,
        "estimated": not replay.counter.exact,
        "window": replay.setup.window,
        "reserve": replay.setup.reserve,
        "messages": [
            {
                "role": message.role,
                "text": message.text,
                "tokens": replay.tokens(position),
                "verdict": replay.verdict(last, position),
            }
            for position, message in enumerate(messages)
        ],
        "requests": [
            {
                "turn": request.turn,
                "input_tokens": request.input_tokens,
                "fits": request.fits,
                "shared_tokens": replay.shared(request).tokens,
                "billed_tokens": usage.input_tokens if (usage := replay.billed(request)) else None,
            }
            for request in replay.requests
        ],
    }


def _tables(replay: Replay, report: Json, chat: int) -> str:
    requests = report["requests"]
    billed = ["Billed"] * any(request["billed_tokens"] for request in requests)
    request_rows = [
        [number, r["turn"], r["input_tokens"], r["shared_tokens"], "yes" if r["fits"] else "NO"]
        + [r["billed_tokens"]] * len(billed)
        for number, r in enumerate(requests, 1)
    ]
    message_rows = [
        [replay.turn_of(position), m["role"], m["tokens"], m["verdict"] or "reply", excerpt(m["text"])]
        for position, m in enumerate(report["messages"])
    ]
    total = sum(request["input_tokens"] for request in requests)
    summary = (
        f"{report['format']}, chat {chat} of {report['chats']:,}: {plural(len(requests), 'request')}, "
        f"{plural(total, 'token')} sent in all{' (an estimate)' * report['estimated']}. "
        f"Model {printable(report['model'])}, window {report['window']:,}, reserve {report['reserve']:,}."
    )
    if overflow := next((request for request in replay.requests if not request.fits), None):
        summary += (
            f"\nFirst overflow, at turn {overflow.turn}: {overflow_advice(overflow.sections, replay.setup)}"
        )
    return "\n\n".join(
        [
            to_text(["Request", "Turn", "Sent", "Shared", "Fits", *billed], request_rows),
            to_text(["Turn", "Role", "Tokens", "In the last request", "Text"], message_rows),
            summary,
        ]
    )
