"""The answer that the selected request gets now, beside the recorded reply where they differ."""

from collections.abc import Callable
from dataclasses import replace
from html import escape

from ctxviz.chat import Message, StoredText, excerpt, plural
from ctxviz.desk import hints, sentences, turns
from ctxviz.engine import Replay, Request
from ctxviz.live import answers
from ctxviz.live.receipt import receipt
from ctxviz.scenario import edits, examples
from ctxviz.standin import phrases
from ctxviz.ui import live, state, text
from ctxviz.ui.desk import cards

_STAND_IN = 'offline stand-in<span class="cv-roomy">, a word matcher that sees only this request</span>'
_SHOWN_WHOLE = 600


def html(replay: Replay, request: Request) -> str:
    if not replay.requests:
        return ""
    recorded = replay.reply(request)
    if replay.setup.as_recorded:
        return _logged(replay, request, recorded)
    if sentences.goes_on_shelf(replay, request):
        why = f"Sent whole, this request of {request.input_tokens:,} tokens would be rejected."
        return cards.card("cv-reply", "<b>↩ On the shelf</b> · no reply", cards.body(why, _SHOWN_WHOLE))
    if replay.reply_room(request) < 0:
        error = f"The provider answers with an error: {request.input_tokens:,} tokens is over the window."
        meta = "<b>✕ Rejected</b> · no reply"
        return cards.card("cv-reply cv-rejected", meta, cards.body(error, _SHOWN_WHOLE))

    before = _recorded(replay, request, recorded) if recorded else ""
    if waiting := _waiting(request, recorded):
        return before + waiting
    stored = answers.stored(state.scenario(), replay, request)
    if stored and recorded and recorded.text == stored.text:
        return _real(replay, request, stored, is_recorded=True)
    if stored and (live.chosen() or not live.caller()):
        return before + _real(replay, request, stored, is_recorded=False)
    return _stand_in(replay, request, recorded)


def _logged(replay: Replay, request: Request, reply: Message | None) -> str:
    if reply is None:
        return cards.card("cv-recorded", "The log holds no reply to this request.", "")
    if usage := reply.usage:
        cached = f" ({usage.cached_tokens:,} cached)" * usage.cache_reported
        out = f"{'at least ' * usage.output_is_floor}{usage.output_tokens:,} out"
        figures = f"{usage.input_tokens:,} in{cached}, {out}"
    else:
        figures = f"about {plural(replay.tokens(request.end), 'token')}, with no bill"
    return cards.card(
        "cv-reply",
        f"<b>The reply, as recorded</b> · {figures}",
        cards.body(cards.content(reply), 200),
        cards.tools(request.end, "the reply"),
    )


def _stand_in(replay: Replay, request: Request, recorded: Message | None) -> str:
    ask = _ask_button("Ask the real model")
    if recorded and (replay.chat.messages[request.end - 1], recorded) in examples.small_talk():
        return _recorded(replay, request, recorded, ask)  # it only fills the desk, and asks for no memory
    answer = turns.answer(replay, request)
    unknown = hints.why_unknown(replay, request) if answer.kind == "unknown" else None
    hint = _hint(replay, unknown) if unknown else ""
    if recorded and recorded.text in (answer.text, turns.reply_text(replay, request)):
        size, room = replay.tokens(request.end), replay.reply_room(request)
        meta = f"<b>The reply</b> · {f'{room:,} of ' * (room < size)}{plural(size, 'token')} · {_STAND_IN}"
        return cards.card(
            "cv-reply cv-answer",
            meta,
            _within_window(replay, request, answer.text, _SHOWN_WHOLE),
            cards.tools(request.end, "the reply"),
            hint + ask + cards.more(request.end),
        )
    # Beside a better author's reply, a miss that no loss explains would pass for forgetting.
    is_outdone = recorded and unknown and not unknown.is_loss and phrases.FOUND_IN not in recorded.text
    if recorded and (recorded.calls or answer.kind == "acknowledged" or is_outdone):
        return _recorded(replay, request, recorded, ask)
    return (_recorded(replay, request, recorded) if recorded else "") + cards.card(
        "cv-reply cv-answer",
        f"<b>The answer now</b> · {_STAND_IN}",
        _within_window(replay, request, answer.text, _SHOWN_WHOLE),
        _keep_button(replay, request, "keep_answer"),
        hint + ask,
    )


def _hint(replay: Replay, hint: hints.Hint) -> str:
    cures = []
    if hint.recording:
        cures.append(cards.button("Record it" if replay.setup.policy.record else "Send it", "record_answer"))
    if len(hint.pins) == 1:
        cures.append(cards.button("Pin", "pin", hint.pins[0], "Pin that message"))
    elif hint.pins:
        cures.append(cards.button("Pin, with its correction", "pin_answer", hint.pins[-1]))
    return f'<p class="cv-hint">{" ".join((escape(hint.why), *cures))}</p>'


def _real(replay: Replay, request: Request, stored: StoredText, *, is_recorded: bool) -> str:
    figures, warnings = receipt(replay, request, stored)
    below = f'<p class="cv-receipt">{"".join(f"<span>{escape(each)}</span>" for each in figures)}</p>'
    below += "".join(text.notice_html(warning, "warning") for warning in warnings) + _ask_button("Ask again")
    return cards.card(
        "cv-reply cv-answer cv-real",
        f"<b>{'The reply' if is_recorded else 'The answer now'}</b> · real model, {_name(stored.author)}",
        cards.body(stored.text, _SHOWN_WHOLE),
        cards.tools(request.end, "the reply") if is_recorded else _keep_button(replay, request, "keep_real"),
        below + cards.more(request.end) * is_recorded,
    )


def _waiting(request: Request, recorded: Message | None) -> str:
    """The card for a request that the real model has not answered: on its way, failed or interrupted."""
    if (line := live.caller()) is None:
        return ""
    model = f"real model, {_name(line.host.model)}"
    if live.is_pending(request):
        said = "Not sent yet" if live.is_queued(request) else "Sent"
        return cards.card("cv-reply", f"<b>{said}</b> · {model}", "")
    if not live.chosen():
        return ""
    if failure := live.failure(request):
        cause = f'<p class="cv-hint" role="alert">{escape(failure)}</p>'
        return cards.card(
            "cv-reply cv-rejected", f"<b>✕ No reply</b> · {model}", cause + _ask_button("Send again")
        )
    if recorded is None and not answers.stored(state.scenario(), state.replay(), request):
        return cards.card("cv-reply", f"<b>No reply yet</b> · {model}", _ask_button("Send this request"))
    return ""


def _recorded(replay: Replay, request: Request, recorded: Message, ask: str = "") -> str:
    said = cards.content(recorded)
    author = next((each.author for each in state.scenario().answers.values() if each.text == said), "")
    by = f" by {_name(author)}" * bool(author)
    # A set phrase such as "I don't see that" is worth one line.
    whole = 100 if phrases.content(said) else 28
    return cards.card(
        "cv-assistant cv-recorded",
        f"recorded reply{by} · {plural(replay.tokens(request.end), 'token')}",
        _within_window(replay, request, said, whole),
        cards.tools(request.end, "the recorded reply"),
        ask + cards.more(request.end),
    )


def _name(model: str) -> str:
    return escape(excerpt(model, 40))


def _ask_button(label: str) -> str:
    return cards.button(label, "ask_model") if live.chosen() else ""


def _keep_button(replay: Replay, request: Request, action: str) -> str:
    is_last = request.number == len(replay.requests) - 1
    return cards.button("Keep", action, name="Keep this answer as the reply") if is_last else ""


def _within_window(replay: Replay, request: Request, said: str, shown_whole: int) -> str:
    room = replay.reply_room(request)
    if replay.counter.message(Message("assistant", said)) <= room:
        return cards.body(said, shown_whole)
    ending = (
        f'<p class="cv-hint"><b>✂ Cut short</b> at the window\'s edge, after {plural(room, "token")}.</p>'
    )
    return cards.body(sentences.cut_short(replay, request, said), _SHOWN_WHOLE) + ending


def _keep_answer(_: str) -> None:
    scenario, replay = state.scenario(), state.replay()
    request = replay.requests[-1]
    if replay.reply(request):
        state.update(edits.set_text(scenario, request.end, turns.reply_text(replay, request)))
    else:
        state.update(*turns.answer_last(scenario, replay))


def _keep_real(_: str) -> None:
    scenario, replay = state.scenario(), state.replay()
    request = replay.requests[-1]
    if (stored := answers.stored(scenario, replay, request)) is None:
        return
    if replay.reply(request):
        state.update(edits.set_text(scenario, request.end, stored.text))
    else:
        state.update(edits.append(scenario, Message("assistant", stored.text)))


def _pin_answer(_: str) -> None:
    policy = state.scenario().policy
    pins = hints.why_unknown(state.replay(), state.selected()).pins
    state.change(policy=replace(policy, pins=policy.pins.union(pins)))


def _record_answer(_: str) -> None:
    if setup := hints.why_unknown(state.replay(), state.selected()).recording:
        state.change(policy=setup.policy, record=setup.record)


# What the buttons on these cards do, by their action's name.
ACTIONS: dict[str, Callable[[str], None]] = {
    "keep_answer": _keep_answer,
    "keep_real": _keep_real,
    "pin_answer": _pin_answer,
    "record_answer": _record_answer,
    "ask_model": lambda _: live.ask(state.selected()),
}
