"""Share the scenario in use, as a link and as a QR code."""

from typing import NamedTuple
from urllib.parse import urlsplit

import streamlit as st

from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, links
from ctxviz.ui import address, saving, state, text
from ctxviz.ui.state import Slot

QR_CHARACTERS = 2953  # the largest code, with the least error correction
WHO_CAN_READ = "Whoever has the link can read the whole chat: it is in the link itself."
_APP_ADDRESS = Slot("app_address", "", outlives_erasing=True)


class Shared(NamedTuple):
    link: str  # empty if the scenario is too long for one
    qr_code: str  # an image's data address; empty if there can be none
    note: str  # why not, or where the link works
    too_long: bool = False


def note_address(page_path: str) -> None:
    """Remember the app's own address: the page's, less the page's name."""
    url = st.context.url or f"http://localhost:{st.get_option('server.port')}"
    parts = urlsplit(url)
    folder = parts.path.rstrip("/").removesuffix(f"/{page_path}")
    _APP_ADDRESS.set(f"{parts.scheme}://{parts.netloc}{folder}/")


def shared() -> Shared:
    scenario, where = state.scenario(), _where()
    return state.memo("shared", (scenario, where), lambda: _shared(scenario, where))


def shared_page(path: str) -> Shared:
    where = _where()
    return state.memo("shared_page", (path, where), lambda: _with_code(where.url + path, where))


def qr_code(offer: Shared, *, key: str) -> None:
    """The code, or why there is none."""
    if offer.qr_code:
        st.html(f'<img class="cv-qr" src="{offer.qr_code}" alt="A QR code that opens this scenario">')
    else:
        text.notice(offer.note, "warning")
    if offer.too_long:
        saving.file_button(state.scenario(), key=key)


def _where() -> address.Address:
    return address.for_others(_APP_ADDRESS.get(), st.get_option("server.address"))


def _shared(scenario: Scenario, where: address.Address) -> Shared:
    try:
        link = links.link(scenario, where.url)
    except InputError as error:
        return Shared("", "", str(error), too_long=True)
    return _with_code(link, where)


def _with_code(link: str, where: address.Address) -> Shared:
    if not where.reachable:
        return Shared(link, "", where.note)
    if (length := len(link.encode())) > QR_CHARACTERS:
        note = (
            f"This scenario is too long for a QR code: its link has {length:,} characters, and a code holds "
            f"{QR_CHARACTERS:,}. Send the link or the file."
        )
        return Shared(link, "", note, too_long=True)
    import segno  # kept off the first paint

    # A PNG, since `st.html` strips SVG.
    return Shared(link, segno.make_qr(link, error="L").png_data_uri(scale=4), where.note)


@state.dialog("Share this scenario")
def dialog() -> None:
    offer = shared()
    if offer.link:
        text.say(WHO_CAN_READ)
        with st.container(key="share_link"):
            st.code(offer.link, language=None)
    qr_code(offer, key="save_unshared")
    if offer.qr_code and offer.note:
        text.caption(offer.note)
