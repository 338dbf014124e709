"""The list of file formats. To add one, write a module in `readers/` and give it a row here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from ctxviz.chat import Json
from ctxviz.files import message_lists
from ctxviz.files.agent_bills import claude_code as claude_code_calls
from ctxviz.files.agent_bills import codex as codex_calls
from ctxviz.files.agent_calls import Billed
from ctxviz.files.loaded import Reading
from ctxviz.files.readers import (
    aider,
    chatgpt,
    claude_code,
    claude_export,
    codex,
    csv_table,
    gemini_cli,
    json_rows,
    librechat,
    open_webui,
    otel,
    pi,
    request_bodies,
    slack,
    streamed,
    swe_agent,
    tau_bench,
    transcript,
    whatsapp,
)


class Billing(Protocol):
    """How an agent's log gives its billed calls without its chat being read."""

    def may_bill(self, line: bytes, /) -> bool:
        """False only of a line that `bills` would pass over."""

    def bills(self, records: Iterable[Json], /) -> list[Billed]: ...


@dataclass(frozen=True)
class JsonFormat:
    """Its records are the objects of a file: the only one, one a line, or those of a list."""

    description: str  # follows "ctxviz reads"
    matches: Callable[[Json], bool]  # true of a record that only this format has
    read: Callable[[list[Json], Reading], None]  # is given all the records, if one of the first matches
    sample: int = 200  # how many count as the first
    suffixes: tuple[str, ...] = (".json", ".jsonl", ".ndjson")  # of the files to unpack from a ZIP
    export: str = ""  # for an app's export, the name on its chats: other chats in its ZIP are uploads
    billing: Billing | None = None
    # Where each record is a whole chat: `read`, taking them one at a time, so that a large file is streamed.
    read_each: Callable[[Iterable[Json], Reading], None] | None = None


@dataclass(frozen=True)
class TextFormat:
    """Any text that is not JSON. Its lines end in a line feed, and terminal colours are taken out."""

    description: str
    read: Callable[[str, Reading], bool]  # adds nothing and returns False, if the text is not in this format
    suffixes: tuple[str, ...] = (".txt", ".md")


# The first row that knows a file reads it, so a particular format goes above a general one.
FORMATS: list[JsonFormat | TextFormat] = [
    JsonFormat("ChatGPT exports", chatgpt.matches, chatgpt.read, export=chatgpt.NAME, read_each=chatgpt.read),
    JsonFormat(
        "Claude exports",
        claude_export.matches,
        claude_export.read,
        export=claude_export.NAME,
        read_each=claude_export.read,
    ),
    JsonFormat("Open WebUI exports", open_webui.matches, open_webui.read, read_each=open_webui.read),
    JsonFormat("LibreChat exports", librechat.matches, librechat.read),
    JsonFormat("Slack exports", slack.matches, slack.read),
    JsonFormat("Claude Code logs", claude_code.matches, claude_code.read, billing=claude_code_calls),
    JsonFormat("Codex logs", codex.matches, codex.read, billing=codex_calls),
    JsonFormat("pi logs", pi.matches, pi.read, billing=pi),
    JsonFormat("Gemini CLI logs", gemini_cli.matches, gemini_cli.read, billing=gemini_cli),
    JsonFormat("SWE-agent trajectories", swe_agent.matches, swe_agent.read, suffixes=(".traj",)),
    JsonFormat("tau-bench results", tau_bench.matches, tau_bench.read),
    JsonFormat("OpenTelemetry spans", otel.matches, otel.read),
    JsonFormat("OpenAI, Anthropic and Gemini requests", request_bodies.matches, request_bodies.read),
    JsonFormat("streamed responses", streamed.matches, streamed.read),
    JsonFormat(
        "message lists (LangChain and ShareGPT too)",
        json_rows.matches,
        json_rows.read,
        sample=message_lists.SAMPLE,
    ),
    TextFormat("streamed responses", streamed.read_text),
    TextFormat("Aider histories", aider.read),
    TextFormat("WhatsApp chats", whatsapp.read),
    TextFormat("a CSV with role and content columns", csv_table.read, suffixes=(".csv", ".tsv")),
    TextFormat("transcripts with lines such as “User: Hello”", transcript.read),
]


def json_formats() -> list[JsonFormat]:
    return [each for each in FORMATS if isinstance(each, JsonFormat)]


def text_formats() -> list[TextFormat]:
    return [each for each in FORMATS if isinstance(each, TextFormat)]


def what_is_read() -> str:
    *others, last = dict.fromkeys(each.description for each in FORMATS)
    return f"ctxviz reads {', '.join(others)}, and {last}."
