import re
from collections import Counter
from pathlib import Path

from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("ctxviz/**/*.py"))
}


def test_one_module_touches_the_session_state():
    assert [name for name, source in SOURCES.items() if "session_state" in source] == ["ctxviz/ui/state.py"]


def test_no_two_slots_have_one_key():
    keys = Counter(key for source in SOURCES.values() for key in re.findall(r'\bSlot\(\s*"(\w+)"', source))
    assert "workspaces" in keys
    assert [key for key, count in keys.items() if count > 1] == []


def counting_page():
    import streamlit as st

    from ctxviz.ui import state

    runs, paid = state.Slot("runs", factory=list), state.Slot("paid", 0, outlives_erasing=True)
    note = state.Slot("note", "none")
    if st.button("Erase"):
        state.erase()
    runs.get().append(None)
    paid.set(paid.get() + 1)
    st.text(f"{len(runs.get())} {paid.get()} {note.take()} {note.get()}")
    note.set("left")
    note.start_at("too late")


def test_a_slot_is_one_visitors_own_and_lasts_until_it_is_taken_or_erased():
    ana, ben = AppTest.from_function(counting_page), AppTest.from_function(counting_page)
    assert ana.run(timeout=60).text[0].value == "1 1 none none"
    assert ana.run().text[0].value == "2 2 left none"
    assert ben.run().text[0].value == "1 1 none none"
    assert ana.button[0].click().run().text[0].value == "1 3 none none"


def lesson_overtaken_after_restoring():
    from ctxviz.ui import state, storage

    state.use(state.LESSON)
    storage.restore()


def test_a_run_that_is_overtaken_leaves_the_next_press_to_the_lesson():
    app = AppTest.from_function(lesson_overtaken_after_restoring).run(timeout=60)
    assert not app.exception
    assert app.session_state["workspace"] == "lesson"
