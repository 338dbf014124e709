import json
from dataclasses import replace

import pytest

from ctxviz.chat import Chat, Message, RecordEntry, Usage
from ctxviz.cli import main
from ctxviz.compare import OWN, advise, compare, snippet, sweep, table
from ctxviz.compare.outcomes import Stretch, survival_of
from ctxviz.cost.replayed import bill_for
from ctxviz.errors import InputError
from ctxviz.policy import PRESETS, Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import Prices
from ctxviz.providers.openai.wire import to_openai
from ctxviz.scenario import Scenario, edits
from ctxviz.scenario.examples import example
from tests.compare.chats import FILLER, compared, scenario_of, terms_of

SAID = ("My name is Mirela. I have locker 417.", 60, "Anything else?")


def long_chat(**fields):
    return scenario_of(*SAID, **{"window": 400, "watched": ("Mirela", "417")} | fields)


def test_figures_are_those_of_each_policy_s_own_replay():
    bakery = replace(example("bakery"), policy=Policy(pins={1}, max_turns=3), pause_seconds=900)
    outcomes = compared(bakery).outcomes
    assert list(outcomes) == [*PRESETS, OWN]
    for outcome in outcomes.values():
        replay = replace(bakery, policy=outcome.setup.policy).replay()
        bill = bill_for(replay, catalog.lookup("estimate"), pause_seconds=900)
        assert outcome.setup.policy.pins == {1}
        assert (outcome.sent_tokens, outcome.dollars) == (bill.input_tokens, bill.dollars)
        assert outcome.summarizing_tokens == bill.summarizing_tokens


def test_bakery():
    outcomes = compared(example("bakery")).outcomes
    keeping = {name for name, outcome in outcomes.items() if outcome.kept}
    assert keeping == {"keep-all", "summary", "retrieve", "record", "hybrid"}
    assert (outcomes["keep-all"].overflows, outcomes["keep-all"].largest_tokens) == (2, 3150)
    assert survival_of(example("bakery").replay(), example("bakery").watched) == (
        (Stretch("unsaid", 0, 1), Stretch("sent", 1, 13), Stretch("lost", 13, 14)),
    )


def test_recommends_the_cheapest_that_keeps_all_and_fits():
    comparison = compared(long_chat())
    advice = advise(comparison)
    able = [each for each in comparison.outcomes.values() if each.kept == 2 and not each.overflows]
    assert advice.best.dollars == min(each.dollars for each in able)
    assert advice.sentence.startswith(
        f"Choose {advice.best.label}: it keeps 2 of your 2 details for the least money"
    )
    assert "chosen by dollars" in advice.reason


def test_pauses_can_change_the_recommendation():
    said = [f"{turn}. {FILLER}" for turn in range(50)]
    scenario = scenario_of(*said, "Take locker 417.", 5, window=4000, watched=("417",))
    assert advise(compared(scenario)).best.name == "keep-all"
    assert advise(compared(replace(scenario, pause_seconds=86_400))).best.name == "last-turns"


def test_says_when_no_policy_keeps_everything():
    scenario = scenario_of(SAID[0], f"{FILLER} So be it then", 60, "Hello?", window=60)
    advice = advise(compared(replace(scenario, watched=("Mirela", "so be it then"))))
    assert advice.sentence.startswith("No policy keeps everything.")


def test_pins_larger_than_the_window():
    advice = advise(compared(long_chat(pins=range(60))))
    assert advice.best is None
    assert "No policy fits" in advice.sentence and "unpin" in advice.reason


def test_a_record_larger_than_the_window():
    record = tuple(RecordEntry(f"entry {number}", FILLER) for number in range(40))
    assert any("record is larger" in each for each in advise(compared(long_chat(record=record))).cautions)


def test_a_record_of_one_entry_that_does_not_fit():
    scenario = scenario_of("Hello.", 3, "And?", window=200, record=(RecordEntry("note", FILLER * 40),))
    assert "so its only entry is not sent." in advise(compared(scenario)).cautions[-1]


def test_a_detail_that_never_occurs_counts_for_no_policy():
    advice = advise(compared(long_chat(watched=("Mirela", "zebra"))))
    assert "keeps “Mirela”" in advice.sentence
    assert advice.cautions[0].startswith("“zebra” is not counted.")


@pytest.mark.parametrize("question", ["Am I allergic to walnuts?", "Remind me, am i allergic to walnuts"])
def test_a_question_that_names_a_detail_does_not_keep_it(question):
    comparison = compared(scenario_of("I am allergic to walnuts.", 40, question, watched=("walnuts",)))
    assert [comparison.outcomes[name].kept for name in ("no-memory", "trim", "record")] == [0, 0, 1]
    assert advise(comparison).best.name != "no-memory"


@pytest.mark.parametrize("place", ["the facts", "the system prompt", "the last question"])
def test_a_detail_that_every_policy_sends_is_not_scored(place):
    said = "We close on Mondays."
    scenario = {
        "the facts": long_chat(facts=said),
        "the system prompt": edits.set_system_prompt(long_chat(), said),
        "the last question": scenario_of(*SAID, f"{said} Any cake?", window=400),
    }[place]
    alone = advise(compared(replace(scenario, watched=("Mondays",))))
    assert alone.best is None
    assert alone.cautions[0] == f"“Mondays” is not counted. It is in {place}, which every policy sends."
    comparison = compared(replace(scenario, watched=("Mondays", "Mirela")))
    assert (comparison.outcomes["no-memory"].kept, comparison.outcomes["no-memory"].total) == (0, 1)
    assert "keeps “Mirela”" in advise(comparison).sentence


def test_no_detail_means_no_recommendation():
    assert advise(compared(scenario_of(5))).best is None


def test_an_empty_chat():
    with pytest.raises(InputError, match="nothing to compare"):
        compared(Scenario(chat=Chat()))


def test_an_unknown_price_is_never_zero():
    scenario = long_chat(model="our-own-model")
    comparison = compared(scenario)
    assert "$" not in str(table.shown_rows(comparison)) + advise(comparison).reason
    assert advise(comparison).sentence.endswith("the tokens.") and "money" not in advise(comparison).sentence
    assert "input price" in comparison.terms.no_price
    assert compared(replace(scenario, prices=Prices(input_mtok=2))).outcomes["trim"].dollars > 0


def test_as_recorded():
    scenario = long_chat()
    messages = [
        replace(m, usage=Usage(1000, 5, 250)) if m.role == "assistant" else m for m in scenario.chat.messages
    ]
    comparison = compared(replace(scenario, chat=Chat(tuple(messages))))
    row = table.records(comparison)[-1]
    assert (row["label"], row["sent_tokens"], row["hit_rate"]) == (
        "As recorded (61 of 62 requests)",
        61_000,
        0.25,
    )
    assert "61,000 as recorded" in advise(comparison).reason


def billed(usage_at, **fields):
    scenario = long_chat(**fields)
    messages = [
        replace(m, usage=usage_at(at)) if m.role == "assistant" else m
        for at, m in enumerate(scenario.chat.messages)
    ]
    return compared(replace(scenario, chat=Chat(tuple(messages))))


def test_a_bill_with_no_cached_figure_is_a_ceiling():
    comparison = billed(lambda _: Usage(2000, cache_reported=False, model="gpt-4o"))
    assert table.records(comparison)[-1]["hit_rate"] is None
    assert "against at most $0.305 and 122,000 as recorded" in advise(comparison).reason


def test_a_hit_rate_is_never_rounded_to_all():
    assert table.shown(table.records(billed(lambda _: Usage(1000, 5, 999)))[-1], "hit_rate") == "99.9%"


@pytest.mark.parametrize(("model", "warns"), [("gpt-4o-mini", True), ("gpt-4o-2024-08-06", False)])
def test_a_cheaper_model_is_not_credited_to_the_policy(model, warns):
    cautions = advise(billed(lambda _: Usage(1000, model="gpt-4o"), model=model)).cautions
    assert any("at the prices of gpt-4o." in each for each in cautions) == warns


def test_recorded_dollars_that_leave_calls_out_are_a_floor():
    comparison = billed(
        lambda at: Usage(1000, model="gpt-4o" if at < 20 else "our-own"), model="gpt-4o", window=2000
    )
    assert comparison.recorded[:4] == (61, 61_000, 1000, pytest.approx(0.025))
    assert table.records(comparison)[-1]["label"].endswith("at least")
    assert "at least $0.0250" in advise(comparison).reason


def test_choosing_a_preset_leaves_the_terms_alone():
    assert terms_of(long_chat(policy="hybrid")) == terms_of(long_chat(policy="trim"))


def test_nothing_beats_a_best_trade_off():
    steps = []
    points = sweep.sweep(compared(long_chat()), lambda share, label: steps.append(share))
    best = sweep.best_trade_offs(points)
    assert steps == sorted(steps) and len(steps) == len(points) - len(PRESETS)
    assert any(point.name == "keep-all" and not point.overflows for point in points)
    assert best[-1].kept == 2
    for point in (each for each in points if not each.overflows):
        assert any(each.kept >= point.kept and each.tokens <= point.tokens for each in best)


def run(code):
    scope = {}
    exec(code, scope)
    return scope["request"]


@pytest.mark.parametrize("name", ["bakery", "lamp", "agent"])
def test_the_script_gives_the_desk_s_request(name):
    scenario = replace(example(name), policy=Policy(pins={1}, low_mark=0.7, record=True, max_turns=4))
    fitting = [outcome for outcome in compared(scenario).outcomes.values() if outcome.last.fits]
    assert fitting
    for outcome in fitting:
        arguments = (scenario.chat, outcome.setup, outcome.last)
        assert snippet.differences(*arguments[1:]) == []
        assert run(snippet.script(*arguments)) == list(map(to_openai, outcome.sent))
        assert run(snippet.snippet(*arguments))[-1]["role"] == "user"


def test_text_stays_text_in_the_script():
    odd = 'It\'s """ \\ {x}\n\'); raise SystemExit # \u2028\x00'
    scenario = scenario_of(odd, policy="record", facts=odd, record=(RecordEntry(odd, odd),), window=900)
    outcome = compared(scenario).outcomes["record"]
    arguments = (scenario.chat, outcome.setup, outcome.last)
    assert run(snippet.script(*arguments)) == list(map(to_openai, outcome.sent))
    assert run(snippet.snippet(*arguments))[-1]["content"].startswith("It's")


@pytest.fixture
def chat_file(tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(json.dumps(list(map(to_openai, long_chat().chat.messages))))
    return str(path)


def test_the_command_prints_the_page_s_table(chat_file, capsys):
    flags = ["--window", "400", "--watch", "Mirela", "--watch", "417", "--no-meaning", "--json"]
    assert main(["compare", chat_file, *flags]) == 0
    report, comparison = json.loads(capsys.readouterr().out), compared(long_chat())
    assert report["policies"] == table.records(comparison)
    assert report["recommended"] == advise(comparison).best.name


def test_the_command_says_when_it_chose_the_details(chat_file, capsys):
    assert main(["compare", chat_file, "--window", "400"]) == 0
    printed = capsys.readouterr().out
    assert "suggested: “Mirela”, “locker 417”" in printed and "gone the same way" in printed


def test_the_command_refuses_an_empty_detail(chat_file, capsys):
    assert main(["compare", chat_file, "--watch", " "]) == 1
    assert "needs a word" in capsys.readouterr().err


def test_kept_replays_give_the_same_table():
    kept, bakery = {}, example("bakery")
    asked = edits.append(bakery, Message("user", "Who is Priya?"))
    for scenario in (bakery, replace(asked, watched=("Priya",)), bakery, replace(bakery, window=2000)):
        again = compare(terms_of(scenario), slow_replays=kept)
        assert table.records(again) == table.records(compared(scenario))
