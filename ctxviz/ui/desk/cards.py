"""A message as HTML. All of its text is escaped here."""

from collections.abc import Mapping
from html import escape

from ctxviz.chat import Message, excerpt, plural
from ctxviz.engine import Replay, Request
from ctxviz.engine.reasons import reason

ICONS = {"pinned": "⚑", "kept": "✓", "cleared": "◌", "retrieved": "↩", "summarized": "≈", "dropped": "✕"}

_BRIEF_CHARACTERS = 28
_IN_FOCUS_CHARACTERS = 600
_MOST_CHARACTERS = 6000
_GO = {"go": "Go to its request"}
_ACTIONS = {"edit": "Edit", "delete": "Delete", **_GO}


def button(label: str, action: str, value: object = "", name: str = "") -> str:
    """`name` is for screen readers, where the label alone does not say what is acted on."""
    named = f' aria-label="{escape(name)}"' if name else ""
    return (
        f'<button type="button" data-action="{action}" data-value="{value}"{named}>{escape(label)}</button>'
    )


def content(message: Message) -> str:
    """A message's text, then its calls and attachments, as a person would read them."""
    calls = (f"→ {call.name}({call.arguments})" for call in message.calls)
    attached = (f"[{attachment.kind}]" for attachment in message.attachments)
    return "\n".join(filter(None, (message.text, *calls, *attached)))


def body(text: str, shown_whole: int = _BRIEF_CHARACTERS) -> str:
    """Long text folds to its first line, until its card is opened."""
    if len(text) <= shown_whole and text.count("\n") <= shown_whole // 100:
        return f'<p class="cv-text" dir="auto">{escape(text)}</p>'
    rest = len(text) - _MOST_CHARACTERS
    more = f" … and {rest:,} more characters." if rest > 0 else ""
    return (
        f'<p class="cv-text cv-brief" dir="auto">{escape(excerpt(text, 160))}</p>'
        f'<p class="cv-text cv-whole" dir="auto">{escape(text[:_MOST_CHARACTERS])}{more}</p>'
    )


def card(kind: str, meta: str, text_html: str, tools: str = "", extra: str = "") -> str:
    """`meta`, `text_html`, `tools` and `extra` are HTML that is already escaped."""
    said = f'<span class="cv-meta">{meta}</span>{text_html}{extra}'
    return f'<div class="cv-card {kind}"><div class="cv-tools">{tools}</div>{said}</div>'


def tools(position: int, who: str, pin: str = "") -> str:
    pinning = button(pin, "pin", position, f"{pin} {who}") if pin else ""
    return (
        f'{pinning}<button type="button" data-open="{position}" aria-expanded="false" '
        f'aria-label="More on {escape(who)}">⋯</button>'
    )


def more(position: int, why: str = "", actions: Mapping[str, str] = _ACTIONS) -> str:
    """The part of a card that shows only once it is opened."""
    buttons = "".join(button(label, action, position) for action, label in actions.items())
    return f'<div class="cv-more"><span>{escape(why)}</span>{buttons}</div>'


def message_card(replay: Replay, request: Request, position: int, *, in_focus: bool = False) -> str:
    message, verdict = replay.chat.messages[position], replay.verdict(request, position)
    turn = replay.turn_of(position)
    role = f"{message.role} ({message.injected})" if message.injected else message.role
    facts = [escape(excerpt(message.name, 24) or role), *[f"turn {turn}"] * bool(turn)]
    facts.append(plural(replay.tokens(position), "token"))
    why = reason(replay, request, position)
    label = f"{ICONS[verdict]} {verdict}" if verdict else "not yet said"
    pin = "" if message.is_instruction else "Unpin" if verdict == "pinned" else "Pin"
    actions = _ACTIONS
    if replay.setup.as_recorded:  # nothing changes what was sent
        pin, actions = "", _GO | ({} if verdict == "kept" else {"pin": "What if it were pinned?"})
    return card(
        f"cv-{message.role} cv-{verdict or 'later'}",
        f'{" · ".join(facts)} · <b title="{escape(why)}">{label}</b>',
        body(content(message), _IN_FOCUS_CHARACTERS if in_focus else _BRIEF_CHARACTERS),
        tools(position, f"the {message.role} message of turn {turn}", pin),
        more(position, why, actions),
    )
