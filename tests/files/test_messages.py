import json

import pytest
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict

from ctxviz.chat import Usage
from ctxviz.files import load
from tests.files.common import HELLO, SAID_HELLO, assistant, lines, load_text, open_json, said, user

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOL = {"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}
ARGUMENTS = '{"city":"Oslo"}'
RESULT = '{"sky":"rain"}'


def gemini(call, response, instruction, declarations):
    return {
        instruction: {"parts": [{"text": "Be brief."}]},
        "tools": [{declarations: [{"name": "weather", "parameters": SCHEMA}]}],
        "contents": [
            {"parts": [{"text": "Weather?"}]},
            {
                "role": "model",
                "parts": [
                    {"text": "Hm", "thought": True},
                    {call: {"name": "weather", "args": {"city": "Oslo"}}, "thoughtSignature": "c2ln"},
                ],
            },
            {"role": "user", "parts": [{response: {"name": "weather", "response": {"sky": "rain"}}}]},
            {"role": "model", "parts": ["Rain."]},
        ],
    }


BODIES = {
    "openai": {
        "tools": [TOOL],
        "messages": [
            {"role": "system", "content": "Be brief."},
            user("Weather?"),
            {
                "role": "assistant",
                "tool_calls": [{"id": "c", "function": {"name": "weather", "arguments": ARGUMENTS}}],
            },
            {"role": "tool", "tool_call_id": "c", "content": RESULT},
            assistant("<think>Hm</think>\nRain."),
        ],
    },
    "functions": {
        "functions": [TOOL["function"]],
        "messages": [
            {"role": "system", "content": "Be brief."},
            user("Weather?"),
            {"role": "assistant", "function_call": {"name": "weather", "arguments": ARGUMENTS}},
            {"role": "function", "name": "weather", "content": RESULT},
            assistant("Rain."),
        ],
    },
    "responses": {
        "instructions": "Be brief.",
        "tools": [{"type": "function", **TOOL["function"]}],
        "input": [
            user("Weather?"),
            {
                "type": "reasoning",
                "summary": [{"type": "summary_text", "text": "Hm"}],
                "encrypted_content": "c2ln",
            },
            {"type": "function_call", "call_id": "c", "name": "weather", "arguments": ARGUMENTS},
            {"type": "function_call_output", "call_id": "c", "output": RESULT},
            assistant([{"type": "output_text", "text": "Rain."}]),
        ],
    },
    "anthropic": {
        "system": [{"type": "text", "text": "Be brief."}],
        "tools": [{"name": "weather", "input_schema": SCHEMA}],
        "messages": [
            user("Weather?"),
            assistant(
                [
                    {"type": "thinking", "thinking": "Hm", "signature": "c2ln"},
                    {"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Oslo"}},
                ]
            ),
            user([{"type": "tool_result", "tool_use_id": "c", "content": RESULT}]),
            assistant("Rain."),
        ],
    },
    "gemini camel": gemini("functionCall", "functionResponse", "systemInstruction", "functionDeclarations"),
    "gemini snake": gemini(
        "function_call", "function_response", "system_instruction", "function_declarations"
    ),
    "sharegpt": {
        "system": "Be brief.",
        "tools": json.dumps([TOOL["function"]]),
        "conversations": [
            {"from": "human", "value": "Weather?"},
            {"from": "function_call", "value": '{"name": "weather", "arguments": {"city": "Oslo"}}'},
            {"from": "observation", "value": RESULT},
            {"from": "gpt", "value": "Rain."},
        ],
    },
    "sharegpt tags": {
        "tools": [TOOL],
        "conversations": [
            {"from": "system", "value": "Be brief."},
            {"from": "human", "value": "Weather?"},
            {
                "from": "gpt",
                "value": '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>',
            },
            {"from": "tool", "value": f"<tool_response>\n{RESULT}\n</tool_response>"},
            {"from": "gpt", "value": "Rain."},
        ],
    },
}


def check_weather_chat(loaded):
    assert said(loaded) == [
        ("system", "Be brief."),
        ("user", "Weather?"),
        ("assistant", ""),
        ("tool", RESULT),
        ("assistant", "Rain."),
    ]
    caller, result = loaded.chats[0].messages[2:4]
    [call] = caller.calls
    assert (call.name, call.arguments) == ("weather", ARGUMENTS)
    assert call.id == result.call_id != ""


@pytest.mark.parametrize("name", BODIES)
def test_every_dialect_gives_the_same_chat(name):
    loaded = open_json(BODIES[name])
    check_weather_chat(loaded)
    assert loaded.chats[0].tools == (TOOL,)
    assert loaded.notices == loaded.requests == ()


LANGCHAIN = [
    SystemMessage("Be brief."),
    HumanMessage("Weather?"),
    AIMessage(
        [
            {"type": "reasoning", "reasoning": "Hm"},
            {"type": "tool_use", "id": "c", "name": "weather", "input": {}},
        ],
        tool_calls=[{"id": "c", "name": "weather", "args": {"city": "Oslo"}}],
        usage_metadata={
            "input_tokens": 50,
            "output_tokens": 5,
            "total_tokens": 55,
            "input_token_details": {"cache_read": 30},
        },
        response_metadata={"model_name": "gpt-4o"},
    ),
    ToolMessage(RESULT, tool_call_id="c"),
    AIMessage("Rain."),
]
FLAT = [message.model_dump() for message in LANGCHAIN]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(messages_to_dict(LANGCHAIN)),
        dumps(LANGCHAIN, pretty=True),
        dumps({"messages": [LANGCHAIN]}),
        json.dumps({"values": {"messages": FLAT}, "next": []}),
        lines(*FLAT).decode(),
    ],
    ids=["messages_to_dict", "dumps", "batch", "state", "lines"],
)
def test_langchain(text):
    loaded = load_text(text)
    check_weather_chat(loaded)
    caller = loaded.chats[0].messages[2]
    assert caller.usage == Usage(50, 5, 30, model="gpt-4o")
    assert (caller.reasoning, caller.attachments) == ("Hm", ())
    assert (loaded.format, loaded.chats[0].model) == ("LangChain messages", "gpt-4o")


@pytest.mark.parametrize(
    "value",
    [
        HELLO,
        {"job": {"params": {"messages": HELLO}}},
        {"body": json.dumps({"messages": HELLO})},
        {"data": [{"conversation": HELLO}]},
        {"transcript": HELLO},
        {"messages": HELLO, "spans": [{"start": 1}]},
        [["human", "Hello"], ["ai", "Hi there"]],
        [{"role": "Human", "content": "Hello"}, {"role": "model", "content": "Hi there"}],
        [{"Speaker": "Customer", "Text": "Hello"}, {"Speaker": "Agent", "Text": "Hi there"}],
        {"items": [{"from": "user", "value": "Hello"}, {"from": "bing", "value": "Hi there"}]},
        {"conversation": [{"human": "Hello", "assistant": "Hi there"}]},
        {"prompt": "Hello", "completion": "Hi there"},
        {"instruction": "Hello", "input": "", "output": "Hi there"},
        {"model": "gpt-5", "input": "Hello", "output": [assistant("Hi there")]},
        {"request": {"messages": HELLO[:1]}, "response": {"choices": [{"message": HELLO[1]}]}},
        {"input": {"messages": HELLO[:1]}, "preferred_output": HELLO[1:]},
        [{"role": m["role"], "parts": [{"type": "text", "text": m["content"]}]} for m in HELLO],
    ],
    ids=str,
)
def test_wrappers_and_other_words(value):
    loaded = open_json(value)
    assert (said(loaded), len(loaded.chats)) == (SAID_HELLO, 1)


@pytest.mark.parametrize(
    "data",
    [
        lines({"messages": HELLO}, {"messages": HELLO}),
        lines(HELLO, HELLO),
        lines([HELLO, HELLO]),
        lines({"a": HELLO, "b": HELLO}),
        lines({"a": {"messages": HELLO}, "b": {"messages": HELLO}}),
        lines(*({"session_id": key, **message} for message in HELLO for key in (1, 2))),
        json.dumps({"messages": HELLO}, indent=2).encode() * 2,
    ],
)
def test_several_chats(data):
    loaded = load(data)
    assert [said(loaded, n) for n in range(len(loaded.chats))] == [SAID_HELLO] * 2


def test_listing_falls_back_on_the_first_question():
    loaded = load(lines({"title": "Greeting", "messages": HELLO}, {"messages": HELLO}))
    assert loaded.listing == (("Greeting", 2, 13), ("Hello", 2, 13))


@pytest.mark.parametrize(
    "time", [1735689600, 1735689600000, "2025-01-01T00:00:00Z", "2025-01-01 01:00+01:00"]
)
def test_times_are_unix_seconds(time):
    assert open_json([{**user("Hello"), "timestamp": time}]).chats[0].messages[0].time == 1735689600


def test_encoded_data_is_never_text():
    data = "QUJD" * 500
    for value in (
        [user(f"Look data:image/png;base64,{data}")],
        [
            user(
                [
                    {"type": "text", "text": "Look "},
                    {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
                ]
            )
        ],
        [
            {
                "role": "user",
                "parts": [{"text": "Look "}, {"inline_data": {"mime_type": "image/png", "data": data}}],
            }
        ],
        [
            {
                "role": "user",
                "parts": [
                    {"type": "text", "content": "Look "},
                    {"type": "blob", "modality": "image", "content": data},
                ],
            }
        ],
    ):
        [message] = open_json(value).chats[0].messages
        assert (message.text, [item.kind for item in message.attachments]) == ("Look ", ["image"])


def test_a_result_moves_up_to_its_call():
    system, question, caller, result, answer = BODIES["openai"]["messages"]
    assert [role for role, _ in said(open_json([question, caller, system, result, answer]))] == [
        "user",
        "assistant",
        "tool",
        "system",
        "assistant",
    ]
