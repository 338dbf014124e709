"""How close `ctxviz.count` comes to recorded bills, beside LiteLLM's counter where that is installed.

python -m benchmarks.count_accuracy FOLDER, which holds openai.jsonl, anthropic.jsonl and cache.jsonl
"""

import importlib
import importlib.metadata
import importlib.util
import json
import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import at_least, at_most, data_folder
from ctxviz import count
from ctxviz.chat import Json


class Bill(NamedTuple):
    request: Json
    input_tokens: int
    kind: str


def _rows(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def read_bills(path: Path) -> list[Bill]:
    return [Bill(r["request"] | {"model": r["model"]}, r["input_tokens"], r["kind"]) for r in _rows(path)]


def read_runs(path: Path, provider: str) -> list[Bill]:
    """The requests of the recorded cache runs, with the API that each was sent to as its kind."""
    return [
        Bill(
            s["request"] | {"model": run["model"]},
            s["total_input"],
            "input" if "input" in s["request"] else "messages",
        )
        for run in _rows(path)
        if run["provider"] == provider
        for s in run["steps"]
    ]


def errors(bills: list[Bill], counter: Callable[[Json], int] = count) -> list[float]:
    return [abs(counter(bill.request) / bill.input_tokens - 1) for bill in bills]


def percent_within(found: list[float], error: float) -> float:
    return 100 * statistics.mean(each <= error for each in found)


def _litellm_count(request: Json) -> int:
    """It takes no response schema. A request that it refuses is counted as 0."""
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it fetches one on import
    litellm = importlib.import_module("litellm")
    given = {key: request[key] for key in ("model", "messages", "tools", "tool_choice") if key in request}
    would_fetch = '"url": "http' in json.dumps(given)
    try:
        return int(litellm.token_counter(**given, use_default_image_token_count=would_fetch))
    except (ValueError, TypeError, KeyError):
        return 0


def _describe(label: str, found: list[float]) -> None:
    print(
        f"{label:44} {len(found):4} requests, {percent_within(found, 0):5.1f}% exact, "
        f"{percent_within(found, 0.05):5.1f}% within 5%, median error {statistics.median(found):.1%}"
    )


def main(folder: Path) -> bool:
    openai, anthropic = read_bills(folder / "openai.jsonl"), read_bills(folder / "anthropic.jsonl")
    counters: dict[str, Callable[[Json], int]] = {"ctxviz": count}
    if importlib.util.find_spec("litellm"):
        counters[f"LiteLLM {importlib.metadata.version('litellm')}"] = _litellm_count
    for kind in ("all", *sorted({bill.kind for bill in openai})):
        bills = [bill for bill in openai if kind in ("all", bill.kind)]
        for name, counter in counters.items():
            _describe(f"OpenAI, {kind}: {name}", errors(bills, counter))
    text = errors([bill for bill in anthropic if bill.kind == "text"])
    tools = errors([bill for bill in anthropic if bill.kind != "text"])
    _describe("Anthropic, text", text)
    _describe("Anthropic, with tools", tools)
    for provider in ("openai", "anthropic", "deepseek"):
        runs = read_runs(folder / "cache.jsonl", provider)
        for kind in sorted({bill.kind for bill in runs}):
            _describe(f"Cache runs, {provider}, {kind}", errors([bill for bill in runs if bill.kind == kind]))
    found = errors(openai)
    return all(
        [
            at_least("OpenAI, % exact", percent_within(found, 0), 90),
            at_least("OpenAI, % within 5%", percent_within(found, 0.05), 98),
            at_most("Anthropic, median % error on text", 100 * statistics.median(text), 6),
            at_most("Anthropic, median % error with tools", 100 * statistics.median(tools), 2),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main(data_folder("openai.jsonl", "anthropic.jsonl", "cache.jsonl")))
