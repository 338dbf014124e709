import pytest

from ctxviz import watch
from ctxviz.errors import InputError
from tests.compare.chats import chat_of


def test_a_detail_is_watched_once():
    assert watch.with_detail(("Dark green",), " dark   GREEN. ") == ("Dark green",)


@pytest.mark.parametrize(
    ("typed", "cause"), [("  ", "needs a word"), ("?!", "needs a word"), ("x" * 201, "200")]
)
def test_unusable_detail(typed, cause):
    with pytest.raises(InputError, match=cause):
        watch.with_detail((), typed)


def test_too_many_details():
    with pytest.raises(InputError, match="Remove one"):
        watch.with_detail([f"item {number}" for number in range(watch.MAX_WATCHED)], "one more")


def test_suggests_constraints_names_numbers_and_dates():
    chat = chat_of(
        "My name is Ines Duarte. We fly on 14 March.",
        "I have locker 417, and the budget is $1,500.",
        "Never book anything before 9:30 please.",
        "Thanks, that is lovely.",
    )
    assert watch.suggest(chat) == [
        "Never book anything before 9:30",
        "Ines Duarte",
        "14 March",
        "locker 417",
        "$1,500",
    ]
    assert "14 March" not in watch.suggest(chat, ["fly on 14 march"])


def test_suggests_a_short_number_with_what_it_numbers():
    assert watch.suggest(chat_of("My locker is 417.", "My peg is 17.")) == ["peg is 17", "417"]


def test_suggests_only_the_corrected_value():
    assert watch.suggest(chat_of("The party is on 3 June.", "Actually, the party is on 5 June.")) == [
        "5 June"
    ]
