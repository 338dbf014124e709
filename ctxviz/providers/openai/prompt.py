"""Tool definitions and a response schema, as OpenAI's models read them. Fitted to recorded bills."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ctxviz.chat import Json
from ctxviz.errors import InputError
from ctxviz.providers.fields import compact

_MAX_DEPTH = 60
_MAX_NODES = 200_000  # inlined references can multiply without end
_NOTED = (
    *("default", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems"),
)

Path = tuple[str, ...]  # for each level above, the reference followed there, or an empty string


class _Node(NamedTuple):
    above: str  # comment lines
    type: str  # a union laid out over several lines starts with a newline
    note: str  # a comment that follows on the same line

    @property
    def is_plain(self) -> bool:
        return not (self.above or self.note or "\n" in self.type)


def render_tools(functions: Sequence[Json]) -> str:
    body = "".join(map(render_function, functions))
    return f"# Tools\n\n## functions\n\nnamespace functions {{\n\n{body}}} // namespace functions"


def render_function(function: Json) -> str:
    schema = function.get("parameters") or {}
    argument = ""
    if _properties(schema):
        argument = f"_: {_comments(schema)}{_Renderer(function['name'], schema).object(schema, ())}"
    return f"{_comment(function.get('description'))}type {function['name']} = ({argument}) => any;\n\n"


def _properties(schema: Json) -> Json:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _comment(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        return ""
    return "".join(f"// {line.strip()}".rstrip() + "\n" for line in text.strip().split("\n"))


def _comments(schema: Json) -> str:
    title, description = _comment(schema.get("title")), _comment(schema.get("description"))
    text = title + ("//\n" if title and description else "") + description
    examples = schema.get("examples")
    if not isinstance(examples, list) or not examples:
        return text
    if len(examples) == 1:
        return f"{text}// Example: {compact(examples[0])}\n"
    return f"{text}// Examples:\n" + "".join(f"// - {compact(example)}\n" for example in examples)


def _note(schema: Json) -> str:
    notes = [
        f"{key}: /{schema[key]}/" if key == "pattern" else f"{key}: {compact(schema[key])}"
        for key in _NOTED
        if key in schema
    ]
    return " // " + ", ".join(notes) if notes else ""


def _union(options: list[_Node]) -> str:
    if all(option.is_plain for option in options):
        return " | ".join(option.type for option in options)
    return "\n" + "".join(f"{option.above} | {option.type}{option.note}\n" for option in options)


def _row(key: str, node: _Node) -> str:
    if node.type.startswith("\n"):
        note = node.note and f"{node.note.lstrip()}\n"
        return f"{node.above}{note}{key}:{node.type},\n"
    return f"{node.above}{key}: {node.type},{node.note}\n"


class _Renderer:
    def __init__(self, name: str, root: Json) -> None:
        self.name = name
        self.root = root
        self.nodes = 0

    def node(self, given: Any, path: Path) -> _Node:
        self.nodes += 1
        if self.nodes > _MAX_NODES or len(path) > _MAX_DEPTH:
            raise InputError(f"The parameters of the tool {self.name} nest too far to count. Flatten them.")
        schema, path = self.inlined(given if isinstance(given, dict) else {}, path)
        return _Node(_comments(schema), self.type(schema, path), _note(schema))

    def inlined(self, schema: Json, path: Path) -> tuple[Json, Path]:
        """A reference is replaced by its target, unless it leads back to itself."""
        reference = schema.get("$ref")
        if not isinstance(reference, str) or reference in path:
            return schema, (*path, "")
        target: Any = self.root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        merged = (target if isinstance(target, dict) else {}) | schema
        return {key: value for key, value in merged.items() if key != "$ref"}, (*path, reference)

    def type(self, schema: Json, path: Path) -> str:
        if isinstance(schema.get("enum"), list):
            return " | ".join(map(compact, schema["enum"]))
        if "const" in schema:
            return compact(schema["const"])
        for key in ("anyOf", "oneOf", "allOf"):
            if isinstance(schema.get(key), list):
                return _union([self.node(option, path) for option in schema[key]])
        kind = schema.get("type", "object" if "properties" in schema else "any")
        if isinstance(kind, list):  # each option repeats the comments
            shared = {key: value for key, value in schema.items() if key not in _NOTED}
            return _union([self.node(shared | {"type": each}, path) for each in kind])
        if kind == "object":
            return self.object(schema, path)
        if kind == "array":
            item = self.node(schema.get("items"), path)
            return f"{item.type}[]" if item.is_plain else f"Array<\n{item.above}{item.type}{item.note}\n>"
        return "number" if kind == "integer" else str(kind)

    def object(self, schema: Json, path: Path) -> str:
        listed = schema.get("required")
        required = set(map(str, listed)) if isinstance(listed, list) else set()
        rows = {
            f"{key}{'' if key in required else '?'}": self.node(value, path)
            for key, value in _properties(schema).items()
        }
        if extra := schema.get("additionalProperties"):
            rows["[key: string]"] = self.node(extra, path)
        if not rows:
            return "object"
        if all(node.is_plain for node in rows.values()):
            return "{ " + ", ".join(f"{key}: {node.type}" for key, node in rows.items()) + " }"
        return "{\n" + "".join(_row(key, node) for key, node in rows.items()) + "}"


# Enforced while the reply is sampled, and so never shown to the model.
_UNSHOWN = {"required", "additionalProperties", "$schema", "default"} | {
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
}
_NAME_MAPS = ("properties", "$defs", "definitions")  # their keys are names, not keywords


def render_schema(response_format: Json) -> str:
    description = f"// {response_format['description']}\n" if response_format.get("description") else ""
    schema = json.dumps(_shown(response_format.get("schema", {})), separators=(",", ":"))
    return f"# Response Formats\n\n## {response_format.get('name', '')}\n\n{description}{schema}"


def _shown(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_shown(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: _shown(each) for name, each in value.items()}
        if key in _NAME_MAPS and isinstance(value, dict)
        else _shown(value)
        for key, value in schema.items()
        if key not in _UNSHOWN
    }
