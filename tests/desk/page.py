"""The desk drawn without a browser."""

import html
import json
import re

from streamlit.testing.v1 import AppTest

from ctxviz.ui.state import OWN, Workspace


def drawn(scenario, tab="Chat", selected=None):
    app = AppTest.from_string("from ctxviz.ui import desk\ndesk.show()", default_timeout=120)
    app.session_state.workspaces = {OWN: Workspace(scenario, selected=selected)}
    app.session_state.desk_tab = tab
    assert not app.run().exception
    return app


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def words(app):
    return plain(" ".join(each.proto.body for each in app.get("html")))


def chat(app):
    """The chat's HTML."""
    (shown,) = (e.proto for e in app.get("bidi_component") if e.proto.component_name == "transcript")
    return json.loads(shown.json)["html"]
