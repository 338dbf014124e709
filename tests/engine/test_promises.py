"""The three promises, for every preset and for mixes of the switches."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxviz
from ctxviz import Policy
from ctxviz.desk import exports
from ctxviz.engine.reasons import reason
from ctxviz.engine.request import as_sent
from ctxviz.policy import PRESETS
from ctxviz.providers.openai.wire import to_openai
from tests.engine import naive
from tests.engine.chats import chats

windows = st.integers(20, 500)
reserves = st.integers(0, 19)
pins = st.frozensets(st.integers(0, 30), max_size=3)
every_preset = pytest.mark.parametrize("preset", PRESETS)
mixes = st.builds(
    Policy,
    trim=st.booleans(),
    whole_turns=st.booleans(),
    low_mark=st.sampled_from([0.0, 0.5, 1.0]),
    max_turns=st.none() | st.integers(0, 3),
    max_messages=st.none() | st.integers(0, 5),
    keep_first=st.booleans(),
    summary_share=st.sampled_from([0.0, 0.3, 0.9]),
    retrieve_share=st.sampled_from([0.0, 0.3, 0.9]),
    retrieved_first=st.booleans(),
    record=st.booleans(),
    clear_tools=st.booleans(),
    keep_results=st.integers(0, 3),
    pins=pins,
)
all_mixes = st.builds(
    replace,
    mixes,
    search_facts=st.booleans(),
    shorten_results=st.booleans(),
    timestamp=st.sampled_from(["none", "top", "end"]),
)


def check_promises(chat, policy, window, reserve):
    replay = ctxviz.replay(chat, policy, window=window, reserve=reserve)
    expected = naive.histories(chat, policy, window, reserve, replay.requests)
    for request, (in_place, stubs) in zip(replay.requests, expected, strict=True):
        parts = replay.parts(request)
        assert [part.position for part in parts if part.position is not None] == in_place

        size = ctxviz.count(exports.request_body(replay, request))
        assert request.input_tokens == size
        assert request.fits == (size + reserve <= window)
        if policy.trim and not request.fits:
            assert not (request.summary or request.record.text or request.sections.retrieved)

        for position in range(request.end):
            verdict = replay.verdict(request, position)
            if position in stubs:
                assert verdict == "cleared"
            elif position in in_place:
                assert verdict in ("kept", "pinned")
            else:
                assert verdict in ("retrieved", "summarized", "dropped")
            assert reason(replay, request, position).endswith(".")
        assert replay.verdict(request, request.end) is None


def check_appending(chat, policy, window, length):
    whole = ctxviz.replay(chat, policy, window=window)
    start = ctxviz.replay(replace(chat, messages=chat.messages[:length]), policy, window=window)
    for request in start.requests:
        if request.reply_tokens is not None:
            assert request == whole.requests[request.number]
            assert start.parts(request) == whole.parts(request)
    grown = start.updated(chat, start.setup)
    assert grown.requests == whole.requests
    assert [grown.parts(request) for request in grown.requests] == [whole.parts(r) for r in whole.requests]


@every_preset
@given(chats(), windows, reserves, pins)
def test_a_preset_fits_or_is_marked_and_gives_each_message_one_verdict(preset, chat, window, reserve, pins):
    check_promises(chat, Policy.preset(preset, pins=pins), window, reserve)


@given(chats(), mixes, windows, reserves)
def test_a_mix_fits_or_is_marked_and_gives_each_message_one_verdict(chat, policy, window, reserve):
    check_promises(chat, policy, window, reserve)


@every_preset
@given(chats(), windows, pins, st.integers(0, 30))
def test_appending_never_changes_an_answered_request(preset, chat, window, pins, length):
    check_appending(chat, Policy.preset(preset, pins=pins), window, length)


@given(chats(), all_mixes, windows, st.integers(0, 30))
def test_appending_never_changes_an_answered_request_under_any_mix(chat, policy, window, length):
    check_appending(chat, policy, window, length)


@pytest.mark.parametrize("model", ["estimate", "gpt-4o", "gpt-4", "gpt-5.4", "claude-sonnet-4-5"])
@given(chats(), all_mixes, windows)
def test_every_figure_is_that_of_the_request_really_built(model, chat, policy, window):
    replay = ctxviz.replay(chat, policy, window=window * 3, model=model)
    before = []
    for request in replay.requests:
        parts = replay.sent_parts(request)
        if parts:
            assert request.input_tokens == ctxviz.count(exports.request_body(replay, request))
        for section in ("facts", "record", "pinned", "summary", "history", "results", "retrieved"):
            # What the portable shape adds or saves is put on one section, and the total above holds it.
            if not replay.setup.is_portable:
                assert getattr(request.sections, section) == sum(
                    p.tokens for p in parts if p.section == section
                )

        same = [as_sent(a.message) == as_sent(b.message) for a, b in zip(before, parts, strict=False)]
        common = [*same, False].index(False)
        tools = min(request.sections.tools, replay.requests[request.number - 1].sections.tools)
        shared = replay.shared(request)
        assert shared.messages == common
        assert shared.tokens == sum(part.tokens for part in parts[:common]) + tools * bool(request.number)
        before = parts


@given(chats(), all_mixes, windows)
def test_fit_returns_the_next_request_of_a_replay(chat, policy, window):
    chat = replace(chat, messages=tuple(m for m in chat.messages if not m.injected))
    replay = ctxviz.replay(chat, policy, window=window)
    given = list(map(to_openai, chat.messages))
    options = {"window": window, "tools": chat.tools, "facts": chat.facts}
    if replay.upcoming().fits:
        assert (
            ctxviz.fit(given, policy, **options)
            == exports.request_body(replay, replay.upcoming())["messages"]
        )
    else:
        with pytest.raises(ctxviz.DoesNotFit):
            ctxviz.fit(given, policy, **options)
