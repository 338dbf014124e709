import base64
import random
import zlib
from dataclasses import replace

import pytest
from hypothesis import given

from ctxviz.errors import InputError
from ctxviz.scenario import examples, links
from ctxviz.ui import address
from tests.scenario.scenarios import VERSION_1, long_chat, scenarios, with_turn


def packed(scenario):
    return links.link(scenario, "https://example.org/").removeprefix("https://example.org/?s=")


@given(scenarios())
def test_a_link_holds_the_scenario(scenario):
    assert links.unpack(packed(scenario)) == scenario


def test_an_example_with_changes_makes_a_short_link():
    assert len(packed(with_turn(replace(examples.example("bakery"), window=999)))) < 250


def test_a_link_cut_off_anywhere_says_so():
    whole = packed(VERSION_1)
    for end in range(len(whole)):
        with pytest.raises(InputError, match="cut off"):
            links.unpack(whole[:end])


def test_a_changed_link_is_refused():
    whole = packed(VERSION_1)
    with pytest.raises(InputError, match="damaged"):
        links.unpack(whole[:50] + whole[50:60].swapcase() + whole[60:])


def test_a_link_opens_with_a_full_stop_after_it_or_a_line_break_in_it():
    whole = packed(VERSION_1)
    assert links.unpack(f"{whole[:70]}\n{whole[70:]}).") == VERSION_1


def test_a_link_that_unpacks_to_a_huge_size_is_refused():
    with pytest.raises(InputError, match="unpacks to more than"):
        links.unpack(base64.urlsafe_b64encode(zlib.compress(b" " * 5_000_000)).decode())


@pytest.mark.parametrize(
    "scenario", [long_chat(1, random.Random(1).randbytes(7000).hex()), long_chat(2, "a" * 200_000)]
)
def test_no_link_is_made_that_could_not_be_opened(scenario):
    with pytest.raises(InputError, match="too long for a link"):
        packed(scenario)


LAPTOP = [("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("en5", "169.254.3.3"), ("wlan0", "192.168.1.23")]


@pytest.fixture(autouse=True)
def no_public_url(monkeypatch):
    monkeypatch.delenv(address.PUBLIC_URL, raising=False)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"])
def test_on_a_laptop_the_address_is_the_one_on_the_local_network(host):
    found = address.for_others(f"http://{host}:8501/app/", None, lambda: LAPTOP)
    assert (found.url, found.reachable) == ("http://192.168.1.23:8501/app/", True)


def test_a_hosted_app_keeps_its_address():
    assert address.for_others("https://example.org/", "127.0.0.1", lambda: LAPTOP) == (
        "https://example.org/",
        True,
        "",
    )


@pytest.mark.parametrize(
    ("bound_to", "interfaces", "cause"),
    [
        ("127.0.0.1", LAPTOP, "loopback only"),
        ("localhost", LAPTOP, "loopback only"),
        (None, LAPTOP[:3], "no address"),
    ],
)
def test_an_app_that_no_phone_can_reach_says_why(bound_to, interfaces, cause):
    found = address.for_others("http://localhost:8501/", bound_to, lambda: interfaces)
    assert (found.url, found.reachable) == ("http://localhost:8501/", False)
    assert cause in found.note


def test_the_hosts_own_address_wins_if_it_is_one(monkeypatch):
    monkeypatch.setenv(address.PUBLIC_URL, "https://example.org/app")
    assert address.for_others("http://localhost:8501/", "127.0.0.1").url == "https://example.org/app/"
    monkeypatch.setenv(address.PUBLIC_URL, "example.org")
    assert "not a web address" in address.for_others("http://localhost:8501/", None).note


def test_this_machines_interfaces_are_listed():
    assert "127.0.0.1" in [each for _, each in address.own_interfaces()]
