import re
from pathlib import Path

import pytest

from ctxviz.ui import styles
from tests.ui.selectors import selectors_in

UI = Path(styles.__file__).parent.parent
SHEETS = sorted(set(UI.rglob("*.css")) - {styles.STREAMLIT_SHEET})
SCRIPTS = sorted(UI.rglob("*.js"))

ATTRIBUTE_OR_CLASS = r"data-(testid|baseweb|variant)|\.st[A-Z]|st-emotion|js-plotly|\[class\*="
# Between one of our keyed containers and our own HTML, every element is Streamlit's.
STRUCTURE = r"st-key-[\w${}-]+\)? (?!:is\(\[data-button)(>|(:is\()?[a-z*\[])|> \.st-key-"


def is_streamlits(selector):
    has_foreign_role = "[role=" in selector and not selector.startswith(".cv-")
    return bool(has_foreign_role or re.search(f"{ATTRIBUTE_OR_CLASS}|{STRUCTURE}", selector))


@pytest.mark.parametrize(
    "selector",
    ['[data-testid="stHeader"]', ".stApp p", '[role="tab"]', ".st-key-a button", "div:has(> .st-key-a)"],
)
def test_streamlits_markup_is_recognised(selector):
    assert is_streamlits(selector)


def test_no_other_sheet_or_script_selects_streamlits_markup():
    found = [selector for sheet in SHEETS for selector in selectors_in(sheet)]
    for script in SCRIPTS:
        found += [text for _, text in re.findall(r"""(["`'])(.*?)\1""", script.read_text("utf-8"))]
    assert list(filter(is_streamlits, found)) == []


def test_no_python_selects_it_either():
    sources = {path.name: path.read_text("utf-8") for path in UI.rglob("*.py")}
    assert [name for name, source in sources.items() if re.search(ATTRIBUTE_OR_CLASS, source)] == []


def test_every_name_is_defined_and_used():
    text = "".join(path.read_text("utf-8") for path in (*SHEETS, *SCRIPTS))
    assert set(re.findall(r":--[\w-]+", text)) == set(styles.SELECTORS)


def test_every_sheet_is_loaded_but_the_desk_is_not_sent_other_pages():
    assert set(styles.sheets()) == {styles.STREAMLIT_SHEET, *SHEETS}
    desk, whole = styles.html(desk_only=True, presenting=False), styles.html(desk_only=False, presenting=True)
    assert "html:root" in whole and "html:root" not in desk
    assert ".cv-chat {" in desk
    assert ".cv-policies {" in whole and ".cv-policies {" not in desk
    assert not re.search(r":--|/\*|@custom", whole)
