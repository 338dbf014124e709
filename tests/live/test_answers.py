import json
import socket
import threading
import traceback
from dataclasses import replace

import pytest

import ctxviz
from ctxviz.chat import StoredText, Usage
from ctxviz.desk import turns
from ctxviz.live import Caller, Fault, answers, client
from ctxviz.live.receipt import receipt, reusable
from ctxviz.policy import Policy
from ctxviz.providers.openai.wire import to_openai
from ctxviz.scenario import edits, examples
from tests.live import mock
from tests.live.mock import KEY, delta, refuses, says, streams


def asked(name="name", **changes):
    scenario = replace(examples.example(name), **changes)
    scenario, replay = turns.ask(scenario, scenario.replay(), "Which cake is best?")
    return scenario, replay, replay.requests[-1]


@pytest.mark.parametrize("policy", ["trim", "summary", "hybrid"])
@pytest.mark.parametrize("name", ["bakery", "agent"])
def test_the_body_received_is_the_request_on_the_desk(server, caller, name, policy):
    scenario, replay, request = asked(name, policy=Policy.preset(policy))
    answers.answer(caller, scenario, replay, request)
    (body,) = server.bodies
    assert body["messages"] == [to_openai(message) for message in replay.sent(request)]
    assert body.get("tools", []) == list(scenario.chat.tools)
    assert ctxviz.count(body | {"model": "estimate"}) == request.input_tokens
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_a_reply_streams_and_is_stored_with_its_usage(server, caller):
    server.respond, seen = says("The ", "lemon ", "one.", prompt=90, cached=60), []
    scenario, replay, request = asked()
    answered = answers.answer(caller, scenario, replay, request, seen.append)
    stored = answers.stored(answered, replay, request)
    assert seen == ["The ", "The lemon ", "The lemon one."]
    assert (stored.author, stored.usage, stored.cut_short) == ("mock-model", Usage(90, 3, 60), False)
    assert stored.first_token_seconds > 0
    assert (answered.chat.messages[-1].text, answered.chat.messages[-1].usage) == ("The lemon one.", None)


def test_asking_about_an_earlier_request_rewrites_no_reply(caller):
    scenario, replay, _ = asked()
    answered = answers.answer(caller, scenario, replay, replay.requests[0])
    assert answered.chat == scenario.chat
    assert answers.stored(answered, replay, replay.requests[0]).text == "Hello there."


def test_the_output_limit_is_the_room_left_or_the_cap(server, caller):
    sent = asked()[2].input_tokens
    for window in (sent + 7, 100_000):
        answers.answer(caller, *asked(window=window))
    answers.answer(Caller(replace(caller.host, model="gpt-5", output_tokens=50)), *asked(window=100_000))
    limits = [(body.get("max_tokens"), body.get("max_completion_tokens")) for body in server.bodies]
    assert limits == [(7, None), (1024, None), (None, 50)]


@pytest.mark.parametrize("room", [0, -1])
def test_a_request_with_no_room_for_a_reply_is_not_sent(server, caller, room):
    window = asked()[2].input_tokens + room
    with pytest.raises(Fault, match="Nothing was sent"):
        answers.answer(caller, *asked(window=window, policy=Policy.preset("keep-all")))
    assert server.bodies == []


FAULTS = [
    (refuses(401, f"Incorrect API key: {KEY}"), "refused the key"),
    (refuses(429, f"Slow down, {KEY}"), r"rate limit.*Slow down, \[hidden\]"),
    (refuses(429, "No quota", code="insufficient_quota"), "no credit left"),
    (refuses(404, "model not found"), "no such model"),
    (refuses(503, "Loading model"), "failed.*Loading model"),
    (refuses(400, "Roles must alternate"), "rejected.*Roles must alternate"),
    (refuses(400, "Too much", code="context_length_exceeded"), "too long"),
    (refuses(400, "exceeds the context size", n_prompt_tokens=3000, n_ctx=2048), "3,000 tokens.*2,048"),
    (mock.stays_silent, "timed out"),
    (mock.drops_the_connection, "stream broke"),
    (streams(delta("Half a rep"), done=False), "stream broke"),
    (streams(delta("Half a rep"), '{"choices": [{"del'), "stream broke"),
    (streams(delta("Half"), {"error": {"message": f"Overloaded {KEY}"}}), "stream broke.*Overloaded"),
    (streams(delta("Half a"), delta(finish="error")), "stream broke.*“error”"),
    (streams(delta("Half a"), delta(finish="abort"), mock.usage(90)), "stream broke.*“abort”"),
    (streams({"error": {"message": "the request exceeds the available context size"}}), "too long"),
    (streams("[1, 2]"), "not a stream"),
    (mock.serves_a_web_page, "not a stream"),
    (says(), "empty"),
    (says(finish="length"), "before it wrote a word"),
    (says("Well", finish="content_filter"), "content filter"),
]


@pytest.mark.parametrize(("response", "cause"), FAULTS)
def test_a_fault_names_its_cause_and_the_turn_can_be_sent_again(server, caller, response, cause):
    server.respond = mock.in_turn(response, says("Lemon."))
    turn = asked()
    patience = 1 if response is mock.stays_silent else 30
    with pytest.raises(Fault, match=cause) as raised:
        answers.answer(Caller(replace(caller.host, timeout_seconds=patience)), *turn)
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert len(server.bodies) == 1
    answered = answers.answer(caller, *turn)
    assert [each.text for each in answered.answers.values()] == ["Lemon."]
    assert server.bodies[1] == server.bodies[0]


def test_no_server(caller):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = replace(caller.host, base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(Fault, match="Could not reach"):
            answers.answer(Caller(host), *asked())


def test_a_closing_usage_chunk_ends_a_reply(server, caller):
    server.respond = streams(delta("Lemon."), mock.usage(90))
    assert answers.answer(caller, *asked()).chat.messages[-1].text == "Lemon."


@pytest.mark.parametrize(
    ("counts", "cached"),
    [
        ({}, (0, False)),
        ({"prompt_tokens_details": {"cached_tokens": None}}, (0, False)),
        ({"prompt_tokens_details": {"cached_tokens": 0}}, (0, True)),
        ({"prompt_cache_hit_tokens": 64}, (64, True)),
    ],
)
def test_a_cached_figure_that_is_not_reported_is_not_zero(server, caller, counts, cached):
    server.respond = streams(delta("Yes.", "eos"), {"choices": [], "usage": {"prompt_tokens": 90} | counts})
    (stored,) = answers.answer(caller, *asked()).answers.values()
    assert (stored.usage.cached_tokens, stored.usage.cache_reported) == cached


def test_a_reply_finds_its_turn_whatever_was_done_while_it_streamed(caller):
    before, replay, request = asked()
    after = answers.answer(caller, before, replay, request)
    for change in (
        lambda desk: replace(desk, window=999),
        lambda desk: edits.set_system_prompt(desk, ""),
        lambda desk: turns.ask(desk, desk.replay(), "And then?")[0],
    ):
        landed = answers.carried_over(before, after, change(before))
        assert landed == change(after) == answers.carried_over(before, after, landed)
    undone = examples.example("name")
    assert answers.carried_over(before, after, undone) == undone


def test_a_late_text_is_not_stored_once_a_message_that_it_read_is_gone(caller):
    before, replay, request = summarizing()
    *_, summarized = answers.write_summaries(caller, before, replay, request)
    for after in (summarized, answers.answer(caller, before, replay, replay.requests[1])):
        for now in (edits.delete(before, 1), edits.edit(before, 1, "Hello."), examples.example("empty")):
            assert answers.carried_over(before, after, now) == now
        last = len(before.chat.messages) - 1
        assert answers.carried_over(before, after, edits.delete(before, last)) == edits.delete(after, last)


def test_odd_replies_become_plain_text(server, caller):
    call = {"index": 0, "function": {"name": "look_up", "arguments": "{}"}}
    server.respond = streams(delta(f"\ud83c {KEY}"), delta(tool_calls=[call], finish="tool_calls"))
    text = answers.answer(caller, *asked()).chat.messages[-1].text
    assert text == "\ufffd [hidden]\nCalls the tool look_up with {}"


def test_the_receipt_sets_the_servers_figures_beside_ours():
    _, replay, request = asked("bakery")
    ours = request.input_tokens

    def said(usage, **more):
        return tuple(map(" ".join, receipt(replay, request, StoredText("Yes.", "m", usage, 0.25, **more))))

    figures, warnings = said(Usage(ours - 200, 3, 1400))
    assert f"{ours - 200:,} tokens by the server, about {ours:,} by our count" in figures
    assert f"1,400 by the server, about {replay.shared(request).tokens:,} shared" in figures
    assert "with the last reply" not in figures  # the cut has moved
    assert "0.25 s" in figures
    assert warnings == ""
    assert "may have cut the request silently" in said(Usage(ours // 2))[1]
    assert "cut short after 3 tokens" in said(Usage(ours, 3), cut_short=True)[1]
    assert "reported no usage" in said(None)[0]
    assert "Cached: 0 by the server" in said(Usage(ours))[0]
    assert "Cached: not reported by the server" in said(Usage(ours, cache_reported=False))[0]


def test_a_local_server_may_also_reuse_its_last_reply():
    replay = examples.example("name").replay()
    assert [reusable(replay, request) for request in replay.requests[:2]] == [(0, 0), (20, 26)]


def summarizing():
    scenario = replace(examples.example("name"), policy=Policy.preset("summary", max_turns=1), window=400)
    replay = scenario.replay()
    return scenario, replay, replay.requests[-1]


def test_each_summary_builds_on_the_last_and_is_stored_and_billed(server, caller):
    server.respond = mock.in_turn(says("She is Mirela."), says("Mirela likes tea."))
    *_, written = answers.write_summaries(caller, *summarizing())
    replay = written.replay()
    request = replay.requests[-1]
    assert len(server.bodies) == 2
    assert "She is Mirela." in server.bodies[1]["messages"][-1]["content"]
    assert request.summary.text.endswith("Mirela likes tea.")
    assert request.summary_call.author == "mock-model"
    assert request.summary_call.input_tokens == ctxviz.count(server.bodies[1] | {"model": "estimate"})
    assert answers.offline_rewrites(replay, request) == []


def test_a_persons_summary_is_not_written_over():
    scenario, replay, _ = summarizing()
    first, second = answers.offline_rewrites(replay, replay.requests[-1])
    replay = edits.rewrite_summary(scenario, replay.requests[first], "She is Ana.").replay()
    assert answers.offline_rewrites(replay, replay.requests[-1]) == [second]


def test_a_summarizer_that_times_out_stores_no_error_and_leaves_the_history(server, caller):
    server.respond = mock.in_turn(says("She is Mirela."), mock.stays_silent)
    scenario, replay, request = summarizing()
    writing = answers.write_summaries(
        Caller(replace(caller.host, timeout_seconds=2)), scenario, replay, request
    )
    kept = next(writing)
    with pytest.raises(Fault, match="timed out"):
        next(writing)
    assert kept.chat == scenario.chat
    assert [each.text for each in kept.summaries.values()] == ["She is Mirela."]
    assert "mint tea" in kept.replay().requests[-1].summary.text


@pytest.mark.parametrize("beat", [": ping", f"data: {json.dumps(delta('', role='assistant'))}"])
def test_keep_alives_do_not_put_off_the_deadline(server, caller, beat):
    server.respond = mock.only_keeps_alive(beat)
    with pytest.raises(Fault, match="wrote nothing"):
        answers.answer(Caller(replace(caller.host, timeout_seconds=0.5)), *asked())


def test_a_model_that_reasons_is_not_silent_but_its_reply_must_end(server, caller, monkeypatch):
    server.respond = mock.only_keeps_alive(f"data: {json.dumps(delta(reasoning_content='Hm'))}")
    monkeypatch.setattr("ctxviz.live.client._MOST_TIMEOUTS", 1.5)
    with pytest.raises(Fault, match="had not ended"):
        answers.answer(Caller(replace(caller.host, timeout_seconds=1)), *asked())


def test_a_stopped_call_hangs_up(server, caller):
    server.respond = mock.only_keeps_alive()
    threading.Timer(0.2, caller.stop.set).start()
    with pytest.raises(Fault, match="You stopped"):
        answers.answer(caller, *asked())


def test_a_call_stopped_before_it_begins_is_not_sent(server, caller):
    caller.stop.set()
    with pytest.raises(Fault, match="You stopped"):
        client.complete(caller.host, [], [], 10, print, caller.stop)
    assert server.bodies == []


def test_each_stored_text_has_its_place(caller):
    scenario, replay, request = asked()
    assert list(answers.answer(caller, scenario, replay, request).places.values()) == [request.end]
    *_, written = answers.write_summaries(caller, *summarizing())
    calls = {each.summary_call.key: each.end for each in written.replay().requests if each.summary_call}
    assert written.places == calls
