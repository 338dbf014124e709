"""`fit` and `Fitter`: the next request for a real app, from OpenAI messages or its own objects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from ctxviz.chat import Chat, Json, Message, RecordEntry
from ctxviz.engine import layout, portable
from ctxviz.engine.own import Own, Summarizer, TextCounter
from ctxviz.engine.planner import Planner
from ctxviz.engine.reasons import overflow_advice
from ctxviz.engine.request import Request, Setup, Shape
from ctxviz.errors import DoesNotFit, InputError
from ctxviz.memory.search import Scorer
from ctxviz.policy import Policy, as_policy
from ctxviz.providers import objects, open_models
from ctxviz.providers.models import ESTIMATE
from ctxviz.providers.openai.wire import from_openai
from ctxviz.providers.rewriting import Dialect, OpenAIChat, Unit
from ctxviz.providers.tools import read_tools

_CHAT = OpenAIChat()
_NESTED = ("content", "tool_calls", "function_call")


def fit(
    messages: Sequence[Any],
    policy: Policy | str,
    *,
    window: int,
    reserve: int = 0,
    model: str = ESTIMATE,
    tools: Sequence[Json] | None = None,
    facts: str = "",
    record: Mapping[str, str] | None = None,
    shape: Shape = "auto",
    summarizer: Summarizer | None = None,
    search: Scorer | None = None,
    counter: Callable[[str], int] | None = None,
) -> list[Any]:
    """Take a whole chat, as OpenAI chat messages or LangChain's, and return the messages to send next.

    `facts` is reference text to send after the system prompt. `record` is what was known about the
    user before this chat, for a policy that sends a record; entries past its cap are left out.
    `shape` is "system", "portable", or "auto" to follow the model. `summarizer`, `search` and `counter`
    stand in for ours: docs/library.md shows each.
    Raises `DoesNotFit` if what must be sent leaves no room for the reserve.
    """
    fitter = Fitter(
        policy,
        window=window,
        reserve=reserve,
        model=model,
        tools=tools,
        facts=facts,
        record=record,
        shape=shape,
        summarizer=summarizer,
        search=search,
        counter=counter,
    )
    return fitter._fit(_checked(messages), 0)


class Fitter:
    """`fit` for one chat that grows. It takes the same options, and works only on what is new.

    Give it the whole chat each time. After an edit it starts again, and reuses the summaries that still hold.
    """

    def __init__(
        self,
        policy: Policy | str,
        *,
        window: int,
        reserve: int = 0,
        model: str = ESTIMATE,
        tools: Sequence[Json] | None = None,
        facts: str = "",
        record: Mapping[str, str] | None = None,
        shape: Shape = "auto",
        summarizer: Summarizer | None = None,
        search: Scorer | None = None,
        counter: Callable[[str], int] | None = None,
    ) -> None:
        policy = as_policy(policy)
        if not isinstance(facts, str):
            raise InputError(
                f"`facts` must be text, not a {type(facts).__name__}. Leave it out if there is none."
            )
        if not isinstance(record, Mapping | None):
            raise InputError(f"`record` must be a dict of names and values, not a {type(record).__name__}.")
        if record and not policy.record:
            raise InputError(
                "This policy sends no record. Choose 'record' or 'hybrid', or leave `record` out."
            )
        _check_own(policy, summarizer=summarizer, search=search, counter=counter)
        known = tuple(RecordEntry(str(key), str(value)) for key, value in (record or {}).items())
        open_models.allow(model)
        self._setup = Setup(policy, window, reserve, model, known, shape=shape, has_own_counter=bool(counter))
        self._facts, self._tools = facts, deepcopy(read_tools(tools or ()))
        self._own = Own(summarizer, search, TextCounter(counter) if counter else None)
        self._seen: list[Any] = []  # copies, since a caller may change its messages in place
        self._read: list[Message] = []
        self._planner: Planner | None = None
        self._answered: Request | None = None

    def fit(self, messages: Sequence[Any]) -> list[Any]:
        now = [m if type(m) is dict else getattr(m, "__dict__", m) for m in _checked(messages)]
        same = len(self._seen)
        if now[:same] != self._seen:
            pairs = enumerate(zip(now, self._seen, strict=False))
            same = next((at for at, (new, old) in pairs if new != old), len(now))
        try:
            return self._fit(messages, same)
        finally:
            self._seen[same:] = map(_snapshot, now[same : len(self._read)])

    def _fit(self, messages: Sequence[Any], same: int) -> list[Any]:
        """The first `same` messages are as they were last time."""
        planner, self._planner = self._planner if same == len(self._read) else None, None
        del self._read[same:]
        new = list(map(_read, messages[same:], range(same, len(messages))))
        self._read += new
        if planner and (not new or planner.ledger.can_extend(new)):
            planner.extend(new)
        else:
            chat = Chat(tuple(self._read), self._facts, self._tools)
            planner, self._answered = Planner(chat, self._setup, self._own), None
        self._planner = planner
        for answered in answered_requests(planner, self._read, self._answered):
            self._answered = answered  # one by one, so that a summarizer's failure loses none before it
        request = next_request(planner, self._answered, self._setup)

        def unit_at(position: int) -> Unit:
            return Unit(
                self._read[position], [objects.as_openai(messages[position])], range(position, position + 1)
            )

        sent = []
        for group in layout.groups(planner.frame, request):
            at = group[0].position
            if (
                len(group) == 1
                and at is not None
                and group[0].message is self._read[at]
                and not planner.renames(group)
            ):
                given = messages[at]
                given = objects.as_openai(given) if isinstance(given, Message) else given
                sent.append(_copy(given) if isinstance(given, dict) else given)
            elif len(group) == 1 and at is not None and group[0].message.role == "tool":
                sent.append(objects.with_content(messages[at], group[0].message.text))
            else:
                (item,) = as_unit(planner, group, _CHAT, unit_at).items
                sent.append(objects.alike(_copy(item), messages))
        return sent


def answered_requests(
    planner: Planner, messages: Sequence[Message], last: Request | None
) -> Iterator[Request]:
    """Those after `last`. The cut and the summary depend on them, but not on what they retrieved."""
    for position in range(last.end + 1 if last else 0, len(messages)):
        if messages[position].role == "assistant":
            yield (last := planner.plan(last, position, answered=True, search=False))


def next_request(planner: Planner, last: Request | None, setup: Setup) -> Request:
    request = planner.plan(last, len(planner.ledger), answered=False)
    if not request.fits:
        raise DoesNotFit(overflow_advice(request.sections, setup))
    return request


def as_unit(
    planner: Planner, group: list[portable.Part], dialect: Dialect, unit_at: Callable[[int], Unit]
) -> Unit:
    """The parts that are sent as one message, in the caller's own JSON wherever they are unchanged."""
    given = {id(part.message): unit_at(part.position) for part in group if part.position is not None}

    def unit(message: Message) -> Unit:
        own = given.get(id(message))
        if own is None or own.message.role != message.role:
            return dialect.new(message)
        return own if own.message is message else dialect.with_result(own, message)

    members = list(map(unit, portable.named([part.message for part in group])))
    if len(members) == 1 and not planner.renames(group):
        return members[0]
    return dialect.joined(members, portable.joined(group, "system" * group[0].message.is_instruction))


def _checked(messages: Sequence[Any]) -> Sequence[Any]:
    if not isinstance(messages, list | tuple):
        raise InputError(f"`messages` must be a list of chat messages, not a {type(messages).__name__}.")
    return messages


def _check_own(policy: Policy, **functions: object) -> None:
    for name, function in functions.items():
        if function is not None and not callable(function):
            hint = ' To search by meaning, give the policy search="meaning".' * (name == "search")
            raise InputError(f"`{name}` must be a function, not a {type(function).__name__}.{hint}")
    for name, share, preset in (
        ("summarizer", policy.summary_share, "summary"),
        ("search", policy.retrieve_share, "retrieve"),
    ):
        if functions[name] and not share:
            raise InputError(
                f"This policy never calls `{name}`. Choose {preset!r} or 'hybrid', or leave it out."
            )


def _snapshot(fields: Any) -> Any:
    """Only what is sent is copied in depth: the rest may be anything, such as a tool's artifact."""
    if isinstance(fields, Message):
        return fields
    if not isinstance(fields, Mapping):
        return object()  # equal to nothing, so it is read again
    return {key: deepcopy(value) if key in _NESTED else value for key, value in fields.items()}


def _copy(message: Any) -> Any:
    is_flat = type(message) is dict and all(type(value) is str for value in message.values())
    return dict(message) if is_flat else deepcopy(message)


def _read(message: Any, position: int) -> Message:
    if isinstance(message, Message):
        return message
    try:
        return from_openai(objects.as_openai(message))
    except InputError as error:
        raise InputError(f"messages[{position}]: {error}") from None
