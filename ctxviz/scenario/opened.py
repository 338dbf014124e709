"""A scenario for a chat from a file."""

from ctxviz.chat import Chat
from ctxviz.engine.request import MAX_WINDOW, round_window
from ctxviz.errors import InputError
from ctxviz.policy import Policy
from ctxviz.providers import catalog
from ctxviz.providers.models import ESTIMATE
from ctxviz.scenario.value import Scenario

_HISTORY_SHARE = 0.5
_USUAL_WINDOW = 200_000


def scenario_for(chat: Chat) -> Scenario:
    """The file's own model, and a window that holds about half of its history and its longest reply."""
    model = chat.model or ESTIMATE
    whole = Scenario(chat=chat, policy=Policy.preset("keep-all"), model=model).replay()
    sections = (whole.requests[-1] if whole.requests else whole.upcoming()).sections
    history = sections.history + sections.results
    bare = Scenario(chat=chat, window=1, model=model).replay()
    always_sent = max((request.input_tokens for request in bare.requests), default=0)
    longest_reply = max((request.reply_tokens or 0 for request in whole.requests), default=0)
    reserve = min(round_window(longest_reply), MAX_WINDOW // 2)
    wanted = min(sum(sections) - history + int(_HISTORY_SHARE * history) + reserve, _real_window(model))
    window = min(round_window(max(wanted, always_sent + reserve, reserve + 10)), MAX_WINDOW)
    return Scenario(chat=chat, window=window, reserve=reserve, model=model)


def _real_window(name: str) -> int:
    try:
        model = catalog.lookup(name)
    except InputError:
        return _USUAL_WINDOW
    return model.input_limit or model.window or _USUAL_WINDOW
