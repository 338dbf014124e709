from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxviz import watch
from ctxviz.chat import Chat, Message, RecordEntry, StoredText, ToolCall
from ctxviz.policy import PRESETS, Policy
from ctxviz.scenario import Scenario, edits
from ctxviz.text.matching import Matcher
from tests.compare.chats import FILLER, scenario_of


def status_of(scenario, detail, number=-1):
    replay = scenario.replay()
    return watch.check(replay, replay.requests[number], detail)


def test_the_lost_locker_number_and_every_drop_are_reported():
    scenario = scenario_of("My locker number is 417.", 40, "What is my locker number?", window=400)
    replay, status = scenario.replay(), status_of(scenario, "417")
    last = replay.requests[-1]
    assert (status.said_at, status.occurs, status.sent) == (0, True, False)
    first_without = next(r for r in replay.requests if all("417" not in m.text for m in replay.sent(r)))
    assert status.left_at == first_without
    assert status.why == f"Said at turn 1, dropped at turn {first_without.turn} because the window was full."
    dropped = [at for at in range(last.end) if replay.verdict(last, at) == "dropped"]
    assert len(dropped) == last.end - len(replay.sent(last))


def test_the_reply_does_not_count():
    chat = Chat((Message("user", "Pick a number."), Message("assistant", "417")))
    status = status_of(Scenario(chat=chat), "417")
    assert (status.sent, status.occurs) == (False, False)


def test_not_said_yet_or_ever():
    scenario = scenario_of(2, "I have locker 417.")
    assert status_of(scenario, "417", 0).why == "It is not said until turn 3."
    assert "occur nowhere" in status_of(scenario, "471").why


def test_in_the_facts_whether_sent_or_shelved():
    scenario = scenario_of("Any cake?", facts="## Hours\nWe close on Mondays.\n\n## Cake\nLemon cake.")
    assert status_of(scenario, "mondays").place == "facts"
    shelved = replace(scenario, policy=Policy(retrieve_share=0.5, search_facts=True))
    assert status_of(shelved, "lemon").place == "retrieved"
    assert "on the shelf" in status_of(shelved, "mondays").why


def test_only_in_the_record():
    scenario = scenario_of("Hello", record=(RecordEntry("allergy", "walnuts"),))
    status = status_of(scenario, "allergic to walnuts")
    assert (status.said_at, status.occurs, status.sent) == (None, True, False)
    assert status_of(replace(scenario, policy=Policy(record=True)), "allergic to walnuts").place == "record"


def test_a_cleared_result_is_lost_but_its_call_is_not():
    messages = [Message("user", "Find it.")]
    for number in range(8):
        call = ToolCall(f"c{number}", "read", f'{{"path": "file{number}.txt"}}')
        result = Message("tool", f"{FILLER * 3} Code K{number}7.", call_id=call.id)
        messages += [Message("assistant", calls=(call,)), result]
    scenario = Scenario(chat=Chat(tuple(messages)), policy=Policy(clear_tools=True), window=480)
    first = next(request.number for request in scenario.replay().requests if request.cleared)
    assert status_of(scenario, "K07", first - 1).sent
    assert f"by a tool at turn 1, cleared at request {first + 1} " in status_of(scenario, "K07").why
    assert status_of(scenario, "file0.txt").sent


def test_a_question_with_no_searchable_word():
    scenario = scenario_of("I have locker 417.", 20, "What about it?", policy="retrieve")
    assert status_of(scenario, "417").why.endswith("The question has no word to search for.")


def test_a_grown_replay_reads_its_new_turns():
    scenario = scenario_of("I have locker 417.", 20)
    replay = scenario.replay()
    before = watch.check(replay, replay.requests[-1], "417")
    longer = edits.append(scenario, Message("assistant", "Fine."), Message("user", "417, remember."))
    grown = replay.updated(longer.chat, longer.setup)
    assert not before.sent and watch.check(grown, grown.requests[-1], "417").sent
    assert watch.check(replay, replay.requests[-1], "417") == before


@pytest.mark.parametrize(
    ("first", "later", "old", "new"),
    [
        ("I live in York.", "I moved to Leeds.", "York", "Leeds"),
        ("I am allergic to walnuts.", "Sorry, I meant cashews", "walnuts", "cashews"),
        ("My name is Bob", "actually its Rob", "Bob", "Rob"),
        ("The locker is 417.", "Sorry, 471.", "417", "471"),
        ("The locker is 417.", "It is 471, not 417.", "417", "471"),
        ("The meeting is on Tuesday.", "The meeting has moved to Friday.", "Tuesday", "Friday"),
        ("Keep the budget under $400.", "Actually, the budget can be $550.", "$400", "$550"),
    ],
)
def test_an_old_value_without_its_correction(first, later, old, new):
    pinned = scenario_of(first, later, 20, pins={0})
    for watched in (old, new):
        status = status_of(pinned, watched)
        assert status.stale == watch.Correction(old, 0, new, 2)
        assert not status.kept
    assert status_of(pinned, old, 2).stale is None
    assert status_of(scenario_of(first, later, 20, pins={0, 2}), old).stale is None
    assert status_of(scenario_of(first, later, 20), old).stale is None


@pytest.mark.parametrize("later", ["I have 2 cats now.", "Actually, we are 6 people.", "The bus is 52."])
def test_another_number_is_no_correction(later):
    assert status_of(scenario_of("The locker is 417.", later, 20, pins={0}), "417").kept


def test_the_record_carries_a_short_correction():
    for policy in ("record", "hybrid"):
        scenario = scenario_of("My dog is called Rex.", "Actually it's Max", 40, policy=policy)
        assert status_of(scenario, "Max").place == "record"


def test_a_denial_does_not_keep_what_it_denies():
    detail = "allergic to walnuts"
    assert not status_of(scenario_of(f"I am {detail}.", 20, f"I am not {detail}.", 1), detail).sent
    scenario = scenario_of(f"I am {detail}.", 20, policy="summary")
    key = next(r.summary_call.key for r in reversed(scenario.replay().requests) if r.summary_call)
    wrong = replace(scenario, summaries={key: StoredText(f"The user is not {detail}.", "person")})
    assert status_of(scenario, detail).place == "summary"
    assert status_of(wrong, detail).why.endswith("The summary denies it.")


def test_a_detail_first_said_after_a_no_is_kept_in_those_words():
    assert status_of(scenario_of("No nuts, ever. I must avoid them.", 20, pins={0}), "nuts").kept
    assert status_of(scenario_of("Never deploy on Fridays.", 20, policy="summary"), "deploy on Fridays").kept


def test_small_talk_suggests_nothing_but_a_request_does():
    scenario = Scenario()
    for _ in range(12):
        scenario = edits.add_small_talk(scenario)
    assert watch.suggest(scenario.chat) == []
    assert watch.suggest(scenario_of("Can you book it for 6 people?").chat) == ["6 people"]


def test_only_the_latest_correction_matters():
    said = ("I live in York.", "I moved to Leeds.", "I moved to Hull.", 20)
    assert status_of(scenario_of(*said, pins={0, 2}), "York").stale.new == "Hull"
    assert status_of(scenario_of(*said, pins={0, 4}), "York").stale is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    said=st.lists(st.sampled_from([FILLER, "Take locker 417.", "Which locker?"]), min_size=1, max_size=14),
    policy=st.sampled_from(list(PRESETS)),
    window=st.integers(20, 250),
    pins=st.sets(st.integers(0, 20), max_size=2),
)
def test_sent_means_that_the_request_holds_it(said, policy, window, pins):
    replay = scenario_of(*said, policy=policy, window=window, pins=pins).replay()
    for request in replay.requests:
        held = any(Matcher("417").quoted_in(message.text) for message in replay.sent(request))
        assert watch.check(replay, request, "417").sent == held
