"""Small chats to watch and compare."""

from ctxviz.chat import Chat, Message
from ctxviz.compare import compare, terms_for
from ctxviz.policy import Policy
from ctxviz.scenario import Scenario

FILLER = "The clouds drift over the quiet harbour while gulls circle above the old boats."


def chat_of(*said, facts=""):
    """A text is a user's turn, and a number is that many turns of filler. The last turn is unanswered."""
    turns = [text for each in said for text in ([FILLER] * each if isinstance(each, int) else [each])]
    pairs = [(Message("user", text), Message("assistant", "Got it.")) for text in turns]
    return Chat(tuple(message for pair in pairs for message in pair)[:-1], facts)


def scenario_of(*said, policy="trim", window=200, facts="", pins=(), **fields):
    chat = chat_of(*said, facts=facts)
    return Scenario(chat=chat, policy=Policy.preset(policy, pins=pins), window=window, **fields)


def terms_of(scenario):
    return terms_for(
        scenario.chat, scenario.what_if, scenario.watched, scenario.prices, scenario.pause_seconds
    )


def compared(scenario):
    return compare(terms_of(scenario))
