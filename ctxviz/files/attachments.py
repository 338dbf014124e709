"""Name an attachment's kind, and take base64 out of a message's text so that it is not counted as words."""

import re
from dataclasses import replace

from ctxviz.chat import Attachment, Message
from ctxviz.providers.images import read_image

_LEAST = 1024  # characters of bare base64; a shorter run may be an id or a key, which a model reads
_SAMPLE = 4096
_NEAR = 80  # characters either side of it, in which its media type may stand
_DATA_URL = re.compile(r"data:([\w.+-]{1,30})/[\w.+-]{1,80};base64,([A-Za-z0-9+/=]{64,})")
_LINE = r"(?:\r?\n|\\n)[A-Za-z0-9+/]"
_BARE = re.compile(
    r"(?=[A-Za-z0-9+/_\\-]{60})(?:[A-Za-z0-9+/_-]++|\\/)++"  # JSON may escape a slash
    rf"(?:(?:{_LINE}{{60,}}+)++(?:{_LINE}++(?==|(?:\\n)?[\"']))?)?={{0,2}}"  # wrapped, with a short last line
)
_CAPITALS = 0.2  # about 0.4 of base64 is capitals, and far less of paths or names


def attachment(media_type: str) -> Attachment:
    """For a media type such as image/png, or a word such as image_url."""
    return Attachment(next((kind for kind in ("image", "audio", "video") if kind in media_type), "file"))


def without_data(message: Message) -> Message:
    if not _may_hold(message.text) and not (
        message.calls and any(_may_hold(call.arguments) for call in message.calls)
    ):
        return message
    found = list(message.attachments)
    return replace(
        message,
        text=_taken_out(message.text, found),
        parts=tuple(_taken_out(part, []) for part in message.parts),
        calls=tuple(replace(call, arguments=_taken_out(call.arguments, found)) for call in message.calls),
        attachments=tuple(found),
    )


def _may_hold(text: str) -> bool:
    """Far quicker than the patterns: a long run must cover one whole stretch with no space in it."""
    if "base64," in text:
        return True
    half = _LEAST // 2
    return len(text) >= _LEAST and any(
        text.find(" ", at, at + half) < 0 for at in range(0, len(text) - half + 1, half)
    )


def _is_mixed(run: str) -> bool:
    capitals = sum(map(str.isupper, run))
    return capitals > _CAPITALS * len(run) and any(map(str.islower, run)) and any(map(str.isdigit, run))


def _taken_out(text: str, found: list[Attachment]) -> str:
    def take(data: str, media_type: str) -> str:
        image = read_image({"data": data.replace("\\n", "")})
        found.append(image if image.width else attachment(media_type))
        return ""

    def take_bare(run: re.Match[str]) -> str:
        if len(run[0]) < _LEAST or not _is_mixed(run[0][:_SAMPLE]):
            return run[0]
        start, end = run.span()
        return take(run[0], run.string[max(0, start - _NEAR) : start] + run.string[end : end + _NEAR])

    return _BARE.sub(take_bare, _DATA_URL.sub(lambda url: take(url[2], url[1]), text))
