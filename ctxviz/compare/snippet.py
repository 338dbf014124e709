"""The lines of Python that send what a policy sends. Anyone's text goes in only as a literal."""

import json
from dataclasses import fields

from ctxviz.chat import Chat, Message, excerpt
from ctxviz.engine import Request, Setup
from ctxviz.policy import Policy
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.openai.wire import to_openai


def script(chat: Chat, setup: Setup, request: Request) -> str:
    """With the whole chat up to the request written in."""
    messages = "".join(f"    {to_openai(message)!r},\n" for message in chat.messages[: request.end])
    given = {"messages": f"[\n{messages}]"}
    if chat.facts.strip():
        given["facts"] = repr(chat.facts)
    if chat.tools:
        # As JSON, since a schema may hold a number such as Infinity, which Python has no literal for.
        given["tools"] = f"json.loads({json.dumps(chat.tools)!r})"
    return "import json\n" * bool(chat.tools) + _program(given, setup, request)


def snippet(chat: Chat, setup: Setup, request: Request) -> str:
    """The same lines with only the question written in, for an app to put its own chat in its place."""
    question = chat.messages[request.question].text if request.question >= 0 else "Hello"
    message = to_openai(Message("user", excerpt(question, 30)))
    given = {"messages": f"[{message!r}]  # the whole chat so far"}
    if chat.facts.strip():
        given["facts"] = "''  # your reference text"
    if chat.tools:
        given["tools"] = "[]  # your tool definitions"
    return _program(given, setup, request)


def differences(chat: Chat, setup: Setup, request: Request) -> list[str]:
    """What the desk has that `fit` cannot be told, so that their requests may differ."""
    messages = chat.messages[: request.end]
    found = {
        "a summary that a person or a model wrote": request.rolling and request.rolling.author,
        "the turn at which a record entry was typed": setup.policy.record
        and any(entry.source >= 0 for entry in setup.record),
        "which system messages the log's app added, and may be dropped": any(m.injected for m in messages),
        "images and other attachments": any(message.attachments for message in messages),
        "the times of messages": request.clock and any(message.time for message in messages),
    }
    return [what for what, holds in found.items() if holds]


def _program(given: dict[str, str], setup: Setup, request: Request) -> str:
    window, hidden = f"window={setup.window}", request.sections.hidden
    lines = [f"{name} = {value}" for name, value in given.items()]
    if hidden:
        lines.append(f"hidden = {hidden}  # tokens of the prompt that the log does not show")
    options = [window + " - hidden" * bool(hidden)]
    options += [f"reserve={setup.reserve}"] * bool(setup.reserve)
    options += [f"model={setup.model!r}"] * (setup.model != ESTIMATE)
    options += [f"{name}={name}" for name in given if name != "messages"]
    typed = sorted((entry for entry in setup.record if entry.source < request.end), key=lambda e: e.source)
    if setup.policy.record and typed:
        lines.append(f"record = { {entry.key: entry.value for entry in typed}!r}")
        options.append("record=record")
    lines.append(f"policy = {_policy(setup.policy)}")
    lines.append(f"request = ctxviz.fit(messages, policy, {', '.join(options)})")
    lines.append("print(request)  # the messages to send, in OpenAI's chat format")
    return "import ctxviz\n\n" + "\n".join(lines) + "\n"


def _policy(policy: Policy) -> str:
    pins = [f"pins={{{', '.join(map(str, sorted(policy.pins)))}}}"] * bool(policy.pins)
    if name := policy.preset_name:
        return f"ctxviz.Policy.preset({name!r}, {pins[0]})" if pins else repr(name)
    changed = [
        f"{field.name}={getattr(policy, field.name)!r}"
        for field in fields(Policy)
        if field.name != "pins" and getattr(policy, field.name) != field.default
    ]
    return f"ctxviz.Policy({', '.join(changed + pins)})"
