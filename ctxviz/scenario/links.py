"""A link that holds the scenario itself: its JSON, packed with zlib, in URL-safe base64."""

import base64
import re
import zlib

from ctxviz.errors import InputError
from ctxviz.scenario import codec
from ctxviz.scenario.value import Scenario

PARAMETER = "s"
MAX_LINK_CHARACTERS = 8000  # a common limit of proxies
MAX_UNPACKED_BYTES = 250_000
MAX_LOG_CHARACTERS = 2_000_000  # of a log's request bodies, with their repeats

_PACKED = re.compile(r"[A-Za-z0-9_-]*")
_ASK_AGAIN = "Copy the whole link again, or ask for the scenario as a file."


def link(scenario: Scenario, address: str) -> str:
    """The address of the app, with the scenario in its query."""
    too_long = InputError(
        f"This scenario is too long for a link, which holds {MAX_LINK_CHARACTERS:,} characters. "
        "Send it as a file instead."
    )
    if sum(len(message.text) for message in scenario.chat.messages) > MAX_UNPACKED_BYTES:
        raise too_long  # without the work of packing it
    data = codec.encode(scenario).encode()
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")
    whole = f"{address}?{PARAMETER}={packed}"
    if len(data) > MAX_UNPACKED_BYTES or len(whole) > MAX_LINK_CHARACTERS:
        raise too_long
    if scenario.chat.log and scenario.chat.log.requests:
        try:
            unpack(packed)
        except InputError:
            raise too_long from None
    return whole


def unpack(packed: str) -> Scenario:
    """The scenario in a link's parameter. What a chat app adds after it, such as a full stop, is ignored."""
    if len(packed) > MAX_LINK_CHARACTERS:
        raise InputError(f"This link is over the limit of {MAX_LINK_CHARACTERS:,} characters. {_ASK_AGAIN}")
    packed = "".join(_PACKED.findall(packed))
    packed = packed[: len(packed) - (len(packed) % 4 == 1)]  # a lone last character holds no whole byte
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), MAX_UNPACKED_BYTES + 1)
    except zlib.error:
        raise InputError(f"This link is damaged: some of it has been changed. {_ASK_AGAIN}") from None
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"This link unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, which is the limit. "
            "Ask for the scenario as a file."
        )
    if not unpacker.eof:
        raise InputError(f"This link is cut off: its end is missing. {_ASK_AGAIN}")
    return codec.decode(data.decode(errors="replace"), log_characters=MAX_LOG_CHARACTERS)
