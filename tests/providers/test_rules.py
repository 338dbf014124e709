import pytest

from ctxviz import count
from ctxviz.chat import Attachment, Message
from ctxviz.errors import InputError
from ctxviz.providers.anthropic.counting import anthropic_image
from ctxviz.providers.openai.images import openai_image
from ctxviz.providers.openai.prompt import render_function
from ctxviz.providers.provider import Family
from ctxviz.providers.table import counter_for, family_of


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("gpt-4-1106-preview", ("openai", "gpt", (4, 0))),
        ("azure/gpt-35-turbo", ("openai", "gpt", (3, 5))),
        (" ChatGPT-4o-latest ", ("openai", "gpt-4o", (4, 0))),
        ("ft:gpt-4.1-2025-04-14:claude-fans:mini:x1", ("openai", "gpt", (4, 1))),
        ("openai:gpt-5-nano-2025-08-07", ("openai", "gpt", (5, 0), "nano")),
        ("gpt-5-4-2026-03-05", ("openai", "gpt", (5, 4))),
        ("openrouter/openai/o4-mini", ("openai", "o", (4, 0), "mini")),
        ("claude-3-5-haiku-20241022", ("anthropic", "haiku", (3, 5))),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", ("anthropic", "sonnet", (4, 0))),
        ("anthropic/claude-opus-4.7", ("anthropic", "opus", (4, 7))),
        ("gpt-oss-20b", ("other",)),
        ("gpt2", ("other",)),
        ("olmo3", ("other",)),
    ],
)
def test_a_name_is_seen_through_its_prefix_date_and_fine_tune(name, family):
    assert family_of(name) == Family(*family)


def test_only_real_tokenizers_are_called_exact():
    names = ["gpt-4o", "o200k_base", "cl100k_base", "estimate", "claude-opus-5", "llama3"]
    assert [name for name in names if counter_for(name).exact] == names[:3]


def test_older_models_use_the_older_tokenizer():
    # The counts are from OpenAI's cookbook, "How to count tokens with tiktoken".
    names = ["gpt-3.5-turbo", "gpt-4-turbo", "cl100k_base", "gpt-4o", "o200k_base"]
    assert [counter_for(name).text("お誕生日おめでとう") for name in names] == [9, 9, 9, 8, 8]


def test_the_estimate_counts_messages_and_tools_as_given_and_nothing_else():
    request = {
        "model": "estimate",
        "system": "12345",
        "messages": [{"role": "user", "name": "ana", "content": "1234"}],
        "tools": [{"name": "f", "input_schema": {}}],
        "tool_choice": {"type": "any"},
        "response_format": {"type": "json_schema", "json_schema": {"name": "A", "schema": {}}},
    }
    assert count(request) == (2 + 4) + (1 + 4) + (len('[{"name":"f","input_schema":{}}]') // 4 + 4)


def test_only_newer_claude_models_keep_a_finished_turns_thinking():
    plain, thought = Message("assistant", "Yes."), Message("assistant", "Yes.", reasoning="Let me see.")
    older, newer = counter_for("claude-sonnet-4-5"), counter_for("claude-opus-4-5")
    assert older.message(thought) == older.message(plain)
    assert newer.message(thought) > newer.message(plain)


@pytest.mark.parametrize(
    ("model", "image", "tokens"),
    [
        ("gpt-4o", (1024, 1024), 765),
        ("gpt-4o", (2048, 4096), 1105),
        ("gpt-4o", (4096, 8192, "low"), 85),
        ("gpt-4o-mini", (100, 100), 2833 + 5667),
        ("gpt-4.1-mini", (1024, 1024), 1659),  # 1,024 patches
        ("gpt-4.1-mini", (1800, 2400), 2353),  # 1,452 patches
        ("claude-sonnet-4-6", (200, 200), 64),
        ("claude-sonnet-4-6", (1920, 1080), 1560),
        ("claude-opus-4-7", (1920, 1080), 2691),
        ("claude-opus-4-7", (3840, 2160), 4784),
    ],
)
def test_images_cost_what_the_guides_work_out(model, image, tokens):
    rule = anthropic_image if "claude" in model else openai_image
    assert rule(Attachment("image", *image), family_of(model)) == tokens


def rendered(schema, **definitions):
    parameters = {"type": "object", "properties": {"a": schema}, "$defs": definitions}
    return render_function({"name": "f", "parameters": parameters}).removeprefix("type f = (_: ")[:-11]


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ({"type": "array", "items": {"type": "integer"}}, "{ a?: number[] }"),
        ({"type": ["string", "null"]}, "{ a?: string | null }"),
        ({"enum": ["x", 1], "default": "x"}, '{\na?: "x" | 1, // default: "x"\n}'),
        ({"type": "object", "additionalProperties": True}, "{ a?: { [key: string]: any } }"),
        ({"type": "array", "items": {"title": "T"}}, "{\na?: Array<\n// T\nany\n>,\n}"),
        (
            {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "null"}], "default": None},
            "{\n// default: null\na?:\n | number // minimum: 0\n | null\n,\n}",
        ),
    ],
)
def test_a_parameter_is_rendered_as_typescript(schema, text):
    assert rendered(schema) == text


def test_a_recursive_schema_ends():
    node = {"$ref": "#/$defs/node"}
    assert rendered(node, node={"properties": {"next": node}}) == "{ a?: { next?: any } }"


def test_references_that_multiply_are_refused():
    levels = {f"n{n}": {"properties": {k: {"$ref": f"#/$defs/n{n + 1}"} for k in "xy"}} for n in range(50)}
    with pytest.raises(InputError, match="nest too far"):
        rendered({"$ref": "#/$defs/n0"}, **levels)


def test_a_rule_that_no_recording_confirms_is_not_called_exact():
    assert [counter_for(name).exact for name in ("gpt-5.2", "gpt-5.4", "gpt-5.6-sol")] == [True, False, False]
