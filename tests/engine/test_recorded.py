from dataclasses import replace
from importlib.resources import files

from hypothesis import given, settings
from hypothesis import strategies as st

from ctxviz import replay
from ctxviz.chat import Chat, Log, Logged, Message, ToolCall, Usage
from ctxviz.engine.events import events
from ctxviz.files import load
from ctxviz.providers.openai.wire import to_openai

TEXT = st.integers(1, 40).map(lambda words: "word " * words)


def recorded(chat, model="estimate"):
    return replay(chat, "recorded", window=100_000, model=model)


@st.composite
def logs(draw):
    messages, calls = [Message("system", "Be brief.")] * draw(st.integers(0, 1)), []
    for step in draw(st.lists(st.sampled_from(["user", "reply", "call", "compaction"]), max_size=14)):
        extra = {"survives": draw(st.integers(0, 2)), "unlogged_tokens": draw(st.sampled_from([0, 30]))}
        if step == "user":
            messages.append(Message("user", draw(TEXT), **extra))
        elif step == "compaction":
            messages.append(Message("system", draw(TEXT), injected="compaction", unlogged_tokens=20))
        else:
            usage = draw(st.none() | st.builds(Usage, st.integers(1, 900)))
            clears = tuple(call for call in calls if draw(st.booleans()))
            made = (ToolCall(f"c{len(messages)}", "read", "{}"),) * (step == "call")
            thought = draw(st.just("") | TEXT)
            messages.append(
                Message(
                    "assistant", "Ok.", calls=made, reasoning=thought, usage=usage, clears=clears, **extra
                )
            )
            messages += (Message("tool", draw(TEXT), call_id=call.id, **extra) for call in made)
            calls += (call.id for call in made)
    return Chat(tuple(messages), log=Log("test"))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(logs(), st.sampled_from(["estimate", "claude-sonnet-4-5"]))
def test_sections_add_up_to_the_bill_and_each_earlier_message_has_one_verdict(chat, model):
    result = recorded(chat, model)
    for request in result.requests:
        assert min(request.sections) >= 0
        assert sum(request.sections) == request.input_tokens
        if usage := result.billed(request):
            assert request.input_tokens == usage.input_tokens
        sent = sorted(part.position for part in result.parts(request))
        verdicts = [result.verdict(request, at) for at in range(request.end)]
        assert set(verdicts) <= {"kept", "cleared", "summarized"}
        assert sent == [at for at, verdict in enumerate(verdicts) if verdict != "summarized"]
        assert result.left_out(request) == verdicts.count("summarized")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(logs(), st.integers(0, 20))
def test_appending_changes_no_answered_request(chat, length):
    whole, start = recorded(chat), recorded(replace(chat, messages=chat.messages[:length]))
    answered = [request for request in start.requests if start.reply(request)]
    assert answered == list(whole.requests[: len(answered)])
    assert start.updated(chat, start.setup).requests == whole.requests


@settings(max_examples=60, deadline=None, derandomize=True)
@given(logs())
def test_events_account_for_every_message_that_left(chat):
    result = recorded(chat)
    if not result.requests:
        return
    last, compactions = result.requests[-1], [e for e in events(result) if e.kind == "compaction"]
    summaries = [at for at in range(last.end) if chat.messages[at].injected == "compaction"]
    assert [event.summary_at for event in compactions] == summaries
    gone = [at for at in range(last.end) if result.verdict(last, at) == "summarized"]
    assert sorted(at for event in compactions for at in event.positions) == gone


def test_a_clearing_names_its_results_and_what_it_freed():
    chat = Chat(
        (
            Message("user", "Read it."),
            Message("assistant", calls=(ToolCall("a", "read", "{}"),)),
            Message("tool", "x" * 4000, call_id="a"),
            Message("assistant", "Done."),
            Message("user", "Next."),
            Message("assistant", "Done.", clears=("a",)),
        )
    )
    [event] = events(recorded(chat))
    assert (event.kind, event.before.number, event.after.number, event.positions) == ("clearing", 1, 2, (2,))
    assert event.tokens_freed == event.before.sections.results - event.after.sections.results > 950
    assert events(replay(chat, "trim", window=50)) == []


def bodies(messages, *sent):
    """Each of `sent` is the position of a reply, then what its request held."""
    requests = tuple(
        Logged({"model": "gpt-4o", "messages": list(map(to_openai, held))}, number, end=end)
        for number, (end, *held) in enumerate(sent, 1)
    )
    return recorded(Chat(tuple(messages), log=Log("test", requests=requests)), "gpt-4o")


SAID = [
    Message(role, f"{role} {number} speaks here") for number in range(3) for role in ("user", "assistant")
]


def test_bodies_show_what_their_app_trimmed_and_summarized():
    summary = Message("user", "Summary: user 1 speaks here, and was answered.")
    result = bodies(SAID, (1, SAID[0]), (3, *SAID[1:3]), (5, summary, *SAID[3:5]))
    assert [result.verdict(result.requests[1], at) for at in range(3)] == ["dropped", "kept", "kept"]
    assert [(e.kind, e.positions, e.summary) for e in events(result)] == [
        ("trim", (0,), ""),
        ("compaction", (1, 2), summary.text),
    ]


def test_a_question_sent_with_retrieved_text_is_still_that_question():
    wrapped = [replace(m, text=f"Context: a page.\n{m.text}") if m.role == "user" else m for m in SAID]
    for chat in (SAID, wrapped):
        result = bodies(chat, (1, wrapped[0]), (3, *SAID[:2], wrapped[2]))
        assert [result.left_out(request) for request in result.requests[:2]] == [0, 0]


def test_a_turn_added_to_a_log_of_bodies_goes_on_from_the_last_body():
    result = bodies(SAID, (1, SAID[0]), (3, SAID[2]))
    assert [part.position for part in result.parts(result.requests[2])] == [2, 3, 4]


def test_the_example_log_loses_its_rule_and_then_breaks_it():
    [chat] = load((files("ctxviz") / "data/examples/lost-rule.jsonl").read_bytes()).chats
    result = recorded(chat, chat.model)
    [event] = events(result)
    assert "Never edit an existing file in migrations/" in chat.messages[event.positions[0]].text
    assert "migrations" not in "".join(message.text for message in result.sent(event.after))
    later = [call for message in chat.messages[event.after.end :] for call in message.calls]
    assert any(call.name == "edit" and "migrations/0001" in call.arguments for call in later)
    assert "illustrative" in chat.title
