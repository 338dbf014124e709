from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks import logs
from ctxviz.files import load
from ctxviz.follow.served import Served
from ctxviz.scenario import examples
from ctxviz.ui import following, state
from tests.conftest import ROOT

LINES = logs.claude_code_log(20).splitlines(keepends=True)


@pytest.fixture
def file(tmp_path, monkeypatch):
    (file := tmp_path / "log.jsonl").write_bytes(b"".join(LINES[:10]))
    for name, value in Served(file, follows=True).environment().items():
        monkeypatch.setenv(name, value)
    return file


def run():
    return AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).run()


def test_a_served_log_grows_in_its_own_workspace_and_another_chat_goes_to_the_visitors(file):
    app = run()
    spaces = app.session_state["workspaces"]
    spaces[state.SERVED].selected = 0
    file.write_bytes(b"".join(LINES))
    assert not app.run().exception
    assert (spaces[state.SERVED].scenario.chat, spaces[state.SERVED].selected) == (load(file).chats[0], 0)

    next(box for box in app.selectbox if box.label == "Example").set_value("lamp").run()
    assert not app.exception
    assert app.session_state["workspace"] == state.OWN
    assert spaces[state.OWN].scenario.chat == examples.example("lamp").chat
    assert spaces[state.SERVED].scenario.chat == load(file).chats[0]
    assert not any("Earlier" in option for box in app.selectbox for option in box.options)


def test_a_request_that_is_gone_is_no_longer_held(file):
    file.write_bytes(b"".join(LINES))
    app = run()
    (space := app.session_state["workspaces"][state.SERVED]).selected = 6
    file.write_bytes(b"".join(LINES[:5]))
    assert not app.run().exception
    assert space.selected is None


def test_a_chat_that_is_no_log_says_that_its_window_is_made_up(file):
    file.write_text("User: Hi\nAssistant: Hello\nUser: Bye")
    [banner] = (each.proto.body for each in run().get("html") if '"cv-following' in each.proto.body)
    assert "so that there is something to see" in banner


def test_a_page_that_points_its_own_name_here_gets_no_log(file, monkeypatch):
    rebound = SimpleNamespace(
        context=SimpleNamespace(headers={"Host": "page.example:8501"}),
        get_option=lambda name: "127.0.0.1" if name == "server.address" else st.get_option(name),
    )
    monkeypatch.setattr(following, "st", rebound)
    app = run()
    assert not app.exception
    assert state.SERVED not in app.session_state["workspaces"]


def test_a_folder_s_only_log_is_listed_and_stays_off_the_visitors_desk(file, monkeypatch):
    for name, value in Served(file.parent, follows=True).environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(following.buttons, "clicked", lambda name: name == "all_logs")
    app = run()
    assert not app.exception
    assert app.session_state["workspace"] == state.SERVED
    assert app.session_state["opened"].bill.totals.requests
