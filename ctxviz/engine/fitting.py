"""`fit`: the next request for a real app, ready to send."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from ctxviz.chat import Chat, Json, Message, RecordEntry
from ctxviz.engine import layout
from ctxviz.engine.planner import Planner
from ctxviz.engine.reasons import overflow_advice
from ctxviz.engine.request import Setup
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.policy import Policy, as_policy
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.openai.wire import from_openai, to_openai
from ctxviz.providers.tools import read_tools


def fit(
    messages: Sequence[Json],
    policy: Policy | str,
    *,
    window: int,
    reserve: int = 0,
    model: str = ESTIMATE,
    tools: Sequence[Json] | None = None,
    facts: str = "",
    record: Mapping[str, str] | None = None,
) -> list[Json]:
    """Take a whole chat as OpenAI chat messages, and return the messages to send next.

    `facts` is reference text to send after the system prompt. `record` is what was known about the
    user before this chat, for a policy that sends a record; entries past its cap are left out.
    Raises `DoesNotFit` if what must be sent leaves no room for the reserve.
    """
    if not isinstance(messages, list | tuple):
        raise InputError(f"`messages` must be a list of chat messages, not a {type(messages).__name__}.")
    if not isinstance(facts, str):
        raise InputError(
            f"`facts` must be text, not a {type(facts).__name__}. Leave it out if there is none."
        )
    if not isinstance(record, Mapping | None):
        raise InputError(f"`record` must be a dict of names and values, not a {type(record).__name__}.")
    if record and not as_policy(policy).record:
        raise InputError("This policy sends no record. Choose 'record' or 'hybrid', or leave `record` out.")
    known = tuple(RecordEntry(str(key), str(value)) for key, value in (record or {}).items())
    setup = Setup(as_policy(policy), window, reserve, model, known)
    chat = Chat(tuple(map(_read, messages, range(len(messages)))), facts, read_tools(tools or ()))
    planner = Planner(chat, setup)
    previous = None
    for position, message in enumerate(chat.messages):
        if message.role == "assistant":
            # The cut and the summary depend on earlier requests. What they retrieved does not matter.
            previous = planner.plan(previous, position, answered=True, search=False)
    request = planner.plan(previous, len(messages), answered=False)
    if not request.fits:
        raise DoesNotFit(overflow_advice(request.sections, setup))

    sent: list[Json] = []
    for part in layout.parts(planner.frame, request):
        if part.position is None:
            sent.append(to_openai(part.message))
        elif part.message is chat.messages[part.position]:
            sent.append(deepcopy(messages[part.position]))
        else:
            sent.append({**messages[part.position], "content": part.message.text})
    return sent


def _read(message: Json, position: int) -> Message:
    try:
        return from_openai(message)
    except InputError as error:
        raise InputError(f"messages[{position}]: {error}") from None
