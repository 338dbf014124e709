"""Work out the role that a speaker's label stands for, such as “Customer” or “Claude”."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ctxviz.chat import Role, excerpt
from ctxviz.errors import InputError
from ctxviz.files.loaded import Reading


def _table(**words: str) -> dict[str, Role]:
    roles: tuple[Role, ...] = ("system", "developer", "user", "assistant", "tool")
    return {word: role for role in roles for word in words.get(role, "").split(", ") if word}


# Words that name a speaker wherever they start a line.
CERTAIN = _table(
    system="system, system prompt, system message",
    user="user, human, you, prompter, utilisateur, benutzer, nutzer, usuario, usuário, 用户, ユーザー",
    assistant="assistant, ai, bot, chatbot, ai assistant, chatgpt, gpt, claude, gemini, bard, bing, copilot, "
    "github copilot, grok, deepseek, llm, assistent, asistente, assistente, 助手, アシスタント",
    tool="tool, tool result",
)
# Words that may also start a line inside a message.
LIKELY = _table(
    developer="developer",
    user="me, customer, client, caller, visitor, guest, student, patient, usr, end user, q, question, "
    "prompt, input, instruction, kunde, cliente",
    assistant="agent, model, support, support agent, operator, representative, advisor, tutor, teacher, "
    "doctor, therapist, a, answer, response, reply, output, char",
    tool="function, observation, function response, tool response, ipython",
)
_MODEL = re.compile(r"(?:chatgpt|gpt|claude|gemini|llama)[ ]?(?:\d|opus|sonnet|haiku|code)")


def plain(label: str) -> str:
    label = unicodedata.normalize("NFKC", label[:80]).casefold()
    return " ".join(label.replace("_", " ").replace("-", " ").strip("*.: ").split())


def is_certain(label: str) -> bool:
    return plain(label) in CERTAIN or bool(_MODEL.match(plain(label)))


def role_of(label: str) -> Role | None:
    word = plain(label)
    return CERTAIN.get(word) or LIKELY.get(word) or ("assistant" if _MODEL.match(word) else None)


def assign_roles(labels: Iterable[str], reading: Reading) -> dict[str, Role]:
    """A role for each label of one chat. Names take the side that no known label has."""
    distinct = list(dict.fromkeys(labels))
    roles = {label: role for label in distinct if (role := role_of(label))}
    names = {plain(label): label for label in distinct if label not in roles}
    if not names:
        return roles
    sides: tuple[Role, Role] = ("user", "assistant")
    free = [side for side in sides if side not in roles.values()]
    if len(free) == 1:
        guesses = dict.fromkeys(names, free[0])
    elif free and len(names) <= 2:
        guesses = dict(zip(names, sides, strict=False))
    else:
        raise unclear(names.values())
    said = [f"“{excerpt(names[name], 30)}” as the {role}" for name, role in list(guesses.items())[:4]]
    reading.note(f"Read {' and '.join(said)}. If that is wrong, label them User and Assistant.")
    return roles | {label: guesses[plain(label)] for label in distinct if label not in roles}


def check_speakers(labels: Sequence[str]) -> None:
    """A column that says the same on every row, and names no role, is not the speaker's."""
    if len(labels) > 2 and len(set(labels)) == 1 and not role_of(labels[0]):
        raise InputError(
            f"Every row has “{excerpt(labels[0], 30)}” where the speaker was expected. "
            "Give each a “role” of user or assistant."
        )


def unclear(names: Iterable[str]) -> InputError:
    listed = ", ".join(f"“{excerpt(name, 30)}”" for name in list(names)[:5])
    return InputError(f"It is ambiguous which role goes with {listed}. Label each speaker User or Assistant.")
