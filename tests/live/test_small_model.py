"""Against a real llama.cpp server with one slot and a window of 1,024 or 2,048 tokens."""

import json
from dataclasses import replace

import pytest

from ctxviz import live
from ctxviz.chat import Message
from ctxviz.cli import main
from ctxviz.desk import turns
from ctxviz.live import Fault, answers, records
from ctxviz.scenario import edits, examples


@pytest.fixture
def small(monkeypatch, model_url):
    monkeypatch.setenv("CTXVIZ_BASE_URL", model_url)
    monkeypatch.setenv("CTXVIZ_MODEL", "small-model")
    monkeypatch.setenv("CTXVIZ_MAX_OUTPUT_TOKENS", "16")
    return live.Caller(live.configured())


def take_turn(caller, scenario, typed, show=str):
    scenario, replay = turns.ask(scenario, scenario.replay(), typed)
    scenario = answers.answer(caller, scenario, replay, replay.requests[-1], show)
    return scenario, answers.stored(scenario, replay, replay.requests[-1])


def test_a_reply_streams_and_the_second_turn_is_cached(small):
    seen = []
    scenario, first = take_turn(
        small, examples.example("empty"), "Describe a cat in a sentence.", seen.append
    )
    assert len(seen) > 1
    assert seen[-1] == first.text == scenario.chat.messages[-1].text
    _, second = take_turn(small, scenario, "And a dog?")
    assert first.usage.input_tokens - 2 <= second.usage.cached_tokens < second.usage.input_tokens


def test_an_overflow_is_explained(small):
    cause = r"too long for the real model: its server counted 3,0\d\d .* (1,024|2,048)"
    with pytest.raises(Fault, match=cause):
        take_turn(small, replace(examples.example("empty"), window=8000), "word " * 3000)


def test_the_needle_test_finishes(small, capsys):
    assert main(["needle", "--tokens", "120", "--trials", "1", "--json"]) == 0
    out, err = capsys.readouterr()
    assert [row["trials"] for row in json.loads(out)["results"]] == [1] * 5
    assert "window of this model is unknown" not in err


def test_it_keeps_the_record_in_the_users_words_or_not_at_all(small):
    said = "Zbigniew here. Bees are my great passion, and Tuesdays never suit me."
    scenario = edits.append(examples.example("empty"), Message("user", said))
    kept, _ = records.keep(small, scenario, scenario.replay())
    (call,) = kept.records.values()
    assert call.usage.cache_reported and call.usage.output_tokens > 0
    assert kept.chat == scenario.chat
    assert all(entry.value.casefold() in said.casefold() for entry in kept.record)
