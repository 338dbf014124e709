"""Copies of a text on a real desk, beside its prompt, its wrappers and its reserve."""

from dataclasses import replace

from ctxviz.chat import Message
from ctxviz.engine import Replay
from ctxviz.providers.table import counter_for
from ctxviz.scenario import Scenario, edits
from ctxviz.tokens import tokenizer_of


def counted_with(scenario: Scenario, tokenizer: str) -> Scenario:
    """The desk keeps a model that has this tokenizer already."""
    return scenario if tokenizer_of(scenario.model) == tokenizer else replace(scenario, model=tokenizer)


def with_facts(scenario: Scenario, text: str) -> Scenario:
    return edits.set_facts(scenario, "\n\n".join(filter(None, (scenario.chat.facts, text))))


def excess(scenario: Scenario, text: str) -> int:
    """By how much the desk overflows with the text, as facts or as a message. 0 or less where both fit."""
    setup = scenario.what_if
    asked = Replay.of(edits.append(scenario, Message("user", text)).chat, setup)
    informed = Replay.of(with_facts(scenario, text).chat, setup)
    requests = (asked.upcoming(), informed.upcoming(), *informed.requests[-1:])
    return max(request.input_tokens for request in requests) - setup.most_tokens


def most_sendable(scenario: Scenario, text: str) -> int:
    return max(0, edits.MAX_TEXT_CHARACTERS - len(scenario.chat.facts) - 2) // len(text)


def fitting(scenario: Scenario, text: str) -> int:
    """Found by building the requests. Joined copies may share tokens, so a run of them is measured."""
    run = max(1, 2000 // len(text))
    each = max(1, counter_for(scenario.model).text(text * run)) / run
    copies = min(most_sendable(scenario, text), int(scenario.window / each) + 1)
    while copies > 0 and (over := excess(scenario, text * copies)) > 0:
        copies -= max(1, int(over / each))
    return max(0, copies)
