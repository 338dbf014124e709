import pytest

from ctxviz.chat import Message, ToolCall
from ctxviz.errors import InputError
from ctxviz.providers.body import read_body
from ctxviz.providers.counting import itemize
from ctxviz.providers.marks import Mark
from ctxviz.providers.tools import read_tools

SCHEMA = {"type": "object", "properties": {"x": {"type": "number"}}}
FUNCTION = {"name": "add", "description": "Adds.", "parameters": SCHEMA}
TOOL = {"type": "function", "function": FUNCTION}
QUESTION = {"role": "user", "content": "Add"}
BODIES = {
    "openai": {
        "messages": [
            {"role": "system", "content": "Be brief."},
            QUESTION,
            {
                "role": "assistant",
                "tool_calls": [{"id": "a", "function": {"name": "add", "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": "a", "content": "2"},
        ],
        "tools": [TOOL],
        "tool_choice": {"type": "function", "function": {"name": "add"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "Sum", "schema": SCHEMA}},
    },
    "responses": {
        "instructions": "Be brief.",
        "input": [
            QUESTION,
            {"type": "function_call", "call_id": "a", "name": "add", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "2"},
        ],
        "tools": [{"type": "function", **FUNCTION}],
        "tool_choice": {"type": "function", "name": "add"},
        "text": {"format": {"type": "json_schema", "name": "Sum", "schema": SCHEMA}},
    },
    "anthropic": {
        "system": [
            {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
        ],
        "messages": [
            QUESTION,
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "add", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "2"}]},
        ],
        "tools": [{"name": "add", "description": "Adds.", "input_schema": SCHEMA}],
        "tool_choice": {"type": "tool", "name": "add"},
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
        "cache_control": {"type": "ephemeral"},
    },
}


@pytest.mark.parametrize("shape", BODIES)
def test_one_request_reads_the_same_in_each_shape(shape):
    body = read_body(BODIES[shape])
    assert (body.shape, body.tools, body.tool_choice) == (shape, (TOOL,), "tool:add")
    assert body.schema["schema"] == SCHEMA
    assert body.messages == (
        Message("system", "Be brief."),
        Message("user", "Add"),
        Message("assistant", calls=(ToolCall("a", "add", "{}"),)),
        Message("tool", "2", call_id="a"),
    )


def test_cache_marks_are_found_with_their_lifetimes():
    marks = {
        block.where: block.mark
        for block in itemize(BODIES["anthropic"] | {"model": "claude-x"}).blocks
        if block.mark
    }
    assert marks == {"system": Mark("1h"), "messages[2]": Mark()}


@pytest.mark.parametrize(
    "given",
    [
        FUNCTION,
        {"functionDeclarations": [FUNCTION]},
        {"name": "add", "description": "Adds.", "inputSchema": SCHEMA},
    ],
)
def test_older_gemini_and_mcp_definitions_take_the_chat_shape(given):
    assert read_tools([given]) == (TOOL,)


def test_a_hosted_tool_is_left_as_it_is():
    hosted = [{"type": "web_search"}, {"type": "bash_20250124", "name": "bash"}]
    assert read_tools(hosted) == tuple(hosted)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "must be a JSON object"),
        ({"contents": []}, 'neither "messages" nor "input"'),
        ({"messages": "Hi"}, "must be a list"),
        ({"messages": [QUESTION, 4]}, r"messages\[1\] is a number"),
        ({"messages": [QUESTION, {"content": "Hi"}]}, r"messages\[1\].*no role"),
        ({"messages": [], "tools": [{"type": "function"}]}, "no name"),
        ({"messages": [], "tools": [FUNCTION | {"parameters": {"enum": {1}}}]}, "plain JSON"),
    ],
)
def test_a_malformed_body_is_refused_with_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        body = read_body(given)
        _ = body.messages, body.tools
