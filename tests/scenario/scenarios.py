"""Scenarios for tests: one with every field set, and a strategy for any."""

from dataclasses import replace

from hypothesis import strategies as st

from ctxviz.chat import (
    Attachment,
    Call,
    Chat,
    Compaction,
    Log,
    Logged,
    Message,
    RecordEntry,
    StoredText,
    ToolCall,
    Usage,
)
from ctxviz.cost.what_if import Plan
from ctxviz.policy import SETTINGS, Policy
from ctxviz.providers.models import Prices
from ctxviz.scenario import Scenario, edits, examples
from ctxviz.scenario.value import WayBack

# What tests/fixtures/version-1.* hold. Leave it as it is: a new field must default to its old meaning.
VERSION_1 = Scenario(
    chat=Chat(
        messages=(
            *examples.example("name").chat.messages[:3],
            Message("system", "Folder: /shop", injected="context"),
            Message(
                "user",
                "Où est ma commande ?\n📦",
                name="ana",
                parts=("Où est ma commande ?", "📦"),
                attachments=(Attachment("image", 640, 480, "low"),),
                time=1_767_225_600.5,
            ),
            Message(
                "assistant",
                calls=(ToolCall("call_1", "track", '{"order": 7}'),),
                reasoning="Look it up.",
                usage=Usage(120, 9, 64, 32),
            ),
            Message("tool", "In Lyon.", call_id="call_1"),
            Message("assistant", "It is in Lyon."),
        ),
        facts="Parcels take two days.",
        tools=({"type": "function", "function": {"name": "track", "parameters": {"type": "object"}}},),
        title="A parcel",
        model="gpt-4o",
    ),
    policy=Policy(
        trim=False,
        whole_turns=True,
        low_mark=0.6,
        max_turns=7,
        max_messages=15,
        keep_first=True,
        summary_share=0.2,
        summary_cap=90,
        retrieve_share=0.3,
        retrieve_cap=80,
        search_facts=True,
        retrieved_first=True,
        record=True,
        record_cap=70,
        clear_tools=True,
        keep_results=1,
        timestamp="end",
        pins=frozenset({1, 5}),
    ),
    window=900,
    reserve=60,
    model="gpt-4o-mini",
    prices=Prices(1.5, 6, 0.15, 1.875),
    pause_seconds=412.5,
    record=(RecordEntry("city", "Lyon"), RecordEntry("order", "7", 4)),
    watched=("Lyon",),
    summaries={"a" * 24: StoredText("Ana waits.", "person")},
    answers={"b" * 24: StoredText("In Ly", "tiny", Usage(100, 2), 0.25, True)},
    typed=frozenset({4}),
    example="name",
)

_ASKED = {"role": "user", "content": "Where is order 7?"}
_BILLED = Usage(
    120, 9, 64, 32, 16, model="gpt-4o", call="r1", tier="flex", speed="fast", searches=1, output_is_floor=True
)
# What tests/fixtures/version-2.* hold. Leave it as it is, too.
VERSION_2 = Scenario(
    chat=Chat(
        messages=(
            Message("user", "Where is order 7?", survives=1),
            Message("assistant", calls=(ToolCall("c1", "track", "{}"),), usage=_BILLED, unlogged_tokens=40),
            Message("tool", "In Lyon.", call_id="c1"),
            Message("system", "Order 7 is in Lyon.", injected="compaction"),
            Message("assistant", "It is in Lyon.", clears=("c1",)),
            Message("user", "Thanks."),
        ),
        title="A logged parcel",
        model="gpt-4o",
        log=Log(
            "Log of OpenAI chat requests",
            id="child",
            parent="main",
            other_calls=(Call(Usage(50, 5, call="d1"), "delegated", 1_767_225_610.0, "task-1"),),
            requests=(
                Logged({"model": "gpt-4o", "messages": [_ASKED]}, 1, 1_767_225_600.0, _BILLED, 1),
                Logged(
                    {"model": "gpt-4o", "messages": [_ASKED, {"role": "user", "content": "Well?"}]}, 2, end=4
                ),
            ),
            compactions=(Compaction("k1", 1_767_225_620.0),),
            is_fork=True,
        ),
    ),
    policy=Policy(retrieve_share=0.3, search="both", record=True, record_waits=True, shorten_results=True),
    window=900,
    model="gpt-4o",
    summaries={"a" * 24: StoredText("Order 7 waits.", "person")},
    answers={"b" * 24: StoredText("In Lyon.", "tiny")},
    records={"c" * 24: StoredText("order: 7", "tiny", Usage(80, 4))},
    places={"a" * 24: 4, "b" * 24: 4, "c" * 24: 1},
    typed=frozenset({5}),
    way_back=WayBack(5, 128_000),
    plan=Plan(turns=12, window=4000, preset="strict-trim"),
)

texts = st.text(max_size=12)
counts = st.integers(0, 10**9)
seconds = st.floats(0, 9e9)
bills = st.builds(Usage, *[counts] * 5, st.booleans(), *[texts] * 4, counts, st.booleans())
usages = st.none() | bills


def tuples(items, most=2):
    return st.lists(items, max_size=most).map(tuple)


messages = st.builds(
    Message,
    st.sampled_from(["system", "developer", "user", "assistant", "tool"]),
    texts,
    texts,
    tuples(st.builds(ToolCall, texts, texts, texts)),
    texts,
    tuples(texts),
    texts,
    tuples(st.builds(Attachment, texts, st.none() | counts, st.none() | counts, texts)),
    st.sampled_from(["", "context", "compaction"]),
    st.none() | seconds,
    usages,
    counts,
    tuples(texts),
    counts,
)
stored = st.dictionaries(
    texts, st.builds(StoredText, texts, texts, usages, st.none() | seconds, st.booleans()), max_size=2
)


items = st.sampled_from([1, True, None, "a", [], [1], {"a": 1, "b": [2]}])
request_bodies = st.dictionaries(texts, items | st.lists(items, max_size=4), max_size=2)
logs = st.none() | st.builds(
    Log,
    *[texts] * 3,
    tuples(st.builds(Call, bills, st.just("delegated"), st.none() | seconds, texts)),
    tuples(
        st.builds(Logged, request_bodies, counts, st.none() | seconds, usages, st.sampled_from([None, 0]))
    ),
    compactions=tuples(st.builds(Compaction, texts, st.none() | seconds)),
)


def values_of(setting):
    whole = st.integers(int(setting.low), int(setting.high))
    return {
        "switch": st.booleans(),
        "count": whole,
        "limit": st.none() | whole,
        "share": st.floats(0, 1),
        "choice": st.sampled_from(setting.choices or [None]),
    }[setting.kind]


@st.composite
def scenarios(draw):
    name = draw(st.sampled_from(["", *examples.NAMES]))
    said = list(examples.example(name).chat.messages) if name else []
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(said)))
        said[at : at + draw(st.integers(0, 3))] = draw(tuples(messages))
    positions = st.frozensets(st.integers(0, len(said) - 1), max_size=3) if said else st.just(frozenset())
    tools = draw(st.sampled_from([(), VERSION_1.chat.tools]))
    window, price = draw(st.integers(1, 10**8)), st.none() | st.floats(0, 1000)
    settings = {name: draw(values_of(setting)) for name, setting in SETTINGS.items()}
    return Scenario(
        chat=Chat(tuple(said), draw(texts), tools, draw(texts), draw(texts), draw(logs)),
        policy=Policy(**settings, pins=draw(positions)),
        window=window,
        reserve=draw(st.integers(0, window - 1)),
        model=draw(st.text(min_size=1, max_size=8)),
        prices=draw(st.builds(Prices, price, price, price, price)),
        pause_seconds=draw(seconds),
        record=draw(tuples(st.builds(RecordEntry, texts, texts, st.integers(-1, len(said) - 1)))),
        watched=draw(tuples(st.sampled_from(["Ana", "mint tea", "7"]))),
        summaries=draw(stored),
        answers=draw(stored),
        typed=draw(positions),
        example=name,
        records=draw(stored),
        places=draw(st.dictionaries(texts, st.integers(0, len(said)), max_size=2)),
        plan=draw(st.builds(Plan, window=st.none() | st.integers(1, 10**6))),
        as_recorded=draw(st.booleans()),
        way_back=draw(st.none() | st.builds(WayBack, st.integers(0, len(said)), st.just(window), texts)),
    )


def long_chat(count, words="Message number"):
    said = (Message(("user", "assistant")[at % 2], f"{words} {at}.") for at in range(count))
    return Scenario(chat=Chat(tuple(said)))


def request_log(turns, words="Message number"):
    chat = long_chat(2 * turns, words).chat
    said = [{"role": each.role, "content": each.text} for each in chat.messages]
    requests = (
        Logged({"model": "gpt-4o", "messages": [dict(each) for each in said[:end]]}, end // 2 + 1, end=end)
        for end in range(1, len(said), 2)
    )
    log = Log("Request log", requests=tuple(requests))
    return Scenario(
        chat=replace(chat, title="Monday", log=log), window=128_000, model="gpt-4o", as_recorded=True
    )


def with_turn(scenario, words="One more."):
    grown = edits.append(scenario, Message("user", words), Message("assistant", "Got it."))
    return replace(grown, typed=scenario.typed | {len(scenario.chat.messages)})
