"""Share the place on show, as a link and a QR code: a lesson's step, or a page, its desk and its request."""

from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import streamlit as st

from ctxviz.errors import InputError
from ctxviz.scenario import Scenario, links
from ctxviz.ui import address, linked, saving, state, text
from ctxviz.ui.state import Slot

QR_CHARACTERS = 2953  # the largest code, with the least error correction
WHO_CAN_READ = "Whoever has the link can read the whole chat: it is in the link itself."
_APP_ADDRESS = Slot("app_address", "", outlives_erasing=True)
_PAGE = Slot("page_path", "")
_LESSON: Slot[tuple[dict[str, str], int | None]] = Slot("lesson_place", ({}, None))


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
    _PAGE.set(page_path)


def note_lesson(query: dict[str, str], opened_on: int | None) -> None:
    """The step on show, and the request that it opens on."""
    _LESSON.set((query, opened_on))


def shared() -> Shared:
    if state.in_use() != state.LESSON:
        return _shared_desk(_PAGE.get())
    (query, opened_on), where = _LESSON.get(), _where()
    link = f"{where.url}{_PAGE.get()}?{urlencode(query | _request(opened_on))}"
    return state.memo("shared_lesson", (link, where), lambda: _with_code(link, where))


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


def _request(opened_on: int | None = None) -> dict[str, str]:
    is_other = state.workspace().selected != opened_on
    return {linked.REQUEST: str(state.selected().number + 1)} if is_other else {}


def _shared_desk(page: str) -> Shared:
    inputs = (state.scenario(), _where(), page, _request())
    return state.memo("shared", inputs, lambda: _shared(*inputs))


def _shared(scenario: Scenario, where: address.Address, page: str, request: dict[str, str]) -> Shared:
    # The scenario stays last, so that a link which is cut off or has a full stop added is read as before.
    start = f"{where.url}{page}?{urlencode(request)}" if request else where.url + page
    try:
        link = links.link(scenario, start)
    except InputError as error:
        return Shared("", "", str(error), too_long=True)
    return _with_code("&".join(link.rsplit("?", 1)) if request else link, where)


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
    is_lesson = state.in_use() == state.LESSON
    as_desk = is_lesson and st.toggle("Share its desk instead, with my changes", key="share_lesson_desk")
    offer = _shared_desk("") if as_desk else shared()
    if offer.link:
        text.say(
            "It opens this step of the lesson, as it begins." if is_lesson and not as_desk else WHO_CAN_READ
        )
        with st.container(key="share_link"):
            st.code(offer.link, language=None)
    qr_code(offer, key="save_unshared")
    if offer.qr_code and offer.note:
        text.caption(offer.note)
