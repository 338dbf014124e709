"""The package's order, as docs/architecture.md shows it."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.conftest import ROOT

PACKAGE = ROOT / "ctxviz"
# A part imports only from itself and from those before it.
ORDER = [
    *("errors", "chat", "policy", "text", "providers", "memory", "engine", "files"),
    *("cache", "cost", "watch", "compare", "scenario", "standin", "live", "capture", "follow"),
    *("tokens", "desk", "position", "lessons", "ui", "cli", "__init__", "__main__"),
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module):
    """Even inside a function, where a circle could hide."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if {inner, f"{inner}.__init__"} & MODULES.keys() else node.module


def part_of(module):
    return [*module.split("."), "__init__"][1]


def test_the_order_names_every_part():
    assert {part_of(module) for module in MODULES} == set(ORDER)
    loose = {path.stem for path in PACKAGE.glob("*.py")}
    assert loose == {"__init__", "__main__", "chat", "errors", "policy"}


def test_no_import_reaches_up():
    ours = [
        (module, used) for module in MODULES for used in imported_by(module) if used.split(".")[0] == "ctxviz"
    ]
    assert [pair for pair in ours if ORDER.index(part_of(pair[1])) > ORDER.index(part_of(pair[0]))] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module.removesuffix(".__init__"): {used for used in imported_by(module) if used.startswith("ctxviz.")}
        for module in MODULES
    }
    assert set(TopologicalSorter(graph).static_order()) == graph.keys()


def test_only_the_pages_import_streamlit_and_plotly():
    drawing = {"streamlit", "plotly"}
    users = {
        part_of(module) for module in MODULES if drawing & {u.split(".")[0] for u in imported_by(module)}
    }
    assert users == {"ui"}


def test_only_a_provider_knows_its_own_counting_and_rules():
    own = {
        f"ctxviz.providers.{name}.{job}"
        for name in ("openai", "anthropic")
        for job in ("counting", "provider")
    }
    users = {part_of(module) for module in MODULES if own & set(imported_by(module))}
    assert users == {"providers"}


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"streamlit", "plotly", "pydantic", "genai_prices", "openai", "pandas"}
    script = f"import sys, ctxviz; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"


def test_the_values_of_a_message_and_a_policy_stay_importable():
    from ctxviz.chat import Attachment, Message, RecordEntry, StoredText, ToolCall, Usage
    from ctxviz.policy import PRESETS, Policy

    reply = Message(
        "assistant", calls=(ToolCall("1", "f", "{}"),), attachments=(Attachment("image"),), usage=Usage(9)
    )
    assert (reply.usage.input_tokens, RecordEntry("a", "b").source) == (9, -1)
    assert not StoredText("Hi", "person").cut_short
    assert PRESETS["trim"].policy == Policy()
