"""While a real model answers, its server's model chooses the shape of what is counted, shown and sent."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from ctxviz import Policy, count
from ctxviz.scenario.examples import example
from ctxviz.ui.state import OWN, Workspace
from tests.conftest import ROOT


@pytest.mark.parametrize(("model", "system_messages"), [("mock-model", 1), ("gpt-4o", 3)])
def test_the_servers_model_chooses_the_shape(server, monkeypatch, model, system_messages):
    monkeypatch.setenv("CTXVIZ_MODEL", model)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    space = Workspace(replace(example("bakery"), policy=Policy.preset("summary")))
    app.session_state["workspaces"] = {OWN: space}
    app.run().chat_input[0].set_value("Which cake is safe?").run()
    assert not app.exception
    sent = server.bodies[-1]["messages"]
    assert sum(message["role"] == "system" for message in sent) == system_messages
    assert space.replay.requests[-1].input_tokens == count({"model": "estimate", "messages": sent})
