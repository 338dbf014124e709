import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import openai
import pytest

from ctxviz.capture.writing import LogFile
from ctxviz.cli import main
from tests.capture.conftest import PATIENCE, capturing, lines_of

KEY = "sk-proj-Zq81hTmv0PLx44aaWXYZ"
HI = [{"role": "user", "content": "Hi"}]
CHAT = {"model": "gpt-4o", "messages": HI}
WITH_USAGE = {"stream": True, "stream_options": {"include_usage": True}}


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(trust_env=False, timeout=PATIENCE) as client:
        yield client


def bill(file, capsys):
    assert main(["bill", str(file), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_bill_is_the_usage_that_the_official_clients_saw(proxy, http, capsys):
    import anthropic

    gpt = openai.OpenAI(base_url=f"{proxy.url}/v1", api_key=KEY, http_client=http)
    claude = anthropic.Anthropic(base_url=proxy.url, api_key=KEY, http_client=http)
    chats = [gpt.chat.completions.create(**CHAT), list(gpt.chat.completions.create(**CHAT, **WITH_USAGE))[-1]]
    asked = {"model": "gpt-4o", "input": "Hi"}
    responses = [gpt.responses.create(**asked), list(gpt.responses.create(**asked, stream=True))[-1].response]
    asked = {"model": "claude-haiku-4-5", "messages": HI, "max_tokens": 9}
    with claude.messages.stream(**asked) as stream:
        messages = [stream.get_final_message(), claude.messages.create(**asked)]
    read = sum(each.usage.cache_read_input_tokens for each in messages)
    written = sum(each.usage.cache_creation_input_tokens for each in messages)
    seen = [(each.usage.prompt_tokens, each.usage.completion_tokens) for each in chats]
    seen += [(each.usage.input_tokens, each.usage.output_tokens) for each in responses + messages]

    assert len(lines_of(proxy.file, 6)) == 6
    billed = bill(proxy.file, capsys)
    assert (billed["requests"], billed["cached_tokens"], billed["written_tokens"]) == (6, read, written)
    assert billed["input_tokens"] == sum(sent for sent, _ in seen) + read + written
    assert billed["output_tokens"] == sum(output for _, output in seen)
    assert KEY not in proxy.file.read_text()
    assert proxy.file.stat().st_mode & 0o777 == 0o600


def test_the_bill_is_the_usage_that_a_real_server_gave(model_url, http, tmp_path, capsys):
    with capturing(tmp_path / "calls.jsonl", model_url) as proxy:
        chat = openai.OpenAI(base_url=proxy.url, api_key="none", http_client=http).chat.completions
        asked = {"model": "small", "messages": HI, "max_tokens": 4, "timeout": 120}
        seen = [chat.create(**asked).usage, list(chat.create(**asked, **WITH_USAGE))[-1].usage]
    billed = bill(proxy.file, capsys)
    assert (billed["requests"], billed["input_tokens"]) == (2, sum(each.prompt_tokens for each in seen))
    assert billed["output_tokens"] == sum(each.completion_tokens for each in seen)


def test_a_call_and_its_compressed_reply_pass_unchanged_and_are_recorded_readable(proxy, upstream, http):
    body, path = json.dumps(CHAT, indent=3).encode(), "/v1/a%2Fb/chat/completions?x=%20+1&x"
    headers = {"x-own": "1", "accept-encoding": "unheard-of, gzip"}
    with http.stream("POST", proxy.url + path, content=body, headers=headers) as reply:
        raw = b"".join(reply.iter_raw())
    [seen] = upstream.seen
    assert (seen.path, seen.body, seen.headers["x-own"], raw) == (path, body, "1", seen.sent)
    assert (seen.headers["accept-encoding"], reply.headers["content-encoding"]) == ("gzip", "gzip")
    [line] = lines_of(proxy.file, 1)
    assert (line["status"], line["request"], line["response"]["usage"]["prompt_tokens"]) == (200, CHAT, 101)


def test_a_stream_that_asks_for_no_usage_is_left_so_and_the_bill_says_it(proxy, upstream, http, capsys):
    http.post(f"{proxy.url}/v1/chat/completions", json=CHAT | {"stream": True})
    assert json.loads(upstream.seen[0].body) == CHAT | {"stream": True}
    lines_of(proxy.file, 1)
    assert main(["bill", str(proxy.file)]) == 1
    assert "No usage is recorded" in capsys.readouterr().err
    http.post(f"{proxy.url}/v1/chat/completions", json=CHAT)
    lines_of(proxy.file, 2)
    billed = bill(proxy.file, capsys)
    assert billed["requests"] == 1
    assert "No usage is recorded for 1 of the 2 requests" in " ".join(billed["notices"])


def test_a_stream_comes_piece_by_piece_and_hanging_up_ends_the_call(proxy, upstream, http):
    asked = {"json": CHAT | {"stream": True}, "headers": {"x-act": "stall"}}
    with http.stream("POST", f"{proxy.url}/v1/chat/completions", **asked) as reply:
        assert b"Hello" in next(reply.iter_raw())
    assert upstream.hung_up.wait(PATIENCE)
    assert "Hello" in lines_of(proxy.file, 1)[0]["response"]


def test_a_reply_that_breaks_off_does_so_for_the_app(proxy, http):
    with pytest.raises(httpx2.RemoteProtocolError):
        http.post(
            f"{proxy.url}/v1/chat/completions", json=CHAT | {"stream": True}, headers={"x-act": "break"}
        )
    assert "Hello" in lines_of(proxy.file, 1)[0]["response"]


def test_fifty_calls_at_once_lose_no_line(proxy, http):
    def call(number):
        body = CHAT | {"messages": [{"role": "user", "content": f"{number} " * 5000}]}
        return http.post(f"{proxy.url}/chat/completions", json=body, headers={"x-act": "gather"}).json()["id"]

    with ThreadPoolExecutor(50) as pool:
        ids = set(pool.map(call, range(50)))
    assert len(ids) == 50
    assert {line["response"]["id"] for line in lines_of(proxy.file, 50)} == ids


@pytest.mark.parametrize(
    "headers", [{"origin": "null"}, {"sec-fetch-site": "cross-site"}, {"host": "127.0.0.1.page.example"}]
)
def test_a_web_page_is_refused(proxy, upstream, http, headers):
    assert http.post(f"{proxy.url}/v1/chat/completions", json=CHAT, headers=headers).status_code == 403
    assert upstream.seen == []


def test_calls_stay_beneath_the_upstream_and_only_model_calls_are_recorded(proxy, upstream, http):
    for target in ("/v1/../admin", "/v1/%2e%2e/admin", f"{upstream.url}/v1/models"):
        assert http.get(proxy.url, extensions={"target": target.encode()}).status_code == 403
    assert http.get(f"{proxy.url}/v1/models").status_code == 307
    http.post(f"{proxy.url}/v1/messages/count_tokens", json=CHAT)
    http.post(f"{proxy.url}/v1/messages", json=CHAT)
    assert len(upstream.seen) == 3
    assert len(lines_of(proxy.file, 1)) == 1


def test_an_error_passes_as_it_is_and_no_key_is_written_or_printed(upstream, http, tmp_path):
    in_path, in_address, in_query, in_body = "p4th" * 5, "addr3ss-k3y", "qu3ry/k3y+1", "b0dy-k3y-12"
    file = tmp_path / "calls.jsonl"
    file.write_text("{}")
    file.chmod(0o644)
    with capturing(file, f"{upstream.url}/{in_path}/v1?code={in_address}") as proxy:
        reply = http.post(
            f"{proxy.url}/chat/completions",
            params={"k": in_query},
            json=CHAT | {"tools": [{"type": "mcp", "authorization": in_body}]},
            headers={"authorization": f"Bearer {KEY}", "x-act": "refuse"},
        )
    seen = upstream.seen[-1]
    assert seen.path == f"/{in_path}/v1/chat/completions?code={in_address}&k=qu3ry%2Fk3y%2B1"
    assert (reply.status_code, reply.content, reply.headers["retry-after"]) == (401, seen.sent, "7")
    assert lines_of(file, 2)[1]["response"]["error"]["message"].startswith("Bad key [key removed] at")
    for key in (KEY[:9], KEY[-4:], in_path, in_address, "qu3ry", in_body):
        assert key not in file.read_text() + proxy.printed
    assert file.stat().st_mode & 0o777 == 0o600
    assert f"OPENAI_BASE_URL={proxy.url}\n" in proxy.printed
    assert f"ctxviz serve {file} --follow" in proxy.printed


def test_an_upstream_that_is_down_gives_an_error_without_its_key(http, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with capturing(tmp_path / "a", f"http://me:{KEY}@127.0.0.1:{deaf.getsockname()[1]}") as proxy:
            reply = http.post(f"{proxy.url}/v1/messages", json=CHAT)
    assert reply.status_code == lines_of(proxy.file, 1)[0]["status"] == 502
    assert "Recorded 1 call." in proxy.printed
    assert KEY not in reply.text + proxy.printed + proxy.file.read_text()


def test_a_full_disk_is_reported_once_and_leaves_no_half_line(tmp_path):
    resource = pytest.importorskip("resource")
    file, said = tmp_path / "calls.jsonl", []
    log, limits = LogFile(file, said.append), resource.getrlimit(resource.RLIMIT_FSIZE)
    log.append({"n": 1})
    resource.setrlimit(resource.RLIMIT_FSIZE, (12, limits[1]))
    try:
        log.append({"n": 2})
        log.append({"n": 3})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    log.append({"n": 4})
    assert lines_of(file, 2) == [{"n": 1}, {"n": 4}]
    assert ["Calls go on" in said[0], "lacks 2 calls" in said[1], len(said)] == [True, True, 2]


def test_bad_arguments_are_named_without_the_address(tmp_path, upstream, capsys):
    file = str(tmp_path / "calls.jsonl")
    for words, cause in [
        ([file, "--upstream", f"127.0.0.1/v1?key={KEY}"], "must be an http"),
        ([file, "--upstream", upstream.url, "--port", str(upstream.server_port)], "in use"),
        ([os.fspath(Path(file, "inside")), "--upstream", upstream.url, "--port", "0"], "cannot be written"),
    ]:
        assert main(["capture", *words]) == 1
        error = capsys.readouterr().err
        assert cause in error
        assert KEY not in error
