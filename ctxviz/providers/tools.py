"""Tool definitions from any provider, in the shape of OpenAI's chat API."""

from ctxviz.chat import Json
from ctxviz.errors import InputError
from ctxviz.providers.fields import as_list, as_object, as_text, compact

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")


def read_tools(tools: object) -> tuple[Json, ...]:
    """Definitions already in that shape come back as given, and so do hosted tools, such as web search."""
    read: list[Json] = []
    for tool in as_list([tools] if isinstance(tools, dict) else tools, 'The value of "tools"'):
        as_object(tool, "A tool definition")
        declared = tool.get("functionDeclarations") or tool.get("function_declarations")  # Gemini's
        read += (
            _read_tool(as_object(each, "A tool definition")) for each in as_list(declared or [tool], "Tools")
        )
    compact(read)  # refuses here what could not be counted or sent later
    return tuple(read)


def is_deferred(tool: Json) -> bool:
    """Such a tool is not spelled out in the prompt until a search finds it."""
    return tool.get("defer_loading") is True


def _read_tool(tool: Json) -> Json:
    if "function" in tool:
        _check(as_object(tool["function"], 'A tool\'s "function"'))
        return tool
    schema = next((tool[key] for key in _SCHEMA_KEYS if tool.get(key) is not None), None)
    is_function = tool.get("type") == "function" or ("type" not in tool and "name" in tool)
    if schema is None and not is_function:
        return tool
    function = {key: tool[key] for key in ("name", "description", "strict") if tool.get(key) is not None}
    if schema is not None:
        function["parameters"] = schema
    _check(function)
    deferred = {"defer_loading": True} if is_deferred(tool) else {}
    return {"type": "function", "function": function} | deferred


def _check(function: Json) -> None:
    name = as_text(function.get("name"), "A tool's name")
    if not name:
        raise InputError('A tool definition has no name. Give it a "name".')
    as_text(function.get("description"), f"The description of the tool {name}")
    as_object(function.get("parameters") or {}, f"The parameter schema of the tool {name}")
