"""The comparisons for the chat on the desk, each worked out when first shown, and then kept."""

from dataclasses import replace

from ctxviz.chat import Chat, Message
from ctxviz.compare import OWN, Comparison, Outcome, Terms, compare, shortlist, terms_for
from ctxviz.compare.terms import MEANING, meaning_for
from ctxviz.engine import Replay
from ctxviz.errors import InputError
from ctxviz.scenario import edits
from ctxviz.ui import state, working
from ctxviz.ui.state import Slot

_SLOW_REPLAYS: Slot[dict[str, Replay]] = Slot("slow_replays", factory=dict)


def terms() -> Terms:
    now = state.scenario()
    inputs = (now.chat, now.what_if, now.watched, now.prices, now.pause_seconds)
    plain = state.memo("compare_terms", inputs, lambda: terms_for(*inputs))
    return replace(plain, by_meaning=_meaning()[0] == "included")


def first_view() -> Comparison:
    """The best policy, the desk's and keeping everything."""
    now, shown = terms(), (on_desk(),)
    try:
        return state.memo(
            "shortlist",
            (now, shown),
            lambda: shortlist(now, shown, working.stage, slow_replays=_SLOW_REPLAYS.get()),
        )
    except InputError as error:
        if not now.by_meaning:
            raise
        _meaning()[0] = "on request"
        without = first_view()  # which raises again if the search was not the cause
        state.tell(f"A search by meaning is left out. {error}", "warning")
        return without


def everything() -> Comparison:
    now = terms()
    return state.memo(
        "comparison", now, lambda: compare(now, working.stage, slow_replays=_SLOW_REPLAYS.get())
    )


def with_question() -> Comparison:
    """Only Answers sees the visitor's own question."""
    if not asked():
        return everything()
    now = replace(terms(), chat=edits.append(state.scenario(), Message("user", asked())).chat)
    return state.memo(
        "asked", now, lambda: compare(now, working.stage, slow_replays=dict(_SLOW_REPLAYS.get()))
    )


def outcome(name: str) -> Outcome:
    now = terms()
    if found := first_view().outcomes.get(name):
        return found
    one = {name: now.policies[name]}
    return state.memo(
        "one_outcome", (now, name), lambda: compare(now, policies=one, slow_replays=_SLOW_REPLAYS.get())
    ).outcomes[name]


def replay(name: str) -> Replay:
    now, kept = terms(), _SLOW_REPLAYS.get().get(name)
    setup = replace(now.setup, policy=now.policies[name])
    return kept.updated(now.chat, setup) if kept else Replay.of(now.chat, setup)


def on_desk() -> str:
    return state.scenario().policy.preset_name or OWN


def meaning_waits() -> bool:
    return _meaning()[0] == "on request" and MEANING not in terms().policies


def include_meaning() -> None:
    _meaning()[0] = "included"


def asked() -> str:
    """The visitor's own question, asked as one more turn. It holds only for the chat it was typed for."""
    return _question()[0]


def ask(question: str) -> None:
    is_own = question.strip() and question.strip() != last_question(state.scenario().chat).strip()
    _question()[0] = edits.checked_text(question, "question") if is_own else ""


def last_question(chat: Chat) -> str:
    return next((message.text for message in reversed(chat.messages) if message.role == "user"), "")


def set_price(dollars: float | None) -> None:
    state.change(prices=replace(state.scenario().prices, input_mtok=dollars))


def _question() -> list[str]:
    return state.memo("compare_question", state.scenario().chat, lambda: [""])


def _meaning() -> list[str]:
    chat = state.scenario().chat
    found = state.memo("compare_meaning", chat, lambda: ["no model"])
    if found[0] == "no model":  # it may have been fetched since, on the desk
        found[0] = meaning_for([chat])
    return found
