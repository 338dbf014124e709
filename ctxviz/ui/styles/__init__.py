"""Load the style sheets and the scripts, with each `:--name` replaced by its selector in streamlit.css."""

import re
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_UI = _HERE.parent
STREAMLIT_SHEET = _HERE / "streamlit.css"
_PRESENTER_SHEET = _UI / "presenter.css"
_DESK_FOLDERS = ("desk", "live")
_DEFINITION = re.compile(r"^@custom-selector (:--[\w-]+) (.+);$", re.MULTILINE)

SELECTORS: dict[str, str] = dict(_DEFINITION.findall(STREAMLIT_SHEET.read_text("utf-8")))


def sheets(*, desk_only: bool = False) -> list[Path]:
    """In the cascade's order: what all pages have, each folder's own, then features that adjust any page."""
    folders = [s for s in sorted(_UI.glob("*/style.css")) if not desk_only or s.parent.name in _DESK_FOLDERS]
    return [STREAMLIT_SHEET, _HERE / "base.css", *folders, *sorted(_UI.glob("*.css"))]


@cache
def html(*, desk_only: bool, presenting: bool) -> str:
    """The sheets as one short `<style>`, since Streamlit scans it again on every run."""
    wanted = (sheet for sheet in sheets(desk_only=desk_only) if presenting or sheet != _PRESENTER_SHEET)
    css = "".join(map(rules, wanted))
    return f"<style>{' '.join(expanded(css).split())}</style>"


def script(path: str) -> str:
    """A script, by its path from `ctxviz/ui`. Put names in backticks, as a selector may hold quotes."""
    return expanded((_UI / path).read_text("utf-8"))


def rules(sheet: Path) -> str:
    """A sheet's text without its comments and definitions."""
    return re.sub(r"/\*.*?\*/", "", _DEFINITION.sub("", sheet.read_text("utf-8")), flags=re.DOTALL)


def expanded(text: str) -> str:
    return re.sub(r":--[\w-]+", lambda name: SELECTORS[name[0]], text)
