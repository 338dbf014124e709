"""The lines of Python that send what a policy sends. Anyone's text goes in only as a literal."""

import json
from bisect import bisect_left
from dataclasses import fields, replace

from ctxviz.chat import Chat, Message, excerpt
from ctxviz.engine import Request, Setup
from ctxviz.policy import Policy
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.openai.wire import from_openai, to_openai


def script(chat: Chat, setup: Setup, request: Request) -> str:
    """With the whole chat up to the request written in."""
    written = [_written(message, setup) for message in chat.messages[: request.end]]
    messages = "".join(f"    {each},\n" for each in written)
    given = {"messages": f"[\n{messages}]"}
    if chat.facts.strip():
        given["facts"] = repr(chat.facts)
    if chat.tools:
        # As JSON, since a schema may hold a number such as Infinity, which Python has no literal for.
        given["tools"] = f"json.loads({json.dumps(chat.tools)!r})"
    imports = "import json\n" * bool(chat.tools) + "import ctxviz\n"
    if any(each.startswith("Message(") for each in written):
        imports += "from ctxviz.chat import Attachment, Message, ToolCall\n"
    return imports + _program(given, setup, request)


def _written(message: Message, setup: Setup) -> str:
    """As OpenAI's dict, unless that loses something, such as an upload or that the app injected it."""
    time = message.time if setup.policy.timestamp != "none" else None
    needed = replace(message, time=time, usage=None, survives=0, clears=(), unlogged_tokens=0)
    if from_openai(plain := to_openai(message)) == needed:
        return repr(plain)
    changed = (f.name for f in fields(Message) if getattr(needed, f.name) != f.default)
    return f"Message({', '.join(f'{name}={getattr(needed, name)!r}' for name in changed)})"


def snippet(chat: Chat, setup: Setup, request: Request) -> str:
    """The same lines with only the question written in, for an app to put its own chat in its place."""
    question = chat.messages[request.question].text if request.question >= 0 else "Hello"
    message = to_openai(Message("user", excerpt(question, 30)))
    given = {"messages": f"[{message!r}]  # the whole chat so far"}
    if chat.facts.strip():
        given["facts"] = "''  # your reference text"
    if chat.tools:
        given["tools"] = "[]  # your tool definitions"
    return "import ctxviz\n" + _program(given, setup, request)


def differences(setup: Setup, request: Request) -> list[str]:
    """What the desk has that `fit` cannot be told, so that their requests may differ."""
    found = {
        "a summary that a person or a model wrote": request.rolling and request.rolling.author,
        "the turn at which a record entry was typed": setup.policy.record
        and any(entry.source >= 0 for entry in setup.record),
    }
    return [what for what, holds in found.items() if holds]


def _program(given: dict[str, str], setup: Setup, request: Request) -> str:
    window, hidden = f"window={setup.window}", _room_taken(setup, request.sections.hidden)
    lines = [f"{name} = {value}" for name, value in given.items()]
    if hidden:
        also = ", with their share of the margin" * bool(setup.margin)
        lines.append(f"hidden = {hidden}  # tokens of the prompt that the log does not show{also}")
    options = [window + " - hidden" * bool(hidden)]
    if hidden >= setup.window - setup.reserve:
        options = [f"window=max({setup.window} - hidden, {setup.reserve + 1})"]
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
    return "\n" + "\n".join(lines) + "\n"


def _room_taken(setup: Setup, hidden: int) -> int:
    """By how much a window must shrink to hold so many tokens fewer. Its margin shrinks with it."""
    if not setup.margin:
        return hidden
    smaller = range(setup.window - setup.reserve)
    return bisect_left(smaller, hidden, key=lambda by: setup.most_tokens - _narrowed(setup, by).most_tokens)


def _narrowed(setup: Setup, by: int) -> Setup:
    return replace(setup, window=setup.window - by)


def _policy(policy: Policy) -> str:
    pins = [f"pins={{{', '.join(map(str, sorted(policy.pins)))}}}"] * bool(policy.pins)
    if policy.search != "words" and (name := replace(policy, search="words").preset_name):
        return f"ctxviz.Policy.preset({', '.join([repr(name), f'search={policy.search!r}', *pins])})"
    if name := policy.preset_name:
        return f"ctxviz.Policy.preset({name!r}, {pins[0]})" if pins else repr(name)
    changed = [
        f"{field.name}={getattr(policy, field.name)!r}"
        for field in fields(Policy)
        if field.name != "pins" and getattr(policy, field.name) != field.default
    ]
    return f"ctxviz.Policy({', '.join(changed + pins)})"
