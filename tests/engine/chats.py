"""Small chats for the engine's tests, written out or generated."""

from hypothesis import strategies as st

from ctxviz import Chat, Message
from ctxviz.chat import ToolCall
from ctxviz.providers.openai.wire import from_openai

WORDS = ["My name is", "Ana.", "Oslo.", "42", "tea", "I live in", "I like", "the order", "Why?", "猫", "dog"]


def say(role, content):
    return {"role": role, "content": content}


def call(*ids):
    calls = [{"id": id, "type": "function", "function": {"name": "look", "arguments": "{}"}} for id in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def result(id, content):
    return {"role": "tool", "tool_call_id": id, "content": content}


def chat_of(messages, **fields):
    return Chat(tuple(map(from_openai, messages)), **fields)


def sized(tokens, label):
    """Text that costs exactly this much as a message under the estimate."""
    return f"{label} ".ljust(4 * (tokens - 4), "x")


def even_chat(turns, fixed, question, reply):
    messages = [say("system", sized(fixed, "rules"))]
    for turn in range(turns):
        messages += [say("user", sized(question, f"q{turn}")), say("assistant", sized(reply, f"a{turn}"))]
    return messages


texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)


@st.composite
def chats(draw):
    """Any order of roles that a log can hold. A call is always followed by its results."""
    messages = [Message("system", text) for text in draw(st.lists(texts, max_size=2))]
    kinds = ["user"] * 4 + ["assistant"] * 4 + ["call"] * 2 + ["developer", "injected"]
    for number, kind in enumerate(draw(st.lists(st.sampled_from(kinds), min_size=4, max_size=30))):
        if kind == "call":
            ids = [f"c{number}-{n}" for n in range(draw(st.integers(1, 3)))]
            messages.append(Message("assistant", calls=tuple(ToolCall(id, "look", "{}") for id in ids)))
            messages += [Message("tool", draw(texts) * 2, call_id=id) for id in ids]
        elif kind == "injected":
            messages.append(Message("system", draw(texts), injected="context"))
        else:
            messages.append(Message(kind, draw(texts)))
    tools = ({"type": "function", "function": {"name": "look", "description": "Looks."}},)
    return Chat(tuple(messages), draw(st.just("") | texts), draw(st.sampled_from([(), tools])))
