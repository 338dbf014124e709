import gc

from ctxviz import standin
from ctxviz.desk import turns
from ctxviz.scenario.examples import example


def told(*typed):
    scenario = example("empty")
    replay = scenario.replay()
    for text in typed:
        scenario, replay = turns.take_turn(scenario, replay, text)
    return replay


def test_a_turn_and_its_page_ask_the_stand_in_once(monkeypatch):
    asked, real = [], standin.answer
    monkeypatch.setattr(standin, "answer", lambda sent: asked.append(sent) or real(sent))
    replay = told("My name is Ana.", "What is my name?")
    assert turns.answer(replay, replay.requests[-1]).text == replay.chat.messages[-1].text
    assert len(asked) == 2
    assert turns.answer(replay, replay.requests[0]).text == "Got it."


def test_an_answer_stays_with_its_replay_and_goes_with_it():
    gc.collect()
    before = len(turns._newest)
    replays = {name: told(f"My name is {name}.", "What is my name?") for name in ("Ana", "Zoe")}
    assert all(name in turns.answer(each, each.requests[-1]).text for name, each in replays.items())
    replays.clear()
    gc.collect()
    assert len(turns._newest) == before
