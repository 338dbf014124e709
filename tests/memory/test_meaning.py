"""Search by meaning: with the real model where there is one, and against a mock endpoint everywhere."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from streamlit.testing.v1 import AppTest

from ctxviz import Chat, InputError, Message, Policy, fit, replay
from ctxviz.memory import embedding, meaning
from ctxviz.providers import hub
from ctxviz.providers.openai.wire import from_openai
from ctxviz.scenario import Scenario
from ctxviz.ui.state import OWN, Workspace
from tests.browser.driver import free_port
from tests.conftest import ROOT

PARTY = json.loads((ROOT / "ctxviz/data/examples/party.json").read_text("utf-8"))["messages"][:-2]
DESSERT, PARCEL = "Which dessert did I choose?", "Has my parcel 48213 been shipped?"


def sent(question, search, **options):
    asked = [*PARTY, {"role": "user", "content": question}]
    request = fit(asked, Policy.preset("retrieve", search=search), window=170, reserve=30, **options)
    return "\n".join(message["content"] for message in request)


@pytest.mark.parametrize(
    ("question", "wanted", "finders"),
    [(DESSERT, "lemon cheesecake", ["meaning", "both"]), (PARCEL, "birthday candles", ["words", "both"])],
)
def test_each_search_misses_what_the_other_finds(embeddings, question, wanted, finders):
    assert [way for way in ("words", "meaning", "both") if wanted in sent(question, way)] == finders


@pytest.mark.parametrize("search", ["meaning", "both"])
def test_later_messages_never_change_an_earlier_search(embeddings, search):
    messages = tuple(map(from_openai, PARTY))
    policy = Policy.preset("retrieve", search=search)
    whole = replay(Chat(messages), policy, window=140)
    assert any(request.retrieval and request.retrieval.hits for request in whole.requests)
    for length in range(3, len(messages), 4):
        part = replay(Chat(messages[:length]), policy, window=140).requests
        assert part == whole.requests[: len(part)]
        assert all(request.fits for request in part)


def test_shelved_facts_are_found_by_meaning(embeddings):
    facts = "# Sweets\nWe bake a plum tart.\n\n# Travel\nThe bus stops outside.\n\n# Money\nCards are fine."
    policy = Policy.preset("retrieve", search="meaning", search_facts=True)
    note, _ = fit([{"role": "user", "content": "Any dessert?"}], policy, window=200, facts=facts)
    assert "plum tart" in note["content"]
    assert "bus" not in note["content"]


def test_the_map_keeps_each_distance_from_the_question(embeddings):
    chat = Chat((*map(from_openai, PARTY), Message("user", DESSERT)))
    played = replay(chat, Policy.preset("retrieve", search="meaning"), window=170, reserve=30)
    request = played.requests[-1]
    distances = {each.source: (each.x**2 + each.y**2) ** 0.5 for each in played.shelf_map(request)}
    assert len(request.retrieval.hits) > 1
    for hit in request.retrieval.hits:
        assert distances[hit.source] == pytest.approx(1 - hit.by_meaning)


def test_a_named_folder_gives_the_same_vectors_and_a_wrong_one_is_named(embeddings, monkeypatch, tmp_path):
    folder = hub.cached(embedding.MODEL, "onnx/model_quantized.onnx", "tokenizer.json")
    (tmp_path / "copy").symlink_to(folder)
    monkeypatch.setenv(embedding.FOLDER, str(tmp_path / "copy"))
    assert (embedding.embedder().vector("A cake.") == embeddings.vector("A cake.")).all()
    monkeypatch.setenv(embedding.FOLDER, str(tmp_path))
    with pytest.raises(InputError, match="CTXVIZ_EMBEDDINGS_FOLDER must hold tokenizer"):
        sent(DESSERT, "both")


def test_a_first_download_reports_its_progress(embeddings, tmp_path):
    script = (
        "from ctxviz.providers import hub; seen = []\n"
        f"hub.download({embedding.MODEL!r}, 'tokenizer.json', progress=lambda *both: seen.append(both))\n"
        "assert seen[-1][0] == seen[-1][1] > 0"
    )
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"HF_HUB_CACHE": str(tmp_path)}, check=True
    )


def test_without_the_model_the_error_says_how_to_get_it(tmp_path):
    script = "import ctxviz; ctxviz.fit([], ctxviz.Policy.preset('retrieve', search='both'), window=99)"
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    run = subprocess.run([sys.executable, "-c", script], env=env, cwd=ROOT, capture_output=True, text=True)
    last = run.stderr.splitlines()[-1]
    assert "24 MB" in last
    assert "set CTXVIZ_EMBEDDINGS_FOLDER" in last


def test_a_search_by_words_loads_none_of_it():
    script = (
        "import sys, ctxviz, ctxviz.ui.shell, ctxviz.ui.desk\n"
        "ctxviz.fit([{'role': 'user', 'content': 'Hi'}], 'hybrid', window=99)\n"
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub', 'ctxviz.memory.embedding'}"
        " & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_each_text_is_embedded_once_in_a_cache_with_a_bound():
    calls = []
    embedder = embedding.Embedder("toy", lambda text: calls.append(text) or [1, len(text)], cache_bytes=8)
    for text in ("a", "bb", "a", "ccc", "a", "bb"):
        embedder.vector(text)
    assert calls == ["a", "bb", "ccc", "bb"]


@pytest.fixture
def endpoint(monkeypatch):
    """Has two meanings: sweet things, and all else."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked.append((self.path, self.headers["Authorization"], body["model"], body["input"]))
            is_sweet = "cake" in body["input"] or "dessert" in body["input"]
            reply = json.dumps({"data": [{"embedding": [int(is_sweet), int(not is_sweet)]}]}).encode()
            self.send_response(401 if body["model"] == "locked" else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(embedding.URL, f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv(embedding.NAME, "toy")
        monkeypatch.setenv(embedding.KEY, "a-secret-key")
        yield asked
        server.shutdown()


def test_an_endpoint_is_asked_once_for_each_text(endpoint):
    assert "lemon cheesecake" in sent(DESSERT, "meaning") == sent(DESSERT, "meaning")
    assert {each[:3] for each in endpoint} == {("/v1/embeddings", "Bearer a-secret-key", "toy")}
    assert len(endpoint) == len(set(endpoint))


def test_an_endpoints_refusal_is_named_without_the_key(endpoint, monkeypatch):
    monkeypatch.setenv(embedding.NAME, "locked")
    with pytest.raises(InputError, match="status 401") as refusal:
        sent(DESSERT, "both")
    assert "secret" not in str(refusal.value)


def test_too_long_a_chat_is_refused_before_anything_is_embedded(endpoint, monkeypatch):
    monkeypatch.setattr(meaning, "MOST_PASSAGES", 5)
    with pytest.raises(InputError, match="at most 5 messages"):
        sent(DESSERT, "meaning")
    assert len(endpoint) <= 1


def desk_by_meaning():
    chat = Chat((*map(from_openai, PARTY), Message("user", DESSERT)))
    scenario = Scenario(chat=chat, policy=Policy.preset("retrieve", search="meaning"), window=170)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.session_state["workspaces"] = {OWN: Workspace(scenario)}
    app.session_state["desk_tab"] = "Memory"
    return app.run()


def shown(app):
    assert not app.exception
    return " ".join(each.proto.body for each in app.get("html"))


def test_the_shelf_gives_both_scores_and_a_map(endpoint):
    page = shown(desk_by_meaning())
    assert all(words in page for words in (">Words<", ">Meaning<", ">1.00<", "The question among"))


def test_the_page_says_when_there_is_no_model_and_offers_words(monkeypatch):
    monkeypatch.setenv(embedding.URL, f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv(embedding.NAME, "toy")
    app = desk_by_meaning()
    assert "endpoint could not be reached" in shown(app)
    assert "Shelf" not in shown(app)
    next(button for button in app.button if button.label == "Search by words instead").click().run()
    assert app.session_state["workspaces"][OWN].scenario.policy.search == "words"
    assert "Turn 15" in shown(app)
