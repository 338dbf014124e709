"""Desk, Compare, Cost, Cache and the command line show the same totals."""

import contextlib
import io
import json
import re
import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

import ctxviz
from ctxviz import Policy
from ctxviz.cli import main
from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.desk import exports
from ctxviz.policy import PRESETS
from ctxviz.scenario import Scenario
from ctxviz.ui.state import OWN, Workspace
from tests.conftest import ROOT
from tests.engine.chats import say, texts

turns = st.lists(st.tuples(texts, texts), min_size=3, max_size=12)


def command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(printed.getvalue())


def words_on(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception
    return " ".join(re.sub("<[^>]*>", " ", " ".join(each.proto.body for each in app.get("html"))).split())


@settings(max_examples=10)
@example([("Hello", "Hi")] * 3, "trim", "gpt-4o", 4000, 240)  # the cache hits
@example([("Hello", "Hi")] * 3, "trim", "gpt-4o", 4000, 1)  # too short to be cached
@given(
    turns,
    st.sampled_from(list(PRESETS)),
    st.sampled_from(["estimate", "gpt-4o"]),
    st.integers(1500, 4000),
    st.just(240),
)
def test_every_page_and_command_agrees(said, preset, model, window, rules):
    messages = [say("system", "Be brief and kind. " * rules)]
    for question, reply in said:
        messages += [say("user", question), say("assistant", f"{reply} " * 6)]
    with tempfile.TemporaryDirectory() as folder:
        chat_file, log_file = Path(folder, "chat.json"), Path(folder, "log.jsonl")
        chat_file.write_text(json.dumps(messages))
        flags = [chat_file, "--model", model, "--window", window]
        sent = sum(each["input_tokens"] for each in command("replay", *flags, "--policy", preset)["requests"])
        (compared,) = (row for row in command("compare", *flags)["policies"] if row["policy"] == preset)

        chat = ctxviz.load(chat_file).chats[0]
        scenario = Scenario(chat=chat, policy=Policy.preset(preset), window=window, model=model)
        replay = scenario.replay()
        log_file.write_text("\n".join(json.dumps(exports.request_body(replay, r)) for r in replay.requests))
        audited = command("audit", log_file)

    dollars, hits = money(compared["dollars"]), percent(compared["hit_rate"])
    assert compared["sent_tokens"] == audited["input_tokens"] == sent
    assert audited["cached_tokens"] / sent == compared["hit_rate"]

    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.session_state["workspaces"] = {OWN: Workspace(scenario)}
    app.run()
    assert f"{sent:,} tokens sent in {len(said)} requests" in words_on(app, "desk")
    assert re.search(
        rf"{PRESETS[preset].label} [^$]*{sent:,} [^$]*{re.escape(dollars)}", words_on(app, "compare")
    )
    assert f"{dollars} for {sent:,} tokens sent" in words_on(app, "cost")
    cache = words_on(app, "cache")
    claimed = re.findall(r"(\S+) of the input is a cache hit", cache)
    assert set(claimed) == ({hits} if compared["hit_rate"] else set())
    assert ("cache never hits" in cache) == (not compared["hit_rate"])
