import json
import random
import subprocess
import sys

import pytest

from benchmarks import logs
from ctxviz.errors import InputError
from ctxviz.files import load
from tests.conftest import ROOT
from tests.files.common import HELLO, SAID_HELLO, lines, load_text, open_json, said, user
from tests.files.test_messages import BODIES, FLAT
from tests.files.test_spans import TRACES
from tests.files.test_text import CLEAN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'[\n{"role": "user", "content": "a"}\n{"role": "user"}\n]', "line 3, column 1"),
        (b'[\n{"role": "user", "content": "a"},\n]', "line 3.*Remove the comma"),
        (b'{"messages": [\n{"role": "user", "content": "cut', "line 2.*ends too soon"),
        (b"[{'role': 'user'}]", "double quotes"),
        (b'// saved\n[\n {"role": "user", "content": "a"}]', "line 1.*no comments"),
        (
            b'{"name": "app", "version": 2}',
            "an object with the keys name, version.*ChatGPT exports, Claude exports",
        ),
        (b"[1, 2]", "a list that starts with a number"),
        (b'{"messages": []}', "no chat"),
        (lines([*HELLO, {"role": "wizard", "content": "a"}]), "message 3.*wizard"),
        (b"%PDF-1.7", "a PDF"),
        ("User: こんにちは、元気ですか。今日は晴れです。".encode("shift_jis"), "Save it as UTF-8"),
        ("User: Hello".encode("utf-32-le"), "Save it as UTF-8"),
        (logs.zipped({"a.json": lines(HELLO)})[:-30], "damaged"),
        (logs.zipped({"[Content_Types].xml": b""}), "Excel or Word"),
        (logs.zipped({"a.png": b""}), "holds no JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        load(data)


def test_a_path_is_read_whatever_its_name(tmp_path):
    (tmp_path / "chat.csv").write_bytes(lines(HELLO))
    assert said(load(tmp_path / "chat.csv")) == said(load(str(tmp_path / "chat.csv"))) == SAID_HELLO
    for path in (tmp_path, tmp_path / "missing.json"):
        with pytest.raises(InputError, match="Cannot open"):
            load(path)


def test_a_log_cut_off_inside_a_character_opens_with_a_notice():
    log = "\n".join(json.dumps(user(text), ensure_ascii=False) for text in ("café", "日本語")).encode()
    loaded = load(log[:-3])
    assert said(loaded) == [("user", "café")]
    assert "line 2, is cut off" in loaded.notices[0]


def test_bad_lines_are_named_and_the_others_open():
    good = lines({"messages": HELLO})
    loaded = load(good + b"{oops\n" + lines({"messages": [user(7)]}) + good)
    assert len(loaded.chats) == 2
    assert loaded.notices[0].startswith("Skipped line 2.")
    assert "content is a number" in loaded.notices[1]


def test_lone_surrogates_are_replaced():
    assert said(open_json([user("a\ud800")])) == said(load_text("User: a\ud800")) == [("user", "a\ufffd")]


CAPPED = """
import gzip, resource
from benchmarks.logs import zipped
from ctxviz.errors import InputError
from ctxviz.files import load
resource.setrlimit(resource.RLIMIT_AS, (600_000_000, 600_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    load({})
except InputError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ("b' ' * 2_000_001, max_bytes=2_000_000", "limit of 2 MB"),
        ("gzip.compress(b' ' * 10_000_000) * 100", "limit of 500 MB"),
        ("zipped({'a.json': b' ' * 20_000_000}), max_bytes=10_000_000", "Unpacked, the file is over"),
        ("b'[' * 1_000_000", "100 levels"),
        (
            """b'{"messages": [["user", "a"]], "tools": [' + b'{"a":' * 200 + b'1' + b'}' * 200 + b']}'""",
            "100 levels",
        ),
        ("b'[' + b'{},' * 20_000_000 + b'{}]'", "30,000,000 JSON values"),
        ("""b'{"role": "user", "content": "a"}\\n' * 200_001""", "200,000 messages"),
        ("b'User: a\\n' * 2_000_000", "1,000,000 lines"),
        ("b'role,text\\n' + b'user,a\\n' * 6_000_000", "lines, which is the limit"),
    ],
)
def test_past_a_limit_the_refusal_fits_in_little_memory_and_time(arguments, limit):
    run = subprocess.run(
        [sys.executable, "-c", CAPPED.format(arguments)], capture_output=True, text=True, cwd=ROOT
    )
    assert limit in run.stdout, run.stderr[-300:]


VALID = [
    *(lines(body) for body in BODIES.values()),
    *(lines(*trace) for trace in TRACES.values()),
    lines(FLAT),
    logs.chatgpt_export(2, turns=1),
    logs.claude_export(2, turns=1),
    logs.claude_code_log(5),
    logs.codex_log(5),
    logs.request_log(3),
]
JUNK = [None, True, -1, 1e400, 10**30, "", "user", "[{", "\ud800", [], [None], [[]], [{}], {}, {"type": []}]


def with_wrong_value(data, rng):
    documents = [json.loads(line) for line in data.splitlines()]
    places, pending = [], [documents]
    while pending:
        node = pending.pop()
        for key in node if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            if isinstance(node[key], dict | list):
                pending.append(node[key])
    node, key = rng.choice(places)
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(JUNK)
    return lines(*documents)


def with_wrong_bytes(data, rng):
    start = rng.randrange(len(data))
    end = start + rng.choice((0, 1, 4, 30, len(data)))
    return (
        data[:start]
        + rng.choice([b"", b'"', b"\n", b",", b":", b"\0", b"```\n", rng.randbytes(2)])
        + data[end:]
    )


def check_opens_or_refuses(data):
    try:
        loaded = load(data)
    except InputError as error:
        assert str(error).encode()
        return False
    assert len(loaded.chats) == len(loaded.listing) > 0
    for chat in loaded.chats:
        assert chat.messages
        texts = [text for m in chat.messages for text in (m.text, m.name, m.reasoning, m.call_id)]
        assert "".join([*texts, chat.title, chat.model, *loaded.notices, loaded.format]).encode()
    return True


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gives_a_chat_or_our_own_error(seed):
    rng = random.Random(seed)
    others = [*(text.encode() for text in CLEAN.values()), logs.zipped({"a.json": lines(HELLO)})]
    damaged = [with_wrong_value(rng.choice(VALID), rng) for _ in range(400)]
    damaged += [with_wrong_bytes(rng.choice(rng.choice([VALID, others])), rng) for _ in range(300)]
    assert {check_opens_or_refuses(data) for data in damaged} == {True, False}
