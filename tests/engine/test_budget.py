import pytest

from ctxviz import Chat, InputError, Message, Policy, fit, replay
from ctxviz.providers.openai.wire import to_openai

SAID = [Message(("user", "assistant")[at % 2], f"Line {at} of a long, dull chat.") for at in range(6000)]
CHAT = Chat(tuple(SAID))


@pytest.mark.parametrize("note", ["summary", "retrieve"])
def test_huge_notes_on_every_request_are_refused_with_the_remedy(note):
    policy = Policy(max_turns=0, **{f"{note}_share": 0.9, f"{note}_cap": 1_000_000})
    with pytest.raises(InputError, match=r"limit is 5,000,000\. Lower the summary cap or the retrieval cap"):
        replay(CHAT, policy, window=1_000_000)


def test_a_large_summary_that_is_seldom_rewritten_is_allowed():
    played = replay(CHAT, Policy.preset("summary", summary_cap=4000), window=40_000)
    assert 0 < sum(bool(request.summary_call) for request in played.requests) < 10


def test_fit_searches_once_and_so_takes_any_cap():
    policy = Policy(max_turns=0, retrieve_share=0.9, retrieve_cap=1_000_000)
    note, _ = fit([to_openai(message) for message in SAID[:-1]], policy, window=1_000_000)
    assert note["content"].count("\n") > 50
