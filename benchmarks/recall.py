"""What retrieval and the summary keep, beside plain trimming: `python -m benchmarks.recall FOLDER`.

FOLDER holds locomo.jsonl and details.jsonl, which docs/contributing/benchmarks.md describes.
"""

import json
import re
import statistics
import sys
from pathlib import Path

import ctxviz
from benchmarks.measure import at_least, data_folder

BY_BOTH = ctxviz.Policy.preset("retrieve", search="both")


def recall(folder: Path, policy: ctxviz.Policy | str) -> float:
    """The percentage of questions with every evidence message in a request of 2,000 tokens."""
    found = []
    for chat in _chats(folder / "locomo.jsonl"):
        messages = chat["messages"]
        for item in chat["questions"]:
            sent = _sent(messages, item["question"], policy, 2000)
            found.append(all(messages[i]["content"].strip() in sent for i in item["evidence"]))
    return 100 * statistics.mean(found)


def details(folder: Path, policy: ctxviz.Policy | str) -> float:
    """The percentage of details sent inside a whole clause that said them, at a fifth of the chat's size."""
    found = []
    for chat in _chats(folder / "details.jsonl"):
        messages = chat["messages"]
        window = ctxviz.count({"model": "estimate", "messages": messages}) // 5
        sent = _plain(_sent(messages, "Anything else?", policy, window))
        for value in chat["values"]:
            found.append(any(_plain(clause) in sent for clause in _clauses_with(value, messages)))
    return 100 * statistics.mean(found)


def _chats(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def _sent(messages: list[dict], question: str, policy: ctxviz.Policy | str, window: int) -> str:
    asked = [*messages, {"role": "user", "content": question}]
    return "\n".join(m["content"] for m in ctxviz.fit(asked, policy, window=window, model="estimate"))


def _plain(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def _clauses_with(value: str, messages: list[dict]) -> list[str]:
    edge = re.compile(r"[.!?,;:](?:\s|$)|\n")
    return [
        edge.split(text[: hit.start()])[-1] + hit[0] + edge.split(text[hit.end() :])[0]
        for text in (message["content"] for message in messages)
        for hit in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE)
    ]


def main() -> int:
    folder = data_folder("locomo.jsonl", "details.jsonl")
    kept, found = "% of details kept in their clause", "% of questions with all their evidence"
    print(f"     trim: {details(folder, 'trim'):.2f}{kept}, {recall(folder, 'trim'):.2f}{found}", flush=True)
    holds = [
        at_least(f"{kept}, summary", details(folder, "summary"), 90),
        at_least(f"{kept}, hybrid", details(folder, "hybrid"), 75),
        at_least(f"{found}, retrieve", recall(folder, "retrieve"), 72),
        at_least(f"{found}, retrieve by both", recall(folder, BY_BOTH), 84),
        at_least(f"{found}, hybrid", recall(folder, "hybrid"), 70.3),
    ]
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main())
