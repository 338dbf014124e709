import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.chat import RecordEntry
from ctxviz.memory.record import EMPTY, MAX_ENTRIES, update
from ctxviz.text.corrections import Reader


def told(cost, *texts, budget=400):
    record, reader = EMPTY, Reader()
    for source, text in enumerate(texts):
        record = update(record, [RecordEntry(*pair, source) for pair in reader.read(text)], budget, cost)
    return record


def rows(record):
    return [line.removeprefix("- ") for line in record.text.splitlines()[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My name is Mirela.", ["name: Mirela"]),
        (
            "Hi, I’m Ana McDonald and I live in Faro, Portugal",
            ["name: Ana McDonald", "lives in: Faro, Portugal"],
        ),
        ("my locker number is 4417", ["locker number: 4417"]),
        ("My flight is on March 5, 2026, which is soon.", ["flight: on March 5, 2026"]),
        ("I work as a nurse and live in Leeds", ["works as: a nurse", "lives in: Leeds"]),
        ("I work at Acme as a tester.", ["works as: a tester", "works at: Acme"]),
        ("I love hiking and jazz but I hate olives.", ["likes: hiking", "likes: jazz", "dislikes: olives"]),
        ("im allergic to figs and soy, can you suggest a cake?", ["allergic to: figs", "allergic to: soy"]),
        ("I have a severe peanut allergy.", ["allergic to: peanut"]),
        ("My son is allergic to eggs.", ["son allergic to: eggs"]),
        ("I have a dog named Rex and a cat called Tom.", ["dog's name: Rex", "cat's name: Tom"]),
        ("I am writing about order 1224, a lamp.", ["order number: 1224"]),
        ("I'd like a refund because it broke.", ["wants: a refund"]),
        ("I'm 34 years old. I'm vegetarian.", ["age: 34", "is: vegetarian"]),
        ("Don't forget that my budget is $1,500.", ["budget: $1,500"]),
        ("I am Lee. Summarize this:\nMy name is Ishmael.", ["name: Lee"]),
        ("我叫李明，我对花生过敏。", ["name: 李明", "allergic to: 花生"]),
    ],
)
def test_plain_statements_fill_the_record(cost, text, expected):
    assert rows(told(cost, text)) == expected


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("I live in Porto.", "Actually, I moved to Berlin last month.", ["lives in: Berlin"]),
        ("My name is Bob.", "My name isn't Bob, it's Rob.", ["name: Rob"]),
        ("My favourite colour is red.", "my Favorite Color is now blue", ["Favorite Color: blue"]),
        (
            "I'm allergic to walnuts.",
            "I'm also allergic to soy.",
            ["allergic to: walnuts", "allergic to: soy"],
        ),
        ("I'm allergic to walnuts and soy.", "I am no longer allergic to walnut.", ["allergic to: soy"]),
        ("I'm allergic to walnuts.", "Sorry, I'm allergic to pecans, not walnuts.", ["allergic to: pecans"]),
        ("I like jazz.", "I don't like jazz any more.", ["dislikes: jazz"]),
        ("I work as a nurse.", "I am no longer a nurse.", []),
        ("I work at Acme.", "I work at Globex now. I no longer work at Acme.", ["works at: Globex"]),
    ],
)
def test_later_statements(cost, first, then, expected):
    assert rows(told(cost, first, then)) == expected


def test_a_typed_key_is_replaced_in_place_and_erased_by_an_empty_value(cost):
    record = update(EMPTY, [RecordEntry("Order", "1"), RecordEntry("phone (work)", "5\n5")], 99, cost)
    record = update(record, [RecordEntry("ORDER", "2", 3)], 99, cost)
    assert record.text == "Known about this user:\n- ORDER: 2\n- phone (work): 5 5"
    assert update(record, [RecordEntry("order", ""), RecordEntry("Phone (work)", " ")], 99, cost) == EMPTY


def test_a_full_record_keeps_the_allergy_and_the_name_and_can_be_refitted(cost):
    tastes = [f"I like band{n}." for n in range(2 * MAX_ENTRIES)]
    record = told(cost, "I am Mirela.", "I am allergic to walnuts.", *tastes, budget=24)
    assert rows(record) == ["name: Mirela", "allergic to: walnuts", f"likes: band{2 * MAX_ENTRIES - 1}"]
    assert (len(record.entries), record.left_out) == (MAX_ENTRIES, MAX_ENTRIES - 3)
    assert update(record, [], 5000, cost).left_out == 0


@given(st.lists(st.builds(RecordEntry, st.text(max_size=9), st.text(max_size=80))), st.integers(0, 120))
def test_the_record_holds_to_its_budget(any_cost, changes, budget):
    record = update(EMPTY, changes, budget, any_cost)
    assert record.tokens == (any_cost(record.text) if record.text else 0) <= budget
    assert len(rows(record)) + record.left_out == len(record.entries)


@pytest.mark.parametrize("text", ["im jake", "hi im jake", "I'm Jake.", "I am Ahmed", "call me Sally"])
def test_a_bare_name(cost, text):
    assert rows(told(cost, text)) == [f"name: {text.split()[-1].rstrip('.')}"]


def test_only_a_correction_renames_with_a_bare_word(cost):
    assert rows(told(cost, "My name is Ana.", "I'm Ravenclaw.")) == ["name: Ana"]
    assert rows(told(cost, "My name is Ana.", "Actually I'm Anna.")) == ["name: Anna"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("My name is Bob | actually its Rob", "name: Rob"),
        ("My dog is called Rex. | What is my dog called? | Actually it's Max.", "dog's name: Max"),
        ("My locker number is 4417 | No, sorry. It's 4471, not 4417.", "locker number: 4471"),
        ("I'm allergic to walnuts. | Sorry, I meant cashews", "allergic to: cashews"),
        ("I'm allergic to walnuts. | sorry i mean cashews", "allergic to: cashews"),
        ("My name is Bob | The train was late. | Actually it's Tom", "name: Bob"),
        ("My name is Bob | Oh, Paris!", "name: Bob"),
        ("I live in Oslo | Actually it's raining", "lives in: Oslo"),
        ("I'm 34 years old | wait 2 more things", "age: 34"),
        ("It's about order 1224 | No, 2 items.", "order number: 1224"),
        ("My account number is 88213 | No, it's £40.", "account number: 88213"),
        ("My name is Priya. | No, it's Android.", "name: Priya"),
        ("My name is Priya | No Problem", "name: Priya"),
        ("i live in leeds | no that's enough", "lives in: leeds"),
        ("My locker number is 4417 | No, it's 4471", "locker number: 4471"),
        ("My name is Jon | No, John", "name: John"),
        ("My name is Bob | No, sorry, it's Tom", "name: Tom"),
        ("My name is Bob | No, Tom, not Bob", "name: Tom"),
    ],
)
def test_a_short_correction_changes_only_what_was_just_said(cost, said, expected):
    assert rows(told(cost, *said.split(" | "))) == [expected]


@pytest.mark.parametrize(
    "then",
    ["Actually it's severe", "I mean really", "No, I mean seriously", "Make it chocolate", "No thanks"],
)
def test_a_remark_does_not_erase_an_allergy(cost, then):
    assert rows(told(cost, "I'm allergic to walnuts.", then)) == ["allergic to: walnuts"]
