"""The Position page drawn without a browser."""

from dataclasses import replace

from streamlit.testing.v1 import AppTest

from ctxviz.ui.position import measured
from tests.desk.page import words
from tests.live import mock


def run_the_test(app):
    app.session_state.fold_test = True
    next(box for box in app.number_input if box.label == "Trials at each point").set_value(1)
    next(button for button in app.button if button.label == "Run the test").click()
    assert not app.run().exception


def test_another_test_keeps_the_earlier_one_even_if_every_call_fails(server):
    app = AppTest.from_string("from ctxviz.ui import position\nposition.show()", default_timeout=120)
    app.session_state.fold_test = True
    app.run()
    server.respond = mock.reads_only_the_ends
    run_the_test(app)
    assert len(server.bodies) == 15

    server.respond = mock.refuses(401, "Bad key")
    app.session_state.fold_test = True
    run_the_test(app.run())
    shown = words(app)
    assert "3 of 3 trials at the start, 0 of 3 in the middle" in shown and "in 6 of 15 trials" in shown
    assert "⚠ Your test 2. No call was answered" in shown and "refused the key" in shown
    assert len(app.get("download_button")) == 2


def test_a_lesson_says_that_its_result_was_stopped_early(monkeypatch):
    whole, method = measured.shipped()
    stopped = replace(whole, calls=whole.calls[:12])
    monkeypatch.setattr(measured, "shipped", lambda *_: (stopped, method))
    script = "from ctxviz.ui.position import measured\nmeasured.lesson_view()"
    shown = words(AppTest.from_string(script, default_timeout=120).run())
    assert f"Stopped after 12 of {whole.planned} calls." in shown
