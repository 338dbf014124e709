import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.chat import Message, ToolCall
from ctxviz.memory.notes import SUMMARY_HEADING
from ctxviz.memory.summary import instruction, left_out, prompt, roll, shrink, written
from ctxviz.text.worth import weigh


def user(*texts):
    return [Message("user", text) for text in texts]


def rolled(messages, budget, cost, step=4, summary=None):
    numbered = list(enumerate(messages))
    for start in range(0, len(numbered), step):
        summary = roll(summary, numbered[start : start + step], budget, cost)
    return summary


def tool_use(n, name, arguments, result):
    return [
        Message("assistant", calls=(ToolCall(str(n), name, arguments),)),
        Message("tool", result, call_id=str(n)),
    ]


def busy_chat(turns):
    """Turns full of new names, numbers and changes of mind."""
    wordings = [
        "Invoice {n} from Vendor{n} is due on {day} March.",
        "Actually, move the database review to room {n}.",
        "Did Client{n} sign for the {day} crates of tea?",
    ]
    for n in range(turns):
        yield Message("user", wordings[n % 3].format(n=100 + n, day=n % 28 + 1))
        yield Message("assistant", f"Noted under reference R{n}.")


def test_a_speakers_run_is_one_line_without_pleasantries(cost):
    chat = [
        Message("user", "Hi there! Yes, book the Granvia, please."),
        Message("assistant", "Got it."),
        Message("user", "two nights"),
        Message("assistant", "Your room is 412."),
    ]
    summary = rolled(chat, 100, cost)
    assert (
        summary.text
        == f"{SUMMARY_HEADING}\nUser: book the Granvia. two nights.\nAssistant: Your room is 412."
    )
    assert [(line.source, line.role) for line in summary.lines] == [
        (0, "user"),
        (2, "user"),
        (3, "assistant"),
    ]
    assert left_out(summary, 0, chat[0]) == ["Hi there!"]
    assert left_out(summary, 3, chat[3]) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "I am allergic to walnuts.",
        "I like mint tea.",
        "never touch the prod database.",
        "Don't email the customer before the fix is live.",
        "My locker number is 4417.",
        "我对花生过敏。",
    ],
)
def test_what_lasts_outlives_a_long_busy_chat(cost, sentence):
    assert sentence in rolled([*user(sentence), *busy_chat(150)], 80, cost).text


@pytest.mark.parametrize(
    "sentence", ["No, the 1st of March.", "If it rains, cancel the picnic.", "Not great, the oven leaks."]
)
def test_a_clause_that_changes_the_meaning_stays(cost, sentence):
    assert sentence in rolled(user(sentence), 80, cost).text


@pytest.mark.parametrize("step", [1, 9])
@pytest.mark.parametrize(
    ("old", "between", "new"),
    [
        (
            "I live in Porto.",
            "The bus was late.",
            "Since the winter came and went, I moved to a place by the sea.",
        ),
        (
            "The launch is on Monday.",
            "Ask Priya Nair.",
            "Oh well, I think the launch is on Friday after all.",
        ),
        ("We fly on 12 April.", "Ines comes too.", "Sorry, I got that wrong, it's the 19th that we leave."),
        ("I am allergic to walnuts.", "Thanks.", "Sorry, what I meant to say there was pecans."),
        (
            "Use port 8080.",
            "Ask Priya Nair.",
            "Actually, it would be better for us if you used 9090 instead.",
        ),
        ("我想订3月5日的餐厅。", "谢谢。", "不对，我看错日历了，请帮我改成3月6日。"),
    ],
)
def test_no_value_is_kept_without_its_correction(cost, old, between, new, step):
    texts = [rolled(user(old, between, new), budget, cost, 9).text for budget in range(10, 70)]
    assert all(new[12:] in text for text in texts if old in text)
    assert new[12:] in rolled([*user(old, between, new)], 60, cost, step).text


def test_a_value_that_is_put_back_comes_last(cost):
    text = rolled(user("My colour is red.", "My colour is blue.", "My colour is red."), 99, cost).text
    assert text.endswith("My colour is blue. My colour is red.")


def test_tool_only_stretches_are_summarized(cost):
    log = "collected 40 items\n" + "".join(f"test_{n} ok\n" for n in range(99)) + "FAILED test_vat - KeyError"
    chat = [
        *tool_use(1, "get_order", '{"id":1224}', '{"status":"shipped","eta":"5 March"}'),
        *tool_use(2, "run_tests", "{}", log),
        *tool_use(3, "restart", "{}", ""),
    ]
    order, tests, restart = rolled(chat, 120, cost, 6).text.splitlines()[1:]
    assert order == "Tool get_order: (id: 1224) status: shipped, eta: 5 March."
    assert tests.startswith("Tool run_tests: collected 40 items")
    assert tests.endswith("FAILED test_vat - KeyError.")
    assert restart == "Tool restart: no output."


@pytest.mark.parametrize("stop", [".", ","])
def test_a_huge_message_is_read_to_its_end(cost, stop):
    filler = "".join(f"The survey of field {n} found clay and gravel{stop} " for n in range(1500))
    assert "allergic to walnuts" in rolled(user(f"{filler}I am allergic to walnuts. {filler}"), 99, cost).text


def test_a_pasted_document_does_not_crowd_out_the_user(cost):
    document = "Read this:\n" + "".join(f"Depot{n} shipped {n} crates to Town{n}. " for n in range(200))
    assert (
        "The van is parked behind"
        in rolled(user("The van is parked behind the mill.", document), 60, cost).text
    )


def test_a_written_summary_is_kept_as_typed_and_cut_at_a_sentence(cost):
    text = "Priya wants a cake.  She loves walnuts!\n\n- Pickup is on Saturday at the side door."
    assert written(text, "person", 99, cost).text == f"{SUMMARY_HEADING}\n{text}"
    short = written(text, "person", 24, cost)
    assert (short.text, short.author) == (
        f"{SUMMARY_HEADING}\nPriya wants a cake.  She loves walnuts!",
        "person",
    )
    assert shrink(short, 18, cost).text == f"{SUMMARY_HEADING}\nPriya wants a cake."
    assert written(" ", "person", 99, cost).tokens == 0


def test_later_rolls_carry_a_written_summary_first(cost):
    start = written("It went well.\nShe loves walnuts.", "person", 60, cost)
    text = rolled(list(busy_chat(40)), 60, cost, summary=start).text
    assert text.startswith(start.text + "\nUser: ")


def test_the_prompt_holds_all_that_crossed(cost):
    earlier = rolled(user("My name is Mirela."), 50, cost)
    chat = [*user("word " * 20_000), *tool_use(1, "look_up", '{"id": 7}', "shipped")]
    system, transcript = prompt(earlier, list(enumerate(chat)), 50)
    assert system.text == instruction(50)
    for part in (earlier.text, chat[0].text, 'look_up: {"id": 7}', "Tool look_up: shipped"):
        assert part in transcript.text


def test_tokens_are_counted_only_a_few_times(any_cost):
    counted = []
    roll(None, list(enumerate(busy_chat(200))), 300, lambda text: counted.append(text) or any_cost(text))
    assert len(counted) <= 6


texts = st.text(max_size=120) | st.sampled_from([message.text for message in busy_chat(6)])
messages = st.builds(Message, st.sampled_from(["user", "assistant", "tool", "system"]), texts)


@given(st.lists(messages, min_size=1, max_size=12), texts, st.integers(0, 150), st.integers(0, 150))
def test_every_summary_holds_to_its_budget(any_cost, chat, text, budget, smaller):
    start = written(text, "person", budget, any_cost)
    summary = rolled(chat, budget, any_cost, summary=start)
    for note, limit in ((start, budget), (summary, budget), (shrink(summary, smaller, any_cost), smaller)):
        assert note.tokens == (any_cost(note.text) if note.text else 0) <= limit
        assert [line.source for line in note.lines] == sorted(line.source for line in note.lines)


@pytest.mark.parametrize(
    "text", ["No, that's all for now.", "Find me a taxi", "Now for a hotel in New York."]
)
def test_a_no_a_now_or_a_me_makes_no_line_last(text):
    assert weigh(text).lasting == 0
