"""The pages with a model set, by Streamlit's secrets, to a mock."""

import json
import sys
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.driver import LAPTOP, PHONE, serve
from tests.live import mock
from tests.live.mock import KEY, delta, refuses, says, streams, usage


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    with mock.running() as model:
        secrets = tmp_path_factory.mktemp("host") / "secrets.toml"
        settings = model.env | {"CTXVIZ_MAX_VISITOR_CALLS": 50}
        secrets.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
        command = (sys.executable, "-m", "streamlit", "run", "app.py", f"--secrets.files={secrets}")
        with serve(command) as model.app:
            yield model


@pytest.fixture
def model(hosted):
    hosted.bodies.clear()
    return hosted


def reply(visitor):
    return visitor.page.locator(".cv-reply").last


def test_a_reply_streams_in_and_the_visitor_chooses_who_answers(model, visit):
    rest = threading.Event()
    model.respond = streams(delta("<b>Lemon"), rest, delta(" cake."), delta(finish="stop"), usage(900, 640))
    visitor = visit(model.app)
    assert model.bodies == []
    box = visitor.page.get_by_test_id("stChatInputTextArea")
    expect(box).to_have_attribute("placeholder", "Type a turn for the real model")
    box.fill("Which cake?")
    box.press("Enter")
    expect(visitor.page.locator(".cv-streaming")).to_contain_text("<b>Lemon")
    expect(visitor.page.get_by_role("img", name="Running")).to_be_visible()
    expect(visitor.page.get_by_role("button", name="Stop")).to_have_count(1)  # ours, and not Streamlit's
    rest.set()
    for words in ("real model, mock-model", "<b>Lemon cake.", "Cached: 640", "cut the request silently"):
        expect(reply(visitor)).to_contain_text(words)
    expect(visitor.page.get_by_text("49 calls left")).to_be_visible()
    assert model.bodies[0]["messages"][-1] == {"role": "user", "content": "Which cake?"}

    visitor.page.get_by_text("Real model", exact=True).click()
    visitor.settle()
    visitor.say("My name is Ana.")
    expect(reply(visitor)).to_contain_text("offline stand-in")
    assert len(model.bodies) == 1

    for page in (visitor.page, visitor.context.new_page()):  # a reload, then a new tab
        visitor.page = page
        page.goto(model.app)
        expect(page.get_by_text("the stand-in answers")).to_be_visible()
        visitor.say("What is my name?")
        expect(reply(visitor)).to_contain_text("offline stand-in")

    page.set_viewport_size(PHONE)
    label = page.get_by_text("Real model", exact=True)
    for part in (label, page.get_by_text("the stand-in answers"), page.locator("[data-button=empty_desk]")):
        expect(part).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size(LAPTOP)
    label.click()
    expect(page.get_by_text("with anything typed while it was off")).to_be_visible()
    assert len(model.bodies) == 1


def type_until_half(visitor):
    box = visitor.page.get_by_test_id("stChatInputTextArea")
    box.fill("Which cake?")
    box.press("Enter")
    expect(visitor.page.locator(".cv-streaming")).to_contain_text("Half")
    return box


def test_a_click_or_more_turns_during_a_stream_loses_no_reply(model, visit):
    rest = threading.Event()
    model.respond = mock.in_turn(
        streams(delta("Half"), rest, delta(" a cake.", "stop")), says("Tea."), says("Five.")
    )
    visitor = visit(model.app)
    box = type_until_half(visitor)
    visitor.page.get_by_role("tab", name="What was sent").click()
    expect(visitor.page.locator(".cv-sent")).to_be_visible()
    box.fill("And to drink?")
    box.press("Enter")
    expect(visitor.page.locator(".cv-sent")).to_contain_text("And to drink?")
    box.fill("How much?")
    box.press("Enter")
    expect(visitor.page.locator(".cv-sent")).to_contain_text("How much?")
    visitor.page.get_by_role("tab", name="Chat").click()
    rest.set()
    expect(reply(visitor)).to_contain_text("Five.")
    said = ["Which cake?", "Half a cake.", "And to drink?", "Tea.", "How much?"]
    assert len(model.bodies) == 3
    for body, count in zip(model.bodies, (1, 3, 5), strict=True):
        assert [message["content"] for message in body["messages"][-count:]] == said[:count]


def test_stop_ends_a_call_that_only_keeps_alive_and_sends_no_turn_that_waits(model, visit):
    arrived = threading.Event()

    def keeps_alive(handler, body):
        arrived.set()
        mock.only_keeps_alive()(handler, body)

    model.respond = mock.in_turn(keeps_alive, says("Lemon."))
    visitor = visit(model.app)
    box = visitor.page.get_by_test_id("stChatInputTextArea")
    for typed in ("Which cake?", "Hello?"):
        box.fill(typed)
        box.press("Enter")
        expect(visitor.page.locator(".cv-user").last).to_contain_text(typed)
        expect(visitor.page.locator(".cv-streaming")).to_be_visible()
    expect(reply(visitor)).to_contain_text("Not sent yet")
    assert arrived.wait(30)
    visitor.page.locator("[data-button=stop_call]").click()
    expect(reply(visitor)).to_contain_text("You stopped the call")
    assert len(model.bodies) == 1
    visitor.click("Send again")
    expect(reply(visitor)).to_contain_text("Lemon.")


def test_a_reply_that_lands_leaves_an_open_dialog_alone(model, visit):
    rest = threading.Event()
    model.respond = streams(delta("Half"), rest, delta(" a cake.", "stop"))
    visitor = visit(model.app)
    type_until_half(visitor)
    visitor.page.locator("[data-button=paste]").click()
    box = visitor.page.get_by_role("dialog").get_by_role("textbox")
    box.fill("A long document")
    rest.set()
    visitor.settle()
    expect(box).to_have_value("A long document")
    visitor.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(reply(visitor)).to_contain_text("Half a cake.")


def test_only_the_request_on_its_way_is_marked_sent_and_undo_keeps_its_reply(model, visit):
    rest = threading.Event()
    model.respond = streams(delta("Half"), rest, delta(" a cake.", "stop"))
    visitor = visit(model.app)
    type_until_half(visitor)
    expect(reply(visitor)).to_contain_text("Sent · real model")
    visitor.page.locator("[data-button=back]").click()
    expect(reply(visitor)).to_contain_text("walnut loaf")
    visitor.page.locator("[data-button=small_talk]").click()
    expect(visitor.headline).to_contain_text("Turn 20")
    rest.set()
    visitor.settle()
    visitor.click("Undo")
    expect(reply(visitor)).to_contain_text("Half a cake.")


def test_a_turn_taken_back_in_mid_stream_leaves_nothing_behind(model, visit):
    rest = threading.Event()
    model.respond = streams(delta("Half"), rest, delta(" a cake.", "stop"))
    visitor = visit(model.app)
    undo, box = visitor.page.locator("[data-button=undo]"), type_until_half(visitor)
    box.fill("And to drink?")
    box.press("Enter")
    for turn in (16, 15):
        expect(visitor.headline).to_contain_text(f"Turn {turn}")
        undo.click()
    expect(undo).to_be_disabled()
    rest.set()
    visitor.settle()
    expect(undo).to_be_disabled()
    assert len(model.bodies) == 1


def test_a_reload_in_mid_stream_keeps_the_typed_turn(model, visit):
    rest = threading.Event()
    model.respond = mock.in_turn(streams(delta("Half"), rest), says("Lemon."))
    visitor = visit(model.app)
    type_until_half(visitor)
    visitor.page.reload()
    expect(reply(visitor)).to_contain_text("No reply yet")
    rest.set()
    visitor.settle()
    visitor.click("Send this request")
    expect(reply(visitor)).to_contain_text("Lemon.")
    assert model.bodies[1]["messages"] == model.bodies[0]["messages"]


def test_after_a_fault_the_turn_stays_and_can_be_sent_again(model, visit):
    model.respond = mock.in_turn(refuses(401, f"Bad key {KEY}"), says("Lemon."))
    visitor = visit(model.app)
    visitor.say("Which cake?")
    expect(reply(visitor)).to_contain_text("refused the key")
    expect(visitor.page.locator(".cv-user").last).to_contain_text("Which cake?")
    assert KEY not in visitor.page.content()
    visitor.click("Send again")
    expect(reply(visitor)).to_contain_text("reported no usage")
    assert model.bodies[0] == model.bodies[1]


def test_the_model_answers_a_recorded_request_and_writes_the_summary(model, visit):
    model.respond = mock.in_turn(says("Lemon."), refuses(429, "Slow down"), says("No walnuts for her."))
    visitor = visit(model.app)
    visitor.click("Ask the real model")
    expect(reply(visitor)).to_contain_text("The answer now · real model")
    visitor.choose("Policy", "Summarize")
    visitor.tab("Memory")
    visitor.click("write the summary")
    expect(visitor.page.get_by_text("The summary was not written")).to_contain_text("rate limit")
    visitor.click("write the summary")
    expect(visitor.page.get_by_label("Rewrite it")).to_have_value("No walnuts for her.")
    expect(visitor.page.get_by_text("by mock-model: one more call")).to_be_visible()
    model.respond = says("occasion: for my birthday", prompt=500)
    visitor.click("keep the record")
    expect(visitor.page.get_by_text("added to the record: occasion")).to_be_visible()
    expect(visitor.page.get_by_text("1 more call, of about 500 tokens in")).to_be_visible()


def test_the_position_test_states_its_cost_and_keeps_partial_results(model, visit):
    never = threading.Event()
    model.respond = mock.in_turn(*[mock.reads_only_the_ends] * 5, streams(never))
    visitor = visit(f"{model.app}/position")
    visitor.unfold("Run it on this server's model")
    expect(visitor.page.get_by_text("45 calls will send about 31,500 tokens")).to_be_visible()
    assert model.bodies == []
    visitor.page.get_by_role("button", name="Run the test").dblclick()
    expect(visitor.page.get_by_text("5 of 45 calls")).to_be_visible()
    expect(visitor.page.get_by_role("button", name="Running…")).to_be_disabled()
    visitor.page.get_by_role("button", name="Stop and keep").click()
    expect(visitor.page.get_by_text("Your test 1. Stopped after 5 of 45 calls")).to_be_visible()
    expect(visitor.page.locator(".cv-say", has_text="found the value in 2 of 5 trials")).to_be_visible()
    never.set()
    visitor.settle()
    with visitor.page.expect_download() as download:
        visitor.click("Download the results")
    calls = json.loads(download.value.path().read_text("utf-8"))["calls"]
    assert sum(not call["error"] for call in calls) == 5
    assert len(model.bodies) <= 6
    visitor.enter("Trials at each point", 4)
    expect(visitor.page.get_by_text("This test needs 60 calls")).to_be_visible()
