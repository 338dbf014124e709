import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.chat import Message, ToolCall
from ctxviz.memory.bm25 import Index
from ctxviz.memory.search import Shelf
from ctxviz.text.sections import facts_sections

FACTS = """# Opening hours
We open at seven, when the bread is warm.
## Gluten-free bread
Baked on Tuesdays, in its own tins.
## Daily loaves
Our rye bread costs £4.
## Delivery
Free within two miles."""


def shelved(messages, facts=""):
    shelf = Shelf(facts)
    for index, message in enumerate(messages):
        shelf.add(index, Message("user", message) if isinstance(message, str) else message)
    return shelf


def sources(found):
    return [hit.source for hit in found.hits]


def filler(count):
    return [f"The weather was mild on day {n}." for n in range(count)]


def test_a_match_is_sent_verbatim_with_its_neighbours_in_chat_order(cost):
    chat = ["Where  did you\ngo camping?", Message("assistant", "At the lake."), *filler(9)]
    found = shelved(chat).search("Where have we camped?", 2, (), 99, cost)
    assert found.text == "Found by search:\nUser: Where  did you\ngo camping?\nAssistant: At the lake."
    assert found.searched == ("camped",)
    assert found.hits[0].score > found.hits[1].score > 0


def test_what_does_not_fit_is_reported_as_passed(cost):
    found = shelved(["Walnut cake, walnut pie.", "A walnut tree grows here."]).search(
        "walnut", 2, (), 17, cost
    )
    assert (sources(found), [hit.source for hit in found.passed]) == ([0], [1])


@pytest.mark.parametrize(("question", "searched"), [("Tell me about zebras", ("zebras",)), ("Why? 🙂", ())])
def test_no_shared_word_fetches_nothing(cost, question, searched):
    found = shelved(["Tell me why it rains."], FACTS).search(question, 1, (), 500, cost)
    assert (found.hits, found.passed, found.text, found.tokens, found.searched) == ((), (), "", 0, searched)


def test_messages_already_sent_are_not_fetched(cost):
    assert sources(shelved([f"cake {n}" for n in range(6)]).search("cake", 4, {1}, 500, cost)) == [0, 2, 3]


def test_a_speakers_name_counts(cost):
    chat = [Message("user", "I adopted a puppy.", "Ana"), Message("assistant", "I adopted a kitten.", "Ben")]
    for name, line in (
        ("Ana", "User Ana: I adopted a puppy."),
        ("Ben", "Assistant Ben: I adopted a kitten."),
    ):
        assert shelved(chat).search(f"What did {name} adopt?", 2, (), 18, cost).text.endswith(line)


@pytest.mark.parametrize(("question", "source"), [("我对什么过敏？", 0), ("我的猫呢？", 10)])
def test_chinese(cost, question, source):
    found = shelved(["我对花生过敏。", *filler(9), "家里有一只猫叫小白。"]).search(question, 11, (), 14, cost)
    assert sources(found) == [source]


def test_a_long_result_is_sent_by_sections(cost):
    result = "\n".join([*filler(300), "The vault code is 7731.", *filler(300)])
    chat = [Message("assistant", calls=(ToolCall("1", "read", "{}"),)), Message("tool", result, call_id="1")]
    (hit,) = shelved(chat).search("vault code", 2, (), 230, cost).hits
    assert (hit.title, hit.whole) == ("Tool read", False)
    assert "7731" in hit.text and hit.text in result
    assert "7731" in shelved(chat).search("vault code", 2, (), 40, cost).text


def test_a_long_message_goes_whole_where_there_is_room(cost):
    text = " ".join([*filler(40), "The vault code is 7731."])
    (hit,) = shelved([text]).search("vault", 1, (), 2000, cost).hits
    assert (hit.text, hit.whole) == (text, True)


@pytest.mark.parametrize(
    ("question", "titles"),
    [
        ("Do you have gluten-free bread?", ["Gluten-free bread"]),
        ("Do you deliver gluten-free bread?", ["Gluten-free bread", "Delivery"]),
    ],
)
def test_weak_matches_in_the_facts_stay_on_the_shelf(cost, question, titles):
    found = Shelf(FACTS).search(question, 0, (), 2000, cost)
    assert [hit.title for hit in found.hits] == titles
    assert "Daily loaves" in [hit.title for hit in found.passed]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ("", []),
        ("\ufeff# A #\r\none\r\n\r\ntwo\r\n", [("A", "one\n\ntwo")]),
        ("Hello.\n# A\n```\n# comment\n```", [("Hello.", "Hello."), ("A", "```\n# comment\n```")]),
        ("Hours\n=====\nNine to five.", [("Hours", "Nine to five.")]),
        (
            "We bake. Daily.\n \nPrices\n\nRye is £4.",
            [("We bake.", "We bake. Daily."), ("Prices", "Prices\nRye is £4.")],
        ),
    ],
)
def test_facts_sections(facts, expected):
    assert facts_sections(facts) == expected


def test_a_common_word_does_not_hide_a_rare_one_or_score_the_whole_shelf(cost, monkeypatch):
    scored, scores = [], Index.scores
    monkeypatch.setattr(Index, "scores", lambda *given: scored.extend(given[1]) or scores(*given))
    found = shelved(["The weather spoiled my kayak.", *filler(5000)]).search(
        "kayak weather", 5001, (), 99, cost
    )
    assert 0 in sources(found)
    assert len(scored) < 50


texts = st.lists(st.sampled_from(["cake", "rye", "bread", "the", "花生", "x" * 300, "\n"]), max_size=9).map(
    " ".join
)


@given(st.lists(texts, max_size=14), texts, st.integers(0, 14), st.integers(0, 300))
def test_later_messages_change_nothing_and_the_budget_holds(any_cost, chat, question, cut, budget):
    found = shelved(chat, FACTS).search(question, cut, {2}, budget, any_cost)
    assert found == shelved(chat[:cut], FACTS).search(question, cut, {2}, budget, any_cost)
    assert found.tokens == (any_cost(found.text) if found.text else 0) <= budget
    assert sources(found) == sorted(sources(found))
    assert all(hit.text in found.text for hit in found.hits)
