import json
import shutil
from random import Random

import pytest
from openai import OpenAI

import ctxviz
from ctxviz.chat import Chat, Message
from ctxviz.cli import main
from ctxviz.engine import Replay
from ctxviz.engine.request import Setup
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.policy import Policy
from ctxviz.providers import catalog, chat_template, hub, open_models, table
from ctxviz.providers.counting import itemize
from ctxviz.providers.openai.wire import from_openai

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHATML = (
    "{% if messages[0].role != 'system' %}[system]A default prompt.[end]{% endif %}"
    "{% for m in messages %}[{{ m.role }}]{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
HELLO = [{"role": "user", "content": "Hello"}]
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "look",
            "description": "Look it up.",
            "parameters": {
                "type": "object",
                "properties": {"what": {"type": "string", "description": "What"}},
            },
        },
    }
]


def chat(turns, *, system=True):
    random = Random(1)
    said = [
        "My name is Ana.",
        "Order 48213 costs $1,249.50 🎂",
        "I am allergic to walnuts.",
        "\n café, 你好 ",
    ]
    messages = [{"role": "system", "content": "You work in a bakery."}] * system
    for turn in range(turns):
        messages.append({"role": "user", "content": f"{' '.join(random.sample(said, 2))} Is {turn} ready?"})
        messages.append(
            {"role": "assistant", "content": f"Cake {turn} is ready at {random.randrange(24)}:15."}
        )
    return messages


@pytest.fixture
def model_with(tmp_path):
    """A model whose tokens are single characters, so that a right count is a length."""

    def make(template=CHATML):
        folder = tmp_path / "My Model"
        folder.mkdir()
        letters = {"type": "BPE", "vocab": {"?": 0}, "merges": [], "unk_token": "?"}
        (folder / "tokenizer.json").write_text(json.dumps({"version": "1.0", "model": letters}))
        settings = {"chat_template": template, "eos_token": {"content": "[end]"}}
        (folder / "tokenizer_config.json").write_text(json.dumps(settings))
        (folder / "config.json").write_text('{"text_config": {"max_position_embeddings": 700}}')
        return f"hf:{folder}"

    return make


@pytest.fixture(scope="module")
def smol():
    try:
        open_models.allow(f"hf:{SMOL}")
    except InputError:
        pytest.skip("needs SmolLM2's tokenizer, which could not be downloaded from Hugging Face")
    return f"hf:{SMOL}"


@pytest.fixture
def nothing_loads(monkeypatch):
    monkeypatch.setattr(open_models, "_folder", lambda place: pytest.fail(f"{place} was loaded"))


def test_a_count_is_that_of_the_rendered_template(model_with):
    model = model_with()
    rendered = "[system]A default prompt.[end][user]Hello[end][assistant]"
    assert ctxviz.count({"model": "served", "messages": HELLO}, model=model) == len(rendered)
    assert itemize({"model": model, "messages": HELLO}).exact
    assert catalog.window_of(model).tokens == 700


@pytest.mark.parametrize(
    ("template", "opening"),
    [(CHATML, "[system]"), ("{# developer #}" + CHATML, "[system]A default prompt.[end][developer]")],
)
def test_a_developer_is_the_system_unless_the_template_knows_it(model_with, template, opening):
    body = {"model": model_with(template), "messages": [{"role": "developer", "content": "Hi"}, *HELLO]}
    assert ctxviz.count(body) == len(f"{opening}Hi[end][user]Hello[end][assistant]")


def test_a_body_that_ends_on_a_reply_is_an_estimate(model_with):
    open_models.allow(model := model_with())
    assert [itemize({"model": model, "messages": chat(1)[:end]}).exact for end in (2, 3)] == [True, False]


def test_tools_that_a_template_has_no_place_for_make_an_estimate(model_with):
    body = {"model": model_with(), "messages": HELLO}
    assert ctxviz.count(body | {"tools": TOOLS}) > ctxviz.count(body) + 100
    assert not itemize(body | {"tools": TOOLS}).exact
    with_tools = Chat((Message("user", "Hello"),), tools=tuple(TOOLS))
    assert not Replay.of(with_tools, Setup(Policy(), 700, model=body["model"])).counter.exact


@pytest.mark.parametrize("shape", ["auto", "system"])
@pytest.mark.parametrize("policy", ["trim", "hybrid"])
def test_fit_holds_where_a_request_is_more_than_its_messages(model_with, policy, shape):
    model = model_with(CHATML + "{{ '.' * (messages | length) ** 2 }}")
    for window in (500, 700, 900):
        sent = ctxviz.fit(
            chat(12, system=False)[:-1], policy, window=window, reserve=50, model=model, shape=shape
        )
        assert 200 < ctxviz.count({"model": model, "messages": sent}) <= window - 50


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (
            "{% set r = range(99999) | list %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
            "stopped",
        ),
        (
            "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(60) }}",
            "stopped",
        ),
        ("{{ 'a' * 999999999999 }}", "stopped"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{% for %}", "cannot be read"),
        (None, "no chat template"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(model_with, monkeypatch, template, cause):
    monkeypatch.setattr(chat_template, "MOST_SECONDS", 0.02)
    with pytest.raises(InputError, match=cause):
        ctxviz.count({"model": model_with(template), "messages": HELLO})


def test_a_name_that_is_no_folder_and_no_hub_name_is_refused():
    with pytest.raises(InputError, match="names no folder"):
        ctxviz.count({"model": "hf:./not/here", "messages": HELLO})


def test_a_page_loads_only_what_the_host_lists(model_with, monkeypatch):
    model = model_with()
    assert not table.counter_for(model).exact
    assert open_models.VARIABLE in table.accuracy(model)
    monkeypatch.setenv(open_models.VARIABLE, f"hf:./gone, {model.removeprefix('hf:')}")
    assert table.counter_for(model).exact
    assert not table.counter_for("hf:./gone").exact
    assert "names no folder" in table.accuracy("hf:./gone")


@pytest.mark.parametrize("command", ["replay", "compare", "bill", "audit"])
def test_a_files_model_is_never_loaded(nothing_loads, tmp_path, capsys, command):
    log = tmp_path / "log.jsonl"
    usage = {"prompt_tokens": 900, "completion_tokens": 5}
    reply = {
        "model": "hf:some/one",
        "choices": [{"message": {"role": "assistant", "content": "Yes."}}],
        "usage": usage,
    }
    calls = (
        {"request": {"model": "hf:some/one", "messages": chat(n)[:-1]}, "response": reply} for n in (1, 2)
    )
    log.write_text("\n".join(map(json.dumps, calls)))
    status = main([command, str(log)])
    if command == "replay":
        assert (status, "only the host may choose" in capsys.readouterr().err) == (0, True)


def test_a_bodys_model_is_not_loaded_where_the_caller_names_another(nothing_loads):
    body = {"model": "hf:some/one", "messages": chat(30)[:-1]}
    assert ctxviz.count(body, model="gpt-4o") == ctxviz.count(body | {"model": "gpt-4o"})
    assert ctxviz.count(ctxviz.fit_request(body, "trim", window=500, model="gpt-4o"), model="gpt-4o") <= 500


@pytest.mark.parametrize("named", [{"model": "served"}, {}])
def test_a_body_fitted_for_an_open_model_keeps_its_own_name(model_with, named):
    model = model_with()
    sent = ctxviz.fit_request(named | {"messages": chat(30)[:-1]}, "trim", window=700, model=model)
    assert sent == named | {"messages": sent["messages"]}
    assert 500 < ctxviz.count(sent, model=model) <= 700


def test_the_flag_loads_a_model_and_its_window(model_with, tmp_path, capsys):
    (file := tmp_path / "chat.json").write_text(json.dumps(chat(2)))
    assert main(["replay", str(file), "--model", model_with(), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["window"], report["estimated"]) == (700, False)

    assert main(["replay", str(file), "--model", "llama3.1:8b"]) == 0
    out, err = capsys.readouterr()
    assert "(an estimate)" in out
    assert "8,000 is assumed" in err
    assert "margin of 20%" in err


def test_an_unknown_models_margin_is_left_free():
    body = {"model": "llama3.1:8b", "messages": chat(60)[:-1]}
    sent = ctxviz.fit(body["messages"], "trim", window=1100, reserve=100, model=body["model"])
    assert 700 < ctxviz.count(body | {"messages": sent}) <= 800
    assert 700 < ctxviz.count(ctxviz.fit_request(body, "trim", window=1100, reserve=100)) <= 800
    with pytest.raises(DoesNotFit, match="a margin of 20 "):
        ctxviz.fit([{"role": "user", "content": "a " * 85}], "trim", window=100, model=body["model"])


def test_real_templates_are_counted_whole(shared, smol, tmp_path):
    call = {
        "id": "abcdefghi",
        "type": "function",
        "function": {"name": "look", "arguments": '{"what": "rye"}'},
    }
    loop = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": "Yes."},
    ]
    (folder := tmp_path / "model").mkdir()
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hub.cached(SMOL, name) / name, folder)
    templates = sorted((shared / "data" / "templates").glob("*.jinja"))
    assert templates
    for path in templates:
        shutil.copy(path, folder / "chat_template.jinja")
        folder = folder.rename(tmp_path / path.stem)
        open_models.allow(model := f"hf:{folder}")
        tools = TOOLS * table.counter_for(model).shows_tools
        messages = chat(30)[:-1] + loop * len(tools)
        for policy in ("trim", "hybrid"):
            sent = ctxviz.fit(messages, policy, window=1000, model=model, tools=tools)
            real = ctxviz.count({"model": model, "messages": sent, "tools": tools})
            assert 500 < real <= 1000, path.name
            whole = Chat(tuple(map(from_openai, messages)), tools=tuple(tools))
            assert ctxviz.replay(whole, policy, window=1000, model=model).requests[-1].input_tokens == real


@pytest.mark.parametrize("system", [True, False])
@pytest.mark.parametrize("policy", ["trim", "hybrid"])
def test_our_count_is_the_servers_on_every_turn(model_url, smol, policy, system):
    with OpenAI(base_url=model_url, api_key="none", max_retries=0) as client:
        served = client.models.list().data[0]
        if (getattr(served, "meta", None) or {}).get("n_params") != 134_515_008:
            pytest.skip("needs SmolLM2-135M-Instruct to be the served model")
        messages, window = chat(9, system=system), 260
        fitter = ctxviz.Fitter(policy, window=window, reserve=1, model=smol)
        replay = ctxviz.replay(
            Chat(tuple(map(from_openai, messages))), policy, window=window, reserve=1, model=smol
        )
        for request in replay.requests:
            sent = fitter.fit(messages[: request.end])
            billed = client.chat.completions.create(
                model=served.id, messages=sent, max_tokens=1
            ).usage.prompt_tokens
            assert billed == request.input_tokens == ctxviz.count({"model": smol, "messages": sent}) < window
    assert replay.left_out(replay.requests[-1])
