"""A small agent's log, in which results are cleared and then two compactions lose what the user said."""

from ctxviz.chat import Call, Chat, Log, Message, ToolCall, Usage
from ctxviz.scenario import Scenario

MODEL = "claude-sonnet-4-5"
RULE = "Never edit the migrations folder."
KEPT_RULE = "Always run the linter before a commit."
FIRST_SUMMARY = f"The user is fixing the invoice export. {KEPT_RULE} The ticket is 4711."
SECOND_SUMMARY = "The invoice export works. The linter is slow."


def reply(text, billed, cached, *calls, **more):
    usage = Usage(billed, 100, cached, billed - cached, model=MODEL)
    return Message("assistant", text, calls=calls, usage=usage, **more)


def read(name, path):
    return ToolCall(name, "Read", f'{{"file_path": "{path}"}}')


MESSAGES = (
    Message("user", f"Fix the invoice export. {RULE} {KEPT_RULE} The ticket is 4711."),
    reply("", 10_000, 0, read("a", "src/export.py")),
    Message("tool", "def export(): pass\n" * 1000, call_id="a"),
    reply("", 20_000, 10_000, ToolCall("b", "Bash", '{"command": "pytest"}')),
    Message("tool", "1 failed, in test_rounding\n" * 40, call_id="b"),
    reply("It is the rounding.", 20_500, 20_000),
    Message("user", "Use the decimal module.", survives=1),
    reply("Done.", 20_200, 10_000, clears=("b",)),
    Message("system", FIRST_SUMMARY, injected="compaction"),
    Message("user", "How is it going?"),
    reply("Well.", 10_200, 9_000),
    Message("system", SECOND_SUMMARY, injected="compaction"),
    Message("user", "What is my ticket?"),
    reply("I will look.", 10_100, 9_000),
)
LOG = Log("Claude Code", other_calls=(Call(Usage(50_000, 1_000, model=MODEL), "delegated"),))
RECORDED = Scenario(chat=Chat(MESSAGES, model=MODEL, log=LOG), window=200_000, model=MODEL, as_recorded=True)
